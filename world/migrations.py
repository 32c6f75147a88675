"""Bringing a stored world up to the current format."""

import sqlite3

from . import columns
from .errors import PortalsimError

FORMAT = 4
"""Raise it with any change to the tables. New tables and columns, with their defaults, need nothing more."""
_STEPS = {
    4: (
        "INSERT INTO clock (id, now) "
        "SELECT 'clock', coalesce((SELECT at FROM events ORDER BY rowid DESC LIMIT 1), opens) FROM clinic",
        "UPDATE payers SET style = 'classic' WHERE id = 'b'",
    ),
}
"""For a format, the statements that fill in what no default can."""


def migrate(connection: sqlite3.Connection) -> None:
    """Upgrade a stored world in place, or raise if this release cannot read its format."""
    found = connection.execute("PRAGMA user_version").fetchone()[0]
    if not 1 <= found <= FORMAT:
        connection.close()
        raise PortalsimError(f"this world has format {found}, and this portalsim reads formats 1 to {FORMAT}")
    if found < FORMAT:
        upgrade(connection, found)


def upgrade(connection: sqlite3.Connection, found: int) -> None:
    """Add all that a database of the format `found` lacks, in one transaction. An empty one has format 0."""
    with connection:
        connection.execute("BEGIN")
        columns.complete_tables(connection)
        for number in range(found + 1, FORMAT + 1):
            for statement in _STEPS.get(number, ()):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {FORMAT}")
