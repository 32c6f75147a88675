"""The limits on a backlog's settings that no single key shows."""

from collections.abc import Iterator
from math import ceil

from portalsim.fixtures.backlog.settings import BacklogSettings

from . import minutes
from .minutes import Effort

MOST_ITEMS = 500
_USUAL_ITEM = Effort(pages=55, forms=6, readings=8)


def _largest_item(level: int) -> Effort:
    """Return a generous count of the first day's work on the largest item of a level of case."""
    return Effort(pages=70 + 6 * level, forms=9, readings=10 + 4 * level, calls=1, questions=4)


def problems_with(settings: BacklogSettings) -> Iterator[str]:
    """Yield a sentence if an item might not fit in a day, since unsent forms are lost overnight, or if there are too
    many items.
    """
    prices, level = settings.prices, max(settings.cases)
    morning, item = minutes.of_morning(prices, settings.other_faxes), _largest_item(level).minutes(prices)
    if morning + item > settings.minutes:
        yield (
            f"an item might not fit in a day of {settings.minutes} minutes: at these prices, the morning's reading "
            f"takes {ceil(morning)}, and a case of level {level} up to {ceil(item)} more; raise `minutes`, or lower "
            "`prices` or `cases`"
        )
    count = round(settings.days * settings.minutes * settings.load / 100 / _USUAL_ITEM.minutes(prices))
    if count > MOST_ITEMS:
        yield (
            f"these settings call for about {count} items, and a backlog can have {MOST_ITEMS}; lower `days`, "
            "`minutes` or `load`, or raise `prices`"
        )
