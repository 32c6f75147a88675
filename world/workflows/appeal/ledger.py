"""An account's balances, what its remittances call for, and the deadlines on its claims."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations

from portalsim.world.schema import Payer
from portalsim.world.store import Store

from .rows import Account, Claim, ClaimLine, Posting

_MOST_COMBINED = 12
"""The most open lines whose every combination is tried against an amount."""


@dataclass(frozen=True)
class RemittanceTotals:
    """The amounts that an account's current claims call for. They depend on no posting, and on no order of events."""

    charges: dict[int, int]
    """The charge on each of the account's lines, by its number."""
    postings: Counter[tuple[str, int, str]]
    """The amounts that the EHR posts by itself, by claim, line and kind of posting."""
    left_to_patient: int
    """What the remittances leave for a clerk to move to the patient, counting what no payer has decided yet."""
    patients_lines: set[int]
    """The lines on which what is left open is the patient's, in group PR."""


def total_remittances(claims: list[Claim]) -> RemittanceTotals:
    """Add up the claims a line at a time. Each payer is billed for the same line, so it is charged once."""
    billed = [(claim, line) for claim in sorted(claims, key=lambda each: each.id) for line in claim.lines]
    charges, left_to_patient, postings = dict[int, int](), 0, Counter[tuple[str, int, str]]()
    for number in sorted({line.account_line for _, line in billed}):
        lines = [(claim, line) for claim, line in billed if line.account_line == number]
        charges[number] = max(line.charge for _, line in lines)
        allowed = [(claim, line) for claim, line in lines if claim.decided and not line.denial]
        settled_by_secondary = sum(line.paid + line.share("CO") for _, line in allowed if line.secondary)
        for claim, line in allowed:
            covered = min(line.share("PR"), settled_by_secondary)
            settled_by_secondary -= covered
            owed = line.share("PR") - covered
            if claim.posted_by_hand:
                continue
            postings[claim.id, number, "payment"] += line.paid
            postings[claim.id, number, "contractual"] += 0 if line.unposted == "CO" else line.share("CO")
            postings[claim.id, number, "to-patient"] += 0 if line.unposted == "PR" else owed
            left_to_patient += owed if line.unposted == "PR" else 0
        if all(line.denial.group == "PR" for _, line in lines if line.denial):
            accounted_for = settled_by_secondary + sum(line.charge for _, line in allowed if not line.secondary)
            left_to_patient += max(0, charges[number] - accounted_for)
    patients_lines = {line.account_line for _, line in billed if line.open_group == "PR"}
    return RemittanceTotals(charges, +postings, left_to_patient, patients_lines)


@dataclass(frozen=True)
class Ledger:
    """An account's postings and balances, in cents.

    The insurance balance is the charges, and any cash that is owed or went back to a payer, less what was paid,
    adjusted, written off or moved to the patient.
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

    def by_line(self, kind: str, by_clerk: bool = False) -> Counter[int]:
        """Add up the postings that `standing` lists for each line."""
        totals = Counter[int]()
        for each in self.standing(kind, by_clerk):
            totals[each.line] += each.amount
        return totals

    @property
    def line_balances(self) -> dict[int, int]:
        """Each line's part of the insurance balance, by its number. Postings to no line count under 0."""
        balances = Counter[int]()
        for each in self.postings:
            balances[each.line] += 0 if each.reversed else each.insurance_change
        return {number: balances[number] for number in sorted(balances) if number or balances[number]}

    @property
    def open_lines(self) -> dict[int, int]:
        """Those of `line_balances` that are above zero."""
        return {number: balance for number, balance in self.line_balances.items() if balance > 0}

    def _suits(self, kind: str, number: int) -> bool:
        return (number in self.remitted.patients_lines) == (kind == "to-patient")

    def lines_adding_up(self, kind: str, amount: int) -> list[dict[int, int]]:
        """List the sets of open lines whose balances add up to a write-off or a move to the patient.

        If any set has only lines that suit the kind, which for a move are those of group PR, only such are listed.
        """
        balances = list(self.open_lines.items())
        sizes = range(1, len(balances) + 1) if len(balances) <= _MOST_COMBINED else (1, len(balances))
        found = [dict(each) for size in sizes for each in combinations(balances, size)]
        found = [each for each in found if sum(each.values()) == amount]
        return [each for each in found if all(self._suits(kind, number) for number in each)] or found

    def spread(self, kind: str, amount: int) -> dict[int, int]:
        """Divide an amount among the open lines: those that add up to it, or else first those that suit its kind."""
        if fitting := self.lines_adding_up(kind, amount):
            return fitting[0]
        parts: dict[int, int] = {}
        for number, balance in sorted(self.open_lines.items(), key=lambda each: not self._suits(kind, each[0])):
            if part := min(balance, amount - sum(parts.values())):
                parts[number] = part
        return parts

    @property
    def paid(self) -> int:
        """What payers have paid, less what is owed or went back to them."""
        return self.total("payment") - sum(map(self.total, ("overpayment", "recoupment", "refund")))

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


def account_lines(store: Store, account_id: str) -> dict[int, tuple[Claim, ClaimLine]]:
    """Return each line that the account was ever billed for, by its number, as the newest claim has it.

    A current claim counts as newer than any other.
    """
    claims = [*claims_of(store, account_id), *current_claims(store, account_id)]
    return dict(sorted({line.account_line: (claim, line) for claim in claims for line in claim.lines}.items()))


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
