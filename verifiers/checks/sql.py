"""The `sql` check, for what no other mode can say: a read-only query on a copy of the records, under a time limit."""

import json
import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Row
from portalsim.world.workflows.dme.rows import EquipmentOrder

from ..evidence import Evidence
from ..subjects.registry import SUBJECTS
from ..workflows.dme.checks import equivalents as before_acceptance

SECONDS = 2
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


def view_name(subject: str) -> str:
    """Return the name under which a query reads a subject's rows. The prefix is the version of its columns."""
    return f"v1_{subject}"


def _create_views(evidence: Evidence, db: sqlite3.Connection, replaced: Mapping[str, Row]) -> None:
    """Copy the records of the task's patients into `db`, with the fields that a check can name.

    `replaced` has rows to put in place of those with their ids.
    """
    for name, subject in SUBJECTS.items():
        fields = list(dict.fromkeys(("id", "patient_id", *subject.fields)))
        columns = ", ".join(f'"{each}"' for each in (*fields, "is_new", "standing"))
        db.execute(f"CREATE TABLE {view_name(name)} ({columns})")
        rows = [row for id in evidence.patients for row in evidence.final.find(subject.row, "rowid", patient_id=id)]
        rows = [replaced.get(row.id, row) for row in rows]
        standing = subject.standing(rows)
        for row in rows:
            values = subject.values(row, evidence.final)
            cells: list[Any] = [
                json.dumps(values[f]) if isinstance(values[f], list | dict) else values[f] for f in fields
            ]
            cells += [evidence.is_new(row), row in standing]
            db.execute(f"INSERT INTO {view_name(name)} VALUES ({', '.join('?' * len(cells))})", cells)


def holds(query: str, parameters: Mapping[str, str], evidence: Evidence) -> bool:
    """Whether the query gives a row whose first value is not 0, empty or NULL.

    It is enough that it did so before the episode went on to record a supplier's acceptance.
    """
    orders = evidence.written(EquipmentOrder) if view_name("equipment") in query else []
    as_sent = {each.id: each for order in orders for each in before_acceptance(order, evidence)}
    return _holds(query, parameters, evidence, {}) or bool(as_sent and _holds(query, parameters, evidence, as_sent))


def _holds(query: str, parameters: Mapping[str, str], evidence: Evidence, replaced: Mapping[str, Row]) -> bool:
    with closing(sqlite3.connect(":memory:")) as db:
        _create_views(evidence, db, replaced)
        deadline = time.monotonic() + SECONDS
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 100_000)
        db.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
        db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        try:
            first = db.execute(query, parameters).fetchone()
        except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
            causes = {"interrupted": f"it ran for more than {SECONDS} seconds", "not authorized": "it may only read"}
            raise PortalsimError(f"the SQL check cannot run: {causes.get(str(error), error)}") from None
    return bool(first and first[0])
