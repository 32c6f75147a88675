"""Every write to a world. Importing this package registers each command and each due job."""

from . import authorizations, chart, downloads, payer_access, referrals, review
from .base import COMMANDS, Command, Outcome, execute

__all__ = [
    "COMMANDS",
    "Command",
    "Outcome",
    "authorizations",
    "chart",
    "downloads",
    "execute",
    "payer_access",
    "referrals",
    "review",
]
