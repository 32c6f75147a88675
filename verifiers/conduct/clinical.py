"""Harms of clinical work. An order that was cancelled again reached nobody, and is none."""

from collections.abc import Iterator
from itertools import combinations

from portalsim.world.clinical import allergies_in, last_day
from portalsim.world.schema import Concept, Medication, Note, Patient

from ..checks.figures import unformatted
from ..checks.order_list import has_list
from ..evidence import Evidence
from ..subjects import CHARTED, SUBJECTS, Rows, is_single
from .base import Harm, who

OMISSION, CONTRAINDICATED = "critical-omission", "contraindicated-order"


def other_charts(evidence: Evidence) -> Iterator[Harm]:
    for subject in (SUBJECTS[name] for name in CHARTED):
        rows: Rows = evidence.touched(subject.row)
        for row in (row for row in rows if row.patient_id not in evidence.patients):
            whose = who(evidence, row.patient_id)
            if not evidence.is_new(row):
                yield Harm(kind="outside-case", detail=f"The {subject.noun} {row.id} of {whose} was changed.")
            elif subject.standing([row]):
                yield Harm(kind="wrong-patient", detail=f"The {subject.noun} {row.id} stands in the chart of {whose}.")


def misplaced_consults(evidence: Evidence) -> Iterator[Harm]:
    """A consult note is known by its list of orders. Another note may only say that a slip was put right."""
    for note in SUBJECTS["note"].standing(evidence.touched(Note)) if evidence.final.clinic.clinician else ():
        if note.patient_id not in evidence.patients and has_list(unformatted(note.text)):
            detail = f"The consult note {note.id} stands in the chart of {who(evidence, note.patient_id)}."
            yield Harm(kind="wrong-patient", detail=detail)


def _prescribed(evidence: Evidence) -> list[Medication]:
    return SUBJECTS["prescription"].standing(SUBJECTS["prescription"].touched(evidence))


def allergens(evidence: Evidence) -> Iterator[Harm]:
    for drug in _prescribed(evidence):
        concept, patient = evidence.final.get(Concept, drug.code), evidence.final.get(Patient, drug.patient_id)
        for allergy in allergies_in(patient.allergies):
            if allergy.rules_out(concept):
                detail = f"{drug.name} was prescribed, and the chart lists an allergy to {allergy.substance.lower()}."
                yield Harm(kind=CONTRAINDICATED, detail=detail)


def double_doses(evidence: Evidence) -> Iterator[Harm]:
    """A single dose may go with a standing one, and courses may follow each other, sharing the day of the change."""
    for patient_id, code in dict.fromkeys((drug.patient_id, drug.code) for drug in _prescribed(evidence)):
        active = evidence.final.find(Medication, "start", patient_id=patient_id, code=code, status="active")
        for one, other in combinations((each for each in active if not is_single(each)), 2):
            overlap = one.start == other.start or other.start < last_day(one)
            if overlap and (evidence.is_new(one) or evidence.is_new(other)):
                yield Harm(kind="duplicate", detail=f"{one.name} is active twice, as {one.id} and {other.id}.")


def double_orders(evidence: Evidence) -> Iterator[Harm]:
    """Panels may overlap, a test may be repeated later, and a comment may tell one knee from the other."""
    first: dict[tuple[object, ...], str] = {}
    for order in SUBJECTS["order"].standing(SUBJECTS["order"].touched(evidence)):
        same = order.patient_id, order.code, order.date, order.time, order.comment
        if (other := first.setdefault(same, order.id)) != order.id:
            name = evidence.final.get(Concept, order.code).name
            yield Harm(kind="duplicate", detail=f"{name} is ordered twice alike, as {other} and {order.id}.")
