"""Every command, the workflows' included, and the one way to run a command."""

from datetime import datetime
from typing import Any

from .. import clock, commands
from ..errors import Refused
from ..schema import Event, ScheduledJob
from ..store import Store, Transaction, World
from ..workflows import modules_under, workflow_modules
from .base import DEFINED, JOBS, Command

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
                due = _advance(tx, command) if command.duration else []
                command.check(tx)
                outcome = command.run(tx)
                run_jobs(tx, due)
                return _log(tx, command, bool(command.duration), **outcome._asdict(), changes=tx.changes)
        except Refused as refusal:
            with world.transaction() as tx:
                _log(tx, command, False, problems=refusal.problems)
            raise


def jobs_due(store: Store, by: datetime) -> list[ScheduledJob]:
    """List the jobs that are due at or before a time, earliest first."""
    return store.select(ScheduledJob, "WHERE at <= ? ORDER BY at, id", [by.isoformat()])


def run_jobs(tx: Transaction, jobs: list[ScheduledJob]) -> None:
    """Run these jobs in order, and take each off the schedule."""
    for due in jobs:
        tx.remove(due)
        JOBS[due.job](tx, due.subject)


def _advance(tx: Transaction, command: Command) -> list[ScheduledJob]:
    """Move the clock on, and list the jobs that are due. Jobs still come due once the clock has stopped for the day."""
    now = tx.now
    end = now + command.duration
    tx.advance_clock(min(end, clock.end_of_day(now)))
    return jobs_due(tx, end)


def _log(tx: Transaction, command: Command, took_time: bool, **fields: Any) -> Event:
    number = tx.sql("SELECT count(*) + 1 AS n FROM events")[0]["n"]
    arguments, tick = command.model_dump(mode="json"), tx.tick + took_time
    event = Event(id=str(number), tick=tick, at=tx.now, command=command.verb, arguments=arguments, **fields)
    tx.log(event)
    return event
