"""The grading of denied claims."""
