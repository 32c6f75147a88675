"""Every command, the workflows' included, and the one way to run a command."""

from datetime import timedelta
from typing import Any

from .. import clock, commands
from ..backlog import desk_of
from ..errors import Refused
from ..schema import Desk, Event, ScheduledJob
from ..store import Transaction, World
from ..workflows import modules_under, workflow_modules
from .base import DEFINED, Command, jobs_due, run_jobs
from .working_day import CloseDay, OpenDay

modules_under(commands, *workflow_modules("portalsim.world", "commands").values())
COMMANDS = DEFINED
"""Each command's class, by its verb."""


def execute(world: World, command: Command) -> Event:
    """Move the clock on, run the command and then the jobs that have come due, and log it all in one transaction.

    A command that is refused changes nothing and takes no time. It is logged, and `Refused` is raised.
    """
    with world.lock:
        try:
            with world.transaction() as tx:
                due = _advance(tx, command)
                command.check(tx)
                outcome = command.run(tx)
                run_jobs(tx, due)
                return _log(tx, command, bool(command.duration), **outcome._asdict(), changes=tx.changes)
        except Refused as refusal:
            with world.transaction() as tx:
                _log(tx, command, False, problems=refusal.problems)
            raise


def end_day(world: World) -> None:
    """End a backlog's working day and, unless it was the last, begin the next."""
    with world.lock:
        if not world.get(Desk, "desk").closed:  # A kill may have come between the two commands.
            execute(world, CloseDay())
        desk = world.get(Desk, "desk")
        if desk.day < len(desk.days):
            execute(world, OpenDay())


def end_backlog(world: World) -> None:
    """Let every day that a backlog has left go by. Any other world stays as it is."""
    while (desk := desk_of(world)) and not (desk.closed and desk.day == len(desk.days)):
        end_day(world)


def _advance(tx: Transaction, command: Command) -> list[ScheduledJob]:
    """Move the clock on, and list the jobs that are due. Jobs still come due once the clock has stopped for the day."""
    now, desk = tx.now, desk_of(tx)
    if desk and command.duration and desk.minutes_left(now) <= 0:
        raise Refused("The working day has ended.")
    taken = timedelta(seconds=command.seconds_at_desk(desk.prices)) if desk else command.duration
    if taken:
        tx.advance_clock(min(now + taken, desk.closes if desk else clock.end_of_day(now)))
    return jobs_due(tx, now + max(taken, command.duration)) if command.duration else []


def _log(tx: Transaction, command: Command, took_time: bool, **fields: Any) -> Event:
    number = tx.sql("SELECT coalesce(max(rowid), 0) + 1 AS n FROM events")[0]["n"]
    arguments, tick = command.model_dump(mode="json"), tx.tick + took_time
    event = Event(id=str(number), tick=tick, at=tx.now, command=command.verb, arguments=arguments, **fields)
    tx.log(event)
    return event
