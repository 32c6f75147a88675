"""Comparing a written task with the office's rules both ways, so that each is a witness for the other."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from portalsim.fixtures.records.record import ItemRecord
from portalsim.rules.queues import is_due
from portalsim.tasks.derived.names import Work
from portalsim.tasks.derived.steps import steps_for
from portalsim.tasks.instance import BuiltInstance
from portalsim.verifiers.evidence import Evidence
from portalsim.world.store import World

from .agreement import agreement, worked_items
from .final_state import describe_failure
from .reference_run import ReferenceRun


def _derived_solutions(works: list[Work], by_fax: bool) -> Iterator[list[Any]]:
    """Yield a solution for each acceptable disposition. With `by_fax`, the goal says to fax a dispute."""
    for number in range(max(len(each.dispositions) for each in works)):
        chosen = (replace(each, dispositions=each.dispositions[number:] or each.dispositions) for each in works)
        steps = [step for work in chosen for step in steps_for(work)]
        yield [{"fax.dispute": step["payer.dispute"]} if by_fax and "payer.dispute" in step else step for step in steps]


def _why_failed(built: BuiltInstance, solution: list[Any]) -> str:
    """Play another solution on an instance. Say why it does not pass, or return ""."""
    run = ReferenceRun(replace(built, spec=replace(built.spec, solution=solution)))
    with closing(run.play(log_screens=False)) as final:
        return _failure(run, final)


def _failure(run: ReferenceRun, final: World) -> str:
    """Say why a solution that was played does not pass, or return ""."""
    verdict = run.grade(final)
    return run.stuck or ("" if verdict.passed else describe_failure(verdict.checks, verdict.harms))


def _queue_differences(built: BuiltInstance, works: list[Work]) -> Iterator[str]:
    """Yield each item of a task about what is due that is worked and not due, or due and not worked."""
    worked = {each.name for each in works}
    for name, record in built.records.items() if " that is due " in built.instance.goal else ():
        if isinstance(record, ItemRecord) and record.id in built.instance.items:
            due = is_due(built.world, built.world.get(type(record.row), record.id), built.world.today)
            if due != (name in worked):
                yield f"`{name}` is {'due and not worked' if due else 'worked and not due'}."


def differences(built: BuiltInstance) -> Iterator[str]:
    """Yield each way in which a written task and the rules differ.

    The task's solution must pass its own checks and those that the rules give. Each solution that they give must pass
    the task's.
    """
    run = ReferenceRun(built)
    with closing(run.play(log_screens=False)) as final:
        evidence, own = run.evidence(final), _failure(run, final)
        works, (contradictions, remarks) = worked_items(built, evidence), agreement(built, evidence)
    if own:
        yield f"The task's own solution does not pass. {own}"
    yield from (*contradictions, *remarks, *_queue_differences(built, works))
    if not works:
        yield "The solution works no item."
    if remarks or not works:
        return
    for solution in _derived_solutions(works, any("fax.dispute" in step for step in built.spec.solution)):
        if solution != built.spec.solution and (why := _why_failed(built, solution)):
            yield f"The solution that the rules give does not pass. {why}"


def failed_alternatives(built: BuiltInstance, evidence: Evidence) -> Iterator[str]:
    """Yield a sentence for each other acceptable disposition that fails a task whose solution the rules gave."""
    works = worked_items(built, evidence) if built.spec.expect else []
    if any(len(each.dispositions) > 1 for each in works):
        first, *others = _derived_solutions(works, by_fax=False)
        for solution in others if first == built.spec.solution else ():
            if why := _why_failed(built, solution):
                yield f"The handbook allows another outcome, which does not pass. {why}"
