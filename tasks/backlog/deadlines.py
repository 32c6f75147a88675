"""The deadlines of a backlog's work item. They come from its records, and so say nothing of its outcome."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from portalsim.world.phone.facts import phone_fact
from portalsim.world.schema import Coverage, Note, Payer, WorkItem
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.ledger import dispute_deadline
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral


class Deadline(NamedTuple):
    """The last day for some work on an item."""

    day: date
    spares: tuple[str, ...] | None = ()
    """The outcomes that are still worth reaching afterwards. With None, any is, as long as it stays the right one."""


def _open_cases(store: Store, item: WorkItem) -> Iterator[date]:
    """Yield the day by which each of a colleague's pended cases must be answered."""
    for kind in (AuthRequest, Appeal):
        for case in store.find(kind, patient_id=item.patient_id, status="pended"):
            yield from filter(None, [getattr(case, "respond_by", None)])


def _call(store: Store, item: WorkItem, payer: Payer, arrived: date) -> Iterator[Deadline]:
    """Yield the last day to book a call that the provider has asked for, if one can still be booked."""
    wanted = [each.call_on for each in store.find(Note, about=item.id) if each.call_on]
    denied = [
        each.history[-1].at.date() for each in store.find(AuthRequest, patient_id=item.patient_id, status="denied")
    ]
    denied += filter(None, [store.get(Claim, item.claim_id).decided]) if isinstance(item, Account) else []
    if wanted and denied and (closes := max(denied) + timedelta(payer.peer_days)) >= arrived:
        secret = phone_fact(store, "call-day", item.id)  # Its deadline must not tell the day.
        yield Deadline(min(closes, (secret and secret.book_by) or wanted[0] - timedelta(1)))


def has_lapsed_case(store: Store, item: WorkItem, arrived: date) -> bool:
    """Whether the time to answer a colleague's pended case was already over when the item arrived."""
    return any(day < arrived for day in _open_cases(store, item))


def deadlines_of(store: Store, item: WorkItem, arrived: date) -> list[Deadline]:
    """List those of an item's deadlines that were still ahead when it arrived, earliest first. A payment has none."""
    if not item.patient_id:
        return []
    payer = store.get(Payer, store.get(Coverage, item.coverage_id).payer_id)
    found = [*map(Deadline, _open_cases(store, item)), *_call(store, item, payer, arrived)]
    if isinstance(item, Account):
        found += [Deadline(day, None) for day in [dispute_deadline(store, store.get(Claim, item.claim_id))] if day]
    elif isinstance(item, Referral):
        last_to_ask = item.date + timedelta(payer.retro_days)
        found += [Deadline(item.date, None), Deadline(last_to_ask, ("record", "extend", "no-auth"))]
    else:
        found.append(Deadline(item.date))
    return sorted((each for each in found if each.day >= arrived), key=lambda each: each.day)
