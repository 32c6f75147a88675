"""Commands on a chart's notes and its access log, and the directory of those to whom work can go."""

from datetime import timedelta
from typing import Annotated, Any

from ..errors import Refused
from ..schema import Note, Patient, Provider, Team
from ..shared_fields import FREE_TEXT, FROM_THE_PAGE, PATIENT_ID
from ..store import Store, Transaction
from ..values import OptionalText
from ..workflows.clinical.commands.note_fields import Findings, Plan, read_findings, read_plan
from .base import Command, Outcome


def recipients(store: Store) -> dict[str, str]:
    """Return the name of every team and provider to whom work or a message can go, by id."""
    teams = {team.id: team.name for team in store.find(Team, "name")}
    return teams | {p.id: f"{p.last}, {p.first} {p.credentials}" for p in store.find(Provider, "last")}


def recipient_name(store: Store, id: str) -> str:
    """Return a recipient's name for a sentence, such as "Owen Mbeki, MD". For an outsider, `id` is the name."""
    found = store.get_or_none(Provider, id) or store.get_or_none(Team, id)
    return found.name if found else id


def write_note(tx: Transaction, patient_id: str, about: str, text: str, **fields: Any) -> Note:
    """Save a note by the user. `about` is a work item's id, or "" for the chart as a whole."""
    id, author = tx.new_id(Note, "N", 8, patient_id, about), tx.clinic.user
    return tx.add(Note(id=id, patient_id=patient_id, about=about, author=author, written=tx.now, text=text, **fields))


class AddNote(Command):
    """Write a note on a chart or a work item. A clinician's may have findings and a plan."""

    verb = "add_note"
    writes = Note
    patient_id: Annotated[str, PATIENT_ID]
    about: str = ""
    text: Annotated[OptionalText, FREE_TEXT] = ""
    findings: Findings = []
    plan: Plan = []

    def problems(self, store: Store) -> dict[str, str]:
        return {} if self.text or any(self.findings) or any(self.plan) else {"text": "Required."}

    def run(self, tx: Transaction) -> Outcome:
        patient = tx.get(Patient, self.patient_id)
        findings, plan = read_findings(tx, patient.id, self.findings), read_plan(tx, patient.id, self.plan)
        return Outcome(
            write_note(tx, patient.id, self.about, self.text, findings=findings, plan=plan).id, "Note saved."
        )


class RetractNote(Command):
    """Mark one of the user's own notes as entered in error."""

    verb = "retract_note"
    note_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        note = tx.get(Note, self.note_id)
        if note.author != tx.clinic.user:
            raise Refused("Only its author can retract a note.")
        tx.change(note, retracted=True)
        return Outcome(note.id, "Note marked as entered in error.")


class OpenChart(Command):
    """Record in the access log that a chart was first opened. This is reading, so the clock stands still."""

    verb = "open_chart"
    routine, duration = True, timedelta()
    patient_id: str

    def run(self, tx: Transaction) -> Outcome:
        return Outcome(self.patient_id, "")
