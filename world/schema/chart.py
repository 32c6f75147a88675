"""The rows of a patient's chart. A row's docstring names the FHIR R4 resource that it maps onto."""

import datetime as dt
from typing import Annotated, Literal

from .. import wrong_values as wrong
from ..fields import Copy, Decision
from ..shared_fields import FROM_THE_PAGE, RECORD_ID
from .base import Part, Ref, Row
from .dosing import FREQUENCIES, ROUTES

PatientId = Annotated[str, Ref("patients")]
ProviderId = Annotated[str, Ref("providers")]


class Guarantor(Part):
    """The person who is billed for a patient's care, gets any refund, and signs and speaks for the patient."""

    name: str
    relationship: str
    """What they are to the patient, such as Mother. An adult who answers for their own bills is Self."""
    phone: str
    address: str

    @property
    def listed(self) -> str:
        """The name as a chart shows it: "Ana Reyes (mother)"."""
        return f"{self.name} ({self.relationship.lower()})"


class Patient(Row):
    """A patient of the clinic (FHIR Patient). The id is the medical record number (MRN)."""

    table = "patients"
    indexes = ("last first",)
    first: str
    middle: str
    last: str
    born: dt.date
    sex: Literal["female", "male"]
    language: str
    address: str
    phone: str
    email: str
    contact: str
    allergies: str
    pcp_id: ProviderId
    """The primary care provider."""
    guardian: Guarantor | None = None
    """The guarantor, if that is not the patient. Every child has one."""

    @property
    def guarantor(self) -> Guarantor:
        """Who is billed: the guardian, or else the patient."""
        return self.guardian or Guarantor(name=self.name, relationship="Self", phone=self.phone, address=self.address)

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"

    @property
    def listed(self) -> str:
        """The name as lists show it: "Last, First Middle"."""
        return f"{self.last}, {self.first} {self.middle}".strip()


class Coverage(Row):
    """A patient's insurance as registration took it down (FHIR Coverage). The payer's `Member` may differ."""

    table = "coverages"
    identifiers = ("member_id",)
    date_order = ("born start end", "verified today")
    patient_id: PatientId
    payer_id: Annotated[str, Ref("payers")]
    plan_id: Annotated[str, Ref("plans")]
    member_id: str
    group: str
    subscriber: str
    relationship: str
    """What the patient is to the subscriber, who holds the plan: Self, Child or Spouse."""
    rank: int
    """The order in which the patient's plans pay, lowest first."""
    start: dt.date
    end: dt.date | None = None
    verified: dt.date
    subscriber_born: dt.date | None = None
    """The subscriber's date of birth, if that is not the patient."""


class Encounter(Row):
    """A past visit (FHIR Encounter)."""

    table = "encounters"
    date_order = ("born date today",)
    patient_id: PatientId
    date: dt.date
    kind: str
    provider_id: ProviderId
    location: str
    reason: str
    document_id: Annotated[str | None, Ref("documents")] = None


class Problem(Row):
    """A diagnosis on a patient's problem list (FHIR Condition)."""

    table = "problems"
    date_order = ("born noted today",)
    id: Annotated[str, RECORD_ID]
    patient_id: PatientId
    code: Annotated[str, Ref("diagnoses"), Copy("row", "diagnosis", table="diagnoses")]
    noted: Annotated[dt.date, Copy("date", "first noted")]
    status: Literal["active", "resolved", "entered-in-error"] = "active"
    comment: str = ""


def _other_length(right: wrong.RightValue) -> list[int | None]:
    """Make a course that is four times as long or has no end, or a short course of a drug that should go on."""
    if right.value:
        return [right.value * 4, None]
    return [] if right.arguments["frequency"] == "once" else [2]


class Medication(Row):
    """A prescription (FHIR MedicationRequest)."""

    table = "medications"
    date_order = ("born start today", "start end")
    id: Annotated[str, RECORD_ID]
    patient_id: PatientId
    name: str
    directions: str
    start: Annotated[dt.date, Copy("date", "start date", wrong=wrong.far_ahead)]
    end: dt.date | None = None
    provider_id: ProviderId
    code: Annotated[str, Copy("row", "drug", table="concepts")] = ""
    """The id of the drug's `Concept`. Without one, only `name` and `directions` say what it is."""
    dose: Annotated[float | None, Copy("number", wrong=lambda right: [right.value * 3, right.value / 5])] = None
    unit: str = ""
    route: Annotated[str, Decision("option", options=ROUTES, wrong=wrong.instead("topical", "oral"))] = ""
    frequency: Annotated[
        str,
        Copy(
            "option",
            options={id: each.words for id, each in FREQUENCIES.items()},
            wrong=wrong.instead("monthly", "daily"),
        ),
    ] = ""
    days: Annotated[int | None, Copy("number", wrong=_other_length)] = None
    as_needed: Annotated[bool, Copy("flag", wrong=wrong.instead(True, False))] = False
    written: dt.date | None = None
    """The day it was prescribed, if that was in this world's own time. Otherwise it was written when it started."""
    status: Annotated[Literal["active", "stopped", "completed", "cancelled"], Decision("option")] = "active"
    stopped_for: str = ""
    diagnosis: str = ""
    comment: str = ""


def _other_first_digit(right: wrong.RightValue) -> list[str]:
    return [f"{int(right.value[0]) + 1}{right.value[1:]}"] if right.value[0].isdigit() else []


def _days_earlier(right: wrong.RightValue) -> list[str]:
    return [wrong.add_days(right.value or str(right.store.today), -9)]


class Result(Row):
    """A laboratory value, a vital sign or a fact of the social history (FHIR Observation)."""

    table = "results"
    date_order = ("born date today",)
    id: Annotated[str, RECORD_ID]
    patient_id: PatientId
    name: str
    category: Literal["lab", "vital", "social"]
    value: Annotated[str, Copy("text", wrong=_other_first_digit)]
    unit: str = ""
    normal: str = ""
    """The reference range, in words."""
    flag: str = ""
    date: Annotated[dt.date, Copy("date", wrong=_days_earlier)]
    code: Annotated[str, Copy("row", "test or vital sign", table="concepts")] = ""
    """The id of the test's `Concept`, if it is coded."""
    time: str = ""
    """The time of day as HH:MM, if it is known."""
    status: Literal["final", "preliminary", "corrected", "entered-in-error"] = "final"
    comment: str = ""


class Finding(Part):
    """A value that a clinician cites or works out. For a study it is the date alone, and for a drug the daily dose."""

    code: str
    """The id of a `Concept`."""
    value: str = ""
    unit: str = ""
    date: dt.date | None = None


PlanAction = Literal["prescribe", "order", "stop", "continue"]


class PlanRow(Part):
    """One line of the plan in a clinician's note. It places no order."""

    action: PlanAction
    code: str
    """The id of a `Concept`."""
    dose: float | None = None
    unit: str = ""
    frequency: str = ""
    date: dt.date | None = None
    """When a drug starts, or an order is to be done."""


class Note(Row):
    """A staff note on the chart or on one work item (FHIR DocumentReference)."""

    table = "notes"
    indexes = ("about", "patient_id")
    date_order = ("written today",)
    patient_id: str
    """Blank for a note on a payment's batch, which is in no chart."""
    about: Annotated[str, Copy("record", wrong=FROM_THE_PAGE.wrong)] = ""
    author: str
    written: dt.datetime
    text: str
    retracted: bool = False
    call_on: dt.date | None = None
    """If its text asks for a peer-to-peer call, the day that it offers. Never shown."""
    findings: list[Finding] = []
    plan: list[PlanRow] = []
