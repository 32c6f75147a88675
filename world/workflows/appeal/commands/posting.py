"""Posting: entering charges, payments and adjustments in an account's ledger."""

from datetime import date
from typing import Any

from portalsim.world.store import Store, Transaction

from ..ledger import ledger_of
from ..rows import Account, Posting

AUTOMATIC = "Auto-posting"
"""The author of what the EHR posts from a remittance by itself."""


def post(tx: Transaction, account: Account, kind: str, amount: int, day: date, **fields: Any) -> Posting:
    """Add one posting to an account's ledger."""
    id = tx.new_id(Posting, "TX", 8, account.id, kind)
    about = {"id": id, "account_id": account.id, "patient_id": account.patient_id}
    return tx.add(Posting.model_validate(about | {"kind": kind, "amount": amount, "date": day} | fields))


def post_remittances(tx: Transaction, account_id: str, day: date) -> None:
    """Bring the charges and the automatic postings into line with the current claims. A clerk's postings stay."""
    account, ledger = tx.get(Account, account_id), ledger_of(tx, account_id)
    if difference := ledger.remitted.charge - ledger.total("charge"):
        post(tx, account, "charge", difference, day, author="Charge correction")
    due = dict(ledger.remitted.postings)
    for posting in ledger.postings:
        if posting.author == AUTOMATIC and not posting.payment_id and not posting.reversed:
            if due.get((posting.claim_id, posting.kind)) == posting.amount:
                del due[posting.claim_id, posting.kind]
            else:
                tx.change(posting, reversed=True)
    for (claim_id, kind), amount in due.items():
        post(tx, account, kind, amount, day, claim_id=claim_id, author=AUTOMATIC)


def own_postings(store: Store, account_id: str) -> list[Posting]:
    """List the user's write-offs and moves to the patient that are not reversed. Only these can be reversed."""
    return store.find(Posting, "date, rowid", account_id=account_id, author=store.clinic.user, reversed=False)
