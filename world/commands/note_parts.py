"""The findings and plan rows of a clinician's note, notice or order, as a form or the API gives them."""

from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, Field

from .. import clinical, findings
from ..errors import NotAllowed, Refused
from ..schema import Concept, Finding, PlanAction, PlanRow
from ..store import Store
from ..values import Amount, Day, OptionalText, ShortText, parse_amount
from .base import Input

MAX_ROWS = 30
Unit = Annotated[OptionalText, Field(max_length=30)]


def among(options: Collection[str]) -> AfterValidator:
    def check(value: str) -> str:
        if value not in options:
            raise ValueError(f"Choose one of {', '.join(options)}.")
        return value

    return AfterValidator(check)


Route = Annotated[str, among(clinical.ROUTES)]
Frequency = Annotated[str, among(clinical.FREQUENCIES)]


def _concept(store: Store, text: str, kinds: Collection[str]) -> Concept:
    try:
        return clinical.find_concept(store, text, kinds)
    except ValueError as error:
        raise Refused({"code": str(error)}) from None


def _unit(concept: Concept, written: str) -> str:
    try:
        return clinical.unit_of(concept, written)
    except ValueError as error:
        raise Refused({"unit": str(error)}) from None


class FindingInput(Input):
    code: ShortText
    value: Annotated[OptionalText, Field(max_length=120)] = ""
    unit: Unit = ""
    date: Day | None = None

    def read(self, store: Store, patient_id: str) -> Finding:
        try:  # "Potassium" is first of all the test.
            concept = clinical.find_concept(store, self.code, clinical.MEASURED)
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
            if concept.id == clinical.BLOOD_PRESSURE:
                return str(clinical.result_fields(concept, self.value)["value"])
            if not concept.unit:
                return self.value
            number, typed = parse_amount(self.value), self.value.replace(",", "")
        except ValueError as error:
            raise Refused({"value": str(error)}) from None
        return f"{number:.{min(len(typed.partition('.')[2]), 6)}f}"  # Its decimals say how far it was rounded.


class PlanInput(Input):
    action: PlanAction
    code: ShortText
    dose: Annotated[Amount, Field(gt=0)] | None = None
    unit: Unit = ""
    frequency: Frequency | None = None
    date: Day | None = None

    def read(self, store: Store) -> PlanRow:
        concept = _concept(store, self.code, clinical.ORDERABLE if self.action == "order" else ("drug",))
        if self.action == "order" and (self.dose or self.frequency):
            raise Refused({"dose" if self.dose else "frequency": "Only for a drug."})
        if self.action == "prescribe" and not self.dose:
            raise Refused({"dose": "Required."})
        unit = _unit(concept, self.unit) if self.dose else ""
        how = {"dose": self.dose, "unit": unit, "frequency": self.frequency or "", "date": self.date}
        return PlanRow.model_validate({"action": self.action, "code": concept.id, **how})


Findings = Annotated[list[FindingInput | None], Field(max_length=MAX_ROWS)]
"""A blank row of the form is None, so that each problem keeps its row's number."""
Plan = Annotated[list[PlanInput | None], Field(max_length=MAX_ROWS)]


def _require_clinician(store: Store, rows: Findings | Plan) -> None:
    if any(rows) and not store.clinic.clinician:
        raise NotAllowed("Only a clinician can give findings or a plan, and you are signed in as billing staff.")


def _in_row(name: str, number: int, refusal: Refused) -> dict[str, str]:
    return {f"{name}.{number}.{field}": why for field, why in refusal.problems.items()}


def read_findings(store: Store, patient_id: str, rows: Findings) -> list[Finding]:
    """Raises `Refused`, with the problems of every row."""
    _require_clinician(store, rows)
    found, problems = list[Finding](), dict[str, str]()
    for number, row in ((number, row) for number, row in enumerate(rows) if row):
        try:
            finding = row.read(store, patient_id)
            if any((each.code, each.date) == (finding.code, finding.date) for each in found):
                raise Refused({"date": "This is listed twice. Give one value for each date."})
            found.append(finding)
        except Refused as refusal:
            problems |= _in_row("findings", number, refusal)
    if problems:
        raise Refused(problems)
    return found


def read_plan(store: Store, rows: Plan) -> list[PlanRow]:
    """Raises `Refused`, with the problems of every row."""
    _require_clinician(store, rows)
    found, problems = [], dict[str, str]()
    for number, row in ((number, row) for number, row in enumerate(rows) if row):
        try:
            found.append(row.read(store))
        except Refused as refusal:
            problems |= _in_row("plan", number, refusal)
    if problems:
        raise Refused(problems)
    return found
