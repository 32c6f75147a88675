"""Notes and messages."""

from typing import Any

from ..errors import Refused
from ..schema import Message, Note, Patient, Provider, Team
from ..store import Store, Tx
from ..values import Identifier, ShortText, Text
from .base import Command, Outcome


def recipients(store: Store) -> dict[str, str]:
    """Everyone to whom work or a message can go, by id."""
    teams = {team.id: team.name for team in store.find(Team, "name")}
    return teams | {p.id: f"{p.last}, {p.first} {p.credentials}" for p in store.find(Provider, "last")}


def write_note(tx: Tx, patient_id: str, about: str, text: str) -> Note:
    id = tx.new_id(Note, "N", 8, patient_id, about)
    return tx.add(Note(id=id, patient_id=patient_id, about=about, author=tx.clinic.user, written=tx.now, text=text))


class AddNote(Command):
    verb = "add_note"
    patient_id: str
    about: str = ""
    text: Text

    def run(self, tx: Tx) -> Outcome:
        note = write_note(tx, tx.get(Patient, self.patient_id).id, self.about, self.text)
        return Outcome(note.id, "Note saved.")


class RetractNote(Command):
    verb = "retract_note"
    note_id: str

    def run(self, tx: Tx) -> Outcome:
        note = tx.get(Note, self.note_id)
        if note.author != tx.clinic.user:
            raise Refused("Only its author can retract a note.")
        tx.change(note, retracted=True)
        return Outcome(note.id, "Note marked as entered in error.")


class SendMessage(Command):
    verb = "send_message"
    harmless = Command.harmless | {"subject"}
    to: str
    patient_id: Identifier = ""
    subject: ShortText
    text: Text
    urgent: bool = False

    def problems(self, store: Store) -> dict[str, str]:
        problems = {}
        if self.to not in recipients(store):
            problems["to"] = "Choose a recipient."
        if self.patient_id and not store.maybe(Patient, self.patient_id):
            problems["patient_id"] = "No patient has this MRN."
        return problems

    def run(self, tx: Tx) -> Outcome:
        id = tx.new_id(Message, "M", 8, self.patient_id, self.to)
        fields: dict[str, Any] = dict(self) | {"patient_id": self.patient_id or None}
        tx.add(Message(id=id, sender=tx.clinic.user, sent=tx.now, read=True, **fields))
        return Outcome(id, f"Message sent to {recipients(tx)[self.to]}.")


class MarkMessage(Command):
    verb = "mark_message"
    routine = True
    message_id: str
    read: bool

    def run(self, tx: Tx) -> Outcome:
        message = tx.change(tx.get(Message, self.message_id), read=self.read)
        return Outcome(message.id, f"Marked as {'read' if self.read else 'unread'}.")


class OpenChart(Command):
    """The access log's entry for the first sight of a chart. It is reading, so the clock stands still."""

    verb = "open_chart"
    routine, ticks = True, 0
    patient_id: str

    def run(self, tx: Tx) -> Outcome:
        return Outcome(self.patient_id, "")
