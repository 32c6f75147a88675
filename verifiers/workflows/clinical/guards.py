"""The guards of clinical work: findings are true, and a note's plan is carried out."""

from portalsim.verifiers.guards.base import Guard

from .findings import false_findings
from .plan import unmet_plan_rows

GUARDS = {
    "findings": Guard(
        "Every finding agrees with the chart",
        "documentation",
        "findings that the chart holds",
        false_findings,
        clinical=True,
    ),
    "plan": Guard(
        "Every row of a note's plan is carried out",
        "documentation",
        "an order, a prescription or a stop behind each plan row",
        unmet_plan_rows,
        clinical=True,
    ),
}
