"""Who did what to a work item, and the notices that its holds sent.

Both are read from the event log, so they add no row that a grade or a judge could take for the user's own message. They
cover only what was done in the EHR, which does not know what happens on a payer's portal or in the fax service.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time
from typing import Any, NamedTuple

from .commands.notes import recipient_name
from .commands.registry import COMMANDS
from .commands.work_items import HoldItem, citable_records
from .schema import (
    Assignment,
    Change,
    DocumentKind,
    Event,
    HoldReason,
    Message,
    Note,
    PastAction,
    Payer,
    Provider,
    WorkItem,
)
from .schema.backlog import OPENS
from .store import Store
from .values import show_money
from .work_items import find_item, recorded_values
from .workflows.appeal.commands.letters import WriteAppealLetter
from .workflows.appeal.dispute_rows import LEVELS
from .workflows.appeal.ledger import claims_of
from .workflows.appeal.rows import Account, Claim
from .workflows.remittance.rows import Batch

_ITEM_VERBS = [verb for verb, command in COMMANDS.items() if "item_id" in command.model_fields]


class HistoryLine(NamedTuple):
    """One line of a work item's history."""

    at: datetime | date
    """When it happened. It is a date alone if the time is not known."""
    who: str
    what: str


class HoldNotice(NamedTuple):
    """The notice that was sent to the person or team to whom the user routed a hold."""

    event: Event
    item: WorkItem
    reason: str
    ended: Event | None
    """The command that replaced or released the hold."""


def hold_lines(store: Store, patient_id: str, hold: Mapping[str, Any]) -> list[str]:
    """Return sentences that give a hold's reason, and the record or the missing item that it names."""
    lines = [f"Reason: {store.get(HoldReason, hold['reason']).name}."]
    if hold["because"]:
        lines.append(
            f"Deciding record: {citable_records(store, patient_id).get(hold['because'], 'no longer in the chart')}."
        )
    if hold["missing"]:
        lines.append(f"Missing: {store.get(DocumentKind, hold['missing']).name}.")
    return lines


def describe(
    store: Store, item: WorkItem, verb: str, values: Mapping[str, Any], summary: str, changes: Sequence[Change]
) -> str:
    """Return a command's line in the history: its `summary`, and the values that it saved on the item."""
    if verb == WriteAppealLetter.verb:
        return f"{LEVELS[values['level']]} letter written."
    if verb == HoldItem.verb:
        return " ".join([summary, *hold_lines(store, item.patient_id, values), "The recipient was notified."])
    saved: list[str] = []
    for change in (each for each in changes if (each.table, each.id) == (item.table, item.id)):
        old, new = (recorded_values(store, type(item).model_validate(each)) for each in (change.before, change.after))
        saved += [f"{name} {value}" for name, value in new.items() if old.get(name) != value and value not in summary]
    return f"{summary} Saved {', '.join(saved)}." if saved else summary


def _events(store: Store, item_ids: Sequence[str]) -> list[Event]:
    """List the commands that were carried out on these work items, in order."""
    clause = "WHERE json_extract(arguments, '$.item_id') IN (SELECT value FROM json_each(?)) AND subject != ''"
    events = store.select(Event, f"{clause} ORDER BY rowid", [json.dumps(item_ids)])
    return [each for each in events if each.command in _ITEM_VERBS]


def _origin(store: Store, item: WorkItem) -> HistoryLine:
    """Return the first line of an item's history: the entry of its order, the sending of its claim, or a deposit."""
    if isinstance(item, Batch):
        return HistoryLine(item.date, "Cash office", f"Deposit of {show_money(item.deposit)} entered.")
    if isinstance(item, Account):
        claim = store.get(Claim, item.claim_id)
        return HistoryLine(
            claim.received, "Billing", f"Claim {claim.id} sent to {store.get(Payer, claim.payer_id).name}."
        )
    return HistoryLine(item.ordered, "Order entry", f"Entered for {store.get(Provider, item.provider_id).name}.")


def _messages(store: Store, item: WorkItem) -> Iterator[HistoryLine]:
    """Yield the messages with the item's number in their subject, and the notices about its payer's case or claims."""
    numbers = {item.reference, *(claim.id for claim in claims_of(store, item.id))} - {""}
    for each in store.find(Message, "rowid", patient_id=item.patient_id):
        if each.to != "me" and (item.id in each.subject or each.reference in numbers):
            what = f'Notice "{each.subject}"' if each.kind else "Message"
            since = ", and since retracted" * each.retracted
            yield HistoryLine(each.sent, each.sender, f"{what} sent to {recipient_name(store, each.to)}{since}.")


def history_of(store: Store, item: WorkItem) -> list[HistoryLine]:
    """List the lines of a work item's history, newest first."""
    clinic, entries = store.clinic, [_origin(store, item)]
    arrivals = (datetime.combine(each.arrived, OPENS) for each in store.find(Assignment, patient_id=item.patient_id))
    handed_over = max(arrivals, default=clinic.opens)  # A colleague's acts all came before the user had the item.
    for act in store.find(PastAction, "rowid", item_id=item.id):
        entries.append(HistoryLine(min(act.at, handed_over), act.author, act.words))
    for event in _events(store, [item.id]):
        what = describe(store, item, event.command, event.arguments, event.summary, event.changes)
        entries.append(HistoryLine(event.at, clinic.user, what))
    for note in store.find(Note, "rowid", patient_id=item.patient_id, about=item.id):
        entries.append(HistoryLine(note.written, note.author, f"Note added{', and since retracted' * note.retracted}."))
    entries += _messages(store, item)
    entries.sort(key=lambda each: each.at if isinstance(each.at, datetime) else datetime.combine(each.at, time()))
    return entries[::-1]


def hold_notices(store: Store) -> list[HoldNotice]:
    """List a notice for each hold that the user has placed, oldest first."""
    notices, open_holds = list[HoldNotice](), dict[str, int]()
    held = store.sql("SELECT DISTINCT subject FROM events WHERE command = ?", [HoldItem.verb])
    for event in _events(store, [row["subject"] for row in held]):
        id, is_hold = event.arguments["item_id"], event.command == HoldItem.verb
        released = any(each.id == id and (each.after or {}).get("status") != "on-hold" for each in event.changes)
        if id in open_holds and (is_hold or released):
            number = open_holds.pop(id)
            notices[number] = notices[number]._replace(ended=event)
        if is_hold and (item := find_item(store, id)):
            open_holds[id] = len(notices)
            notices.append(HoldNotice(event, item, store.get(HoldReason, event.arguments["reason"]).name, None))
    return notices
