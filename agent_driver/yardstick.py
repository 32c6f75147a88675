"""How many steps a task's reference solution takes, for an episode to be measured against."""

from contextlib import closing

from portalsim.portals.site import Site
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError

from .hands import api_solution, solution
from .hands.api import Api
from .hands.forms import Forms

_KNOWN: dict[tuple[str, str, bool], int | None] = {}


def reference_steps(task: Task, by_api: bool = False) -> int | None:
    """On seed 0, leaving out scrolling. None if the solution does not work. It is counted once in a process."""
    key = task.id, task.scenario.digest, by_api
    if key not in _KNOWN:
        try:
            built, site = build(task, 0), Site()
            with closing(built.world):
                hands = (Api if by_api else Forms)(site, site.mount(built.world))
                if isinstance(hands, Api):
                    hands.play(api_solution(built))
                else:
                    hands.play(solution(built))
            _KNOWN[key] = hands.actions + 1  # And `done`.
        except PortalsimError:
            _KNOWN[key] = None
    return _KNOWN[key]
