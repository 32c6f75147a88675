"""Partial credit. A check on recording or announcing an act earns credit only if the check on the act passed too."""

from collections.abc import Sequence
from typing import Any

from portalsim.world.workflows import WORK_ITEMS

from .checks.model import Check, leaves
from .evidence import Evidence
from .subjects.registry import OUTBOUND, SUBJECTS
from .workflows.clinical.subjects import CLINICAL_SUBJECTS

_ACT_SUBJECTS = {*OUTBOUND, *CLINICAL_SUBJECTS, "stop"} - {"request"}
"""The subjects whose rows are acts, such as a claim or a prescription, and not reports of one."""
_ACT_FIELDS = {"written_off", "billed_patient", "value", "date", "mrn", "absent"}
"""Fields of a work item or a request that are an act in themselves: a posting, or the answer to a question."""


def _patient_of(check: Check, evidence: Evidence) -> Any:
    """Return the id of the patient whom a check is about, or None if it is about any of the task's patients."""
    if check.id:
        return getattr(evidence.start.get(SUBJECTS[check.subject].row, check.id), "patient_id", None)
    return (check.scope["patient_id"].any_of or [None])[0] if "patient_id" in check.scope else None


def _depends_on(check: Check, act: Check, evidence: Evidence) -> bool:
    """Whether `check` only records, announces or prepares for the act that the check `act` asks for."""
    if act.subject not in _ACT_SUBJECTS:
        return False
    patients = {_patient_of(check, evidence), _patient_of(act, evidence)}
    if len(patients - {None}) > 1:
        return False
    if check.subject == "stop":  # A stop makes way for a new drug. `score` exempts a critical stop.
        return act.subject == "prescription"
    if check.subject in (*WORK_ITEMS, "request"):
        return _ACT_FIELDS.isdisjoint(check.where)
    return check.subject in ("note", "message")


def credited(goals: Sequence[tuple[Check, bool]], evidence: Evidence) -> list[bool]:
    """List, for each goal, whether it passed and depends on no act which failed.

    A goal is a check that was false at the start. Each comes with whether it passed.
    """
    unmet = [leaves([check])[0] for check, passed in goals if not passed]
    return [
        passed and (check.critical or not any(_depends_on(leaves([check])[0], act, evidence) for act in unmet))
        for check, passed in goals
    ]


def score(goals: Sequence[tuple[Check, bool]], evidence: Evidence) -> float:
    """Return the share of the goals that earn credit."""
    return sum(credited(goals, evidence)) / len(goals)
