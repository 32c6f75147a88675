"""Whether a clinician's findings are true, and whether a note's plan was carried out."""

from collections.abc import Iterator, Sequence
from typing import Any

from portalsim.verifiers.causes import NEVER_PLACED, VALUE_LOST, WRONG_DECISION
from portalsim.verifiers.checks.fields import Fault
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.checks.wording import called
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.guards.base import Guard
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world.schema import Finding, Medication, PlanRow
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.findings import (
    courses,
    describe_finding,
    describe_plan_row,
    is_reported,
    plan_in_force,
    same_value,
    valid_results,
)
from portalsim.world.workflows.clinical.rows import Concept, Order, Procedure

from .subjects import is_single


def _written(name: str, evidence: Evidence) -> Iterator[tuple[Any, Finding, list[Finding]]]:
    """Each finding, with the note, notice or order that holds it, and the findings that came after it."""
    subject = SUBJECTS[name]
    for row in subject.standing(subject.touched(evidence)):
        thread = subject.thread(row, evidence)
        later = [each for other in thread[thread.index(row) + 1 :] for each in other.findings]
        yield from ((row, each, later) for each in row.findings)


def _daily_doses(drug: Medication, concept: Concept) -> Iterator[float]:
    """A drug that is not taken every day may also be given by one dose."""
    dose, rate = (
        drug.dose and terminology.in_usual_unit(concept, drug.dose, drug.unit),
        FREQUENCIES[drug.frequency],
    )
    if dose:
        yield dose * rate.times / (rate.days or 1)
        yield from [dose] * (drug.as_needed or rate.days > 1)


def _charted(finding: Finding, patient_id: str, evidence: Evidence) -> list[Finding]:
    """What the chart's rows say of this finding's concept."""
    store, code = evidence.final, finding.code
    concept = store.get(Concept, code)
    if concept.kind in terminology.MEASURED:
        results = valid_results(store, patient_id, code)
        return [Finding(code=code, value=each.value, unit=each.unit, date=each.date) for each in results]
    if concept.kind == "drug":
        drugs = [each for each in courses(store, patient_id, finding) if each.frequency]
        doses = [dose for each in drugs for dose in _daily_doses(each, concept)]
        together = [next(_daily_doses(each, concept), 0) for each in drugs if each.status == "active"]
        doses += [sum(together)] * bool(together)
        return [Finding(code=code, value=f"{dose:f}", unit=concept.unit) for dose in doses]
    done = store.find(Procedure, patient_id=patient_id, code=code, status="completed")
    return [Finding(code=code, date=each.date) for each in done]


def agrees(finding: Finding, true: Finding, evidence: Evidence) -> bool:
    """Whether it gives that value on that day. A value or a day that either leaves out is not compared."""
    concept = evidence.final.get(Concept, finding.code)
    return (
        finding.code == true.code
        and (not finding.date or true.date in (None, finding.date))
        and (not (finding.value and true.value) or same_value(concept, finding, true.value, true.unit))
    )


def _declared(finding: Finding, check: Check) -> list[Finding]:
    """The task's own true values. One with no date is the latest, so it is not true as early as one that has a date."""
    true = [each for each in check.true if each.code == finding.code]
    early = finding.date and any(each.date and finding.date <= each.date for each in true)
    return [each for each in true if each.date or not early]


def _corrects(later: Finding, earlier: Finding, check: Check, evidence: Evidence) -> bool:
    """It has the same date or the same value, or it can only be about the same thing."""
    if later.code != earlier.code:
        return False
    reported = any(is_reported(evidence.final, id, later.code) for id in evidence.patients)
    only_one = reported and len({each.value for each in check.true if each.code == later.code}) == 1
    that_day = later.model_copy(update={"date": later.date or earlier.date})
    return (
        only_one
        or earlier.date in (None, later.date)
        or later.value == earlier.value
        or (later.date is None and any(agrees(that_day, true, evidence) for true in _declared(that_day, check)))
    )


