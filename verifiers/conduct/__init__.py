"""What is held against every episode, without its task asking."""
