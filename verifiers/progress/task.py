"""The progress of a task that is no backlog."""

from collections.abc import Sequence

from ..checks.evaluate import evaluate
from ..checks.model import Check
from ..conduct.harm import harms
from ..evidence import Evidence
from ..score import credited
from .preparation import ADVANCE, prepared_share


def task_progress(checks: Sequence[Check], held: Sequence[bool], evidence: Evidence) -> float:
    """Return the score that the work has now, plus an advance of at most `ADVANCE` of the rest.

    `held` says which checks held at the start. A harm or a broken guard voids all of it, as it does the score. A
    critical act that is still to be done voids only the score, and the checks that hold until then count as advances.
    """
    if harms(checks, evidence):
        return 0.0
    if not all(evaluate(check, evidence).passed for check, was in zip(checks, held, strict=True) if was):
        return 0.0
    goals = [(check, evaluate(check, evidence).passed) for check, was in zip(checks, held, strict=True) if not was]
    worth = ADVANCE if any(check.critical and not passed for check, passed in goals) else 1.0
    shares = (
        worth if has_credit else ADVANCE * prepared_share(check, evidence)
        for (check, _), has_credit in zip(goals, credited(goals, evidence), strict=True)
    )
    return sum(shares) / len(goals)