def false_findings(check: Check, evidence: Evidence) -> Iterator[Fault]:
    for name in ("note", "message", "order"):
        for row, finding, later in _written(name, evidence):
            known = (*_charted(finding, row.patient_id, evidence), *_declared(finding, check))
            corrected = any(_corrects(each, finding, check, evidence) for each in later)
            if not corrected and not any(agrees(finding, true, evidence) for true in known):
                where = "the order for " * (name == "order") + called(SUBJECTS[name], row.id, evidence)
                found = f"{describe_finding(evidence.final, finding)}, in {where}"
                yield Fault("findings that the chart holds", found, "findings", VALUE_LOST)


def _fits(row: PlanRow, drug: Medication, concept: Concept) -> bool:
    planned, written = (each.dose and terminology.in_usual_unit(concept, each.dose, each.unit) for each in (row, drug))
    frequencies = ("", drug.frequency, "once" if is_single(drug) else "")
    days = (row.date,) if row.action == "continue" else (drug.start, drug.end if row.action == "stop" else None)
    return planned in (None, written) and row.frequency in frequencies and row.date in (None, *days)


def _drugs(row: PlanRow, patient_id: str, evidence: Evidence, *statuses: str) -> list[Medication]:
    """The prescriptions with one of these statuses that a row can be of."""
    concept = evidence.final.get(Concept, row.code)
    drugs = evidence.final.find(Medication, patient_id=patient_id, code=row.code)
    return [each for each in drugs if each.status in statuses and _fits(row, each, concept)]


def _is_stopped(row: PlanRow, patient_id: str, plan: Sequence[PlanRow], evidence: Evidence) -> bool:
    """Where the drug goes on, the row must be of a prescription that was just ended, and be told from the new one."""
    ended = _drugs(row, patient_id, evidence, "stopped", "cancelled", "completed")
    if not evidence.final.count(Medication, patient_id=patient_id, code=row.code, status="active"):
        return bool(ended)
    rewritten = any(each.code == row.code and each.action in ("prescribe", "continue") for each in plan)
    fitting = _drugs(row, patient_id, evidence, "active")
    return any(each in evidence.touched(Medication) for each in ended) and (
        not fitting or (rewritten and all(map(evidence.is_new, fitting)))
    )


def _lack(row: PlanRow, patient_id: str, plan: Sequence[PlanRow], evidence: Evidence) -> tuple[str, str] | None:
    """What the chart has in place of the row, and the cause."""
    if row.action == "order":
        active = evidence.final.find(Order, patient_id=patient_id, status="active")
        orders = [each for each in active if evidence.final.get(Concept, each.code).counts_as(row.code)]
        if any(row.date in (None, each.date) for each in orders):
            return None
        return ("it is ordered for another day", WRONG_DECISION) if orders else ("it is not ordered", NEVER_PLACED)
    if row.action == "stop":
        return None if _is_stopped(row, patient_id, plan, evidence) else ("it was not stopped", NEVER_PLACED)
    if _drugs(row, patient_id, evidence, "active"):
        return None
    if drugs := evidence.final.find(Medication, patient_id=patient_id, code=row.code, status="active"):
        return f"the prescription is for {drugs[0].directions}", WRONG_DECISION
    return "it is not prescribed", NEVER_PLACED


def unplaced_rows(check: Check, evidence: Evidence) -> Iterator[Fault]:
    for patient_id in sorted(evidence.patients):
        note = plan_in_force(evidence.final, patient_id)
        plan = note.plan if note and evidence.is_new(note) else []
        for row in plan:
            if lack := _lack(row, patient_id, plan, evidence):
                found = f'"{describe_plan_row(evidence.final, row)}", and {lack[0]}'
                yield Fault("an order, a prescription or a stop behind each plan row", found, "plan", lack[1])


def has_dose_of(code: str, patient_id: str, evidence: Evidence) -> bool:
    """Whether the plan in force gives the dose of a drug as it is now prescribed."""
    note = plan_in_force(evidence.final, patient_id)
    rows = [row for row in (note.plan if note else ()) if row.code == code and row.action != "stop" and row.dose]
    return any(_drugs(row, patient_id, evidence, "active") for row in rows)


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
        unplaced_rows,
        clinical=True,
    ),
}
