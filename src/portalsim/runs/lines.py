"""Reading and appending to JSON Lines files, which a crash or an editor may have damaged or left unterminated."""

import json
import os
import sqlite3
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from portalsim.world.errors import PortalsimError

T = TypeVar("T")
Warn = Callable[[str], object]
DAMAGE_ERRORS = (
    *(OSError, EOFError, zlib.error, sqlite3.Error, PortalsimError),
    *(ValueError, TypeError, KeyError, AttributeError, RecursionError),
)
"""The errors that reading a damaged file, or using a damaged value from one, can raise."""


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Yield each line of a file with its number, from 1. A file that does not exist has no lines."""
    if path.exists():
        with path.open("rb") as file:
            yield from enumerate(file, 1)


def read_lines(
    path: Path, parse: Callable[[Any], T], noun: str, warn: Warn, containing: bytes = b""
) -> Iterator[tuple[int, T]]:
    """Yield each line's number and its value from `parse`. Skip damaged lines, and name them to `warn` at the end.

    `noun` is what a line should be, such as "a result". Lines that lack the bytes `containing` are not parsed.
    """
    first_damaged, damaged, cut_short = 0, 0, 0
    for number, line in numbered_lines(path):
        if line.strip() and containing in line:
            try:
                value = parse(json.loads(line))
            except DAMAGE_ERRORS:
                if line.endswith(b"\n"):
                    first_damaged, damaged = first_damaged or number, damaged + 1
                else:
                    cut_short = number
            else:
                yield number, value
    if damaged:
        more = f", nor {damaged - 1:,} more damaged line{'s' * (damaged > 2)}" * (damaged > 1)
        warn(f"{path}:{first_damaged}: this line is not {noun}. It is not counted{more}.")
    if cut_short:
        warn(f"{path}:{cut_short}: the last line is cut short, and is not counted.")


def as_line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"


def append_line(path: Path, value: object) -> None:
    """Append a value as a line. A last line that was cut short is first moved to a file such as `spend.cut`."""
    line = as_line(value)
    with path.open("a+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 1))
        if file.read(1) not in (b"", b"\n"):
            ((_, last),) = deque(numbered_lines(path), 1)
            try:
                json.loads(last)
                line = b"\n" + line
            except DAMAGE_ERRORS:
                with path.with_suffix(".cut").open("ab") as cut_file:
                    cut_file.write(last + b"\n")
                file.truncate(size - len(last))
        while line:  # A disk that is nearly full takes a part, and says so only at the next write.
            line = line[file.write(line) :]
