"""The few changes that a PUT can make. Each reader returns its command, or None if all is already as asked."""

import re
from typing import Any

from portalsim.world.commands.base import Command
from portalsim.world.commands.messages import RetractMessage
from portalsim.world.commands.notes import RetractNote
from portalsim.world.schema import Document, Event, Message, Note
from portalsim.world.workflows.clinical.commands.answers import AnswerRequest, is_unit_asked
from portalsim.world.workflows.clinical.commands.chart_entries import VoidEntry
from portalsim.world.workflows.clinical.commands.orders import (
    BookAppointment,
    CancelAppointment,
    CancelOrder,
    PlaceOrder,
    Prescribe,
    Restore,
    StopPrescription,
)
from portalsim.world.workflows.clinical.rows import Request
from portalsim.world.workflows.prior_auth.rows import Referral

from ..outcome import Json, quoted
from ..resources import LoadedResource
from ..terms import ucum
from ..views.people import how_to_answer
from .body import Element
from .charting import read_status
from .coding import concept_text
from .shared import join_distinct, read_notes
from .units import split_amount

VOID = "entered-in-error"
_OUTPUT_NAMES = {"number": "value", "no answer": "absent", "none": "absent", "note": "comment"}


def _reason(body: Element, found: LoadedResource) -> str:
    """Read the reason for a change: the statusReason, and any note that is not stored already."""
    old = [note["text"] for note in found.resource.get("note", [])]
    return join_distinct(
        [concept_text(body.child("statusReason")), *(text for text in read_notes(body) if text not in old)]
    )


def _refuse_new_comment(body: Element, found: LoadedResource) -> None:
    """Raise if a PUT that keeps the status brings a new note or reason."""
    for name in ("note", "statusReason"):
        if _reason(body, found) not in ("", found.resource.get("statusReason", {}).get("text")) and name in body.data:
            raise body.refused(name, "A comment can be given only with a change of status.")


def _end_or_restore(body: Element, found: LoadedResource, end: type[Command], live: str, *ended: str) -> Command | None:
    """Return the `end` command for one of the `ended` statuses, or Restore for the `live` one."""
    advice = f"To pause or change it, set {ended[0]!r} and then send a new one."
    status, current = body.choice("status", *ended, VOID, live, advice=advice), found.resource["status"]
    makers = (Prescribe.verb, PlaceOrder.verb, BookAppointment.verb)
    if status == VOID and not any(body.context.world.count(Event, subject=found.row.id, command=v) for v in makers):
        raise body.refused("status", f"Only your own order can be entered in error. Give {ended[0]!r}.")
    if current == status or (current in ended and status != live):
        if status == live:
            _refuse_new_comment(body, found)
        _reason(body, found)
        return None
    values = {"record_id": found.row.id, "comment": _reason(body, found)}
    return (Restore if status == live else end).parse(values)


def prescription(body: Element, found: LoadedResource) -> Command | None:
    return _end_or_restore(body, found, StopPrescription, "active", "stopped", "cancelled")


def order(body: Element, found: LoadedResource) -> Command | None:
    if isinstance(found.row, Referral):
        raise body.refused("", "This is a billing referral, which can only be read here.")
    return _end_or_restore(body, found, CancelOrder, "active", "revoked")


def appointment(body: Element, found: LoadedResource) -> Command | None:
    body.ignore(cancelationReason=dict)
    return _end_or_restore(body, found, CancelAppointment, "booked", "cancelled")


def entry(body: Element, found: LoadedResource) -> Command | None:
    """Read a PUT that marks a result, a procedure, a note or a message as entered in error."""
    body.choice("status", VOID, advice="To correct it, mark it so and then send a new one.")
    _reason(body, found)
    if isinstance(found.row, Document):
        raise body.refused("", "Only a note that you wrote can be marked as entered in error.")
    if found.resource["status"] == VOID:
        return None
    if isinstance(found.row, Message):
        return RetractMessage(message_id=found.row.id)
    return RetractNote(note_id=found.row.id) if isinstance(found.row, Note) else VoidEntry(record_id=found.row.id)


