"""Recording when a server last ran, so that an attempt's time can leave out the time for which none did."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from portalsim.runs.folder import set_aside, write_atomically
from portalsim.runs.lines import DAMAGE_ERRORS

from .damage import warn

_INTERVAL = 1
_SLEEP_THRESHOLD = 10
"""A wait that overruns by this many seconds means that the machine slept, or that the process was suspended."""


class Uptime:
    """A thread that writes the time to a file every second, so that it is known even if the server is killed."""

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
        except DAMAGE_ERRORS:
            warn(f"{path} is damaged, and is kept as {set_aside(path)}. Attempts are timed up to their last save.")

    def start(self, needed: Callable[[], bool], on_sleep: Callable[[float], None]) -> None:
        """Start the thread. It writes only while `needed()`, and tells `on_sleep` the seconds of each sleep."""

        def run() -> None:
            stopped = False
            while not stopped:
                before = time.time()
                stopped = self._stop.wait(_INTERVAL)
                with suppress(OSError):  # A full disk is reported by the next command that needs it.
                    if (overrun := time.time() - before - _INTERVAL) > _SLEEP_THRESHOLD:
                        on_sleep(overrun)
                    if needed():
                        write_atomically(self._path, repr(time.time()).encode())

        self._thread = threading.Thread(target=run, name="portalsim-uptime", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()
