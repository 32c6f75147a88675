"""Writes tasks as a Harbor dataset: a folder for each instance, and one from which their sidecar's image is built."""

import json
import re
import secrets
from contextlib import closing
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal

from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation
from portalsim.agent_driver.guides import guide_for
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.backlog import desk_of
from portalsim.world.errors import PortalsimError

from .. import computer
from ..harbor import trial
from .files import carry_task, render, write, write_project

INDEX_FILE = "tasks.jsonl"
_PORT = 8000
_ADDRESS = f"http://portalsim:{_PORT}"
_SECONDS_PER_STEP = 60
"""The agent's time limit for each step of its budget. It is loose, so that the budget is what ends an episode."""
_IMAGE_NAME = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9._/:@-]*")


@dataclass(frozen=True)
class HarborExport:
    """The settings that all of an export's tasks share."""

    conditions: Conditions
    screen: tuple[int, int]
    reward: Literal["score", "pass"]
    browser: Literal["portalsim", "external"]
    image: str | None
    """The image that sidecars run. With none, each trial builds it from the export's folder `image`."""
    own_files: dict[str, Path]

    def __post_init__(self) -> None:
        if self.image is not None and not _IMAGE_NAME.fullmatch(self.image):
            raise PortalsimError(f"{self.image!r} is not an image's name, such as registry.example/portalsim:1")

    def write(self, folder: Path, tasks: list[catalog.Task], seeds: list[int]) -> None:
        """Write a Harbor task for each task and seed, an index of them, and the sidecar's image."""
        index = []
        for task in tasks:
            for seed in seeds:
                name = _folder_name(task)
                self._write_task(folder / name, task, seed)
                index.append(json.dumps({"name": name, "task": task.id, "seed": seed}) + "\n")
        write(folder / INDEX_FILE, "".join(index))
        write_project(folder / "image", "mcp")

    def _write_task(self, folder: Path, task: catalog.Task, seed: int) -> None:
        conditions, key = self.conditions.for_task(task), secrets.token_urlsafe(32)
        seen = _first_observation(task, seed, conditions)
        identity = {"task": task.id, "seed": seed, "fingerprint": task.fingerprint}
        values = {
            "name": folder.name,
            "identity": identity,
            "seen": seen,
            "external": self.browser == "external",
            "rules": computer.system_prompt(seen, conditions),
            "difficulty": task.difficulty,
            "timeout": _SECONDS_PER_STEP * seen.max_steps,
            "image": self.image,
            "address": _ADDRESS,
            "port": _PORT,
            "trial": trial,
        }
        for path in (
            "task.toml",
            "instruction.md",
            "environment/Dockerfile",
            "environment/docker-compose.yaml",
            "solution/solve.sh",
            "tests/Dockerfile",
            "tests/test.sh",
        ):
            write(folder / path, render(f"harbor/{path}", **values))
        write(folder / "environment/.dockerignore", "# The agent's image must get no file of the sidecar's.\n*\n")
        settings = trial.TrialSettings(
            task=carry_task(task, self.own_files, folder / "environment/sidecar"),
            seed=seed,
            fingerprint=task.fingerprint,
            conditions=conditions,
            screen=self.screen,
            browser=self.browser,
            solution_key_hash=trial.hash_key(key),
        )
        write(folder / "environment/sidecar" / trial.SETTINGS_FILE, settings.model_dump_json(indent=2) + "\n")
        write(folder / "solution/key", f"{key}\n")
        write(folder / "tests/expected.json", json.dumps(identity | {"reward": self.reward}, indent=2) + "\n")
        for path in ("solution/solve.py", "tests/verify.py"):
            write(folder / path, (files(trial.__package__) / Path(path).name).read_bytes())


def _folder_name(task: catalog.Task) -> str:
    """Name a task's folder. An agent can find that name in its container, so no variant can be worked out from it."""
    stem = task.id.replace("/", "-") if task.scenario.generated else catalog.alias(task.scenario)
    return f"{re.sub(r'[^a-zA-Z0-9]+', '-', stem).strip('-') or 'task'}-{secrets.token_hex(6)}"


def _first_observation(task: catalog.Task, seed: int, conditions: Conditions) -> Observation:
    """Build an instance, and return what its episode would first tell an agent, without a screen."""
    built = build(task, seed, look=conditions.look)
    with closing(built.world):
        instance, desk = built.instance, desk_of(built.world)
        return Observation(
            goal=instance.goal,
            screenshot=b"",
            step=0,
            max_steps=conditions.max_steps or instance.max_steps,
            done=False,
            guide=guide_for(conditions.prompt, built, conditions.observe == "fhir"),
            observe=str(conditions.observe),
            workflow=instance.workflow,
            day=desk.day if desk else None,
            days=len(desk.days) if desk else None,
        )
