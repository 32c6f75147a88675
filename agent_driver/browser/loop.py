"""The event loop that browsers live on.

Playwright starts a subprocess, which a selector loop cannot do on Windows, and Jupyter runs one there. Browsers then
get a loop on a thread of their own. Anywhere else they share the caller's.
"""

import asyncio
import os
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on a loop, which may be another thread's, and await its result."""
    if loop is asyncio.get_running_loop():
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


async def _starts_subprocesses(loop: asyncio.AbstractEventLoop) -> bool:
    try:
        with suppress(OSError):  # The null device is no program, so nothing is started.
            await loop.subprocess_exec(asyncio.SubprocessProtocol, os.devnull)
    except NotImplementedError:
        return False
    return True


class BrowserLoop:
    """The loop for one driver's browsers, chosen when it is first asked for."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: threading.Thread | None = None
        self._choosing = asyncio.Lock()

    async def get(self) -> asyncio.AbstractEventLoop:
        async with self._choosing:
            if self._loop is None:
                loop = asyncio.get_running_loop()
                if not await _starts_subprocesses(loop):
                    # By its class, since `new_event_loop` would follow the policy that Jupyter has set.
                    loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)()
                    self._thread = threading.Thread(target=loop.run_forever, name="portalsim-browsers", daemon=True)
                    self._thread.start()
                self._loop = loop
            return self._loop

    async def close(self) -> None:
        if self._loop and self._thread:
            self._loop.call_soon_threadsafe(self._loop.stop)
            await asyncio.to_thread(self._thread.join)
            self._loop.close()
        self._loop = self._thread = None
