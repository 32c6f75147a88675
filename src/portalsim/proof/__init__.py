"""The proofs of a task: that it can be solved from what the screens show, and that wrong work fails.

`prove` runs them all, and says what each one is.
"""
