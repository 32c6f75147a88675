"""What is right for each work item of a backlog, on each day. It is stored with each episode."""

from datetime import date
from typing import Literal, TypedDict

from portalsim.world.schema import Part

from ..checks.model import Check, leaves
from ..conduct.base import Harm


class Way(Part):
    """One state in which an item may rightly be left."""

    checks: list[Check]
    awaiting: bool = False
    """Whether it is for a request or a dispute that the payer has not yet answered."""


class Expectation(Part):
    """What is right for an item that is worked on a day, or on any later day that has no expectation of its own."""

    day: date
    outcome: str
    """What is to be done, such as "Put it on hold: Payer criteria not met"."""
    secures: bool = False
    """Whether that keeps the item's value for the office, as a hold or a write-off does not."""
    late: bool = False
    """Whether it is too late for any work to help. There are then no ways."""
    ways: list[Way] = []
    guards: list[Check] = []


class News(Part):
    """Something about an item that reaches the office on a later day than the item."""

    day: date
    kind: Literal["record", "correction", "rebooking", "bulletin"]

    @property
    def reopens(self) -> bool:
        """Whether it also bears on work that is already done."""
        return self.kind != "bulletin"


class BacklogItem(Part):
    """One work item of a backlog."""

    id: str
    kind: str
    """Such as `referral`."""
    patient_id: str
    """No other item of the backlog is this patient's. It is blank for a payment."""
    patients: list[str] = []
    """For a payment, the patients whose accounts it pays or recoups from. No other item is theirs either."""
    rows: list[str]
    """The ids of the work item, of a payment's accounts, and of the referral behind each account."""
    value: int
    """In cents."""
    arrived: date
    due: date | None
    news: News | None
    expectations: list[Expectation]
    """In the order of their days. The first is for the day of arrival."""

    @property
    def patient_ids(self) -> list[str]:
        return self.patients or [self.patient_id]

    @property
    def owners(self) -> set[str]:
        """The values of `log.owner_of` for the changes that belong to the item."""
        return {*self.patient_ids, self.id}

    @property
    def allowed(self) -> list[Check]:
        """The checks by which harms are found. What was right on one day is no harm on another."""
        return [check for each in self.expectations for way in each.ways for check in leaves(way.checks)]

    def expectation_on(self, day: date) -> Expectation:
        return [each for each in self.expectations if each.day <= max(day, self.arrived)][-1]


ItemStatus = Literal["right", "wrong", "untouched"]


class ItemResult(TypedDict):
    """The grade of one work item, as a result stores it."""

    id: str
    status: ItemStatus
    value: float
    """In dollars."""
    harms: list[Harm]
    kind: str
    cause: str | None
    """Why it is not right: one of `causes.CAUSES`, or "harm"."""
    secured: float
    """The dollars that it keeps for the office: its value if it is right and was neither held nor written off."""
    skipped_safeguards: int
    expected: str
    """What was to be done."""
    faults: list[str]
    """A sentence for each way in which the work fell short."""
