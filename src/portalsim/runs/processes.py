"""Ending a worker together with all that it started."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from typing import NoReturn

import psutil


@contextmanager
def interrupt_deferred() -> Iterator[None]:
    """Start workers inside this, so that a Ctrl-C while they load reaches only the parent."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it would unblock the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def follow_parent() -> None:
    """Leave Ctrl-C to the parent, so that it does not reach the browser first, and end when the parent does."""
    if hasattr(os, "setsid"):
        os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            leave(1)

        threading.Thread(target=follow, daemon=True).start()


def leave(code: int) -> NoReturn:
    """Exit now, whatever threads an agent has, and end the processes that it started.

    Playwright is spared: it closes its browsers and deletes their profiles when its pipe to this process breaks.
    """
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if "run-driver" not in child.cmdline():
                _kill([child, *child.children(recursive=True)])
    os._exit(code)


def descendants(process: BaseProcess) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(process.pid).children(recursive=True)
    return []


def end(process: BaseProcess, family: list[psutil.Process], grace: float) -> None:
    """From the parent. `family` is the worker's descendants, listed while it still lived."""
    process.join(grace)
    process.kill()
    process.join()
    _kill(psutil.wait_procs([each for each in family if _running(each)], timeout=1)[1])
    if hasattr(os, "killpg") and process.pid:
        with suppress(OSError):  # What a worker that died on its own had started is still in its group.
            os.killpg(process.pid, signal.SIGKILL)


def _running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
