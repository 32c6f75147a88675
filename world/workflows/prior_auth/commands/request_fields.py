"""The groups of fields in an authorization request. A portal may check them one screen at a time, or all at once.

They refuse what a real portal refuses, and let a plausible wrong value through.
"""

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from portalsim.world.commands.base import Input
from portalsim.world.commands.form_fields import CodePart, LineInput, parse_answer
from portalsim.world.commands.payer_access import MemberPart
from portalsim.world.policy import authorization_policy
from portalsim.world.schema import Facility, Payer, Policy, Provider
from portalsim.world.shared_fields import FREE_TEXT, PLACES
from portalsim.world.store import Store
from portalsim.world.values import Day, Npi, OptionalText

from ..rows import RequestDetails

MOST_LINES = 13
"""The most service lines in one request."""


class ServicePart(RequestDetails, MemberPart, CodePart):
    """What is requested: the member, the services and diagnoses, the dates and the place of service."""

    lines: list[LineInput | None] = Field(default=[], max_length=MOST_LINES)
    start: Day
    end: Day
    place: str

    def policy(self, store: Store) -> Policy | None:
        """Return the policy under which these services need authorization, if any, as it stands on the start date."""
        policy = authorization_policy(store, self.member(store), [line.code for line in self.service_lines])
        return policy.on(self.start) if policy else None

    def problems(self, store: Store) -> dict[str, str]:
        if problems := MemberPart.problems(self, store):
            return problems
        if self.policy(store) is None:
            problems["lines.0.code"] = "This member's plan needs no authorization for this code."
        problems |= self.code_problems(store) | self._date_problems(store)
        if self.place not in PLACES:
            problems["place"] = "Choose a place of service."
        if self.days and self.setting != "inpatient":
            problems["days"] = "Only for an inpatient stay."
        elif self.days and not problems and (self.end - self.start).days < self.days - 1:
            problems["days"] = "The dates must include each of these days."
        for n, line in enumerate(self.lines):
            if line and line.date and not self.start <= line.date <= self.end:
                problems[f"lines.{n}.date"] = "Must be within the dates of the request."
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
    """The NPIs of the ordering provider and of the facility that will give the service."""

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
    """The services, with answers to the clinical questions of their policy."""

    answers: dict[str, str] = Field(default={})
    indication: Annotated[OptionalText, FREE_TEXT] = ""
    comment: Annotated[OptionalText, FREE_TEXT] = ""

    def read_answers(self, store: Store) -> tuple[dict[str, bool | float], dict[str, str]]:
        """Return the parsed answers to the policy's questions, and the problems with them by field."""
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
