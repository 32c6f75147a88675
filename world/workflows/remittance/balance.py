"""What has been posted in a batch, and what a remittance calls for on a claim's lines."""

from dataclasses import dataclass

from portalsim.world.store import Store

from ..appeal.payments import Overpayment, Payment
from ..appeal.rows import Claim
from .rows import Batch, LineAmounts, PostedClaim, Recoupment


@dataclass(frozen=True)
class Balance:
    """A batch, with all that counts towards its deposit."""

    batch: Batch
    payment: Payment
    by_hand: list[PostedClaim]
    recoupments: list[Recoupment]

    @property
    def automatic(self) -> list[Claim]:
        """The claims that the EHR posted by itself."""
        return [each for each in self.payment.claims if not each.posted_by_hand]

    @property
    def posted(self) -> int:
        paid = sum(each.paid for each in self.automatic) + sum(each.paid for each in self.by_hand)
        return paid + self.batch.interest - sum(each.amount for each in self.recoupments)

    @property
    def left(self) -> int:
        """The part of the deposit that is not yet posted. It is negative if too much is."""
        return self.batch.deposit - self.posted

    def has_claim(self, claim_id: str) -> bool:
        """Whether a claim is posted in the batch."""
        return claim_id in (*(each.id for each in self.automatic), *(each.claim_id for each in self.by_hand))


def balance_of(store: Store, batch_id: str) -> Balance:
    batch = store.get(Batch, batch_id)
    return Balance(
        batch,
        store.get(Payment, batch.payment_id),
        store.find(PostedClaim, "rowid", batch_id=batch_id, status="posted"),
        store.find(Recoupment, "rowid", batch_id=batch_id, status="posted"),
    )


def accounts_of(store: Store, batch: Batch) -> set[str]:
    """Return the ids of the accounts that a batch's payment pays, or recoups from."""
    payment = store.get(Payment, batch.payment_id)
    notices = (store.get(Overpayment, each.reference) for each in payment.adjustments if each.code == "WO")
    return {each.account_id for each in (*payment.claims, *(store.get(Claim, each.claim_id) for each in notices))}


def as_remitted(claim: Claim) -> list[LineAmounts]:
    """List what a remittance calls for on each line of a claim. Nothing is posted on a denied line."""
    return [
        LineAmounts()
        if line.denial
        else LineAmounts(paid=line.paid, contractual=line.share("CO"), patient_share=line.share("PR"))
        for line in claim.lines
    ]


def remitted_for(store: Store, entry: PostedClaim) -> list[LineAmounts]:
    """List what the batch's remittance calls for on each line of a posted claim: nothing, if it is not on it."""
    payment = store.get(Payment, store.get(Batch, entry.batch_id).payment_id)
    claim = next((each for each in payment.claims if each.id == entry.claim_id), None)
    return as_remitted(claim) if claim else [LineAmounts()] * len(entry.amounts)


def totals(amounts: list[LineAmounts]) -> dict[str, int]:
    """Add up each kind of amount over a claim's lines."""
    return {name: sum(getattr(each, name) for each in amounts) for name in LineAmounts.model_fields}
