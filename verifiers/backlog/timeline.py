"""The timeline of a backlog's work item: what the user did with it, and what came of that, in order."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from typing import Any, Literal, NamedTuple

from portalsim.world.errors import NotFound
from portalsim.world.schema import (
    Assignment,
    Change,
    Coverage,
    Desk,
    Document,
    Event,
    Message,
    Patient,
    Payer,
    SentFax,
    Service,
)
from portalsim.world.schema.backlog import OPENS
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_money
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral
from portalsim.world.workflows.remittance.rows import Batch

from .log import MORNING, owner_of
from .model import BacklogItem
from .timeline_words import Tone, act_words, case_words, claim_words, fax_words

Who = Literal["user", "payer", "office", "fax", "calendar"]
_UNTOLD = (
    *("open_page", "read_page", "open_chart", "sign_in", "sign_out", "download", "upload", "rename_file"),
    *("delete_file", "save_draft", "discard_draft", "mark_message", "mark_fax", "check_status", "close_day", MORNING),
)
"""The commands that are no act on an item. What a payer or a fax line does during one is still told."""
_EVENTS = """
    WHERE command NOT IN ('open_page', 'read_page')
    AND (changes = '[]' OR EXISTS (SELECT 1 FROM json_each(?) AS sought WHERE instr(changes, sought.value)))
    ORDER BY rowid
"""
"""The events that may be about some patients or items. Reading the others would take most of the time."""


class Entry(NamedTuple):
    """One thing that happened to a work item."""

    at: datetime
    """For a deadline, which passes with its day, the time is `time.max`."""
    who: Who
    text: str
    tone: Tone = "plain"
    event: int | None = None
    """For an act of the user's, the place of its command in the log, from 0."""


class Heading(NamedTuple):
    """What a work item is about."""

    patient: str
    service: str
    payer: str


def heading_of(item: BacklogItem, final: Store) -> Heading:
    """Name an item's patient, service and payer, or raise `NotFound` if it has not arrived."""
    row = find_item(final, item.id)
    if row is None:
        raise NotFound(f"There is no work item {item.id!r}.")
    if isinstance(row, Batch):
        return Heading("Several patients", "A deposit to post", final.get(Payer, row.payer_id).name)
    payer = final.get(Payer, final.get(Coverage, row.coverage_id).payer_id)
    return Heading(final.get(Patient, item.patient_id).name, final.get(Service, row.lines[0].code).name, payer.name)


def _day(stored: Any) -> str:
    return show_date(date.fromisoformat(stored)) if stored else ""


def _is_about(item: BacklogItem, event: Event, final: Store) -> bool:
    """Whether a command that changed none of the patient's rows is still about an item."""
    if event.command == "check_claim":
        claim = final.get_or_none(Claim, event.subject)
        return claim is not None and claim.patient_id in item.patient_ids
    if event.command == "add_desk_note":
        return item.id in event.arguments["text"]
    return event.subject in item.rows or event.arguments.get("item_id") in item.rows


def _consequences(item: BacklogItem, at: datetime, changes: list[Change], final: Store) -> Iterator[Entry]:
    """Yield what payers, fax lines and colleagues did in some changes to a patient's rows."""
    is_rebooked = item.news is not None and (item.news.kind, item.news.day) == ("rebooking", at.date())
    for change in changes:
        before, after = change.before or {}, change.after or {}
        has_moved = bool(before and after) and before.get("status") != after.get("status")
        if has_moved and change.table in (AuthRequest.table, Appeal.table):
            kind: type[AuthRequest | Appeal] = Appeal if change.table == Appeal.table else AuthRequest
            yield from (Entry(at, "payer", *each) for each in case_words(kind.model_validate(after)))
        elif has_moved and change.table == Claim.table:
            yield from (Entry(at, "payer", *each) for each in claim_words(final, Claim.model_validate(after)))
        elif has_moved and change.table == Referral.table and after["status"] == "performed":
            text = f"The service of {_day(after['date'])} went ahead with no authorization, and was billed."
            yield Entry(at, "office", text, "bad")
        elif before and after and change.table == SentFax.table:
            old, new = SentFax.model_validate(before), SentFax.model_validate(after)
            yield from (Entry(at, "fax", *each) for each in fax_words(old, new))
        elif not before and change.table == Message.table and after["to"] == "me" and not is_rebooked:
            yield Entry(at, "office", f"{after['sender']} wrote: “{after['text']}”")


