"""Rows as resources. A view may leave values empty, and they are dropped afterwards."""
