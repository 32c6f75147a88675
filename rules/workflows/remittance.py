"""The rules for a payment's batch, which the page "Payments" prints."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from portalsim.world.schema import Coverage, HoldReason, Payer
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.ledger import dispute_deadline, ledger_of
from portalsim.world.workflows.appeal.payments import Overpayment, ProviderAdjustment
from portalsim.world.workflows.appeal.pricing import contract_price
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.remittance.balance import Balance, as_remitted, balance_of, totals
from portalsim.world.workflows.remittance.rows import Batch, RefundRecipient

from ..acts import Hold
from ..base import Disposition, Ruling, first_ruling, rule, ruling, rulings, settled_by
from ..payment_acts import CloseBatch, DisputeUnderpayment, PostClaim, PostInterest, PostRecoupment, Refund

_STEPS, _EXCEPTIONS, _RECOUPMENTS, _PRICES, _CREDITS = (
    f"payments/{name}" for name in ("steps", "exceptions", "recoupments", "prices", "credits")
)


@dataclass(frozen=True)
class Remitted:
    """One claim of a batch, as its remittance gives it."""

    store: Store
    balance: Balance
    claim: Claim
    today: date

    @property
    def is_posted(self) -> bool:
        return self.balance.has_claim(self.claim.id)

    @cached_property
    def was_paid_before(self) -> bool:
        """Whether the account has a payment for this claim from another remittance."""
        payments = ledger_of(self.store, self.claim.account_id).standing("payment")
        earlier = (each for each in payments if each.payment_id != self.balance.payment.id)
        return self.claim.posted_by_hand and any(each.claim_id == self.claim.id for each in earlier)

    @cached_property
    def other_coverage(self) -> Coverage | None:
        """Another health plan's coverage that the chart shows for the date of service."""
        claim, charted = self.claim, self.store.find(Coverage, "rank", patient_id=self.claim.patient_id)
        others = (each for each in charted if each.payer_id != claim.payer_id)
        plans = (each for each in others if self.store.get(Payer, each.payer_id).kind != "workers-comp")
        return next((each for each in plans if each.start <= claim.date <= (each.end or claim.date)), None)

    @property
    def share_to_post(self) -> int:
        """What posting the claim will add to the patient's balance."""
        is_left = self.is_posted or self.was_paid_before or self.other_coverage
        return 0 if is_left else totals(as_remitted(self.claim))["patient_share"]

    @cached_property
    def shortfalls(self) -> dict[int, int]:
        """How much less than the contract's amount each priced line was allowed, by its number, if that is not 0."""
        lines = enumerate(() if self.was_paid_before else self.claim.lines, 1)
        priced = ((number, line) for number, line in lines if not line.denial and not line.secondary)
        gaps = (
            (number, contract_price(self.store, self.claim, line).allowed - line.allowed) for number, line in priced
        )
        return {number: gap for number, gap in gaps if gap}

    def prices_of(self, numbers: list[int]) -> str:
        """Say what the payer and the contract allow for these lines."""
        lines = ((number, self.claim.lines[number - 1]) for number in numbers)
        return " ".join(
            f"Claim {self.claim.id} allows {show_money(line.allowed)} for {line.code}, and the contract "
            f"{show_money(line.allowed + self.shortfalls[number])}."
            for number, line in lines
        )

    def patient_balance_of(self, account_id: str) -> int:
        """Return what the patient will owe on one of their accounts once the batch is posted."""
        claims = (each for each in self.balance.payment.claims if each.account_id == account_id)
        coming = sum(replace(self, claim=each).share_to_post for each in claims)
        return ledger_of(self.store, account_id).patient_balance + coming

    @cached_property
    def credit(self) -> int:
        """What the patient has paid on this account beyond their share."""
        return max(0, -self.patient_balance_of(self.claim.account_id))

    def refund(self, finding: str, to: RefundRecipient, amount: int) -> Ruling:
        """Call for a refund. One to the payer rests on the claim's notices, and the other on the patient's accounts."""
        looked_up = self.claim.id if to == "payer" else self.claim.account_id
        return ruling(finding, Refund(self.claim.account_id, to, amount), evidence=[looked_up])


