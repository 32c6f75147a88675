"""Helpers for tests of runs: the command in this process, a run's processes, and an agent that spends."""

import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import CompletedProcess

import psutil
import pytest

from portalsim.cli.commands import run_command

SHORT = "therapy-decision/approved-in-full"
"""A task with a short solution."""


@pytest.fixture
def inline_cli(tmp_path, capfd):
    """Like `cli`, but in this process, which has already imported portalsim. Its workers' output is captured too."""

    def run(*arguments):
        capfd.readouterr()
        # It runs on a thread of its own, since pytest-playwright may have a loop running on this one.
        with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as thread:
            patch.chdir(tmp_path)
            patch.setattr(sys, "argv", ["portalsim", *map(str, arguments)])
            patch.setattr(sys, "path", list(sys.path))
            patch.setattr(logging.getLogger("portalsim"), "handlers", [])
            with pytest.raises(SystemExit) as stopped:
                thread.submit(run_command).result()
        return CompletedProcess(arguments, stopped.value.code or 0, *capfd.readouterr())

    return run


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
