"""Commands with which a clinician charts a result, a problem or a procedure."""

from datetime import date
from typing import Annotated, Any

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Outcome
from portalsim.world.errors import NotFound, Refused
from portalsim.world.fields import Copy
from portalsim.world.schema import Diagnosis, Patient, Problem, Result
from portalsim.world.shared_fields import FROM_THE_PAGE, OPTIONAL
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Clock, Day, DiagnosisCode, ShortText, Unit

from .. import terminology
from ..rows import Procedure
from ..wrong_values import other_concept
from .orders import ByClinician, OnChart


class ChartEntry(OnChart):
    """The base of commands that record something which has already happened. The date defaults to today."""

    date: Day | None = None

    def problems(self, store: Store) -> dict[str, str]:
        problems, patient = super().problems(store), store.get_or_none(Patient, self.patient_id)
        if self.date and not (patient.born if patient else date.min) <= self.date <= store.today:
            problems["date"] = "Enter a day from the patient's birth to today."
        return problems


class RecordResult(ChartEntry):
    """Chart a laboratory value, a vital sign or a fact of the social history."""

    verb, kinds = "record_result", terminology.MEASURED
    writes = Result
    code: Annotated[ShortText, Copy("other", wrong=other_concept(kinds))]
    value: ShortText
    unit: Annotated[Unit, Copy("other", wrong=wrong.untried("a check compares the number in its usual unit"))] = ""
    time: Annotated[Clock | None, OPTIONAL] = None

    def problems(self, store: Store) -> dict[str, str]:
        problems = super().problems(store)
        if "code" not in problems:
            concept = self.concept(store)
            problems |= self.problem_in("unit", terminology.unit_of, concept, self.unit) or self.problem_in(
                "value", terminology.result_fields, concept, self.value, self.unit
            )
        if self.time and (self.date or store.today) == store.today and self.time > f"{store.now:%H:%M}":
            problems["time"] = f"That time has not come yet. It is {store.now:%H:%M}."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        fields, day = terminology.result_fields(self.concept(tx), self.value, self.unit), self.date or tx.today
        result = Result(
            id=tx.new_id(Result, "RS", 8, self.patient_id, fields["code"]),
            patient_id=self.patient_id,
            date=day,
            time=self.time or (f"{tx.now:%H:%M}" if day == tx.today else ""),
            comment=self.comment,
            **fields,
        )
        shown = f"{result.value} {terminology.unit_after(result.value, result.unit)}".strip()
        return Outcome(tx.add(result).id, f"Recorded {result.name} {shown}.")


class AddProblem(ChartEntry):
    """Add a diagnosis to the problem list."""

    verb = "add_problem"
    date: Annotated[Day | None, Copy("other", wrong=wrong.untried("no reference solution dates a problem"))] = None
    diagnosis: Annotated[DiagnosisCode, Copy("other", wrong=wrong.values("J45.20"))]

    def problems(self, store: Store) -> dict[str, str]:
        listed = store.count(Problem, patient_id=self.patient_id, code=self.diagnosis, status="active")
        return super().problems(store) | ({"diagnosis": "This is already on the problem list."} if listed else {})

    def run(self, tx: Transaction) -> Outcome:
        id = tx.new_id(Problem, "PB", 8, self.patient_id, self.diagnosis)
        about: dict[str, Any] = {"patient_id": self.patient_id, "comment": self.comment}
        tx.add(Problem(id=id, code=self.diagnosis, noted=self.date or tx.today, **about))
        return Outcome(id, f"Added {tx.get(Diagnosis, self.diagnosis).name}.")


class RecordProcedure(ChartEntry):
    """Chart a procedure or an imaging study that was done."""

    verb, kinds = "record_procedure", ("procedure", "imaging")
    writes = Procedure
    code: Annotated[ShortText, Copy("other", wrong=other_concept(kinds))]
    provider_id: Annotated[str, OPTIONAL] = ""

    def run(self, tx: Transaction) -> Outcome:
        concept = self.concept(tx)
        done = Procedure(
            id=tx.new_id(Procedure, "PR", 8, self.patient_id, concept.id),
            patient_id=self.patient_id,
            code=concept.id,
            date=self.date or tx.today,
            provider_id=self.provider_id or tx.clinic.clinician,
            comment=self.comment,
        )
        return Outcome(tx.add(done).id, f"Recorded {concept.name}.")


def can_void(store: Store, record_id: str) -> bool:
    """Whether the user charted this entry, and has not yet marked it as entered in error."""
    done = store.sql("SELECT command FROM events WHERE subject = ? AND problems = '{}'", [record_id])
    return [each["command"] for each in done] in ([RecordResult.verb], [AddProblem.verb], [RecordProcedure.verb])


class VoidEntry(ByClinician):
    """Mark a result, a problem or a procedure that the user charted as entered in error."""

    verb = "void_entry"
    record_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        id = self.record_id
        entry = tx.get_or_none(Result, id) or tx.get_or_none(Problem, id) or tx.get_or_none(Procedure, id)
        if entry is None:
            raise NotFound(f"There is no result, problem or procedure {id!r}.")
        if not can_void(tx, id):
            raise Refused("Only an entry that you made, and that still stands, can be marked as entered in error.")
        tx.change(entry, status="entered-in-error")
        return Outcome(id, "Marked as entered in error.")
