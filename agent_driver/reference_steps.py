"""Counting the steps of a task's reference solution, against which an episode's steps are measured."""

from contextlib import closing

from portalsim.portals.site import Site
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError

from .executors import solution
from .executors.forms import FormExecutor
from .fhir.solution import solution_actions

_COUNTS: dict[tuple[str, str, bool], int | None] = {}


def _count_on_screen(task: Task) -> int:
    built, site = build(task, 0), Site()
    with closing(built.world):
        executor = FormExecutor(site, site.mount(built.world))
        executor.play(solution(built))
    return executor.actions


def reference_steps(task: Task, by_api: bool = False) -> int | None:
    """Count the solution's steps on seed 0, leaving out scrolling, or return None if the solution does not work.

    Counting plays the whole solution with no browser, so the count is kept for the life of the process.
    """
    key = task.id, task.scenario.digest, by_api
    if key not in _COUNTS:
        try:
            _COUNTS[key] = (len(solution_actions(task, 0)) if by_api else _count_on_screen(task)) + 1  # And `done`.
        except PortalsimError:
            _COUNTS[key] = None
    return _COUNTS[key]
