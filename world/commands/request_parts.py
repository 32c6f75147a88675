"""The parts of an authorization request. A portal may check them one screen at a time, or all at once.

They refuse what a real portal refuses, and let a plausible wrong value through.
"""

import re
from datetime import timedelta
from typing import Literal

from pydantic import Field

from ..policy import governing
from ..schema import MODIFIERS, PLACES, Diagnosis, Facility, Line, Payer, Policy, Provider, Question, Service
from ..store import Store
from ..values import Count, Day, DiagnosisCode, Identifier, Npi, OptionalText, clean
from .base import Input
from .downloads import attachment_problem
from .payer_access import MemberPart

_YES_NO = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def parse_answer(question: Question, typed: str) -> bool | float:
    text = clean(typed).casefold()
    if question.kind == "yes-no" and text in _YES_NO:
        return _YES_NO[text]
    if question.kind == "number" and re.fullmatch(r"\d{1,6}(\.\d{1,3})?", text):
        return float(text)
    raise ValueError("Answer yes or no." if question.kind == "yes-no" else "Enter a number, with no unit.")


class LineInput(Input):
    code: Identifier
    modifier: Identifier = ""
    units: Count


class CodePart(Input):
    """A blank row of the form is None, so that each problem keeps its row's number."""

    diagnoses: list[DiagnosisCode | None] = Field(default=[], max_length=12)
    lines: list[LineInput | None] = Field(default=[], max_length=6)

    @property
    def service_lines(self) -> list[Line]:
        return [Line(**dict(line)) for line in self.lines if line]

    @property
    def diagnosis_codes(self) -> list[str]:
        return [code for code in self.diagnoses if code]

    def code_problems(self, store: Store) -> dict[str, str]:
        return self._diagnosis_problems(store) | self._line_problems(store)

    def _diagnosis_problems(self, store: Store) -> dict[str, str]:
        problems = {} if any(self.diagnoses) else {"diagnoses.0": "Required."}
        for n, code in enumerate(self.diagnoses):
            known = store.maybe(Diagnosis, code)
            if code and known is None:
                problems[f"diagnoses.{n}"] = "This is not a diagnosis code that we know."
            elif known and not known.billable:
                problems[f"diagnoses.{n}"] = "This code is not billable. Use a more specific one."
            elif code and code in self.diagnoses[:n]:
                problems[f"diagnoses.{n}"] = "This code is already listed."
        return problems

    def _line_problems(self, store: Store) -> dict[str, str]:
        problems = {} if any(self.lines) else {"lines.0.code": "Required."}
        for n, line in enumerate(self.lines):
            if line and not store.maybe(Service, line.code):
                problems[f"lines.{n}.code"] = "This is not a procedure code that we know."
            if line and line.modifier and line.modifier not in MODIFIERS:
                problems[f"lines.{n}.modifier"] = "This is not a modifier that we know."
        return problems


class ServicePart(MemberPart, CodePart):
    start: Day
    end: Day
    place: str
    urgency: Literal["standard", "expedited"] = "standard"

    def policy(self, store: Store) -> Policy | None:
        return governing(store, self.member(store), [line.code for line in self.service_lines])

    def problems(self, store: Store) -> dict[str, str]:
        if problems := MemberPart.problems(self, store):
            return problems
        if self.policy(store) is None:
            problems["lines.0.code"] = "This member's plan needs no authorization for this code."
        problems |= self.code_problems(store) | self._date_problems(store)
        if self.place not in PLACES:
            problems["place"] = "Choose a place of service."
        return problems

    def _date_problems(self, store: Store) -> dict[str, str]:
        payer = store.get(Payer, self.payer_id)
        if self.start < store.today - timedelta(payer.retro_days):
            limit = f"more than {payer.retro_days} days " if payer.retro_days else ""
            return {"start": f"The start date cannot be {limit}in the past."}
        if self.start > store.today + timedelta(180):
            return {"start": "The start date cannot be more than 180 days ahead."}
        if self.end < self.start:
            return {"end": "Must not be before the start date."}
        if (self.end - self.start).days > payer.approval_days:
            return {"end": f"Must be within {payer.approval_days} days of the start date."}
        return {}


class ProviderPart(Input):
    provider_npi: Npi
    facility_npi: Npi

    def problems(self, store: Store) -> dict[str, str]:
        problems = {}
        if not store.find(Provider, npi=self.provider_npi):
            problems["provider_npi"] = "No practitioner in our directory has this NPI."
        if not store.find(Facility, npi=self.facility_npi):
            problems["facility_npi"] = "No facility in our directory has this NPI."
        return problems


class QuestionPart(ServicePart):
    answers: dict[str, str] = Field(default={})
    comment: OptionalText = ""

    def read_answers(self, store: Store) -> tuple[dict[str, bool | float], dict[str, str]]:
        """The answers to the policy's questions, and the problems with them."""
        policy = self.policy(store)
        answers: dict[str, bool | float] = {}
        problems = {}
        for question in policy.questions if policy else ():
            try:
                answers[question.key] = parse_answer(question, self.answers.get(question.key, ""))
            except ValueError as error:
                problems[f"answers.{question.key}"] = str(error)
        return answers, problems

    def problems(self, store: Store) -> dict[str, str]:
        return ServicePart.problems(self, store) or self.read_answers(store)[1]


class FilePart(Input):
    payer_id: str
    files: list[str] = Field(default=[], max_length=20)

    def problems(self, store: Store) -> dict[str, str]:
        payer = store.get(Payer, self.payer_id)
        problem = attachment_problem(store, self.files, payer.upload_types, payer.upload_megabytes)
        return {"files": problem} if problem else {}
