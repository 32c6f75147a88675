"""Checks: the conditions on the final records that a task's author writes, and how they are evaluated."""
