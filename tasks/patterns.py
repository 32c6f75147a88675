"""The names by which a user picks tasks. This module works on names alone, and so loads no scenario.

A pattern is a task, a scenario or its alias, a workflow, a suite, a glob or a scenario file.
"""

import re
from fnmatch import fnmatchcase
from hashlib import sha256

from .suites import SUITES

SCENARIO_FILE = re.compile(r"(.+\.ya?ml)(?:/([\w-]+))?", re.I | re.S)
"""A pattern that names a file, and perhaps one variant of it: `mine.yaml` or `mine.yaml/covered`."""
GENERATED = "generated"
"""The suite of the generated tasks, and the start of their ids. Only a pattern that starts so selects them."""
BACKLOG = "backlog"
"""The suite and the scenario of the backlogs. Only a pattern that starts so selects them."""
DRAWN_FROM_SEEDS = (GENERATED, BACKLOG)


def normalize_pattern(pattern: str) -> str:
    return pattern.strip().lower()


def alias_suffix(scenario_id: str) -> str:
    """Return what follows the workflow's name in a scenario's alias, such as `-e6a2f1` in `appeal-e6a2f1`."""
    return f"-{sha256(scenario_id.encode()).hexdigest()[:6]}"


def _own_suite(scenario_id: str, workflow: str) -> str | None:
    """Return the suite that alone selects a scenario, if it is the built-in backlog or a generated one."""
    if scenario_id == workflow == BACKLOG:
        return BACKLOG
    return GENERATED if scenario_id == f"{GENERATED}-{workflow}" else None


def task_names(task_id: str, workflow: str) -> list[str]:
    """List the names that select a built-in task: its id, its scenario, its workflow and its suites.

    The suite `all` is the back office, and leaves out the clinical tasks.
    """
    scenario_id = task_id.partition("/")[0]
    if suite := _own_suite(scenario_id, workflow):
        return [task_id, scenario_id, suite]
    suites = [suite for suite, members in SUITES.items() if scenario_id in members]
    return [task_id, scenario_id, workflow, *["all"] * (workflow not in ("clinical", BACKLOG)), *suites]


def matches(pattern: str, task_id: str, workflow: str) -> bool:
    """Whether a pattern selects a built-in task, as one of its names, as its scenario's alias or as a glob."""
    pattern, scenario_id = normalize_pattern(pattern), task_id.partition("/")[0]
    if (suite := _own_suite(scenario_id, workflow)) and not pattern.startswith(suite):
        return False
    names = [*task_names(task_id, workflow), workflow + alias_suffix(scenario_id)]
    return pattern in names or fnmatchcase(task_id, pattern) or fnmatchcase(scenario_id, pattern)
