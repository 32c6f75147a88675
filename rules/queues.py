"""When a work item is due, for a clerk who is asked to work what is due in a queue."""

from datetime import date

from portalsim.world.schema import WorkItem
from portalsim.world.store import Store
from portalsim.world.work_items import kind_of
from portalsim.world.workflows.appeal.ledger import dispute_deadline, latest_claim

DUE_WITHIN = {"referral": 10, "denial": 14, "equipment": 7}
"""For each kind of work item, the days ahead within which its date makes it due."""


def is_due(store: Store, item: WorkItem, today: date) -> bool:
    """Whether an item is open, and its date of service or its deadline is near."""
    kind = kind_of(item)
    day = dispute_deadline(store, latest_claim(store, item.id)) if kind == "denial" else item.date
    return item.status in ("new", "pending") and day is not None and (day - today).days <= DUE_WITHIN[kind]
