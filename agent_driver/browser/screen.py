"""One episode's page: opening it, waiting for it without sleeping, and capturing it."""

import asyncio
import base64
from contextlib import suppress
from typing import Any, Self

from playwright.async_api import Browser, BrowserContext, CDPSession, Page

from . import BrowserError

# The timer lets queued page work, such as a form's submission, announce itself before the desktop is asked.
_BARRIER = "new Promise(resolve => setTimeout(resolve)).then(() => desktop.settled())"
_NEXT_FRAME = "new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))"


class Screen:
    def __init__(self, context: BrowserContext, page: Page, cdp: CDPSession, size: tuple[int, int]) -> None:
        self.context, self.page, self.cdp, self.size = context, page, cdp, size
        self.refusal: str | None = None
        """Set when the page asks for something that an episode's computer does not have."""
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
        screen = cls(context, page, cdp, size)
        await screen.settle()
        return screen

    def _refuse(self, why: str) -> None:
        self.refusal = why

    async def evaluate(self, expression: str) -> Any:
        reply = await self.cdp.send(
            "Runtime.evaluate", {"expression": expression, "awaitPromise": True, "returnByValue": True}
        )
        if "exceptionDetails" in reply:
            raise BrowserError(f"a script failed in the page: {reply['result'].get('description')}")
        return reply["result"].get("value")

    async def settle(self) -> None:
        await self.evaluate(_BARRIER)

    async def next_frame(self) -> None:
        """Scrolling happens off the page's thread, and shows there a frame later."""
        await self.evaluate(_NEXT_FRAME)

    async def capture(self, region: tuple[float, float, float, float] | None = None) -> bytes:
        """A PNG of the screen, or of a region drawn again at the largest scale that fits the screen."""
        options: dict[str, Any] = {"format": "png", "optimizeForSpeed": True}
        if region:
            left, top, right, bottom = region
            width, height = right - left, bottom - top
            scale = min(self.size[0] / width, self.size[1] / height, 8)
            options["clip"] = {"x": left, "y": top, "width": width, "height": height, "scale": scale}
        return base64.b64decode((await self.cdp.send("Page.captureScreenshot", options))["data"])

    async def close(self) -> bool:
        """Whether the browser answered, and so is fit to use again."""
        with suppress(Exception):
            await asyncio.wait_for(self.context.close(), 10)
            return True
        return False
