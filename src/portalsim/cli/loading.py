"""The conditions under which a command imports its modules: quickly, and with Ctrl-C ending it at once."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """Wrap a slow import that leaves nothing to clean up if it is interrupted."""
    with _exit_at_once_on_interrupt(), _garbage_collection_paused():
        yield


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """Spare the collector from scanning what is imported, now and at exit, which is about a fifth of a start."""
    was_enabled, modules = gc.isenabled(), len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > modules:
            gc.freeze()
        if was_enabled:
            gc.enable()


@contextmanager
def _exit_at_once_on_interrupt() -> Iterator[None]:
    """Make Ctrl-C exit with code 130 and no clean-up. Some libraries turn it into another error while they load."""
    in_main_thread = threading.current_thread() is threading.main_thread()  # No other thread may set a handler.
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
