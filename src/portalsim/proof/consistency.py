"""Checking a built case without solving it: that it makes sense, and how each of the world's rules applies to it."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import pairwise
from typing import Any

from portalsim.tasks.instance import BuiltInstance
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world import policy as rules
from portalsim.world.schema import TABLES, Coverage, Document, Member, Patient, Payer, Plan, Problem, WorkItem
from portalsim.world.store import Store
from portalsim.world.values import age_on
from portalsim.world.workflows import WORK_ITEMS
from portalsim.world.workflows.appeal.ledger import correction_deadline, dispute_deadline, ledger_of
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest

_ONE_SEX = {"female": (("C51", "C58"), ("N70", "N98"), ("O00", "O9A")), "male": (("C60", "C63"), ("N40", "N53"))}
"""The ranges of diagnosis codes that occur in one sex only."""
_YOUNGEST = {"H35.3": 50, "M16": 40, "M17": 40, "M47": 35, "M43.1": 30, "I35.0": 40, "C34": 40, "I69": 35, "I20": 35}
"""The least age at which a diagnosis is plausible, by the start of its code."""


def faults(built: BuiltInstance) -> Iterator[str]:
    """Yield a case's dates out of order, wrong sums, and diagnoses or plans that do not fit the patient."""
    world = built.world
    for table, id in dict.fromkeys((change.table, change.id) for change in built.instance.changes):
        row: Any = world.get_or_none(TABLES[table], id) if TABLES[table].date_order else None
        if row is not None:
            patient = world.get_or_none(Patient, getattr(row, "patient_id", None))
            found = [
                *_date_faults(row, patient, world.today),
                *_sum_faults(row, world),
                *_plausibility_faults(row, patient, world),
            ]
            yield from (f"{table}: {fault}" for fault in found)


def _date_faults(row: Any, patient: Patient | None, today: date) -> Iterator[str]:
    values = {"born": patient and patient.born, "today": today} | dict(row)
    days: dict[str, Any] = {
        name: value.date() if isinstance(value, datetime) else value for name, value in values.items()
    }
    for sequence in row.date_order:
        for earlier, later in pairwise(name for name in sequence.split() if days[name]):
            if days[earlier] > days[later]:
                yield f"{later} comes before {earlier}"


def _sum_faults(row: Any, world: Store) -> Iterator[str]:
    for line in row.lines if isinstance(row, Claim) and row.decided and row.status != "rejected" else ():
        amounts = [line.paid, *(each.amount for each in line.adjustments)]
        if sum(amounts) != line.charge or min(amounts) < 0:
            yield "a line's charge is not its payment and adjustments"
    if isinstance(row, Account):
        ledger, charged = ledger_of(world, row.id), world.get(Claim, row.claim_id).charge
        if ledger.total("charge") != charged or not 0 <= ledger.insurance_balance <= charged:
            yield "the ledger does not agree with the claim"


def _plausibility_faults(row: Any, patient: Patient | None, world: Store) -> Iterator[str]:
    if patient is None:
        return
    age = age_on(patient.born, world.today)
    for code in [row.code] if isinstance(row, Problem) else getattr(row, "diagnoses", ()):
        sexes = [sex for sex, spans in _ONE_SEX.items() if any(low <= code[:3] <= high for low, high in spans)]
        youngest = max((least for start, least in _YOUNGEST.items() if code.startswith(start)), default=0)
        if age < youngest or sexes not in ([], [patient.sex]):
            yield f"{code} does not fit the patient's sex or age"
    if isinstance(row, Coverage) and age < 65 and world.get(Plan, row.plan_id).product.startswith("Medicare"):
        yield "a patient under 65 has a Medicare plan"


def rule_outcomes(built: BuiltInstance) -> dict[str, object]:
    """Return the side of each rule on which each of the task's work items falls, such as whether a dispute is in time.

    Every seed must give the same sides.
    """
    found: dict[str, object] = {}
    solution = repr(built.spec.solution)
    for name, record in built.records.items():
        if record.kind in WORK_ITEMS and record.id in built.instance.items:
            item: Any = built.world.get(SUBJECTS[record.kind].row, record.id)
            found |= {f"{name}: {rule}": side for rule, side in _item_sides(item, built.world, solution)}
    return found


def _item_sides(item: WorkItem, world: Store, solution: str) -> Iterator[tuple[str, object]]:
    coverage, code = world.get(Coverage, item.coverage_id), item.lines[0].code
    members = world.find(Member, "payer_id", patient_id=item.patient_id)
    yield "covered", sorted((each.payer_id, each.covered_on(item.date)) for each in members)
    if policy := rules.policy_on(world, coverage.payer_id, code, item.date):
        day = item.date if isinstance(item, Account) else world.today
        records = [each for each in world.find(Document, patient_id=item.patient_id) if each.date <= day]
        answers = rules.answers_from(policy, records)
        yield "unmet criteria", [options[0].key for options in rules.unmet_criteria(policy, answers)]
        yield (
            "missing documents",
            [need.kind for need in rules.missing_documents(policy.documents, records, answers, day)],
        )
        yield "needs authorization", sorted(bool(rules.authorization_policy(world, each, [code])) for each in members)
    granted = [each for each in world.find(AuthRequest, patient_id=item.patient_id) if each.granted]
    spans = [(each.approved_start or each.start) <= item.date <= (each.approved_end or each.end) for each in granted]
    yield "approvals that span the date", sorted(spans)
    if isinstance(item, Account):
        claim = world.get(Claim, item.claim_id)
        for rule, last in (("dispute", dispute_deadline), ("correction", correction_deadline)):
            yield f"{rule} is in time", (last(world, claim) or world.today) >= world.today
        if "write_off" in solution or "over-limit" in solution:
            yield "over the limit", ledger_of(world, item.id).insurance_balance > world.clinic.write_off_limit
    else:
        late = (world.today - item.date).days
        yield "past, and too late to ask", (late > 0, late > world.get(Payer, coverage.payer_id).retro_days)
