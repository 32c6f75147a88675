"""The solution steps and implied checks of denied claims."""
