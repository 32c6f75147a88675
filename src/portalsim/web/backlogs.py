"""What the pages for people show of a backlog: where it stands, and afterwards what became of each item."""

from datetime import time

from pydantic import BaseModel

from portalsim.agent_driver.attempt import Attempt
from portalsim.portals.kit.desk import DeskClock, clock_of
from portalsim.verifiers.backlog.timeline import Entry, heading_of, timelines_of
from portalsim.world.backlog import desk_of
from portalsim.world.values import show_date, show_moment

from .damage import warn

_WHO = {"user": "You", "calendar": ""}


class TimelineRow(BaseModel):
    """One thing that happened to an item, in the page's words."""

    when: str
    who: str
    text: str
    tone: str


class ItemDetails(BaseModel):
    """What the result page needs of an item from the world, which is deleted once the attempt is graded."""

    id: str
    patient: str
    service: str
    payer: str
    timeline: list[TimelineRow]


def variant_name(variant: str) -> str:
    """Word a backlog's variant: `level-2` becomes "Level 2"."""
    return variant.replace("-", " ").capitalize()


def clock_in(attempt: Attempt) -> DeskClock | None:
    """Return where an open attempt's backlog stands, or None if it is no backlog."""
    with attempt.world.lock:
        desk = desk_of(attempt.world)
        return clock_of(attempt.world, desk) if desk else None


def _row(entry: Entry) -> TimelineRow:
    when = show_date(entry.at.date()) if entry.at.time() == time.max else show_moment(entry.at)
    return TimelineRow(when=when, who=_WHO.get(entry.who, entry.who.capitalize()), text=entry.text, tone=entry.tone)


def item_details(attempt: Attempt) -> list[ItemDetails]:
    """Describe each item of a backlog whose days have all passed. Any other attempt has none."""
    items, world = attempt.instance.backlog, attempt.world
    try:
        timelines = timelines_of(items, world) if items else {}
        return [
            ItemDetails(id=item.id, **heading_of(item, world)._asdict(), timeline=list(map(_row, timelines[item.id])))
            for item in items
        ]
    except Exception as fault:  # Days of work must not go ungraded for want of a description.
        warn(f"The items' timelines could not be written: {type(fault).__name__}: {fault}")
        return []
