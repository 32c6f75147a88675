"""What a clerk who reads no document would do with a backlog's item.

A guess uses only what the screens list: the item, the chart's list of documents, and the payer's answers and policies.
It never asks the rules.
"""

from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import cached_property

from portalsim.fixtures.records.record import AnyItem
from portalsim.fixtures.workflows.remittance.payment import PaymentRecord
from portalsim.rules import acts, payment_acts
from portalsim.rules.acts import Act
from portalsim.world import policy as policies
from portalsim.world.attachments import usable_documents
from portalsim.world.schema import Coverage, Document, DocumentKind, Member, Payer, Policy, RequiredDocument
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.commands.claims import can_correct
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.ledger import latest_claim, ledger_of
from portalsim.world.workflows.appeal.rows import Account, Claim, ReasonCode
from portalsim.world.workflows.prior_auth.commands.requests import can_extend
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

_USUAL_DOCUMENT = "imaging-report"
"""The kind of document that is most often missing."""
_WRITE_OFFS = {"29": "timely-filing", "197": "no-authorization", "242": "other"}
"""The reason codes that most often end in a write-off, each with the write-off's reason."""


class Screens:
    """What the screens show of one work item."""

    def __init__(self, store: Store, item: AnyItem) -> None:
        self.store, self.item, self.row = store, item, store.get(type(item.row), item.id)
        self.coverage = store.get(Coverage, self.row.coverage_id)
        self.member = store.get_or_none(Member, self.coverage.member_id)
        """The payer's member, if it knows the chart's ID."""

    @cached_property
    def chart(self) -> list[Document]:
        """The chart's list of documents, newest first."""
        return self.store.find(Document, "date DESC", patient_id=self.row.patient_id, holder="ehr")

    @cached_property
    def policy(self) -> Policy | None:
        return policies.policy_on(self.store, self.coverage.payer_id, self.item.service, self.row.date)

    @property
    def claim(self) -> Claim:
        return latest_claim(self.store, self.row.id)

    @cached_property
    def case(self) -> AuthRequest | Appeal | None:
        """The payer's newest case for the item."""
        if isinstance(self.row, Account):
            return next(iter(self.store.find(Appeal, "submitted DESC", claim_id=self.claim.id)), None)
        found = self.store.find(AuthRequest, "submitted DESC", patient_id=self.row.patient_id)
        return next((each for each in found if each.lines[0].code == self.item.service), None)

    def likeliest(self, kind: str) -> Document | None:
        """Return the newest final document of a kind. For an account, it is from before the service if any is."""
        found = [each for each in self.chart if each.kind == kind and each.status == "signed" and not each.restricted]
        earlier = [each for each in found if each.date <= self.row.date]
        return next(iter(earlier or found), None)

    def attachments(self, kinds: Iterable[str]) -> acts.Attachments:
        return tuple((found.id,) for kind in dict.fromkeys(kinds) if (found := self.likeliest(kind)))

    @property
    def required(self) -> list[RequiredDocument]:
        """The documents that the policy's page lists."""
        return self.policy.listed if self.policy else []

    def lacks(self, required: RequiredDocument) -> bool:
        """Whether the chart lists no document that is of the right kind, final and recent enough."""
        found, day = self.likeliest(required.kind), min(self.row.date, self.store.today)
        return not found or (required.within_days is not None and (day - found.date).days > required.within_days)


Guess = Callable[[Screens], list[Act]]
"""Gives the acts of the day on which an item is taken up. With none, the item is left untouched."""


def _send_request(screens: Screens, member: Member) -> list[Act]:
    store, row = screens.store, screens.row
    assert isinstance(row, Referral)
    payer = store.get(Payer, member.payer_id)
    if not policies.authorization_policy(store, member, [screens.item.service]):
        return [acts.RecordDecision("not-required")]
    if screens.case and screens.case.live:
        return follow_up(screens) or [acts.RecordDecision("pending", screens.case.id)]
    if row.date < store.today - timedelta(payer.retro_days) or (row.through - row.date).days > payer.approval_days:
        return []  # The portal would refuse these dates.
    documents = screens.attachments(each.kind for each in screens.required)
    request = acts.RequestAuth(screens.coverage.id, member.id, documents, expedited=False)
    return [request, acts.RecordDecision("pending")]


def _send_dispute(screens: Screens) -> list[Act]:
    if screens.case and screens.case.live:
        return follow_up(screens) or [acts.FollowUp()]
    if not (screens.claim.current and screens.claim.denials):
        return []
    code = screens.store.get(ReasonCode, screens.claim.denials[0].reason)
    kinds = [*code.proof, *(each.kind for each in screens.required if code.clinical)]
    return [acts.Dispute("appeal" if code.clinical else "reconsideration", screens.attachments(kinds))]


def submit_unread(screens: Screens) -> list[Act]:
    """Send a request, a dispute or an order, unless the payer's portal shows that none can go."""
    member = screens.member
    if isinstance(screens.row, Account):
        return _send_dispute(screens)
    if member is None:
        return []  # The right ID is on a card, which is a document.
    if not member.covered_on(screens.row.date):
        return [acts.Hold("coverage-inactive", (screens.coverage.id,))]
    if isinstance(screens.row, Referral):
        return _send_request(screens, member)
    return [acts.SendOrder(screens.attachments(each.kind for each in screens.required))]


