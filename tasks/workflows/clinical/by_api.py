"""Carrying out a clinician's moves as FHIR calls."""

import json
import re
from base64 import b64encode
from collections.abc import Generator
from datetime import date
from typing import Any
from urllib.parse import urlencode

from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.fhir_calls import Calls, FhirCall
from portalsim.world.commands.base import Command
from portalsim.world.commands.messages import SendMessage
from portalsim.world.commands.notes import AddNote
from portalsim.world.schema import Diagnosis, Document, Finding, Medication, PlanRow, Provider
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.schema.messages import NOTICE_ACTIONS
from portalsim.world.values import show_date
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.commands.answers import AnswerRequest
from portalsim.world.workflows.clinical.commands.chart_entries import AddProblem, RecordProcedure, RecordResult
from portalsim.world.workflows.clinical.commands.note_fields import read_findings, read_plan
from portalsim.world.workflows.clinical.commands.orders import (
    BookAppointment,
    CancelOrder,
    PlaceOrder,
    Prescribe,
    StopPrescription,
)
from portalsim.world.workflows.clinical.findings import plan_row_of, todays_records, valid_results
from portalsim.world.workflows.clinical.rows import Concept, Guideline, Order, Procedure

from .moves import FindPatient, Move, OpenRequest, ReadDocument, ReadGuideline, ReadResults, ReadSection, WriteToChart

Json = dict[str, Any]
# The resource type of each section of the chart, and the rest of its query.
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


def _get(path: str, **query: str) -> FhirCall:
    return FhirCall("GET", f"{path}?{urlencode(query, safe=':')}" if query else path)


def _search(kind: str, **query: str) -> Calls:
    """Run a search, and fetch every page of its results."""
    bundle = yield _get(kind, **query)
    while more := [link["url"] for link in bundle["link"] if link["relation"] == "next"]:
        bundle = yield FhirCall("GET", f"{kind}?{more[0].partition('?')[2]}")


def _read_section(context: SolutionContext, move: ReadSection) -> Calls:
    context.first_time("fhir", move.patient_id, move.at)
    if move.at == "demographics":
        yield _get(f"Patient/{move.patient_id}")
    else:
        yield from _search(_SECTIONS[move.at][0], patient=move.patient_id, **_SECTIONS[move.at][1])


def perform(context: SolutionContext, move: Move) -> Calls:
    """Yield the calls that carry out a move."""
    match move:
        case OpenRequest(id):
            context.first_time("fhir", id)
            yield _get(f"Task/{id}")
        case FindPatient(first, last):
            yield from _search("Patient", given=first, family=last)
        case ReadSection():
            yield from _read_section(context, move)
        case ReadResults(patient_id, code):
            context.first_time("fhir", patient_id, "results", code)
            concept = context.world.get(Concept, code)
            if context.first_time("fhir", "code", code):
                yield from _look_up_code("findings", concept.code, concept.name)
            yield from _search("Observation", patient=patient_id, code=concept.code, _sort="-date")
        case ReadDocument(id):
            yield from _read_once(context, context.world.get(Document, id).patient_id or "", "documents")
            yield _get(f"DocumentReference/{id}")
        case ReadGuideline(id):
            if context.first_time("fhir", "guidelines"):
                yield from _search("Library", _summary="true")
            yield _get("Library", title=context.world.get(Guideline, id).title.replace(",", r"\,"))
        case WriteToChart(command, inputs):
            call = yield from _write_for(context, command)
            yield call if inputs is None else call._replace(copies=inputs, is_worked_out=True)


def _look_up_code(value_set: str, code: str, name: str) -> Generator[FhirCall, Any, Json]:
    """Look a code up in a value set, and return it as a CodeableConcept."""
    reply = yield _get("ValueSet/$expand", url=value_set, filter=name)
    entry = next(each for each in reply["expansion"]["contains"] if (each["code"], each["display"]) == (code, name))
    return {"coding": [{key: entry[key] for key in ("system", "code", "display")}]}


def _diagnosis(context: SolutionContext, code: str) -> Generator[FhirCall, Any, Json]:
    return _look_up_code("diagnoses", code, context.world.get(Diagnosis, code).name)


