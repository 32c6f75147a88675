"""The rows that `portalsim tasks list` prints.

Working them out imports the whole world and parses every scenario, so the built-in tasks' rows are cached on disk,
under a hash of all that they are made from. The catalogue is imported only when the cache cannot answer.
"""

import json
from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from portalsim.world import disk_cache
from portalsim.world.errors import PortalsimError

from .patterns import SCENARIO_FILE, matches
from .suites import Split

if TYPE_CHECKING:
    from .catalog import Task

_CACHE_NAME = "tasks"
_SOURCE_PACKAGES = ("agent_driver", "fixtures", "portals", "rules", "tasks", "verifiers", "world")
"""A row's fingerprint covers files in each of these."""
_LIBRARIES = ("pydantic", "pyyaml")
"""The libraries that parse a scenario."""


class TaskRow(TypedDict):
    """One task, as `portalsim tasks list --json` prints it."""

    id: str
    scenario: str
    alias: str
    variant: str
    workflow: str
    difficulty: str
    checks: int | None
    """How many checks are written for it, or None if the rules give them."""
    title: str
    max_steps: int
    split: Split | None
    fingerprint: str


def list_tasks(patterns: Sequence[str], split: Split | None = None) -> list[TaskRow]:
    """Return a row for each task that `catalog.select` gives for these patterns and this split."""
    if any(SCENARIO_FILE.fullmatch(pattern) for pattern in patterns):
        return _rows_from_catalog(patterns, split)
    key = _source_digest()
    cached = disk_cache.read(_CACHE_NAME, key)
    if cached and (rows := _select(json.loads(cached), patterns, split)):
        return rows
    rows = _rows_from_catalog(patterns, split)  # It also raises the error for a pattern that selects nothing.
    if not cached:
        _fill_cache(key)
    return rows


def _select(rows: list[TaskRow], patterns: Sequence[str], split: Split | None) -> list[TaskRow]:
    """Return the rows that the patterns select, in the patterns' order, or none if any pattern matches nothing."""
    chosen: dict[str, TaskRow] = {}
    for pattern in patterns:
        found = {row["id"]: row for row in rows if matches(pattern, row["id"], row["workflow"])}
        if not found:
            return []
        chosen |= found
    return [row for row in chosen.values() if None in (split, row["split"]) or split == row["split"]]


def _rows_from_catalog(patterns: Sequence[str], split: Split | None) -> list[TaskRow]:
    from . import catalog
    from .instance import validate_scenario

    chosen = catalog.select(patterns, split)
    for task in chosen:
        if task.scenario.problems:
            validate_scenario(task.scenario)
    return [_row(task) for task in chosen]


def _row(task: "Task") -> TaskRow:
    from .catalog import alias

    return TaskRow(
        id=task.id,
        scenario=task.scenario.id,
        alias=alias(task.scenario),
        variant=task.variant,
        workflow=task.scenario.workflow,
        difficulty=task.difficulty,
        checks=len(task.spec().checks) or None,
        title=task.scenario.title,
        max_steps=task.max_steps,
        split=task.split,
        fingerprint=task.fingerprint,
    )


def _fill_cache(key: str) -> None:
    """Store every built-in task's row, unless a scenario has a fault or a source was edited since `key` was taken."""
    from . import catalog

    try:
        rows = [_row(task) for task in catalog.every_task()]
    except PortalsimError:  # The fault is reported when that scenario is listed.
        return
    if not any(scenario.problems for scenario in catalog.scenarios().values()) and _source_digest() == key:
        disk_cache.write(_CACHE_NAME, key, json.dumps(rows).encode())


def _source_digest() -> str:
    """Return a hash of every source file's path and content. Paths count, since a scenario's id is its file's name."""
    digest = sha256(" ".join(map(version, _LIBRARIES)).encode())
    for package in _SOURCE_PACKAGES:
        spec = find_spec(f"portalsim.{package}")  # Importing a package could import the world.
        assert spec is not None
        root = Path(str(spec.origin)).parent
        for path in sorted(root.rglob("*")):
            if path.parent.name != "__pycache__" and path.is_file():
                content = path.read_bytes()
                digest.update(f"{package}/{path.relative_to(root)} {len(content)}\n".encode() + content)
    return digest.hexdigest()[:16]
