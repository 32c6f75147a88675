"""The rows of posting a payment: its batch, and what a clerk enters in it. Every amount is in cents."""

from typing import Annotated, Literal

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import Line, WorkItem
from portalsim.world.schema.base import Part, Ref, Row
from portalsim.world.schema.chart import PatientId
from portalsim.world.schema.payer import PayerId

AMOUNT = Copy("money", wrong=wrong.off_by_one)
RefundRecipient = Literal["payer", "guarantor"]


class Batch(WorkItem):
    """One deposit from a payer, as a work item in the payments queue. `date` is the day of the deposit.

    It is about all the patients on its remittance, so it has no patient, coverage, provider or order of its own.
    """

    table = "batches"
    indexes = ("queue status",)
    date_order = ("ordered date today",)
    patient_id: str = ""
    coverage_id: str = ""
    provider_id: str = ""
    lines: list[Line] = []
    diagnoses: list[str] = []
    payer_id: PayerId
    payment_id: Annotated[str, Ref("payments")]
    deposit: int
    """What the bank received."""
    scan_id: Annotated[str | None, Ref("documents")] = None
    """The remittance, if it came on paper. Otherwise it came as an X12 835, which the EHR has read."""
    interest: Annotated[int, Copy("money", "interest posted", wrong=wrong.off_by_one)] = 0
    status: Annotated[Literal["new", "balanced", "on-hold"], Decision("option")] = "new"


class Entry(Row):
    """The base of what a clerk enters in a batch, each for one account."""

    batch_id: Annotated[str, Ref("batches")]
    patient_id: PatientId
    account_id: Annotated[str, Ref("accounts")]
    postings: list[str]
    """The ids of the lines that it made in the account's ledger."""
    status: Literal["posted", "reversed"] = "posted"


class LineAmounts(Part):
    """What is posted on one line of a claim."""

    paid: int = 0
    contractual: int = 0
    patient_share: int = 0


class PostedClaim(Entry):
    """A claim's part of a payment, posted by hand, with one entry in `amounts` for each of its lines."""

    table = "posted_claims"
    claim_id: Annotated[str, Ref("claims")]
    amounts: list[LineAmounts]

    @property
    def paid(self) -> int:
        return sum(each.paid for each in self.amounts)


class Recoupment(Entry):
    """Money that the payer kept back from a payment, posted to the account that it had overpaid."""

    table = "recoupments"
    amount: Annotated[int, AMOUNT]


class Refund(Entry):
    """Money that the office sends back from an account. It is no part of the deposit."""

    table = "refunds"
    to: Annotated[RefundRecipient, Decision("option", "refunded to", wrong=wrong.instead("payer", "guarantor"))]
    amount: Annotated[int, AMOUNT]


ENTRY_KINDS: tuple[type[Entry], ...] = (PostedClaim, Recoupment, Refund)
