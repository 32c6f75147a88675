"""The solution steps and implied checks of prior authorization."""
