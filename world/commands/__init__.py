"""The commands that all workflows share. `base` says what a command is, and `registry` runs one."""
