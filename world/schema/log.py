"""The clock, the log of what has happened, and the jobs that are due."""

from datetime import datetime
from typing import Any

from .base import Part, Row


class Change(Part):
    """One row before and after a write. A new row has no `before`, and a removed one no `after`."""

    table: str
    id: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None


class Event(Row):
    """The log's record of one command. A refused command has `problems`, changes nothing and leaves the clock alone."""

    table = "events"
    indexes = ("subject", "command", "subject command", "arguments.item_id")
    tick: int
    """How many commands that take time have been run, this one included."""
    at: datetime
    command: str
    arguments: dict[str, Any]
    subject: str = ""
    """The id of the record that the command made or acted on."""
    summary: str = ""
    problems: dict[str, str] = {}
    changes: list[Change] = []


class ScheduledJob(Row):
    """A job that a payer or a fax line does when the clock reaches `at`, such as the review of a request."""

    table = "due"
    at: datetime = datetime.min
    """When it is due. The default is for a job in a world of format 2, which is due at the next command."""
    job: str
    subject: str


class WorldClock(Row):
    """The one row that says what time it is."""

    table = "clock"
    now: datetime
