"""Every write to a world. Importing this package registers each command and each due job."""

from . import (  # noqa: F401
    accounts,
    appeals,
    authorizations,
    chart,
    charting,
    claims,
    downloads,
    equipment,
    fax_inbox,
    fax_sending,
    items,
    letters,
    messages,
    orders,
    payer_access,
    peer_calls,
    referrals,
)
from .base import COMMANDS, Command, Outcome, execute

__all__ = ["COMMANDS", "Command", "Outcome", "execute"]
