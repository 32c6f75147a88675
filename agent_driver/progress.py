"""Following the progress of a world as its log grows."""

from dataclasses import dataclass, field, replace
from typing import Self

from portalsim.tasks.instance import Instance
from portalsim.verifiers.backlog.log import own_events, what_arrived
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.progress.backlog import Credits, backlog_progress, credits_of, still_known
from portalsim.verifiers.progress.task import task_progress
from portalsim.verifiers.verdict import held_at_start
from portalsim.world.schema import Desk
from portalsim.world.store import Store


@dataclass(frozen=True)
class Progress:
    """The progress of an instance's world after its first `events` commands. It never changes, so copies share it."""

    instance: Instance
    image: bytes = field(repr=False)
    """The background that the instance was built on."""
    events: int = 0
    value: float = 0.0
    held: list[bool] | None = None
    """Which checks held at the start, once that has been worked out."""
    credits: Credits = field(default_factory=dict)
    """In a backlog, what each item has earned."""
    start: tuple[int, Store] | None = None
    """In a backlog, a day's number, and the starting world with all that had arrived by then. It is only read."""

    def of(self, world: Store) -> Self:
        """Return the progress of a world whose log begins with these `events`. If it has no more, that is this."""
        with world.lock:
            events = int(world.sql("SELECT coalesce(max(rowid), 0) AS n FROM events")[0]["n"])
            if events == self.events:
                return self
            return replace(self._of_backlog(world) if self.instance.backlog else self._of_task(world), events=events)

    def _of_task(self, world: Store) -> Self:
        checks = self.instance.checks
        with self.instance.evidence(self.image, world) as evidence:
            held = self.held or held_at_start(checks, evidence)
            return replace(self, held=held, value=task_progress(checks, held, evidence))

    def _of_backlog(self, world: Store) -> Self:
        instance, day = self.instance, world.get(Desk, "desk").day
        known = still_known(instance.backlog, self.credits, world.events(self.events), world)
        if known and known == self.credits:
            return self
        if self.start and self.start[0] == day:
            start = self.start[1]
        else:
            start = instance.start(self.image)
            start.replay(what_arrived(world, day))
        evidence = Evidence(start, world, instance.patients, instance.items, log=own_events(world))
        credits = credits_of(instance.backlog, evidence, known)
        return replace(self, start=(day, start), credits=credits, value=backlog_progress(instance.backlog, credits))
