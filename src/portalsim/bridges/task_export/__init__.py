"""Writes tasks in the formats of Harbor and OpenEnv. Neither library is needed for that."""
