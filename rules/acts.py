"""The acts that a rule can call for. Each names rows by their ids, and says nothing of screens."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from portalsim.world.schema.phone import FactKind
from portalsim.world.workflows.appeal.dispute_rows import Level
from portalsim.world.workflows.dme.rows import AnswerKind

from .payment_acts import PaymentAct

Attachments = tuple[tuple[str, ...], ...]
"""For each document that must be sent, the ids of those that would serve. The best comes first."""


@dataclass(frozen=True)
class Hold:
    """Put the work item on hold."""

    reason: str
    because: tuple[str, ...] = ()
    """The records that it may cite."""
    missing: tuple[str, ...] = ()
    """The kinds of document that it may name as missing."""


@dataclass(frozen=True)
class FilePages:
    """File a document from a fax to its patient's chart."""

    fax_id: str
    document_id: str


@dataclass(frozen=True)
class ReportFax:
    """Report a fax to the privacy officer, and send nothing back."""

    fax_id: str
    patient_id: str


@dataclass(frozen=True)
class Notify:
    """Send the ordering provider a notice."""

    kind: Literal["approved-in-part", "denied", "call-booked", "delivered-late"]
    reference: str = ""
    """The payer's case or claim. If blank, the case is the one that an earlier act opens."""
    units: int | None = None
    day: date | None = None


@dataclass(frozen=True)
class WriteNote:
    """Write a note on the work item that has these numbers and codes."""

    mentions: tuple[str, ...]


@dataclass(frozen=True)
class BookCall:
    """Book the ordering provider a peer-to-peer call about a payer's case or a claim."""

    about: str
    day: date


@dataclass(frozen=True)
class PhoneCall:
    """Phone for a fact that no screen gives, about a member or the work item."""

    fact: FactKind
    about: str


@dataclass(frozen=True)
class RequestAuth:
    """Submit a request for authorization."""

    coverage_id: str
    member_id: str
    documents: Attachments
    expedited: bool


@dataclass(frozen=True)
class AddToRequest:
    """Add documents to a pended request. With no `case_id`, it is the one that an earlier act submits."""

    documents: Attachments
    case_id: str = ""


@dataclass(frozen=True)
class LeaveCase:
    """Leave a case that the payer already has."""

    case_id: str
    how: Literal["unchanged", "open", "either"]
    """Whether it must stay as it is, must stay open though documents may be added, or may also be withdrawn."""


@dataclass(frozen=True)
class Extend:
    """Extend an approval to the date of service."""

    case_id: str


@dataclass(frozen=True)
class RequestMore:
    """Ask on an approved case for more days of a stay, or more units."""

    case_id: str
    units: int
    documents: Attachments


@dataclass(frozen=True)
class AddToReview:
    """Add documents to a case whose request for more is pended."""

    case_id: str
    review_id: str
    documents: Attachments


@dataclass(frozen=True)
class NotifyOfReview(Notify):
    """Tell the ordering provider how a request for more was decided, where that is the whole of the work."""


@dataclass(frozen=True)
class ReportDischarge:
    """Tell the payer the day on which a stay ended."""

    case_id: str
    day: date


@dataclass(frozen=True)
class KeepApproval:
    """Leave the referral with the approval that is recorded on it."""

    case_id: str


@dataclass(frozen=True)
class Withdraw:
    """Withdraw an approval that fits no order."""

    case_id: str


@dataclass(frozen=True)
class RecordDecision:
    """Record the payer's answer on the referral. With no `case_id`, it answers an earlier act."""

    status: Literal["authorized", "not-required", "pending", "denied"]
    case_id: str = ""
    second: bool = False
    """Whether it is the second payer's, of which only the number is recorded."""


@dataclass(frozen=True)
class CorrectClaim:
    """Send a corrected claim. A blank field stays as it was."""

    auth_number: str = ""
    referrer_npi: str = ""
    place: str = ""
    line: int = 0
    """The number of the line that the next four fields are about. With 0, the first."""
    modifier: str = ""
    diagnosis: str = ""
    """The code to put in place of the first diagnosis that the line points to."""
    pointers: str = ""
    date: str = ""
    """The line's date of service, as MM/DD/YYYY."""


@dataclass(frozen=True)
class Rebill:
    """Send a new claim to a coverage. A blank field stays as it was."""

    coverage_id: str
    referrer_npi: str = ""
    place: str = ""


@dataclass(frozen=True)
class Dispute:
    """File a dispute, and record its number."""

    level: Level
    documents: Attachments = ()
    lines: tuple[int, ...] = ()
    """The numbers of the claim's lines that it is about. With none, every denied line."""
    underpaid: bool = False
    """Whether those lines were paid, but below the contract's rate."""


@dataclass(frozen=True)
class AddToDispute:
    """Add documents to a pended dispute. With no `dispute_id`, it is the one that an earlier act files."""

    documents: Attachments
    dispute_id: str = ""


@dataclass(frozen=True)
class WriteOff:
    """Write off an amount, in cents."""

    amount: int
    reason: str
    lines: tuple[int, ...] = field(default=(), compare=False)
    """The numbers of the lines whose balances make up the amount, where the rules went line by line."""


@dataclass(frozen=True)
class BillPatient:
    """Move an amount, in cents, to the patient."""

    amount: int


@dataclass(frozen=True)
class NoAction:
    """Close the account as needing no action, with the number of the claim that was paid if the rule asks for it."""

    reference: str = ""


@dataclass(frozen=True)
class FollowUp:
    """Set a follow-up, and leave the account open."""


@dataclass(frozen=True)
class SendOrder:
    """Fax an equipment order's packet to its supplier. The order and the insurance card go without saying."""

    documents: Attachments
    suppliers: tuple[str, ...] = ()
    """Those to any of which it may go, once a supplier has dropped out. Until then, the order's record has them."""


@dataclass(frozen=True)
class TrySupplier:
    """Fax an equipment order's packet to a supplier that will decline it."""

    supplier_id: str
    documents: Attachments


@dataclass(frozen=True)
class SendMore:
    """Fax the supplier the documents that its reply asks for."""

    documents: Attachments


@dataclass(frozen=True)
class Chase:
    """Fax an order's supplier a status request. Unless it is `answered`, record that on the order."""

    supplier_id: str
    answered: bool
    status: str
    """The order's status, which a status request does not change."""


@dataclass(frozen=True)
class CancelOrder:
    """Fax an order's supplier a cancellation."""

    supplier_id: str


@dataclass(frozen=True)
class RecordAnswer:
    """Record a supplier's acceptance or delivery on the order, with its order number and the day."""

    status: AnswerKind
    number: str
    day: date


EquipmentAct = SendOrder | TrySupplier | SendMore | Chase | CancelOrder | RecordAnswer
Act = (
    Hold
    | FilePages
    | ReportFax
    | Notify
    | WriteNote
    | BookCall
    | PhoneCall
    | RequestAuth
    | AddToRequest
    | LeaveCase
    | Extend
    | RequestMore
    | AddToReview
    | ReportDischarge
    | KeepApproval
    | Withdraw
    | RecordDecision
    | CorrectClaim
    | Rebill
    | Dispute
    | AddToDispute
    | WriteOff
    | BillPatient
    | NoAction
    | FollowUp
    | EquipmentAct
    | PaymentAct
)
