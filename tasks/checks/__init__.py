"""A task's checks as its author writes them, and how they become the plain data that the verifiers read."""
