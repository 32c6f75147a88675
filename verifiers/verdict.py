"""The grade of an episode: its checks' results, its harms, its score and the cause of a failure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from portalsim.world.errors import PortalsimError

from .causes import CAUSES, NEVER_PLACED, VALUE_LOST
from .checks.evaluate import Evaluation, evaluate
from .checks.model import Check, is_retired
from .conduct.harm import Harm, harms
from .evidence import Evidence
from .score import score
from .workflows.clinical.harms import CONTRAINDICATED, OMISSION


class CheckResult(TypedDict):
    """One check's outcome, as a result stores it."""

    name: str
    category: str
    passed: bool
    expected: str
    found: str
    held_at_start: bool


@dataclass(frozen=True)
class Verdict:
    """The grade of one episode."""

    passed: bool
    score: float
    checks: list[CheckResult]
    harms: list[Harm]
    cause: str | None
    """Why the episode failed, as far as the evidence says: one of `CAUSES`, or "harm". None if it passed."""


def _with_stored_result(check: Check, stored: CheckResult, now: Evaluation) -> Evaluation:
    """Keep what an earlier release found by reading prose: a retired check's result, or that a note named an order."""
    kept = stored["passed"], stored["expected"], stored["found"]
    if check.mode == "placed" or (not now.passed and "though the note names it" in stored["found"]):
        return Evaluation(*kept, NEVER_PLACED)
    return Evaluation(*kept, VALUE_LOST if now.passed else now.cause) if is_retired(check) else now


def held_at_start(checks: Sequence[Check], evidence: Evidence) -> list[bool]:
    """List, for each check, whether it holds before any work is done."""
    at_start = evidence.at_start
    return [evaluate(check, at_start).passed for check in checks]


def grade(
    checks: Sequence[Check], evidence: Evidence, stored: Sequence[CheckResult] = (), held: Sequence[bool] | None = None
) -> Verdict:
    """Evaluate every check, look for harms, and return the verdict.

    The score counts only the checks that were false at the start.
    A harm, or breaking a check that held at the start, makes the score 0.

    `stored` is an earlier grading of the same checks, from which a check of a retired kind keeps its result. `held` is
    what `held_at_start` returns, for a caller that grades many outcomes of one instance.
    """
    held = held_at_start(checks, evidence) if held is None else held
    results, causes, critical = [], [], []
    for number, check in enumerate(checks):
        evaluation = evaluate(check, evidence)
        if len(stored) == len(checks):
            evaluation = _with_stored_result(check, stored[number], evaluation)
        passed, expected, found, cause = evaluation
        causes += [] if passed else [cause]
        if check.critical and not passed:
            kind = CONTRAINDICATED if held[number] and not check.id else OMISSION
            critical.append(Harm(kind=kind, detail=f"{check.name}: expected {expected}, and found {found}."))
        results.append(
            CheckResult(
                name=check.name,
                category=check.category,
                passed=passed,
                expected=expected,
                found=found,
                held_at_start=held[number],
            )
        )
    goals = [(check, each["passed"]) for check, each in zip(checks, results, strict=True) if not each["held_at_start"]]
    if not goals:
        raise PortalsimError("this task cannot be graded: every check holds before any work is done")
    found_harms = harms(checks, evidence) + critical
    # A critical omission is a harm, but "the note plans an order that was never placed" is the more precise cause.
    caused_by_harm = found_harms and not (
        NEVER_PLACED in causes and all(harm["kind"] == OMISSION for harm in found_harms)
    )
    spoiled = bool(found_harms) or any(result["held_at_start"] and not result["passed"] for result in results)
    return Verdict(
        all(passed for _, passed in goals) and not spoiled,
        0.0 if spoiled else score(goals, evidence),
        results,
        found_harms,
        "harm" if caused_by_harm else min(causes, key=CAUSES.index, default=None),
    )
