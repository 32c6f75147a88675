import gc
import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from subprocess import CompletedProcess

import pytest
from hypothesis import HealthCheck, settings

import portalsim
from portalsim.cli.commands import run_command

from support import ROOT, Office
from support.fhir import FhirOffice

# Many tests start portalsim anew, and would each compile all of it if bytecode could not be cached.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
QUICK_TIER = ("world", "rules", "fixtures", "verifiers", "workflows")
"""The folders that `--quick` runs. It leaves out `world/documents`, whose tests draw and compare pages."""


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the quick tier, which needs no browser")


def pytest_configure(config):
    if config.getoption("quick"):
        os.environ["PORTALSIM_BROWSER"] = "the-quick-tier-has-no-browser"


def pytest_ignore_collect(collection_path, config):
    if config.getoption("quick") and collection_path.name.startswith("test_"):
        parts = collection_path.relative_to(ROOT / "tests").parts
        return parts[0] not in QUICK_TIER or "documents" in parts or None
    return None


def pytest_collection_finish():
    gc.freeze()  # The collector would otherwise walk every imported module again and again.
    gc.set_threshold(50_000)  # Parsed pages are many small objects, which the default would scan as often.


@pytest.fixture(scope="session")
def sim():
    with portalsim.Simulator() as simulator:
        yield simulator


@pytest.fixture
def office():
    """Opens a task with no browser: `office("lumbar-mri/criteria-met", seed=0)`."""
    opened = []

    def open_task(task, seed=0):
        opened.append(Office(task, seed))
        return opened[-1]

    yield open_task
    for each in opened:
        each.attempt.close()


@pytest.fixture
def fresh():
    """A clinical attempt of its own, to work over FHIR."""
    ehr = FhirOffice()
    yield ehr
    ehr.attempt.close()


@pytest.fixture(scope="session")
def chromium_path():
    probe = [sys.executable, "-P", "-m", "portalsim.agent_driver.browser"]
    return subprocess.run(probe, capture_output=True, text=True, check=True).stdout.strip() or None


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, chromium_path):
    return {**browser_type_launch_args, "executable_path": chromium_path}


@pytest.fixture
def cli(tmp_path):
    """Runs `portalsim` in an empty folder."""

    def run(*arguments, **options):
        command = [sys.executable, "-P", "-m", "portalsim", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=280, **options)

    return run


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
