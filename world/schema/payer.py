"""A payer's own records. `patient_id` says who a record is really about; no payer screen shows it."""

import datetime as dt
from typing import Annotated, Literal

from .. import wrong_values as wrong
from ..fields import Copy, Decision
from ..shared_fields import FROM_THE_PAGE
from .base import Part, Ref, Row
from .chart import PatientId, ProviderId

PayerId = Annotated[str, Ref("payers")]


class OtherInsurance(Part):
    """Another plan that a payer has on file for a member. The EHR may not have it."""

    name: str
    """The other insurer's name."""
    member_id: str
    subscriber: str
    order: Literal["primary", "secondary"]
    """Whether the payer holds that the other plan pays before it, or after."""
    start: dt.date
    end: dt.date | None = None

    def covers(self, day: dt.date) -> bool:
        return self.start <= day <= (self.end or day)


class VisitLimit(Part):
    """The most visits for some services that a member's plan pays for in a calendar year, and how many it has paid."""

    name: str
    services: list[str]
    year: int
    allowed: int
    used: int

    @property
    def left(self) -> int:
        return max(self.allowed - self.used, 0)


class Member(Row):
    """A payer's record of a person whom it insures. The id is the member ID."""

    table = "members"
    identifiers = ("id",)
    date_order = ("born start end",)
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
    subscriber: str = ""
    """Who holds the plan, if that is not the member."""
    lapsed: list[dt.date] = []
    """Under Medicaid, the first day of each month between `start` and `end` in which the member was not eligible."""
    other_insurance: list[OtherInsurance] = []
    visit_limits: list[VisitLimit] = []

    @property
    def name(self) -> str:
        return f"{self.last}, {self.first}".upper()

    def covered_on(self, day: dt.date) -> bool:
        return self.start <= day <= (self.end or day) and day.replace(day=1) not in self.lapsed

    def limit_on(self, service: str, day: dt.date) -> VisitLimit | None:
        """Return the yearly limit that a visit for this service on this day counts against, if there is one."""
        return next((each for each in self.visit_limits if service in each.services and each.year == day.year), None)


class HistoryEntry(Part):
    """One line in the history of a payer's case."""

    at: dt.datetime
    text: str


class Inquiry(Row):
    """A look-up of whether a member is covered (eligibility) or a service needs authorization (requirement).

    The id is the reference that the payer gave for it.
    """

    table = "inquiries"
    identifiers = ("id",)
    id: Annotated[str, Decision("record", "reference")]
    payer_id: PayerId
    patient_id: PatientId
    member_id: Annotated[str, Ref("members")]
    kind: Annotated[
        Literal["eligibility", "requirement"],
        Decision("option", "asked about", options={"requirement": "Authorization requirement"}),
    ]
    date: Annotated[dt.date, Copy("date", "date of service")]
    service: Annotated[str, Copy("code")] = ""
    answer: Annotated[Literal["active", "inactive", "required", "not-required", "unavailable"], Copy("option")]
    asked: dt.datetime


class SignIn(Row):
    """The office's open sign-in to a payer's portal. The id is the payer's."""

    table = "sign_ins"
    at: dt.datetime


class PeerCall(Row):
    """A peer-to-peer call, in which the ordering clinician discusses a request or denial with the payer's physician."""

    table = "peer_calls"
    identifiers = ("id",)
    id: Annotated[str, Decision("record", "reference")]
    payer_id: PayerId
    patient_id: PatientId
    about: Annotated[str, Copy("record", "case or claim", wrong=FROM_THE_PAGE.wrong)]
    """The id of an authorization request or of a claim."""
    at: dt.datetime
    provider_id: Annotated[ProviderId, Copy("row", table="providers")]
    phone: Annotated[
        str, Copy("phone", "number to call", wrong=wrong.untried("a clinician can be reached on more than one"))
    ]
    status: Literal["booked", "canceled"] = "booked"
