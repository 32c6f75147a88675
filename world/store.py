"""Reading and writing a world, which is one SQLite database that holds an attempt's whole state."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from functools import cache
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlite_utils import Database

from . import columns, migrations
from .draws import Draws
from .errors import NotFound
from .schema import Change, Clinic, Event, Row, WorldClock

R = TypeVar("R", bound=Row)


def _connect(target: str | Path) -> sqlite3.Connection:
    return sqlite3.connect(target, check_same_thread=False, isolation_level=None, cached_statements=256)


@cache
def _where(*names: str) -> str:
    return "WHERE " + (" AND ".join(f'"{name}" IS ?' for name in names) or "1")


class Store:
    """A view of a world for reading typed rows. One connection serves every thread, each in turn under `lock`."""

    def __init__(self, connection: sqlite3.Connection, lock: "threading.RLock") -> None:
        self._connection = connection
        self.lock = lock

    def sql(self, query: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """Run any statement, and return its rows as dicts."""
        with self.lock:
            cursor = self._connection.execute(query, parameters)
            if not (rows := cursor.fetchall()):
                return []
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, values, strict=True)) for values in rows]

    def select(self, kind: type[R], clause: str, parameters: Sequence[Any] = ()) -> list[R]:
        """List the rows that `clause` picks. It is the SQL that follows `FROM`, such as `WHERE last = ?`."""
        with self.lock:
            stored = self._connection.execute(f"{columns.select_prefix(kind.table)} {clause}", parameters).fetchall()
        return columns.decode(kind, stored) if stored else []

    def find(self, kind: type[R], /, order: str = "id", **equal: str | int | bool | None) -> list[R]:
        """List the rows with these column values, by `order` and then by id.

        The default is not the order of insertion, which would show which rows a task's case added.
        """
        return self.select(kind, f"{_where(*equal)} ORDER BY {order}, id", list(equal.values()))

    def count(self, kind: type[Row], /, **equal: str | int | bool | None) -> int:
        """Count the rows with these column values."""
        return int(self._value(f'SELECT count(*) FROM "{kind.table}" {_where(*equal)}', list(equal.values())))

    def get_or_none(self, kind: type[R], id: str | None) -> R | None:
        """Return the row with this id, or None."""
        found = self.select(kind, "WHERE id = ?", (id,)) if id is not None else []
        return found[0] if found else None

    def get(self, kind: type[R], id: str | None) -> R:
        """Return the row with this id, or raise `NotFound`."""
        row = self.get_or_none(kind, id)
        if row is None:
            raise NotFound(f"There is no record {id!r} in {kind.table.replace('_', ' ')}.")
        return row

    def blob(self, id: str) -> bytes:
        """Return the bytes that `Transaction.keep_blob` stored under this id."""
        return bytes(self.sql("SELECT content FROM blobs WHERE id = ?", [id])[0]["content"])

    def draws(self, *key: object) -> Draws:
        """Return a source of random values for the world's seed and `key`."""
        return Draws(self._value("SELECT seed FROM clinic"), *key)

    def events(self, skip: int = 0) -> list[Event]:
        """List the logged commands in order, less the first `skip`."""
        return self.select(Event, "ORDER BY rowid LIMIT -1 OFFSET ?", [skip])

    @property
    def clinic(self) -> Clinic:
        return self.get(Clinic, "clinic")

    def _value(self, query: str, parameters: Sequence[Any] = ()) -> Any:
        """Return the one value that a query selects, without decoding a row."""
        with self.lock:
            return self._connection.execute(query, parameters).fetchone()[0]

    @property
    def tick(self) -> int:
        """How many commands that take time have been run."""
        last = self.sql("SELECT tick FROM events ORDER BY rowid DESC LIMIT 1")
        return int(last[0]["tick"]) if last else 0

    @property
    def now(self) -> datetime:
        """The time on the world's own clock."""
        return datetime.fromisoformat(self._value("SELECT now FROM clock"))

    @property
    def today(self) -> date:
        return self.now.date()


