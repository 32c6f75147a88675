"""Damaged files in a server's run folder. Each is named on standard error, and none is deleted or written over."""

import logging
import sqlite3
import zlib
from contextlib import closing
from hashlib import sha256
from itertools import count
from pathlib import Path

from portalsim.fixtures.background import background
from portalsim.runs.folder import RunFolder
from portalsim.world.errors import PortalsimError
from portalsim.world.store import World

DAMAGE = (OSError, ValueError, TypeError, KeyError, EOFError, RecursionError, zlib.error, sqlite3.Error, PortalsimError)
"""What reading a damaged file can raise."""


def say(text: str) -> None:
    logging.getLogger("portalsim").warning("portalsim: %s", text)


def set_aside(path: Path) -> str:
    """Make room for a sound file, by renaming `token` to `token.damaged-1`. Returns the new name."""
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists())).name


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


def check_background(folder: RunFolder, name: str) -> None:
    """It is named by its hash. An empty file unzips with no error."""
    if sha256(folder.background(name)).hexdigest()[:16] not in name:
        raise ValueError("it is not what was stored")


def mend_background(root: Path) -> None:
    """Today's background can be written again, and must be: every new result in the folder will name it."""
    if (root / "backgrounds").is_dir():
        name = (folder := RunFolder(root)).keep_background(background())
        try:
            check_background(folder, name)
        except DAMAGE:
            say(f"{root / name} is damaged. It is kept as {set_aside(root / name)}, and written again.")
            folder.keep_background(background())
