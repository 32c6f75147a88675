"""The commands of posting a payment."""
