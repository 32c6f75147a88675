"""Describing rows and pages in short lines of text. A row is shown by its fields, so a new table needs no code here."""

from collections.abc import Collection, Iterable
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel

from portalsim.world import schema
from portalsim.world.documents.text import tick_line
from portalsim.world.schema import TABLES, Block, Ref, Row
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.rows import ReasonCode

_HIDDEN = {"patient_id", "facts", "topic", "asks", "trouble", "asked_of", "username", "password", "read", "cover_id"}
"""Fields that nobody in the office is shown, or that no text is about."""
_CENTS = {"charge", "paid", "amount", "write_off_limit"}
_NAMED_BY = {"to": (schema.Provider, schema.Team), "route": (schema.Provider, schema.Team), "payer_id": (schema.Payer,)}
"""Fields that hold an id and are no foreign key, with the tables in which to look it up."""
_CODES: dict[str, type[Row]] = {
    "diagnoses": schema.Diagnosis,
    "diagnosis": schema.Diagnosis,
    "code": schema.Service,
    "service": schema.Service,
    "reason": ReasonCode,
    "remarks": ReasonCode,
}
"""Fields that hold codes, with the table that explains them."""


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def flatten_blocks(blocks: Iterable[Block]) -> str:
    """Join the blocks of a page, a guideline or the handbook into one line."""
    parts = []
    for block in blocks:
        between = {"fields": ": ", "table": " | "}.get(block.kind, " ")
        parts.append(f"{block.text}:" if block.kind == "heading" else block.text)
        rows = map(tick_line if block.kind == "ticks" else between.join, block.rows)
        parts.append("; ".join(map(str.strip, rows)) + ";" * bool(block.rows))
    return one_line(" ".join(parts))


def noun(kind: type[Row]) -> str:
    """Return a row class's name as words, such as "auth request"."""
    return "".join(f" {c.lower()}" if c.isupper() else c for c in kind.__name__).strip()


class RowDescriber:
    """Describes rows, and collects the codes and the directory's entries that they name, to be explained once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.codes: dict[str, str] = {}
        self.named: dict[tuple[str, str], Row] = {}

    def row(self, row: Row, without: Collection[str] = ()) -> str:
        """Describe a row by its noun, its id and its fields, less those named in `without`."""
        return f"{noun(type(row))}{f' {row.id}' * ('id' not in without)}: {self.fields(row, {'id', *without})}"

    def fields(self, part: BaseModel, without: Collection[str] = (), between: str = "; ") -> str:
        """Show each field that holds something. One at its default is left out, but for a status or a count."""
        shown = []
        for name, field in type(part).model_fields.items():
            value = getattr(part, name)
            usual = value == field.default and name not in ("status", "units", "result")
            if not (name in _HIDDEN or name in without or usual or value in (None, "", [], {})):
                shown.append(f"{name.removesuffix('_id').replace('_', ' ')} {self.value(part, name)}")
        return between.join(shown)

    def value(self, part: BaseModel, name: str) -> str:
        """Describe one field's value. An id is replaced by the name of its row."""
        value = getattr(part, name)
        if value in (None, "", [], {}):
            return "none"
        if name in _CENTS and isinstance(value, int):
            return show_money(value)
        if name == "files":
            return f"[{', '.join(map(self.file, value))}]"
        refers = [TABLES[mark.table] for mark in type(part).model_fields[name].metadata if isinstance(mark, Ref)]
        for kind in refers or _NAMED_BY.get(name, ()):
            if kind is not schema.Member and (row := self._store.get_or_none(kind, value)) and hasattr(row, "name"):
                self.named[row.table, row.id] = row
                return f"{value} {row.name}" if kind is schema.Diagnosis else str(row.name)
        for code in (value if isinstance(value, list) else [value]) if name in _CODES else ():
            if known := self._store.get_or_none(_CODES[name], str(code)):
                self.codes[known.id] = getattr(known, "name", None) or getattr(known, "text", "")
        return self._plain(value)

    def _plain(self, value: Any) -> str:
        if isinstance(value, BaseModel):
            return f"({self.fields(value, between=', ')})"
        if isinstance(value, list):
            return ", ".join(map(self._plain, value))
        if isinstance(value, dict):
            return "(" + ", ".join(f"{key} {self._plain(each)}" for key, each in value.items()) + ")"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, datetime):
            return f"{show_date(value)} {value:%H:%M}"
        if isinstance(value, float):
            return f"{value:.10g}"
        return show_date(value) if isinstance(value, date) else one_line(value)

    def file(self, id: str) -> str:
        """Name the documents that a file carries. Its own name is the agent's to change, and says nothing."""
        file = self._store.get(schema.File, id)
        pages = [self._store.get(schema.Page, page) for page in file.pages if page]
        names = []
        for document_id in dict.fromkeys(page.document_id for page in pages):
            document = self._store.get(schema.Document, document_id)
            count = len({page.id for page in pages if page.document_id == document_id})
            part = f" ({count} of its {document.page_count} pages)" * (count < document.page_count)
            names.append(f"{document.title} {document.id}{part}")
        foreign = len(file.pages) - len(pages)
        return " + ".join(names + [f"{foreign} pages that are no document of the record"] * bool(foreign))
