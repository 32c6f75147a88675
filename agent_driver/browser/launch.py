"""Launching browsers and pooling them. Each open episode has its own, so that a crash affects no other."""

import asyncio
import sys
from contextlib import suppress

from playwright.async_api import Error, Playwright, async_playwright

from . import BrowserError
from .connection import CommandFailed
from .devtools import Browser
from .find import MIN_VERSION, candidates, install_hint, shell_beside
from .playwright_browser import PlaywrightBrowser
from .shell import Shell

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


def _is_linux_shell(executable: str | None) -> bool:
    return sys.platform == "linux" and (executable is None or "shell" in executable.rpartition("/")[2])


def flags_for(executable: str | None) -> list[str]:
    """List the launch flags for an executable. Only a headless shell on Linux can be paced."""
    return FLAGS + PACING + _LOW_MEMORY if _is_linux_shell(executable) else FLAGS


class Pool:
    """Idle browsers, and the means to launch more. Nothing starts until the first browser is asked for."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._proxy_server: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._idle: list[Browser] = []
        self._launched: set[Browser] = set()
        """The browsers that have not been closed, whether idle or in use."""
        self._choices: list[str | None] | None = None
        self._own_shell: str | None = None
        """The path of Playwright's own headless shell, once it has been found."""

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
            await self.give_back(browser, healthy=False)
        async with self._starting:
            self._proxy_server = self._proxy_server or await asyncio.start_server(_refuse, "127.0.0.1", 0)
        why_skipped = ""
        for executable in self._choices or candidates():
            try:
                browser = await self._launch(executable)
            except Error as error:
                why_skipped = (
                    f" ({executable} did not start: {error.message.splitlines()[0]})" if executable else why_skipped
                )
                continue
            if int(browser.version.partition(".")[0]) >= MIN_VERSION:
                self._choices = [executable]
                self._launched.add(browser)
                return browser
            why_skipped = f" ({executable} is version {browser.version})"
            await browser.close()
        raise BrowserError(install_hint() + why_skipped)

    async def _launch(self, executable: str | None) -> Browser:
        """Launch a headless shell on Linux directly, and any other browser through Playwright."""
        flags = flags_for(executable)
        if _is_linux_shell(executable) and (path := executable or await self._find_own_shell()):
            confined = [f"--proxy-server={self.proxy}", "--proxy-bypass-list=<-loopback>"]
            with suppress(CommandFailed, TimeoutError):  # Playwright then tries it, and says why if that fails too.
                return await Shell.start(path, [*flags, *confined])
        async with self._starting:
            self._playwright = self._playwright or await async_playwright().start()
        return await PlaywrightBrowser.start(self._playwright, executable, flags, self.proxy)

    async def _find_own_shell(self) -> str | None:
        async with self._starting:
            if not self._own_shell and not self._playwright:
                async with async_playwright() as playwright:
                    self._own_shell = shell_beside(playwright.chromium.executable_path)
        return self._own_shell

    async def give_back(self, browser: Browser, healthy: bool) -> None:
        """Keep a healthy browser for reuse if there is room, and close any other."""
        if healthy and len(self._idle) < _MAX_IDLE_BROWSERS:
            self._idle.append(browser)
        else:
            self._launched.discard(browser)
            with suppress(Exception):
                await asyncio.wait_for(browser.close(), 10)

    async def close(self) -> None:
        self._idle.clear()
        await asyncio.gather(*(self.give_back(browser, healthy=False) for browser in self._launched))
        if self._playwright:
            with suppress(Exception):
                await self._playwright.stop()
        if self._proxy_server:
            self._proxy_server.close()
        self._playwright = self._proxy_server = None