@dataclass(frozen=True)
class Recouped:
    """One recoupment of a batch."""

    store: Store
    adjustment: ProviderAdjustment

    @cached_property
    def notice(self) -> Overpayment:
        return self.store.get(Overpayment, self.adjustment.reference)

    @property
    def account_id(self) -> str:
        return self.store.get(Claim, self.notice.claim_id).account_id

    @property
    def finding(self) -> str:
        notice = self.notice
        return f"Notice {notice.id} asks for {show_money(notice.amount)} on claim {notice.claim_id}."


@rule(
    _STEPS,
    "1. Compare the deposit with the remittance's total. If they differ, post nothing, and hold: Payment does not "
    "balance. That ends the work.",
)
def deposit_differs(balance: Balance) -> Ruling | None:
    deposit, total = balance.batch.deposit, balance.payment.total
    finding = f"The deposit is {show_money(deposit)}, and the remittance's total is {show_money(total)}."
    return ruling(finding, Hold("out-of-balance")) if deposit != total else None


@rule(
    _STEPS,
    '2. Use "Post a claim" for each claim that is not posted. On each line, enter what the remittance gives, even '
    "if it is too little: the payment, the contractual adjustment (CO-45), and the patient's share (all PR amounts "
    'added up). But see "Claims that are not posted in full", below.',
)
def post_by_line(remitted: Remitted) -> Ruling | None:
    claim = remitted.claim
    return ruling(f"Claim {claim.id} is not posted. It pays {show_money(claim.paid)}.", PostClaim(claim.account_id))


@rule(_STEPS, "3. Post any interest (L6), and trace each recoupment (WO).")
def post_interest(balance: Balance) -> Ruling | None:
    interest = -sum(each.amount for each in balance.payment.adjustments if each.code == "L6")
    return ruling(f"The payment has {show_money(interest)} of interest.", PostInterest(interest)) if interest else None


@rule(
    _STEPS,
    "4. Compare what was allowed on each line that is not denied with the contract's amount, on the claims that "
    "were posted automatically too. The contracts are under Contracts in the EHR.",
)
def compare_prices(remitted: list[Remitted]) -> Ruling | None:
    return None if any(each.shortfalls for each in remitted) else ruling("Each line is allowed as the contract says.")


@rule(_STEPS, "5. Look at each account's balances, and deal with any credit, which shows as a negative balance.")
def look_for_credits(remitted: list[Remitted]) -> Ruling | None:
    has_credit = any(each.credit or each.was_paid_before for each in remitted)
    return None if has_credit else ruling("No account is left with a credit.")


@rule(_STEPS, '6. Use "Close batch". If steps 3 to 5 call for a hold, do all the rest, and place the hold instead.')
def close_batch(balance: Balance) -> Ruling | None:
    return ruling(f"The deposit of {show_money(balance.batch.deposit)} is then posted in full.", CloseBatch())


@rule(
    _EXCEPTIONS,
    "The account already has the payer's payment for the same claim",
    "It was paid twice. Post only the payment on each line, which leaves a credit. Leave the claim out of step 4.",
)
def paid_twice(remitted: Remitted) -> Ruling | None:
    act = PostClaim(remitted.claim.account_id, ("contractual", "patient_share"))
    return ruling(f"Claim {remitted.claim.id} was paid before.", act) if remitted.was_paid_before else None


@rule(
    _EXCEPTIONS,
    "The chart shows a coverage with another health plan on the date of service",
    "Leave the patient's share blank. It stays on the insurance balance, and a colleague bills the other payer.",
)
def share_for_other_payer(remitted: Remitted) -> Ruling | None:
    claim, other = remitted.claim, remitted.other_coverage
    finding = f"The patient of claim {claim.id} has another coverage on {show_date(claim.date)}."
    return ruling(finding, PostClaim(claim.account_id, ("patient_share",))) if other else None


@rule(
    _EXCEPTIONS,
    "A line is denied, with any reason but CO-45, PR-1, PR-2 or PR-3",
    "Leave that line blank, and post the others. A colleague works the denial, so do nothing more about it.",
)
def denied_line(remitted: Remitted) -> Ruling | None:
    codes = " and ".join(each.code for each in remitted.claim.denials)
    return ruling(f"Claim {remitted.claim.id} has a line denied with {codes}.") if codes else None


_NOT_OWED = "Do not post the recoupment. Hold: Recoupment not owed."


