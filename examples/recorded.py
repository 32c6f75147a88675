"""A stand-in for a model in the bridges' examples: the actions of the reference agent, recorded afresh."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

TASK, SEED = "dme-cgm-order/unsigned", 0


def reference_actions(task=TASK, seed=SEED):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-P", "-m", "portalsim", "run", task, "--seeds", str(seed), "--out", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        [steps] = Path(folder).rglob("steps.jsonl")
        return [json.loads(line)["action"] for line in steps.read_text("utf-8").splitlines()]
