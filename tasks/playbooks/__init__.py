"""Playbooks: the steps of a reference solution. Each yields intents, such as "click Submit", for an executor."""
