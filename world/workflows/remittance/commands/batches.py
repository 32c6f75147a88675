"""Commands on a batch in the EHR: posting to accounts, refunding, reversing an entry, and closing it."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Input, Outcome
from portalsim.world.commands.work_items import OnItem
from portalsim.world.errors import NotFound, Refused
from portalsim.world.fields import Decision
from portalsim.world.schema import Patient
from portalsim.world.shared_fields import FROM_THE_PAGE
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Identifier, Money, show_money

from ...appeal.commands.posting import post
from ...appeal.ledger import claims_of, ledger_of
from ...appeal.rows import Account, Claim, Posting
from ..balance import balance_of
from ..rows import ENTRY_KINDS, Batch, Entry, LineAmounts, PostedClaim, Recoupment, Refund, RefundRecipient

_POSTING_KINDS = {"paid": "payment", "contractual": "contractual", "patient_share": "to-patient"}
_MORE_THAN_NOTHING = {"amount": "Enter more than $0.00."}


def find_claim(store: Store, batch: Batch, number: str) -> Claim | None:
    """Return the claim with this number, or the newest of the account with it, if it went to the batch's payer."""
    named = store.get_or_none(Claim, number)
    sent = [each for each in claims_of(store, named.account_id if named else number) if each.payer_id == batch.payer_id]
    return next((each for each in reversed(sent) if named in (None, each)), None)


def _other_account(right: wrong.RightValue) -> Iterator[wrong.OtherPatient]:
    """Make the number of another patient's paid claim with the same payer."""
    payer_id = right.store.get(Batch, right.arguments["item_id"]).payer_id
    if claim := right.other_patients_row("claims", payer_id=payer_id, status="paid", channel="ehr"):
        yield wrong.OtherPatient({"number": claim["id"]})


class _OnAccount(OnItem):
    """The base of commands that make an entry in a batch, for the account that `number` names."""

    number: Annotated[Identifier, Decision("other", wrong=_other_account)]
    """A claim's number, or an account's."""

    def claim(self, store: Store) -> Claim:
        claim = find_claim(store, store.get(Batch, self.item_id), self.number)
        if claim is None:
            raise Refused({"number": "No claim or account that was billed to this payer has this number."})
        return claim

    def post(self, tx: Transaction, kind: str, amount: int, **fields: Any) -> str:
        """Add a line to the account's ledger, and return its id."""
        claim = self.claim(tx)
        fields |= {"claim_id": claim.id, "payment_id": tx.get(Batch, self.item_id).payment_id}
        return post(tx, tx.get(Account, claim.account_id), kind, amount, tx.today, author=tx.clinic.user, **fields).id

    def enter(self, tx: Transaction, kind: type[Entry], done: str, **fields: Any) -> Outcome:
        """Add the entry to the batch. `done` starts the sentence that tells of it."""
        claim = self.claim(tx)
        about = {"batch_id": self.item_id, "patient_id": claim.patient_id, "account_id": claim.account_id}
        tx.add(kind.model_validate({"id": tx.new_id(kind, "EN", 8, kind.table, claim.id), **about, **fields}))
        summary = f"{done} account {claim.account_id} of {tx.get(Patient, claim.patient_id).name}."
        return self.update_item(tx, self.item(tx), summary)


def _require_open(store: Store, batch_id: str) -> None:
    if store.get(Batch, batch_id).status == "balanced":
        raise Refused('This batch is closed. To change what is posted in it, use "Reset to New" first.')


class AmountsInput(Input):
    """One line's amounts, as they are typed. A blank is 0."""

    paid: Money = 0
    contractual: Money = 0
    patient_share: Money = 0


def _other_amounts(right: wrong.RightValue) -> Iterator[list[Any]]:
    """Make amounts with one of a line's parts left out or moved to another, or with the lines in reverse."""
    rows = [each or LineAmounts().model_dump() for each in right.value]
    for number, row in enumerate(rows):
        changes = [{name: row[name] - 1} for name in _POSTING_KINDS if row[name]]
        changes.append({"contractual": row["patient_share"], "patient_share": row["contractual"]})
        changes += [] if row["contractual"] else [{"contractual": 1}]
        yield from ([*rows[:number], row | each, *rows[number + 1 :]] for each in changes)
    yield rows[::-1]


