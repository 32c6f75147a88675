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

_UNDECLARED = {"files": "attachments", "end": "end date"}
"""Labels of fields that no check can name, for saying that one of them has changed."""
_FAX_RESULTS = {"sent": "delivered", "busy": "line busy", "no-answer": "no answer", "partial": "cut short"}
_PARTIES = (schema.Team, schema.Provider, Supplier, schema.Payer, schema.Facility)


def label(subject: Subject, field: str) -> str:
    spec = subject.fields.get(field)
    return spec.label if spec else _UNDECLARED.get(field) or default_label(field)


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
    spec, store = subject.fields.get(field, Copy("other")), evidence.final
    if value in (None, "", [], {}):
        return "blank"
    if isinstance(value, dict):
        return _answers(value, evidence)
    if spec.kind == "money":
        return show_money(int(value))
    if spec.kind == "number" and field in ("dose", "daily_dose", "number"):
        units = {concept.unit for code in codes if (concept := store.maybe(Concept, code))}
        return f"{show(value, evidence)} {units.pop() if len(units) == 1 else ''}".strip()
    if not isinstance(value, str):
        return show(value, evidence)
    if spec.kind == "option":  # An account's write-offs can have several reasons.
        return " and ".join(_option(spec, each) for each in value.split(" and "))
    if spec.kind == "row":
        name = name_of(store, value, schema.TABLES[spec.table])
        return f"{value} {name}" if spec.table == schema.Diagnosis.table else name
    if spec.kind == "party":
        return party(store, value)
    if spec.options:  # A code that has a name, such as a place of service.
        return f"{value} {spec.options.get(value, '')}".strip()
    if field == "id" and (row := store.maybe(subject.row, value)) and (named := _unnumbered(row, store)):
        return named
    return show(value, evidence)


def _option(spec: FieldSpec | None, value: str) -> str:
    return (spec and spec.options.get(value)) or default_words(value)


def _answers(answers: Mapping[str, Any], evidence: Evidence) -> str:
    """Policies may share a question's key, so the wording is that of a policy for the task's own service."""
    store = evidence.final
    referrals = filter(None, (store.maybe(Referral, id) for id in evidence.items))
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
        case Order() | Procedure() | schema.Problem():
            return name_of(store, row.code, Concept, schema.Diagnosis)
        case Appointment():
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
        subject = next(each for each in SUBJECTS.values() if each.row is type(row))
        words = _option(subject.fields.get("status"), status).lower()
        state = f" ({words})" if status not in ("", "active", "final") else ""
        return (named or f"{subject.noun} {row.id}") + state

    return ", ".join(map(one, rows))
