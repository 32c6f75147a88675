"""The facts that only a call gives: whether one is marked so, and what the screens say in its place."""

from ..schema import Payer, PhoneFact
from ..schema.phone import FactKind
from ..store import Store

CALL_US = "Call Provider Services to learn what to send"
"""The words by which a pend withholds what its reviewer wants."""


def phone_fact(store: Store, kind: FactKind, about: str) -> PhoneFact | None:
    """Return the mark that this fact about a member or a work item takes a call, if it does."""
    return store.get_or_none(PhoneFact, f"{kind}:{about}")


def call_us(store: Store, payer_id: str) -> str:
    """Return a pend's reason that says only to call."""
    return f"{CALL_US}: {store.get(Payer, payer_id).phone}."
