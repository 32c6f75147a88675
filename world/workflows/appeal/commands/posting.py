"""Posting: entering charges, payments and adjustments in an account's ledger."""

from datetime import date
from typing import Any

from portalsim.world.store import Store, Transaction

from ..ledger import ledger_of
from ..rows import Account, Claim, Posting

AUTOMATIC = "Auto-posting"
"""The author of what the EHR posts from a remittance by itself."""


def post(tx: Transaction, account: Account, kind: str, amount: int, day: date, **fields: Any) -> Posting:
    """Add one posting to an account's ledger."""
    id = tx.new_id(Posting, "TX", 8, account.id, kind)
    about = {"id": id, "account_id": account.id, "patient_id": account.patient_id}
    return tx.add(Posting.model_validate(about | {"kind": kind, "amount": amount, "date": day} | fields))


def post_charges(tx: Transaction, account: Account, claim: Claim) -> None:
    """Enter the charge for each line of an account's first claim."""
    for line in claim.lines:
        fields = {"claim_id": "charges", "line": line.account_line, "author": "Charge entry"}
        post(tx, account, "charge", line.charge, claim.date_of(line), **fields)


def post_remittances(tx: Transaction, account_id: str, day: date) -> None:
    """Bring the charges and the automatic postings into line with the current claims. A clerk's postings stay."""
    account, ledger = tx.get(Account, account_id), ledger_of(tx, account_id)
    charged, billed = ledger.by_line("charge"), ledger.remitted.charges
    for number in sorted({*charged, *billed}):
        if difference := billed.get(number, 0) - charged[number]:
            post(tx, account, "charge", difference, day, line=number, author="Charge correction")
    due = dict(ledger.remitted.postings)
    for posting in ledger.postings:
        if posting.author == AUTOMATIC and not posting.payment_id and not posting.reversed:
            if due.get(key := (posting.claim_id, posting.line, posting.kind)) == posting.amount:
                del due[key]
            else:
                tx.change(posting, reversed=True)
    for (claim_id, number, kind), amount in due.items():
        post(tx, account, kind, amount, day, claim_id=claim_id, line=number, author=AUTOMATIC)


def own_postings(store: Store, account_id: str) -> list[Posting]:
    """List the user's write-offs and moves to the patient that are not reversed. Only these can be reversed."""
    own = {"author": store.clinic.user, "payment_id": ""}  # What was posted in a batch is reversed there.
    return store.find(Posting, "date, rowid", account_id=account_id, reversed=False, **own)
