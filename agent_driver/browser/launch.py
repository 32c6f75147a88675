"""Launching browsers and pooling them. Each open episode has its own, so that a crash affects no other."""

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
    # The first feature would delay a click's work until the next frame. The list replaces Playwright's own.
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
"""The flags with which a headless shell draws one whole frame when it is asked to, and none otherwise."""
_LOW_MEMORY = [
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--no-unsandboxed-zygote",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--js-flags=--optimize-for-size",
]
"""The flags that save memory: three processes fewer, no emulated graphics card (unused), and a smaller heap."""
_MAX_IDLE_BROWSERS = 4


async def _refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Answer any request to the proxy with a 403."""
    with suppress(OSError, TimeoutError):
        await asyncio.wait_for(reader.read(65_536), 5)
        writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
    writer.close()


def flags_for(executable: str | None) -> list[str]:
    """List the launch flags for an executable. Only a headless shell on Linux can be paced."""
    can_be_paced = sys.platform == "linux" and (executable is None or "shell" in executable.rpartition("/")[2])
    return FLAGS + PACING + _LOW_MEMORY if can_be_paced else FLAGS


class Pool:
    """Idle browsers, and the means to launch more. Nothing starts until the first browser is asked for."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._proxy_server: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._idle: list[Browser] = []
        self._choices: list[str | None] | None = None

    @property
    def executable(self) -> str | None:
        """The path of the browser that was launched. None is Playwright's own."""
        return self._choices[0] if self._choices else None

    @property
    def proxy(self) -> str:
        """The address of a proxy that refuses everything. Each episode bypasses it for its own portals alone."""
        assert self._proxy_server is not None
        return f"http://127.0.0.1:{self._proxy_server.sockets[0].getsockname()[1]}"

    async def take(self) -> Browser:
        """Return an idle browser, or launch the first candidate that starts and is new enough."""
        while self._idle:
            if (browser := self._idle.pop()).is_connected():
                return browser
        async with self._starting:
            if self._playwright is None:
                self._proxy_server = await asyncio.start_server(_refuse, "127.0.0.1", 0)
                self._playwright = await async_playwright().start()
        why_skipped = ""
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
                why_skipped = (
                    f" ({executable} did not start: {error.message.splitlines()[0]})" if executable else why_skipped
                )
                continue
            if int(browser.version.partition(".")[0]) >= MIN_VERSION:
                self._choices = [executable]
                return browser
            why_skipped = f" ({executable} is version {browser.version})"
            await browser.close()
        raise BrowserError(install_hint() + why_skipped)

    async def give_back(self, browser: Browser, healthy: bool) -> None:
        """Keep a healthy browser for reuse if there is room, and close any other."""
        if healthy and len(self._idle) < _MAX_IDLE_BROWSERS:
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
        if self._proxy_server:
            self._proxy_server.close()
        self._playwright = self._proxy_server = None
