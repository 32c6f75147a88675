"""The rows of billing: claims, accounts and postings. Every amount is in cents."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema.base import Part, Ref, Row
from portalsim.world.schema.chart import PatientId
from portalsim.world.schema.payer import PayerId
from portalsim.world.schema.work_items import POINTERS, Line, WorkItem
from portalsim.world.shared_fields import AUTH_NUMBER, DIAGNOSES, MEMBER_ID, PAYER_ID, PLACE
from portalsim.world.values import show_date

WRITE_OFF_REASONS = {
    "no-authorization": "No authorization",
    "timely-filing": "Timely filing",
    "not-necessary": "Medical necessity",
    "bundled": "Bundled service",
    "contractual": "Contractual adjustment",
    "other": "Other provider liability",
}
NOT_DENIALS = ("1", "2", "3", "23", "45")
"""The reason codes for the member's ordinary share, an earlier payer's payment, and the contractual reduction."""
WRONG_DATE = "M52"
"""The remark code on a line whose date of service is wrong."""


class ReasonCode(Row):
    """A code on a remittance, and what it takes to dispute it.

    A claim adjustment reason code (CARC) says why an amount was not paid. A remittance advice remark code (RARC) adds
    detail.
    """

    table = "reason_codes"
    text: str
    proof: list[str] = []
    """The kinds of document that a dispute must include."""
    clinical: bool = False
    """Whether a dispute must be an appeal, with a letter and all that the service's policy requires."""
    final: bool = False
    """Whether the denial stays when the claim is corrected."""


class Adjustment(Part):
    """A part of a line's charge that the payer did not pay, with its reason code."""

    group: Literal["CO", "PR", "OA", "PI"]
    """Who bears it: contractual obligation (the provider), patient responsibility, other, or payer-initiated."""
    reason: str
    amount: int

    @property
    def code(self) -> str:
        return f"{self.group}-{self.reason}"

    @property
    def denies(self) -> bool:
        """Whether it is a denial, and not an ordinary reduction or share."""
        return self.reason not in NOT_DENIALS


class ClaimLine(Line):
    """One billed service on a claim. Once it is decided, `charge` is `paid` plus its adjustments."""

    account_line: int = 0
    """The number of the account's line that it bills, which is its place on the first claim, from 1.

    It stays the same on a corrected claim that has the lines in another order. Postings go by it.
    """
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
        """Return the line with no decision on it."""
        return self.model_copy(update={"paid": 0, "adjustments": [], "remarks": [], "denied_since": None})

    def share(self, group: str) -> int:
        """Add up the line's adjustments in one group, such as PR for the patient's share."""
        return sum(each.amount for each in self.adjustments if each.group == group)

    @property
    def denial(self) -> Adjustment | None:
        return next((each for each in self.adjustments if each.denies), None)

    @property
    def open_group(self) -> str:
        """The group of what a clerk is left to settle on the line, such as CO or PR, or "" if there is nothing."""
        return self.denial.group if self.denial else self.unposted

    @property
    def secondary(self) -> bool:
        """Whether the line was paid after another payer had allowed it."""
        return any(each.reason == "23" for each in self.adjustments)

    @property
    def allowed(self) -> int:
        """The price under the payer's contract: what it paid, plus the patient's share. A denied line has 0."""
        return 0 if self.denial else self.paid + self.share("PR")


def numbered(lines: Sequence[ClaimLine]) -> list[ClaimLine]:
    """Give each line that has no `account_line` the number of its place."""
    return [
        each if each.account_line else each.model_copy(update={"account_line": n}) for n, each in enumerate(lines, 1)
    ]


def _other_claim_lines(right: wrong.RightValue) -> list[list[dict[str, Any]]]:
    """Make what `other_lines` does, and lines of which one has another date, other pointers or a modifier less."""
    made, letters = wrong.other_lines(right), POINTERS[: len(right.arguments["diagnoses"])]
    for n, line in enumerate(right.value):
        changes: list[dict[str, Any]] = [{"date": wrong.add_days(line["date"], -1)}] if line["date"] else []
        changes += [{"pointers": each} for each in letters if line["pointers"] not in ("", each)][:1]
        changes += [{"modifier": each} for each in line["modifier"].split() if each != line["modifier"]]
        made += [[*right.value[:n], line | each, *right.value[n + 1 :]] for each in changes]
    return made


ClaimStatus = Literal["received", "paid", "partly-paid", "denied", "rejected", "replaced", "withdrawn"]


