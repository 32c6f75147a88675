"""The commands that record where an equipment order stands, and a supplier's handling of a fax."""
