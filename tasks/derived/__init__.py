"""Deriving a task's solution, checks and explanations from the office's rules, given only its case."""

from dataclasses import replace
from typing import Any

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import ItemRecord
from portalsim.rules import decide
from portalsim.rules.base import OUTCOMES
from portalsim.world.errors import unknown_name_message
from portalsim.world.schema import HoldReason

from ..checks.written import WrittenCheck
from ..spec import ANY_OUTCOME, ONLY_ITEM, TaskSpec
from .checks import checks_for, untouched_checks
from .names import Work, names_by_id
from .steps import steps_for

LEAVE = "leave"
"""The outcome of an item that the goal says to leave as it is."""


def work_on(case: CaseBuilder, names: list[str]) -> list[Work]:
    """Decide the work items or faxes of these names."""
    by_id, patients = names_by_id(case), [case.records[name].patient_id for name in names]
    return [
        Work(case, name, decide(case.tx, case.records[name].id), by_id, len(names) > 1, patients.count(patient) > 1)
        for name, patient in zip(names, patients, strict=True)
    ]


def _expected_by_name(case: CaseBuilder, spec: TaskSpec) -> dict[str, str]:
    """Return the outcome that the author expects of each item, by its name."""
    if ONLY_ITEM in spec.expect:
        items = [name for name, record in case.records.items() if record.stands_alone]
        if len(items) != 1:
            raise CaseError(f"say which work item has which outcome, as in `{{{(items or ['mri'])[0]}: request}}`")
        return {items[0]: spec.expect[ONLY_ITEM]}
    known = [name for name, record in case.records.items() if isinstance(record, ItemRecord) or record.kind == "fax"]
    for name in spec.expect.keys() - set(known):
        raise CaseError(unknown_name_message("work item", name, known), name)
    return dict(spec.expect)


def _check_outcome(work: Work, expected: str) -> None:
    """Raise unless the rules give the item the outcome that its author expects."""
    holds = [f"hold {each.id}" for each in work.case.tx.find(HoldReason)] if expected.startswith("hold") else []
    if expected not in (ANY_OUTCOME, *OUTCOMES, *holds):
        raise CaseError(unknown_name_message("outcome", expected, [*OUTCOMES, *holds, LEAVE]))
    if not work.dispositions:
        raise CaseError(
            f"no rule of the handbook applies to `{work.name}`; add an `is: rule`, or write `solution` and `checks`"
        )
    outcomes = [each.outcome for each in work.dispositions]
    if expected not in (ANY_OUTCOME, *outcomes, outcomes[0].partition(" ")[0]):
        raise CaseError(
            f"by the handbook, the outcome of `{work.name}` is `{outcomes[0]}`, and not `{expected}`. {work.findings}"
        )


def completed(spec: TaskSpec, case: CaseBuilder) -> TaskSpec:
    """Return a spec with the solution and the checks that it leaves out. Raise if the rules disagree with `expect`."""
    expected = _expected_by_name(case, spec)
    works = work_on(case, list(expected))
    solution, checks = list[Any](), list[WrittenCheck]()
    for work in works:
        if expected[work.name] == LEAVE:
            checks += untouched_checks(work)
            continue
        try:
            _check_outcome(work, expected[work.name])
        except CaseError as error:
            raise error.under(*[work.name] * (work.name in spec.expect)) from None
        expected[work.name] = work.dispositions[0].outcome
        solution += [] if spec.solution else steps_for(work)
        checks += [] if spec.checks else checks_for(work)
    if not (spec.solution or solution):
        raise CaseError("every item is to be left as it is, so there is nothing to do")
    return replace(spec, solution=spec.solution or solution, checks=spec.checks or checks, expect=expected)
