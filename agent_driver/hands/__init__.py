"""Ways to carry out a playbook: by pointer in the real browser, by form posts with none, and by FHIR calls."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

from portalsim.tasks.instance import Built
from portalsim.tasks.playbooks import Desk, Step
from portalsim.tasks.playbooks.intents import Play
from portalsim.tasks.playbooks.moves import Calls
from portalsim.world.errors import PortalsimError

T = TypeVar("T")


class Stuck(PortalsimError):
    """The screen does not offer what the solution wants next."""


def solution(built: Built | None) -> Play:
    return _steps(built, lambda step, desk: step.play(desk))


def api_solution(built: Built | None) -> Calls:
    return _steps(built, lambda step, desk: step.calls(desk))


def _steps(built: Built | None, do: Callable[[Step, Desk], Generator[T, Any, None]]) -> Generator[T, Any, None]:
    assert built is not None
    desk = Desk(built.world, built.records)
    for step in built.task.scenario.solution_of(built.task.variant):
        try:
            yield from do(step, desk)
        except (PortalsimError, LookupError, RuntimeError, ValueError) as error:
            raise Stuck(f"`{step.verb}` does not fit this case, or needs an earlier step: {error!r}") from error
