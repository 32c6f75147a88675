"""The solution steps and implied checks of equipment orders."""
