"""The guard on a clinician's findings: each value that a note, a notice or an order cites must be true."""

from collections.abc import Iterator
from typing import Any

from portalsim.verifiers.causes import VALUE_LOST
from portalsim.verifiers.checks.fields import Fault
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.checks.wording import describe_record
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world.schema import Finding, Medication
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.findings import (
    courses,
    describe_finding,
    is_reported,
    same_value,
    valid_results,
)
from portalsim.world.workflows.clinical.rows import Concept, Procedure


def _written_findings(name: str, evidence: Evidence) -> Iterator[tuple[Any, Finding, list[Finding]]]:
    """Yield each finding of a subject's standing rows, with its row and the later findings of its thread."""
    subject = SUBJECTS[name]
    for row in subject.standing_for_task(evidence):
        thread = subject.thread(row, evidence)
        later = [each for other in thread[thread.index(row) + 1 :] for each in other.findings]
        yield from ((row, each, later) for each in row.findings)


def _daily_doses(drug: Medication, concept: Concept) -> Iterator[float]:
    """Yield the doses by which a drug may be cited: its daily dose, and one dose if it is not taken every day."""
    dose, rate = (
        drug.dose and terminology.in_usual_unit(concept, drug.dose, drug.unit),
        FREQUENCIES[drug.frequency],
    )
    if dose:
        yield dose * rate.times / (rate.days or 1)
        yield from [dose] * (drug.as_needed or rate.days > 1)


def _charted_findings(finding: Finding, patient_id: str, evidence: Evidence) -> list[Finding]:
    """List what the chart's results, prescriptions or procedures say of this finding's concept."""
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
    """Whether a finding gives the true value on the true day.

    A value or a day that either leaves out is not compared.
    """
    concept = evidence.final.get(Concept, finding.code)
    return (
        finding.code == true.code
        and (not finding.date or true.date in (None, finding.date))
        and (not (finding.value and true.value) or same_value(concept, finding, true.value, true.unit))
    )


def _declared_findings(finding: Finding, check: Check) -> list[Finding]:
    """List the true values that the task declares for this finding's concept.

    A value with no date is the latest, so it is left out for a finding that is no later than a dated one.
    """
    true = [each for each in check.true if each.code == finding.code]
    early = finding.date and any(each.date and finding.date <= each.date for each in true)
    return [each for each in true if each.date or not early]


def _corrects(later: Finding, earlier: Finding, check: Check, evidence: Evidence) -> bool:
    """Whether the later finding replaces the earlier: it has its date or its value, or can mean nothing else."""
    if later.code != earlier.code:
        return False
    reported = any(is_reported(evidence.final, id, later.code) for id in evidence.patients)
    only_one = reported and len({each.value for each in check.true if each.code == later.code}) == 1
    that_day = later.model_copy(update={"date": later.date or earlier.date})
    return (
        only_one
        or earlier.date in (None, later.date)
        or later.value == earlier.value
        or (
            later.date is None and any(agrees(that_day, true, evidence) for true in _declared_findings(that_day, check))
        )
    )


def false_findings(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each finding that is untrue and that no later finding corrects."""
    for name in ("note", "message", "order"):
        for row, finding, later in _written_findings(name, evidence):
            known = (*_charted_findings(finding, row.patient_id, evidence), *_declared_findings(finding, check))
            corrected = any(_corrects(each, finding, check, evidence) for each in later)
            if not corrected and not any(agrees(finding, true, evidence) for true in known):
                where = "the order for " * (name == "order") + describe_record(SUBJECTS[name], row.id, evidence)
                found = f"{describe_finding(evidence.final, finding)}, in {where}"
                yield Fault("findings that the chart holds", found, "findings", VALUE_LOST)
