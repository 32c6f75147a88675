"""Claims and money. Every amount is in cents."""

import datetime as dt
from typing import Annotated, Literal, NamedTuple

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema.base import Part, Ref, Row
from portalsim.world.schema.chart import PatientId
from portalsim.world.schema.payer import HistoryEntry, PayerId
from portalsim.world.schema.work_items import Line, WorkItem
from portalsim.world.shared_fields import AUTH_NUMBER, DIAGNOSES, LINES, MEMBER_ID, PAYER_ID, PLACE

WRITE_OFF_REASONS = {
    "no-authorization": "No authorization",
    "timely-filing": "Timely filing",
    "not-necessary": "Medical necessity",
    "bundled": "Bundled service",
    "other": "Other provider liability",
}
NOT_DENIALS = ("1", "2", "3", "23", "45")
"""The reasons for the member's ordinary share, what an earlier payer settled, and the contractual reduction."""


class ReasonCode(Row):
    """A claim adjustment reason (CARC) or a remark (RARC), and what it takes to dispute it."""

    table = "reason_codes"
    text: str
    proof: list[str] = []
    """The kinds of document that a dispute must include."""
    clinical: bool = False
    """If set, a dispute must be an appeal, with a letter and all that the service's policy requires."""
    final: bool = False
    """If set, a corrected claim does not lift it."""


class Adjustment(Part):
    group: Literal["CO", "PR", "OA", "PI"]
    reason: str
    amount: int

    @property
    def code(self) -> str:
        return f"{self.group}-{self.reason}"

    @property
    def denies(self) -> bool:
        return self.reason not in NOT_DENIALS


class ClaimLine(Line):
    """Once it is decided, `charge` is `paid` plus its adjustments."""

    charge: int
    paid: int = 0
    adjustments: list[Adjustment] = []
    remarks: list[str] = []
    asks: list[str] = []
    """Further kinds of document that the payer asks for once this line is disputed. Never shown before."""
    unposted: str = ""
    """The group, CO or PR, whose adjustment on this line the EHR leaves for a clerk to post."""
    denied_since: dt.date | None = None
    """If the remittance only repeats this line's denial, the day on which it was first given."""

    def as_billed(self) -> "ClaimLine":
        """The line with no decision on it."""
        return self.model_copy(update={"paid": 0, "adjustments": [], "remarks": [], "denied_since": None})

    def share(self, group: str) -> int:
        return sum(each.amount for each in self.adjustments if each.group == group)

    @property
    def denial(self) -> Adjustment | None:
        return next((each for each in self.adjustments if each.denies), None)

    @property
    def secondary(self) -> bool:
        """Whether it was paid after another payer had allowed it."""
        return any(each.reason == "23" for each in self.adjustments)

    @property
    def allowed(self) -> int:
        return 0 if self.denial else self.paid + self.share("PR")


ClaimStatus = Literal["received", "paid", "partly-paid", "denied", "rejected", "replaced", "withdrawn"]


class Claim(Row):
    """A payer's record of a claim. Its id is the payer's claim number. The EHR sees it through the remittance."""

    table = "claims"
    indexes = ("account_id", "original", "payer_id date")
    identifiers = ("id",)
    date_order = ("born date received decided today",)
    id: Annotated[str, Decision("record", "claim number")]
    payer_id: Annotated[PayerId, PAYER_ID]
    patient_id: PatientId
    account_id: str
    member_id: Annotated[str, MEMBER_ID]
    original: str = ""
    """The claim that this one corrects."""
    date: dt.date
    place: Annotated[str, PLACE]
    diagnoses: Annotated[list[str], DIAGNOSES]
    lines: Annotated[list[ClaimLine], LINES]
    auth_number: Annotated[str, AUTH_NUMBER] = ""
    referrer_npi: Annotated[str, Copy("code", "referring provider's NPI", wrong=wrong.another("providers", "npi"))] = ""
    facility_npi: str
    channel: Literal["ehr", "portal", "payer"] = "ehr"
    """With `payer`, the EHR does not know of it: the payer reprocessed `original` itself, or it was sent twice."""
    received: dt.date
    status: Annotated[ClaimStatus, Decision("option")] = "received"
    decided: dt.date | None = None
    trace: str = ""
    letters: list[str] = []

    def lines_of(self, code: str) -> list[ClaimLine]:
        return [line for line in self.lines if line.code == code]

    @property
    def first_denied(self) -> dt.date | None:
        """The day from which deadlines run: that of its oldest denial that stands, or else of its remittance."""
        return min((line.denied_since for line in self.lines if line.denied_since), default=self.decided)

    @property
    def charge(self) -> int:
        return sum(line.charge for line in self.lines)

    @property
    def paid(self) -> int:
        return sum(line.paid for line in self.lines)

    @property
    def denials(self) -> list[Adjustment]:
        return [line.denial for line in self.lines if line.denial]

    @property
    def current(self) -> bool:
        return self.status not in ("rejected", "replaced", "withdrawn")


