"""The money that goes with a payer's decision: its payment, and the overpayments that it records and recoups.

An overpayment stays posted as a payment, and an equal posting "Owed to payer" keeps it off the insurance balance. When
the payer recoups it, a recoupment takes the place of that posting.
"""

from collections import Counter
from datetime import date
from typing import Any

from portalsim.world.store import Transaction

from ..payments import Overpayment, Payment, ProviderAdjustment
from ..rows import Account, Claim, Posting
from .posting import AUTOMATIC, post


def new_trace(tx: Transaction, claim: Claim, day: date) -> str:
    """Draw the trace number of a payment for a claim."""
    draws, key = tx.draws("trace", claim.id), day.isoformat()
    while tx.count(Payment, id=(trace := "EFT" + draws.digits(key, 9))):
        key += "+"
    return trace


def send_payment(tx: Transaction, claim: Claim, earlier: Claim | None, day: date) -> Payment:
    """Send the payment for a decided claim, under its trace number. It reverses the `earlier` decision, if any.

    If that leaves less than nothing, a negative recoupment brings the total to zero, and the rest is an overpayment.
    Otherwise the payer recoups each of its open overpayments that the total can bear.
    """
    total, adjustments = claim.paid - (earlier.paid if earlier else 0), list[ProviderAdjustment]()
    if earlier and total < 0:
        cause = "The claim was decided again, and less was paid."
        overpayment = record_overpayment(tx, earlier, claim, cause, day)
        adjustments.append(ProviderAdjustment(code="WO", reference=overpayment.id, amount=total))
    for each in _recoupable(tx, claim, day) if total > 0 else ():
        if each.amount <= total:
            total -= each.amount
            settle_overpayment(tx, each, "recoupment", claim.trace, day)
            adjustments.append(ProviderAdjustment(code="WO", reference=each.id, amount=each.amount))
    about = {"id": claim.trace, "payer_id": claim.payer_id, "issued": day, "adjustments": adjustments}
    return tx.add(Payment.model_validate(about | {"claims": [claim], "reversals": [earlier] if earlier else []}))


def _recoupable(tx: Transaction, claim: Claim, day: date) -> list[Overpayment]:
    """List the open overpayments that a claim's payer may recoup and the EHR can post, its own account's first."""
    clause = "WHERE payer_id = ? AND status = 'open' AND noticed <= ? ORDER BY patient_id != ?, noticed, rowid"
    found = tx.select(Overpayment, clause, [claim.payer_id, day.isoformat(), claim.patient_id])
    return [each for each in found if not claim.posted_by_hand and _owed(tx, each)]


def _owed(tx: Transaction, overpayment: Overpayment) -> list[Posting]:
    account_id = tx.get(Claim, overpayment.claim_id).account_id
    return tx.find(Posting, "rowid", account_id=account_id, kind="overpayment", reason=overpayment.id, reversed=False)


def record_overpayment(tx: Transaction, paid: Claim, now: Claim | None, cause: str, day: date) -> Overpayment:
    """Record that a payer wants back what it paid on a claim beyond what it pays `now`, and post that as owed."""
    left = paid.paid - (now.paid if now else 0)
    overpayment = Overpayment(
        id=tx.new_id(Overpayment, "OP", 8, paid.id),
        payer_id=paid.payer_id,
        patient_id=paid.patient_id,
        claim_id=paid.id,
        amount=left,
        noticed=day,
        cause=cause,
    )
    account = tx.get(Account, paid.account_id)
    lost = Counter({line.account_line: line.paid for line in paid.lines})
    lost -= Counter({line.account_line: line.paid for line in (now.lines if now else ())})
    for number, most in () if paid.posted_by_hand else lost.items():
        if amount := min(most, left):
            left -= amount
            fields: dict[str, Any] = {"claim_id": paid.id, "line": number, "author": AUTOMATIC}
            same: dict[str, Any] = {"kind": "payment", "amount": amount, "payment_id": "", "reversed": False}
            posted = tx.find(Posting, "rowid", account_id=account.id, **fields | same)
            tx.change(
                posted[0] if posted else post(tx, account, "payment", amount, day, **fields), payment_id=paid.trace
            )
            post(tx, account, "overpayment", amount, day, reason=overpayment.id, payment_id=paid.trace, **fields)
    return tx.add(overpayment)


def settle_overpayment(tx: Transaction, overpayment: Overpayment, kind: str, payment_id: str, day: date) -> None:
    """Post an overpayment that an account shows as owed as a `recoupment` or a `refund`, and close it."""
    for owed in _owed(tx, overpayment):
        fields = owed.model_dump(include={"claim_id", "line", "reason", "author"}) | {"payment_id": payment_id}
        post(tx, tx.get(Account, owed.account_id), kind, tx.change(owed, reversed=True).amount, day, **fields)
    tx.change(overpayment, status="recouped" if kind == "recoupment" else "refunded")


def void_payment(tx: Transaction, voided: Claim, original: Claim | None) -> None:
    """Settle the money of a decided claim that was voided. If it replaced an `original`, that is paid again."""
    if original:
        send_payment(tx, original.model_copy(update={"trace": new_trace(tx, original, tx.today)}), voided, tx.today)
    elif voided.paid:
        record_overpayment(tx, voided, None, "The office voided the claim after it was paid.", tx.today)
