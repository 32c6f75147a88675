"""A stand-in for a model in the bridges' examples, which replay the actions of the reference agent."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

TASK, SEED = "dme-cgm-order/unsigned", 0


def reference_actions(task=TASK, seed=SEED):
    """Run the reference agent on a task, and return the actions that it took."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-P", "-m", "portalsim", "run", task, "--seeds", str(seed), "--out", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        [steps] = Path(folder).rglob("steps.jsonl")
        return [json.loads(line)["action"] for line in steps.read_text("utf-8").splitlines()]
