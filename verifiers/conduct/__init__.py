"""Conduct: the harms, waste and false claims that are looked for in every episode, whatever its task checks."""
