"""Each bridge's example passes an episode."""

import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def recorded_once(tmp_path_factory):
    """A folder whose `recorded.py` gives the actions of `examples/recorded.py`, without recording them each time."""
    real, folder = runpy.run_path(str(ROOT / "examples/recorded.py")), tmp_path_factory.mktemp("examples")
    source = f"TASK, SEED = {real['TASK']!r}, {real['SEED']!r}\n"
    source += f"def reference_actions(): return {real['reference_actions']()!r}\n"
    (folder / "recorded.py").write_text(source, "utf-8")
    return folder


def test_an_episode_passes_in_the_gymnasium_example(recorded_once, tmp_path):
    """The example needs a new process, in which Gymnasium is imported before portalsim."""
    example = shutil.copy(ROOT / "examples/with_gymnasium.py", recorded_once)
    ran = subprocess.run([sys.executable, example], cwd=tmp_path, capture_output=True, text=True, timeout=280)
    assert ran.stdout.splitlines()[-1:] == ["passed 1.0"], ran.stderr


@pytest.mark.parametrize("bridge", ["mcp", "inspect"])
def test_an_episode_passes_in_each_other_example(bridge, recorded_once, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(recorded_once)
    printed = []
    names = {"print": lambda *values: printed.append(" ".join(map(str, values)))}
    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        thread.submit(runpy.run_path, str(ROOT / f"examples/with_{bridge}.py"), names).result()
    assert printed[-1:] == ["passed 1.0"]
