"""The grading of posted payments."""
