"""What a clinician writes in a chart, and the answer to a colleague's request."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any

from pydantic import model_validator

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Outcome
from portalsim.world.errors import NotFound, Refused
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import Diagnosis, Patient, Problem, Result
from portalsim.world.shared_fields import FREE_TEXT, FROM_THE_PAGE, OPTIONAL
from portalsim.world.store import Store, Tx
from portalsim.world.values import Amount, Clock, Day, DiagnosisCode, Identifier, OptionalText, ShortText, Unit

from .. import terminology
from ..rows import Concept, Procedure, Request
from ..wrong_values import other_concept
from .orders import ByClinician, OnChart


class Charted(OnChart):
    date: Day | None = None

    def problems(self, store: Store) -> dict[str, str]:
        problems, patient = super().problems(store), store.maybe(Patient, self.patient_id)
        if self.date and not (patient.born if patient else date.min) <= self.date <= store.today:
            problems["date"] = "Enter a day from the patient's birth to today."
        return problems


class RecordResult(Charted):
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
            problems |= self.trying("unit", terminology.unit_of, concept, self.unit) or self.trying(
                "value", terminology.result_fields, concept, self.value, self.unit
            )
        if self.time and (self.date or store.today) == store.today and self.time > f"{store.now:%H:%M}":
            problems["time"] = f"That time has not come yet. It is {store.now:%H:%M}."
        return problems

    def run(self, tx: Tx) -> Outcome:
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


class AddProblem(Charted):
    verb = "add_problem"
    date: Annotated[Day | None, Copy("other", wrong=wrong.untried("no reference solution dates a problem"))] = None
    diagnosis: Annotated[DiagnosisCode, Copy("other", wrong=wrong.values("J45.20"))]

    def problems(self, store: Store) -> dict[str, str]:
        listed = store.count(Problem, patient_id=self.patient_id, code=self.diagnosis, status="active")
        return super().problems(store) | ({"diagnosis": "This is already on the problem list."} if listed else {})

    def run(self, tx: Tx) -> Outcome:
        id = tx.new_id(Problem, "PB", 8, self.patient_id, self.diagnosis)
        about: dict[str, Any] = {"patient_id": self.patient_id, "comment": self.comment}
        tx.add(Problem(id=id, code=self.diagnosis, noted=self.date or tx.today, **about))
        return Outcome(id, f"Added {tx.get(Diagnosis, self.diagnosis).name}.")


class RecordProcedure(Charted):
    verb, kinds = "record_procedure", ("procedure", "imaging")
    writes = Procedure
    code: Annotated[ShortText, Copy("other", wrong=other_concept(kinds))]
    provider_id: Annotated[str, OPTIONAL] = ""

    def run(self, tx: Tx) -> Outcome:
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
    """Whether the user charted it, and has not yet taken it back."""
    done = store.sql("SELECT command FROM events WHERE subject = ? AND problems = '{}'", [record_id])
    return [each["command"] for each in done] in ([RecordResult.verb], [AddProblem.verb], [RecordProcedure.verb])


class VoidEntry(ByClinician):
    verb = "void_entry"
    record_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Tx) -> Outcome:
        id = self.record_id
        entry = tx.maybe(Result, id) or tx.maybe(Problem, id) or tx.maybe(Procedure, id)
        if entry is None:
            raise NotFound(f"There is no result, problem or procedure {id!r}.")
        if not can_void(tx, id):
            raise Refused("Only an entry that you made, and that still stands, can be marked as entered in error.")
        tx.change(entry, status="entered-in-error")
        return Outcome(id, "Marked as entered in error.")


def is_unit_asked(store: Store, request: Request, written: str) -> bool:
    """Whether it is the request's unit, or the same amount of each test that the request names, as mEq/L of potassium.

    A number in another unit is not converted, since that is part of the work.
    """
    if not request.unit:
        return False
    if terminology.same_unit(request.unit, written):
        return True
    text, alike = f"{request.subject} {request.text}".lower(), []
    for concept in store.find(Concept):
        units = terminology.conversions(concept)
        if request.unit in units and any(
            re.search(rf"\b{re.escape(name.lower())}\b", text) for name in (concept.name, *concept.aliases)
        ):
            alike.append(any(terminology.same_unit(u, written) and units[u] == units[request.unit] for u in units))
    return bool(alike) and all(alike)


class AnswerRequest(ByClinician):
    """A later answer replaces an earlier one."""

    verb = "answer_request"
    writes = Request
    request_id: Annotated[str, Decision("other", wrong=wrong.other_patients("requests", "request_id", status="open"))]
    value: Amount | None = None
    unit: Annotated[OptionalText, OPTIONAL] = ""
    """Any that was written after the value. It must be the one that is asked for."""
    date: Day | None = None
    mrn: Identifier = ""
    absent: bool = False
    comment: Annotated[OptionalText, FREE_TEXT] = ""

    @model_validator(mode="before")
    @classmethod
    def _split_unit(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        match = re.fullmatch(r"(-?[0-9.,]+) ?([^\d\s.,].{0,39})", str(values.get("value")).strip())
        typed = match and isinstance(values["value"], str)
        return {**values, "value": match[1], "unit": match[2]} if match and typed else values

    def problems(self, store: Store) -> dict[str, str]:
        request = store.get(Request, self.request_id)
        asks, problems = request.asks, {}
        if self.unit and not is_unit_asked(store, request, self.unit):
            problems["value"] = (
                f"Enter a number, in {request.unit}." if request.unit else "Enter a number, with no unit."
            )
        for name in ("value", "date", "mrn"):
            given = getattr(self, name) not in (None, "")
            if given and name not in asks:
                problems[name] = "This request does not ask for it."
            elif given and self.absent:
                problems[name] = "Leave this out if the record holds no answer."
            elif name in asks and not given and not self.absent:
                problems[name] = "Give this, or say that the record holds no answer."
        if self.absent and not asks:
            problems["absent"] = "This request asks no question."
        return problems

    def run(self, tx: Tx) -> Outcome:
        request = tx.get(Request, self.request_id)
        tx.change(request, status="completed", **self.model_dump(exclude={"request_id", "unit"}))
        return Outcome(request.id, "Request completed.")
