"""The denials queue, its accounts, and dispute letters."""