def _fhir_time(day: date | None, clock: str | None, today: date) -> str | None:
    """Return a FHIR date or time. It has no offset, so it is taken for the clinic's time."""
    return f"{day or today}T{clock}:00" if clock else day.isoformat() if day else None


def _notes(command: Command) -> list[Json] | None:
    return [{"text": comment}] if (comment := getattr(command, "comment", "")) else None


def _without_none(**elements: Any) -> Json:
    """Return the elements that are not None."""
    return {name: value for name, value in elements.items() if value is not None}


def _post(kind: str, command: Command, *copies: str, **elements: Any) -> FhirCall:
    """Return the call that creates a resource, with the command's patient and comment."""
    subject = {"reference": f"Patient/{id}"} if (id := getattr(command, "patient_id", "")) else None
    return FhirCall(
        "POST", kind, _without_none(resourceType=kind, subject=subject, note=_notes(command), **elements), copies
    )


def _put(kind: str, id: str, status: str, *copies: str, **elements: Any) -> FhirCall:
    return FhirCall("PUT", f"{kind}/{id}", _without_none(resourceType=kind, id=id, status=status, **elements), copies)


def _repeat(frequency: str) -> Json:
    """Return a frequency as a Timing's `repeat`."""
    _, times, days = FREQUENCIES[frequency]
    return {"frequency": times, "period": days, "periodUnit": "d"} if days else {"count": 1}


def _dosage(command: Prescribe) -> Json:
    repeat = _repeat(command.frequency)
    if command.days and command.frequency != "once":
        repeat["boundsDuration"] = {"value": command.days, "unit": "d"}
    return {
        "timing": _without_none(event=command.start and [command.start.isoformat()], repeat=repeat),
        "asNeededBoolean": command.as_needed,
        "route": {"text": command.route},
        "doseAndRate": [{"doseQuantity": {"value": command.dose, "unit": command.unit}}],
    }


def _coded_write(
    context: SolutionContext, command: Prescribe | PlaceOrder | RecordResult | RecordProcedure
) -> Generator[FhirCall, Any, FhirCall]:
    """Look up the concept of a prescription, order, result or procedure, and return the call that writes it."""
    concept, today = command.concept(context.world), context.world.today
    value_set = "orderables" if isinstance(command, PlaceOrder) else _VALUE_SETS.get(concept.kind, "procedures")
    code = yield from _look_up_code(value_set, concept.code, concept.name)
    if isinstance(command, RecordProcedure):
        day = _fhir_time(command.date, None, today)
        return _post("Procedure", command, status="completed", code=code, performedDateTime=day)
    if isinstance(command, RecordResult):
        value = f"{command.value} {command.unit or concept.unit}".strip()
        at = _fhir_time(command.date, command.time, today)
        return _post(
            "Observation", command, command.value, status="final", code=code, effectiveDateTime=at, valueString=value
        )
    order: Json = {"status": "active", "intent": "order"}
    if command.diagnosis:
        order["reasonCode"] = [(yield from _diagnosis(context, command.diagnosis))]
    if isinstance(command, PlaceOrder):
        at = _fhir_time(command.date, command.time, today)
        citations = yield from _citations_of(context, command)
        order |= {"contained": citations.contained or None, "supportingInfo": citations.references or None}
        order |= {"code": code, "priority": command.priority, "occurrenceDateTime": at}
        return _post("ServiceRequest", command, *citations.copies, **order)
    order |= {"medicationCodeableConcept": code, "dosageInstruction": [_dosage(command)]}
    return _post("MedicationRequest", command, terminology.format_number(command.dose), **order)


def _answer(command: AnswerRequest) -> FhirCall:
    """Return the call that completes a request's Task with its answer."""
    outputs = {
        "value": command.value is not None and {"valueDecimal": command.value},
        "date": command.date and {"valueDate": command.date.isoformat()},
        "mrn": command.mrn and {"valueString": command.mrn},
        "absent": command.absent and {"valueBoolean": True},
    }
    output = [{"type": {"text": name}, **value} for name, value in outputs.items() if isinstance(value, dict)]
    copies = (
        "" if command.value is None else terminology.format_number(command.value),
        show_date(command.date),
        command.mrn,
    )
    return _put(
        "Task", command.request_id, "completed", *filter(None, copies), output=output or None, note=_notes(command)
    )


