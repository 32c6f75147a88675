"""The tasks: scenarios, the instances that are built from them, their checks and their reference solutions."""
