"""Playing a whole backlog with a scripted clerk and no browser. It pays the same clerk's time as in one."""

from contextlib import closing
from typing import NamedTuple

from portalsim.portals.site import Site
from portalsim.tasks.backlog.clerks import Clerk
from portalsim.tasks.instance import BuiltInstance
from portalsim.world.commands.registry import end_day
from portalsim.world.schema import Desk

from .attempt import Attempt
from .contract import Result
from .executors import solution
from .executors.forms import FormExecutor


class Played(NamedTuple):
    """How a scripted clerk fared."""

    result: Result
    minutes: list[float]
    """The clerk's minutes that each day took."""


def play_day(built: BuiltInstance, clerk: Clerk, site: Site) -> float:
    """Work the present day of a backlog, without ending it. Return the minutes that it took."""
    world = built.world
    mount = site.mount(world)
    try:
        FormExecutor(site, mount).play(solution(built, clerk))
    finally:
        site.unmount(mount)
    desk = world.get(Desk, "desk")
    return desk.minutes - desk.minutes_left(world.now)


def play_backlog(built: BuiltInstance, clerk: Clerk) -> Played:
    """Work every day of a backlog, grade it, and close its world."""
    site, minutes = Site(), []
    with closing(Attempt.of(built, site)) as attempt:
        attempt.memory_across_days = False
        while not built.world.get(Desk, "desk").closed:
            minutes.append(play_day(built, clerk, site))
            end_day(built.world)
        return Played(attempt.finish(ended="done"), minutes)
