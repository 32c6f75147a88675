"""A clinician's moves, as FHIR calls."""

from base64 import b64encode
from collections.abc import Generator
from datetime import date
from typing import Any
from urllib.parse import urlencode

from portalsim.world import clinical
from portalsim.world.commands import Command
from portalsim.world.commands.chart import AddNote
from portalsim.world.commands.charting import AddProblem, AnswerRequest, RecordProcedure, RecordResult
from portalsim.world.commands.messages import SendMessage
from portalsim.world.commands.orders import BookAppointment, CancelOrder, PlaceOrder, Prescribe, StopPrescription
from portalsim.world.schema import Concept, Diagnosis, Guideline, Medication, Order, Provider
from portalsim.world.values import show_date

from .base import Desk
from .moves import Calls, Enter, Fhir, FindPatient, Look, Move, OpenRequest, ReadDocument, ReadGuideline, Trend

Json = dict[str, Any]
# The type that each section is, and the rest of its query.
_SECTIONS: dict[str, tuple[str, dict[str, str]]] = {
    "allergies": ("AllergyIntolerance", {}),
    "problems": ("Condition", {}),
    "medications": ("MedicationRequest", {"_sort": "-authoredon"}),
    "orders": ("ServiceRequest", {"_sort": "-authored"}),
    "procedures": ("Procedure", {"_sort": "-date"}),
    "appointments": ("Appointment", {"_sort": "-date"}),
    "encounters": ("Encounter", {"_sort": "-date"}),
    "documents": ("DocumentReference", {"type:not": "note", "_sort": "-date"}),
    "notes": ("DocumentReference", {"type": "note", "_sort": "-date"}),
}
_VALUE_SETS = {"drug": "drugs", "lab": "labs", "vital": "vitals", "social": "social-history"}


def _get(path: str, **query: str) -> Fhir:
    return Fhir("GET", f"{path}?{urlencode(query, safe=':')}" if query else path)


def _search(kind: str, **query: str) -> Calls:
    bundle = yield _get(kind, **query)
    while more := [link["url"] for link in bundle["link"] if link["relation"] == "next"]:
        bundle = yield Fhir("GET", f"{kind}?{more[0].partition('?')[2]}")


def _look(desk: Desk, move: Look) -> Calls:
    desk.first_time("fhir", move.patient_id, move.at)
    if move.at == "demographics":
        yield _get(f"Patient/{move.patient_id}")
    else:
        yield from _search(_SECTIONS[move.at][0], patient=move.patient_id, **_SECTIONS[move.at][1])


def perform(desk: Desk, move: Move) -> Calls:
    match move:
        case OpenRequest(id):
            desk.first_time("fhir", id)
            yield _get(f"Task/{id}")
        case FindPatient(first, last):
            yield from _search("Patient", given=first, family=last)
        case Look():
            yield from _look(desk, move)
        case Trend(patient_id, code):
            concept = desk.world.get(Concept, code)
            yield from _search("Observation", patient=patient_id, code=concept.code, _sort="-date")
        case ReadDocument(id):
            yield _get(f"DocumentReference/{id}")
        case ReadGuideline(id):
            yield _get("Library", title=desk.world.get(Guideline, id).title.replace(",", r"\,"))
        case Enter(command, inputs):
            call = yield from _entry(desk, command)
            yield call if inputs is None else call._replace(copies=inputs)


def _coded(value_set: str, code: str, name: str) -> Generator[Fhir, Any, Json]:
    reply = yield _get("ValueSet/$expand", url=value_set, filter=name)
    entry = next(each for each in reply["expansion"]["contains"] if (each["code"], each["display"]) == (code, name))
    return {"coding": [{key: entry[key] for key in ("system", "code", "display")}]}


def _diagnosis(desk: Desk, code: str) -> Generator[Fhir, Any, Json]:
    return _coded("diagnoses", code, desk.world.get(Diagnosis, code).name)


def _when(day: date | None, clock: str | None, today: date) -> str | None:
    """With no offset, a time is the clinic's."""
    return f"{day or today}T{clock}:00" if clock else day.isoformat() if day else None


def _notes(command: Command) -> list[Json] | None:
    return [{"text": comment}] if (comment := getattr(command, "comment", "")) else None


def _given(**elements: Any) -> Json:
    return {name: value for name, value in elements.items() if value is not None}


def _post(kind: str, command: Command, *copies: str, **elements: Any) -> Fhir:
    subject = {"reference": f"Patient/{id}"} if (id := getattr(command, "patient_id", "")) else None
    return Fhir("POST", kind, _given(resourceType=kind, subject=subject, note=_notes(command), **elements), copies)


def _put(kind: str, id: str, status: str, *copies: str, **elements: Any) -> Fhir:
    return Fhir("PUT", f"{kind}/{id}", _given(resourceType=kind, id=id, status=status, **elements), copies)


