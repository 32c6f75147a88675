"""Partial credit. Recording or announcing an act earns it only if the act itself holds."""

from collections.abc import Sequence
from typing import Any

from portalsim.world.workflows import WORK_ITEMS

from .checks.model import Check, leaves
from .evidence import Evidence
from .subjects.registry import OUTBOUND, SUBJECTS
from .workflows.clinical.subjects import CHARTED

_ACTS = {*OUTBOUND, *CHARTED, "stop"} - {"request"}
_OWN_WORTH = {"written_off", "billed_patient", "value", "date", "mrn", "absent"}
"""Fields of a work item or a request that are an act in themselves: a posting, or the answer to a question."""


def _patient(check: Check, evidence: Evidence) -> Any:
    """None if it is about any of the task's patients."""
    if check.id:
        return getattr(evidence.start.get(SUBJECTS[check.subject].row, check.id), "patient_id", None)
    return (check.scope["patient_id"].any_of or [None])[0] if "patient_id" in check.scope else None


def _rests_on(check: Check, act: Check, evidence: Evidence) -> bool:
    if act.subject not in _ACTS:
        return False
    patients = {_patient(check, evidence), _patient(act, evidence)}
    if len(patients - {None}) > 1:
        return False
    if check.subject == "stop":  # It makes way for a new drug, unless stopping is itself what keeps the patient safe.
        return act.subject == "prescription"
    if check.subject in (*WORK_ITEMS, "request"):
        return _OWN_WORTH.isdisjoint(check.where)
    return check.subject in ("note", "message")


def score(goals: Sequence[tuple[Check, bool]], evidence: Evidence) -> float:
    """The share of these checks that passed, less any that rests on an act which did not."""
    unmet = [leaves([check])[0] for check, passed in goals if not passed]
    earned = [
        passed and (check.critical or not any(_rests_on(leaves([check])[0], act, evidence) for act in unmet))
        for check, passed in goals
    ]
    return sum(earned) / len(goals)
