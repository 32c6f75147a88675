import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import portalsim

from support import Office
from support.fhir import Ward

# Many tests start portalsim anew, and would each compile all of it if bytecode could not be cached.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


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
    ward = Ward()
    yield ward
    ward.attempt.close()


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
