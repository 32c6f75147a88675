"""An account's balances, what its remittances call for, and the deadlines on its claims."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from portalsim.world.schema import Payer
from portalsim.world.store import Store

from .rows import Account, Claim, Posting


@dataclass(frozen=True)
class RemittanceTotals:
    """The amounts that an account's current claims call for. They depend on no posting, and on no order of events."""

    charge: int
    postings: Counter[tuple[str, str]]
    """The amounts that the EHR posts by itself, by claim and kind of posting."""
    left_to_patient: int
    """What the remittances leave for a clerk to move to the patient, counting what no payer has decided yet."""


def total_remittances(claims: list[Claim]) -> RemittanceTotals:
    """Add up the claims a service at a time. Each payer is billed for the same service, so it is charged once."""
    charge, left_to_patient, postings = 0, 0, Counter[tuple[str, str]]()
    for code in sorted({line.code for claim in claims for line in claim.lines}):
        lines = [(claim, line) for claim in sorted(claims, key=lambda c: c.id) for line in claim.lines_of(code)]
        billed = max(sum(line.charge for line in claim.lines_of(code)) for claim in claims)
        charge += billed
        allowed = [(claim, line) for claim, line in lines if claim.decided and not line.denial]
        paid_as_secondary = sum(line.paid for _, line in allowed if line.secondary)
        for claim, line in allowed:
            covered = min(line.share("PR"), paid_as_secondary)
            paid_as_secondary -= covered
            owed = line.share("PR") - covered
            if claim.posted_by_hand:
                continue
            postings[claim.id, "payment"] += line.paid
            postings[claim.id, "contractual"] += 0 if line.unposted == "CO" else line.share("CO")
            postings[claim.id, "to-patient"] += 0 if line.unposted == "PR" else owed
            left_to_patient += owed if line.unposted == "PR" else 0
        if all(line.denial.group == "PR" for _, line in lines if line.denial):
            accounted_for = paid_as_secondary + sum(line.charge for _, line in allowed if not line.secondary)
            left_to_patient += max(0, billed - accounted_for)
    return RemittanceTotals(charge, +postings, left_to_patient)


@dataclass(frozen=True)
class Ledger:
    """An account's postings and balances, in cents.

    The insurance balance is the charges, and any cash that went back to a payer, less what was paid, adjusted, written
    off or moved to the patient.
    """

    postings: list[Posting]
    remitted: RemittanceTotals

    def standing(self, kind: str, by_clerk: bool = False) -> list[Posting]:
        """List the postings of a kind that are not reversed, or only those that a clerk made."""
        kept = (each for each in self.postings if each.kind == kind and not each.reversed)
        return [each for each in kept if not (by_clerk and each.claim_id)]

    def total(self, kind: str, by_clerk: bool = False) -> int:
        """Add up the postings that `standing` lists."""
        return sum(each.amount for each in self.standing(kind, by_clerk))

    @property
    def insurance_balance(self) -> int:
        """The part of the charges that is not yet paid, adjusted, written off or moved to the patient."""
        return sum(each.insurance_change for each in self.postings if not each.reversed)

    @property
    def credit(self) -> int:
        """The amount by which the insurance balance is below zero."""
        return max(0, -self.insurance_balance)

    @property
    def not_billed(self) -> int:
        """What a clerk moved to the patient and a later remittance has paid or adjusted.

        The patient does not owe it.
        """
        moves, open_share = self.standing("to-patient", by_clerk=True), self.remitted.left_to_patient
        settled = sum(each.assigned for each in moves) - open_share
        return max(0, settled, min(self.credit, sum(each.amount for each in moves) - open_share))

    @property
    def patient_balance(self) -> int:
        """What the patient owes. It is negative if they have paid more than that."""
        return self.total("to-patient") - self.not_billed - self.total("patient-payment") + self.total("patient-refund")


def ledger_of(store: Store, account_id: str) -> Ledger:
    claims = current_claims(store, account_id) or [_first_billed(store, account_id)]
    return Ledger(store.find(Posting, "date, rowid", account_id=account_id), total_remittances(claims))


def _first_billed(store: Store, account_id: str) -> Claim:
    """Return the claim that put the account in the queue, undecided. It gives the charges when no claim is current."""
    claim = store.get(Claim, store.get(Account, account_id).claim_id)
    return claim.model_copy(update={"decided": None, "lines": [line.as_billed() for line in claim.lines]})


def claims_of(store: Store, account_id: str) -> list[Claim]:
    """List the account's claims that the EHR knows of, oldest first."""
    return [claim for claim in store.find(Claim, "received, rowid", account_id=account_id) if claim.channel != "payer"]


def current_claims(store: Store, account_id: str) -> list[Claim]:
    """List the claims that are current as far as the EHR knows, even if the payer has since reprocessed one."""
    claims = store.find(Claim, "received, rowid", account_id=account_id)
    reprocessed = {claim.original for claim in claims if claim.current and claim.channel == "payer"}
    return [claim for claim in claims if claim.channel != "payer" and (claim.current or claim.id in reprocessed)]


def latest_claim(store: Store, account_id: str) -> Claim:
    """Return the account's newest current claim or, if it has none, the newest that was not voided."""
    claims = current_claims(store, account_id)
    return (claims or [claim for claim in claims_of(store, account_id) if claim.status != "withdrawn"])[-1]


def replaced_claims(store: Store, claim: Claim) -> list[Claim]:
    """List the claim that this one corrects, the claim which that one corrected, and so on."""
    earlier = store.get_or_none(Claim, claim.original)
    return [earlier, *replaced_claims(store, earlier)] if earlier else []


def dispute_deadline(store: Store, claim: Claim) -> date | None:
    """Return the last day on which the payer takes a dispute. Repeating a denial does not move it."""
    return claim.first_denied and claim.first_denied + timedelta(store.get(Payer, claim.payer_id).appeal_days)


def correction_deadline(store: Store, claim: Claim) -> date | None:
    """Return the last day on which the payer takes a correction. It runs from the first claim's remittance."""
    days = [each.first_denied for each in (claim, *replaced_claims(store, claim)) if each.first_denied]
    return claim.decided and min(days) + timedelta(store.get(Payer, claim.payer_id).correction_days)
