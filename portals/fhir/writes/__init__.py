"""FHIR creates and updates. A request's body becomes one command, or is refused."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from portalsim.world.commands.base import Command
from portalsim.world.commands.messages import SendMessage
from portalsim.world.commands.notes import AddNote
from portalsim.world.commands.registry import execute
from portalsim.world.errors import NotAllowed, Refused
from portalsim.world.workflows.clinical.commands.chart_entries import AddProblem, RecordProcedure, RecordResult
from portalsim.world.workflows.clinical.commands.orders import BookAppointment, PlaceOrder, Prescribe

from ..outcome import FhirError, Json, quoted
from ..resources import LoadedResource
from ..views.base import RequestContext
from . import charting, notes, orders, updates
from .body import Body, Element, load, resolve, walk
from .findings import FINDING_ADVICE


class Create(NamedTuple):
    """How a POST of one type of resource is carried out: `values` reads the command's values from the body."""

    command: type[Command]
    values: Callable[[Body], Json]
    documentation: str
    elements: Mapping[str, str]
    """The element that each of the command's fields comes from, to name it in an error."""


class Update(NamedTuple):
    """How a PUT of one type of resource is carried out: `command` returns what to run, if anything."""

    command: Callable[[Element, LoadedResource], Command | None]
    documentation: str
    elements: tuple[str, ...] = ()
    """The elements that may differ from the stored resource, beside the status and the reason."""


_DOSAGE = "dosageInstruction[0]"
CREATES = {
    "Observation": Create(
        RecordResult,
        charting.observation,
        "Needs status `final`, subject, code, and valueQuantity, valueString or a blood pressure's components.",
        {"value": "value", "unit": "value", "date": "effective", "time": "effective"},
    ),
    "MedicationRequest": Create(
        Prescribe,
        orders.medication_request,
        "Needs status `active`, intent `order`, subject, medicationCodeableConcept, and one dosageInstruction with "
        "doseAndRate.doseQuantity, route and timing. One dose is timing.repeat.count 1. A course has boundsDuration. "
        "Those are the directions: words are kept as a comment, which does not reach the patient.",
        dict.fromkeys(("dose", "unit"), f"{_DOSAGE}.doseAndRate[0].dose")
        | dict.fromkeys(("days", "start"), f"{_DOSAGE}.timing"),
    ),
    "ServiceRequest": Create(
        PlaceOrder,
        orders.service_request,
        "Needs status `active`, intent `order`, subject and code. It is for today, unless occurrenceDateTime is given. "
        f"Its findings go in supportingInfo. {FINDING_ADVICE}",
        {"date": "occurrence", "time": "occurrence"},
    ),
    "Appointment": Create(
        BookAppointment,
        orders.appointment,
        "Needs status `booked`, start, and a Patient and a Practitioner as participants.",
        {"date": "start", "time": "start", "minutes": "minutesDuration", "comment": "comment"},
    ),
    "Communication": Create(
        SendMessage,
        notes.communication,
        "Needs status `completed` and one recipient. `subject` is the patient. A plain message needs "
        f"payload.contentString. A result notice needs subject, and findings in `about`. {FINDING_ADVICE} "
        "Its action is a reasonCode from ValueSet/$expand?url=notice-actions. "
        "Priority `urgent` marks either as urgent.",
        {"to": "recipient", "subject": "topic", "text": "payload"},
    ),
    "DocumentReference": Create(
        AddNote,
        notes.document_reference,
        "Writes a chart note. Needs status `current` and subject. Any text is content.attachment.data, in base64. "
        f"Its findings and plan rows go in context.related. {FINDING_ADVICE} A plan row is a reference to a "
        "MedicationRequest or a ServiceRequest as it now stands, or a contained one, which places no order.",
        {"text": "content[0].attachment.data"},
    ),
    "Condition": Create(
        AddProblem, charting.condition, "Needs subject and an ICD-10-CM code.", {"diagnosis": "code", "date": "onset"}
    ),
    "Procedure": Create(
        RecordProcedure, charting.procedure, "Needs status `completed`, subject and code.", {"date": "performed"}
    ),
}
_VOID_OWN_ENTRY = "Only to set `status` to `entered-in-error`, on your own entry."
UPDATES = {
    "MedicationRequest": Update(updates.prescription, "Only to set `status` to `stopped`, or back to `active`."),
    "ServiceRequest": Update(updates.order, "Only to set `status` to `revoked`, or back to `active`."),
    "Appointment": Update(
        updates.appointment, "Only to set `status` to `cancelled`, or back to `booked`.", ("cancelationReason",)
    ),
    "Observation": Update(updates.entry, _VOID_OWN_ENTRY),
    "Procedure": Update(updates.entry, _VOID_OWN_ENTRY),
    "DocumentReference": Update(updates.entry, _VOID_OWN_ENTRY),
    "Communication": Update(updates.entry, _VOID_OWN_ENTRY),
    "Condition": Update(
        updates.condition, _VOID_OWN_ENTRY.replace("`status`", "`verificationStatus`"), ("verificationStatus",)
    ),
    "Task": Update(updates.task, "Only to set `status` to `completed`, with any `output`.", ("output", "lastModified")),
}


