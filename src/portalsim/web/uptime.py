"""When a server was last running, so that an attempt's time can leave out the time for which it was not."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from portalsim.runs.folder import set_aside, write_whole
from portalsim.runs.lines import DAMAGE

from .damage import say

_BEAT = 1
_ASLEEP = 10
"""A wait that overruns by this many seconds means that the machine slept, or that the process was suspended."""


class Uptime:
    """It writes the time to a file every second, so that it is known even of a server that was killed."""

    def __init__(self, path: Path) -> None:
        self._path, self._stop = path, threading.Event()
        self._thread: threading.Thread | None = None
        self.last_seen = 0.0
        """When the server before this one last ran, or 0 if that is not known."""
        try:
            if not math.isfinite(seen := float(path.read_bytes())):
                raise ValueError
            self.last_seen = seen
        except FileNotFoundError:
            pass
        except DAMAGE:
            say(f"{path} is damaged, and is kept as {set_aside(path)}. Attempts are timed up to their last save.")

    def start(self, needed: Callable[[], bool], slept: Callable[[float], None]) -> None:
        """Nothing is written while `needed` is false. `slept` is told the seconds that each sleep lasted."""

        def run() -> None:
            stopped = False
            while not stopped:
                before = time.time()
                stopped = self._stop.wait(_BEAT)
                with suppress(OSError):  # A full disk is reported by the next command that needs it.
                    if (overrun := time.time() - before - _BEAT) > _ASLEEP:
                        slept(overrun)
                    if needed():
                        write_whole(self._path, repr(time.time()).encode())

        self._thread = threading.Thread(target=run, name="portalsim-uptime", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()
