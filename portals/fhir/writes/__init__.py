"""Creating and updating. A body becomes one command, or a refusal."""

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

from ..outcome import Fault, Json, quoted
from ..resources import Found
from ..views.base import Chart
from . import charting, notes, orders, updates
from .body import Body, Element, load, resolve, walk
from .findings import WHAT_COUNTS


class Create(NamedTuple):
    command: type[Command]
    values: Callable[[Body], Json]
    needs: str
    elements: Mapping[str, str]
    """Where each of the command's fields comes from."""


class Update(NamedTuple):
    command: Callable[[Element, Found], Command | None]
    does: str
    elements: tuple[str, ...] = ()
    """Those that may differ, beside the status and the reason."""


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
        f"Its findings go in supportingInfo. {WHAT_COUNTS}",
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
        f"payload.contentString. A result notice needs subject, and findings in `about`. {WHAT_COUNTS} Its action is "
        "a reasonCode from ValueSet/$expand?url=notice-actions. Priority `urgent` marks either as urgent.",
        {"to": "recipient", "subject": "topic", "text": "payload"},
    ),
    "DocumentReference": Create(
        AddNote,
        notes.document_reference,
        "Writes a chart note. Needs status `current` and subject. Any text is content.attachment.data, in base64. "
        f"Its findings and plan rows go in context.related. {WHAT_COUNTS} A plan row is a reference to a "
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
_OWN = "Only to set `status` to `entered-in-error`, on your own entry."
UPDATES = {
    "MedicationRequest": Update(updates.prescription, "Only to set `status` to `stopped`, or back to `active`."),
    "ServiceRequest": Update(updates.order, "Only to set `status` to `revoked`, or back to `active`."),
    "Appointment": Update(
        updates.appointment, "Only to set `status` to `cancelled`, or back to `booked`.", ("cancelationReason",)
    ),
    "Observation": Update(updates.entry, _OWN),
    "Procedure": Update(updates.entry, _OWN),
    "DocumentReference": Update(updates.entry, _OWN),
    "Communication": Update(updates.entry, _OWN),
    "Condition": Update(updates.condition, _OWN.replace("`status`", "`verificationStatus`"), ("verificationStatus",)),
    "Task": Update(updates.task, "Only to set `status` to `completed`, with any `output`.", ("output", "lastModified")),
}


@contextmanager
def _explained(body: Body, elements: Mapping[str, str]) -> Iterator[None]:
    """A command's refusal, with each field as the element that it came from."""
    try:
        yield
    except NotAllowed as refusal:
        raise Fault(403, "forbidden", str(refusal)) from None
    except Refused as refusal:
        names = {"patient_id": "subject", "comment": "note", "code": "code", **elements}
        paths = {field: f"{body.path}.{name}" for field, name in names.items()} | body.origins
        issues: dict[str, str] = {}
        for field, why in refusal.problems.items():
            issues.setdefault(paths.get(field, body.path), why)
        raise Fault(422, "business-rule", issues) from None


def _check_references(body: Element, patient_id: str | None) -> None:
    """Even those that are not stored must exist, and one into another chart shows that something is mixed up."""
    contained = [f"#{each.get('id')}" for each in body.data.get("contained", ())]
    for path, name, value in walk(body.data, body.path):
        if name != "reference":
            continue
        path = path.removesuffix(".reference")
        if not isinstance(value, str):
            raise Fault(400, "structure", {path: "Its `reference` must be a string, such as Patient/id."})
        if value.strip().startswith("#"):
            if value.strip() not in contained:
                raise Fault(422, "not-found", {path: f"Nothing in `contained` has the id {quoted(value.strip()[1:])}."})
            continue
        whose = resolve(body.chart, value.strip(), path).patient_id
        if patient_id is not None and whose not in (None, patient_id):
            raise Fault(
                422, "business-rule", {path: f"This is in the chart of Patient/{whose}, who is not the subject."}
            )


def create(chart: Chart, kind: str, raw: bytes) -> tuple[str, list[str]]:
    """Return the id of what was made, and any warnings."""
    body, how = load(chart, kind, raw), CREATES[kind]
    values = how.values(body)
    body.finish()
    _check_references(body, values["patient_id"])
    with _explained(body, how.elements):
        return execute(chart.world, how.command.parse(values)).subject, body.warnings


def _within(sent: Any, stored: Any) -> bool:
    """Whether it says nothing that the stored element does not."""
    if isinstance(sent, dict):
        return isinstance(stored, dict) and all(_within(each, stored.get(name)) for name, each in sent.items())
    if isinstance(sent, list):
        return isinstance(stored, list) and all(any(_within(each, other) for other in stored) for each in sent)
    return bool(sent == stored)


def update(chart: Chart, found: Found, raw: bytes) -> None:
    kind, id = found.resource["resourceType"], found.resource["id"]
    body, how = load(chart, kind, raw), UPDATES[kind]
    if body.text("id") != id:
        raise body.malformed("id", f"Give {id!r}, as in the address.")
    free = {"meta", "text", "language", "status", "statusReason", "note", *how.elements}
    for name in sorted(body.data.keys() - free):
        if not _within(body.data[name], found.resource.get(name)):
            why = f"This differs from what is stored. A PUT cannot change it, so leave it out. {how.does}"
            raise body.refused(name[:80], why)
        body.pass_over(**{name: type(body.data[name])})
    answers = {name: f"output.where(type.text='{name}')" for name in ("value", "date", "mrn", "absent")}
    with _explained(body, answers):
        command = how.command(body, found)
        body.finish()
        _check_references(body, None)
        if command:
            execute(chart.world, command)
