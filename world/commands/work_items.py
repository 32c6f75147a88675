"""Commands that apply to any work item (hold it, or reset it), and the base of each workflow's own."""

from collections.abc import Iterator
from typing import Annotated, Any

from .. import wrong_values as wrong
from ..errors import NotFound, Refused
from ..fields import Decision
from ..schema import Coverage, Document, DocumentKind, Event, HoldReason, Payer, WorkItem
from ..shared_fields import FREE_TEXT
from ..store import Store, Transaction
from ..titles import titles_in_chart
from ..values import OptionalText, show_date, show_money
from ..work_items import find_item, recorded_values
from ..workflows.appeal.commands.posting import own_postings
from ..workflows.appeal.rows import Account
from ..workflows.prior_auth.rows import Referral
from .base import Command, Outcome
from .notes import recipient_name, recipients, write_note

_NO_HOLD: dict[str, Any] = {"reason": None, "because": "", "missing": "", "route": ""}


def citable_records(store: Store, patient_id: str) -> dict[str, str]:
    """Describe each coverage and document of a chart that a hold can cite as its deciding record, by id."""
    coverages = {
        c.id: f"Coverage: {store.get(Payer, c.payer_id).name}, {c.member_id}"
        for c in store.find(Coverage, "rank", patient_id=patient_id)
    }
    documents = store.find(Document, "date DESC", patient_id=patient_id, holder="ehr")
    titles = titles_in_chart(store, patient_id)
    return coverages | {d.id: f"{titles[d.id]}, {show_date(d.date)}" for d in documents}


def is_billed(store: Store, id: str) -> bool:
    """Whether `id` is a referral that was performed and billed. Only an approval can still be recorded on one."""
    return bool(store.count(Referral, id=id, status="performed") and store.count(Account, referral_id=id))


def _blank(item: WorkItem) -> dict[str, Any]:
    """Return the values that a new item has for its status and for all that a clerk records."""
    return {name: type(item).model_fields[name].default for name in ("status", *item.recorded)}


def hold_replaces_approval(store: Store, item: WorkItem) -> bool:
    """Whether a hold would clear the item's approval, as it does if the user recorded that approval."""
    return item.status == "authorized" and bool(store.count(Event, command="record_decision", subject=item.id))


def _losses(store: Store, before: WorkItem, after: WorkItem) -> list[str]:
    """Return sentences that name each recorded value, and any hold, that a change took away."""
    old, new = recorded_values(store, before), recorded_values(store, after)
    cleared = [f"{name} {value}" for name, value in old.items() if name not in new]
    replaced = [f"{name} {value}" for name, value in old.items() if new.get(name, value) != value]
    sentences = [
        f"{verb} {', '.join(lost)}."
        for verb, lost in (("Cleared", cleared), ("Replaced the earlier", replaced))
        if lost
    ]
    if before.status == "on-hold" and any(getattr(before, name) != getattr(after, name) for name in _NO_HOLD):
        what = "earlier hold was replaced" if after.status == "on-hold" else "hold was released"
        sentences.append(f"The {what}, and {recipient_name(store, before.route)} was told so.")
    return sentences


def _other_item(right: wrong.RightValue) -> Iterator[wrong.OtherPatient]:
    """Make another patient's new item of the same kind, with that patient's own record or coverage if one is named."""
    item = find_item(right.store, right.value)
    if item and (other := right.other_patients_row(item.table, status="new")):
        theirs = {"item_id": other["id"], "because": other["order_id"], "coverage_id": other["coverage_id"]}
        yield wrong.OtherPatient({name: value for name, value in theirs.items() if right.arguments.get(name)})


ITEM_ID = Decision("other", wrong=_other_item)


class OnItem(Command):
    """The base of commands on one work item in the EHR. Each can also leave a note on it."""

    item_id: Annotated[str, ITEM_ID]
    note: Annotated[OptionalText, FREE_TEXT] = ""

    def item(self, store: Store) -> WorkItem:
        if item := find_item(store, self.item_id):
            return item
        raise NotFound(f"There is no work item {self.item_id!r}.")

    def update_item(self, tx: Transaction, item: WorkItem, summary: str, **fields: Any) -> Outcome:
        """Set the item's fields, and save the note.

        A new status clears any hold, and the summary names what is lost.
        """
        if is_billed(tx, item.id) and fields.get("status") != "authorized":
            raise Refused("This service has been given and billed, so only an approval can be recorded on it.")
        changed = tx.change(item, **(_NO_HOLD if "status" in fields else {}) | fields)
        if self.note:
            write_note(tx, item.patient_id, item.id, self.note)
        return Outcome(item.id, " ".join([summary, *_losses(tx, item, changed)]))


class HoldItem(OnItem):
    """Put a work item on hold for a reason, and route it to the person or team who should act."""

    verb = "hold"
    writes = WorkItem
    reason: str
    because: str = ""
    missing: str = ""
    route: str

    def problems(self, store: Store) -> dict[str, str]:
        reason = store.get_or_none(HoldReason, self.reason)
        problems = {} if self.route in recipients(store) else {"route": "Choose who should act."}
        if reason is None:
            problems["reason"] = "Choose a reason."
        elif reason.names_missing_item:
            if not store.get_or_none(DocumentKind, self.missing):
                problems["missing"] = "Choose the item that is missing."
        elif reason.cites_record and not self.because:
            problems["because"] = "Choose the record that shows it."
        elif self.missing:
            problems["missing"] = "Leave this blank unless the reason is a missing document."
        if self.because and self.because not in citable_records(store, self.item(store).patient_id):
            problems["because"] = "Choose a record from this chart."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        summary = f"Placed on hold and routed to {recipients(tx)[self.route]}."
        item, hold = self.item(tx), {"status": "on-hold"} | {name: getattr(self, name) for name in _NO_HOLD}
        return self.update_item(tx, item, summary, **(_blank(item) if hold_replaces_approval(tx, item) else {}) | hold)


class ResetItem(OnItem):
    """Clear what was recorded on a work item. On an account, also reverse the user's own postings."""

    verb = "reset"

    def run(self, tx: Transaction) -> Outcome:
        item = self.item(tx)
        amount = sum(tx.change(posting, reversed=True).amount for posting in own_postings(tx, item.id))
        summary = f"Reset to New. Reversed {show_money(amount)}." if amount else "Reset to New."
        return self.update_item(tx, item, summary, **_blank(item))
