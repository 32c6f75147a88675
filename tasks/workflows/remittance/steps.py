"""The playbooks for a payment's batch: posting, tracing a recoupment, refunding and closing."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.workflows.remittance.claim import ClaimRecord
from portalsim.fixtures.workflows.remittance.overpayment import OverpaymentRecord
from portalsim.fixtures.workflows.remittance.payment import PaymentRecord
from portalsim.tasks.playbooks import ehr, payer
from portalsim.tasks.playbooks.base import Item, Name, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Click, Fill, Intents, ScrollPage, See, Tab, Tick
from portalsim.world.schema import Coverage
from portalsim.world.values import as_list, show_money
from portalsim.world.workflows.appeal.ledger import ledger_of
from portalsim.world.workflows.remittance.balance import as_remitted
from portalsim.world.workflows.remittance.rows import RefundRecipient

from ..appeal import contract_steps, payment_steps

_NUMBER = "Claim or account number"
_COLUMNS = {"paid": "payment", "contractual": "contractual", "patient_share": "patient's share"}


def _typed(cents: int) -> str:
    return f"{cents / 100:.2f}"


def _payment_of(context: SolutionContext, account_id: str) -> PaymentRecord:
    """Return the case's payment that pays an account, or recoups from it."""
    for record in context.records.values():
        if isinstance(record, PaymentRecord) and account_id in record.item_ids:
            return record
    raise CaseError("no payment of the case pays this claim, or recoups from it")


def _open_form(context: SolutionContext, batch: PaymentRecord, button: str) -> Intents:
    """Open one of a batch's forms, once its remittance has been read."""
    yield from ehr.review(context, batch)
    if not context.is_showing("ehr", batch.id):
        yield from ehr.open_item(context, batch)
    yield Click(button)


def _open_account(context: SolutionContext, claim: ClaimRecord) -> Intents:
    """Open a claim's account by the claim's number, which the remittance or a notice gives."""
    yield Tab("ehr")
    yield Fill("Find", claim.claim.id, enter=True)


class PostClaim(Step):
    """Post a claim of a payment by hand, line by line, after a look at its account and its patient's coverages."""

    verb, actions = "ehr.post_claim", 45
    item: Item
    without: Annotated[list[Literal["contractual", "patient_share"]], BeforeValidator(as_list)] = []
    """The amounts to leave blank on every line."""

    def play(self, context: SolutionContext) -> Intents:
        claim = context.record(self.item, ClaimRecord)
        batch = _payment_of(context, claim.id)
        yield from ehr.review(context, batch)
        yield from _open_account(context, claim)
        yield ScrollPage()
        if context.world.count(Coverage, patient_id=claim.patient_id) > 1 or context.saves_time:
            yield Click("Coverage")
            yield ScrollPage()
        yield from _open_form(context, batch, "Post a claim")
        yield Fill(_NUMBER, claim.claim.id, enter=True)
        for number, (line, amounts) in enumerate(
            zip(claim.remitted.lines, as_remitted(claim.remitted), strict=True), 1
        ):
            shares = tuple(show_money(each.amount) for each in line.adjustments if each.group == "PR")
            for name, column in _COLUMNS.items():
                if (amount := getattr(amounts, name)) and name not in self.without:
                    inputs = shares if name == "patient_share" else None
                    yield Fill(f"Line {number} {column}", _typed(amount), inputs=inputs)
        yield Click("Post to the account")
        yield See("Posted a payment")


class CheckRates(Step):
    """Look up the contract's rate, and its amendments, for each line of a payment."""

    verb, actions = "ehr.check_rates", 110
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        batch = context.record(self.item, PaymentRecord)
        yield from ehr.review(context, batch)
        claims = batch.payment.claims
        lines = [line.model_copy(update={"date": each.date_of(line)}) for each in claims for line in each.lines]
        yield from contract_steps.look_up_rates(context, claims[0], (line for line in lines if not line.denial))


class ReadAccounts(Step):
    """Look at the balances of all the accounts of a claim's patient."""

    verb, actions = "ehr.read_accounts", 10
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        claim = context.record(self.item, ClaimRecord)
        yield from ehr.review(context, _payment_of(context, claim.id))
        yield from _open_account(context, claim)
        yield Click("Accounts")
        yield ScrollPage()


class FindNotice(Step):
    """Look for overpayment notices on the payer's portal: by a notice's control number, or by a claim's number.

    For a notice, then open the account that it names.
    """

    verb, actions = "payer.find_notice", 30
    record: Name
    """The name of an `overpayment`, or of a `claim`."""

    def play(self, context: SolutionContext) -> Intents:
        record = context.records[self.record]
        claim = _overpaid(context, record) if isinstance(record, OverpaymentRecord) else None
        about = claim or context.record(self.record, ClaimRecord)
        yield from ehr.review(context, _payment_of(context, about.id))
        yield from payer.open_portal(context, about.claim.member_id)
        insurer = context.payer_of(about.claim.member_id)
        if claim is None:
            yield from payment_steps.search_overpayments(insurer, about.claim.id)
        else:
            yield from payment_steps.open_overpayment(insurer, record.id)
            yield from _open_account(context, claim)
        yield ScrollPage()


def _overpaid(context: SolutionContext, notice: OverpaymentRecord) -> ClaimRecord:
    claims = (each for each in context.records.values() if isinstance(each, ClaimRecord))
    return next(each for each in claims if each.claim.id == notice.row.claim_id)


class PostRecoupment(Step):
    """Post what a payment kept back to the account that the payer's notice names."""

    verb, actions = "ehr.post_recoupment", 16
    notice: Name
    """The name of the `overpayment`."""

    def play(self, context: SolutionContext) -> Intents:
        notice = context.record(self.notice, OverpaymentRecord)
        claim = _overpaid(context, notice)
        yield from _open_form(context, _payment_of(context, claim.id), "Post a recoupment")
        yield Fill(_NUMBER, claim.claim.id)
        yield Fill("Amount", _typed(notice.kept))
        yield Click("Post to the account")
        yield See("Recouped")


class PostInterest(Step):
    """Post the interest that came with a payment."""

    verb, actions = "ehr.post_interest", 12
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        batch = context.record(self.item, PaymentRecord)
        yield from _open_form(context, batch, "Post interest")
        yield Fill("Amount", _typed(-sum(each.amount for each in batch.payment.adjustments if each.code == "L6")))
        yield Click("Save")
        yield See("Interest set")


class Refund(Step):
    """Refund the credit on a claim's account, as the batch shows it once the claim is posted."""

    verb, actions = "ehr.refund", 20
    item: Item
    to: RefundRecipient

    def play(self, context: SolutionContext) -> Intents:
        claim = context.record(self.item, ClaimRecord)
        batch, ledger = _payment_of(context, claim.id), ledger_of(context.world, claim.id)
        yield from ehr.review(context, batch)
        yield from ehr.open_item(context, batch)
        yield ScrollPage()
        yield Click("Issue a refund")
        yield Fill(_NUMBER, claim.claim.id)
        yield Fill("Amount", _typed(claim.remitted.paid if self.to == "payer" else -ledger.patient_balance))
        yield Tick(f"The {self.to}", group="Refund to")
        yield Click("Send the refund")
        yield See("Refunded")


class CloseBatch(Step):
    """Close a batch whose deposit is posted in full."""

    verb, actions = "ehr.close_batch", 8
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        yield from _open_form(context, context.record(self.item, PaymentRecord), "Close batch")
        yield Click("Close as balanced")
        yield See("Batch closed")
