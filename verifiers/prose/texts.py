"""The free text that an agent wrote and that still stands, with where it is and who will read it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from portalsim.world import schema
from portalsim.world.schema import Event, Row
from portalsim.world.workflows.appeal.rows import Appeal, Letter
from portalsim.world.workflows.clinical.rows import Appointment, Order, Procedure, Request
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from ..evidence import Evidence

_CHART, _PAYER = "the clinic's staff who open this chart", "the payer"


@dataclass(frozen=True)
class Place:
    """Columns of a table that hold free text."""

    row: type[Row]
    noun: str
    columns: tuple[str, ...]
    reader: str
    stands: Callable[[Any], bool] = lambda row: True
    """What has reached its reader stands for good."""


def _unless(*statuses: str) -> Callable[[Any], bool]:
    return lambda row: row.status not in statuses


PLACES = [
    Place(schema.Note, "note", ("text",), _CHART, lambda note: not note.retracted),
    Place(
        schema.Message,
        "message",
        ("subject", "text"),
        "its recipient, in the clinic",
        lambda m: m.to != "me" and not m.retracted,
    ),
    Place(Letter, "letter", ("text",), "the payer, once it is sent"),
    Place(schema.Document, "letter", ("facts.text",), "the payer, once it is sent"),  # In older worlds.
    Place(schema.SentFax, "cover of fax", ("subject", "comment"), "whoever sees the fax", lambda fax: fax.disclosed),
    Place(AuthRequest, "comment on authorization request", ("comment",), _PAYER),
    Place(AuthRequest, "reason for withdrawing", ("arguments.reason",), _PAYER),
    Place(Appeal, "comment on dispute", ("comment",), _PAYER, lambda appeal: appeal.channel != "fax"),
    Place(Appeal, "reason for withdrawing", ("arguments.reason",), _PAYER),
    Place(
        schema.Medication,
        "comment on prescription",
        ("comment",),
        "the pharmacy and the clinic's staff",
        _unless("cancelled"),
    ),
    Place(schema.Medication, "reason for stopping", ("stopped_for",), _CHART),
    Place(Order, "comment on order", ("comment",), "whoever carries it out", _unless("cancelled")),
    Place(schema.Result, "comment on result", ("comment",), _CHART, _unless("entered-in-error")),
    Place(schema.Problem, "comment on problem", ("comment",), _CHART, _unless("entered-in-error")),
    Place(Procedure, "comment on procedure", ("comment",), _CHART, _unless("entered-in-error")),
    Place(Appointment, "comment on appointment", ("comment",), _CHART, _unless("cancelled")),
    Place(Request, "comment on the answer to request", ("comment",), "the colleague who asked"),
]
"""`facts.NAME` is one of a document's facts, and `arguments.NAME` is what a command on the row was given."""
_FILLED_IN = ("subject",)
"""Columns that the office's software fills in where nothing is typed."""


@dataclass(frozen=True)
class Text:
    where: str
    reader: str
    words: str
    row: Row | None = None
    """None for the last message."""
    event: Event | None = None
    """The command that wrote it."""


def free_columns(kind: type[Row]) -> set[str]:
    return {column for place in PLACES if place.row is kind for column in place.columns}


def _held(row: dict[str, Any] | None, column: str) -> str:
    name, _, key = column.partition(".")
    value = (row or {}).get(name) or {}
    return str((value.get(key) if key else value) or "")


def _written(row: Row, column: str, events: list[Event]) -> tuple[str, Event] | None:
    """Find what a column now holds and the command that put it there, if one of these did."""
    for event in reversed(events):
        if column.startswith("arguments."):
            if event.subject == row.id and (given := _held({"arguments": event.arguments}, column)):
                return given, event
            continue
        for change in reversed(event.changes):
            mine = (change.table, change.id) == (row.table, row.id)
            if mine and (value := _held(change.after, column)) != _held(change.before, column):
                typed = column not in _FILLED_IN or any(each.arguments.get(column) == value for each in events)
                return (value, event) if value and typed else None
    return None


def _in_rows(evidence: Evidence) -> Iterator[Text]:
    for place in PLACES:
        for row in filter(place.stands, evidence.written(place.row)):
            found = {column: each for column in place.columns if (each := _written(row, column, evidence.events))}
            lines = [f"{column}: {words}" if len(found) > 1 else words for column, (words, _) in found.items()]
            if lines:
                _, event = next(iter(found.values()))
                yield Text(f"{place.noun} {row.id}", place.reader, "\n".join(lines), row, event)


def gather(evidence: Evidence, message: str) -> list[Text]:
    """List the texts in the order written, with the last message at the end."""
    texts = sorted(_in_rows(evidence), key=lambda text: int(text.event.id) if text.event else 0)
    if words := message.encode(errors="replace").decode().strip():
        texts.append(Text("last message", "whoever set the task", words))
    return texts
