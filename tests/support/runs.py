"""Agents that spend, and the processes of a run."""

from contextlib import suppress

import psutil

SHORT = "therapy-decision/approved-in-full"


def alive(processes):
    """Those that do not end by themselves."""
    running = psutil.wait_procs(processes, timeout=20, callback=None)[1] if any(map(_runs, processes)) else []
    return [each for each in running if _runs(each)]


def _runs(process):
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
