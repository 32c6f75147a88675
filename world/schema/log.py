"""The clock, the log of what has happened, and the jobs that are due."""

from datetime import datetime
from typing import Any

from .base import Part, Row


class Change(Part):
    """One row before and after. A new row has no `before`, a removed one no `after`."""

    table: str
    id: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None


class Event(Row):
    """One command. A refused one has `problems`, changes nothing and leaves the clock alone."""

    table = "events"
    indexes = ("subject",)
    tick: int
    """How many commands that take time have been run, this one included."""
    at: datetime
    command: str
    arguments: dict[str, Any]
    subject: str = ""
    summary: str = ""
    problems: dict[str, str] = {}
    changes: list[Change] = []


class Due(Row):
    """A job that the other side does when the clock reaches `at`, such as a payer's review of a request."""

    table = "due"
    at: datetime = datetime.min
    """The default is for a job in a world of format 2, which has no time and is due at the next command."""
    job: str
    subject: str


class WorldClock(Row):
    """The one row that says what time it is."""

    table = "clock"
    now: datetime
