"""Running many episodes on workers, and the run folder that stores their results."""
