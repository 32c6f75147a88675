"""Each workflow's screens on a payer's portal. Every module that has a blueprint named `pages` is served."""
