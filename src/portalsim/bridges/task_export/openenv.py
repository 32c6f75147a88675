"""Writes the package that `openenv validate`, `openenv build` and `openenv push` take."""

import json
from importlib.metadata import version
from pathlib import Path

from portalsim.agent_driver.conditions import Conditions
from portalsim.tasks import catalog
from portalsim.tasks.suites import Split

from .files import carry_task, render, write, write_project


def write_package(
    folder: Path,
    tasks: list[catalog.Task],
    own_files: dict[str, Path],
    split: Split | None,
    reward: str,
    conditions: Conditions,
    screen: tuple[int, int],
) -> None:
    """Write a package that serves these tasks. Its `settings.json` holds the arguments of `create_app`."""
    settings = {
        "tasks": [carry_task(task, own_files, folder / "server") for task in tasks],
        "split": split,
        "reward": reward,
        **{name: getattr(conditions, name) for name in ("prompt", "observe", "max_steps", "look")},
        "screen": screen,
        "max_sessions": 8,
    }
    write(folder / "server/settings.json", json.dumps(settings, indent=2) + "\n")
    values = {"version": version("portalsim"), "count": len(tasks), "split": split, "reward": reward}
    for path in ("openenv.yaml", "README.md", "__init__.py", "client.py", "server/__init__.py", "server/app.py"):
        write(folder / path, render(f"openenv/{path}", **values))
    is_by_api = conditions.for_task(tasks[0]).observe == "fhir"
    harmless = {"type": "fhir", "method": "GET", "path": "Task"} if is_by_api else {"type": "screenshot"}
    probe = {  # The episode that `openenv validate` plays in the image.
        "plan_schema_version": "1",
        "reset": {"episode_id": "probe", "seed": 0, "options": {"task": tasks[0].id}},
        "actions": [{"actions": harmless}, {"actions": {"type": "done"}}],
    }
    write(folder / "validation/runtime.json", json.dumps(probe, indent=2) + "\n")
    write_project(folder, "openenv")
