"""Helpers for tests of runs: a run's processes, and an agent that spends."""

from contextlib import suppress

import psutil

SHORT = "therapy-decision/approved-in-full"
"""A task with a short solution."""


def alive(processes):
    """List the processes that do not end by themselves within 20 seconds."""
    running = psutil.wait_procs(processes, timeout=20)[1] if any(map(is_running, processes)) else []
    return [each for each in running if is_running(each)]


def is_running(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def kill(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


SPENDS = """
import portalsim

class Spends:
    def act(self, seen):
        return portalsim.Turn({"type": "done" if seen.step == 2 else "wait"}, tokens={"input": 100_000, "output": 4000})
"""
