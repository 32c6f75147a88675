"""Having the reference work a copy of a backlog with no browser, and grading what it leaves."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from portalsim.agent_driver.backlog_play import play_day
from portalsim.agent_driver.executors import Stuck
from portalsim.fixtures.background import background
from portalsim.portals.site import Site
from portalsim.tasks.backlog.clerks import REFERENCE, Clerk
from portalsim.tasks.derived.names import Work
from portalsim.tasks.derived.steps import Written
from portalsim.tasks.instance import BuiltInstance, Instance
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Intents
from portalsim.verifiers.backlog.model import BacklogItem
from portalsim.verifiers.backlog.verdict import BacklogVerdict, grade_backlog
from portalsim.world.commands.registry import end_backlog, end_day
from portalsim.world.draws import Draws
from portalsim.world.schema import Assignment, Desk, Event, Prices
from portalsim.world.store import World

from ..reference_run import Call

_READING = ("open_page", "read_page", "open_chart", "sign_in", "save_draft")
"""The commands that only take time, or that only a portal's pages need."""


class Done(NamedTuple):
    """A command that was run for an item."""

    day: date
    call: Call
    subject: str = ""
    """The id of the row that it made or acted on, by which later commands name that row."""


@dataclass(frozen=True)
class RecordingClerk(Clerk):
    """A clerk who notes the commands that each item takes."""

    commands: dict[str, list[Done]] = field(default_factory=dict)

    def play(self, work: Work, steps: list[Written], context: SolutionContext) -> Intents:
        first = context.world.count(Event)
        yield from super().play(work, steps, context)
        self.commands.setdefault(work.record.id, []).extend(
            Done(event.at.date(), Call(event.command, event.arguments), event.subject)
            for event in context.world.events(first)
            if event.command not in _READING
        )


def unhurried(instance: Instance) -> World:
    """Return a backlog's first morning, but with each price at a second, so that any work fits in a day."""
    world = instance.start(background())
    with world.transaction() as tx:
        tx.change(tx.get(Desk, "desk"), prices=Prices(**dict.fromkeys(Prices.model_fields, 1)))
    return world


def grade(instance: Instance, world: World) -> BacklogVerdict:
    """Let a backlog's remaining days go by, and grade it."""
    end_backlog(world)
    with instance.evidence(background(), world) as evidence:
        return grade_backlog(instance.backlog, evidence)


def _is_put_off(world: World, item: BacklogItem, until: date) -> bool:
    """Whether an item can wait for the next working day, and still be worked by the date that the worklist shows."""
    desk, shown = world.get(Desk, "desk"), world.get_or_none(Assignment, item.id)
    if shown is None:
        return True
    return desk.today < until and desk.days[desk.day] <= (shown.due or date.max)


def play(built: BuiltInstance, world: World, clerk: Clerk, until: Mapping[str, date] | None = None) -> dict[str, date]:
    """Have a clerk work every day of a world, and return the day on which each item was first offered to it.

    With `until`, each item is put off to that day, or to its "Work by" date if that is sooner.
    """
    site, offered = Site(), dict[str, date]()
    while not (desk := world.get(Desk, "desk")).closed:
        for item in built.instance.backlog:
            if not _is_put_off(world, item, until[item.id] if until else item.arrived):
                offered.setdefault(item.id, desk.today)
        items = [item for item in built.instance.backlog if item.id in offered]
        instance = built.instance.model_copy(update={"backlog": items})
        try:
            if items:
                play_day(replace(built, instance=instance, world=world), clerk, site)
        except Stuck as error:
            raise Stuck(f"on day {desk.day}: {error}") from error
        end_day(world)
    return offered


def in_drawn_order(draws: Draws) -> Clerk:
    """Return the reference, but taking each day's items in an order that is drawn."""
    return replace(REFERENCE, place=lambda item, desk: (draws.between(f"{item.id}/{desk.day}", 0, 10**9),))
