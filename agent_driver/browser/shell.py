"""A headless shell that the driver starts itself, and commands over a pipe.

Through Playwright, each command would also pass through a Node process, and each request of a page would be traced.
"""

import asyncio
import os
import signal
import socket
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from .connection import CommandFailed, Connection, Json, PipeSession
from .devtools import LOCALE, TIME_ZONE

_FLAGS = [
    "--headless",
    "--remote-debugging-pipe=cbor",
    "--no-startup-window",
    "--no-sandbox",  # It cannot start as root or in most containers, and the only pages are the portals.
    "--allow-pre-commit-input",
    "--disable-back-forward-cache",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-breakpad",
    "--disable-dev-shm-usage",  # A container's /dev/shm is often too small, and a temporary file is as fast.
    "--disable-field-trial-config",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",  # Or a fast run of pages would lose some of their addresses.
    "--disable-renderer-backgrounding",
    "--force-color-profile=srgb",
    "--mute-audio",
    "--password-store=basic",
]
"""The flags for running unattended, which Playwright gives to the browsers that it starts."""
_ON_PIPE = 'exec "$@" 3<&0 4<&0 </dev/null'
"""Chromium reads commands from file descriptor 3, and writes to 4."""
_FONTS = {"standard": "Times New Roman", "serif": "Times New Roman", "sansSerif": "Arial", "fixed": "Monospace"}
"""The fonts for text that the portals' own fonts lack. Under Playwright they are the same."""
_START_SECONDS = 180


class ShellPage:
    """A page of a headless shell."""

    def __init__(self, shell: "Shell", context: str, target: str, cdp: PipeSession) -> None:
        self._shell, self.context, self.target, self.cdp = shell, context, target, cdp

    async def goto(self, url: str) -> None:
        """Open an address, and wait for the page's `load` event."""
        if why := (await self.cdp.send("Page.navigate", {"url": url})).get("errorText"):
            raise CommandFailed(f"the page did not open: {why}")
        wait = "document.readyState === 'complete' || new Promise(resolve => addEventListener('load', resolve))"
        await self.cdp.send("Runtime.evaluate", {"expression": wait, "awaitPromise": True})

    def is_closed(self) -> bool:
        return self.cdp.ended.done()

    async def close(self) -> None:
        """Close the page's context."""
        await self._shell.close_context(self.context)
        self.cdp.end("the page has been closed")


class Shell:
    """A running headless shell. It ends when its pipe is closed, and so does not outlive this process."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process, self._connection = process, Connection()
        self._cdp = self._connection.browser
        self._pages: dict[str, ShellPage] = {}
        """The page of each context."""
        self.version = ""
        self._cdp.on("Target.targetCreated", self._close_popup)

    @classmethod
    async def start(cls, executable: str, flags: Sequence[str]) -> Self:
        """Start a headless shell. If it ends at once, raise `CommandFailed`."""
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                ["/bin/sh", "-c", _ON_PIPE, "sh", executable, *_FLAGS, *flags],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # It gets no Ctrl+C from the terminal, and can be ended with all its processes.
            )
        shell = cls(process)
        try:
            await asyncio.get_running_loop().create_unix_connection(lambda: shell._connection, sock=ours)
            async with asyncio.timeout(_START_SECONDS):
                shell.version = (await shell._cdp.send("Browser.getVersion"))["product"].partition("/")[2]
                await shell._cdp.send("Target.setDiscoverTargets", {"discover": True})
        except BaseException:
            await shell.close()
            raise
        return shell

    def is_connected(self) -> bool:
        return not self._cdp.ended.done()

    async def new_page(self, size: tuple[int, int], proxy: str, bypass: str) -> ShellPage:
        """Open a blank page in a new context."""
        context = await self._cdp.send("Target.createBrowserContext", {"proxyServer": proxy, "proxyBypassList": bypass})
        width, height = size
        _, target = await asyncio.gather(
            self._cdp.send("Browser.setDownloadBehavior", context | {"behavior": "deny"}),
            self._cdp.send("Target.createTarget", context | {"url": "about:blank", "width": width, "height": height}),
        )
        session = await self._cdp.send("Target.attachToTarget", target | {"flatten": True})
        cdp = self._connection.attach(session["sessionId"])
        page = ShellPage(self, context["browserContextId"], target["targetId"], cdp)
        self._pages[page.context] = page
        metrics = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        await asyncio.gather(
            cdp.send("Page.enable"),
            cdp.send("Page.setFontFamilies", {"fontFamilies": _FONTS}),
            cdp.send("Emulation.setDeviceMetricsOverride", metrics | {"deviceScaleFactor": 1, "mobile": False}),
            cdp.send("Emulation.setFocusEmulationEnabled", {"enabled": True}),
            cdp.send("Emulation.setLocaleOverride", {"locale": LOCALE}),
            cdp.send("Emulation.setTimezoneOverride", {"timezoneId": TIME_ZONE}),
        )
        return page

    def _close_popup(self, event: Json) -> None:
        new = event["targetInfo"]
        page = self._pages.get(new.get("browserContextId"))
        if page and new["type"] == "page" and new["targetId"] != page.target:
            self._connection.write(None, "Target.closeTarget", {"targetId": new["targetId"]})

    async def close_context(self, context: str) -> None:
        if self._pages.pop(context, None):
            await self._cdp.send("Target.disposeBrowserContext", {"browserContextId": context})

    async def close(self) -> None:
        """End the browser at once. It has no profile on disk, so nothing is left to tidy."""
        self._connection.close()
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        while self._process.poll() is None:  # No thread waits for it, since none can start while Python is exiting.
            await asyncio.sleep(0.002)
