"""Whether a note, a notice or an order gives the findings and the doses that a check asks for."""

from datetime import date
from typing import Any

from portalsim.world.schema import Finding
from portalsim.world.workflows.clinical.findings import describe_finding
from portalsim.world.workflows.clinical.rows import Concept

from ..evidence import Evidence
from ..subjects.registry import SUBJECTS
from ..workflows.clinical.guards import agrees, has_dose_of
from .fields import Fault
from .model import Check


def _is_given(wanted: Finding, check: Check, given: list[Finding], evidence: Evidence) -> bool:
    """A value with no date reads as the latest. Only one finding counts, so listing many gains nothing."""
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


def finding_faults(check: Check, row: Any, evidence: Evidence) -> list[Fault]:
    """A note is read with its addenda, and a notice with the others that went to its recipient."""
    store, rows, faults = evidence.final, SUBJECTS[check.subject].thread(row, evidence), []
    given = [finding for each in rows for finding in each.findings]
    for wanted in check.findings:
        if not _is_given(wanted, check, given, evidence):
            cited = ", ".join(describe_finding(store, each) for each in given if each.code == wanted.code)
            found = cited or f"no finding of {store.get(Concept, wanted.code).name}"
            faults.append(Fault(f"the finding {describe_finding(store, wanted)}", found, "findings"))
    for code in check.plan:
        if not has_dose_of(code, row.patient_id, evidence):
            name = store.get(Concept, code).name
            faults.append(Fault(f"a plan row with the dose of {name}", f"no such row for {name}", "plan"))
    return faults
