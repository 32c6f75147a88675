"""A contained resource, as a finding or a plan row that is typed in."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.findings import CITABLE, PLAN_ACTIONS
from portalsim.world.workflows.clinical.rows import Concept

from .. import terms
from ..outcome import Fault, Json
from .body import Element
from .coding import action_in, concept_in, said
from .dosage import DOSE, Outline, outline_in
from .drugs import drug_in
from .measurements import VALUES, measured_in
from .shared import day_in, notes_in


class Typed(NamedTuple):
    concept: Concept
    values: Json
    """The row's fields, but for its code."""
    words: list[str]
    """What else it says, which is kept with the text."""


def _citable(code: Element) -> Concept:
    """As on the screens, a name is first of all a test's, and may also be a study's or a drug's."""
    try:
        return concept_in(code, terminology.MEASURED, "findings")
    except Fault:
        with suppress(Fault):
            return concept_in(code, [kind for kind in CITABLE if kind not in terminology.MEASURED], "findings")
        raise


def _observation(part: Element) -> Typed:
    part.choice("status", "final", "preliminary", "corrected", "amended", default="final")
    part.pass_over(issued=str, performer=list, interpretation=list, referenceRange=list, derivedFrom=list)
    concept, at = _citable(part.one("code")), day_in(part, "effective") or part.when("effectiveInstant")
    value, unit = measured_in(part, concept) if part.data.keys() & VALUES else ("", "")
    words = [said(part.one("bodySite")), said(part.one("method"))]
    return Typed(concept, {"value": value, "unit": unit, "date": at and at.day}, words)


def _procedure(part: Element) -> Typed:
    part.choice("status", "completed", default="completed")
    part.pass_over(performer=list, report=list)
    concept, at = concept_in(part.one("code"), ("procedure", "imaging"), "procedures"), day_in(part, "performed")
    words = list(map(said, part.many("bodySite")))
    return Typed(concept, {"value": said(part.one("outcome")), "date": at and at.day}, words)


def _dosage(part: Element, name: str) -> tuple[Concept, Element, Outline]:
    drug = drug_in(part.one("medicationCodeableConcept"))
    dosage = part.only(name, "Contain one resource for each dose.") if name in part.data else part.one(name)
    return drug.concept, dosage, outline_in(dosage, drug)


def _statement(part: Element) -> Typed:
    part.choice("status", "active", "completed", "stopped", "on-hold", "unknown", default="active")
    part.pass_over(dateAsserted=str, informationSource=dict, derivedFrom=list, context=dict)
    (drug, dosage, how), at = _dosage(part, "dosage"), day_in(part, "effective")
    if dosage:
        dosage.require("doseAndRate", DOSE)
    if not how.frequency and dosage.text("text"):
        advice = "Its words are not read, so say here how often the dose is taken. Or give the daily dose, and no text."
        raise dosage.malformed("timing", f"Required. {advice}", "required")
    _, times, days = FREQUENCIES[how.frequency or "daily"]
    daily = how.dose if times == 1 and days <= 1 else terminology.plain(round(float(how.dose) * times / days, 6))
    return Typed(drug, {"value": daily, "unit": how.unit, "date": at and at.day}, how.words)


def _planned(part: Element, *statuses: str) -> str:
    """Read what the two kinds of request share, and return the status."""
    suggestion = "A plan row must be carried out, so put anything else in the note's text."
    part.choice("intent", "plan", "order", "original-order", default="plan", advice=suggestion)
    if part.flag("doNotPerform"):
        raise part.refused("doNotPerform", f"Leave it out. A drug that is stopped has status 'stopped'. {suggestion}")
    part.pass_over(authoredOn=str, requester=dict, priority=str)
    return part.choice("status", *statuses, default="active", advice=suggestion)


def _medication_request(part: Element) -> Typed:
    stopped = _planned(part, "active", "stopped") == "stopped"
    action = action_in(part, terms.PLAN_ACTION, PLAN_ACTIONS, "category") or ("stop" if stopped else "prescribe")
    if action == "order" or (stopped and action != "stop"):
        raise part.refused("category", "Give prescribe or continue with status 'active', or stop with 'stopped'.")
    drug, _, how = _dosage(part, "dosageInstruction")
    if action == "prescribe" and not how.dose:
        advice = (
            'Give its doseAndRate. Only a row that stops a drug, or has "category": [{"text": "continue"}], needs none.'
        )
        raise part.malformed("dosageInstruction", f"Required. {advice}", "required")
    values = {"action": action, "dose": how.dose or None, "unit": how.unit, "frequency": how.frequency or None}
    return Typed(drug, values | {"date": how.start}, [said(part.one("statusReason")), *how.words])


def _service_request(part: Element) -> Typed:
    _planned(part, "active")
    concept, at = concept_in(part.one("code"), terminology.ORDERABLE, "orderables"), day_in(part, "occurrence")
    return Typed(concept, {"action": "order", "date": at and at.day}, [])


class Reader(NamedTuple):
    field: str
    """Of the command."""
    read: Callable[[Element], Typed]
    elements: dict[str, str]
    """Where each of the row's fields comes from."""


READERS = {
    "Observation": Reader("findings", _observation, {"code": "code", "value": "value", "date": "effectiveDateTime"}),
    "Procedure": Reader("findings", _procedure, {"code": "code", "date": "performedDateTime"}),
    "MedicationStatement": Reader("findings", _statement, {"value": "dosage", "date": "effectiveDateTime"}),
    "MedicationRequest": Reader("plan", _medication_request, {"dose": "dosageInstruction[0].doseAndRate"}),
    "ServiceRequest": Reader("plan", _service_request, {}),
}


def typed(part: Element, reader: Reader) -> Typed:
    """A `subject` is passed over, since every reference is checked to lie in the one chart."""
    found = reader.read(part)
    part.pass_over(meta=dict, text=dict, language=str, identifier=list, subject=dict, encounter=dict, basedOn=list)
    part.pass_over(reasonReference=list, category=dict if isinstance(part.data.get("category"), dict) else list)
    reasons = [f"Reason: {words}" for each in part.many("reasonCode") if (words := said(each))]
    return found._replace(words=[each for each in (*found.words, *notes_in(part), *reasons) if each])
