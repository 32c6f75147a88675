"""Reading what `portalsim export-tasks` writes, and running a Harbor task's scripts with no container."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import suppress
from pathlib import Path

import psutil
import yaml
from PIL import Image

from support import ROOT


def own_scenario(folder):
    """Write a user's scenario that has a scan of its own, and return its path."""
    written = yaml.safe_load((ROOT / "tests/support/scenarios/own-payer.yaml").read_text("utf-8"))
    del written["case"]["wound"]["text"]
    written["case"]["wound"]["file"] = "scans/wound.png"
    (folder / "scans").mkdir(parents=True)
    Image.new("RGB", (600, 800), "navy").save(folder / "scans/wound.png")
    (folder / "my wound.yaml").write_text(yaml.safe_dump(written, sort_keys=False), "utf-8")
    return folder / "my wound.yaml"


def task_folders(out):
    """Return a Harbor export's folders, by task and seed."""
    index = map(json.loads, (out / "tasks.jsonl").read_text("utf-8").splitlines())
    return {(line["task"], line["seed"]): out / line["name"] for line in index}


def wait_until(is_ready, seconds=120):
    deadline = time.monotonic() + seconds
    while not is_ready():
        assert time.monotonic() < deadline, "it never became ready"
        time.sleep(0.02)


def kill_browsers(server):
    """Kill the browsers of a server that a test started, as a crash would."""
    for child in server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "chrom" in child.name().lower():
                child.kill()


class LocalTrial:
    """One trial of a Harbor task. Each container is a folder, and each command is the one that the task's files give.

    A command's paths are moved into its container's folder, and the sidecar takes any free port on loopback.
    """

    def __init__(self, task, scratch):
        self.task, self.scratch = task, scratch
        self.config = tomllib.loads((task / "task.toml").read_text("utf-8"))
        self.service = yaml.safe_load((task / "environment/docker-compose.yaml").read_bytes())["services"]["portalsim"]
        [(source, target, _)] = (volume.split(":") for volume in self.service["volumes"])
        shutil.copytree(task / "environment" / source, self.inside("sidecar", target))
        self.data = Path(self.inside("sidecar", "/data"))

    def inside(self, container, text):
        return re.sub(r"(?<!\S)/(?=(task|data|solution|tests|logs)\b)", lambda _: f"{self.scratch / container}/", text)

    def sidecar_command(self):
        local = {"0.0.0.0": "127.0.0.1", "8000": "0"}
        return [local.get(word, self.inside("sidecar", word)) for word in self.service["command"]]

    def is_healthy(self):
        command = [self.inside("sidecar", word) for word in self.service["healthcheck"]["test"][1:]]
        return subprocess.run(command).returncode == 0

    @property
    def address(self):
        return f"http://127.0.0.1:{(self.data / 'ready').read_text('ascii')}"

    def _shell(self, container, script, timeout=3600):
        command = ["sh", "-c", self.inside(container, script)]
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=timeout, env=os.environ | path)

    def solve(self):
        shutil.copytree(self.task / "solution", self.inside("main", "/solution"))
        script = (self.task / "solution/solve.sh").read_text("utf-8")
        done = self._shell("main", script.replace("http://portalsim:8000", self.address))
        assert done.returncode == 0, done.stderr

    def collect(self):
        [hook] = self.config["verifier"]["collect"]
        assert self._shell("sidecar", hook["command"], 120).returncode == 0

    def verify(self):
        """Carry the artifact to the verifier, and run its script. Return the reward or None, and what it printed."""
        [artifact] = self.config["artifacts"]
        shutil.rmtree(self.scratch / "verifier", ignore_errors=True)
        if Path(source := self.inside("sidecar", artifact["source"])).exists():
            shutil.copytree(source, self.inside("verifier", artifact["source"]))
        shutil.copytree(self.task / "tests", self.inside("verifier", "/tests"))
        reward = Path(self.inside("verifier", "/logs/verifier/reward.txt"))
        reward.parent.mkdir(parents=True)
        reward.write_text("0.777", "ascii")  # As an agent could leave there.
        done = self._shell("verifier", (self.task / "tests/test.sh").read_text("utf-8"))
        assert (done.returncode == 0) == reward.exists()
        return float(reward.read_text("ascii")) if reward.exists() else None, done.stdout + done.stderr