def _read_once(context: SolutionContext, patient_id: str, section: Any) -> Calls:
    """Read a section of the chart unless an earlier step has, since a record's id must be seen before it is used."""
    if ("fhir", patient_id, section) not in context.done:
        yield from _read_section(context, ReadSection(patient_id, section))


class _Citations:
    """The findings and plan rows that one write cites, as references to stored or contained resources."""

    def __init__(self) -> None:
        self.references: list[Json] = []
        self.contained: list[Json] = []
        self.copies: list[str] = []

    def refer(self, kind: str, id: str) -> None:
        self.references.append({"reference": f"{kind}/{id}"})
        self.copies.append(id)

    def contain(self, kind: str, patient_id: str, **elements: Any) -> None:
        id, subject = f"row-{len(self.references) + 1}", {"reference": f"Patient/{patient_id}"}
        self.references.append({"reference": f"#{id}"})
        self.contained.append(_without_none(resourceType=kind, id=id, subject=subject, **elements))


def _quantity(value: str, unit: str) -> Json | None:
    """Return a value as a Quantity. Return None for words, and for a number that JSON would respell, such as 1.10."""
    if not re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", value) or json.dumps(json.loads(value)) != value:
        return None
    return {"value": json.loads(value), "unit": unit} if unit else None


def _cite_finding(context: SolutionContext, patient_id: str, finding: Finding, citations: _Citations) -> Calls:
    """Cite a finding: by reference if the chart has just that result or procedure, or else as a contained resource."""
    store, day = context.world, finding.date and finding.date.isoformat()
    for result in valid_results(store, patient_id, finding.code):
        if (result.value, result.unit, result.date) == (finding.value, finding.unit, finding.date):
            if ("fhir", patient_id, "results", finding.code) not in context.done:
                yield from perform(context, ReadResults(patient_id, finding.code))
            return citations.refer("Observation", result.id)
    for done in store.find(Procedure, patient_id=patient_id, code=finding.code, status="completed"):
        if done.date == finding.date and not finding.value:
            yield from _read_once(context, patient_id, "procedures")
            return citations.refer("Procedure", done.id)
    concept, quantity = store.get(Concept, finding.code), _quantity(finding.value, finding.unit)
    code = yield from _look_up_code("findings", concept.code, concept.name)
    citations.copies += filter(None, (finding.value, show_date(finding.date)))
    if concept.kind == "drug" and quantity:
        taken = {"medicationCodeableConcept": code, "dosage": [{"doseAndRate": [{"doseQuantity": quantity}]}]}
        return citations.contain("MedicationStatement", patient_id, status="active", effectiveDateTime=day, **taken)
    unit = finding.unit * (concept.id != terminology.BLOOD_PRESSURE)
    value = {"valueQuantity": quantity} if quantity else {"valueString": f"{finding.value} {unit}".strip() or None}
    return citations.contain("Observation", patient_id, status="final", code=code, effectiveDateTime=day, **value)


def _cite_plan_row(context: SolutionContext, patient_id: str, row: PlanRow, citations: _Citations) -> Calls:
    """Cite a plan row: by reference to its prescription or order if there is one, or else as a contained resource."""
    store, today = context.world, todays_records(context.world, patient_id)
    for record in (*today, *store.find(Medication, patient_id=patient_id, code=row.code, status="active")):
        if plan_row_of(store, record) == row:
            if record not in today:
                yield from _read_once(context, patient_id, "medications")
            return citations.refer("ServiceRequest" if isinstance(record, Order) else "MedicationRequest", record.id)
    concept, day = store.get(Concept, row.code), row.date and row.date.isoformat()
    code = yield from _look_up_code("orderables" if row.action == "order" else "drugs", concept.code, concept.name)
    planned = {"status": "stopped" if row.action == "stop" else "active", "intent": "plan"}
    if row.action == "order":
        return citations.contain("ServiceRequest", patient_id, code=code, occurrenceDateTime=day, **planned)
    timing = _without_none(event=day and [day], repeat=_repeat(row.frequency) if row.frequency else None)
    dosage = _without_none(
        timing=timing or None, doseAndRate=row.dose and [{"doseQuantity": {"value": row.dose, "unit": row.unit}}]
    )
    drug = {"medicationCodeableConcept": code, "dosageInstruction": [dosage] if dosage else None}
    return citations.contain("MedicationRequest", patient_id, category=[{"text": row.action}], **planned, **drug)


