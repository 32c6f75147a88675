"""Milestone rewards: each step earns the change in the progress that the verifiers confirm."""

import asyncio
import copy
from math import floor
from typing import Self

from portalsim.tasks.instance import Instance
from portalsim.verifiers.progress.task import task_progress
from portalsim.world.store import Store

from .contract import Result
from .episode import Episode

_UNIT = 2.0**-20
"""Progress is rounded down to a multiple of this, so that rewards add up with no rounding error in any order."""


class Rewards:
    """The rewards of one episode. It holds no world, so it carries over to a copy of the episode."""

    def __init__(self, instance: Instance, image: bytes, world: Store) -> None:
        """`image` is the instance's background. Whatever `world` has had done is the head start, and no step's."""
        self._instance, self._image, self._events = instance, image, 0
        self.steps: tuple[float, ...] = ()
        """The reward of each step."""
        self.earned: float | None = 0.0
        """The head start's progress plus every reward. None after an outage."""
        self._is_settled = False
        self.earned = self._progress(world)

    @classmethod
    async def of(cls, episode: Episode) -> Self | None:
        """Begin the rewards of an episode that has just been opened, or return None if its conditions have none."""
        if episode.conditions.reward != "milestones":
            return None
        attempt = episode.attempt
        return await asyncio.to_thread(cls, attempt.instance, attempt.image, attempt.world)

    async def after_step(self, episode: Episode) -> str | None:
        """Pay for an episode's latest step. If that was its last, finish it and settle. Return any outage's cause."""
        if not episode.observe().done:
            try:
                await asyncio.to_thread(self.pay, episode.attempt.world)
                return None
            except Exception as fault:  # A verifier's fault is never the agent's failure.
                episode.fail(f"grading failed: {type(fault).__name__}: {fault}")
        self.after_finish(await episode.finish(), new_step=True)
        return episode.fault

    def after_finish(self, result: Result, *, new_step: bool = False) -> None:
        """Settle by an episode's result."""
        self.settle(None if result.status == "error" else result.score, new_step=new_step)

    def _progress(self, world: Store) -> float:
        """Return a world's progress. It is worked out only if the log has grown."""
        assert self.earned is not None
        with world.lock:
            events = int(world.sql("SELECT coalesce(max(rowid), 0) AS n FROM events")[0]["n"])
            if events == self._events:
                return self.earned
            with self._instance.evidence(self._image, world) as evidence:
                progress = 0.0 if self._instance.backlog else task_progress(self._instance.checks, evidence)
        self._events = events
        return floor(progress / _UNIT) * _UNIT

    def pay(self, world: Store) -> None:
        """Add the reward of a step that left the world so."""
        if self.earned is not None and not self._is_settled:
            progress = self._progress(world)
            self.steps, self.earned = (*self.steps, progress - self.earned), progress

    def settle(self, score: float | None, *, new_step: bool = False) -> None:
        """Make the last step's reward bring the total to the final score, which is None after an outage.

        With `new_step`, the last step is one that has not been paid yet. Settling again does nothing.
        """
        if self.earned is None or self._is_settled:
            return
        self._is_settled = True
        if score is None:
            self.steps, self.earned = (), None
        elif new_step or score != self.earned:
            *earlier, last = (*self.steps, 0.0) if new_step or not self.steps else self.steps
            self.steps, self.earned = (*earlier, score - (self.earned - last)), score

    def copy(self) -> Self:
        """Return rewards that go on independently from here."""
        return copy.copy(self)
