"""The subjects of a payment: its batch, and each kind of entry in it."""

from typing import Any

from portalsim.verifiers.subjects.base import Rows, Subject, standing_unless
from portalsim.world.fields import Copy
from portalsim.world.store import Store
from portalsim.world.workflows.remittance.balance import balance_of, remitted_for, totals
from portalsim.world.workflows.remittance.rows import ENTRY_KINDS, Batch, PostedClaim, Recoupment, Refund

_NOT_REVERSED = standing_unless("reversed")


def _batch_values(batch: Any, store: Store) -> dict[str, Any]:
    entries = sum(store.count(kind, batch_id=batch.id, status="posted") for kind in ENTRY_KINDS)
    return {"left": balance_of(store, batch.id).left, "entries": entries}


def _posted_values(entry: Any, store: Store) -> dict[str, Any]:
    """Derive a posted claim's totals, and whether each amount that it has is the remittance's for that line."""
    lines = zip(entry.amounts, remitted_for(store, entry), strict=True)
    by_line = all(amount in (0, getattr(remitted, name)) for posted, remitted in lines for name, amount in posted)
    return totals(entry.amounts) | {"by_line": by_line}


def _added_up(entries: Rows) -> Rows:
    """Return the entries that stand, with those for one account and recipient as one entry of their sum."""
    sums: dict[tuple[str, str], Any] = {}
    for entry in _NOT_REVERSED(entries):
        earlier = sums.get(key := (entry.account_id, getattr(entry, "to", "")))
        sums[key] = earlier.model_copy(update={"amount": earlier.amount + entry.amount}) if earlier else entry
    return list(sums.values())


SUBJECTS = {
    "payment": Subject(
        Batch,
        "batch",
        "task resolution",
        {"left": Copy("money", "left to post"), "entries": Copy("number", "entries made by hand")},
        derived=_batch_values,
        only=("status", "reason", "route", "interest", "left", "entries"),
    ),
    "posting": Subject(
        PostedClaim,
        "posted claim",
        "form completion",
        derived_fields={
            "paid": Copy("money", "payment"),
            "contractual": Copy("money"),
            "patient_share": Copy("money", "patient's share"),
            "by_line": Copy("flag", "each amount as the remittance gives it for its line"),
        },
        derived=_posted_values,
        standing=_NOT_REVERSED,
        revocable=True,
    ),
    "recoupment": Subject(Recoupment, "recoupment", "form completion", standing=_added_up, revocable=True),
    "refund": Subject(Refund, "refund", "form completion", standing=_added_up, revocable=True),
}