def hold_everything(screens: Screens) -> list[Act]:
    """Hold the item for a missing document: one that the policy lists and the chart does not, if there is any."""
    lacking = [each.kind for each in screens.required if screens.lacks(each)]
    listed = [each.kind for each in screens.required if each.kind != "office-note"]
    return [acts.Hold("missing-document", missing=((lacking or listed or [_USUAL_DOCUMENT])[0],))]


def _other_payer(screens: Screens, balance: int) -> list[Act]:
    """Bill another coverage that its payer shows as active, or else the patient."""
    store, row = screens.store, screens.row
    for coverage in store.find(Coverage, "rank", patient_id=row.patient_id):
        member = store.get_or_none(Member, coverage.member_id)
        if member and member.payer_id != screens.claim.payer_id and member.covered_on(row.date):
            return [acts.Rebill(coverage.id)]
    return [acts.BillPatient(balance)]


def _by_reason_code(screens: Screens) -> list[Act]:
    """Return the commonest outcome of a denial that has this one's first reason code."""
    store, claim = screens.store, screens.claim
    balance = ledger_of(store, screens.row.id).insurance_balance
    if not claim.denials:
        return [acts.BillPatient(balance)] if balance > 0 else [acts.NoAction()]
    reason = claim.denials[0].reason
    approvals = [each.number for each in store.find(AuthRequest, patient_id=claim.patient_id) if each.granted]
    if reason == "197" and approvals and claim.auth_number not in approvals and can_correct(claim):
        return [acts.CorrectClaim(auth_number=approvals[0])]
    if reason in _WRITE_OFFS and balance > 0:
        is_over = balance > store.clinic.write_off_limit
        return [acts.Hold("over-limit") if is_over else acts.WriteOff(balance, _WRITE_OFFS[reason])]
    if reason in ("22", "27", "204") and balance > 0:
        return _other_payer(screens, balance)
    if reason in ("4", "11", "97"):
        return [acts.Hold("needs-coding")]
    if reason in ("5", "18"):
        return [acts.NoAction()]
    return hold_everything(screens) if reason == "252" else _send_dispute(screens)


def commonest_outcome(screens: Screens) -> list[Act]:
    """Request a referral's authorization, send an order, and settle a denial as its reason code most often is."""
    return _by_reason_code(screens) if isinstance(screens.row, Account) else submit_unread(screens)


def of_payment(guess: Guess, batch: PaymentRecord) -> list[Act]:
    """Post a batch's 835 file as it stands, and close it. Hold one that is on paper, or would not then balance."""
    payment = batch.payment
    interest = [payment_acts.PostInterest(-each.amount) for each in payment.adjustments if each.code == "L6"]
    balances = batch.row.deposit == payment.total and len(interest) == len(payment.adjustments)
    if guess is hold_everything or batch.row.scan_id or not balances:
        return [acts.Hold("out-of-balance")]
    claims = [payment_acts.PostClaim(each.account_id) for each in payment.claims if each.posted_by_hand]
    return [*claims, *interest, payment_acts.CloseBatch()]


def _answer_pend(screens: Screens, case: AuthRequest | Appeal) -> list[Act]:
    """Send a document of each kind that a pend names, or hold the item if the chart lists none that has not gone."""
    store, asked = screens.store, " ".join(case.reasons)
    kinds = [each.id for each in store.find(DocumentKind) if f"Send: {each.name}," in asked]
    sent = {tuple(each.pages) for each in usable_documents(store, case.patient_id, case.files)}
    documents = tuple(ids for ids in screens.attachments(kinds) if tuple(store.get(Document, ids[0]).pages) not in sent)
    if not documents or (case.respond_by and case.respond_by < store.today):
        return [acts.Hold("missing-document", missing=(kinds[0],))] if kinds else []
    if isinstance(case, Appeal):
        return [acts.AddToDispute(documents, case.id)]
    return [
        acts.AddToRequest(documents, case.id),
        *[acts.RecordDecision("pending", case.id)] * (screens.row.status == "new"),
    ]


def follow_up(screens: Screens) -> list[Act]:
    """Return what the payer's answer to an item's case calls for. A case that is in review calls for nothing."""
    case, row = screens.case, screens.row
    if case and case.status == "pended":
        return _answer_pend(screens, case)
    if not isinstance(case, AuthRequest) or not isinstance(row, Referral):
        return []
    if not case.granted or case.approved_end is None:
        return []
    reach = case.approved_end + timedelta(screens.store.get(Payer, case.payer_id).extension_days)
    found: list[Act] = [acts.Extend(case.id)] if can_extend(case) and case.approved_end < row.date <= reach else []
    if found or not row.auth_number:
        found.append(acts.RecordDecision("authorized", case.id))
    if case.status == "partial" and not row.auth_number:
        found.append(acts.Notify("approved-in-part", case.id, case.approved_units))
    return found


def answers_that_meet(policy: Policy) -> dict[str, bool | float]:
    """Return answers that just meet the first criterion of each group. Any other answer is no or 0."""
    answers: dict[str, bool | float] = {each.key: 0.0 if each.kind == "number" else False for each in policy.questions}
    for first, *_ in policy.criteria:
        limit = first.at_least if first.at_least is not None else first.at_most
        answers[first.key] = bool(first.answer) if limit is None else float(limit)
    return answers
