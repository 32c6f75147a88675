"""One episode's page: opening it, waiting for it without sleeping, and capturing it."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, Self, TypeVar

from playwright.async_api import Browser, CDPSession, Page

from . import BrowserError
from .frames import Frames
from .loop import run_on

T = TypeVar("T")
# The timer lets queued page work, such as a form's submission, announce itself before the desktop is asked.
_BARRIER = "new Promise(resolve => setTimeout(resolve)).then(() => desktop.settled())"
_NOTES = 5
_PATIENCE = 0.1
"""Seconds between frames while waiting for what seldom needs one."""


class Screen:
    def __init__(self, browser: Browser, page: Page, cdp: CDPSession, frames: Frames, size: tuple[int, int]) -> None:
        self.browser, self.context, self.page, self.cdp = browser, page.context, page, cdp
        self.frames, self.size = frames, size
        self.refusal: str | None = None
        """Set when the page asks for something that an episode's computer does not have."""
        self.notes: list[str] = []
        """What the agent should know of the action under way, which was not refused."""
        self.loop = asyncio.get_running_loop()
        """The browser's. Only `evaluate` and `capture` may be awaited on another."""
        page.on("filechooser", lambda _: self._refuse("this computer has no other files; choose from Downloads"))
        page.on("download", lambda _: self._refuse("this computer has no other disk; the file is in Downloads"))
        page.on("popup", lambda popup: popup.close())

    @classmethod
    async def open(cls, browser: Browser, proxy: str, host: str, path: str, size: tuple[int, int]) -> Self:
        """A fresh context that can reach `host`, given with its port, and nothing else."""
        context = await browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            proxy={"server": proxy, "bypass": f"<-loopback>,{host}"},
            accept_downloads=False,
            locale="en-US",
            timezone_id="America/New_York",
        )
        page = await context.new_page()
        cdp, _ = await asyncio.gather(context.new_cdp_session(page), page.goto(f"http://{host}{path}"))
        screen = cls(browser, page, cdp, await Frames.of(cdp, size), size)
        await screen.frames.during(screen.settle(), _PATIENCE / 5)
        return screen

    async def restart(self) -> None:
        """Show the first page again, from the world that is now at this address."""
        await self.patiently(self.evaluate(f"desktop.restart(), {_BARRIER}"))

    async def patiently(self, work: Awaitable[T]) -> T:
        return await self.frames.during(work, _PATIENCE)

    def _refuse(self, why: str) -> None:
        self.refusal = why

    def tell(self, note: str) -> None:
        if note not in self.notes and len(self.notes) < _NOTES:
            self.notes.append(note)

    async def evaluate(self, expression: str) -> Any:
        options = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        reply = await run_on(self.loop, self.cdp.send("Runtime.evaluate", options))
        if "exceptionDetails" in reply:
            raise BrowserError(f"a script failed in the page: {reply['result'].get('description')}")
        return reply["result"].get("value")

    async def settle(self) -> None:
        await self.evaluate(_BARRIER)

    async def next_frame(self) -> None:
        """Scrolling happens off the page's thread, and shows there a frame later."""
        await self.frames.next()

    async def capture(self, region: tuple[float, float, float, float] | None = None) -> bytes:
        """A PNG of the screen, or of a region drawn again at the largest scale that fits the screen."""
        if not region:
            return await run_on(self.loop, self.frames.png())
        left, top, right, bottom = region
        width, height = right - left, bottom - top
        scale = min(self.size[0] / width, self.size[1] / height, 8)
        clip = {"x": left, "y": top, "width": width, "height": height, "scale": scale}
        return await run_on(self.loop, self.frames.magnified(clip))

    async def close(self) -> bool:
        """Whether the browser answered, and so is fit to use again."""
        with suppress(Exception):
            await asyncio.wait_for(self.context.close(), 10)
            return True
        return False
