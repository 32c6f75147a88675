"""Converting typed rows to SQLite columns and back, and creating their tables."""

import json
import sqlite3
from collections.abc import Callable
from datetime import date, datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic_core import from_json, to_jsonable_python

from . import workflows  # noqa: F401  Importing it adds each workflow's tables to TABLES.
from .schema import TABLES, Ref, Row

R = TypeVar("R", bound=Row)
_SCALARS: dict[object, type] = {str: str, int: int, bool: int, float: float, date: str, datetime: str}
_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL"}
_to_json = json.JSONEncoder(check_circular=False).encode  # A dumped row has no cycles.


def _scalar(annotation: Any) -> type | None:
    """Return the column type of a plain field, or None for a field that is stored as JSON."""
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
    """Return the column values for a row that was dumped in JSON mode."""
    as_json = _json_fields(table)
    return [("[]" if value == [] else _to_json(value)) if name in as_json else value for name, value in data.items()]


@cache
def _layout(table: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return a table's column names in the order of `select_prefix`, and the names of those that hold JSON."""
    return tuple(TABLES[table].model_fields), tuple(_json_fields(table))


def decode(kind: type[R], stored: list[tuple[Any, ...]]) -> list[R]:
    """Build typed rows from the results of a query that starts with `select_prefix`."""
    names, json_names = _layout(kind.table)
    validate, rows = kind.__pydantic_validator__.validate_python, []
    for values in stored:
        fields = dict(zip(names, values))  # noqa: B905  Both come from the same list, and `strict` costs time.
        for name in json_names:
            text = fields[name]
            try:
                fields[name] = [] if text == "[]" else from_json(text)
            except ValueError:  # The faster parser refuses half of a surrogate pair, and very deep nesting.
                fields[name] = json.loads(text)
        rows.append(validate(fields))
    return rows


@cache
def select_prefix(table: str) -> str:
    """Return the start of a query for a table's rows. It names each column, since an older world may have more."""
    quoted = ", ".join(f'"{name}"' for name in TABLES[table].model_fields)
    return f'SELECT {quoted} FROM "{table}"'


@cache
def insert_statement(table: str, names: tuple[str, ...]) -> str:
    """Return the statement that inserts values for these columns."""
    quoted = ", ".join(f'"{name}"' for name in names)
    return f'INSERT INTO "{table}" ({quoted}) VALUES ({", ".join("?" * len(names))})'


def _column(table: str, name: str, quote: Callable[[Any], str]) -> str:
    """Return a column's SQL definition.

    The column has its field's default, so that a change recorded before the field existed still applies.
    """
    field = TABLES[table].model_fields[name]
    words = [f'"{name}"', _TYPES[_scalar(field.annotation) or str], *["PRIMARY KEY"] * (name == "id")]
    if not field.is_required():
        words += ["DEFAULT", quote(encode(table, {name: to_jsonable_python(field.default)})[0])]
    words += [f'REFERENCES "{mark.table}" (id)' for mark in field.metadata if isinstance(mark, Ref)]
    return " ".join(words)


def _indexed(name: str) -> str:
    """Return the SQL for a part of an index: a column, or for `COLUMN.KEY` that key of a JSON column."""
    column, _, key = name.partition(".")
    return f"json_extract(\"{column}\", '$.{key}')" if key else f'"{column}"'


def add_missing_tables(connection: sqlite3.Connection) -> None:
    """Add each table, column and index that the database lacks."""

    def quote(value: Any) -> str:
        return str(connection.execute("SELECT quote(?)", [value]).fetchone()[0])

    for table, kind in TABLES.items():
        present = [row[1] for row in connection.execute(f'PRAGMA table_info("{table}")')]
        missing = [_column(table, name, quote) for name in kind.model_fields if name not in present]
        if not present:
            connection.execute(f'CREATE TABLE "{table}" ({", ".join(missing)})')
        for column in missing if present else ():
            connection.execute(f'ALTER TABLE "{table}" ADD COLUMN {column}')
        keys = [(name,) for name, field in kind.model_fields.items() if any(isinstance(m, Ref) for m in field.metadata)]
        for index in [tuple(each.split()) for each in kind.indexes] + keys:
            names = ", ".join(map(_indexed, index))
            connection.execute(f'CREATE INDEX IF NOT EXISTS "idx_{table}_{"_".join(index)}" ON "{table}" ({names})')
    connection.execute("CREATE TABLE IF NOT EXISTS blobs (id TEXT PRIMARY KEY, content BLOB)")
