"""The command that records an equipment order as sent, and a supplier's handling of a fax."""