@rule(_RECOUPMENTS, "The account's transactions show that we refunded this amount to the payer", _NOT_OWED)
def already_refunded(recouped: Recouped) -> Ruling | None:
    if ledger_of(recouped.store, recouped.account_id).total("refund") < recouped.notice.amount:
        return None
    return ruling(f"{recouped.finding} We refunded that.", Hold("recoupment-not-owed"), evidence=[recouped.notice.id])


@rule(_RECOUPMENTS, "The recoupment is more than the notice's amount", _NOT_OWED)
def more_than_noticed(recouped: Recouped) -> Ruling | None:
    if recouped.adjustment.amount <= recouped.notice.amount:
        return None
    finding = f"{recouped.finding} The payer kept {show_money(recouped.adjustment.amount)}."
    return ruling(finding, Hold("recoupment-not-owed"), evidence=[recouped.notice.id])


@rule(_RECOUPMENTS, "Neither", 'Use "Post a recoupment" with that claim. A colleague works the balance that it opens.')
def recoupment_owed(recouped: Recouped) -> Ruling | None:
    act = PostRecoupment(recouped.notice.id, recouped.account_id, recouped.adjustment.amount)
    return ruling(recouped.finding, act, evidence=[recouped.notice.id])


@rule(
    _PRICES,
    "A line is allowed too little, by {{ small_balance }} or more",
    "File one reconsideration of all such lines of the claim, on the grounds that they were underpaid. Record it on "
    'the account with a follow-up, as "Corrections and disputes" says.',
)
def underpaid_in_batch(remitted: Remitted) -> Ruling | None:
    short = [number for number, gap in remitted.shortfalls.items() if gap >= remitted.store.clinic.small_balance]
    act = DisputeUnderpayment(remitted.claim.account_id, tuple(short))
    return ruling(remitted.prices_of(short), act) if short else None


@rule(_PRICES, "The same, but the last day to dispute the claim has passed", "Hold: Dispute deadline missed.")
def underpaid_too_late(remitted: Remitted) -> Ruling | None:
    found, last = underpaid_in_batch(remitted), dispute_deadline(remitted.store, remitted.claim)
    if found is None or last is None or remitted.today <= last:
        return None
    return ruling(f"{found.finding} The last day to dispute it was {show_date(last)}.", Hold("deadline-missed"))


@rule(_PRICES, "A line is allowed too much, by {{ small_balance }} or more", "Hold: Paid above the contract.")
def above_contract(remitted: Remitted) -> Ruling | None:
    over = [number for number, gap in remitted.shortfalls.items() if -gap >= remitted.store.clinic.small_balance]
    return ruling(remitted.prices_of(over), Hold("paid-above-contract")) if over else None


@rule(_PRICES, "A line is off by less than {{ small_balance }}", "Leave it. It costs more to pursue than it is worth.")
def small_difference(remitted: Remitted) -> Ruling | None:
    small = [number for number, gap in remitted.shortfalls.items() if abs(gap) < remitted.store.clinic.small_balance]
    return ruling(remitted.prices_of(small)) if small else None


@rule(
    _CREDITS,
    "The payer paid twice, and its portal has an overpayment notice for that claim",
    "Refund nothing. The payer will recoup it.",
)
def payer_will_recoup(remitted: Remitted) -> Ruling | None:
    notices = remitted.store.find(Overpayment, claim_id=remitted.claim.id) if remitted.was_paid_before else []
    if not notices:
        return None
    return ruling(f"Notice {notices[0].id} says that the payer will recoup it.", evidence=[remitted.claim.id])


@rule(_CREDITS, "The payer paid twice, and has no such notice", "Refund the second payment to the payer.")
def refund_payer(remitted: Remitted) -> Ruling | None:
    finding = f"The payer has no notice for claim {remitted.claim.id}."
    return remitted.refund(finding, "payer", remitted.claim.paid) if remitted.was_paid_before else None


