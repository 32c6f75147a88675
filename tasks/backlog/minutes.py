"""Estimating the clerk's minutes that a backlog's work takes. The counts were measured by playing each step."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from portalsim.world.schema import Desk, Prices

from ..derived.names import Work
from ..derived.steps import Written
from . import plans


class _Effort(NamedTuple):
    """How many pages are opened, how many pages of documents are read, and how many forms are sent."""

    pages: float = 0
    readings: float = 0
    forms: float = 0

    def minutes(self, prices: Prices) -> float:
        return (self.pages * prices.page + self.readings * prices.reading + self.forms * prices.form) / 60


_STEPS: dict[str, _Effort] = {}
"""What each kind of step takes, beside its documents."""
_USUAL = _Effort(8, 0, 1)


def of_steps(work: Work, steps: Iterable[Written], prices: Prices, done: Collection[tuple[str, ...]] = ()) -> float:
    return sum(_STEPS.get(next(iter(step)), _USUAL).minutes(prices) for step in steps)


def of_morning(prices: Prices, other_faxes: int) -> float:
    return _Effort(30, 3 * other_faxes).minutes(prices)


def of_item(work: Work, desk: Desk, arrived: date) -> float:
    return of_steps(work, plans.first_steps(work, careful=True), desk.prices) + 20


def of_news(before: Work, after: Work, desk: Desk, kind: str | None) -> float:
    return 20
