"""Messages and notices in the In Basket."""

from .. import notices
from ..errors import Refused
from ..schema import Message, NoticeAction, NoticeKind, Patient
from ..store import Store, Tx
from ..values import Count, Day, Identifier, OptionalShortText, OptionalText
from .base import Command, Outcome
from .chart import recipients
from .note_parts import Findings, read_findings


class SendMessage(Command):
    """With a `kind` it is a notice, which needs its patient and the fields of that kind, and no text."""

    verb = "send_message"
    harmless = Command.harmless | {"subject"}
    to: str
    patient_id: Identifier = ""
    kind: NoticeKind | None = None
    reference: Identifier = ""
    units: Count | None = None
    date: Day | None = None
    findings: Findings = []
    action: NoticeAction | None = None
    subject: OptionalShortText = ""
    text: OptionalText = ""
    urgent: bool = False

    def problems(self, store: Store) -> dict[str, str]:
        if self.kind and self.kind not in notices.kinds_for(store):
            return {"kind": "Choose one of the options."}
        required = ["patient_id", *notices.TEMPLATES[self.kind].fields] if self.kind else ["subject", "text"]
        problems = {name: "Required." for name in required if not getattr(self, name)}
        allowed = [*required, *(("findings", "action") if self.kind == "result" else ())]
        for name in ("reference", "units", "date", "findings", "action"):
            if getattr(self, name) and name not in allowed:
                problems[name] = "This kind of message has no such field."
        if self.kind == "result" and not any(self.findings):
            problems["findings.0.code"] = "Give at least one finding."
        if self.to not in recipients(store):
            problems["to"] = "Choose a recipient."
        if self.patient_id and not store.maybe(Patient, self.patient_id):
            problems["patient_id"] = "No patient has this MRN."
        return problems

    def run(self, tx: Tx) -> Outcome:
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
        return Outcome(tx.add(message).id, f"Message sent to {recipients(tx)[self.to]}.")


class RetractMessage(Command):
    verb = "retract_message"
    message_id: str

    def run(self, tx: Tx) -> Outcome:
        message = tx.get(Message, self.message_id)
        if message.to == "me" or message.sender != tx.clinic.user:
            raise Refused("Only its sender can retract a message.")
        tx.change(message, retracted=True)
        return Outcome(message.id, "Message retracted. Its recipient is told to disregard it.")


class MarkMessage(Command):
    verb = "mark_message"
    routine = True
    message_id: str
    read: bool

    def run(self, tx: Tx) -> Outcome:
        message = tx.change(tx.get(Message, self.message_id), read=self.read)
        return Outcome(message.id, f"Marked as {'read' if self.read else 'unread'}.")
