"""The grading of clinical work."""
