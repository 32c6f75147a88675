"""How many steps a task's reference solution takes, for an episode to be measured against."""

from contextlib import closing

from portalsim.portals.site import Site
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError

from .executors import solution
from .executors.forms import FormExecutor
from .fhir.solution import rehearse

_KNOWN: dict[tuple[str, str, bool], int | None] = {}


def _on_screen(task: Task) -> int:
    built, site = build(task, 0), Site()
    with closing(built.world):
        executor = FormExecutor(site, site.mount(built.world))
        executor.play(solution(built))
    return executor.actions


def reference_steps(task: Task, by_api: bool = False) -> int | None:
    """On seed 0, leaving out scrolling. None if the solution does not work. It is counted once in a process."""
    key = task.id, task.scenario.digest, by_api
    if key not in _KNOWN:
        try:
            _KNOWN[key] = (len(rehearse(task, 0)) if by_api else _on_screen(task)) + 1  # And `done`.
        except PortalsimError:
            _KNOWN[key] = None
    return _KNOWN[key]
