"""The grading of equipment orders."""
