"""The rows of prior authorization: the EHR's referral, and the payer's record of a request."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision, Wording
from portalsim.world.schema import HistoryEntry
from portalsim.world.schema.base import Part, Ref, Row
from portalsim.world.schema.chart import PatientId
from portalsim.world.schema.payer import PayerId
from portalsim.world.schema.work_items import Line, WorkItem
from portalsim.world.shared_fields import ANSWERS, AUTH_NUMBER, DIAGNOSES, LINES, MEMBER_ID, PAYER_ID, PLACE
from portalsim.world.values import Count, show_date

ReferralStatus = Literal["new", "pending", "authorized", "not-required", "denied", "on-hold", "performed"]
INPATIENT_PLACE = "21"
"""The place of service of an inpatient."""
PER_DAY = "day"
"""The unit of a service that is counted in days, such as a room. A stay's days are then its units."""


class ApprovedLine(Part):
    """What a payer grants for one service line. A blank date stands for the approval's own."""

    units: int
    """0 if the line is denied."""
    start: dt.date | None = None
    end: dt.date | None = None
    reason: str = ""
    """Why it is less than was asked for."""

    def within(self, start: dt.date | None, end: dt.date | None) -> "ApprovedLine":
        """Return it with an approval's dates in place of blank ones. A denied line has no dates."""
        span = (self.start or start, self.end or end) if self.units else (None, None)
        return self.model_copy(update=dict(zip(("start", "end"), span, strict=True)))

    def covers(self, day: dt.date) -> bool:
        """Whether it grants any units on this day. Its dates must be filled in."""
        return bool(self.units and self.start and self.end and self.start <= day <= self.end)

    def __str__(self) -> str:
        span = f" from {show_date(self.start)}" * bool(self.start) + f" through {show_date(self.end)}" * bool(self.end)
        return f"{self.units}{span}"


def _side_modifiers(line: Line) -> list[str]:
    """List the sides that a line is for, as RT and LT."""
    return [side for side in ("RT", "LT") if side in line.modifiers or "50" in line.modifiers]


def _other_status(right: wrong.RightValue) -> list[wrong.Together]:
    """Make a status that is no approval, with a reference and with none of an approval's values."""
    blank: dict[str, Any] = {"auth_number": "", "auth_lines": []}
    blank |= dict.fromkeys(("auth_start", "auth_end", "auth_units"))
    status = "pending" if right.value != "pending" else "denied"
    return [wrong.Together(blank | {"status": status, "reference": right.arguments["reference"] or "NONE"})]


def _other_approved_lines(right: wrong.RightValue) -> list[list[dict[str, Any]]]:
    """Make a referral's further lines with one at a time given a unit more or, if it has any, a later end."""
    later = wrong.add_days(right.arguments["auth_end"], 1) if right.value else None
    return [
        [each | change if each is line else each for each in right.value]
        for line in right.value
        for change in ({"units": line["units"] + 1}, {"end": later})[: 1 + bool(line["units"])]
    ]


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
        "auth_lines": "further lines' units",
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
    expected_days: int | None = None
    """For an inpatient stay, the days that the provider expects. `date` is then the day of admission."""
    discharged: dt.date | None = None
    """The day on which the stay ended, which is not one of its days."""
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
    auth_lines: Annotated[list[ApprovedLine], Copy("other", wrong=_other_approved_lines)] = []
    """What is recorded for each line after the first."""
    second_auth_number: Annotated[str, Copy("code", "second payer's authorization number", wrong=wrong.mistyped)] = ""
    """The approval of the second payer, if two coverages are active."""

    @property
    def recorded_lines(self) -> list[ApprovedLine]:
        """What is recorded as approved for each line, with its dates filled in."""
        recorded = [ApprovedLine(units=self.auth_units), *self.auth_lines] if self.auth_units else []
        return [each.within(self.auth_start, self.auth_end) for each in recorded]

    @property
    def setting(self) -> Literal["outpatient", "inpatient"]:
        return "inpatient" if self.place == INPATIENT_PLACE else "outpatient"

    def as_booked_on(self, day: dt.date) -> "Referral":
        """Return the referral with the date of service that it had on a day."""
        return self.model_copy(update={"date": self.first_date}) if self.rebooked and day < self.rebooked else self


AuthStatus = Literal["in-review", "pended", "approved", "partial", "denied", "duplicate", "withdrawn", "expired"]


