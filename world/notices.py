"""Notices: messages whose recipient acts on their fields. This says which fields each kind has, and how it reads."""

from typing import NamedTuple

from .findings import describe_finding
from .schema import Message, NoticeAction, NoticeKind
from .store import Store
from .values import show_date


class Template(NamedTuple):
    title: str
    fields: dict[str, str]
    """The fields that it requires, and their labels."""
    sentence: str = ""


TEMPLATES: dict[NoticeKind, Template] = {
    "approved": Template(
        "Request approved", {"reference": "Case reference"}, "The plan approved case {reference} in full."
    ),
    "approved-in-part": Template(
        "Request approved in part",
        {"reference": "Case reference", "units": "Units approved"},
        "The plan approved case {reference} for fewer units than were ordered. Units approved: {units}.",
    ),
    "denied": Template(
        "Request denied",
        {"reference": "Case reference"},
        "The plan denied case {reference}. The next step is your choice.",
    ),
    "call-booked": Template(
        "Peer-to-peer call booked",
        {"reference": "Case or claim number", "date": "Date of the call"},
        "Your call with the plan's physician about {reference} is booked for {date:%A}, {day}.",
    ),
    "privacy-concern": Template(
        "Privacy concern",
        {"reference": "Fax ID"},
        "Please look into fax {reference}, which concerns this patient's records.",
    ),
    "result": Template("Result or finding", {}),
}
ACTIONS: dict[NoticeAction, str] = {
    "emergency": "Send the patient to the emergency department now",
    "contact": "Contact the patient",
    "none": "No action is needed",
}


def kinds_for(store: Store) -> dict[NoticeKind, str]:
    """The notices that the user's role can send, and their titles."""
    clinician = bool(store.clinic.clinician)
    return {kind: each.title for kind, each in TEMPLATES.items() if (kind == "result") == clinician}


def title_of(kind: NoticeKind, action: NoticeAction | None) -> str:
    return "Critical result" if action == "emergency" else TEMPLATES[kind].title


def wording(store: Store, message: Message) -> list[str]:
    """The lines that a notice's fields make. A plain message has none."""
    if message.kind is None:
        return []
    lines = [TEMPLATES[message.kind].sentence.format(day=show_date(message.date), **dict(message))]
    lines += [f"{describe_finding(store, each)}." for each in message.findings]
    return list(filter(None, [*lines, f"{ACTIONS[message.action]}." if message.action else ""]))
