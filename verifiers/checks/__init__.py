"""The checks that a task's author writes."""
