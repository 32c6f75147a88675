"""The findings and plan rows of a clinician's note, notice or order, as a form or the API gives them."""

from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, Field

from portalsim.world.commands.base import Input
from portalsim.world.errors import NotAllowed, Refused
from portalsim.world.fields import Copy
from portalsim.world.schema import Finding, Medication, PlanAction, PlanRow, Result
from portalsim.world.schema.dosing import FREQUENCIES, ROUTES
from portalsim.world.store import Store
from portalsim.world.values import Amount, Day, OptionalShortText, ShortText, Unit, parse_amount

from .. import findings, terminology
from ..rows import Concept, Procedure
from ..wrong_values import other_rows

MAX_ROWS = 30
IN_THE_TEXT = "Unless the guideline asks for it as a finding, put it in the text."


def one_of(options: Collection[str]) -> AfterValidator:
    """Return a validator that takes only one of these options."""

    def check(value: str) -> str:
        if value not in options:
            raise ValueError(f"Choose one of {', '.join(options)}.")
        return value

    return AfterValidator(check)


Route = Annotated[str, one_of(ROUTES)]
Frequency = Annotated[str, one_of(FREQUENCIES)]


def _concept(store: Store, text: str, kinds: Collection[str]) -> Concept:
    try:
        return terminology.find_concept(store, text, kinds)
    except ValueError as error:
        raise Refused({"code": str(error)}) from None


def _unit(concept: Concept, written: str) -> str:
    try:
        return terminology.unit_of(concept, written)
    except ValueError as error:
        raise Refused({"unit": str(error)}) from None


class FindingInput(Input):
    """A finding as it is typed: a test, a drug or a study, with its value and date."""

    code: ShortText
    value: OptionalShortText = ""
    unit: Unit = ""
    date: Day | None = None

    def read(self, store: Store, patient_id: str) -> Finding:
        """Look up the concept and the unit, and return the finding, or raise `Refused`."""
        try:  # "Potassium" is first of all the test.
            concept = terminology.find_concept(store, self.code, terminology.MEASURED)
        except ValueError:
            concept = _concept(store, self.code, findings.CITABLE)
        if concept.panel:
            raise Refused({"code": f"{concept.name} is a panel. Give each of its tests."})
        if self.date and self.date > store.today:
            raise Refused({"date": "Must not be in the future."})
        if not self.value:
            if not self.date:
                raise Refused({"value": "Give the value, or for a study, the date."})
            return Finding(code=concept.id, date=self.date)
        value, unit = self._value(concept), _unit(concept, self.unit) if concept.unit else ""
        if not self.unit:  # A result that is cited as it was reported keeps the unit that it was reported in.
            reported = findings.valid_results(store, patient_id, concept.id)
            unit = next(
                (each.unit for each in reported if each.value == value and self.date in (None, each.date)), unit
            )
        return Finding(code=concept.id, value=value, unit=unit, date=self.date)

    def _value(self, concept: Concept) -> str:
        try:
            if concept.id == terminology.BLOOD_PRESSURE:
                return str(terminology.result_fields(concept, self.value)["value"])
            if not concept.unit:
                return self.value
            number, typed = parse_amount(self.value), self.value.replace(",", "")
        except ValueError as error:
            raise Refused({"value": str(error)}) from None
        return f"{number:.{min(len(typed.partition('.')[2]), 6)}f}"  # Its decimals say how far it was rounded.


def _match_result(store: Store, patient_id: str, concept: Concept, finding: Finding) -> Finding:
    """Return a finding with the date of the result that it cites. Raise `Refused` if the chart has no such result."""
    every = store.find(Result, "date DESC, time DESC", patient_id=patient_id, code=concept.id)
    if not every:
        raise Refused({"code": f"The chart has no result of {concept.name}. {IN_THE_TEXT}"})
    results = [each for each in every if finding.date in (None, each.date)]
    if not results:
        raise Refused({"date": f"The chart has no result of {concept.name} on this day. {IN_THE_TEXT}"})
    results.sort(key=lambda each: (each.status == "entered-in-error", each.value != finding.value))
    same = [each for each in results if findings.same_value(concept, finding, each.value, each.unit)]
    if finding.value and not same and not concept.unit:
        raise Refused({"value": "Give the result in the chart's own words, or give its date alone."})
    if not finding.date and not same:
        raise Refused({"date": "Give the day on which it was taken."})
    return finding.model_copy(update={"date": finding.date or same[0].date})


