"""Checking a built case without solving it: that it makes sense, and what the rules make of it."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import pairwise
from typing import Any

from portalsim.fixtures.records.record import ItemRecord
from portalsim.rules import decide
from portalsim.tasks.instance import BuiltInstance
from portalsim.world.schema import TABLES, Coverage, Patient, Plan, Problem
from portalsim.world.store import Store
from portalsim.world.values import age_on
from portalsim.world.workflows.appeal.ledger import ledger_of
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.dme.rows import EquipmentOrder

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
    if isinstance(row, EquipmentOrder) and not row.supplier_id and row.date < today:  # A sent one may be overdue.
        yield "date comes before today"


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


def rule_outcomes(built: BuiltInstance) -> dict[str, list[str]]:
    """Return the outcomes that the rules accept for each of the task's work items, by its name.

    Every seed of a written task must give the same.
    """
    items = {name: record for name, record in built.records.items() if isinstance(record, ItemRecord)}
    decided = ((name, decide(built.world, each.id)) for name, each in items.items() if each.id in built.instance.items)
    return {name: [each.outcome for each in dispositions] for name, dispositions in decided}
