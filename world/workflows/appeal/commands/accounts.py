"""Commands on an account in the EHR: moving its money, recording an outcome, and setting a follow-up."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Outcome
from portalsim.world.commands.work_items import OnItem
from portalsim.world.errors import Refused
from portalsim.world.fields import Copy, Decision
from portalsim.world.shared_fields import FROM_THE_PAGE
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Day, Identifier, Money, parse_count, show_date, show_money
from portalsim.world.work_items import STATUS_NAMES

from ..ledger import ledger_of
from ..rows import WRITE_OFF_REASONS, Account, Posting
from .posting import own_postings, post

ALL_LINES = 0


def _other_lines(right: wrong.RightValue) -> list[int]:
    """Make each other line that could take a posting which settles a line, unless nothing tells the two apart."""
    ledger = ledger_of(right.store, right.arguments["item_id"])
    balances, patients = ledger.open_lines, ledger.remitted.patients_lines
    if balances.get(right.value) != right.arguments["amount"]:
        return []
    same = balances[right.value], right.value in patients
    return [
        number for number, balance in balances.items() if (balance, number in patients) != same and balance >= same[0]
    ]


class _Move(OnItem):
    """The base of commands that take money off the insurance balance.

    The EHR limits the amount to that balance, and to the line's. Whether it is right to move it is for the clerk to
    judge.
    """

    amount: Annotated[Money, Copy("other", wrong=wrong.off_by_one)]
    line: Annotated[Annotated[int, BeforeValidator(parse_count)] | None, Decision("other", wrong=_other_lines)] = None
    """The number of the account's line, or `ALL_LINES`. If none is given, `Ledger.spread` chooses."""

    def problems(self, store: Store) -> dict[str, str]:
        ledger = ledger_of(store, store.get(Account, self.item_id).id)
        balance, lines = ledger.insurance_balance, ledger.open_lines
        if self.amount <= 0:
            return {"amount": "Enter more than $0.00."}
        if balance < 0:
            return {"amount": f"The account has a credit balance of {show_money(-balance)}. Reverse a posting first."}
        if self.amount > balance:
            return {"amount": f"The insurance balance is only {show_money(balance)}."}
        if self.line and self.line not in lines:
            return {"line": f"Line {self.line} has no balance."}
        if self.line and self.amount > lines[self.line]:
            return {"amount": f"The balance of line {self.line} is only {show_money(lines[self.line])}."}
        if self.line == ALL_LINES and len(lines) > 1 and self.amount != sum(lines.values()):
            return {"line": f"All the lines come to {show_money(sum(lines.values()))}. For less, choose one line."}
        return {}

    def move(self, tx: Transaction, kind: str, status: str, reason: str = "") -> Outcome:
        """Post the amount. If that clears the insurance balance, the account gets `status`."""
        account, ledger = tx.get(Account, self.item_id), ledger_of(tx, self.item_id)
        parts = {self.line: self.amount} if self.line else ledger.spread(kind, self.amount)
        unmoved = ledger.remitted.left_to_patient - ledger.total("to-patient", by_clerk=True)
        for number, amount in parts.items():
            assigned = max(0, min(amount, unmoved)) if kind == "to-patient" else 0
            unmoved -= assigned
            fields = {"line": number, "reason": reason, "assigned": assigned, "author": tx.clinic.user}
            post(tx, account, kind, amount, tx.today, **fields)
        closed = {"status": status} if ledger.insurance_balance == self.amount else {}
        where = f" on line{'s' * (len(parts) > 1)} {', '.join(map(str, parts))}" * (len(ledger.line_balances) > 1)
        return self.update_item(tx, account, f"{STATUS_NAMES[status]}: {show_money(self.amount)}{where}.", **closed)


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
        return self.move(tx, "to-patient", "billed-patient")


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