def _news(item: BacklogItem, at: datetime, changes: list[Change], final: Store) -> Entry:
    """Tell an item's news, given that morning's changes to the patient's rows."""
    assert item.news is not None
    if item.news.kind == "bulletin":
        return Entry(at, "payer", "A bulletin changed the policy for this service, from this day on.", "notice")
    if item.news.kind == "rebooking":
        referral = final.get(Referral, item.id)
        text = f"The date of service moved from {show_date(referral.first_date)} to {show_date(referral.date)}."
        return Entry(at, "office", text, "notice")
    added = (final.get(Document, each.id) for each in changes if each.table == Document.table and not each.before)
    faxed = [f"“{each.title}” from {each.source}" for each in added if not each.holder]
    if not faxed:
        return Entry(at, "fax", "A fax came that might have been for this item. It had no page about the patient.")
    return Entry(at, "fax", f"A fax came with {', and '.join(faxed)}.", "notice")


def _entries(item: BacklogItem, log: list[tuple[Event, list[Change]]], final: Store) -> Iterator[Entry]:
    """Yield an item's entries, given the events about it, each with its changes to the patient's rows."""
    moved = (each.before for _, changes in log for each in changes if each.table == Assignment.table and each.before)
    first_due = next((_day(each["due"]) for each in moved), show_date(item.due))
    text = f"Arrived on the worklist, with {show_money(item.value)} at stake."
    yield Entry(datetime.combine(item.arrived, OPENS), "office", text + f" Work by {first_due}." * bool(first_due))
    for event, changes in log:
        if event.command not in _UNTOLD:
            yield Entry(event.at, "user", *act_words(final, event, changes), event=int(event.id) - 1)
        # What an item brings with it is its past.
        if (event.command, event.at.date()) != (MORNING, item.arrived):
            yield from _consequences(item, event.at, changes, final)
    if item.news and item.news.day <= final.today:
        at = datetime.combine(item.news.day, OPENS)
        yield _news(
            item, at, next((each for event, each in log if (event.command, event.at) == (MORNING, at)), []), final
        )
    if item.due and (item.due < final.today or (item.due == final.today and final.get(Desk, "desk").closed)):
        acts = (event for event, _ in log if event.command not in _UNTOLD and not event.problems)
        is_begun = any(event.at.date() <= item.due for event in acts)
        text = "The “Work by” date passed." if is_begun else "The “Work by” date passed, with nothing done."
        yield Entry(datetime.combine(item.due, time.max), "calendar", text, "plain" if is_begun else "bad")


def timelines_of(items: Sequence[BacklogItem], final: Store) -> dict[str, list[Entry]]:
    """Return each item's timeline, by its id. The log is read once. An item that is yet to arrive has no entries."""
    logs: dict[str, list[tuple[Event, list[Change]]]] = {item.id: [] for item in items}
    item_of: dict[str | None, str] = {owner: item.id for item in items for owner in sorted(item.owners)}
    sought = json.dumps(list(item_of))
    for event in final.select(Event, _EVENTS, [sought]):
        changes = defaultdict[str | None, list[Change]](list)
        for change in event.changes:
            changes[item_of.get(owner_of(change))].append(change)
        for item in items:
            if item.id in changes or _is_about(item, event, final):
                logs[item.id].append((event, changes.get(item.id, [])))
    return {
        item.id: sorted(_entries(item, logs[item.id], final), key=lambda each: each.at)
        if item.arrived <= final.today
        else []
        for item in items
    }


def timeline_of(item: BacklogItem, final: Store) -> list[Entry]:
    """List what happened to one item, from its arrival on. It says nothing of what was right."""
    return timelines_of([item], final)[item.id]
