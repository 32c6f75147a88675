"""One episode's browser page: opening it, waiting for it without sleeping, and capturing it."""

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
_WAIT_UNTIL_SETTLED = "new Promise(resolve => setTimeout(resolve)).then(() => desktop.settled())"
_MAX_NOTES = 5
"""The most notes for one action."""
_SLOW_FRAME_SECONDS = 0.1
"""The seconds between frames while waiting for work that seldom needs a frame."""


class Screen:
    """A page that shows the desktop, in a browser context of its own."""

    def __init__(self, browser: Browser, page: Page, cdp: CDPSession, frames: Frames, size: tuple[int, int]) -> None:
        self.browser, self.context, self.page, self.cdp = browser, page.context, page, cdp
        self.frames, self.size = frames, size
        self.refusal: str | None = None
        """Why the current action is refused, if the page asked for something that an episode's computer lacks."""
        self.notes: list[str] = []
        """What the agent should know about the current action, which was not refused."""
        self.loop = asyncio.get_running_loop()
        """The browser's event loop. Only `evaluate` and `capture` may be awaited on another."""
        page.on("filechooser", lambda _: self._refuse("this computer has no other files; choose from Downloads"))
        page.on("download", lambda _: self._refuse("this computer has no other disk; the file is in Downloads"))
        page.on("popup", lambda popup: popup.close())

    @classmethod
    async def open(cls, browser: Browser, proxy: str, host: str, path: str, size: tuple[int, int]) -> Self:
        """Open the desktop in a new context that can reach `host`, given with its port, and nothing else."""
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
        await screen.frames.during(screen.settle(), _SLOW_FRAME_SECONDS / 5)
        return screen

    async def restart(self) -> None:
        """Show the first page again, from the world that is now at this address."""
        await self.with_slow_frames(self.evaluate(f"desktop.restart(), {_WAIT_UNTIL_SETTLED}"))

    async def with_slow_frames(self, work: Awaitable[T]) -> T:
        """Await work that seldom needs a frame, drawing one now and then in case it does."""
        return await self.frames.during(work, _SLOW_FRAME_SECONDS)

    def _refuse(self, why: str) -> None:
        self.refusal = why

    def add_note(self, note: str) -> None:
        """Add a note for the agent about the current action."""
        if note not in self.notes and len(self.notes) < _MAX_NOTES:
            self.notes.append(note)

    async def evaluate(self, expression: str) -> Any:
        """Evaluate JavaScript in the desktop, and return its value."""
        options = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        reply = await run_on(self.loop, self.cdp.send("Runtime.evaluate", options))
        if "exceptionDetails" in reply:
            raise BrowserError(f"a script failed in the page: {reply['result'].get('description')}")
        return reply["result"].get("value")

    async def settle(self) -> None:
        """Wait until the desktop's pages have finished loading."""
        await self.evaluate(_WAIT_UNTIL_SETTLED)

    async def next_frame(self) -> None:
        """Wait for a frame. Scrolling happens off the page's thread, and shows in the page a frame later."""
        await self.frames.next()

    async def capture(self, region: tuple[float, float, float, float] | None = None) -> bytes:
        """Return a PNG of the screen, or of a region drawn again at the largest scale that fits the screen."""
        if not region:
            return await run_on(self.loop, self.frames.png())
        left, top, right, bottom = region
        width, height = right - left, bottom - top
        scale = min(self.size[0] / width, self.size[1] / height, 8)
        clip = {"x": left, "y": top, "width": width, "height": height, "scale": scale}
        return await run_on(self.loop, self.frames.magnified(clip))

    async def close(self) -> bool:
        """Close the context. Return whether the browser answered, and so is fit to use again."""
        with suppress(Exception):
            await asyncio.wait_for(self.context.close(), 10)
            return True
        return False
