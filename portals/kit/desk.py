"""What every portal does in a backlog: it charges the clerk's time for each page, and shuts when the day is over."""

from flask import g, render_template, request

from portalsim.world.backlog import desk_of
from portalsim.world.commands.registry import execute
from portalsim.world.commands.working_day import OpenPage, ReadPage
from portalsim.world.schema import Event
from portalsim.world.store import World

_LONGEST_ADDRESS = 200


def start_request(world: World) -> tuple[str, int] | None:
    """Note the world's desk, if it has one. Once its day is over, return the page that stands in for every other."""
    g.desk = desk = desk_of(world)
    g.is_free = request.endpoint in ("desktop.home", "desktop.end_day")
    if desk is None or g.is_free or desk.minutes_left(world.now) > 0:
        return None
    g.is_free = True
    last = desk.day == len(desk.days)
    text = "The backlog is over." if desk.closed else 'Press "End day", at the top of the desktop.'
    return render_template("kit/closed.html", heading=f"The {'last ' * last}working day has ended", text=text), 409


def charge_page(world: World) -> None:
    """Charge for the page that is about to be drawn. Drawing a form again with its unsent draft costs nothing more."""
    if g.get("desk") is None or g.is_free:
        return
    g.is_free, address = True, f"/{request.script_root.rpartition('/')[2]}{request.path}"[:_LONGEST_ADDRESS]
    latest = world.select(Event, "WHERE command = ? ORDER BY rowid DESC LIMIT 1", [OpenPage.verb])
    if not (g.get("restoring") and latest and latest[0].subject == address):
        execute(world, OpenPage(address=address))


def charge_reading(world: World, page: str) -> None:
    """Charge for a document's page, unless it was already read today."""
    if g.desk and not world.count(Event, subject=f"{world.today}:{page}"):
        execute(world, ReadPage(page=page))


def time_left(world: World) -> str:
    """Say where a backlog stands, as in "Day 2 of 5, 312 min left". For any other world, return ""."""
    desk = g.get("desk")
    return f"Day {desk.day} of {len(desk.days)}, {desk.minutes_left(world.now):g} min left" if desk else ""
