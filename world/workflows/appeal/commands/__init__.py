"""The commands that work a denied claim, and the jobs in which a payer decides a claim or a dispute."""