class RequestDetails(BaseModel):
    """The fields of an authorization request that need no code of their own. Each has a default.

    A field that is declared here gets a column, a control on both styles of portal and a line on the case's page. It
    is a key of the step `payer.request_auth`, and a check `for` a referral expects what `for_referral` gives.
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
    setting: Annotated[
        Literal["outpatient", "inpatient"],
        Copy("option", wrong=wrong.instead("outpatient", "inpatient"), styles={"classic": Wording("Patient Class")}),
    ] = "outpatient"
    """Whether the patient is admitted. By default, as on the referral."""
    days: Annotated[
        Count | None,
        Copy(
            "number",
            "inpatient days",
            wrong=wrong.off_by_one,
            hint="Only for a stay whose order gives its expected days. The start date is then the day of admission.",
            styles={"classic": Wording("Expected LOS", hint="In days. Only if the order gives it.")},
        ),
    ] = None
    """For a stay, the days that are asked for. By default, the referral's expected days."""
    case_type: Annotated[
        Literal["medical", "surgical", "drug", "diagnostic"] | None,
        Decision(
            "option",
            wrong=wrong.instead("medical", "surgical"),
            hint="Optional.",
            styles={"classic": Wording("Case Type", hint="Optional.")},
        ),
    ] = None
    """The kind of care. A check requires one only if its `where` names it."""

    @staticmethod
    def for_referral(referral: Referral) -> "RequestDetails":
        """Return the details that a referral states, and the default of each other."""
        return RequestDetails(setting=referral.setting, days=referral.expected_days)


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
    indication: str = ""
    """The clinical indication: why the service is needed, in the sender's words."""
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
    """The first line's."""
    further_lines: list[ApprovedLine] = []
    """What is approved for each line after the first. If it is empty, they are approved in full."""
    used_units: int = 0
    discharged: Annotated[dt.date | None, Copy("date", "date of discharge", wrong=wrong.days_off(-1))] = None
    """For a stay, the day of discharge that the office has reported."""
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

    @property
    def approved_lines(self) -> list[ApprovedLine]:
        """What is approved for each of its lines, with the dates filled in. It is empty unless it was granted."""
        further = self.further_lines or [ApprovedLine(units=line.units) for line in self.lines[1:]]
        every = [ApprovedLine(units=self.approved_units or 0), *further] if self.granted else []
        return [each.within(self.approved_start or self.start, self.approved_end or self.end) for each in every]

    def approved_for(self, line: Line, day: dt.date | None = None) -> ApprovedLine | None:
        """Return what is approved for a line of an order or a claim, or None if it has no such line or is no approval.

        A line fits by its code and side, and one with no side fits either. For both sides, the lesser grant counts. Of
        several that fit, it takes one that covers `day`, and then the one that is most like the line.
        """
        alike = [pair for pair in zip(self.lines, self.approved_lines, strict=False) if pair[0].code == line.code]
        alike.sort(
            key=lambda pair: (
                bool(day and not pair[1].covers(day)),
                pair[0].date != line.date,
                pair[0].modifier_key != line.modifier_key,
            )
        )
        found = []
        for side in _side_modifiers(line) or [""]:
            fitting = [grant for asked, grant in alike if not side or side in (_side_modifiers(asked) or [side])]
            if not fitting:
                return None
            found.append(fitting[0])
        return min(found, key=lambda each: each.units)

    @property
    def certified_days(self) -> int:
        """For an approved stay, its days from admission through `approved_end`. For anything else, 0."""
        return (self.approved_end - self.start).days + 1 if self.days and self.approved_end else 0

    @property
    def approved_count(self) -> int | None:
        """What a notice gives as approved: a stay's days, or else the first line's units."""
        return self.certified_days or self.approved_units

    @property
    def is_whole(self) -> bool:
        """Whether every line has all the units that were asked for it, and a stay all its days."""
        lines = zip(self.lines, [self.approved_units or 0, *(each.units for each in self.further_lines)], strict=False)
        return self.certified_days >= (self.days or 0) and all(units >= line.units for line, units in lines)

    def is_same_stay(self, start: dt.date, end: dt.date, longest: int) -> bool:
        """Whether it is for a stay that these dates reach. Until a discharge is reported, that lasts `longest` days."""
        over = self.discharged or self.start + dt.timedelta(max(longest, self.certified_days + 1))
        return bool(self.days) and self.start <= end and start < over

    def last_day(self, extension_days: int) -> dt.date:
        """Return the last day that it covers, or could if it has not yet been extended."""
        return (self.approved_end or self.end) + dt.timedelta(0 if self.extended else extension_days)

    @property
    def live(self) -> bool:
        """Whether it is approved or still to be decided."""
        return self.granted or self.status in ("in-review", "pended")


ReviewStatus = Literal["in-review", "pended", "approved", "partial", "denied", "duplicate", "withdrawn"]


class ContinuedReview(Row):
    """A request, on an approved case, for more days of a stay (concurrent review) or more units of a course."""

    table = "continued_reviews"
    identifiers = ("id",)
    date_order = ("submitted today", "submitted respond_by")
    id: Annotated[str, Decision("record", "review number")]
    payer_id: Annotated[PayerId, PAYER_ID]
    patient_id: PatientId
    request_id: Annotated[str, Ref("auth_requests"), Decision("record", "case")]
    units: Annotated[int, Copy("number", "days or units asked for", wrong=wrong.off_by_one)]
    comment: str = ""
    files: list[str] = []
    submitted: dt.datetime
    status: Annotated[
        ReviewStatus, Decision("option", options={"partial": "Partly approved", "duplicate": "Closed as duplicate"})
    ] = "in-review"
    reasons: list[str] = []
    respond_by: dt.date | None = None
    decided: dt.date | None = None
    approved_units: Annotated[int, Copy("number", "days or units added")] = 0

    @property
    def granted(self) -> bool:
        """Whether it was approved, in full or in part."""
        return self.status in ("approved", "partial")

    @property
    def is_open(self) -> bool:
        return self.status in ("in-review", "pended")

    def blocks_another(self, day: dt.date) -> bool:
        """Whether a further request on this day is its duplicate: it is open, or was granted that day."""
        return self.is_open or (self.granted and self.decided == day)


class Draft(Row):
    """An authorization request that has not been submitted, as it was typed."""

    table = "drafts"
    payer_id: PayerId
    values: dict[str, Any]
    step: int
    saved: dt.datetime
