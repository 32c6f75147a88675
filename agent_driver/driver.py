"""One portal server and one pool of browsers, serving many attempts and episodes."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from portalsim.portals.site import Site
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError

from .attempt import Attempt
from .conditions import USUAL, Conditions
from .episode import Episode
from .fhir.episode import FhirEpisode
from .server import Server

if TYPE_CHECKING:
    from .browser.launch import Pool
    from .browser.screens import Screens
    from .screen_episode import ScreenEpisode

SCREEN = (1280, 800)


def check_screen(size: tuple[int, int]) -> tuple[int, int]:
    whole = isinstance(size, tuple | list) and len(size) == 2 and all(isinstance(side, int) for side in size)
    if not whole or not (800 <= size[0] <= 3840 and 600 <= size[1] <= 2160):
        raise PortalsimError(f"a screen is a width and a height from 800 by 600 to 3840 by 2160, and {size!r} is not")
    return size[0], size[1]


class Driver:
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

    def attempt(self, task: Task, seed: int) -> Attempt:
        return Attempt.of(build(task, seed), self.site)

    async def episode(self, task: Task, seed: int, folder: Path, conditions: Conditions = USUAL) -> Episode:
        conditions = conditions.for_task(task)
        attempt = await asyncio.to_thread(self.attempt, task, seed)
        return await (self.open_api if conditions.observe == "fhir" else self.open)(attempt, folder, conditions)

    async def open_api(
        self, attempt: Attempt, folder: Path, conditions: Conditions, guide: str | None = None
    ) -> FhirEpisode:
        try:
            return await FhirEpisode.open(attempt, self.site, folder, conditions, guide)
        except BaseException:
            attempt.close()
            raise

    async def open(
        self,
        attempt: Attempt,
        folder: Path,
        conditions: Conditions = USUAL,
        screen: tuple[int, int] | None = None,
        guide: str | None = None,
    ) -> "ScreenEpisode":
        """In the browser. A replay brings its own `screen` and `guide`."""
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
