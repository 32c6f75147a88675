"""How typed rows become SQLite columns, and back."""

import json
from datetime import date, datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic_core import from_json
from sqlite_utils import Database

from .schema import TABLES, Ref, Row

R = TypeVar("R", bound=Row)
_SCALARS: dict[object, type] = {str: str, int: int, bool: int, float: float, date: str, datetime: str}
# Beside those on foreign keys. They keep pages and grading from reading whole tables.
_INDEXES: dict[str, list[tuple[str, ...]]] = {
    "accounts": [("queue", "status")],
    "auth_requests": [("number",), ("payer_id", "submitted")],
    "claims": [("account_id",), ("original",), ("payer_id", "date")],
    "equipment_orders": [("queue", "status"), ("date", "id")],
    "messages": [("to", "read")],
    "notes": [("about",)],
    "patients": [("last", "first")],
    "received_faxes": [("done",)],
    "referrals": [("queue", "status"), ("date", "id")],
    "sent_faxes": [("appeal_id",)],
}


def _scalar(annotation: Any) -> type | None:
    """The column type of a plain field, or None for one that is stored as JSON."""
    if get_origin(annotation) is Literal:
        return str
    if get_origin(annotation) in (Union, UnionType):
        return _scalar(next(arg for arg in get_args(annotation) if arg is not NoneType))
    return _SCALARS.get(annotation)


@cache
def _json_fields(table: str) -> frozenset[str]:
    fields = TABLES[table].model_fields
    return frozenset(name for name, field in fields.items() if _scalar(field.annotation) is None)


def encode(table: str, data: dict[str, Any]) -> list[Any]:
    """Column values for a row's JSON-mode dump."""
    as_json = _json_fields(table)
    return [json.dumps(value) if name in as_json else value for name, value in data.items()]


def decode(kind: type[R], stored: dict[str, Any]) -> R:
    for name in _json_fields(kind.table):
        try:
            stored[name] = from_json(stored[name])
        except ValueError:  # The faster parser refuses half of a surrogate pair, and very deep nesting.
            stored[name] = json.loads(stored[name])
    row: R = kind.__pydantic_validator__.validate_python(stored)
    return row


@cache
def insertion(table: str, names: tuple[str, ...]) -> str:
    quoted = ", ".join(f'"{name}"' for name in names)
    return f'INSERT INTO "{table}" ({quoted}) VALUES ({", ".join("?" * len(names))})'


def create_tables(db: Database) -> None:
    for table, kind in TABLES.items():
        columns = {name: _scalar(field.annotation) or str for name, field in kind.model_fields.items()}
        db.table(table).create(columns, pk="id")
    for table, kind in TABLES.items():
        for name, field in kind.model_fields.items():
            for mark in field.metadata:
                if isinstance(mark, Ref):
                    db.table(table).add_foreign_key(name, mark.table, "id")
    for table, indexes in _INDEXES.items():
        for index in indexes:
            db.table(table).create_index(index)
    db.index_foreign_keys()
    db.table("blobs").create({"id": str, "content": bytes}, pk="id")
