"""Bringing a stored world up to the current format."""

import sqlite3

from . import columns
from .errors import PortalsimError

FORMAT = 7
"""The version of the tables, which goes up with any change to them. A new table or column needs nothing more."""
_STEPS = {
    4: (
        "INSERT INTO clock (id, now) "
        "SELECT 'clock', coalesce((SELECT at FROM events ORDER BY rowid DESC LIMIT 1), opens) FROM clinic",
        "UPDATE payers SET style = 'classic' WHERE id = 'b'",
    ),
}
"""For each format, the statements that fill in what no column's default can."""


def migrate(connection: sqlite3.Connection) -> None:
    """Upgrade a stored world in place, or raise if this release cannot read its format."""
    stored_format = connection.execute("PRAGMA user_version").fetchone()[0]
    if not 1 <= stored_format <= FORMAT:
        connection.close()
        raise PortalsimError(f"this world has format {stored_format}, and this portalsim reads formats 1 to {FORMAT}")
    if stored_format < FORMAT:
        upgrade(connection, stored_format)


def upgrade(connection: sqlite3.Connection, stored_format: int) -> None:
    """Add all that a database of format `stored_format` lacks, in one transaction. An empty one has format 0."""
    with connection:
        connection.execute("BEGIN")
        columns.add_missing_tables(connection)
        for number in range(stored_format + 1, FORMAT + 1):
            for statement in _STEPS.get(number, ()):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {FORMAT}")
