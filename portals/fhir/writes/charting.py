"""Results, problems, procedures, notes and messages, as the values of their commands."""

import re
from base64 import b64decode

from portalsim.world import clinical
from portalsim.world.commands.chart import recipients
from portalsim.world.schema import Concept

from .. import terms
from ..outcome import Json
from .body import Element
from .coding import Coding, Term, amount_in, concept_in, diagnosis_in, parts_of, pick, said, split_amount, unit_in
from .orders import day_in
from .shared import joined, notes_in, patient_in, provider_in, reasons_in

_PRESSURES = [
    Term(code, Coding(terms.LOINC, code), [name, name.split()[0], f"{name.split()[0]} BP", f"{name[0]}BP"])
    for code, name in terms.PRESSURES.items()
]
_VALUES = ("valueQuantity", "valueString", "valueInteger", "valueCodeableConcept", "component")


def _pressure(body: Element, concept: Concept) -> str:
    advice, found = "A blood pressure has one systolic (8480-6) and one diastolic (8462-4) component.", []
    for part in body.many("component"):
        part.pass_over(interpretation=list, referenceRange=list)
        code = pick(part.one("code"), _PRESSURES, advice).id
        found.append((code, amount_in(part.one("valueQuantity"), concept)[0].removesuffix(".0")))
    if sorted(code for code, _ in found) != sorted(terms.PRESSURES):
        raise body.refused("component", advice)
    return "/".join(dict(found)[code] for code in terms.PRESSURES)


def _measured(body: Element, concept: Concept) -> tuple[str, str]:
    given = [name for name in _VALUES if name in body.data]
    if concept.id == clinical.BLOOD_PRESSURE and "component" in given and set(given) <= {"component", "valueString"}:
        value = _pressure(body, concept)
        if not re.match(rf"$|{re.escape(value)}\b", body.text("valueString")):
            raise body.refused("valueString", "This and the components disagree.")
        return value, ""
    if len(given) != 1 or given == ["component"]:
        why = "Give one valueQuantity or valueString. Only a blood pressure has components."
        raise body.malformed("value", why, "required")
    if given == ["valueQuantity"]:
        return amount_in(body.one("valueQuantity"), concept)
    number = body.number("valueInteger")
    text = body.text("valueString") or said(body.one("valueCodeableConcept")) if number is None else f"{number:f}"
    if concept.unit and concept.id != clinical.BLOOD_PRESSURE and (amount := split_amount(text)):
        return amount[0], unit_in(body, concept, amount[1])
    return text, ""


def observation(body: Element) -> Json:
    body.choice("status", "final")
    body.stamp("issued")
    body.pass_over(identifier=list, category=list, encounter=dict, basedOn=list, performer=list)
    body.pass_over(interpretation=list, referenceRange=list)  # Both follow from the value.
    concept = concept_in(body.one("code"), clinical.MEASURED, "vitals", "labs", "social-history")
    value, unit = _measured(body, concept)
    words = [*notes_in(body), said(body.one("bodySite")), said(body.one("method"))]
    values = {"patient_id": patient_in(body), "code": concept.id, "value": value, "unit": unit}
    at = day_in(body, "effective") or body.when("effectiveInstant")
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
    onset = day_in(body, "onset") or body.when("recordedDate")
    words = [*notes_in(body), said(body.one("severity")), *map(said, body.many("bodySite")), body.text("onsetString")]
    values = {"patient_id": patient_in(body), "diagnosis": diagnosis_in(body.one("code"))}
    return values | {"date": onset.day if onset else None, "comment": joined(words)}


def procedure(body: Element) -> Json:
    body.choice("status", "completed", advice="To order one, send a ServiceRequest.")
    body.pass_over(identifier=list, category=dict, encounter=dict, basedOn=list, recorder=dict, asserter=dict)
    concept, at = concept_in(body.one("code"), ("procedure", "imaging"), "procedures"), day_in(body, "performed")
    provider = ""
    if "performer" in body.data:
        performer = body.only("performer", "Name any others in `note`.")
        performer.pass_over(function=dict)
        provider = provider_in(performer.one("actor"))
    diagnosis, reasons = reasons_in(body)
    words = [*notes_in(body), said(body.one("outcome")), *map(said, body.many("bodySite"))]
    words += [f"Reason: {diagnosis}" if diagnosis else "", *reasons]
    values = {"patient_id": patient_in(body), "code": concept.id, "provider_id": provider}
    return values | {"date": at.day if at else None, "comment": joined(words)}


def _text_in(attachment: Element) -> str:
    attachment.pass_over(title=str, language=str, creation=str, size=int, hash=str)
    if attachment.text("contentType").partition(";")[0].strip().lower() not in ("", "text/plain", "text/markdown"):
        raise attachment.refused("contentType", "Only text/plain can be stored.")
    attachment.require("data", "Give the text in UTF-8, as base64.")
    data = re.sub(r"[\r\n]", "", attachment.text("data")).rstrip("=")
    try:
        return b64decode(data + "=" * (-len(data) % 4), validate=True).decode()
    except ValueError:
        raise attachment.malformed("data", "This must be text in UTF-8, as base64.", "value") from None


def document_reference(body: Element) -> Json:
    body.choice("status", "current")
    body.choice("docStatus", "final", default="final", advice="A note is signed when it is saved.")
    body.stamp("date")
    body.pass_over(identifier=list, masterIdentifier=dict, type=dict, category=list, description=str, context=dict)
    body.pass_over(author=list, authenticator=dict, custodian=dict)
    content = body.only("content", 'Give [{"attachment": {"contentType": "text/plain", "data": BASE64}}].')
    content.pass_over(format=dict)
    return {"patient_id": patient_in(body), "text": _text_in(content.one("attachment"))}


def communication(body: Element) -> Json:
    body.choice("status", "completed", "in-progress", advice="A message is sent at once.")
    body.stamp("sent")
    body.pass_over(identifier=list, category=list, medium=list, encounter=dict, sender=dict, reasonCode=list)
    body.pass_over(about=list, basedOn=list, partOf=list, inResponseTo=list, reasonReference=list)
    recipient = body.only("recipient", "It is a Practitioner, or an Organization of the type `team`.")
    to = recipient.target("Practitioner", "Organization").resource["id"]
    if to not in recipients(body.chart.world):
        raise recipient.refused("", "A message can go to a Practitioner, or to an Organization of the type `team`.")
    body.require("payload", 'Give [{"contentString": TEXT}].')
    parts = [
        _text_in(each.one("contentAttachment")) if "contentAttachment" in each.data else each.text("contentString")
        for each in body.many("payload")
    ]
    text = "\n\n".join(filter(None, [*parts, *notes_in(body)]))
    return {
        "to": to,
        "patient_id": patient_in(body) if "subject" in body.data else "",
        "subject": said(body.one("topic")) or text.strip().partition("\n")[0][:60],
        "text": text,
        "urgent": body.choice("priority", "routine", "urgent", "asap", "stat", default="routine") != "routine",
    }
