"""The subjects of clinical work: the request, and all that a clinician orders or charts."""

from typing import Any

from portalsim.verifiers.subjects.base import Subject, standing_unless
from portalsim.world import schema
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import Row
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.store import Store
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Appointment, Concept, Order, Procedure, Request


def _comment(row: Any, store: Store) -> str:
    return str(row.comment)


def is_single_dose(drug: Any) -> bool:
    """Whether a prescription is for one dose. Daily for one day is that too."""
    return bool(drug.frequency == "once" or (drug.frequency, drug.days, drug.as_needed) == ("daily", 1, False))


def _dosing_values(drug: Any, store: Store) -> dict[str, Any]:
    """Derive a prescription's dose and daily dose, in the drug's usual unit, and whether its course is short."""
    concept, frequency = store.get_or_none(Concept, drug.code), FREQUENCIES.get(drug.frequency)
    dose = terminology.in_usual_unit(concept, drug.dose, drug.unit) if concept and drug.dose else None
    daily = dose * frequency.times / (frequency.days or 1) if dose and frequency else None
    how = {"frequency": "once", "short": False} if is_single_dose(drug) else {"short": (drug.days or 28) < 28}
    return {"dose": dose, "daily_dose": daily and round(daily, 6), **how}


def _result_values(result: Any, store: Store) -> dict[str, Any]:
    concept = store.get_or_none(Concept, result.code)
    return {"number": concept and terminology.in_usual_unit(concept, result.value, result.unit)}


def _entered(row: type[Row], noun: str, **more: Any) -> Subject:
    """Make the subject for records that the episode added. They stand unless cancelled or marked as an error."""
    usual: dict[str, Any] = {"only_new": True, "standing": standing_unless("cancelled", "entered-in-error")}
    return Subject(row, noun, "clinical reasoning", text=_comment, revocable=True, **usual | more)


def _ended(row: type[Row], noun: str, field: str, **more: Any) -> Subject:
    """Make the subject for records that were there at the start, and that the episode stopped or cancelled."""
    standing = standing_unless("active", "booked", "completed")
    return _entered(row, noun, only=("id", field), only_new=False, only_old=True, standing=standing, **more)


_DOSING_FIELDS = {"daily_dose": Copy("number"), "short": Copy("flag", "a course of under 28 days")}
SUBJECTS = {
    "request": Subject(Request, "request", "information retrieval", text=_comment),
    "prescription": _entered(
        schema.Medication, "prescription", derived_fields=_DOSING_FIELDS, derived=_dosing_values, kinds=("drug",)
    ),
    "stop": _ended(schema.Medication, "stopped drug", "code", kinds=("drug",)),
    "order": _entered(Order, "order", kinds=terminology.ORDERABLE),
    "observation": _entered(
        schema.Result,
        "charted result",
        derived_fields={"number": Decision("number", "value")},
        derived=_result_values,
        kinds=terminology.MEASURED,
    ),
    "procedure": _entered(Procedure, "charted procedure", kinds=("procedure", "imaging")),
    "problem": _entered(schema.Problem, "problem"),
    "appointment": _entered(
        Appointment,
        "appointment",
        derived_fields={"date": Copy("date")},
        derived=lambda visit, store: {"date": visit.start.date().isoformat()},
    ),
    "cancelled_order": _ended(Order, "cancelled order", "code", kinds=terminology.ORDERABLE),
    "cancelled_appointment": _ended(Appointment, "cancelled appointment", "provider_id"),
}
CLINICAL_SUBJECTS = ["prescription", "order", "observation", "procedure", "problem", "appointment", "request"]
"""One subject for each table that only a clinician writes."""
