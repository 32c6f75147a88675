"""The scenario file: its schema, and reading it from YAML into a `Scenario`."""
