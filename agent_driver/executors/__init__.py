"""Executors, which carry out a reference solution: by pointer in a browser, by form posts with none, or by FHIR
calls."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

from portalsim.tasks.backlog.clerks import REFERENCE, Clerk
from portalsim.tasks.instance import BuiltInstance
from portalsim.tasks.playbooks.base import Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.fhir_calls import Calls
from portalsim.tasks.playbooks.intents import Intents
from portalsim.tasks.playbooks.rewording import reworded
from portalsim.world.errors import PortalsimError

T = TypeVar("T")


class Stuck(PortalsimError):
    """The solution cannot go on: the screen or the API does not offer what it wants next."""


def solution(built: BuiltInstance | None, clerk: Clerk = REFERENCE) -> Intents:
    """Yield the intents of an instance's reference solution, in its look's words. Send back in what each reads.

    For a backlog, they are those of `clerk` on the world's present day.
    """
    assert built is not None
    if built.instance.backlog:
        return reworded(built.world, clerk.work_a_day(built.world, built.instance.backlog, built.item_records))
    return reworded(built.world, _steps(built, lambda step, context: step.play(context)))


def api_solution(built: BuiltInstance | None) -> Calls:
    """Yield the FHIR calls of an instance's reference solution. The resource that each returns must be sent back in."""
    return _steps(built, lambda step, context: step.calls(context))


def _steps(
    built: BuiltInstance | None, do: Callable[[Step, SolutionContext], Generator[T, Any, None]]
) -> Generator[T, Any, None]:
    assert built is not None
    context = SolutionContext(built.world, built.records)
    for step in built.spec.steps:
        try:
            yield from do(step, context)
        except (PortalsimError, LookupError, RuntimeError, ValueError) as error:
            why = f": {error}" if isinstance(error, PortalsimError | ValueError) else "."
            raise Stuck(f"`{step.verb}` does not fit this case, or needs an earlier step{why}") from error