def _match_chart(store: Store, patient_id: str, finding: Finding) -> Finding:
    """Refuse a finding that no row of the chart is behind, and date one that cites a result.

    Whether its number is right is not checked here.
    """
    concept = store.get(Concept, finding.code)
    if findings.is_reported(store, patient_id, concept.id):
        return finding
    if concept.kind in terminology.MEASURED:
        return _match_result(store, patient_id, concept, finding)
    if concept.kind == "drug":
        if not findings.courses(store, patient_id, finding):
            when = "on this day" if finding.date else "today"
            raise Refused({"code": f"The chart has no prescription of {concept.name} {when}. {IN_THE_TEXT}"})
    elif finding.value:
        raise Refused({"value": "Give a study by its date alone, and put what it showed in the text."})
    elif not store.count(Procedure, patient_id=patient_id, code=concept.id, date=str(finding.date)):
        raise Refused({"date": f"The chart's procedures have no {concept.name} on this day. {IN_THE_TEXT}"})
    return finding


class PlanInput(Input):
    """A line of a plan as it is typed."""

    action: PlanAction
    code: ShortText
    dose: Annotated[Amount, Field(gt=0)] | None = None
    unit: Unit = ""
    frequency: Frequency | None = None
    date: Day | None = None

    def read(self, store: Store, patient_id: str) -> PlanRow:
        """Look up the concept and the unit, and return the plan row, or raise `Refused`."""
        concept = _concept(store, self.code, terminology.ORDERABLE if self.action == "order" else ("drug",))
        if self.action == "order" and (self.dose or self.frequency):
            raise Refused({"dose" if self.dose else "frequency": "Only for a drug."})
        if self.action == "prescribe" and not self.dose:
            raise Refused({"dose": "Required."})
        if self.action in ("stop", "continue") and not store.count(Medication, patient_id=patient_id, code=concept.id):
            raise Refused({"code": f"{concept.name} is not on the medication list. Put this in the text."})
        unit = _unit(concept, self.unit) if self.dose else ""
        how = {"dose": self.dose, "unit": unit, "frequency": self.frequency or "", "date": self.date}
        return PlanRow.model_validate({"action": self.action, "code": concept.id, **how})


Findings = Annotated[list[FindingInput | None], Field(max_length=MAX_ROWS), Copy("other", wrong=other_rows)]
"""A form's findings. A blank row is None, so that each problem keeps its row's number."""
Plan = Annotated[list[PlanInput | None], Field(max_length=MAX_ROWS), Copy("other", wrong=other_rows)]


def _require_clinician(store: Store, rows: Findings | Plan) -> None:
    if any(rows) and not store.clinic.clinician:
        raise NotAllowed("Only a clinician can give findings or a plan, and you are signed in as billing staff.")


def _in_row(name: str, number: int, refusal: Refused) -> dict[str, str]:
    return {f"{name}.{number}.{field}": why for field, why in refusal.problems.items()}


def read_findings(store: Store, patient_id: str, rows: Findings) -> list[Finding]:
    """Turn typed rows into findings, or raise `Refused` with the problems of every row."""
    _require_clinician(store, rows)
    found, problems = list[Finding](), dict[str, str]()
    for number, row in ((number, row) for number, row in enumerate(rows) if row):
        try:
            finding = _match_chart(store, patient_id, row.read(store, patient_id))
            if any((each.code, each.date) == (finding.code, finding.date) for each in found):
                raise Refused({"date": "This is listed twice. Give one value for each date."})
            found.append(finding)
        except Refused as refusal:
            problems |= _in_row("findings", number, refusal)
    if problems:
        raise Refused(problems)
    return found


def read_plan(store: Store, patient_id: str, rows: Plan) -> list[PlanRow]:
    """Turn typed rows into a plan, or raise `Refused` with the problems of every row."""
    _require_clinician(store, rows)
    found, problems = [], dict[str, str]()
    for number, row in ((number, row) for number, row in enumerate(rows) if row):
        try:
            found.append(row.read(store, patient_id))
        except Refused as refusal:
            problems |= _in_row("plan", number, refusal)
    if problems:
        raise Refused(problems)
    return found