@rule(
    _CREDITS,
    "The patient balance is a credit, and the patient owes on another account, as the chart's list of accounts shows",
    "Refund nothing. The next statement sets one against the other.",
)
def owes_elsewhere(remitted: Remitted) -> Ruling | None:
    accounts = remitted.store.find(Account, patient_id=remitted.claim.patient_id) if remitted.credit else []
    owing = [each.id for each in accounts if remitted.patient_balance_of(each.id) > 0]
    finding = f"Account {remitted.claim.account_id} has a credit of {show_money(remitted.credit)}"
    if not owing:
        return None
    return ruling(f"{finding}, and the patient owes on {owing[0]}.", evidence=[remitted.claim.account_id])


@rule(_CREDITS, "The patient balance is a credit, and nothing else is owed", "Refund the credit to the guarantor.")
def refund_guarantor(remitted: Remitted) -> Ruling | None:
    finding = f"The patient paid {show_money(remitted.credit)} too much on account {remitted.claim.account_id}."
    return remitted.refund(finding, "guarantor", remitted.credit) if remitted.credit else None


@rule(
    _CREDITS,
    "The refunds due on one account come to more than {{ write_off_limit }}",
    "Refund nothing on that account. Hold: Refund needs approval.",
)
def refund_over_limit(due: tuple[Store, int]) -> Ruling | None:
    store, amount = due
    finding = f"A refund of {show_money(amount)} is due."
    return ruling(finding, Hold("refund-approval")) if amount > store.clinic.write_off_limit else None


def _posting(remitted: Remitted) -> Iterator[Ruling | None]:
    if not remitted.is_posted:
        if any(totals(as_remitted(remitted.claim)).values()):
            yield first_ruling(remitted, paid_twice, share_for_other_payer, post_by_line)
        yield denied_line(remitted)


def _prices(remitted: Remitted) -> Iterator[Ruling | None]:
    yield first_ruling(remitted, underpaid_too_late, underpaid_in_batch)
    yield from rulings(remitted, above_contract, small_difference)


def _credit_turns_on_dispute(claims: list[Remitted], disposition: Disposition) -> bool:
    """Whether a patient has a credit, and a disputed claim on which the EHR will post a new share by itself."""
    disputed = {act.account_id for act in disposition.all_of(DisputeUnderpayment)}
    reposted = (each.claim for each in claims if each.claim.account_id in disputed and not each.claim.posted_by_hand)
    return not {each.patient_id for each in reposted}.isdisjoint(
        each.claim.patient_id for each in claims if each.credit
    )


def _credits(remitted: Remitted) -> list[Ruling]:
    of_payer = first_ruling(remitted, payer_will_recoup, refund_payer)
    found = list(filter(None, (of_payer, first_ruling(remitted, owes_elsewhere, refund_guarantor))))
    due = sum(act.amount for act in Disposition(tuple(found)).all_of(Refund))
    held = refund_over_limit((remitted.store, due))
    return [*(replace(each, acts=()) for each in found), held] if held else found


def _with_first_hold(store: Store, found: list[Ruling]) -> list[Ruling]:
    """Keep, of the holds that some rulings call for, the one whose reason comes first in the handbook's table."""
    called_for = Disposition(tuple(found)).all_of(Hold)
    later = [Hold(each.id) for each in store.find(HoldReason, "rowid") if Hold(each.id) in called_for][1:]
    return [replace(each, acts=tuple(act for act in each.acts if act not in later)) for each in found]


def decide(store: Store, item: Batch, today: date) -> list[Disposition]:
    """List the acceptable dispositions of a batch."""
    balance = balance_of(store, item.id)
    if item.status != "new":
        return []
    if differs := deposit_differs(balance):
        return settled_by(differs)
    claims = [Remitted(store, balance, each, today) for each in balance.payment.claims]
    recouped = [Recouped(store, each) for each in balance.payment.adjustments if each.code == "WO"]
    steps = [
        *(found for each in claims for found in _posting(each)),
        post_interest(balance),
        *(first_ruling(each, already_refunded, more_than_noticed, recoupment_owed) for each in recouped),
        compare_prices(claims),
        *(found for each in claims for found in _prices(each)),
        look_for_credits(claims),
        *(found for each in claims for found in _credits(each)),
    ]
    found = _with_first_hold(store, list(filter(None, steps)))
    if _credit_turns_on_dispute(claims, Disposition(tuple(found))):
        return []  # The right refund would depend on whether the payer had answered by then.
    return settled_by(*found, None if Disposition(tuple(found)).one_of(Hold) else close_batch(balance))
