"""Commands on messages and notices in the In Basket, the EHR's internal mail."""

from typing import Annotated

from .. import notices
from ..errors import Refused
from ..schema import Message, NoticeAction, NoticeKind, Patient, Provider, Team
from ..schema.messages import NOTICE_TEMPLATES
from ..shared_fields import FREE_TEXT, FROM_THE_PAGE, OPTIONAL, PATIENT_ID
from ..store import Store, Transaction
from ..values import Count, Day, Identifier, OptionalShortText, OptionalText
from ..workflows.clinical.commands.note_fields import Findings, read_findings
from .base import Command, Outcome
from .notes import recipients


def reply_address(store: Store, message: Message) -> str:
    """Return the id of the provider or team that sent a message. Any other sender is addressed by name."""
    known = {each.name.casefold(): each.id for each in store.find(Team)}
    known |= {each.name.casefold(): each.id for each in store.find(Provider)}
    return known.get(message.sender.casefold(), message.sender)


def addressees(store: Store, reply_to: str = "") -> dict[str, str]:
    """Return the names of all who can be written to, by id: the directory, and the sender of `reply_to`."""
    known, answered = recipients(store), store.get_or_none(Message, reply_to)
    address = reply_address(store, answered) if answered and answered.to == "me" else ""
    return {address: address} | known if address and address not in (*known, "me") else known


class SendMessage(Command):
    """Send a message. With a `kind` it is a notice, which needs its patient and that kind's fields, and no text."""

    verb = "send_message"
    writes = Message
    to: str
    patient_id: Annotated[Identifier, PATIENT_ID] = ""
    kind: NoticeKind | None = None
    reference: Identifier = ""
    units: Count | None = None
    date: Day | None = None
    findings: Findings = []
    action: NoticeAction | None = None
    subject: Annotated[OptionalShortText, FREE_TEXT] = ""
    text: Annotated[OptionalText, FREE_TEXT] = ""
    urgent: bool = False
    reply_to: Annotated[str, OPTIONAL] = ""

    def problems(self, store: Store) -> dict[str, str]:
        if self.kind and self.kind not in notices.kinds_for(store):
            return {"kind": "Choose one of the options."}
        required = ["patient_id", *NOTICE_TEMPLATES[self.kind].fields] if self.kind else ["subject", "text"]
        problems = {name: "Required." for name in required if not getattr(self, name)}
        allowed = [*required, *(("findings", "action") if self.kind == "result" else ())]
        for name in ("reference", "units", "date", "findings", "action"):
            if getattr(self, name) and name not in allowed:
                problems[name] = "This kind of message has no such field."
        if self.kind == "result" and not any(self.findings):
            problems["findings.0.code"] = "Give at least one finding."
        if self.to not in addressees(store, "" if self.kind else self.reply_to):
            problems["to"] = "Choose a recipient."
        if self.reply_to and not store.count(Message, id=self.reply_to, to="me"):
            problems["reply_to"] = "There is no such message in the inbox."
        if self.patient_id and not store.get_or_none(Patient, self.patient_id):
            problems["patient_id"] = "No patient has this MRN."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        message = Message(
            id=tx.new_id(Message, "M", 8, self.patient_id, self.to),
            patient_id=self.patient_id or None,
            subject=self.subject or (notices.title_of(self.kind, self.action) if self.kind else ""),
            findings=read_findings(tx, self.patient_id, self.findings),
            sender=tx.clinic.user,
            sent=tx.now,
            read=True,
            **self.model_dump(exclude={"patient_id", "subject", "findings"}),
        )
        return Outcome(tx.add(message).id, f"Message sent to {addressees(tx, self.reply_to)[self.to]}.")


class RetractMessage(Command):
    """Take back a message that the user sent."""

    verb = "retract_message"
    message_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        message = tx.get(Message, self.message_id)
        if message.to == "me" or message.sender != tx.clinic.user:
            raise Refused("Only its sender can retract a message.")
        tx.change(message, retracted=True)
        return Outcome(message.id, "Message retracted. Its recipient is told to disregard it.")


class MarkMessage(Command):
    """Mark a message as read or unread."""

    verb = "mark_message"
    routine = True
    message_id: str
    read: bool

    def run(self, tx: Transaction) -> Outcome:
        message = tx.change(tx.get(Message, self.message_id), read=self.read)
        return Outcome(message.id, f"Marked as {'read' if self.read else 'unread'}.")
