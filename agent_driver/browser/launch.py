"""A pool of browsers, one for each open episode, so that a crash touches only its own."""

import asyncio
import sys
from contextlib import suppress

from playwright.async_api import Browser, Error, Playwright, async_playwright

from . import BrowserError
from .find import MIN_VERSION, candidates, install_hint

FLAGS = [
    # With the caret held still in CSS, these two make equal states give equal bytes.
    "--disable-smooth-scrolling",
    "--disable-partial-raster",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--disable-quic",
    # The caret and the selection follow Linux's rules on every system. The rest repeats Playwright's own setting.
    "--blink-settings=editingBehaviorType=2,"
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    # The first would hold a click's work back until the next frame. The list replaces Playwright's own.
    "--disable-features=DeferRendererTasksAfterInput,PaintHolding,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,"
    "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch,DestroyProfileOnBrowserClose,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,LensOverlay,Translate",
]
PACING = [
    "--enable-begin-frame-control",
    "--run-all-compositor-stages-before-draw",
    "--disable-checker-imaging",
    "--disable-new-content-rendering-timeout",
]
"""With these, a headless shell draws one whole frame when it is asked to, and none otherwise."""
_LEAN = [
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--no-unsandboxed-zygote",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--js-flags=--optimize-for-size",
]
"""For each episode: three processes fewer, no emulated graphics card, which no page uses, and a smaller heap."""
_IDLE_BROWSERS = 4


async def _refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError, TimeoutError):
        await asyncio.wait_for(reader.read(65_536), 5)
        writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
    writer.close()


def flags_for(executable: str | None) -> list[str]:
    can_be_paced = sys.platform == "linux" and (executable is None or "shell" in executable.rpartition("/")[2])
    return FLAGS + PACING + _LEAN if can_be_paced else FLAGS


class Pool:
    """Nothing starts until the first browser is asked for."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._refuser: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._idle: list[Browser] = []
        self._choices: list[str | None] | None = None

    @property
    def executable(self) -> str | None:
        """The browser that was launched. None is Playwright's own."""
        return self._choices[0] if self._choices else None

    @property
    def proxy(self) -> str:
        """A proxy that refuses everything. Each episode bypasses it for its own portals alone."""
        assert self._refuser is not None
        return f"http://127.0.0.1:{self._refuser.sockets[0].getsockname()[1]}"

    async def take(self) -> Browser:
        while self._idle:
            if (browser := self._idle.pop()).is_connected():
                return browser
        async with self._starting:
            if self._playwright is None:
                self._refuser = await asyncio.start_server(_refuse, "127.0.0.1", 0)
                self._playwright = await async_playwright().start()
        passed_over = ""
        for executable in self._choices or candidates():
            try:
                browser = await self._playwright.chromium.launch(
                    executable_path=executable,
                    args=flags_for(executable),
                    ignore_default_args=["--hide-scrollbars"],
                    proxy={"server": self.proxy, "bypass": "<-loopback>"},
                    handle_sigint=False,
                )
            except Error as error:
                passed_over = (
                    f" ({executable} did not start: {error.message.splitlines()[0]})" if executable else passed_over
                )
                continue
            if int(browser.version.partition(".")[0]) >= MIN_VERSION:
                self._choices = [executable]
                return browser
            passed_over = f" ({executable} is version {browser.version})"
            await browser.close()
        raise BrowserError(install_hint() + passed_over)

    async def give_back(self, browser: Browser, healthy: bool) -> None:
        if healthy and len(self._idle) < _IDLE_BROWSERS:
            self._idle.append(browser)
        else:
            with suppress(Exception):
                await asyncio.wait_for(browser.close(), 10)

    async def close(self) -> None:
        while self._idle:
            await self.give_back(self._idle.pop(), healthy=False)
        if self._playwright:
            with suppress(Exception):
                await self._playwright.stop()
        if self._refuser:
            self._refuser.close()
        self._playwright = self._refuser = None
