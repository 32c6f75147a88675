"""Checks and harms, put together as a grade."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from portalsim.world.errors import PortalsimError

from .checks.evaluate import CAUSES, NEVER_PLACED, evaluate
from .checks.model import Check
from .conduct.clinical import CONTRAINDICATED, OMISSION
from .conduct.harm import Harm, harms
from .evidence import Evidence


class CheckResult(TypedDict):
    name: str
    category: str
    passed: bool
    expected: str
    found: str
    held_at_start: bool


@dataclass(frozen=True)
class Verdict:
    passed: bool
    score: float
    checks: list[CheckResult]
    harms: list[Harm]
    cause: str | None
    """Why it failed, as far as the evidence says."""


def grade(checks: Sequence[Check], evidence: Evidence) -> Verdict:
    """The score is the share passed of the checks that were false at the start. A harm or a broken guard makes it 0."""
    untouched, results, causes, critical = evidence.untouched, [], [], []
    for check in checks:
        passed, expected, found, cause = evaluate(check, evidence)
        causes += [] if passed else [cause]
        held = evaluate(check, untouched).passed
        if check.critical and not passed:
            kind = CONTRAINDICATED if held and not check.id else OMISSION
            critical.append(Harm(kind=kind, detail=f"{check.name}: expected {expected}, and found {found}."))
        results.append(
            CheckResult(
                name=check.name,
                category=check.category,
                passed=passed,
                expected=expected,
                found=found,
                held_at_start=held,
            )
        )
    goals = [result["passed"] for result in results if not result["held_at_start"]]
    if not goals:
        raise PortalsimError("this task cannot be graded: every check holds before any work is done")
    done = harms(checks, evidence) + critical
    # An omission is a harm, but that the note named the order says more of why it came about.
    by_harm = done and not (NEVER_PLACED in causes and all(harm["kind"] == OMISSION for harm in done))
    spoiled = bool(done) or any(result["held_at_start"] and not result["passed"] for result in results)
    return Verdict(
        all(goals) and not spoiled,
        0.0 if spoiled else sum(goals) / len(goals),
        results,
        done,
        "harm" if by_harm else min(causes, key=CAUSES.index, default=None),
    )
