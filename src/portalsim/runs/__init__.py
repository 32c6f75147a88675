"""Running many episodes, and the folder that keeps them."""
