"""How typed rows become SQLite columns, and back."""

import json
from datetime import date, datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from sqlite_utils import Database

from .schema import TABLES, Ref, Row

R = TypeVar("R", bound=Row)
_SCALARS: dict[object, type] = {str: str, int: int, bool: int, float: float, date: str, datetime: str}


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
        stored[name] = json.loads(stored[name])
    return kind.model_validate(stored)


def create_tables(db: Database) -> None:
    for table, kind in TABLES.items():
        columns = {name: _scalar(field.annotation) or str for name, field in kind.model_fields.items()}
        db.table(table).create(columns, pk="id")
    for table, kind in TABLES.items():
        for name, field in kind.model_fields.items():
            for mark in field.metadata:
                if isinstance(mark, Ref):
                    db.table(table).add_foreign_key(name, mark.table, "id")
    db.index_foreign_keys()
    db.table("blobs").create({"id": str, "content": bytes}, pk="id")
