"""Counting the steps of a task's reference solution, against which an episode's steps are measured."""

import threading
from contextlib import closing

from portalsim.portals.site import Site
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError

from .executors import solution
from .executors.forms import FormExecutor
from .fhir.solution import solution_actions

_MAX_COUNTS = 4096
_COUNTS: dict[tuple[str, str, bool, int], int | None] = {}
_COUNTING = threading.Lock()


def _count_on_screen(task: Task, seed: int) -> int:
    built, site = build(task, seed), Site()
    with closing(built.world):
        executor = FormExecutor(site, site.mount(built.world))
        executor.play(solution(built))
    return executor.actions


def _count(task: Task, by_api: bool, seed: int) -> int | None:
    try:
        return (len(solution_actions(task, seed)) if by_api else _count_on_screen(task, seed)) + 1  # And `done`.
    except PortalsimError:
        return None


def reference_steps(task: Task, by_api: bool = False, seed: int = 0) -> int | None:
    """Count the solution's steps, leaving out scrolling, or return None if the solution does not work.

    Counting plays the whole solution with no browser. A written task is therefore counted once in a process, on seed 0.
    Only a generated task, whose solution differs by seed, is counted on `seed`, and once for all episodes of that seed.
    """
    seed = seed if task.scenario.generated else 0
    key = task.id, task.scenario.digest, by_api, seed
    with _COUNTING:
        if key not in _COUNTS:
            if len(_COUNTS) >= _MAX_COUNTS:
                del _COUNTS[next(iter(_COUNTS))]
            _COUNTS[key] = _count(task, by_api, seed)
        return _COUNTS[key]
