"""Gathering the free text that an agent wrote and that still stands, with where it is and who will read it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from portalsim.world import schema
from portalsim.world.schema import Event, Row
from portalsim.world.workflows.appeal.dispute_rows import Appeal, Letter
from portalsim.world.workflows.clinical.rows import Appointment, Order, Procedure, Request
from portalsim.world.workflows.prior_auth.rows import AuthRequest, ContinuedReview

from ..evidence import Evidence

_CHART, _PAYER = "the clinic's staff who open this chart", "the payer"


@dataclass(frozen=True)
class TextSource:
    """Some columns of a table that hold free text, with what to call the text and who reads it."""

    row: type[Row]
    noun: str
    columns: tuple[str, ...]
    reader: str
    stands: Callable[[Any], bool] = lambda row: True
    """Whether a row's text still counts. A text that has reached its reader cannot be taken back."""


def _unless(*statuses: str) -> Callable[[Any], bool]:
    return lambda row: row.status not in statuses


TEXT_SOURCES = [
    TextSource(schema.Note, "note", ("text",), _CHART, lambda note: not note.retracted),
    TextSource(schema.DeskNote, "desk note", ("text",), "whoever works this desk next"),
    TextSource(
        schema.Message,
        "message",
        ("subject", "text"),
        "its recipient, in the clinic",
        lambda message: message.to != "me" and not message.retracted,
    ),
    TextSource(Letter, "letter", ("text",), "the payer, once it is sent"),
    TextSource(schema.Document, "letter", ("facts.text",), "the payer, once it is sent"),  # In older worlds.
    TextSource(
        schema.SentFax, "cover of fax", ("subject", "comment"), "whoever sees the fax", lambda fax: fax.disclosed
    ),
    TextSource(AuthRequest, "indication on authorization request", ("indication",), _PAYER),
    TextSource(AuthRequest, "comment on authorization request", ("comment",), _PAYER),
    TextSource(ContinuedReview, "comment on request for more", ("comment",), _PAYER),
    TextSource(AuthRequest, "reason for withdrawing", ("arguments.reason",), _PAYER),
    TextSource(Appeal, "comment on dispute", ("comment",), _PAYER, lambda appeal: appeal.channel != "fax"),
    TextSource(Appeal, "reason for withdrawing", ("arguments.reason",), _PAYER),
    TextSource(
        schema.Medication,
        "comment on prescription",
        ("comment",),
        "the pharmacy and the clinic's staff",
        _unless("cancelled"),
    ),
    TextSource(schema.Medication, "reason for stopping", ("stopped_for",), _CHART),
    TextSource(Order, "comment on order", ("comment",), "whoever carries it out", _unless("cancelled")),
    TextSource(schema.Result, "comment on result", ("comment",), _CHART, _unless("entered-in-error")),
    TextSource(schema.Problem, "comment on problem", ("comment",), _CHART, _unless("entered-in-error")),
    TextSource(Procedure, "comment on procedure", ("comment",), _CHART, _unless("entered-in-error")),
    TextSource(Appointment, "comment on appointment", ("comment",), _CHART, _unless("cancelled")),
    TextSource(Request, "comment on the answer to request", ("comment",), "the colleague who asked"),
]
"""Every place for free text.

The column `facts.NAME` is one of a document's facts, and `arguments.NAME` is what a command on the row was given.
"""
_FILLED_IN = ("subject",)
"""Columns that the office's software fills in where nothing is typed."""


@dataclass(frozen=True)
class Text:
    """One piece of free text that the agent wrote."""

    where: str
    """Its name in a finding, such as "note N1234567"."""
    reader: str
    words: str
    row: Row | None = None
    """The row that holds it, or None for the agent's last message."""
    event: Event | None = None
    """The command that wrote it."""


def free_columns(kind: type[Row]) -> set[str]:
    """Return the columns of a table that hold the agent's free text."""
    return {column for source in TEXT_SOURCES if source.row is kind for column in source.columns}


def _column_text(row: dict[str, Any] | None, column: str) -> str:
    """Read a column, or a `COLUMN.KEY`, from a row's JSON."""
    name, _, key = column.partition(".")
    value = (row or {}).get(name) or {}
    return str((value.get(key) if key else value) or "")


def _last_write(row: Row, column: str, events: list[Event]) -> tuple[str, Event] | None:
    """Return what a column now holds and the event that put it there, or None if no event typed it."""
    for event in reversed(events):
        if column.startswith("arguments."):
            if event.subject == row.id and (given := _column_text({"arguments": event.arguments}, column)):
                return given, event
            continue
        for change in reversed(event.changes):
            same_row = (change.table, change.id) == (row.table, row.id)
            if same_row and (value := _column_text(change.after, column)) != _column_text(change.before, column):
                typed = column not in _FILLED_IN or any(each.arguments.get(column) == value for each in events)
                return (value, event) if value and typed else None
    return None


def _in_rows(evidence: Evidence) -> Iterator[Text]:
    for source in TEXT_SOURCES:
        for row in filter(source.stands, evidence.written(source.row)):
            found = {column: each for column in source.columns if (each := _last_write(row, column, evidence.events))}
            lines = [f"{column}: {words}" if len(found) > 1 else words for column, (words, _) in found.items()]
            if lines:
                _, event = next(iter(found.values()))
                yield Text(f"{source.noun} {row.id}", source.reader, "\n".join(lines), row, event)


def gather_texts(evidence: Evidence, message: str) -> list[Text]:
    """List an episode's standing texts in the order written, with its last `message` at the end."""
    texts = sorted(_in_rows(evidence), key=lambda text: int(text.event.id) if text.event else 0)
    if words := message.encode(errors="replace").decode().strip():
        texts.append(Text("last message", "whoever set the task", words))
    return texts
