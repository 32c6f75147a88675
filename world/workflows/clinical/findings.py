"""A clinician's findings and plan rows: how they are worded, and which rows of the chart they match."""

from decimal import Decimal
from typing import get_args

from portalsim.world.schema import Finding, Medication, Note, PlanAction, PlanRow, Result
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.store import Store
from portalsim.world.values import show_date

from . import terminology
from .rows import Concept, ConceptKind, Order, Request

CITABLE = tuple(kind for kind in get_args(ConceptKind) if kind != "referral")
"""The kinds of concept that a finding can be of."""
PLAN_ACTIONS: dict[PlanAction, str] = {
    "prescribe": "Prescribe",
    "order": "Order",
    "stop": "Stop",
    "continue": "Continue",
}
_ROUNDING = 0.03
"""The most, as a share of a converted value, that rounding may move it. One in the chart's own unit gets half that."""
_CONVERSION = 0.005
"""How far a usual conversion factor, such as 2.2 pounds to a kilogram, may be from ours."""


def same_value(concept: Concept, finding: Finding, value: str, unit: str) -> bool:
    """Whether a finding gives this value. It may be in another unit, and a little rounded."""
    true, given = (
        terminology.in_usual_unit(concept, value, unit),
        terminology.in_usual_unit(concept, finding.value, finding.unit),
    )
    if true is None or given is None:
        return finding.value.casefold() == value.casefold()
    if terminology.unit_of(concept, unit) == terminology.unit_of(concept, finding.unit):
        least, most = 0.0, _ROUNDING / 2
    else:
        least, most = _CONVERSION, _ROUNDING
    factor, _ = terminology.conversions(concept).get(finding.unit, (1, 0))
    half_a_digit = factor * 10.0 ** int(Decimal(finding.value).as_tuple().exponent) / 2
    return abs(given - true) <= max(least * abs(true), min(half_a_digit * 1.05, most * abs(true)))


def valid_results(store: Store, patient_id: str, code: str) -> list[Result]:
    """List a patient's results of one test, newest first, less those that were entered in error."""
    found = store.find(Result, "date DESC, time DESC", patient_id=patient_id, code=code)
    return [each for each in found if each.status != "entered-in-error"]


def courses(store: Store, patient_id: str, finding: Finding) -> list[Medication]:
    """List the prescriptions of a finding's drug that ran on its date, which is today unless it has one."""
    drugs, day = store.find(Medication, patient_id=patient_id, code=finding.code), finding.date or store.today
    begun = [each for each in drugs if each.status != "cancelled" and each.start <= day]
    return [each for each in begun if day <= min(each.end or day, terminology.last_day(each))]


def plan_in_force(store: Store, patient_id: str) -> Note | None:
    """Return the latest note that has a plan and is not retracted. It replaces the plans of all earlier notes."""
    return next(
        (each for each in store.find(Note, "rowid DESC", patient_id=patient_id, retracted=False) if each.plan), None
    )


def is_reported(store: Store, patient_id: str, code: str) -> bool:
    """Whether a request about the patient accepts this concept as a finding with no row of the chart behind it."""
    return any(code in each.reports for each in store.find(Request, patient_id=patient_id))


def describe_finding(store: Store, finding: Finding) -> str:
    """Word a finding, such as "Potassium 5.9 mmol/L on 09/14/2026"."""
    concept = store.get(Concept, finding.code)
    amount = f"{finding.value} {terminology.unit_after(finding.value, finding.unit)}".strip()
    words = [concept.name, amount, "a day" * (concept.kind == "drug" and bool(amount))]
    return " ".join(filter(None, words)) + (f" on {show_date(finding.date)}" if finding.date else "")


def describe_plan_row(store: Store, row: PlanRow) -> str:
    """Word a line of a plan, such as "Prescribe: Apixaban 5 mg twice daily"."""
    concept = store.get(Concept, row.code)
    words = [f"{PLAN_ACTIONS[row.action]}: {concept.name}"]
    words += [terminology.amount_of(row.dose, row.unit)] if row.dose else []
    words += [FREQUENCIES[row.frequency].words] if row.frequency else []
    when = f", {'for' if row.action == 'order' else 'from'} {show_date(row.date)}" if row.date else ""
    return " ".join(words) + when


def plan_row_of(store: Store, record: Medication | Order) -> PlanRow:
    """Return the plan row that says what became of a prescription or an order."""
    if isinstance(record, Order):
        return PlanRow(action="order", code=record.code, date=record.date)
    action: PlanAction = "stop" if record.status != "active" else "prescribe" if record.written else "continue"
    how = record.model_dump(include={"code", "dose", "unit", "frequency"})
    return PlanRow(action=action, date=record.start if record.start > store.today else None, **how)


def todays_records(store: Store, patient_id: str) -> list[Medication | Order]:
    """List the drugs that the user stopped or prescribed today, and the orders that they placed, in the order done."""
    found: list[Medication | Order] = []
    for row in store.sql("SELECT subject FROM events WHERE problems = '{}' GROUP BY subject ORDER BY min(rowid)"):
        record = store.get_or_none(Medication, row["subject"]) or store.get_or_none(Order, row["subject"])
        if record and record.patient_id == patient_id and record.code:
            new = record.written if isinstance(record, Medication) else record.provider_id == store.clinic.clinician
            found += [record] if record.status == ("active" if new else "stopped") else []
    return found
