"""Pure functions from evidence to a verdict. They read rows, and never render or run a command."""