class PostClaim(_OnAccount):
    """Post one claim of a remittance, line by line. The EHR does not compare the amounts with the remittance."""

    verb = "post_claim"
    amounts: Annotated[list[AmountsInput | None], Decision("other", wrong=_other_amounts)] = Field(
        default=[], max_length=50
    )

    def _by_line(self, claim: Claim) -> list[LineAmounts]:
        typed = [LineAmounts(**dict(each or AmountsInput())) for each in self.amounts]
        return typed + [LineAmounts()] * (len(claim.lines) - len(typed))

    def problems(self, store: Store) -> dict[str, str]:
        _require_open(store, self.item_id)
        claim = self.claim(store)
        if balance_of(store, self.item_id).has_claim(claim.id):
            return {"": "This claim is already posted in this batch."}
        totals = [each.paid + each.contractual + each.patient_share for each in self._by_line(claim)]
        if not any(totals) or len(totals) > len(claim.lines):
            return {"": "Enter the amounts of at least one of the claim's lines."}
        return {
            f"amounts.{number}.paid": f"These add up to more than the {show_money(line.charge)} billed."
            for number, (line, total) in enumerate(zip(claim.lines, totals, strict=True))
            if total > line.charge
        }

    def run(self, tx: Transaction) -> Outcome:
        claim = self.claim(tx)
        amounts = self._by_line(claim)
        postings = [
            self.post(tx, kind, amount, line=line.account_line)
            for line, typed in zip(claim.lines, amounts, strict=True)
            for name, kind in _POSTING_KINDS.items()
            if (amount := getattr(typed, name))
        ]
        done = f"Posted a payment of {show_money(sum(each.paid for each in amounts))} to"
        return self.enter(tx, PostedClaim, done, claim_id=claim.id, amounts=amounts, postings=postings)


class PostRecoupment(_OnAccount):
    """Post what the payer kept back from this payment to the account that it says it overpaid."""

    verb = "post_recoupment"
    writes = Recoupment
    amount: Money

    def problems(self, store: Store) -> dict[str, str]:
        _require_open(store, self.item_id)
        paid = ledger_of(store, self.claim(store).account_id).total("payment")
        if self.amount > paid:
            return {"amount": f"Payers have paid only {show_money(paid)} on this account."}
        return {} if self.amount > 0 else _MORE_THAN_NOTHING

    def run(self, tx: Transaction) -> Outcome:
        postings, done = [self.post(tx, "recoupment", self.amount)], f"Recouped {show_money(self.amount)} from"
        return self.enter(tx, Recoupment, done, amount=self.amount, postings=postings)


class IssueRefund(_OnAccount):
    """Send money back to the payer or to the guarantor. Neither can get more than they paid."""

    verb = "refund"
    writes = Refund
    to: RefundRecipient
    amount: Money

    def problems(self, store: Store) -> dict[str, str]:
        ledger = ledger_of(store, self.claim(store).account_id)
        came, went = ("payment", "refund") if self.to == "payer" else ("patient-payment", "patient-refund")
        if self.amount > (held := ledger.total(came) - ledger.total(went)):
            return {"amount": f"This account holds only {show_money(held)} from the {self.to}."}
        return {} if self.amount > 0 else _MORE_THAN_NOTHING

    def run(self, tx: Transaction) -> Outcome:
        postings = [self.post(tx, "refund" if self.to == "payer" else "patient-refund", self.amount)]
        done = f"Refunded {show_money(self.amount)} to the {self.to}, from"
        return self.enter(tx, Refund, done, to=self.to, amount=self.amount, postings=postings)


class PostInterest(OnItem):
    """Set the interest that came with a payment. It belongs to no account."""

    verb = "post_interest"
    writes = Batch
    interest: Money

    def run(self, tx: Transaction) -> Outcome:
        _require_open(tx, self.item_id)
        summary = f"Interest set to {show_money(self.interest)}."
        return self.update_item(tx, self.item(tx), summary, interest=self.interest)


class ReverseEntry(OnItem):
    """Undo an entry of a batch, with the lines that it made in a ledger."""

    verb = "reverse_entry"
    entry_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        standing = (each for kind in ENTRY_KINDS for each in tx.find(kind, batch_id=self.item_id, status="posted"))
        entry = next((each for each in standing if each.id == self.entry_id), None)
        if entry is None:
            raise NotFound(f"This batch has no entry {self.entry_id!r} to reverse.")
        if not isinstance(entry, Refund):
            _require_open(tx, self.item_id)
        for id in tx.change(entry, status="reversed").postings:
            tx.change(tx.get(Posting, id), reversed=True)
        return self.update_item(tx, self.item(tx), f"Reversed an entry on account {entry.account_id}.")


class CloseBatch(OnItem):
    """Close a batch in which exactly the deposit is posted."""

    verb = "close_batch"

    def run(self, tx: Transaction) -> Outcome:
        _require_open(tx, self.item_id)
        if left := balance_of(tx, self.item_id).left:
            how = "less" if left > 0 else "more"
            raise Refused(f"The batch does not balance: {show_money(abs(left))} {how} is posted than was deposited.")
        return self.update_item(tx, self.item(tx), "Batch closed, and balanced.", status="balanced")


class NoteOnBatch(OnItem):
    """Write a note on a batch. It is in no patient's chart."""

    verb = "note_on_batch"

    def problems(self, store: Store) -> dict[str, str]:
        return {} if self.note else {"note": "Required."}

    def run(self, tx: Transaction) -> Outcome:
        return self.update_item(tx, tx.get(Batch, self.item_id), "Note saved.")
