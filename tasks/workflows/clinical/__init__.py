"""The solution steps and implied checks of clinical work."""
