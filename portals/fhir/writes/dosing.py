"""How a prescribed drug is taken, as read from a request."""

from datetime import date
from typing import NamedTuple


class Dosing(NamedTuple):
    """The fields of the `Prescribe` command that make up a prescription's directions."""

    dose: str
    unit: str
    route: str
    as_needed: bool
    frequency: str
    days: int | None
    """How long the course is, or None for one dose or no end."""
    start: date | None
    """The day of the first dose, or None for today."""
