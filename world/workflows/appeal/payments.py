"""The rows of a payer's payments: one payment for many claims, and the overpayments that it takes back."""

import datetime as dt
from typing import Annotated, Literal

from portalsim.world.schema.base import Part, Ref, Row
from portalsim.world.schema.chart import PatientId
from portalsim.world.schema.payer import PayerId

from .rows import Claim


class ProviderAdjustment(Part):
    """An amount in a payment that belongs to none of its claims. In cents, and a positive one lowers the payment."""

    code: Literal["WO", "L6"]
    """WO is a recoupment: the payer keeps back what it overpaid earlier. L6 is interest that it owes."""
    reference: str = ""
    """For a recoupment, the id of the `Overpayment`."""
    amount: int


class Payment(Row):
    """One transfer or check from a payer, with the remittance that explains it. The id is its trace number."""

    table = "payments"
    indexes = ("payer_id issued",)
    payer_id: PayerId
    issued: dt.date
    method: Literal["transfer", "check"] = "transfer"
    claims: list[Claim]
    """Each claim as this remittance decided it. A later decision changes the claim's own row, and not this copy."""
    reversals: list[Claim] = []
    """Earlier decisions that it takes back in full, each because a claim in `claims` decides the same services anew."""
    adjustments: list[ProviderAdjustment] = []

    @property
    def total(self) -> int:
        """The cents that the payer sent."""
        paid = sum(each.paid for each in self.claims) - sum(each.paid for each in self.reversals)
        return paid - sum(each.amount for each in self.adjustments)


class Overpayment(Row):
    """A payer's record of money that it wants back. The id is the control number that a recoupment cites."""

    table = "overpayments"
    identifiers = ("id",)
    payer_id: PayerId
    patient_id: PatientId
    claim_id: Annotated[str, Ref("claims")]
    amount: int
    noticed: dt.date
    """The day on which the payer told the office."""
    cause: str
    """Why it was overpaid, as the payer words it."""
    status: Literal["open", "recouped", "refunded"] = "open"
