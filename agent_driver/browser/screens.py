"""Screens for episodes. Once episodes come one after another, the next one's is opened ahead of time.

A spare screen is a fresh context that shows the bare background and has had no input. The episode's world then takes
its address, so a reset costs what a step does. The last spare is replaced after that first screenshot, while the
agent thinks, so that it does not slow the next reset.
"""

import asyncio
from collections import deque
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

_SPARES = 4


class Screens:
    def __init__(self, pool: Pool, site: Site, port: int) -> None:
        self._pool, self._site, self._port = pool, site, port
        self._spares: deque[asyncio.Task[tuple[Screen, Mount] | None]] = deque()
        self._loop = BrowserLoop()
        self._bare: World | None = None
        self._size: tuple[int, int] | None = None
        self._expected = 0
        """Episodes that have ended, and that no other has followed yet."""

    async def open(self, attempt: Attempt, size: tuple[int, int]) -> tuple[Screen, bytes]:
        """The screen, and its first screenshot."""
        return await run_on(await self._loop.get(), self._open(attempt, size))

    async def release(self, screen: Screen, healthy: bool) -> None:
        await run_on(screen.loop, self._release(screen, healthy))

    async def close(self) -> None:
        """The pool is closed too."""
        await run_on(await self._loop.get(), self._close())
        await self._loop.close()

    async def _open(self, attempt: Attempt, size: tuple[int, int]) -> tuple[Screen, bytes]:
        self._expected = max(0, self._expected - 1)
        while self._spares and size == self._size and attempt.image == background():
            if spare := await self._next():
                attempt.move(spare[1].token)
                with suppress(Exception):  # Its browser may have died while it waited.
                    return await self._adopt(spare[0])
        screen = await self._fresh(attempt.mount, size)
        return screen, await self._first(screen)

    async def _release(self, screen: Screen, healthy: bool) -> None:
        self._size = self._size or screen.size
        self._expected = min(_SPARES, self._expected + 1)
        healthy = healthy and await screen.close()
        await self._pool.give_back(screen.browser, healthy)
        if healthy and len(self._spares) < self._expected:
            self._spares.append(asyncio.create_task(self._prepare()))

    async def _close(self) -> None:
        for task in self._spares:
            task.cancel()
        for spare in await asyncio.gather(*self._spares, return_exceptions=True):
            if isinstance(spare, tuple):
                await self._pool.give_back(spare[0].browser, healthy=False)
        self._spares.clear()
        if self._bare:
            self._bare.close()
        await self._pool.close()

    async def _next(self) -> tuple[Screen, Mount] | None:
        task = self._spares.popleft()
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            self._spares.appendleft(task)
            raise

    async def _adopt(self, screen: Screen) -> tuple[Screen, bytes]:
        png = await self._first(screen, restart=True)
        if not self._spares:
            self._spares.append(asyncio.create_task(self._prepare()))
        return screen, png

    async def _first(self, screen: Screen, restart: bool = False) -> bytes:
        try:
            async with asyncio.timeout(DEADLINE):
                if restart:
                    await screen.restart()
                return await screen.capture()
        except BaseException:
            await self._pool.give_back(screen.browser, healthy=False)
            raise

    async def _fresh(self, mount: Mount, size: tuple[int, int]) -> Screen:
        browser = await self._pool.take()
        try:
            async with asyncio.timeout(DEADLINE):
                return await Screen.open(browser, self._pool.proxy, f"{mount.host}:{self._port}", mount.path, size)
        except BaseException:
            await self._pool.give_back(browser, healthy=False)
            raise

    async def _prepare(self) -> tuple[Screen, Mount] | None:
        """None if it cannot be made. The episode then opens its own, and reports what is wrong."""
        assert self._size
        self._bare = self._bare or World.load(background())
        mount = self._site.mount(self._bare)
        try:
            screen = await self._fresh(mount, self._size)
            await self._first(screen)
            return screen, mount
        except Exception:
            return None
        finally:
            self._site.unmount(mount)
