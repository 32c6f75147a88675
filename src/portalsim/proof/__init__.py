"""The proof of a task: that it can be solved from what the screens show, and that wrong work fails."""
