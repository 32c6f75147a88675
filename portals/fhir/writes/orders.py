"""Prescriptions, orders and appointments, as the values of their commands."""

from portalsim.world.schema import Patient
from portalsim.world.workflows.clinical import terminology

from ..outcome import Fault, Json
from . import dosage
from .body import Body, Element
from .coding import LONGEST_NAME, concept_in, said
from .directions import HOW
from .drugs import Drug, drug_in
from .findings import rows_in
from .shared import day_in, joined, notes_in, pass_over_protocols, patient_in, provider_in, reasons_in
from .supply import supply_in


def _order(body: Element) -> tuple[Json, list[str]]:
    """What the two kinds of request share, and words for the comment."""
    body.choice("status", "active", advice="What is sent is carried out, so there are no drafts.")
    body.choice(
        "intent",
        "order",
        "original-order",
        "reflex-order",
        "instance-order",
        advice="Put a mere suggestion in your note.",
    )
    if body.flag("doNotPerform"):
        raise body.refused("doNotPerform", "An order not to do something cannot be stored. Say it in a note.")
    body.pass_over(identifier=list, category=list, encounter=dict, basedOn=list, insurance=list)
    pass_over_protocols(body)
    diagnosis, reasons = reasons_in(body)
    values = {"patient_id": patient_in(body), "provider_id": provider_in(body.one("requester")), "diagnosis": diagnosis}
    return values, [*notes_in(body), *reasons]


def _priority(body: Element) -> str:
    return body.choice("priority", "routine", "urgent", "asap", "stat", default="routine").replace("asap", "urgent")


def _drug(body: Element) -> Drug:
    """It is coded in place, or in a contained Medication."""
    contained, reference = body.many("contained"), body.one("medicationReference")
    if not (contained or reference):
        return drug_in(body.one("medicationCodeableConcept"))
    reference.pass_over(display=str, type=str)
    ids = [f"#{each.text('id')}" for each in contained]
    if ids != [reference.text("reference")] or "medicationCodeableConcept" in body.data:
        why = "Give medicationCodeableConcept, or else refer to one contained Medication, and contain nothing else."
        why += " Only a note, a notice or a ServiceRequest has findings."
        raise body.refused("contained" if contained else "medicationReference", why, "not-supported")
    contained[0].choice("resourceType", "Medication")
    contained[0].pass_over(meta=dict, text=dict, identifier=list, status=str, manufacturer=dict, batch=dict)
    return drug_in(contained[0].one("code"), said(contained[0].one("form"))[:LONGEST_NAME])


def medication_request(body: Body) -> Json:
    advice = "It needs doseAndRate, route and timing. For a dose that changes, send one prescription for each step."
    values, words = _order(body)
    body.pass_over(recorder=dict, substitution=dict, courseOfTherapyType=dict, supportingInformation=list)
    body.pass_over(supportingInfo=list, groupIdentifier=dict, eventHistory=list)
    instruction = body.only("dosageInstruction", advice)
    try:
        drug = _drug(body)
    except Fault as fault:
        if "timing" not in instruction.data:  # MedAgentBench's functions send no timing, so both are told.
            fault.issues[f"{instruction.path}.timing"] = f"Required. {HOW}"
        raise
    supply = body.one("dispenseRequest")
    how, more = dosage.fields_of(instruction, drug, supply)
    body.stamp("authoredOn", "" if how["start"] else "Say when it is to be done in dosageInstruction.timing.")
    how["days"], dispense = supply_in(supply, drug, how)
    dosage.check_words(instruction, drug, how)
    if any(more):
        why = "Its words, rate and times of day are kept as a comment for colleagues, and do not reach the patient."
        body.warn(
            "dosageInstruction[0]", f"{why} The directions are the dose, the route and the timing, as shown here."
        )
    more += [drug.label and f"Product: {drug.label}", dispense]
    more += [f"Priority: {priority}"] if (priority := _priority(body)) != "routine" else []
    return values | how | {"code": drug.concept.id, "comment": joined([*words, *more])}


def service_request(body: Body) -> Json:
    values, words = _order(body)
    body.pass_over(requisition=dict, relevantHistory=list)
    if body.flag("asNeededBoolean"):
        raise body.refused("asNeededBoolean", "An order cannot be as needed. Order it for a day, or say it in a note.")
    concept = concept_in(body.one("code"), terminology.ORDERABLE, "orderables")
    words += [body.text("patientInstruction"), *map(said, body.many("orderDetail") + body.many("bodySite"))]
    performers = [said(body.one("performerType"))]
    for each in body.many("performer"):
        each.pass_over(reference=str, type=str)
        performers.append(each.text("display") or each.target("Practitioner", "Organization").resource["id"])
    words += [f"Performer: {each}" for each in performers if each]
    if at := day_in(body, "occurrence"):
        values |= {"date": at.day, "time": at.clock or None}
    body.stamp("authoredOn", "" if at else "Say when it is to be done in occurrenceDateTime.")
    findings, _, remarks = rows_in(body, body.many("supportingInfo"), body.many("reasonReference"))
    values |= {"code": concept.id, "priority": _priority(body), "findings": findings}
    return values | {"comment": joined([*words, *remarks])}


def appointment(body: Element) -> Json:
    body.choice("status", "booked", advice="Appointments are booked at once.")
    body.stamp("created")
    body.pass_over(identifier=list, serviceCategory=list, basedOn=list, supportingInformation=list, priority=int)
    body.pass_over(slot=list)
    actors = []
    for each in body.many("participant"):
        each.pass_over(type=list, required=str)
        each.choice("status", "accepted", "tentative", "needs-action", default="accepted")
        actors.append(each.one("actor").target("Patient", "Practitioner").row)
    if sorted(isinstance(row, Patient) for row in actors) != [False, True]:
        raise body.refused("participant", "Give two actors: the Patient, and the one Practitioner who will see them.")
    patient, provider = sorted(actors, key=lambda row: not isinstance(row, Patient))
    body.require("start")
    start, end, minutes = body.when("start"), body.when("end"), body.positive("minutesDuration")
    if not start or not start.clock or (end and not end.clock):
        raise body.malformed("start", "Give start, and any end, with a time: 2026-09-16T09:00:00-04:00.", "value")
    between = int((end.at - start.at).total_seconds() // 60) if end else None
    if between is not None and (between <= 0 or minutes not in (None, between)):
        raise body.refused("end", "This must be after start, and agree with any minutesDuration.")
    diagnosis, reasons = reasons_in(body)
    words = [body.text(name) for name in ("description", "comment", "patientInstruction")]
    words += [*map(said, [body.one("appointmentType"), *body.many("serviceType"), *body.many("specialty")])]
    words += [f"Reason: {diagnosis}" if diagnosis else "", *reasons]
    when = {"date": start.day, "time": start.clock, "minutes": between or minutes or 30}
    return {"patient_id": patient.id, "provider_id": provider.id, "comment": joined(words), **when}
