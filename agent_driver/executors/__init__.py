"""Executors, which carry out a reference solution: by pointer in a browser, by form posts with none, or by FHIR
calls."""

from collections.abc import Callable, Generator, Iterable
from functools import partial
from typing import Any, TypeVar

from portalsim.tasks.backlog.clerks import REFERENCE, Clerk
from portalsim.tasks.backlog.explaining import ExplainingClerk
from portalsim.tasks.derived import work_on
from portalsim.tasks.instance import BuiltInstance
from portalsim.tasks.playbooks.base import Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.fhir_calls import Calls
from portalsim.tasks.playbooks.intents import Intents
from portalsim.tasks.playbooks.rewording import reworded
from portalsim.tasks.reasons import Listener, Reasons, TaskExplainer, disposition_for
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
    return reworded(built.world, _in_turn(built, [(step, step.play) for step in built.spec.steps]))


def explained_solution(built: BuiltInstance, listener: Listener) -> Intents:
    """Yield what `solution` does, with the reading that its reasons take, and tell those reasons to `listener`."""
    if built.case is None:
        return solution(built, ExplainingClerk.heard_by(listener))
    steps, ruled_on = built.spec.steps, {each.item for each in built.instance.explanations}
    works = work_on(built.case, [name for name, record in built.records.items() if record.id in ruled_on])
    explainer = TaskExplainer([Reasons(work, disposition_for(work, steps), listener) for work in works])
    return reworded(built.world, _in_turn(built, [(step, partial(explainer.play, step)) for step in steps]))


def api_solution(built: BuiltInstance | None) -> Calls:
    """Yield the FHIR calls of an instance's reference solution. The resource that each returns must be sent back in."""
    assert built is not None
    return _in_turn(built, [(step, step.calls) for step in built.spec.steps])


def _in_turn(
    built: BuiltInstance, plays: Iterable[tuple[Step, Callable[[SolutionContext], Generator[T, Any, None]]]]
) -> Generator[T, Any, None]:
    """Carry out some steps, each by the function that comes with it, and name the step in any error."""
    context = SolutionContext(built.world, built.records)
    for step, play in plays:
        try:
            yield from play(context)
        except (PortalsimError, LookupError, RuntimeError, ValueError) as error:
            why = f": {error}" if isinstance(error, PortalsimError | ValueError) else "."
            raise Stuck(f"`{step.verb}` does not fit this case, or needs an earlier step{why}") from error
