"""Readers that turn a contained resource into a finding or a plan row, as if it had been typed on a screen."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.findings import CITABLE, PLAN_ACTIONS
from portalsim.world.workflows.clinical.rows import Concept

from .. import terms
from ..outcome import FhirError, Json
from .body import Element
from .coding import concept_text, read_action, read_concept
from .dosage import DOSE_ADVICE, PartialDosage, read_partial_dosage
from .drugs import read_drug
from .measurements import VALUES, read_measurement
from .shared import read_day, read_notes


class ContainedRow(NamedTuple):
    """A finding or a plan row, as read from a contained resource."""

    concept: Concept
    values: Json
    """The row's fields, apart from its code."""
    words: list[str]
    """The resource's other remarks, which are kept with the text."""


def _citable(code: Element) -> Concept:
    """Return the concept that a finding names. As on the screens, a test comes before a study or a drug."""
    try:
        return read_concept(code, terminology.MEASURED, "findings")
    except FhirError:
        with suppress(FhirError):
            return read_concept(code, [kind for kind in CITABLE if kind not in terminology.MEASURED], "findings")
        raise


def _observation(part: Element) -> ContainedRow:
    part.choice("status", "final", "preliminary", "corrected", "amended", default="final")
    part.ignore(issued=str, performer=list, interpretation=list, referenceRange=list, derivedFrom=list)
    concept, at = _citable(part.child("code")), read_day(part, "effective") or part.local_time("effectiveInstant")
    value, unit = read_measurement(part, concept) if part.data.keys() & VALUES else ("", "")
    words = [concept_text(part.child("bodySite")), concept_text(part.child("method"))]
    return ContainedRow(concept, {"value": value, "unit": unit, "date": at and at.day}, words)


def _procedure(part: Element) -> ContainedRow:
    part.choice("status", "completed", default="completed")
    part.ignore(performer=list, report=list)
    concept, at = read_concept(part.child("code"), ("procedure", "imaging"), "procedures"), read_day(part, "performed")
    words = list(map(concept_text, part.children("bodySite")))
    return ContainedRow(concept, {"value": concept_text(part.child("outcome")), "date": at and at.day}, words)


def _dosage(part: Element, name: str) -> tuple[Concept, Element, PartialDosage]:
    drug = read_drug(part.child("medicationCodeableConcept"))
    dosage = part.only_child(name, "Contain one resource for each dose.") if name in part.data else part.child(name)
    return drug.concept, dosage, read_partial_dosage(dosage, drug)


def _statement(part: Element) -> ContainedRow:
    """Read a MedicationStatement as a finding whose value is the daily dose."""
    part.choice("status", "active", "completed", "stopped", "on-hold", "unknown", default="active")
    part.ignore(dateAsserted=str, informationSource=dict, derivedFrom=list, context=dict)
    (drug, dosage, dosing), at = _dosage(part, "dosage"), read_day(part, "effective")
    if dosage:
        dosage.require("doseAndRate", DOSE_ADVICE)
    if not dosing.frequency and dosage.text("text"):
        advice = "Its words are not read, so say here how often the dose is taken. Or give the daily dose, and no text."
        raise dosage.malformed("timing", f"Required. {advice}", "required")
    _, times, days = FREQUENCIES[dosing.frequency or "daily"]
    daily = (
        dosing.dose
        if times == 1 and days <= 1
        else terminology.format_number(round(float(dosing.dose) * times / days, 6))
    )
    return ContainedRow(drug, {"value": daily, "unit": dosing.unit, "date": at and at.day}, dosing.words)


def _read_request_status(part: Element, *statuses: str) -> str:
    """Read what a planned MedicationRequest and ServiceRequest share, and return the status."""
    suggestion = "A plan row must be carried out, so put anything else in the note's text."
    part.choice("intent", "plan", "order", "original-order", default="plan", advice=suggestion)
    if part.flag("doNotPerform"):
        raise part.refused("doNotPerform", f"Leave it out. A drug that is stopped has status 'stopped'. {suggestion}")
    part.ignore(authoredOn=str, requester=dict, priority=str)
    return part.choice("status", *statuses, default="active", advice=suggestion)


def _medication_request(part: Element) -> ContainedRow:
    stopped = _read_request_status(part, "active", "stopped") == "stopped"
    action = read_action(part, terms.PLAN_ACTION, PLAN_ACTIONS, "category") or ("stop" if stopped else "prescribe")
    if action == "order" or (stopped and action != "stop"):
        raise part.refused("category", "Give prescribe or continue with status 'active', or stop with 'stopped'.")
    drug, _, dosing = _dosage(part, "dosageInstruction")
    if action == "prescribe" and not dosing.dose:
        advice = (
            'Give its doseAndRate. Only a row that stops a drug, or has "category": [{"text": "continue"}], needs none.'
        )
        raise part.malformed("dosageInstruction", f"Required. {advice}", "required")
    values = {"action": action, "dose": dosing.dose or None, "unit": dosing.unit, "frequency": dosing.frequency or None}
    return ContainedRow(
        drug, values | {"date": dosing.start}, [concept_text(part.child("statusReason")), *dosing.words]
    )


def _service_request(part: Element) -> ContainedRow:
    _read_request_status(part, "active")
    concept, at = read_concept(part.child("code"), terminology.ORDERABLE, "orderables"), read_day(part, "occurrence")
    return ContainedRow(concept, {"action": "order", "date": at and at.day}, [])


class Reader(NamedTuple):
    """How one type of contained resource is read."""

    field: str
    """The list of the command that the row goes in: `findings` or `plan`."""
    read: Callable[[Element], ContainedRow]
    elements: dict[str, str]
    """The element that each of the row's fields comes from, to name it in an error."""


READERS = {
    "Observation": Reader("findings", _observation, {"code": "code", "value": "value", "date": "effectiveDateTime"}),
    "Procedure": Reader("findings", _procedure, {"code": "code", "date": "performedDateTime"}),
    "MedicationStatement": Reader("findings", _statement, {"value": "dosage", "date": "effectiveDateTime"}),
    "MedicationRequest": Reader("plan", _medication_request, {"dose": "dosageInstruction[0].doseAndRate"}),
    "ServiceRequest": Reader("plan", _service_request, {}),
}


def read_contained(part: Element, reader: Reader) -> ContainedRow:
    """Read a contained resource. Its `subject` is ignored, as every reference is checked to lie in one chart."""
    found = reader.read(part)
    part.ignore(meta=dict, text=dict, language=str, identifier=list, subject=dict, encounter=dict, basedOn=list)
    part.ignore(reasonReference=list, category=dict if isinstance(part.data.get("category"), dict) else list)
    reasons = [f"Reason: {words}" for each in part.children("reasonCode") if (words := concept_text(each))]
    return found._replace(words=[each for each in (*found.words, *read_notes(part), *reasons) if each])
