"""Damaged files in a server's run folder. Each is named on standard error, and none is deleted or written over."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from portalsim.world.store import World


def say(text: str) -> None:
    logging.getLogger("portalsim").warning(text)


def open_world(path: Path) -> World:
    """It is first checked without writing, since SQLite would make a new database of an empty or absent file."""
    if not path.stat().st_size:
        raise ValueError("it is empty")
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise ValueError("it fails SQLite's check")
    return World.open(path)


def check_log(path: Path) -> None:
    """A killed server leaves a world's latest saves in its write-ahead log. SQLite drops a bad one in silence."""
    if path.exists():
        with path.open("rb") as file:
            if file.read(3) not in (b"", b"\x37\x7f\x06"):
                raise ValueError("it is not a write-ahead log")
