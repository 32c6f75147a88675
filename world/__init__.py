"""The simulated world: its tables, store and clock, payers' policies, the commands that change it, and documents."""
