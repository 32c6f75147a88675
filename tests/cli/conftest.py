import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from subprocess import CompletedProcess

import pytest

from portalsim.cli.commands import run_command


@pytest.fixture
def cli_in_process(tmp_path, monkeypatch, capfd):
    """Like `cli`, but it starts no process for the command itself. A run's workers are still processes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # Loading an agent adds its folder.

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["portalsim", *map(str, arguments)])
        monkeypatch.setattr(logging.getLogger("portalsim"), "handlers", [])
        capfd.readouterr()
        with ThreadPoolExecutor(1) as thread, pytest.raises(SystemExit) as stopped:
            thread.submit(run_command).result()  # Playwright's fixtures may have a loop running on this thread.
        return CompletedProcess(sys.argv, stopped.value.code or 0, *capfd.readouterr())

    return run
