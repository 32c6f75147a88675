"""The rows of disputes: the payer's case, its grounds, and the letter that goes with it."""

import datetime as dt
from typing import Annotated, Literal, NamedTuple

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema.base import Part, Ref, Row
from portalsim.world.schema.chart import PatientId
from portalsim.world.schema.payer import HistoryEntry, PayerId

AppealStatus = Literal["in-review", "pended", "overturned", "upheld", "late", "duplicate", "withdrawn", "expired"]
Level = Literal["reconsideration", "appeal", "second-level"]
"""The type of a dispute. A reconsideration is for an error in processing, and an appeal for a clinical denial.

Some payers offer a second-level appeal, after an appeal that they have upheld.
"""
LEVELS: dict[str, str] = {
    "reconsideration": "Reconsideration",
    "appeal": "Appeal",
    "second-level": "Second-level appeal",
}
Grounds = Literal[
    "medical-necessity",
    "authorized",
    "filed-in-time",
    "coverage-active",
    "emergency",
    "right-payer",
    "records",
    "underpaid",
    "other",
]


class GroundsWording(NamedTuple):
    """The wording of one of the grounds for a dispute: its name in a list, and its sentence in a letter."""

    name: str
    reasons: tuple[str, ...]
    """The denial reasons that it answers."""
    sentence: str


GROUNDS: dict[Grounds, GroundsWording] = {
    "medical-necessity": GroundsWording(
        "The service was medically necessary", ("50",), "The service was medically necessary under your policy."
    ),
    "authorized": GroundsWording(
        "The service was authorized", ("197", "198"), "You authorized this service, for the units billed, beforehand."
    ),
    "filed-in-time": GroundsWording(
        "The claim was filed in time", ("29",), "You accepted our first claim within the filing limit."
    ),
    "coverage-active": GroundsWording(
        "Coverage was active", ("27",), "Your records show that the member was covered on the date of service."
    ),
    "emergency": GroundsWording(
        "It was emergency care", ("242",), "This was emergency care, which is covered outside your network."
    ),
    "right-payer": GroundsWording(
        "This plan is the one to pay", ("22", "109"), "No other payer was responsible for this service on this date."
    ),
    "records": GroundsWording(
        "The records asked for are enclosed", ("252",), "The records that you asked for are enclosed."
    ),
    "underpaid": GroundsWording(
        "It was paid below the contract rate", (), "You allowed less than our contract with you provides."
    ),
    "other": GroundsWording("Another processing error", (), "We believe that this claim was processed in error."),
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
    lines: list[int] = []
    amounts: dict[int, int] = {}
    """These two are as in `Appeal`."""
    statements: list[Statement] = []
    text: str = ""


class Appeal(Row):
    """A payer's case for the dispute of some of a claim's lines, at any level.

    A denial is `overturned` if the office wins, and `upheld` if it loses. A `pended` dispute waits for more records.
    One that wins on only some of its lines is `overturned`, and lists the others in `upheld`.
    """

    table = "appeals"
    identifiers = ("id",)
    date_order = ("born submitted today", "submitted respond_by")
    id: Annotated[str, Decision("record", "reference")]
    payer_id: PayerId
    patient_id: PatientId
    claim_id: Annotated[str, Ref("claims"), Decision("record", "claim number", wrong=OTHER_CLAIM)]
    level: Annotated[Level, Decision("option", "type of dispute", options=LEVELS, wrong=OTHER_LEVEL)]
    grounds: Annotated[
        Grounds | None,
        Decision(
            "option", options={id: each.name for id, each in GROUNDS.items()}, wrong=wrong.instead("other", "emergency")
        ),
    ] = None
    lines: Annotated[list[int], Decision("numbers", "lines disputed")] = []
    """The numbers of the claim's lines that it is about, counted from 1. With none, it is about each denied line."""
    amounts: dict[int, int] = {}
    """For an underpayment, the cents that the office says the contract allows, by the line's number."""
    comment: str
    files: list[str] = []
    channel: Annotated[Literal["portal", "fax"], Copy("option", "sent by")] = "portal"
    submitted: dt.datetime
    status: Annotated[AppealStatus, Decision("option", options={"duplicate": "Closed as duplicate"})] = "in-review"
    reasons: list[str] = []
    respond_by: dt.date | None = None
    decide_by: dt.date | None = None
    """The last day of the payer's own time to decide."""
    upheld: list[int] = []
    """The lines on which the payer's review went against the office."""
    second_level_by: dt.date | None = None
    """The last day for a second-level appeal of those lines, if the decision offers one."""
    final: bool = False
    """Whether the payer takes no further dispute of those lines."""
    asked_for_more: Annotated[bool, Copy("flag", "pended for a document that no policy lists")] = False
    letters: list[str] = []
    history: list[HistoryEntry] = []

    @property
    def live(self) -> bool:
        """Whether the dispute is still to be decided."""
        return self.status in ("in-review", "pended")