def _citations_of(
    context: SolutionContext, command: AddNote | SendMessage | PlaceOrder
) -> Generator[FhirCall, Any, _Citations]:
    """Look up all that a command cites, and return the citations."""
    citations = _Citations()
    for finding in read_findings(context.world, command.patient_id, command.findings):
        yield from _cite_finding(context, command.patient_id, finding, citations)
    for row in read_plan(context.world, command.patient_id, command.plan) if isinstance(command, AddNote) else ():
        yield from _cite_plan_row(context, command.patient_id, row, citations)
    return citations


def _note(context: SolutionContext, command: AddNote) -> Generator[FhirCall, Any, FhirCall]:
    citations = yield from _citations_of(context, command)
    attachment = _without_none(contentType="text/plain", data=b64encode(command.text.encode()).decode() or None)
    note = {
        "contained": citations.contained or None,
        "status": "current",
        "content": [{"attachment": attachment}],
        "context": {"related": citations.references} if citations.references else None,
    }
    return _post("DocumentReference", command, command.text, *citations.copies, **note)


def _message(context: SolutionContext, command: SendMessage) -> Generator[FhirCall, Any, FhirCall]:
    citations, action = (yield from _citations_of(context, command)), None
    if command.action:
        action = yield from _look_up_code("notice-actions", command.action, NOTICE_ACTIONS[command.action])
    kind = "Practitioner" if context.world.get_or_none(Provider, command.to) else "Organization"
    message = {
        "contained": citations.contained or None,
        "status": "completed",
        "priority": "urgent" if command.urgent else "routine",
        "topic": {"text": command.subject} if command.subject else None,
        "about": citations.references or None,
        "recipient": [{"reference": f"{kind}/{command.to}"}],
        "reasonCode": action and [action],
        "payload": [{"contentString": command.text}] if command.text else None,
    }
    return _post("Communication", command, command.text, *citations.copies, **message)


def _write_for(context: SolutionContext, command: Command) -> Generator[FhirCall, Any, FhirCall]:
    """Make the reads that a command needs first, and return the call that writes it."""
    match command:
        case Prescribe() | PlaceOrder() | RecordResult() | RecordProcedure():
            return (yield from _coded_write(context, command))
        case AddProblem():
            code = yield from _diagnosis(context, command.diagnosis)
            return _post("Condition", command, code=code, onsetDateTime=command.date and command.date.isoformat())
        case StopPrescription(record_id=id, comment=why):
            yield from _read_once(context, context.world.get(Medication, id).patient_id, "medications")
            return _put("MedicationRequest", id, "stopped", statusReason={"text": why} if why else None)
        case CancelOrder(record_id=id):
            yield from _read_once(context, context.world.get(Order, id).patient_id, "orders")
            return _put("ServiceRequest", id, "revoked")
        case BookAppointment():
            yield _get("Practitioner", family=context.world.get(Provider, command.provider_id).last)
            actors = f"Patient/{command.patient_id}", f"Practitioner/{command.provider_id}"
            body = _without_none(
                resourceType="Appointment",
                status="booked",
                start=command.start.isoformat(),
                minutesDuration=command.minutes if "minutes" in command.model_fields_set else None,
                comment=command.comment or None,
                participant=[{"actor": {"reference": actor}, "status": "accepted"} for actor in actors],
            )
            return FhirCall("POST", "Appointment", body)
        case AddNote():
            return (yield from _note(context, command))
        case SendMessage():
            return (yield from _message(context, command))
        case AnswerRequest():
            if context.first_time("fhir", command.request_id):  # The Task says how it is to be answered.
                yield _get(f"Task/{command.request_id}")
            return _answer(command)
    raise ValueError(f"{command.verb} cannot be done over FHIR")
