import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.slow
@pytest.mark.parametrize("bridge", ["gymnasium", "mcp", "inspect"])
def test_an_episode_passes_in_each_example(bridge, tmp_path):
    command = [sys.executable, ROOT / f"examples/with_{bridge}.py"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=280)
    assert ran.stdout.splitlines()[-1:] == ["passed 1.0"], ran.stderr
