"""The rows of the In Basket, the EHR's internal mail: messages, and notices, whose recipient acts on their fields."""

import datetime as dt
from typing import Annotated, Literal, NamedTuple

from .. import wrong_values as wrong
from ..fields import Copy, Decision
from .base import Ref, Row
from .chart import Finding

NoticeKind = Literal[
    "approved", "approved-in-part", "denied", "call-booked", "delivered-late", "privacy-concern", "result"
]
NoticeAction = Literal["emergency", "contact", "none"]


class NoticeTemplate(NamedTuple):
    """One kind of notice: its title, its fields, and the sentence that they fill in."""

    title: str
    fields: dict[str, str]
    """The fields that it requires, and their labels."""
    sentence: str = ""


NOTICE_TEMPLATES: dict[NoticeKind, NoticeTemplate] = {
    "approved": NoticeTemplate(
        "Request approved", {"reference": "Case reference"}, "The plan approved case {reference} in full."
    ),
    "approved-in-part": NoticeTemplate(
        "Request approved in part",
        {"reference": "Case reference", "units": "Units approved"},
        "The plan approved case {reference} for fewer units than were ordered. Units approved: {units}.",
    ),
    "denied": NoticeTemplate(
        "Request denied",
        {"reference": "Case reference"},
        "The plan denied case {reference}. The next step is your choice.",
    ),
    "call-booked": NoticeTemplate(
        "Peer-to-peer call booked",
        {"reference": "Case or claim number", "date": "Date of the call"},
        "Your call with the plan's physician about {reference} is booked for {date:%A}, {day}.",
    ),
    "delivered-late": NoticeTemplate(
        "Equipment delivered late",
        {"reference": "Equipment order number", "date": "Date of delivery"},
        "The equipment of order {reference} reached the patient on {day}, which is after the day that it was needed.",
    ),
    "privacy-concern": NoticeTemplate(
        "Privacy concern",
        {"reference": "Fax ID"},
        "Please look into fax {reference}, which concerns this patient's records.",
    ),
    "result": NoticeTemplate("Result or finding", {}),
}
NOTICE_ACTIONS: dict[NoticeAction, str] = {
    "emergency": "Send the patient to the emergency department now",
    "contact": "Contact the patient",
    "none": "No action is needed",
}


class Message(Row):
    """A message between staff (FHIR Communication).

    A message with a `kind` is a notice: its recipient acts on its fields, and `text` is only a remark.
    """

    table = "messages"
    indexes = ("to read",)
    date_order = ("sent today",)
    patient_id: Annotated[str | None, Ref("patients")] = None
    sender: str
    to: Annotated[str, Decision("party", "recipient", wrong=wrong.instead("privacy", "coding"))]
    """A provider's or a team's id, "me" for the user's inbox or, in a reply, any sender's name."""
    subject: str
    text: str
    sent: dt.datetime
    urgent: Annotated[bool, Decision("flag", "marked urgent", wrong=wrong.values(False))] = False
    read: bool = False
    kind: Annotated[
        NoticeKind | None,
        Decision(
            "option",
            "notice",
            options={id: each.title for id, each in NOTICE_TEMPLATES.items()},
            wrong=wrong.instead("denied", "approved"),
        ),
    ] = None
    reference: Annotated[str, Copy("code", wrong=wrong.mistyped)] = ""
    """The payer's case, the claim or the fax that a notice is about."""
    units: Annotated[int | None, Copy("number", wrong=wrong.off_by_one)] = None
    date: Annotated[dt.date | None, Copy("date", wrong=wrong.days_off(1))] = None
    action: Annotated[
        NoticeAction | None,
        Decision("option", options=dict[str, str](NOTICE_ACTIONS.items()), wrong=wrong.instead("none", "contact")),
    ] = None
    findings: list[Finding] = []
    retracted: bool = False
    reply_to: str = ""
    """The id of the message that it answers."""
