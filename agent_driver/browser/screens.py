"""Giving each episode a screen. Once episodes come one after another, the next one's is opened ahead of time.

Such a spare screen is a new context that shows the bare background and has had no input. The episode's world then takes
over its address, so a reset costs as little as a step. The last spare is replaced after the episode's first screenshot,
while the agent thinks, so that opening it does not slow the next reset.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from portalsim.fixtures.background import background
from portalsim.portals.kit.app import Mount
from portalsim.portals.site import Site
from portalsim.world.store import World

from ..attempt import Attempt
from . import DEADLINE
from .launch import Pool
from .loop import BrowserLoop, run_on
from .screen import Screen

_MAX_SPARES = 4
"""The most spare screens."""
Fill = Callable[[Screen], Awaitable[None]]
"""A function that gives a new screen its pages."""


class Screens:
    """The screens of one driver, and its spares."""

    def __init__(self, pool: Pool, site: Site, port: int) -> None:
        self._pool, self._site, self._port = pool, site, port
        self._spares: deque[asyncio.Task[tuple[Screen, Mount] | None]] = deque()
        self._loop = BrowserLoop()
        self._background: World | None = None
        self._size: tuple[int, int] | None = None
        self._spares_wanted = 0
        """How many episodes have ended with no other opened since. That many spares are kept."""

    async def open(self, attempt: Attempt, size: tuple[int, int], fill: Fill | None = None) -> tuple[Screen, bytes]:
        """Show an attempt on a screen, and return the screen and its first screenshot. With `fill`, no page loads."""
        return await run_on(await self._loop.get(), self._open(attempt, size, fill))

    async def release(self, screen: Screen, healthy: bool, spare: bool = True) -> None:
        """Close a screen, and give its browser back. With `spare`, its episode is over, and another may follow."""
        await run_on(screen.loop, self._release(screen, healthy, spare))

    async def close(self) -> None:
        """Close the spares, and the pool of browsers."""
        await run_on(await self._loop.get(), self._close())
        await self._loop.close()

    async def _open(self, attempt: Attempt, size: tuple[int, int], fill: Fill | None) -> tuple[Screen, bytes]:
        self._spares_wanted = max(0, self._spares_wanted - 1)
        while self._spares and size == self._size and self._fits_spare(attempt):
            if spare := await self._take_spare():
                attempt.move(spare[1].token)
                with suppress(Exception):  # Its browser may have died while it waited.
                    return await self._use_spare(spare[0], fill or Screen.restart)
        screen = await self._open_new(attempt.mount, size, is_empty=bool(fill))
        return screen, await self._first_screenshot(screen, fill)

    def _fits_spare(self, attempt: Attempt) -> bool:
        """Whether an attempt's desktop has a spare's tabs. A backlog, or a case that changes a payer's, has its own."""
        self._background = self._background or World.load(background())
        tabs = "SELECT id, name, style, colors FROM payers ORDER BY id"
        is_usual = attempt.image == background() and not attempt.instance.backlog
        return is_usual and attempt.world.sql(tabs) == self._background.sql(tabs)

    async def _release(self, screen: Screen, healthy: bool, spare: bool) -> None:
        self._size = self._size or screen.size
        self._spares_wanted = min(_MAX_SPARES, self._spares_wanted + spare)
        healthy = healthy and await screen.close()
        await self._pool.give_back(screen.browser, healthy)
        if healthy and len(self._spares) < self._spares_wanted:
            self._spares.append(asyncio.create_task(self._open_spare()))

    async def _close(self) -> None:
        for task in self._spares:
            task.cancel()
        for spare in await asyncio.gather(*self._spares, return_exceptions=True):
            if isinstance(spare, tuple):
                await self._pool.give_back(spare[0].browser, healthy=False)
        self._spares.clear()
        if self._background:
            self._background.close()
        await self._pool.close()

    async def _take_spare(self) -> tuple[Screen, Mount] | None:
        """Take the oldest spare, waiting until it is ready."""
        task = self._spares.popleft()
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            self._spares.appendleft(task)
            raise

    async def _use_spare(self, screen: Screen, fill: Fill) -> tuple[Screen, bytes]:
        """Fill a spare whose address an attempt has taken over, and capture it."""
        png = await self._first_screenshot(screen, fill)
        if not self._spares:
            self._spares.append(asyncio.create_task(self._open_spare()))
        return screen, png

    async def _first_screenshot(self, screen: Screen, fill: Fill | None = None) -> bytes:
        try:
            async with asyncio.timeout(DEADLINE):
                if fill:
                    await fill(screen)
                return await screen.capture()
        except BaseException:
            await self._pool.give_back(screen.browser, healthy=False)
            raise

    async def _open_new(self, mount: Mount, size: tuple[int, int], is_empty: bool = False) -> Screen:
        browser, path = await self._pool.take(), mount.path + "?empty" * is_empty
        try:
            async with asyncio.timeout(DEADLINE):
                return await Screen.open(browser, self._pool.proxy, f"{mount.host}:{self._port}", path, size)
        except BaseException:
            await self._pool.give_back(browser, healthy=False)
            raise

    async def _open_spare(self) -> tuple[Screen, Mount] | None:
        """Open a spare, or return None if that fails. An episode then opens its own, and reports what is wrong."""
        assert self._size
        self._background = self._background or World.load(background())
        mount = self._site.mount(self._background)
        try:
            screen = await self._open_new(mount, self._size)
            await self._first_screenshot(screen)
            return screen, mount
        except Exception:
            return None
        finally:
            self._site.unmount(mount)
