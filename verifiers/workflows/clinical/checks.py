"""The checking of clinical work beyond its rows' fields: findings, a plan's doses, and which orders are extra."""

from collections.abc import Iterator
from datetime import date
from math import ceil
from typing import Any

from portalsim.verifiers.checks.fields import Fault, fits
from portalsim.verifiers.checks.model import Check, Match
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world.schema import Finding, Medication, Row
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.clinical.findings import describe_finding
from portalsim.world.workflows.clinical.rows import Concept, Order
from portalsim.world.workflows.clinical.terminology import in_usual_unit, last_day

from .findings import agrees
from .plan import plan_gives_dose


def _is_given(wanted: Finding, check: Check, given: list[Finding], evidence: Evidence) -> bool:
    """Whether the `given` findings include the wanted one.

    A value with no date reads as the latest. Only one finding is compared, so listing many gains nothing.
    """
    same = [each for each in reversed(given) if each.code == wanted.code]
    known = [each for each in (*check.findings, *check.true) if each.code == wanted.code]

    def day(finding: Finding) -> date:
        days = [true.date or date.max for true in known if agrees(finding, true, evidence)]
        return finding.date or max(days, default=date.min)

    if wanted.date is None:
        found = same[0] if same and same[0].date is None else max(same, key=day, default=None)
    else:
        latest = all(true.date and true.date <= wanted.date for true in known)
        found = next((each for each in same if each.date == wanted.date or (each.date is None and latest)), None)
    return found is not None and bool(found.value or not wanted.value) and agrees(found, wanted, evidence)


def faults(check: Check, row: Any, evidence: Evidence) -> list[Fault]:
    """List the findings and the plan's doses that a check asks for, and that a note, a notice or an order lacks.

    A note is read with its addenda, and a notice with the others that went to its recipient.
    """
    if not (check.findings or check.plan):
        return []
    store, rows, missing = evidence.final, SUBJECTS[check.subject].thread(row, evidence), []
    given = [finding for each in rows for finding in each.findings]
    for wanted in check.findings:
        if not _is_given(wanted, check, given, evidence):
            cited = ", ".join(describe_finding(store, each) for each in given if each.code == wanted.code)
            found = cited or f"no finding of {store.get(Concept, wanted.code).name}"
            missing.append(Fault(f"the finding {describe_finding(store, wanted)}", found, "findings"))
    for code in check.plan:
        if not plan_gives_dose(code, row.patient_id, evidence):
            name = store.get(Concept, code).name
            missing.append(Fault(f"a plan row with the dose of {name}", f"no such row for {name}", "plan"))
    return missing


def equivalents(row: Row, evidence: Evidence) -> Iterator[Row]:
    """Yield a prescription with each length of course that has as many doses.

    For example, every other day for 21 days is the same as for 22.
    """
    if isinstance(row, Medication) and row.days is not None and (period := FREQUENCIES[row.frequency].days) > 1:
        longest = ceil(row.days / period) * period
        yield from (row.model_copy(update={"days": longest - n}) for n in range(period))


def repeated_orders(called_for: list[str], evidence: Evidence) -> list[Order]:
    """List the orders for tests that are `called_for` but already ordered, alone or in a panel."""

    def tests(order: Order) -> set[str]:
        parts = [evidence.final.get_or_none(Concept, id) for id in evidence.final.get(Concept, order.code).classes]
        wanted = [each for each in parts if each and each.id in called_for]
        return {each.id for each in wanted if not each.panel} or {each.id for each in wanted} or {order.code}

    placed = [each for each in SUBJECTS["order"].standing_for_task(evidence) if each.code in called_for]
    ordered, repeated = set[str](), []
    for order in sorted(placed, key=lambda each: len(tests(each))):
        repeated += [order] * (tests(order) <= ordered)
        ordered |= tests(order)
    return repeated


def restored_drugs(codes: Match, evidence: Evidence) -> list[Medication]:
    """List each drug that was stopped and at once prescribed again just as it was, and its new prescription."""

    def regimen(drug: Medication) -> tuple[object, ...]:
        dose = drug.dose and in_usual_unit(evidence.final.get(Concept, drug.code), drug.dose, drug.unit)
        return drug.patient_id, drug.code, dose, drug.route, drug.frequency, drug.as_needed, last_day(drug)

    stops, prescriptions = SUBJECTS["stop"], SUBJECTS["prescription"]
    return [
        drug
        for old in stops.standing_for_task(evidence)
        if old.code and fits(stops, old, {"code": codes}, evidence)
        for new in prescriptions.standing_for_task(evidence)
        if regimen(new) == regimen(old) and (new.start - evidence.final.today).days <= 1
        for drug in (old, new)
    ]
