"""State and rules: the schema, the store, the clock, policies, commands and documents."""