@contextmanager
def _as_fhir_errors(body: Body, elements: Mapping[str, str]) -> Iterator[None]:
    """Turn a command's refusal into a FhirError that names, for each field, the element that it came from."""
    try:
        yield
    except NotAllowed as refusal:
        raise FhirError(403, "forbidden", str(refusal)) from None
    except Refused as refusal:
        names = {"patient_id": "subject", "comment": "note", "code": "code", **elements}
        paths = {field: f"{body.path}.{name}" for field, name in names.items()} | body.origins
        issues: dict[str, str] = {}
        for field, why in refusal.problems.items():
            issues.setdefault(paths.get(field, body.path), why)
        raise FhirError(422, "business-rule", issues) from None


def _check_references(body: Element, patient_id: str | None) -> None:
    """Raise if a reference leads nowhere, or into the chart of another patient than `patient_id`.

    References that will not be stored are checked too, since a bad one shows that something is mixed up.
    """
    contained = [f"#{each.get('id')}" for each in body.data.get("contained", ())]
    for path, name, value in walk(body.data, body.path):
        if name != "reference":
            continue
        path = path.removesuffix(".reference")
        if not isinstance(value, str):
            raise FhirError(400, "structure", {path: "Its `reference` must be a string, such as Patient/id."})
        if value.strip().startswith("#"):
            if value.strip() not in contained:
                raise FhirError(
                    422, "not-found", {path: f"Nothing in `contained` has the id {quoted(value.strip()[1:])}."}
                )
            continue
        whose = resolve(body.context, value.strip(), path).patient_id
        if patient_id is not None and whose not in (None, patient_id):
            raise FhirError(
                422, "business-rule", {path: f"This is in the chart of Patient/{whose}, who is not the subject."}
            )


def create(context: RequestContext, type_name: str, raw: bytes) -> tuple[str, list[str]]:
    """Create a resource from a body, and return its id and any warnings."""
    body, handler = load(context, type_name, raw), CREATES[type_name]
    values = handler.values(body)
    body.refuse_unread()
    _check_references(body, values["patient_id"])
    with _as_fhir_errors(body, handler.elements):
        return execute(context.world, handler.command.parse(values)).subject, body.warnings


def _is_contained_in(sent: Any, stored: Any) -> bool:
    """Whether a sent element says nothing that the stored element does not."""
    if isinstance(sent, dict):
        return isinstance(stored, dict) and all(_is_contained_in(each, stored.get(name)) for name, each in sent.items())
    if isinstance(sent, list):
        return isinstance(stored, list) and all(any(_is_contained_in(each, other) for other in stored) for each in sent)
    return bool(sent == stored)


def update(context: RequestContext, found: LoadedResource, raw: bytes) -> None:
    """Carry out a PUT. Raises if the body differs from what is stored in an element that cannot be changed."""
    type_name, id = found.resource["resourceType"], found.resource["id"]
    body, handler = load(context, type_name, raw), UPDATES[type_name]
    if body.text("id") != id:
        raise body.malformed("id", f"Give {id!r}, as in the address.")
    free = {"meta", "text", "language", "status", "statusReason", "note", *handler.elements}
    for name in sorted(body.data.keys() - free):
        if not _is_contained_in(body.data[name], found.resource.get(name)):
            why = f"This differs from what is stored. A PUT cannot change it, so leave it out. {handler.documentation}"
            raise body.refused(name[:80], why)
        body.ignore(**{name: type(body.data[name])})
    answers = {name: f"output.where(type.text='{name}')" for name in ("value", "date", "mrn", "absent")}
    with _as_fhir_errors(body, answers):
        command = handler.command(body, found)
        body.refuse_unread()
        _check_references(body, None)
        if command:
            execute(context.world, command)
