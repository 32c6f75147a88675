"""Whether a clinician's findings are in the chart, and whether a note's plan was carried out."""

import re
from collections.abc import Iterator
from typing import Any

from portalsim.world import clinical
from portalsim.world.documents.text import words_about
from portalsim.world.findings import describe_finding, describe_plan_row, same_value, valid_results
from portalsim.world.identifiers import has_code
from portalsim.world.schema import Concept, Finding, Medication, Order, PlanRow, Result

from ..causes import NEVER_PLACED, VALUE_LOST, WRONG_DECISION
from ..checks.fields import Fault
from ..evidence import Evidence
from ..subjects import SUBJECTS, is_single

_OPPOSITES = {"positive": "negative", "negative": "positive"}


def _latest(name: str, field: str, evidence: Evidence) -> Iterator[tuple[Any, Any]]:
    """Each finding or plan row, with the row that holds it, unless an addendum speaks of the same concept again."""
    subject = SUBJECTS[name]
    for row in subject.standing(subject.touched(evidence)):
        thread = subject.thread(row, evidence)
        later = {each.code for other in thread[thread.index(row) + 1 :] for each in getattr(other, field)}
        yield from ((row, each) for each in getattr(row, field) if each.code not in later)


def _is_in_the_chart(finding: Finding, patient_id: str, evidence: Evidence) -> bool:
    """False only where rows settle it. A score, a study, a drug or a result in words is for the judge to read."""
    store = evidence.final
    concept = store.get(Concept, finding.code)
    if concept.kind not in clinical.MEASURED:
        return True
    results = [each for each in valid_results(store, patient_id, concept.id) if finding.date in (None, each.date)]
    if any(not finding.value or same_value(concept, finding, each.value, each.unit) for each in results):
        return True
    if not concept.unit:
        return not any(each.value.casefold() == _OPPOSITES.get(finding.value.casefold()) for each in results)
    if concept.kind == "social" and not store.count(Result, patient_id=patient_id, code=concept.id):
        return True
    if finding.date and results:
        return False
    return not finding.value or finding.value in re.findall(r"\d+(?:[./]\d+)?", words_about(store, patient_id))


def false_findings(evidence: Evidence) -> Iterator[Fault]:
    store = evidence.final
    for name in ("note", "message", "order"):
        for row, finding in _latest(name, "findings", evidence):
            if not _is_in_the_chart(finding, row.patient_id, evidence):
                found = f"{describe_finding(store, finding)}, in the {SUBJECTS[name].noun} {row.id}"
                yield Fault("findings that the chart holds", found, "findings", VALUE_LOST)


def _fits(row: PlanRow, drug: Medication, concept: Concept) -> bool:
    planned, written = (each.dose and clinical.in_usual_unit(concept, each.dose, each.unit) for each in (row, drug))
    frequencies = ("", drug.frequency, "once" if is_single(drug) else "")
    starts = row.action != "prescribe" or row.date in (None, drug.start)
    return planned in (None, written) and row.frequency in frequencies and starts


def _lack(row: PlanRow, patient_id: str, evidence: Evidence) -> tuple[str, str] | None:
    """What the chart has in place of the row, and the cause."""
    store = evidence.final
    concept = store.get(Concept, row.code)
    if row.action == "order":
        active = store.find(Order, patient_id=patient_id, status="active")
        orders = [each for each in active if store.get(Concept, each.code).counts_as(row.code)]
        if any(row.date in (None, each.date) for each in orders):
            return None
        return ("it is ordered for another day", WRONG_DECISION) if orders else ("it is not ordered", NEVER_PLACED)
    drugs = store.find(Medication, patient_id=patient_id, code=row.code, status="active")
    fitting = [each for each in drugs if _fits(row, each, concept)]
    if row.action == "stop":
        still = [each for each in fitting if row.dose or not evidence.is_new(each)]
        return ("it is still active", NEVER_PLACED) if still else None
    if fitting:
        return None
    if drugs:
        return f"the prescription is for {drugs[0].directions}", WRONG_DECISION
    if row.action == "continue" and not store.count(Medication, patient_id=patient_id, code=row.code):
        words = words_about(store, patient_id)  # Another clinic may prescribe it.
        if any(has_code(words, name) for name in (concept.name, *concept.aliases)):
            return None
    return "it is not prescribed", NEVER_PLACED


def unplaced_rows(evidence: Evidence) -> Iterator[Fault]:
    for note, row in _latest("note", "plan", evidence):
        if lack := _lack(row, note.patient_id, evidence):
            found = f'"{describe_plan_row(evidence.final, row)}", and {lack[0]}'
            yield Fault("an order, a prescription or a stop behind each plan row", found, "plan", lack[1])
