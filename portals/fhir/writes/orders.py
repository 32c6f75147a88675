"""Readers that turn a prescription, an order or an appointment into the values of its command."""

from portalsim.world.schema import Patient
from portalsim.world.workflows.clinical import terminology

from ..outcome import FhirError, Json
from . import dosage
from .body import Body, Element
from .coding import MAX_NAME_LENGTH, concept_text, read_concept
from .directions import TIMING_ADVICE
from .drugs import Drug, read_drug
from .findings import read_rows
from .shared import ignore_protocols, join_distinct, read_day, read_notes, read_patient, read_provider, read_reasons
from .supply import read_supply


def _order(body: Element) -> tuple[Json, list[str]]:
    """Read what a MedicationRequest and a ServiceRequest share. Return its values, and remarks for the comment."""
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
    body.ignore(identifier=list, category=list, encounter=dict, basedOn=list, insurance=list)
    ignore_protocols(body)
    diagnosis, reasons = read_reasons(body)
    values = {
        "patient_id": read_patient(body),
        "provider_id": read_provider(body.child("requester")),
        "diagnosis": diagnosis,
    }
    return values, [*read_notes(body), *reasons]


def _priority(body: Element) -> str:
    return body.choice("priority", "routine", "urgent", "asap", "stat", default="routine").replace("asap", "urgent")


def _drug(body: Element) -> Drug:
    """Read a MedicationRequest's drug, which is coded in place or in a contained Medication."""
    contained, reference = body.children("contained"), body.child("medicationReference")
    if not (contained or reference):
        return read_drug(body.child("medicationCodeableConcept"))
    reference.ignore(display=str, type=str)
    ids = [f"#{each.text('id')}" for each in contained]
    if ids != [reference.text("reference")] or "medicationCodeableConcept" in body.data:
        why = "Give medicationCodeableConcept, or else refer to one contained Medication, and contain nothing else."
        why += " Only a note, a notice or a ServiceRequest has findings."
        raise body.refused("contained" if contained else "medicationReference", why, "not-supported")
    contained[0].choice("resourceType", "Medication")
    contained[0].ignore(meta=dict, text=dict, identifier=list, status=str, manufacturer=dict, batch=dict)
    return read_drug(contained[0].child("code"), concept_text(contained[0].child("form"))[:MAX_NAME_LENGTH])


def medication_request(body: Body) -> Json:
    advice = "It needs doseAndRate, route and timing. For a dose that changes, send one prescription for each step."
    values, words = _order(body)
    body.ignore(recorder=dict, substitution=dict, courseOfTherapyType=dict, supportingInformation=list)
    body.ignore(supportingInfo=list, groupIdentifier=dict, eventHistory=list)
    instruction = body.only_child("dosageInstruction", advice)
    try:
        drug = _drug(body)
    except FhirError as error:
        if "timing" not in instruction.data:  # MedAgentBench's functions send no timing, so report both.
            error.issues[f"{instruction.path}.timing"] = f"Required. {TIMING_ADVICE}"
        raise
    supply = body.child("dispenseRequest")
    dosing, remarks = dosage.read_dosage(instruction, drug, supply)
    body.check_timestamp("authoredOn", "" if dosing.start else "Say when it is to be done in dosageInstruction.timing.")
    days, dispense = read_supply(supply, drug, dosing)
    dosing = dosing._replace(days=days)
    dosage.check_words(instruction, drug, dosing)
    if any(remarks):
        why = "Its words, rate and times of day are kept as a comment for colleagues, and do not reach the patient."
        body.warn(
            "dosageInstruction[0]", f"{why} The directions are the dose, the route and the timing, as shown here."
        )
    remarks += [drug.label and f"Product: {drug.label}", dispense]
    remarks += [f"Priority: {priority}"] if (priority := _priority(body)) != "routine" else []
    return values | dosing._asdict() | {"code": drug.concept.id, "comment": join_distinct([*words, *remarks])}


def service_request(body: Body) -> Json:
    values, words = _order(body)
    body.ignore(requisition=dict, relevantHistory=list)
    if body.flag("asNeededBoolean"):
        raise body.refused("asNeededBoolean", "An order cannot be as needed. Order it for a day, or say it in a note.")
    concept = read_concept(body.child("code"), terminology.ORDERABLE, "orderables")
    words += [
        body.text("patientInstruction"),
        *map(concept_text, body.children("orderDetail") + body.children("bodySite")),
    ]
    performers = [concept_text(body.child("performerType"))]
    for each in body.children("performer"):
        each.ignore(reference=str, type=str)
        performers.append(each.text("display") or each.target("Practitioner", "Organization").resource["id"])
    words += [f"Performer: {each}" for each in performers if each]
    if at := read_day(body, "occurrence"):
        values |= {"date": at.day, "time": at.time_of_day or None}
    body.check_timestamp("authoredOn", "" if at else "Say when it is to be done in occurrenceDateTime.")
    findings, _, remarks = read_rows(body, body.children("supportingInfo"), body.children("reasonReference"))
    values |= {"code": concept.id, "priority": _priority(body), "findings": findings}
    return values | {"comment": join_distinct([*words, *remarks])}


def appointment(body: Element) -> Json:
    body.choice("status", "booked", advice="Appointments are booked at once.")
    body.check_timestamp("created")
    body.ignore(identifier=list, serviceCategory=list, basedOn=list, supportingInformation=list, priority=int)
    body.ignore(slot=list)
    actors = []
    for each in body.children("participant"):
        each.ignore(type=list, required=str)
        each.choice("status", "accepted", "tentative", "needs-action", default="accepted")
        actors.append(each.child("actor").target("Patient", "Practitioner").row)
    if sorted(isinstance(row, Patient) for row in actors) != [False, True]:
        raise body.refused("participant", "Give two actors: the Patient, and the one Practitioner who will see them.")
    patient, provider = sorted(actors, key=lambda row: not isinstance(row, Patient))
    body.require("start")
    start, end, minutes = body.local_time("start"), body.local_time("end"), body.positive("minutesDuration")
    if not start or not start.time_of_day or (end and not end.time_of_day):
        raise body.malformed("start", "Give start, and any end, with a time: 2026-09-16T09:00:00-04:00.", "value")
    between = int((end.at - start.at).total_seconds() // 60) if end else None
    if between is not None and (between <= 0 or minutes not in (None, between)):
        raise body.refused("end", "This must be after start, and agree with any minutesDuration.")
    diagnosis, reasons = read_reasons(body)
    words = [body.text(name) for name in ("description", "comment", "patientInstruction")]
    words += [
        *map(concept_text, [body.child("appointmentType"), *body.children("serviceType"), *body.children("specialty")])
    ]
    words += [f"Reason: {diagnosis}" if diagnosis else "", *reasons]
    when = {"date": start.day, "time": start.time_of_day, "minutes": between or minutes or 30}
    return {"patient_id": patient.id, "provider_id": provider.id, "comment": join_distinct(words), **when}
