"""The driver, which opens many attempts and episodes on one portal server and one pool of browsers."""

import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from portalsim.portals.site import Site
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName
from portalsim.world.schema import Event

from .attempt import Attempt
from .checkpoint import Checkpoint
from .conditions import DEFAULT_CONDITIONS, Conditions
from .episode import Episode
from .fhir.episode import FhirEpisode
from .server import Server

if TYPE_CHECKING:
    from .browser.launch import Pool
    from .browser.screens import Screens
    from .screen_episode import ScreenEpisode

SCREEN = (1280, 800)


def check_screen(size: tuple[int, int]) -> tuple[int, int]:
    """Return a screen's width and height, or raise if they are not whole numbers within the supported range."""
    is_pair = isinstance(size, tuple | list) and len(size) == 2 and all(isinstance(side, int) for side in size)
    if not is_pair or not (800 <= size[0] <= 3840 and 600 <= size[1] <= 2160):
        raise PortalsimError(f"a screen is a width and a height from 800 by 600 to 3840 by 2160, and {size!r} is not")
    return size[0], size[1]


class Driver:
    """The owner of the portal server, which starts at once, and of the browsers, which start when first needed."""

    def __init__(self, screen: tuple[int, int] = SCREEN, host: str = "127.0.0.1", port: int = 0) -> None:
        self.screen = check_screen(screen)
        self.site = Site()
        self.server = Server(self.site, host, port)
        self._pool: Pool | None = None
        self._screens: Screens | None = None

    @property
    def pool(self) -> "Pool":
        from .browser.launch import Pool  # Attempts and FHIR episodes need no Playwright.

        self._pool = self._pool or Pool()
        return self._pool

    def attempt(self, task: Task, seed: int, look: LookName | None = None) -> Attempt:
        """Build a task on a seed, and serve its world."""
        return Attempt.of(build(task, seed, look=look), self.site)

    async def episode(
        self,
        task: Task,
        seed: int,
        folder: Path,
        conditions: Conditions = DEFAULT_CONDITIONS,
        screen: tuple[int, int] | None = None,
    ) -> Episode:
        """Build a task on a seed, and open an episode that logs its steps into `folder`."""
        conditions = conditions.for_task(task)
        attempt = await asyncio.to_thread(self.attempt, task, seed, conditions.look)
        if conditions.observe == "fhir":
            return await self.open_over_fhir(attempt, folder, conditions)
        return await self.open(attempt, folder, conditions, screen)

    async def resume(
        self, task: Task, seed: int, folder: Path, conditions: Conditions, at: Checkpoint, events: Sequence[Event]
    ) -> Episode:
        """Open a backlog's episode at a day's end, with no step played. `events` is the world's log up to then."""
        conditions = conditions.for_task(task)
        attempt = await asyncio.to_thread(self.attempt, task, seed, conditions.look)
        episode = None
        try:
            await asyncio.to_thread(attempt.world.replay, events=events)
            with tempfile.TemporaryDirectory(prefix="portalsim-") as scratch:  # Opening starts a log afresh.
                episode = await self.open(attempt, Path(scratch), conditions)
            episode.resume(at, folder)
        except BaseException:
            await episode.close() if episode else attempt.close()
            raise
        return episode

    async def open_over_fhir(
        self, attempt: Attempt, folder: Path, conditions: Conditions, guide: str | None = None
    ) -> FhirEpisode:
        """Open an episode that is worked by FHIR calls. If that fails, close the attempt."""
        try:
            return await FhirEpisode.open(attempt, self.site, folder, conditions, guide)
        except BaseException:
            attempt.close()
            raise

    async def open(
        self,
        attempt: Attempt,
        folder: Path,
        conditions: Conditions = DEFAULT_CONDITIONS,
        screen: tuple[int, int] | None = None,
        guide: str | None = None,
    ) -> "ScreenEpisode":
        """Open an episode in the browser. If that fails, close the attempt. A replay gives `screen` and `guide`."""
        from .browser.screens import Screens
        from .screen_episode import ScreenEpisode

        attempt.screen = screen or self.screen
        self._screens = self._screens or Screens(self.pool, self.site, self.server.port)
        try:
            return await ScreenEpisode.open(attempt, self._screens, attempt.screen, folder, conditions, guide)
        except BaseException:
            attempt.close()
            raise

    async def close(self) -> None:
        if self._screens:
            await self._screens.close()
        elif self._pool:
            await self._pool.close()
        self.server.close()
