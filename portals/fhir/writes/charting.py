"""Readers that turn an Observation, a Condition or a Procedure into the values of its command."""

from portalsim.world.workflows.clinical import terminology

from ..outcome import Json
from .body import Element
from .coding import codings_and_texts, concept_text, read_concept, read_diagnosis
from .measurements import read_measurement
from .shared import join_distinct, read_day, read_notes, read_patient, read_provider, read_reasons


def observation(body: Element) -> Json:
    body.choice("status", "final")
    body.check_timestamp("issued")
    body.ignore(identifier=list, category=list, encounter=dict, basedOn=list, performer=list)
    body.ignore(device=dict, specimen=dict, derivedFrom=list, partOf=list)
    body.ignore(interpretation=list, referenceRange=list)  # Both follow from the value.
    concept = read_concept(body.child("code"), terminology.MEASURED, "vitals", "labs", "social-history")
    value, unit = read_measurement(body, concept)
    words = [*read_notes(body), concept_text(body.child("bodySite")), concept_text(body.child("method"))]
    values = {"patient_id": read_patient(body), "code": concept.id, "value": value, "unit": unit}
    at = read_day(body, "effective", past=True) or body.local_time("effectiveInstant", past=True)
    return values | {"comment": join_distinct(words)} | ({"date": at.day, "time": at.time_of_day or None} if at else {})


def read_status(body: Element, name: str) -> str:
    """Read one of a Condition's statuses, which are CodeableConcepts, as a code."""
    codings, texts = codings_and_texts(body.child(name))
    found = {"-".join(each.lower().split()) for each in [coding.code for coding in codings] or texts}
    if len(found) > 1:
        raise body.refused(name, "Give one status.")
    return next(iter(found), "")


def condition(body: Element) -> Json:
    for name, only in (("clinicalStatus", "active"), ("verificationStatus", "confirmed")):
        if read_status(body, name) not in ("", only):
            raise body.refused(name, f"Only a problem that is {only} can be added. Put anything else in a note.")
    body.check_timestamp("recordedDate")
    body.ignore(identifier=list, category=list, encounter=dict, recorder=dict, asserter=dict, evidence=list)
    recorded = body.text("recordedDate") and body.parse_time("recordedDate", body.text("recordedDate")).local.date()
    earlier = recorded and recorded < body.context.world.today
    onset = read_day(body, "onset", past=True) or (body.local_time("recordedDate") if earlier else None)
    words = [
        *read_notes(body),
        concept_text(body.child("severity")),
        *map(concept_text, body.children("bodySite")),
        body.text("onsetString"),
    ]
    values = {"patient_id": read_patient(body), "diagnosis": read_diagnosis(body.child("code"))}
    return values | {"date": onset.day if onset else None, "comment": join_distinct(words)}


def procedure(body: Element) -> Json:
    body.choice("status", "completed", advice="To order one, send a ServiceRequest.")
    body.ignore(identifier=list, category=dict, encounter=dict, basedOn=list, recorder=dict, asserter=dict)
    body.ignore(partOf=list, location=dict, report=list, usedReference=list, usedCode=list)
    concept = read_concept(body.child("code"), ("procedure", "imaging"), "procedures")
    at = read_day(body, "performed", past=True)
    provider = ""
    if "performer" in body.data:
        performer = body.only_child("performer", "Name any others in `note`.")
        performer.ignore(function=dict)
        provider = read_provider(performer.child("actor"))
    diagnosis, reasons = read_reasons(body)
    words = [*read_notes(body), concept_text(body.child("outcome")), *map(concept_text, body.children("bodySite"))]
    words += [*map(concept_text, body.children("followUp") + body.children("complication"))]
    for each in body.children("complicationDetail"):
        each.ignore(reference=str, type=str)
        words.append(each.text("display"))
    words += [f"Reason: {diagnosis}" if diagnosis else "", *reasons]
    values = {"patient_id": read_patient(body), "code": concept.id, "provider_id": provider}
    return values | {"date": at.day if at else None, "comment": join_distinct(words)}
