"""Exporting stored episodes as chat samples for fine-tuning."""