class Claim(Row):
    """A bill to a payer, as the payer records it. The id is the claim number.

    The EHR sees it through the remittance, which is the payer's statement of what it paid on each line and why not
    more.
    """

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
    """The first date of service. It is that of each line that has none of its own."""
    place: Annotated[str, PLACE]
    diagnoses: Annotated[list[str], DIAGNOSES]
    lines: Annotated[
        list[ClaimLine], AfterValidator(numbered), Copy("lines", "services and units", wrong=_other_claim_lines)
    ]
    admitted: dt.date | None = None
    discharged: dt.date | None = None
    """If the services were given during a hospital stay, its first and last days."""
    auth_number: Annotated[str, AUTH_NUMBER] = ""
    referrer_npi: Annotated[str, Copy("code", "referring provider's NPI", wrong=wrong.another("providers", "npi"))] = ""
    facility_npi: str
    channel: Literal["ehr", "portal", "payer"] = "ehr"
    """How it was sent.

    With `payer`, the EHR does not know of it: the payer reprocessed `original` itself, or it was sent twice.
    """
    received: dt.date
    status: Annotated[ClaimStatus, Decision("option")] = "received"
    decided: dt.date | None = None
    trace: str = ""
    """The number of the electronic payment that went with its remittance."""
    letters: list[str] = []
    posted_by_hand: bool = False
    """Whether the EHR leaves its remittance for a clerk to post, as part of a payment for many claims."""

    def lines_of(self, code: str) -> list[ClaimLine]:
        return [line for line in self.lines if line.code == code]

    def date_of(self, line: Line) -> dt.date:
        """Return a line's date of service: its first day, if it is for several."""
        return line.date or self.date

    def last_day_of(self, line: Line) -> dt.date:
        """Return the last day of a line's service."""
        return line.through or self.date_of(line)

    def dates_of(self, line: Line) -> tuple[dt.date, dt.date]:
        """Return the first and the last day of a line's service."""
        return self.date_of(line), self.last_day_of(line)

    def show_dates(self, line: Line | None = None) -> str:
        """Format the days of a line's service, or of all the lines', as one date or as "FIRST to LAST"."""
        days = self.dates_of(line) if line else (self.date, self.last_day)
        return " to ".join(map(show_date, dict.fromkeys(days)))

    @property
    def stay(self) -> str:
        """The hospital stay as "ADMITTED to DISCHARGED", or "" if there was none."""
        return f"{show_date(self.admitted)} to {show_date(self.discharged)}" if self.discharged else ""

    def evidence_through(self, line: ClaimLine) -> dt.date:
        """Return the last day whose records can support a line: its own, or in a stay that of discharge.

        A request for records, reason 252, is for those of the line's own day even in a stay.
        """
        for_its_day = line.denial is not None and line.denial.reason == "252"
        return self.last_day_of(line) if for_its_day or not self.discharged else self.discharged

    @property
    def last_day(self) -> dt.date:
        """The last day of service on any line."""
        return max(map(self.last_day_of, self.lines))

    @property
    def first_denied(self) -> dt.date | None:
        """The day from which deadlines run: that of its oldest remaining denial, or else of its remittance."""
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
        """Whether the claim still counts, since it was not rejected, replaced or voided."""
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
    return [right.store.today.isoformat(), wrong.add_days(right.value, max(90, right.store.clinic.follow_up_to))]


NO_QUEUE = ""
"""The `queue` of an account that no list of denials shows, such as one that was paid."""


class Account(WorkItem):
    """The charges for one visit, as a work item in the denials queue."""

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


PostingKind = Literal[
    "charge",
    "payment",
    "contractual",
    "write-off",
    "to-patient",
    "overpayment",
    "recoupment",
    "refund",
    "patient-payment",
    "patient-refund",
]
POSTING_NAMES = {
    "charge": "Charge",
    "payment": "Payment",
    "contractual": "Contractual",
    "write-off": "Write-off",
    "to-patient": "Moved to patient",
    "overpayment": "Owed to payer",
    "recoupment": "Recouped by payer",
    "refund": "Refund to payer",
    "patient-payment": "Patient payment",
    "patient-refund": "Refund to patient",
}
RAISES_BALANCE = ("charge", "overpayment", "recoupment", "refund")
LOWERS_BALANCE = ("payment", "contractual", "write-off", "to-patient")
"""The kinds of posting that raise and that lower the insurance balance. The other two move only the patient's."""


class Posting(Row):
    """One entry in an account's ledger. Its kind says which balance `amount` moves, and which way."""

    table = "postings"
    date_order = ("born date today",)
    account_id: Annotated[str, Ref("accounts")]
    patient_id: PatientId
    kind: PostingKind
    amount: int
    date: dt.date
    reason: str = ""
    """Why it was written off. For cash that is owed or went back to a payer, the number of the overpayment."""
    claim_id: str = ""
    """The claim from whose remittance it was posted. A clerk's write-off or move to the patient has none."""
    line: int = 0
    """The `account_line` that it is posted to, from 1. With 0, it is on the account as a whole."""
    payment_id: str = ""
    """The payment that it was posted from by hand, or that paid too much or recouped it.

    The EHR never reverses such a posting to follow a remittance.
    """
    author: str = ""
    reversed: bool = False
    assigned: int = 0
    """For a clerk's move to the patient, the part that the remittances at that time made the patient's."""

    @property
    def insurance_change(self) -> int:
        """The cents by which it raises the insurance balance, or lowers it if negative."""
        return self.amount * ((self.kind in RAISES_BALANCE) - (self.kind in LOWERS_BALANCE))
