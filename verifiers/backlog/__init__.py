"""Grading a backlog, in which each work item is graded by itself, by what could be known when it was worked.

- `model`: what is right for each item on each day, as plain data.
- `log`: the part of the log that is one item's.
- `items`: the grade of one item.
- `verdict`: the grade of the whole.
"""
