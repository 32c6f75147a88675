"""Results, problems and procedures, as the values of their commands."""

from portalsim.world.workflows.clinical import terminology

from ..outcome import Json
from .body import Element
from .coding import concept_in, diagnosis_in, parts_of, said
from .measurements import measured_in
from .shared import day_in, joined, notes_in, patient_in, provider_in, reasons_in


def observation(body: Element) -> Json:
    body.choice("status", "final")
    body.stamp("issued")
    body.pass_over(identifier=list, category=list, encounter=dict, basedOn=list, performer=list)
    body.pass_over(device=dict, specimen=dict, derivedFrom=list, partOf=list)
    body.pass_over(interpretation=list, referenceRange=list)  # Both follow from the value.
    concept = concept_in(body.one("code"), terminology.MEASURED, "vitals", "labs", "social-history")
    value, unit = measured_in(body, concept)
    words = [*notes_in(body), said(body.one("bodySite")), said(body.one("method"))]
    values = {"patient_id": patient_in(body), "code": concept.id, "value": value, "unit": unit}
    at = day_in(body, "effective", past=True) or body.when("effectiveInstant", past=True)
    return values | {"comment": joined(words)} | ({"date": at.day, "time": at.clock or None} if at else {})


def status_in(body: Element, name: str) -> str:
    """A Condition's statuses are CodeableConcepts."""
    codings, texts = parts_of(body.one(name))
    found = {"-".join(each.lower().split()) for each in [coding.code for coding in codings] or texts}
    if len(found) > 1:
        raise body.refused(name, "Give one status.")
    return next(iter(found), "")


def condition(body: Element) -> Json:
    for name, only in (("clinicalStatus", "active"), ("verificationStatus", "confirmed")):
        if status_in(body, name) not in ("", only):
            raise body.refused(name, f"Only a problem that is {only} can be added. Put anything else in a note.")
    body.stamp("recordedDate")
    body.pass_over(identifier=list, category=list, encounter=dict, recorder=dict, asserter=dict, evidence=list)
    recorded = body.text("recordedDate") and body.moment("recordedDate", body.text("recordedDate")).local.date()
    earlier = recorded and recorded < body.chart.world.today
    onset = day_in(body, "onset", past=True) or (body.when("recordedDate") if earlier else None)
    words = [*notes_in(body), said(body.one("severity")), *map(said, body.many("bodySite")), body.text("onsetString")]
    values = {"patient_id": patient_in(body), "diagnosis": diagnosis_in(body.one("code"))}
    return values | {"date": onset.day if onset else None, "comment": joined(words)}


def procedure(body: Element) -> Json:
    body.choice("status", "completed", advice="To order one, send a ServiceRequest.")
    body.pass_over(identifier=list, category=dict, encounter=dict, basedOn=list, recorder=dict, asserter=dict)
    body.pass_over(partOf=list, location=dict, report=list, usedReference=list, usedCode=list)
    concept = concept_in(body.one("code"), ("procedure", "imaging"), "procedures")
    at = day_in(body, "performed", past=True)
    provider = ""
    if "performer" in body.data:
        performer = body.only("performer", "Name any others in `note`.")
        performer.pass_over(function=dict)
        provider = provider_in(performer.one("actor"))
    diagnosis, reasons = reasons_in(body)
    words = [*notes_in(body), said(body.one("outcome")), *map(said, body.many("bodySite"))]
    words += [*map(said, body.many("followUp") + body.many("complication"))]
    for each in body.many("complicationDetail"):
        each.pass_over(reference=str, type=str)
        words.append(each.text("display"))
    words += [f"Reason: {diagnosis}" if diagnosis else "", *reasons]
    values = {"patient_id": patient_in(body), "code": concept.id, "provider_id": provider}
    return values | {"date": at.day if at else None, "comment": joined(words)}