class Transaction(Store):
    """A transaction: a view of a world that can also write. Every change to a row is recorded in `changes`."""

    def __init__(self, connection: sqlite3.Connection, lock: "threading.RLock") -> None:
        super().__init__(connection, lock)
        self.changes: list[Change] = []
        self._rows: dict[tuple[str, str | None], Any] = {}
        """The rows that were read by id, by table and id. Building a case reads the same few again and again."""
        self._writes = connection.total_changes
        """How many rows the connection had written when `_rows` was last known to be true."""

    def _forget_if_written(self) -> None:
        """Forget the rows that were read, if anything but `apply` has written to the database."""
        if self._writes != self._connection.total_changes:
            self._rows, self._writes = {}, self._connection.total_changes

    def get_or_none(self, kind: type[R], id: str | None) -> R | None:
        self._forget_if_written()
        row = self._rows.get((kind.table, id))
        if type(row) is not kind:
            row = self._rows[kind.table, id] = super().get_or_none(kind, id)
        return row

    def draws(self, *key: object) -> Draws:
        return Draws(self.clinic.seed, *key)

    def set_time(self, now: datetime) -> None:
        """Set the clock to any time while a case is built. It is recorded in `changes`, like any other write."""
        self.change(self.get(WorldClock, "clock"), now=now)

    def advance_clock(self, now: datetime) -> None:
        """Move the clock for a command. It is left out of `changes`, since the command's event holds the time."""
        self.sql(f'UPDATE "{WorldClock.table}" SET now = ?', [now.isoformat()])

    def new_id(self, kind: type[Row], prefix: str, digits: int, *key: object) -> str:
        """Return an unused id, drawn from the seed and `key`, that looks like every other of its kind."""
        draws = self.draws("id", kind.table, *key)
        candidates = (prefix + draws.digits(str(n), digits) for n in count())
        taken = f'SELECT 1 FROM "{kind.table}" WHERE id = ? UNION ALL SELECT 1 FROM arrivals WHERE instr(ids, ?)'
        return next(id for id in candidates if not self._connection.execute(taken, [id, f" {id} "]).fetchall())

    def add(self, row: R) -> R:
        self.apply(Change(table=row.table, id=row.id, before=None, after=row.model_dump(mode="json")))
        return row

    def change(self, row: R, /, **values: Any) -> R:
        """Set fields on the stored row that has this row's id, and return the result."""
        old = self.get(type(row), row.id)
        new = type(row).model_validate(vars(old) | values)
        if new != old:
            before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
            self.apply(Change(table=row.table, id=row.id, before=before, after=after))
        return new

    def remove(self, row: Row) -> None:
        self.apply(Change(table=row.table, id=row.id, before=row.model_dump(mode="json"), after=None))

    def apply(self, change: Change) -> None:
        """Insert, update or delete a row as `change` says, and record the change."""
        self._forget_if_written()
        if change.after is None:
            self.sql(f'DELETE FROM "{change.table}" WHERE id = ?', [change.id])
        elif change.before is None:
            self._insert(change.table, change.after)
        else:
            names = ", ".join(f'"{name}" = ?' for name in change.after)
            values = columns.encode(change.table, change.after)
            self.sql(f'UPDATE "{change.table}" SET {names} WHERE id = ?', [*values, change.id])
        self._rows.pop((change.table, change.id), None)
        self._writes = self._connection.total_changes
        self.changes.append(change)

    def undo(self, kept: int) -> None:
        """Take back all but the first `kept` of the recorded changes."""
        for change in reversed(self.changes[kept:]):
            self.apply(change.model_copy(update={"before": change.after, "after": change.before}))
        del self.changes[kept:]

    def log(self, event: Event) -> None:
        """Append an event to the log."""
        self._insert(event.table, event.model_dump(mode="json"))

    def keep_blob(self, content: bytes) -> str:
        """Store a file's bytes, and return their id, which is their hash."""
        id = sha256(content).hexdigest()
        self.sql("INSERT OR IGNORE INTO blobs VALUES (?, ?)", [id, content])
        return id

    def _insert(self, table: str, data: dict[str, Any]) -> None:
        self._connection.execute(columns.insert_statement(table, tuple(data)), columns.encode(table, data))


class World(Store):
    """An open world. Its database is in memory unless it was opened from a file."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection, threading.RLock())
        migrations.migrate(connection)
        connection.execute("PRAGMA foreign_keys = ON")
        self._db = Database(connection, execute_plugins=False)

    @classmethod
    def empty(cls) -> Self:
        """Create a world in memory that has every table and no rows."""
        connection = _connect(":memory:")
        migrations.upgrade(connection, 0)
        return cls(connection)

    @classmethod
    def load(cls, image: bytes) -> Self:
        """Open a private copy, in memory, of the bytes that `dump` returned."""
        connection = _connect(":memory:")
        connection.deserialize(image)
        connection.execute("PRAGMA cache_size = -256")  # In KB. The cache is a second copy of what is in memory.
        return cls(connection)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open a world in a file. Each command is on disk before it is acknowledged."""
        connection = _connect(path)
        connection.execute("PRAGMA journal_mode = WAL")
        return cls(connection)

    def dump(self) -> bytes:
        """Return the whole database as bytes, which are called its image."""
        with self.lock:
            return self._connection.serialize()

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Open a transaction, which makes all of its writes or none."""
        with self.lock, self._db.atomic():
            yield Transaction(self._connection, self.lock)

    @contextmanager
    def with_changes(self, changes: Iterable[Change]) -> Iterator[Store]:
        """Yield this world with recorded changes applied, and roll them back afterwards."""
        with self.lock:
            self._connection.execute("BEGIN")
            try:
                tx = Transaction(self._connection, self.lock)
                for change in changes:
                    tx.apply(change)
                yield Store(self._connection, self.lock)
            finally:
                self._connection.rollback()

    def replay(self, changes: Iterable[Change] = (), events: Iterable[Event] = ()) -> None:
        """Apply recorded changes, then the changes of recorded events, and log those events. No command runs."""
        with self.transaction() as tx:
            for change in changes:
                tx.apply(change)
            for event in events:
                for change in event.changes:
                    tx.apply(change)
                tx.advance_clock(event.at)
                tx.log(event)
