"""Whether a note, a notice or an order gives the findings and the doses that a check asks for."""

from typing import Any

from portalsim.world.findings import describe_finding, same_value
from portalsim.world.schema import Concept, Finding

from ..evidence import Evidence
from ..subjects import SUBJECTS
from .fields import Fault
from .model import Check


def _answering(wanted: Finding, given: list[Finding], evidence: Evidence) -> Finding | None:
    """The one finding that counts, so that listing many values gains nothing. `given` is in the order written."""
    same = [each for each in reversed(given) if each.code == wanted.code]
    if wanted.date is None:
        return max(same, key=lambda each: each.date or evidence.final.today, default=None)
    dated = [each for each in same if each.date == wanted.date]
    return next(iter(dated + [each for each in same if each.date is None and wanted.value]), None)


def finding_faults(check: Check, row: Any, evidence: Evidence) -> list[Fault]:
    """A note is read with its addenda, and a notice with the others that went to its recipient."""
    store, rows, faults = evidence.final, SUBJECTS[check.subject].thread(row, evidence), []
    given = [finding for each in rows for finding in each.findings]
    for wanted in check.findings:
        found, concept = _answering(wanted, given, evidence), store.get(Concept, wanted.code)
        if found is None or (wanted.value and not same_value(concept, found, wanted.value, wanted.unit)):
            cited = ", ".join(describe_finding(store, each) for each in given if each.code == wanted.code)
            faults.append(
                Fault(
                    f"the finding {describe_finding(store, wanted)}",
                    cited or f"no finding of {concept.name}",
                    "findings",
                )
            )
    for code in check.plan:
        planned = (each for note in rows for each in note.plan if each.code == code)
        if not any(each.action in ("prescribe", "continue") and each.dose for each in planned):
            name = store.get(Concept, code).name
            faults.append(Fault(f"a plan row with the dose of {name}", f"no such row for {name}", "plan"))
    return faults
