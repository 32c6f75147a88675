"""Checking an attempt's files for damage. A damaged file is named on standard error, and never deleted or replaced."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from portalsim.world.store import World


def warn(text: str) -> None:
    logging.getLogger("portalsim").warning(text)


def open_world(path: Path) -> World:
    """Open a world file, or raise if it is damaged.

    It is first checked without writing, since SQLite would make a new database of an empty or absent file.
    """
    if not path.stat().st_size:
        raise ValueError("it is empty")
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise ValueError("it fails SQLite's check")
    return World.open(path)


def check_write_ahead_log(path: Path) -> None:
    """Raise if a world's write-ahead log is damaged.

    A killed server leaves the latest saves in that log, and SQLite would drop a bad one in silence.
    """
    if path.exists():
        with path.open("rb") as file:
            if file.read(3) not in (b"", b"\x37\x7f\x06"):
                raise ValueError("it is not a write-ahead log")
