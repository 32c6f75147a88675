"""Milestone rewards: each step earns the change in the progress that the verifiers confirm."""

import asyncio
import copy
from math import floor
from typing import Self

from portalsim.world.store import Store

from .contract import Result
from .episode import Episode
from .progress import Progress

_UNIT = 2.0**-20
"""Progress is rounded down to a multiple of this, so that adding up rewards makes no rounding error."""


def _rounded(progress: Progress) -> float:
    return floor(progress.value / _UNIT) * _UNIT


class Rewards:
    """The rewards of one episode. Its world is passed to each call, so they carry over to a copy of the episode."""

    def __init__(self, head_start: Progress) -> None:
        self._progress, self._is_settled = head_start, False
        self.steps: tuple[float, ...] = ()
        """The reward of each step."""
        self.earned: float | None = _rounded(head_start)
        """The head start's progress plus every reward. None after an outage."""

    @classmethod
    async def of(cls, episode: Episode) -> Self | None:
        """Begin the rewards of an episode that has just been opened, or return None if its conditions have none."""
        if episode.conditions.reward != "milestones":
            return None
        attempt = episode.attempt
        return cls(await asyncio.to_thread(Progress(attempt.instance, attempt.image).of, attempt.world))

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

    def pay(self, world: Store) -> None:
        """Add the reward of a step that left the world so."""
        if self.earned is not None and not self._is_settled:
            self._progress = self._progress.of(world)
            self.steps, self.earned = (*self.steps, _rounded(self._progress) - self.earned), _rounded(self._progress)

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