AccountStatus = Literal[
    "new", "corrected", "rebilled", "disputed", "written-off", "billed-patient", "no-action", "on-hold"
]
_ACCOUNT_STATUSES = {
    "corrected": "Corrected claim sent",
    "disputed": "Dispute filed",
    "billed-patient": "Moved to patient",
    "no-action": "No action needed",
}


def _too_soon_or_late(right: wrong.RightValue) -> list[str]:
    return [right.store.today.isoformat(), wrong.add_days(right.value, 90)]


class Account(WorkItem):
    """A visit's charges, in the denials queue."""

    table = "accounts"
    indexes = ("queue status",)
    identifiers = ("id",)
    date_order = ("born ordered date today",)
    recorded = WorkItem.recorded | {"follow_up": "follow-up"}
    referral_id: Annotated[str, Ref("referrals")]
    facility_id: Annotated[str, Ref("facilities")]
    claim_id: str
    """The claim whose remittance put it in the queue."""
    status: Annotated[
        AccountStatus, Decision("option", options=_ACCOUNT_STATUSES, wrong=wrong.instead("no-action", "corrected"))
    ] = "new"
    follow_up: Annotated[dt.date | None, Copy("date", "follow-up date", wrong=_too_soon_or_late)] = None


class Posting(Row):
    """One line of an account's ledger. All but a charge take `amount` off the insurance balance."""

    table = "postings"
    date_order = ("born date today",)
    account_id: Annotated[str, Ref("accounts")]
    patient_id: PatientId
    kind: Literal["charge", "payment", "contractual", "write-off", "to-patient"]
    amount: int
    date: dt.date
    reason: str = ""
    claim_id: str = ""
    """Set if it was posted from a remittance, and not by the clerk."""
    author: str = ""
    reversed: bool = False
    assigned: int = 0
    """Of a clerk's move to the patient, the part that the remittances of the time made the patient's."""


AppealStatus = Literal["in-review", "pended", "overturned", "upheld", "late", "duplicate", "withdrawn"]
Level = Literal["reconsideration", "appeal"]
Grounds = Literal[
    "medical-necessity",
    "authorized",
    "filed-in-time",
    "coverage-active",
    "emergency",
    "right-payer",
    "records",
    "other",
]


class Argument(NamedTuple):
    name: str
    reasons: tuple[str, ...]
    """The denial reasons that it answers."""
    sentence: str


GROUNDS: dict[Grounds, Argument] = {
    "medical-necessity": Argument(
        "The service was medically necessary", ("50",), "The service was medically necessary under your policy."
    ),
    "authorized": Argument(
        "The service was authorized", ("197", "198"), "You authorized this service, for the units billed, beforehand."
    ),
    "filed-in-time": Argument(
        "The claim was filed in time", ("29",), "You accepted our first claim within the filing limit."
    ),
    "coverage-active": Argument(
        "Coverage was active", ("27",), "Your records show that the member was covered on the date of service."
    ),
    "emergency": Argument(
        "It was emergency care", ("242",), "This was emergency care, which is covered outside your network."
    ),
    "right-payer": Argument(
        "This plan is the one to pay", ("22", "109"), "No other payer was responsible for this service on this date."
    ),
    "records": Argument("The records asked for are enclosed", ("252",), "The records that you asked for are enclosed."),
    "other": Argument("Another processing error", (), "We believe that this claim was processed in error."),
}
OTHER_CLAIM = wrong.other_patients("claims", "claim_id", status="denied")
OTHER_LEVEL = wrong.instead("appeal", "reconsideration")


class Statement(Part):
    """A letter's answer to one question of a payer's policy, and the document that shows it."""

    key: str
    value: bool | float
    document_id: str = ""


class Letter(Row):
    """The fields of a dispute letter, as they were typed. Its id is that of the document that prints them."""

    table = "letters"
    patient_id: PatientId
    level: Level
    claim_id: str
    member_id: str
    date: dt.date
    """The date of service."""
    grounds: Grounds
    statements: list[Statement] = []
    text: str = ""


class Appeal(Row):
    """A dispute of a claim, at either level."""

    table = "appeals"
    identifiers = ("id",)
    date_order = ("born submitted today", "submitted respond_by")
    id: Annotated[str, Decision("record", "reference")]
    payer_id: PayerId
    patient_id: PatientId
    claim_id: Annotated[str, Ref("claims"), Decision("record", "claim number", wrong=OTHER_CLAIM)]
    level: Annotated[Level, Decision("option", "type of dispute", wrong=OTHER_LEVEL)]
    grounds: Annotated[
        Grounds | None,
        Decision(
            "option", options={id: each.name for id, each in GROUNDS.items()}, wrong=wrong.instead("other", "emergency")
        ),
    ] = None
    comment: str
    files: list[str] = []
    channel: Annotated[Literal["portal", "fax"], Copy("option", "sent by")] = "portal"
    submitted: dt.datetime
    status: Annotated[AppealStatus, Decision("option", options={"duplicate": "Closed as duplicate"})] = "in-review"
    reasons: list[str] = []
    respond_by: dt.date | None = None
    letters: list[str] = []
    history: list[HistoryEntry] = []

    @property
    def live(self) -> bool:
        return self.status in ("in-review", "pended")
