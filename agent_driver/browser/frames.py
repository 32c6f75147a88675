"""Drawing and capturing a page's frames.

A paced browser draws a frame only when it is told to, so that a step never waits for the display's clock.
"""

import asyncio
import base64
from collections.abc import Awaitable
from typing import Any, Self, TypeVar

from playwright.async_api import Error

from .connection import CommandFailed
from .devtools import Session

T = TypeVar("T")
_PNG = {"format": "png", "optimizeForSpeed": True}
_NEXT_FRAME = "new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))"


def _as_bytes(field: bytes | str) -> bytes:
    """Return a reply's binary field, which Playwright gives in base64."""
    return field if isinstance(field, bytes) else base64.b64decode(field)


async def _shrink_window(cdp: Session, width: int, height: int) -> None:
    """Make the unseen window, to which each frame is also copied, one pixel in size. The page keeps its size."""
    window = (await cdp.send("Browser.getWindowForTarget"))["windowId"]
    await cdp.send("Browser.setWindowBounds", {"windowId": window, "bounds": {"width": 1, "height": 1}})
    metrics = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
    await cdp.send("Emulation.setDeviceMetricsOverride", metrics | {"deviceScaleFactor": 1, "mobile": False})


class Frames:
    """The frames of one page, whether or not its browser is paced."""

    def __init__(self, cdp: Session, paced: bool) -> None:
        self._cdp, self.paced = cdp, paced
        self._drawing = asyncio.Lock()

    @classmethod
    async def of(cls, cdp: Session, size: tuple[int, int]) -> Self:
        """Find out whether a page can be paced, which takes a headless shell that was launched for it."""
        frames = cls(cdp, paced=True)
        try:
            await frames.draw()
        except (Error, CommandFailed):
            frames.paced = False
        else:
            await _shrink_window(cdp, *size)
        return frames

    async def draw(self, **options: Any) -> dict[str, Any]:
        """Draw one frame, if the browser is paced."""
        if not self.paced:
            return {}
        async with self._drawing:
            reply: dict[str, Any] = await self._cdp.send("HeadlessExperimental.beginFrame", options)
        return reply

    async def during(self, work: Awaitable[T], every: float = 0.002) -> T:
        """Await work that may itself wait for a frame, drawing one whenever `every` seconds pass."""
        if not self.paced:
            return await work
        task = asyncio.ensure_future(work)
        try:
            while not (await asyncio.wait([task], timeout=every))[0]:
                await self.draw()
            return task.result()
        finally:
            if not task.cancel() and not task.cancelled():
                task.exception()  # When the browser has gone, both fail, and one report is enough.

    async def next(self) -> None:
        """Wait until the page itself has been through a whole frame."""
        await self.during(self._cdp.send("Runtime.evaluate", {"expression": _NEXT_FRAME, "awaitPromise": True}))

    async def _capture(self, options: dict[str, Any]) -> bytes:
        return _as_bytes((await self.during(self._cdp.send("Page.captureScreenshot", options)))["data"])

    async def magnified(self, clip: dict[str, float]) -> bytes:
        """Capture a region at the scale that `clip` gives."""
        png = await self._capture(_PNG | {"clip": clip})
        # The next frame is still cut along the magnified tiles, which shifts a few pixels. A capture forces another.
        await self.next()
        await self._capture({"format": "jpeg", "quality": 0, "optimizeForSpeed": True})
        return png

    async def png(self) -> bytes:
        """Capture the whole screen."""
        if not self.paced:
            return await self._capture(_PNG)
        while "screenshotData" not in (frame := await self.draw(screenshot=_PNG)):
            pass  # A page's very first frames can be empty.
        return _as_bytes(frame["screenshotData"])
