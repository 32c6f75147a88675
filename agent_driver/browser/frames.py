"""When the browser draws. A paced one draws only when it is told to, so that a step waits for no display clock."""

import asyncio
import base64
from collections.abc import Awaitable
from typing import Any, Self, TypeVar

from playwright.async_api import CDPSession, Error

T = TypeVar("T")
_PNG = {"format": "png", "optimizeForSpeed": True}
_NEXT_FRAME = "new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))"


async def _shrink_window(cdp: CDPSession, width: int, height: int) -> None:
    """Each frame is also copied to a window that nobody sees. Make that one pixel, and keep the page at its size."""
    window = (await cdp.send("Browser.getWindowForTarget"))["windowId"]
    await cdp.send("Browser.setWindowBounds", {"windowId": window, "bounds": {"width": 1, "height": 1}})
    metrics = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
    await cdp.send("Emulation.setDeviceMetricsOverride", metrics | {"deviceScaleFactor": 1, "mobile": False})


class Frames:
    def __init__(self, cdp: CDPSession, paced: bool) -> None:
        self._cdp, self.paced = cdp, paced
        self._drawing = asyncio.Lock()

    @classmethod
    async def of(cls, cdp: CDPSession, size: tuple[int, int]) -> Self:
        """Only a headless shell that was launched for it can be paced."""
        frames = cls(cdp, paced=True)
        try:
            await frames.draw()
        except Error:
            frames.paced = False
        else:
            await _shrink_window(cdp, *size)
        return frames

    async def draw(self, **options: Any) -> dict[str, Any]:
        if not self.paced:
            return {}
        async with self._drawing:
            reply: dict[str, Any] = await self._cdp.send("HeadlessExperimental.beginFrame", options)
        return reply

    async def during(self, work: Awaitable[T], every: float = 0.002) -> T:
        """Await what may itself wait for a frame, drawing one whenever `every` seconds pass."""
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
        return base64.b64decode((await self.during(self._cdp.send("Page.captureScreenshot", options)))["data"])

    async def magnified(self, clip: dict[str, float]) -> bytes:
        png = await self._capture(_PNG | {"clip": clip})
        # The next frame is still cut along the magnified tiles, which shifts a few pixels. A capture forces another.
        await self.next()
        await self._capture({"format": "jpeg", "quality": 0, "optimizeForSpeed": True})
        return png

    async def png(self) -> bytes:
        if not self.paced:
            return await self._capture(_PNG)
        while "screenshotData" not in (frame := await self.draw(screenshot=_PNG)):
            pass  # A page's very first frames can be empty.
        return base64.b64decode(frame["screenshotData"])
