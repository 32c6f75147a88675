"""The HTTP API's list of tasks. docs/http.md is its reference."""

from typing import Any

from flask import Blueprint, request

from portalsim.arguments import check_split
from portalsim.tasks.catalog import Task, alias
from portalsim.world.errors import PortalsimError, unknown_name_message

from .api import MAX_NAME
from .scenario_cache import ScenarioCache

_PARAMETERS = ("pattern", "split", "names")
_NAMES = ("aliases", "ids")
_MAX_PATTERNS = 100


def _row(task: Task, by_id: bool) -> dict[str, Any]:
    """Describe a task. Unless `by_id`, nothing hints at its outcome, and so twins have the same row."""
    scenario = task.scenario
    is_named = by_id or scenario.generated  # A level says only how much work there is.
    row = {
        "task": task.id if is_named else alias(scenario),
        "workflow": scenario.workflow,
        "difficulty": task.difficulty if is_named else scenario.difficulty,
        "max_steps": task.max_steps,
        "split": task.split,
    }
    return row | ({"alias": alias(scenario), "title": scenario.title} if by_id else {})


def _single(name: str) -> str | None:
    if len(request.args.getlist(name)) > 1:
        raise PortalsimError(f"give {name} only once")
    return request.args.get(name)


def blueprint(scenario_cache: ScenarioCache) -> Blueprint:
    api = Blueprint("tasks", __name__)

    @api.get("/api/tasks")
    def list_tasks() -> dict[str, Any]:
        for name in request.args.keys() - set(_PARAMETERS):
            raise PortalsimError(unknown_name_message("parameter", name[:MAX_NAME], _PARAMETERS))
        split, names = check_split(_single("split")), _single("names") or _NAMES[0]
        if names not in _NAMES:
            raise PortalsimError(unknown_name_message("kind of names", names[:MAX_NAME], _NAMES))
        patterns = [pattern for given in request.args.getlist("pattern") for pattern in given.split(",")]
        if len(patterns) > _MAX_PATTERNS or any(len(pattern) > MAX_NAME for pattern in patterns):
            raise PortalsimError(f"there may be up to {_MAX_PATTERNS} patterns, of up to {MAX_NAME} characters each")
        tasks = [task for task in scenario_cache.select(patterns) if not split or task.split in (split, None)]
        rows = {row["task"]: row for row in (_row(task, names == "ids") for task in tasks)}
        return {"tasks": [rows[name] for name in sorted(rows)]}

    return api
