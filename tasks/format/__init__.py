"""The scenario file: its schema, its loader, and how its checks are resolved."""
