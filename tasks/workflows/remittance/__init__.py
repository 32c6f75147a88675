"""The playbooks and the checks of payments."""
