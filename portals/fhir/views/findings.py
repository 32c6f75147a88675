"""Findings and plan rows, as the resources that a note, a notice or an order contains."""

from collections.abc import Sequence

from portalsim.world.schema import Finding, PlanRow
from portalsim.world.workflows.clinical.findings import PLAN_ACTIONS, describe_finding, describe_plan_row
from portalsim.world.workflows.clinical.rows import Concept
from portalsim.world.workflows.clinical.terminology import MEASURED

from .. import terms
from ..outcome import Json
from .base import Chart


def _finding(chart: Chart, row: Finding) -> Json:
    kind, code, day = chart.get(Concept, row.code).kind, chart.concept(row.code), row.date and row.date.isoformat()
    if kind in MEASURED:
        about = {"resourceType": "Observation", "status": "final", "code": code, "effectiveDateTime": day}
        return about | terms.measured(row.value, row.unit)
    if kind == "drug":
        dose = row.value and {"type": {"text": "Daily dose"}, "doseQuantity": terms.quantity(row.value, row.unit)}
        about = {"resourceType": "MedicationStatement", "status": "active", "medicationCodeableConcept": code}
        return about | {"effectiveDateTime": day, "dosage": [{"doseAndRate": [dose]}]}
    about = {"resourceType": "Procedure", "status": "completed", "code": code, "performedDateTime": day}
    return about | {"outcome": {"text": f"{row.value} {row.unit}".strip()}}


def _plan_row(chart: Chart, row: PlanRow) -> Json:
    code, day = chart.concept(row.code), row.date and row.date.isoformat()
    if row.action == "order":
        about = {"resourceType": "ServiceRequest", "status": "active", "intent": "plan"}
        return about | {"code": code, "occurrenceDateTime": day}
    dosage = {
        "timing": {"repeat": {"boundsPeriod": {"start": day}, **terms.repeat(row.frequency)}},
        "doseAndRate": [{"doseQuantity": row.dose and terms.quantity(row.dose, row.unit)}],
    }
    return {
        "resourceType": "MedicationRequest",
        "status": "stopped" if row.action == "stop" else "active",
        "intent": "plan",
        "category": [terms.coded(terms.PLAN_ACTION, row.action, PLAN_ACTIONS[row.action])],
        "medicationCodeableConcept": code,
        "dosageInstruction": [dosage],
    }


def contained(
    chart: Chart, patient_id: str | None, findings: Sequence[Finding], plan: Sequence[PlanRow] = ()
) -> tuple[list[Json], list[Json]]:
    """Return a resource for each row, and a reference to each, whose `display` is the row as the screens word it."""
    rows = [
        (f"finding-{number}", _finding(chart, each), describe_finding(chart.world, each))
        for number, each in enumerate(findings, 1)
    ]
    rows += [
        (f"plan-{number}", _plan_row(chart, each), describe_plan_row(chart.world, each))
        for number, each in enumerate(plan, 1)
    ]
    resources = [{**each, "id": id, "subject": {"reference": f"Patient/{patient_id}"}} for id, each, _ in rows]
    return resources, [{"reference": f"#{id}", "display": words} for id, _, words in rows]
