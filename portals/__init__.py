"""Screens. They hold no business rule, and know no task."""
