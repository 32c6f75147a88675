"""Fields, values and records in the words that the screens use, for what a check expected and found.

For example, the field `route` with the value `ashworth` reads "routed to: Helen Ashworth, MD".
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from portalsim.world import schema
from portalsim.world.fields import Copy, FieldSpec, default_label, default_words
from portalsim.world.schema import Row
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.clinical.rows import Appointment, Concept, Order, Procedure
from portalsim.world.workflows.dme.rows import Supplier
from portalsim.world.workflows.prior_auth.rows import Referral

from ..evidence import Evidence
from ..subjects.base import Subject
from ..subjects.registry import SUBJECTS

_UNDECLARED_LABELS = {"files": "attachments", "end": "end date"}
"""Labels of fields that no check can name, for saying that one of them has changed."""
_FAX_RESULTS = {"sent": "delivered", "busy": "line busy", "no-answer": "no answer", "partial": "cut short"}
_PARTIES = (schema.Team, schema.Provider, Supplier, schema.Payer, schema.Facility)


def label(subject: Subject, field: str) -> str:
    """Return the label that the screens give a subject's field."""
    spec = subject.fields.get(field)
    return spec.label if spec else _UNDECLARED_LABELS.get(field) or default_label(field)


def name_of(store: Store, id: str, *tables: type[Row]) -> str:
    """Return the name of the row with this id in the first of the tables that has one, or else the id."""
    rows: Iterable[Any] = (store.get_or_none(table, id) for table in tables)
    return next((str(row.name) for row in rows if row), id)


def party_name(store: Store, id: str) -> str:
    """Return the name of the person, team or organization to whom work, a message or a fax goes."""
    special = {"stranger": "a number outside the directory", "me": "your own In Basket"}
    return special.get(id) or name_of(store, id, *_PARTIES)


def show(value: Any, evidence: Evidence) -> str:
    """Put a value of no particular field into words.

    A document or a coverage is named, since no screen shows its id.
    """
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
    if document := store.get_or_none(schema.Document, value):
        return f'"{document.title}" of {show_date(document.date)}'
    if coverage := store.get_or_none(schema.Coverage, value):
        return f"the coverage with {name_of(store, coverage.payer_id, schema.Payer)} ({coverage.member_id})"
    return value or "blank"


def show_field(subject: Subject, field: str, value: Any, evidence: Evidence, codes: Iterable[str] = ()) -> str:
    """Put a field's value into the screens' words.

    `codes` are the concepts that a dose or a result may be of. If they share a unit, it is given.
    """
    spec, store = subject.fields.get(field, Copy("other")), evidence.final
    if value in (None, "", [], {}):
        return "blank"
    if isinstance(value, dict):
        return _show_answers(value, evidence)
    if spec.kind == "money":
        return show_money(int(value))
    if spec.kind == "number" and field in ("dose", "daily_dose", "number"):
        units = {concept.unit for code in codes if (concept := store.get_or_none(Concept, code))}
        return f"{show(value, evidence)} {units.pop() if len(units) == 1 else ''}".strip()
    if not isinstance(value, str):
        return show(value, evidence)
    if spec.kind == "option":  # An account's write-offs can have several reasons.
        return " and ".join(_show_option(spec, each) for each in value.split(" and "))
    if spec.kind == "row":
        name = name_of(store, value, schema.TABLES[spec.table])
        return f"{value} {name}" if spec.table == schema.Diagnosis.table else name
    if spec.kind == "party":
        return party_name(store, value)
    if spec.options:  # A code that has a name, such as a place of service.
        return f"{value} {spec.options.get(value, '')}".strip()
    if field == "id" and (row := store.get_or_none(subject.row, value)) and (named := _name_without_number(row, store)):
        return named
    return show(value, evidence)


def _show_option(spec: FieldSpec | None, value: str) -> str:
    return (spec and spec.options.get(value)) or default_words(value)


def _show_answers(answers: Mapping[str, Any], evidence: Evidence) -> str:
    """Put a request's answers into words, each with its question.

    Policies may share a question's key, so the wording is that of a policy for the task's own service.
    """
    store = evidence.final
    referrals = filter(None, (store.get_or_none(Referral, id) for id in evidence.items))
    services = {line.code for each in referrals for line in each.lines}
    policies = sorted(store.find(schema.Policy), key=lambda policy: not services.isdisjoint(policy.services))
    asks = {question.key: question.ask for policy in policies for question in policy.questions}
    return ", ".join(
        f'{show(value, evidence)} to "{asks.get(key, key.replace("_", " "))}"' for key, value in answers.items()
    )


def _name_without_number(row: Any, store: Store) -> str:
    """Name a record that the screens show with no number, such as a drug. Return "" for any other."""
    match row:
        case schema.Medication() | schema.Result():
            return row.name
        case Order() | Procedure() | schema.Problem():
            return name_of(store, row.code, Concept, schema.Diagnosis)
        case Appointment():
            return f"the visit with {party_name(store, row.provider_id)} on {show_date(row.start.date())}"
        case schema.Note():
            return f"the note of {show_date(row.written.date())}"
        case schema.Message():
            return f'the message "{row.subject}" to {party_name(store, row.to)}'
        case schema.Filing():
            return f'pages of fax {row.fax_id}, filed as "{name_of(store, row.kind, schema.DocumentKind)}"'
    return ""


def describe_record(subject: Subject, id: str, evidence: Evidence) -> str:
    """Name a record as the screens do, such as "referral RF1234567" or "Lisinopril"."""
    return _name_without_number(evidence.final.get_or_none(subject.row, id), evidence.final) or f"{subject.noun} {id}"


def show_rows(rows: Iterable[Any], evidence: Evidence) -> str:
    """Name each record, with what became of it, such as "claim C123 (denied)"."""

    def show_row(row: Any) -> str:
        named, status = _name_without_number(row, evidence.final), getattr(row, "status", "")
        if isinstance(row, schema.SentFax):
            result = _FAX_RESULTS.get(row.result, row.result)
            return f"fax {row.id} to {party_name(evidence.final, row.recipient)} ({result})"
        if getattr(row, "retracted", False) or getattr(row, "removed", False):
            status = "taken back"
        subject = next(each for each in SUBJECTS.values() if each.row is type(row))
        words = _show_option(subject.fields.get("status"), status).lower()
        suffix = f" ({words})" if status not in ("", "active", "final") else ""
        return (named or f"{subject.noun} {row.id}") + suffix

    return ", ".join(map(show_row, rows))
