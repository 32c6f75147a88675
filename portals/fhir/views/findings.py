"""Views of findings and plan rows, as the resources that a note, a notice or an order contains."""

from collections.abc import Sequence

from portalsim.world.schema import Finding, PlanRow
from portalsim.world.workflows.clinical.findings import PLAN_ACTIONS, describe_finding, describe_plan_row
from portalsim.world.workflows.clinical.rows import Concept
from portalsim.world.workflows.clinical.terminology import MEASURED

from .. import terms
from ..outcome import Json
from .base import RequestContext


def _finding(context: RequestContext, row: Finding) -> Json:
    kind, code, day = context.get(Concept, row.code).kind, context.concept(row.code), row.date and row.date.isoformat()
    if kind in MEASURED:
        shared = {"resourceType": "Observation", "status": "final", "code": code, "effectiveDateTime": day}
        return shared | terms.value_elements(row.value, row.unit)
    if kind == "drug":
        dose = row.value and {"type": {"text": "Daily dose"}, "doseQuantity": terms.quantity(row.value, row.unit)}
        shared = {"resourceType": "MedicationStatement", "status": "active", "medicationCodeableConcept": code}
        return shared | {"effectiveDateTime": day, "dosage": [{"doseAndRate": [dose]}]}
    shared = {"resourceType": "Procedure", "status": "completed", "code": code, "performedDateTime": day}
    return shared | {"outcome": {"text": f"{row.value} {row.unit}".strip()}}


def _plan_row(context: RequestContext, row: PlanRow) -> Json:
    code, day = context.concept(row.code), row.date and row.date.isoformat()
    if row.action == "order":
        shared = {"resourceType": "ServiceRequest", "status": "active", "intent": "plan"}
        return shared | {"code": code, "occurrenceDateTime": day}
    dosage = {
        "timing": {"repeat": {"boundsPeriod": {"start": day}, **terms.timing_repeat(row.frequency)}},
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
    context: RequestContext, patient_id: str | None, findings: Sequence[Finding], plan: Sequence[PlanRow] = ()
) -> tuple[list[Json], list[Json]]:
    """Return a resource for each row, and a reference to each, whose `display` is the row as the screens word it."""
    rows = [
        (f"finding-{number}", _finding(context, each), describe_finding(context.world, each))
        for number, each in enumerate(findings, 1)
    ]
    rows += [
        (f"plan-{number}", _plan_row(context, each), describe_plan_row(context.world, each))
        for number, each in enumerate(plan, 1)
    ]
    resources = [{**each, "id": id, "subject": {"reference": f"Patient/{patient_id}"}} for id, each, _ in rows]
    return resources, [{"reference": f"#{id}", "display": words} for id, _, words in rows]
