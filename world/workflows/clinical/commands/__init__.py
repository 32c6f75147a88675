"""The commands of a clinician: orders, chart entries, and answers to colleagues' requests."""
