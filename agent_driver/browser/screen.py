"""One episode's browser page: opening it, waiting for it without sleeping, and capturing it."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any, Self, TypeVar

from . import BrowserError
from .devtools import Browser, Page
from .frames import Frames
from .loop import run_on

T = TypeVar("T")
_REFUSALS = {
    "files": "this computer has no other files; choose from Downloads",
    "disk": "this computer has no other disk; the file is in Downloads",
}
_MAX_NOTES = 5
"""The most notes for one action."""
_SLOW_FRAME_SECONDS = 0.1
"""The seconds between frames while waiting for work that seldom needs a frame."""


@cache
def _script() -> str:
    return (files(__package__) / "settle.js").read_text("utf-8")


class Screen:
    """A page that shows the desktop, in a browser context of its own."""

    def __init__(self, browser: Browser, page: Page, frames: Frames, url: str, size: tuple[int, int]) -> None:
        self.browser, self.page, self.cdp = browser, page, page.cdp
        self.frames, self.url, self.size = frames, url, size
        self.refusal: str | None = None
        """Why the current action is refused, if the page asked for something that an episode's computer lacks."""
        self.notes: list[str] = []
        """What the agent should know about the current action, which was not refused."""
        self.needs_frame = False
        """Whether a page has arrived, or a list or a dialog has been open, since the last frame."""
        self.loop = asyncio.get_running_loop()
        """The browser's event loop. Only `evaluate` and `capture` may be awaited on another."""

    @classmethod
    async def open(cls, browser: Browser, proxy: str, host: str, path: str, size: tuple[int, int]) -> Self:
        """Open the desktop in a new context that can reach `host`, given with its port, and nothing else."""
        page, url = await browser.new_page(size, proxy, bypass=f"<-loopback>,{host}"), f"http://{host}{path}"
        await page.goto(url)
        screen = cls(browser, page, await Frames.of(page.cdp, size), url, size)
        await screen.frames.during(screen.evaluate(f"{_script()}settle()"), _SLOW_FRAME_SECONDS / 5)
        return screen

    async def restart(self) -> None:
        """Show the first page again, from the world that is now at this address."""
        await self.with_slow_frames(self.evaluate("desktop.restart(), settle()"))

    async def with_slow_frames(self, work: Awaitable[T]) -> T:
        """Await work that seldom needs a frame, drawing one now and then in case it does."""
        return await self.frames.during(work, _SLOW_FRAME_SECONDS)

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
        found = await self.evaluate("settle()")
        self.refusal = _REFUSALS.get(found["lacking"], self.refusal)
        self.needs_frame |= found["needsFrame"]

    async def draw(self) -> None:
        """Draw a frame with no screenshot. A page finishes some work, such as placing a list, only at a frame."""
        self.needs_frame = False
        await self.frames.draw()

    async def next_frame(self) -> None:
        """Wait for a frame. Scrolling happens off the page's thread, and shows in the page a frame later."""
        await self.frames.next()

    async def capture(self, region: tuple[float, float, float, float] | None = None) -> bytes:
        """Return a PNG of the screen, or of a region drawn again at the largest scale that fits the screen."""
        if not region:
            self.needs_frame = False
            return await run_on(self.loop, self.frames.png())
        left, top, right, bottom = region
        width, height = right - left, bottom - top
        scale = min(self.size[0] / width, self.size[1] / height, 8)
        clip = {"x": left, "y": top, "width": width, "height": height, "scale": scale}
        return await run_on(self.loop, self.frames.magnified(clip))

    async def close(self) -> bool:
        """Close the context. Return whether the browser answered, and so is fit to use again."""
        with suppress(Exception):
            await asyncio.wait_for(self.page.close(), 10)
            return True
        return False
