"""The few changes that a PUT can make. Each gives its command, or None if all is already as asked."""

import re
from typing import Any

from portalsim.world.commands.base import Command
from portalsim.world.commands.messages import RetractMessage
from portalsim.world.commands.notes import RetractNote
from portalsim.world.schema import Document, Event, Message, Note
from portalsim.world.workflows.clinical.commands.chart_entries import AnswerRequest, VoidEntry, is_unit_asked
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
from ..resources import Found
from ..terms import ucum
from ..views.people import how_to_answer
from .body import Element
from .charting import status_in
from .coding import said, split_amount
from .shared import joined, notes_in

VOID = "entered-in-error"
_OUTPUT_NAMES = {"number": "value", "no answer": "absent", "none": "absent", "note": "comment"}


def _reason(body: Element, found: Found) -> str:
    old = [note["text"] for note in found.resource.get("note", [])]
    return joined([said(body.one("statusReason")), *(text for text in notes_in(body) if text not in old)])


def _unchanged(body: Element, found: Found) -> None:
    for name in ("note", "statusReason"):
        if _reason(body, found) not in ("", found.resource.get("statusReason", {}).get("text")) and name in body.data:
            raise body.refused(name, "A comment can be given only with a change of status.")


def _end_or_restore(body: Element, found: Found, end: type[Command], live: str, *ended: str) -> Command | None:
    advice = f"To pause or change it, set {ended[0]!r} and then send a new one."
    status, now = body.choice("status", *ended, VOID, live, advice=advice), found.resource["status"]
    makers = (Prescribe.verb, PlaceOrder.verb, BookAppointment.verb)
    if status == VOID and not any(body.chart.world.count(Event, subject=found.row.id, command=v) for v in makers):
        raise body.refused("status", f"Only your own order can be entered in error. Give {ended[0]!r}.")
    if now == status or (now in ended and status != live):
        if status == live:
            _unchanged(body, found)
        _reason(body, found)
        return None
    values = {"record_id": found.row.id, "comment": _reason(body, found)}
    return (Restore if status == live else end).parse(values)


def prescription(body: Element, found: Found) -> Command | None:
    return _end_or_restore(body, found, StopPrescription, "active", "stopped", "cancelled")


def order(body: Element, found: Found) -> Command | None:
    if isinstance(found.row, Referral):
        raise body.refused("", "This is a billing referral, which can only be read here.")
    return _end_or_restore(body, found, CancelOrder, "active", "revoked")


def appointment(body: Element, found: Found) -> Command | None:
    body.pass_over(cancelationReason=dict)
    return _end_or_restore(body, found, CancelAppointment, "booked", "cancelled")


def entry(body: Element, found: Found) -> Command | None:
    body.choice("status", VOID, advice="To correct it, mark it so and then send a new one.")
    _reason(body, found)
    if isinstance(found.row, Document):
        raise body.refused("", "Only a note that you wrote can be marked as entered in error.")
    if found.resource["status"] == VOID:
        return None
    if isinstance(found.row, Message):
        return RetractMessage(message_id=found.row.id)
    return RetractNote(note_id=found.row.id) if isinstance(found.row, Note) else VoidEntry(record_id=found.row.id)


def condition(body: Element, found: Found) -> Command | None:
    if status_in(body, "verificationStatus") != VOID:
        raise body.refused("verificationStatus", f"The only change is to set this to the code {VOID!r}.")
    _reason(body, found)
    return VoidEntry(record_id=found.row.id) if "clinicalStatus" in found.resource else None


def _value(output: Element, request: Request) -> str:
    """A number in another unit is refused, and not converted: the conversion is part of the work."""
    number, units = None, list[str]()
    for name in ("valueQuantity", "valueAge", "valueDuration", "valueCount"):
        if quantity := output.one(name):
            quantity.require("value")
            quantity.pass_over(system=str)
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
        if unit.lower() != ucum(request.unit).lower() and not is_unit_asked(output.chart.world, request, unit):
            raise output.refused("", f"The answer is given in {request.unit}, and not {quoted(unit)}.", "code-invalid")
    return number


def _answer(name: str, output: Element, request: Request) -> Any:
    if name == "value":
        return _value(output, request)
    if name == "date":
        at = output.when("valueDate") or output.when("valueDateTime") or output.when("valueInstant")
        return at.day if at else output.text("valueString")
    if name == "absent":
        output.require("valueBoolean", "Give true.")
        return output.flag("valueBoolean")
    if name == "comment":
        return output.text("valueString")
    if reference := output.one("valueReference"):
        return reference.target("Patient").row.id
    identifier = output.one("valueIdentifier")
    identifier.pass_over(system=str, use=str, type=dict)
    text = identifier.text("value") or output.text("valueString") or output.text("valueId")
    text = re.sub(r"(?i)^(Patient/|MRN\W*)", "", text or str(output.number("valueInteger") or ""))
    if not re.fullmatch(r"[A-Za-z]?[0-9]+", text):
        raise output.refused("", f"Give the MRN alone, as valueString. {how_to_answer(request)}")
    return text


def task(body: Element, found: Found) -> Command:
    request = body.chart.world.get(Request, found.row.id)
    body.choice("status", "completed", advice=how_to_answer(request))
    body.pass_over(lastModified=str)
    values: Json = {}
    for output in body.many("output"):
        name = said(output.one("type")).lower()
        name = _OUTPUT_NAMES.get(name, name)
        name = request.asks[0] if name in ("answer", "result") and len(request.asks) == 1 else name
        if name not in ("value", "date", "mrn", "absent", "comment"):
            raise output.refused("type", f"{quoted(name)} is no kind of answer. {how_to_answer(request)}")
        if name in values or sum(key.startswith("value") for key in output.data) != 1:
            raise output.refused("", f"Give {name!r} once, with one value. {how_to_answer(request)}")
        values[name] = _answer(name, output, request)
    comment = joined([values.get("comment", ""), said(body.one("statusReason")), *notes_in(body)])
    return AnswerRequest.parse(values | {"request_id": request.id, "comment": comment})
