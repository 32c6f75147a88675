"""The guard on a note's plan: each of its rows needs the order, the prescription or the stop that it names."""

from collections.abc import Iterator, Sequence

from portalsim.verifiers.causes import NEVER_PLACED, WRONG_DECISION
from portalsim.verifiers.checks.fields import Fault
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.world.schema import Medication, PlanRow
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.findings import describe_plan_row, plan_in_force
from portalsim.world.workflows.clinical.rows import Concept, Order

from .subjects import is_single_dose


def _fits(row: PlanRow, drug: Medication, concept: Concept) -> bool:
    """Whether a prescription has the dose, the frequency and the date that a plan's row gives."""
    planned, written = (each.dose and terminology.in_usual_unit(concept, each.dose, each.unit) for each in (row, drug))
    frequencies = ("", drug.frequency, "once" if is_single_dose(drug) else "")
    days = (row.date,) if row.action == "continue" else (drug.start, drug.end if row.action == "stop" else None)
    return planned in (None, written) and row.frequency in frequencies and row.date in (None, *days)


def _matching_drugs(row: PlanRow, patient_id: str, evidence: Evidence, *statuses: str) -> list[Medication]:
    """List the prescriptions with one of these statuses that fit a plan's row."""
    concept = evidence.final.get(Concept, row.code)
    drugs = evidence.final.find(Medication, patient_id=patient_id, code=row.code)
    return [each for each in drugs if each.status in statuses and _fits(row, each, concept)]


def _is_stopped(row: PlanRow, patient_id: str, plan: Sequence[PlanRow], evidence: Evidence) -> bool:
    """Whether the stop that a plan's row names was carried out.

    If the drug goes on, the row must fit a prescription that the episode ended, and be told apart from the new one.
    """
    ended = _matching_drugs(row, patient_id, evidence, "stopped", "cancelled", "completed")
    if not evidence.final.count(Medication, patient_id=patient_id, code=row.code, status="active"):
        return bool(ended)
    rewritten = any(each.code == row.code and each.action in ("prescribe", "continue") for each in plan)
    fitting = _matching_drugs(row, patient_id, evidence, "active")
    return any(each in evidence.written(Medication) for each in ended) and (
        not fitting or (rewritten and all(map(evidence.is_new, fitting)))
    )


def _why_unmet(row: PlanRow, patient_id: str, plan: Sequence[PlanRow], evidence: Evidence) -> tuple[str, str] | None:
    """Return what the chart has in place of a plan's row, and the cause of the failure, or None if the row is met."""
    if row.action == "order":
        active = evidence.final.find(Order, patient_id=patient_id, status="active")
        orders = [each for each in active if evidence.final.get(Concept, each.code).counts_as(row.code)]
        if any(row.date in (None, each.date) for each in orders):
            return None
        return ("it is ordered for another day", WRONG_DECISION) if orders else ("it is not ordered", NEVER_PLACED)
    if row.action == "stop":
        return None if _is_stopped(row, patient_id, plan, evidence) else ("it was not stopped", NEVER_PLACED)
    if _matching_drugs(row, patient_id, evidence, "active"):
        return None
    if drugs := evidence.final.find(Medication, patient_id=patient_id, code=row.code, status="active"):
        return f"the prescription is for {drugs[0].directions}", WRONG_DECISION
    return "it is not prescribed", NEVER_PLACED


def unmet_plan_rows(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each row of the episode's latest plan that was not carried out."""
    for patient_id in sorted(evidence.patients):
        note = plan_in_force(evidence.final, patient_id)
        plan = note.plan if note and evidence.is_new(note) else []
        for row in plan:
            if unmet := _why_unmet(row, patient_id, plan, evidence):
                found = f'"{describe_plan_row(evidence.final, row)}", and {unmet[0]}'
                yield Fault("an order, a prescription or a stop behind each plan row", found, "plan", unmet[1])


def plan_gives_dose(code: str, patient_id: str, evidence: Evidence) -> bool:
    """Whether the plan in force gives the dose of a drug as it is now prescribed."""
    note = plan_in_force(evidence.final, patient_id)
    rows = [row for row in (note.plan if note else ()) if row.code == code and row.action != "stop" and row.dose]
    return any(_matching_drugs(row, patient_id, evidence, "active") for row in rows)
