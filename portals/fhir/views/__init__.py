"""Views: functions that turn a row into a resource. A view may leave values empty, and they are dropped afterwards."""
