"""The exact length of a reference solution in an episode, scrolls included, from which a negative `after` counts."""

import asyncio
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from portalsim.tasks.catalog import Task

from .conditions import Conditions
from .driver import Driver
from .replay import closed_on_failure, reference_actions

if TYPE_CHECKING:
    from .screen_episode import ScreenEpisode

_MAX_LENGTHS = 10_000
"""How many lengths are remembered. The one that was used longest ago is dropped first."""


class ReferenceLengths:
    """The lengths that one driver has measured. A length depends on the size of its screen."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._lengths: dict[tuple[object, ...], int] = {}
        self._measuring: dict[tuple[object, ...], asyncio.Event] = {}

    async def of(self, task: Task, seed: int, conditions: Conditions, screen: tuple[int, int] | None = None) -> int:
        """Return the solution's steps, `done` included. Only the first call for an instance plays them."""
        given = conditions.for_task(task)
        plain = Conditions(observe="fhir" if given.observe == "fhir" else "screenshot", look=given.look)
        plain = replace(plain, max_steps=given.max_steps if task.is_backlog else None)  # It can end a day.
        key = task.id, task.scenario.digest, seed, plain, screen
        while measuring := self._measuring.get(key):
            await measuring.wait()
        if (length := self._lengths.pop(key, None)) is None:
            self._measuring[key] = asyncio.Event()
            try:
                length = await self._measure(task, seed, plain, screen)
            finally:
                self._measuring.pop(key).set()
        self._lengths[key] = length
        if len(self._lengths) > _MAX_LENGTHS:
            del self._lengths[next(iter(self._lengths))]
        return length

    async def _measure(self, task: Task, seed: int, conditions: Conditions, screen: tuple[int, int] | None) -> int:
        """Play the solution in an episode of its own, with no screenshots, and count its steps."""
        with tempfile.TemporaryDirectory(prefix="portalsim-") as scratch:
            episode = await self._driver.episode(task, seed, Path(scratch), conditions, screen)
            async with closed_on_failure(episode):
                if conditions.observe != "fhir":
                    cast("ScreenEpisode", episode).captures = False
                async for action in reference_actions(episode):
                    await episode.step(action)
            await episode.close()
        return episode.observe().step
