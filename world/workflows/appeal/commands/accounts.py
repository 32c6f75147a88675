"""Commands on an account in the EHR: moving its money, recording an outcome, and setting a follow-up."""

from typing import Annotated, Literal

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Outcome
from portalsim.world.commands.work_items import OnItem
from portalsim.world.errors import Refused
from portalsim.world.fields import Copy, Decision
from portalsim.world.shared_fields import FROM_THE_PAGE
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Day, Identifier, Money, show_date, show_money
from portalsim.world.work_items import STATUS_NAMES

from ..ledger import ledger_of
from ..rows import WRITE_OFF_REASONS, Account, Posting
from .posting import own_postings, post


class _Move(OnItem):
    """The base of commands that take money off the insurance balance.

    The EHR limits the amount to that balance. Whether it is right to move it is for the clerk to judge.
    """

    amount: Annotated[Money, Copy("other", wrong=wrong.off_by_one)]

    def problems(self, store: Store) -> dict[str, str]:
        balance = ledger_of(store, store.get(Account, self.item_id).id).insurance_balance
        if self.amount <= 0:
            return {"amount": "Enter more than $0.00."}
        if balance < 0:
            return {"amount": f"The account has a credit balance of {show_money(-balance)}. Reverse a posting first."}
        return {"amount": f"The insurance balance is only {show_money(balance)}."} if self.amount > balance else {}

    def move(self, tx: Transaction, kind: str, status: str, **fields: object) -> Outcome:
        """Post the amount. If that clears the insurance balance, the account gets `status`."""
        account = tx.get(Account, self.item_id)
        post(tx, account, kind, self.amount, tx.today, author=tx.clinic.user, **fields)
        closed = {"status": status} if ledger_of(tx, account.id).insurance_balance == 0 else {}
        return self.update_item(tx, account, f"{STATUS_NAMES[status]}: {show_money(self.amount)}.", **closed)


class WriteOff(_Move):
    """Give up an amount that the payer will not pay and the patient may not be billed for."""

    verb = "write_off"
    why: Annotated[str, Decision("other", wrong=wrong.instead("bundled", "other"))]

    def problems(self, store: Store) -> dict[str, str]:
        return super().problems(store) | ({} if self.why in WRITE_OFF_REASONS else {"why": "Choose a reason."})

    def run(self, tx: Transaction) -> Outcome:
        return self.move(tx, "write-off", "written-off", reason=self.why)


class MoveToPatient(_Move):
    """Move an amount from the insurance balance to the patient's."""

    verb = "move_to_patient"

    def run(self, tx: Transaction) -> Outcome:
        ledger = ledger_of(tx, self.item_id)
        unmoved = ledger.remitted.left_to_patient - ledger.total("to-patient", by_clerk=True)
        return self.move(tx, "to-patient", "billed-patient", assigned=max(0, min(self.amount, unmoved)))


class ReversePosting(OnItem):
    """Undo one of the user's own write-offs or moves to the patient."""

    verb = "reverse_posting"
    posting_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        account, posting = tx.get(Account, self.item_id), tx.get(Posting, self.posting_id)
        if posting not in own_postings(tx, account.id):
            raise Refused("You can reverse only your own postings, and each only once.")
        tx.change(posting, reversed=True)
        reopened = {"status": "new"} if account.status in ("written-off", "billed-patient") else {}
        return self.update_item(tx, account, f"Reversed {show_money(posting.amount)}.", **reopened)


class RecordOutcome(OnItem):
    """Record what was done about an account outside the EHR, such as a dispute on the payer's portal."""

    verb = "record_outcome"
    writes = Account
    status: Literal["disputed", "corrected", "no-action"]
    reference: Identifier = ""

    def problems(self, store: Store) -> dict[str, str]:
        return {} if self.reference or self.status == "no-action" else {"reference": "Required for this outcome."}

    def run(self, tx: Transaction) -> Outcome:
        summary = f"Status set to {STATUS_NAMES[self.status]}."
        return self.update_item(
            tx, tx.get(Account, self.item_id), summary, status=self.status, reference=self.reference
        )


class SetFollowUp(OnItem):
    """Set the day on which someone should look at an account again."""

    verb = "set_follow_up"
    writes = Account
    follow_up: Day

    def problems(self, store: Store) -> dict[str, str]:
        return {"follow_up": "Must not be in the past."} if self.follow_up < store.today else {}

    def run(self, tx: Transaction) -> Outcome:
        summary = f"Follow-up set for {show_date(self.follow_up)}."
        return self.update_item(tx, tx.get(Account, self.item_id), summary, follow_up=self.follow_up)
