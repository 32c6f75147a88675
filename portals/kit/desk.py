"""What every portal does in a backlog: it charges the clerk's time for each page, and shuts when the day is over."""

from typing import TypedDict

from flask import g, render_template, request

from portalsim.world.backlog import desk_of
from portalsim.world.commands.registry import execute
from portalsim.world.commands.working_day import OpenPage, ReadPage
from portalsim.world.schema import Desk, Event
from portalsim.world.store import Store, World
from portalsim.world.values import show_date, show_moment

_LONGEST_ADDRESS = 200
_FREE = ("desktop.home", "desktop.end_day", "desktop.clock")
"""The endpoints that show no record. They take no time, and answer once the day is over."""


class DeskClock(TypedDict):
    """Where a backlog stands. `desk.js` keeps it on the screen."""

    day: int
    days: int
    is_over: bool
    """Whether the day in hand has no time left."""
    closed: bool
    """Whether the last day has been ended."""
    left: str
    """Such as "Day 2 of 5, 312 min left"."""
    today: str
    weekday: str
    now: str
    order: str
    """Of two readings of the clock, the later has the greater."""


def clock_of(store: Store, desk: Desk) -> DeskClock:
    now = store.now
    minutes = desk.minutes_left(now)
    return DeskClock(
        day=desk.day,
        days=len(desk.days),
        is_over=minutes <= 0,
        closed=desk.closed,
        left=f"Day {desk.day} of {len(desk.days)}, {round(minutes, 2):g} min left",
        today=f"{desk.today:%A}, {show_date(desk.today)}",
        weekday=f"{now:%a}",
        now=show_moment(now),
        order=f"{now.isoformat()} {desk.closed:d}",
    )


def start_request(world: World) -> tuple[str, int] | None:
    """Note the world's desk, if it has one. Once its day is over, return the page that stands in for every other."""
    g.desk = desk = desk_of(world)
    g.is_free = request.endpoint in _FREE
    if desk is None or g.is_free or desk.minutes_left(world.now) > 0:
        return None
    g.is_free = True
    return render_template("kit/closed.html"), 409


def charge_page(world: World) -> None:
    """Charge for the page that is about to be drawn, once in a request.

    A browser that has a form's unsent draft asks for the page a second time, to have it drawn in. That one is free.
    """
    if g.get("desk") is None or g.is_free:
        return
    g.is_free = True
    page = OpenPage(
        address=f"/{request.script_root.rpartition('/')[2]}{request.path}"[:_LONGEST_ADDRESS],
        query=request.query_string.decode(errors="replace")[:_LONGEST_ADDRESS],
    )
    latest = world.select(Event, "WHERE command = ? ORDER BY rowid DESC LIMIT 1", [OpenPage.verb])
    is_redraw = g.get("restoring") and any(
        each.at == world.now and each.arguments == page.model_dump() for each in latest
    )
    execute(world, page.model_copy(update={"is_redraw": bool(is_redraw)}))


def charge_reading(world: World, page: str) -> None:
    """Charge for a document's page, unless it was already read today.

    The request is then charged as a page too, so a picture or a search costs as much alone as it does in the viewer.
    """
    if g.desk and not world.count(Event, subject=f"{world.today}:{page}"):
        execute(world, ReadPage(page=page))
        charge_page(world)
