"""A payer's own records. `patient_id` says who a record is really about; no payer screen shows it."""

import datetime as dt
from typing import Annotated, Any, Literal

from .base import Part, Ref, Row
from .chart import Line, PatientId

PayerId = Annotated[str, Ref("payers")]


class Member(Row):
    """Its id is the member ID."""

    table = "members"
    payer_id: PayerId
    patient_id: PatientId
    plan_id: Annotated[str, Ref("plans")]
    first: str
    last: str
    born: dt.date
    sex: str
    group: str
    relationship: str
    start: dt.date
    end: dt.date | None = None
    deductible_met: int = 0

    @property
    def name(self) -> str:
        return f"{self.last}, {self.first}".upper()

    def covered_on(self, day: dt.date) -> bool:
        return self.start <= day <= (self.end or day)


class Happening(Part):
    at: dt.datetime
    text: str


AuthStatus = Literal["in-review", "pended", "approved", "partial", "denied", "duplicate", "withdrawn"]


class AuthRequest(Row):
    """Its id is the case reference, which is no approval; `number` is."""

    table = "auth_requests"
    payer_id: PayerId
    patient_id: PatientId
    member_id: Annotated[str, Ref("members")]
    lines: list[Line]
    diagnoses: list[str]
    start: dt.date
    end: dt.date
    urgency: Literal["standard", "expedited"] = "standard"
    place: str
    provider_npi: str
    facility_npi: str
    answers: dict[str, bool | float] = {}
    comment: str = ""
    contact: str = ""
    files: list[str] = []
    submitted: dt.datetime
    status: AuthStatus = "in-review"
    reasons: list[str] = []
    respond_by: dt.date | None = None
    number: str = ""
    approved_start: dt.date | None = None
    approved_end: dt.date | None = None
    approved_units: int | None = None
    used_units: int = 0
    extended: bool = False
    letters: list[str] = []
    history: list[Happening] = []

    @property
    def granted(self) -> bool:
        return self.status in ("approved", "partial")

    def covers(self, day: dt.date) -> bool:
        return self.granted and (self.approved_start or self.start) <= day <= (self.approved_end or self.end)

    @property
    def live(self) -> bool:
        return self.granted or self.status in ("in-review", "pended")


class Inquiry(Row):
    """An eligibility or requirement look-up. Its id is the reference that the payer gave for it."""

    table = "inquiries"
    payer_id: PayerId
    patient_id: PatientId
    member_id: Annotated[str, Ref("members")]
    kind: Literal["eligibility", "requirement"]
    date: dt.date
    service: str = ""
    answer: Literal["active", "inactive", "required", "not-required"]
    asked: dt.datetime


class Draft(Row):
    """A request in the making, as typed."""

    table = "drafts"
    payer_id: PayerId
    values: dict[str, Any]
    step: int
    saved: dt.datetime


class SignIn(Row):
    """An open sign-in. Its id is the portal's."""

    table = "sign_ins"
    at: dt.datetime
