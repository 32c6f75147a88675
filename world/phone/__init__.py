"""A backlog's phone: who answers a number, the state of a call, and the facts that only a call gives.

What a caller can say is in `commands/phone_*.py`.
"""
