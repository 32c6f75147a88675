"""Starting and ending worker processes, so that none is left running and none gets a Ctrl-C meant for the parent."""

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
def defer_interrupt() -> Iterator[None]:
    """Block Ctrl-C while workers are started, so that one pressed while they load reaches only the parent."""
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
    """Make this worker ignore Ctrl-C, which would reach its browser first, and exit when its parent does."""
    if hasattr(os, "setsid"):
        os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            exit_with_children(1)

        threading.Thread(target=follow, daemon=True).start()


def exit_with_children(code: int) -> NoReturn:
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


def end_process(process: BaseProcess, family: list[psutil.Process], grace: float) -> None:
    """End a worker, after `grace` seconds to exit by itself, and then all that it started.

    The parent calls this. `family` is the worker's descendants, listed while it still lived.
    """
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
