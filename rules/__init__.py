"""The office's rules: each has the handbook's sentence that states it, and a function that applies it."""