def condition(body: Element, found: LoadedResource) -> Command | None:
    if read_status(body, "verificationStatus") != VOID:
        raise body.refused("verificationStatus", f"The only change is to set this to the code {VOID!r}.")
    _reason(body, found)
    return VoidEntry(record_id=found.row.id) if "clinicalStatus" in found.resource else None


def _value(output: Element, request: Request) -> str:
    """Read a Task's numeric answer. One in another unit is refused, since converting it is part of the work."""
    number, units = None, list[str]()
    for name in ("valueQuantity", "valueAge", "valueDuration", "valueCount"):
        if quantity := output.child(name):
            quantity.require("value")
            quantity.ignore(system=str)
            number, units = f"{quantity.number('value'):f}", [quantity.text("unit"), quantity.text("code")]
    for name in ("valueDecimal", "valueInteger", "valuePositiveInt", "valueUnsignedInt", "valueString"):
        if isinstance(output.data.get(name), str) and (amount := split_amount(output.text(name))):
            if amount[1] and not request.unit:
                break
            number, units = amount[0], [amount[1]]
        elif name != "valueString" and (given := output.number(name)) is not None:
            number = f"{given:f}"
    if number is None:
        raise output.malformed("", "Give the number as valueDecimal.", "value")
    for unit in filter(None, units) if request.unit else ():
        if unit.lower() != ucum(request.unit).lower() and not is_unit_asked(output.context.world, request, unit):
            raise output.refused("", f"The answer is given in {request.unit}, and not {quoted(unit)}.", "code-invalid")
    return number


def _answer(name: str, output: Element, request: Request) -> Any:
    """Read one output of a Task, whose `name` is value, date, mrn, absent or comment."""
    if name == "value":
        return _value(output, request)
    if name == "date":
        at = output.local_time("valueDate") or output.local_time("valueDateTime") or output.local_time("valueInstant")
        return at.day if at else output.text("valueString")
    if name == "absent":
        output.require("valueBoolean", "Give true.")
        return output.flag("valueBoolean")
    if name == "comment":
        return output.text("valueString")
    if reference := output.child("valueReference"):
        return reference.target("Patient").row.id
    identifier = output.child("valueIdentifier")
    identifier.ignore(system=str, use=str, type=dict)
    text = identifier.text("value") or output.text("valueString") or output.text("valueId")
    text = re.sub(r"(?i)^(Patient/|MRN\W*)", "", text or str(output.number("valueInteger") or ""))
    if not re.fullmatch(r"[A-Za-z]?[0-9]+", text):
        raise output.refused("", f"Give the MRN alone, as valueString. {how_to_answer(request)}")
    return text


def task(body: Element, found: LoadedResource) -> Command:
    """Read a PUT that completes a colleague's request."""
    request = body.context.world.get(Request, found.row.id)
    body.choice("status", "completed", advice=how_to_answer(request))
    body.ignore(lastModified=str)
    values: Json = {}
    for output in body.children("output"):
        name = concept_text(output.child("type")).lower()
        name = _OUTPUT_NAMES.get(name, name)
        name = request.asks[0] if name in ("answer", "result") and len(request.asks) == 1 else name
        if name not in ("value", "date", "mrn", "absent", "comment"):
            raise output.refused("type", f"{quoted(name)} is no kind of answer. {how_to_answer(request)}")
        if name in values or sum(key.startswith("value") for key in output.data) != 1:
            raise output.refused("", f"Give {name!r} once, with one value. {how_to_answer(request)}")
        values[name] = _answer(name, output, request)
    comment = join_distinct([values.get("comment", ""), concept_text(body.child("statusReason")), *read_notes(body)])
    return AnswerRequest.parse(values | {"request_id": request.id, "comment": comment})