def _dosage(command: Prescribe) -> Json:
    _, times, days = clinical.FREQUENCIES[command.frequency]
    repeat: Json = {"frequency": times, "period": days, "periodUnit": "d"} if days else {"count": 1}
    if days and command.days:
        repeat["boundsDuration"] = {"value": command.days, "unit": "d"}
    return {
        "timing": _given(event=command.start and [command.start.isoformat()], repeat=repeat),
        "asNeededBoolean": command.as_needed,
        "route": {"text": command.route},
        "doseAndRate": [{"doseQuantity": {"value": command.dose, "unit": command.unit}}],
    }


def _coded_entry(
    desk: Desk, command: Prescribe | PlaceOrder | RecordResult | RecordProcedure
) -> Generator[Fhir, Any, Fhir]:
    concept, today = command.concept(desk.world), desk.world.today
    value_set = "orderables" if isinstance(command, PlaceOrder) else _VALUE_SETS.get(concept.kind, "procedures")
    code = yield from _coded(value_set, concept.code, concept.name)
    if isinstance(command, RecordProcedure):
        day = _when(command.date, None, today)
        return _post("Procedure", command, status="completed", code=code, performedDateTime=day)
    if isinstance(command, RecordResult):
        value = f"{command.value} {command.unit or concept.unit}".strip()
        at = _when(command.date, command.time, today)
        return _post(
            "Observation", command, command.value, status="final", code=code, effectiveDateTime=at, valueString=value
        )
    order: Json = {"status": "active", "intent": "order"}
    if command.diagnosis:
        order["reasonCode"] = [(yield from _diagnosis(desk, command.diagnosis))]
    if isinstance(command, PlaceOrder):
        at = _when(command.date, command.time, today)
        return _post("ServiceRequest", command, code=code, priority=command.priority, occurrenceDateTime=at, **order)
    order |= {"medicationCodeableConcept": code, "dosageInstruction": [_dosage(command)]}
    return _post("MedicationRequest", command, clinical.plain(command.dose), **order)


def _answer(command: AnswerRequest) -> Fhir:
    outputs = {
        "value": command.value is not None and {"valueDecimal": command.value},
        "date": command.date and {"valueDate": command.date.isoformat()},
        "mrn": command.mrn and {"valueString": command.mrn},
        "absent": command.absent and {"valueBoolean": True},
    }
    output = [{"type": {"text": name}, **value} for name, value in outputs.items() if isinstance(value, dict)]
    copies = "" if command.value is None else clinical.plain(command.value), show_date(command.date), command.mrn
    return _put(
        "Task", command.request_id, "completed", *filter(None, copies), output=output or None, note=_notes(command)
    )


def _find(desk: Desk, patient_id: str, look: Any) -> Calls:
    """A record's id has to be found before it is used."""
    if ("fhir", patient_id, look) not in desk.done:
        yield from _look(desk, Look(patient_id, look))


def _entry(desk: Desk, command: Command) -> Generator[Fhir, Any, Fhir]:
    """It makes the reads that come first, and returns the write."""
    match command:
        case Prescribe() | PlaceOrder() | RecordResult() | RecordProcedure():
            return (yield from _coded_entry(desk, command))
        case AddProblem():
            code = yield from _diagnosis(desk, command.diagnosis)
            return _post("Condition", command, code=code, onsetDateTime=command.date and command.date.isoformat())
        case StopPrescription(record_id=id, comment=why):
            yield from _find(desk, desk.world.get(Medication, id).patient_id, "medications")
            return _put("MedicationRequest", id, "stopped", statusReason={"text": why} if why else None)
        case CancelOrder(record_id=id):
            yield from _find(desk, desk.world.get(Order, id).patient_id, "orders")
            return _put("ServiceRequest", id, "revoked")
        case BookAppointment():
            yield _get("Practitioner", family=desk.world.get(Provider, command.provider_id).last)
            actors = f"Patient/{command.patient_id}", f"Practitioner/{command.provider_id}"
            body = _given(
                resourceType="Appointment",
                status="booked",
                start=command.start.isoformat(),
                minutesDuration=command.minutes,
                comment=command.comment or None,
                participant=[{"actor": {"reference": actor}, "status": "accepted"} for actor in actors],
            )
            return Fhir("POST", "Appointment", body)
        case AddNote(text=text):
            content = [{"attachment": {"contentType": "text/plain", "data": b64encode(text.encode()).decode()}}]
            return _post("DocumentReference", command, text, status="current", content=content)
        case SendMessage(text=text):
            kind = "Practitioner" if desk.world.maybe(Provider, command.to) else "Organization"
            message = {
                "status": "completed",
                "priority": "urgent" if command.urgent else "routine",
                "topic": {"text": command.subject},
                "recipient": [{"reference": f"{kind}/{command.to}"}],
                "payload": [{"contentString": text}],
            }
            return _post("Communication", command, text, **message)
        case AnswerRequest():
            if desk.first_time("fhir", command.request_id):  # It says how it is answered.
                yield _get(f"Task/{command.request_id}")
            return _answer(command)
    raise ValueError(f"{command.verb} cannot be done over FHIR")
