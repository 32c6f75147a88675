"""Claims and disputes on a payer's portal."""
