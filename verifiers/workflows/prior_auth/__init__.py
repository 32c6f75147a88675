"""The grading of prior authorization."""
