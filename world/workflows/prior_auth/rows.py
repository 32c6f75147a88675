"""The rows of prior authorization: the EHR's referral, and the payer's record of a request."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision, Wording
from portalsim.world.schema import HistoryEntry
from portalsim.world.schema.base import Ref, Row
from portalsim.world.schema.chart import PatientId
from portalsim.world.schema.payer import PayerId
from portalsim.world.schema.work_items import Line, WorkItem
from portalsim.world.shared_fields import ANSWERS, AUTH_NUMBER, DIAGNOSES, LINES, MEMBER_ID, PAYER_ID, PLACE

ReferralStatus = Literal["new", "pending", "authorized", "not-required", "denied", "on-hold", "performed"]


def _other_status(right: wrong.RightValue) -> list[wrong.Together]:
    """Make a status that is no approval, with a reference and with none of an approval's values."""
    blank = {"auth_number": "", "auth_start": None, "auth_end": None, "auth_units": None}
    status = "pending" if right.value != "pending" else "denied"
    return [wrong.Together(blank | {"status": status, "reference": right.arguments["reference"] or "NONE"})]


def _later_dates(right: wrong.RightValue) -> list[wrong.Together]:
    return [wrong.Together({name: wrong.add_days(right.arguments[name], 45) for name in ("start", "end")})]


class Referral(WorkItem):
    """An order for a service, and where its prior authorization stands (FHIR ServiceRequest)."""

    table = "referrals"
    indexes = ("queue status", "date id")
    identifiers = ("id",)
    date_order = ("born ordered date through", "ordered today", "auth_start auth_end")
    recorded = WorkItem.recorded | {
        "auth_number": "authorization number",
        "auth_start": "start date",
        "auth_end": "end date",
        "auth_units": "units",
        "second_auth_number": "second payer's number",
    }
    dosing: str = ""
    """The dosing that the order states in place of units, if any. The clerk then works the units out."""
    through: dt.date
    """The last day on which the service may be given."""
    rebooked: dt.date | None = None
    """The day on which the date of service was moved, if it was."""
    first_date: dt.date | None = None
    """The date of service before that."""
    facility_id: Annotated[str, Ref("facilities")]
    place: str
    status: Annotated[
        ReferralStatus,
        Decision(
            "option", options={"pending": "Pending with payer", "not-required": "No auth required"}, wrong=_other_status
        ),
    ] = "new"
    auth_number: Annotated[str, AUTH_NUMBER] = ""
    auth_start: Annotated[dt.date | None, Copy("date", "valid from", wrong=wrong.days_off(-1))] = None
    auth_end: Annotated[dt.date | None, Copy("date", "valid through", wrong=wrong.days_off(1))] = None
    auth_units: Annotated[int | None, Copy("number", "units approved", wrong=wrong.off_by_one)] = None
    second_auth_number: Annotated[str, Copy("code", "second payer's authorization number", wrong=wrong.mistyped)] = ""
    """The approval of the second payer, if two coverages are active."""

    def as_booked_on(self, day: dt.date) -> "Referral":
        """Return the referral with the date of service that it had on a day."""
        return self.model_copy(update={"date": self.first_date}) if self.rebooked and day < self.rebooked else self


AuthStatus = Literal["in-review", "pended", "approved", "partial", "denied", "duplicate", "withdrawn", "expired"]


class RequestDetails(BaseModel):
    """The fields of an authorization request that need no code of their own. Each has a default.

    A field that is declared here gets a column, a control on both styles of portal and a line on the case's page. It
    is a key of the step `payer.request_auth`, and a check `for` a referral expects its default unless told otherwise.
    """

    model_config = ConfigDict(use_attribute_docstrings=True)
    urgency: Annotated[
        Literal["standard", "expedited"],
        Decision(
            "option",
            wrong=wrong.instead("standard", "expedited"),
            hint="Expedited is for when a clinician states that waiting endangers life, health or recovery.",
            styles={"classic": Wording("Level of Service", {"standard": "Elective", "expedited": "Urgent"})},
        ),
    ] = "standard"
    """How soon the payer is asked to decide."""


class AuthRequest(RequestDetails, Row):
    """A payer's case for a request for prior authorization.

    The id is the case reference, which every request gets. Only an approved request has an authorization `number`.
    """

    table = "auth_requests"
    indexes = ("number", "payer_id submitted")
    identifiers = ("id", "number")
    date_order = ("start end", "approved_start approved_end", "born submitted today", "submitted respond_by")
    id: Annotated[str, Decision("record", "case reference")]
    payer_id: Annotated[PayerId, PAYER_ID]
    patient_id: PatientId
    member_id: Annotated[str, Ref("members"), MEMBER_ID]
    lines: Annotated[list[Line], LINES]
    diagnoses: Annotated[list[str], DIAGNOSES]
    start: Annotated[dt.date, Copy("date", "start date", wrong=_later_dates)]
    end: Annotated[dt.date, Copy("date", "end date", wrong=wrong.untried("it moves with `start`"))]
    place: Annotated[str, PLACE]
    provider_npi: Annotated[str, Copy("code", "ordering provider's NPI", wrong=wrong.another("providers", "npi"))]
    facility_npi: Annotated[str, Copy("code", "facility's NPI", wrong=wrong.another("facilities", "npi"))]
    answers: Annotated[dict[str, bool | float], ANSWERS] = {}
    comment: str = ""
    contact: str = ""
    files: list[str] = []
    submitted: dt.datetime
    status: Annotated[
        AuthStatus, Decision("option", options={"partial": "Partly approved", "duplicate": "Closed as duplicate"})
    ] = "in-review"
    reasons: list[str] = []
    respond_by: dt.date | None = None
    asked_for_more: Annotated[bool, Copy("flag", "pended for a document that no policy lists")] = False
    number: Annotated[str, Decision("code", "authorization number")] = ""
    approved_start: Annotated[dt.date | None, Copy("date", "approved from")] = None
    approved_end: Annotated[dt.date | None, Copy("date", "approved through")] = None
    approved_units: Annotated[int | None, Copy("number", "units approved")] = None
    used_units: int = 0
    extended: bool = False
    letters: list[str] = []
    history: list[HistoryEntry] = []

    @property
    def granted(self) -> bool:
        """Whether it was approved, in full or in part."""
        return self.status in ("approved", "partial")

    def covers(self, day: dt.date) -> bool:
        """Whether it is approved for a service on this day."""
        return self.granted and (self.approved_start or self.start) <= day <= (self.approved_end or self.end)

    def last_day(self, extension_days: int) -> dt.date:
        """Return the last day that it covers, or could if it has not yet been extended."""
        return (self.approved_end or self.end) + dt.timedelta(0 if self.extended else extension_days)

    @property
    def live(self) -> bool:
        """Whether it is approved or still to be decided."""
        return self.granted or self.status in ("in-review", "pended")


class Draft(Row):
    """An authorization request that has not been submitted, as it was typed."""

    table = "drafts"
    payer_id: PayerId
    values: dict[str, Any]
    step: int
    saved: dt.datetime
