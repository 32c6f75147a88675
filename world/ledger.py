"""An account's balances, and the deadlines on its claims."""

from dataclasses import dataclass
from datetime import date, timedelta

from .schema import Claim, Payer, Posting
from .store import Store


@dataclass(frozen=True)
class Ledger:
    """Charges are always the sum of the other five."""

    postings: list[Posting]

    def total(self, kind: str, by_clerk: bool = False) -> int:
        standing = (each for each in self.postings if each.kind == kind and not each.reversed)
        return sum(each.amount for each in standing if not (by_clerk and each.claim_id))

    @property
    def insurance_balance(self) -> int:
        return self.total("charge") - sum(map(self.total, ("payment", "contractual", "write-off", "to-patient")))


def ledger_of(store: Store, account_id: str) -> Ledger:
    return Ledger(store.find(Posting, "date, rowid", account_id=account_id))


def claims_of(store: Store, account_id: str) -> list[Claim]:
    """Those that the EHR knows of."""
    return [claim for claim in store.find(Claim, "received, rowid", account_id=account_id) if claim.channel != "payer"]


def latest_claim(store: Store, account_id: str) -> Claim:
    """The newest one that stands, or if none does, the newest."""
    claims = claims_of(store, account_id)
    return next((claim for claim in reversed(claims) if claim.current), claims[-1])


def dispute_deadline(store: Store, claim: Claim) -> date | None:
    """The last day on which the payer takes a dispute."""
    return claim.decided and claim.decided + timedelta(store.get(Payer, claim.payer_id).appeal_days)


def correction_deadline(store: Store, claim: Claim) -> date | None:
    return claim.decided and claim.decided + timedelta(store.get(Payer, claim.payer_id).correction_days)
