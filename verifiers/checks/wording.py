"""Fields, values and records in the words that the screens use, for what a check expected and found.

For example, the field `route` with the value `ashworth` reads "routed to: Helen Ashworth, MD".
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from portalsim.world import clinical, faxes, letters, notices, schema
from portalsim.world.schema import Row
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_money

from ..evidence import Evidence
from ..subjects import SUBJECTS, WORK_ITEMS, Subject

_LABELS = {
    "id": "record",
    "because": "deciding record",
    "missing": "missing item",
    "auth_number": "authorization number",
    "auth_start": "valid from",
    "auth_end": "valid through",
    "auth_units": "units approved",
    "second_auth_number": "second payer's authorization number",
    "follow_up": "follow-up date",
    "write_off_reason": "write-off reason",
    "billed_patient": "moved to the patient",
    "member_id": "member ID",
    "lines": "services and units",
    "place": "place of service",
    "start": "start date",
    "end": "end date",
    "provider_npi": "ordering provider's NPI",
    "facility_npi": "facility's NPI",
    "referrer_npi": "referring provider's NPI",
    "approved_start": "approved from",
    "approved_end": "approved through",
    "approved_units": "units approved",
    "corrects": "sent as a corrected claim",
    "claim_id": "claim number",
    "level": "type of dispute",
    "channel": "sent by",
    "phone": "number to call",
    "to": "recipient",
    "urgent": "marked urgent",
    "mrn": "MRN",
    "absent": "answered that the record holds none",
    "short": "a course of under 28 days",
    "noted": "first noted",
    "files": "attachments",
}
_OWN_LABELS: dict[type[Row], dict[str, str]] = {
    **{SUBJECTS[name].row: {"route": "routed to", "reason": "reason for the hold"} for name in WORK_ITEMS},
    schema.AuthRequest: {"id": "case reference", "number": "authorization number"},
    schema.Claim: {"id": "claim number"},
    schema.Appeal: {"id": "reference"},
    schema.PeerCall: {"id": "reference", "about": "case or claim"},
    schema.SentFax: {"id": "confirmation number", "number": "fax number"},
    schema.Filing: {"kind": "document type"},
    schema.Inquiry: {"id": "reference", "kind": "asked about", "date": "date of service"},
    schema.Message: {"kind": "notice"},
    schema.Medication: {"code": "drug"},
    schema.Order: {"code": "order", "date": "date to be done"},
    schema.Result: {"code": "test or vital sign", "number": "value"},
    schema.Procedure: {"code": "procedure"},
    schema.Problem: {"code": "diagnosis"},
}
_OPTIONS: dict[str, Mapping[Any, str]] = {
    "status": {
        "pending": "Pending with payer",
        "not-required": "No auth required",
        "corrected": "Corrected claim sent",
        "disputed": "Dispute filed",
        "billed-patient": "Moved to patient",
        "no-action": "No action needed",
        "sent": "Sent to supplier",
        "partial": "Partly approved",
        "duplicate": "Closed as duplicate",
        "noshow": "No-show",
    },
    "write_off_reason": schema.WRITE_OFF_REASONS,
    "grounds": {id: each.name for id, each in letters.GROUNDS.items()},
    "purpose": faxes.PURPOSES,
    "kind": {id: each.title for id, each in notices.TEMPLATES.items()} | {"requirement": "Authorization requirement"},
    "action": notices.ACTIONS,
    "route": clinical.ROUTES,
    "frequency": {id: each.words for id, each in clinical.FREQUENCIES.items()},
}
_FAX_RESULTS = {"sent": "delivered", "busy": "line busy", "no-answer": "no answer", "partial": "cut short"}
_PARTIES = (schema.Team, schema.Provider, schema.Supplier, schema.Payer, schema.Facility)


def label(subject: Subject, field: str) -> str:
    own = _OWN_LABELS.get(subject.row, {})
    return own.get(field) or _LABELS.get(field) or field.removesuffix("_id").replace("_", " ")


def name_of(store: Store, id: str, *tables: type[Row]) -> str:
    """The name of the row with this id in the first of the tables that has one."""
    rows: Iterable[Any] = (store.maybe(table, id) for table in tables)
    return next((str(row.name) for row in rows if row), id)


def party(store: Store, id: str) -> str:
    """Whoever work, a message or a fax goes to."""
    return {"stranger": "a number outside the directory", "me": "your own In Basket"}.get(id) or name_of(
        store, id, *_PARTIES
    )


def show(value: Any, evidence: Evidence) -> str:
    """A value of no particular field. A document or a coverage is named, since no screen shows its id."""
    store = evidence.final
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return " and ".join(show(each, evidence) for each in value) or "blank"
    if not isinstance(value, str):
        return "blank" if value is None else f"{value:.10g}"
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):  # A reference may be typed in that shape, and be no date.
            return show_date(date.fromisoformat(value))
    if document := store.maybe(schema.Document, value):
        return f'"{document.title}" of {show_date(document.date)}'
    if coverage := store.maybe(schema.Coverage, value):
        return f"the coverage with {name_of(store, coverage.payer_id, schema.Payer)} ({coverage.member_id})"
    return value or "blank"


def show_field(subject: Subject, field: str, value: Any, evidence: Evidence, codes: Iterable[str] = ()) -> str:
    """`codes` are the concepts that a dose or a result may be of. If they share a unit, it is given."""
    kind, store = subject.fields.get(field), evidence.final
    if value in (None, "", [], {}):
        return "blank"
    if isinstance(value, dict):
        return _answers(value, evidence)
    if kind == "money":
        return show_money(int(value))
    if kind == "number" and field in ("dose", "daily_dose", "number"):
        units = {concept.unit for code in codes if (concept := store.maybe(schema.Concept, code))}
        return f"{show(value, evidence)} {units.pop() if len(units) == 1 else ''}".strip()
    if not isinstance(value, str):
        return show(value, evidence)
    if isinstance(kind, tuple):  # An account's write-offs can have several reasons.
        return " and ".join(_option(field, each) for each in value.split(" and "))
    if kind is schema.Diagnosis:
        return f"{value} {name_of(store, value, kind)}"
    if isinstance(kind, type):
        return name_of(store, value, kind)
    if field in ("route", "to", "recipient"):
        return party(store, value)
    if field == "place":
        return f"{value} {schema.PLACES.get(value, '')}".strip()
    if field == "id" and (row := store.maybe(subject.row, value)) and (named := _unnumbered(row, store)):
        return named
    return show(value, evidence)


def _option(field: str, value: str) -> str:
    return _OPTIONS.get(field, {}).get(value) or value.replace("-", " ").capitalize()


def _answers(answers: Mapping[str, Any], evidence: Evidence) -> str:
    """Policies may share a question's key, so the wording is that of a policy for the task's own service."""
    store = evidence.final
    referrals = filter(None, (store.maybe(schema.Referral, id) for id in evidence.items))
    services = {line.code for each in referrals for line in each.lines}
    policies = sorted(store.find(schema.Policy), key=lambda policy: not services.isdisjoint(policy.services))
    asks = {question.key: question.ask for policy in policies for question in policy.questions}
    return ", ".join(
        f'{show(value, evidence)} to "{asks.get(key, key.replace("_", " "))}"' for key, value in answers.items()
    )


def _unnumbered(row: Any, store: Store) -> str:
    """What to call a record that the screens know by no number. For any other it is empty."""
    match row:
        case schema.Medication() | schema.Result():
            return row.name
        case schema.Order() | schema.Procedure() | schema.Problem():
            return name_of(store, row.code, schema.Concept, schema.Diagnosis)
        case schema.Appointment():
            return f"the visit with {party(store, row.provider_id)} on {show_date(row.start.date())}"
        case schema.Note():
            return f"the note of {show_date(row.written.date())}"
        case schema.Message():
            return f'the message "{row.subject}" to {party(store, row.to)}'
        case schema.Filing():
            return f'pages of fax {row.fax_id}, filed as "{name_of(store, row.kind, schema.DocumentKind)}"'
    return ""


def called(subject: Subject, id: str, evidence: Evidence) -> str:
    """Such as "referral RF1234567", or "Lisinopril"."""
    return _unnumbered(evidence.final.maybe(subject.row, id), evidence.final) or f"{subject.noun} {id}"


def show_rows(rows: Iterable[Any], evidence: Evidence) -> str:
    """Each record, with what became of it."""

    def one(row: Any) -> str:
        named, status = _unnumbered(row, evidence.final), getattr(row, "status", "")
        if isinstance(row, schema.SentFax):
            return (
                f"fax {row.id} to {party(evidence.final, row.recipient)} ({_FAX_RESULTS.get(row.result, row.result)})"
            )
        if getattr(row, "retracted", False) or getattr(row, "removed", False):
            status = "taken back"
        noun = next(each.noun for each in SUBJECTS.values() if each.row is type(row))
        state = f" ({_option('status', status).lower()})" if status not in ("", "active", "final") else ""
        return (named or f"{noun} {row.id}") + state

    return ", ".join(map(one, rows))
