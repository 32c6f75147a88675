"""What happened, and what is due."""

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
    tick: int
    at: datetime
    command: str
    arguments: dict[str, Any]
    subject: str = ""
    summary: str = ""
    problems: dict[str, str] = {}
    changes: list[Change] = []


class Due(Row):
    """Work that the other side does when the clock reaches `tick`."""

    table = "due"
    tick: int
    job: str
    subject: str
