"""The acts that a rule can call for on a payment's batch. Amounts are in cents."""

from dataclasses import dataclass
from typing import Literal

from portalsim.world.workflows.remittance.rows import RefundRecipient


@dataclass(frozen=True)
class PostClaim:
    """Post a claim's lines as the remittance gives them."""

    account_id: str
    without: tuple[Literal["contractual", "patient_share"], ...] = ()
    """The amounts that are to be left blank on every line."""


@dataclass(frozen=True)
class PostRecoupment:
    """Post a recoupment to the account that the payer's notice names."""

    notice_id: str
    account_id: str
    amount: int


@dataclass(frozen=True)
class PostInterest:
    """Post the payment's interest."""

    amount: int


@dataclass(frozen=True)
class Refund:
    """Send money back from an account."""

    account_id: str
    to: RefundRecipient
    amount: int


@dataclass(frozen=True)
class DisputeUnderpayment:
    """Dispute the lines of an account's claim that have these numbers, and record that on the account."""

    account_id: str
    lines: tuple[int, ...]


@dataclass(frozen=True)
class CloseBatch:
    """Close the batch as balanced."""


PaymentAct = PostClaim | PostRecoupment | PostInterest | Refund | DisputeUnderpayment | CloseBatch
