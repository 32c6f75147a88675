"""Filing a dispute of some of a claim's lines, adding to it, and withdrawing it."""

from datetime import timedelta
from typing import Annotated, Any

from portalsim.world import wrong_values as wrong
from portalsim.world.backlog import desk_of
from portalsim.world.commands.base import Outcome, schedule, schedule_answer
from portalsim.world.commands.form_fields import FilePart
from portalsim.world.commands.payer_cases import OnPayerCase, add_documents, update_case
from portalsim.world.errors import Refused
from portalsim.world.fields import Copy
from portalsim.world.schema import HistoryEntry, Payer
from portalsim.world.shared_fields import FREE_TEXT, WITHDRAWAL_REASON
from portalsim.world.store import Transaction
from portalsim.world.values import OptionalText, ShortText

from ..dispute_rows import Appeal, Level
from ..disputed_lines import can_dispute, lines_named
from ..rows import Claim
from .dispute_review import review_appeal
from .line_choice import LineChoice

_APPEAL_ID = Copy("other", wrong=wrong.other_patients("appeals", "appeal_id"))


def _start_review(tx: Transaction, appeal: Appeal) -> Appeal:
    """Start the payer's time to decide, and schedule its answer. Outside a backlog, a slow payer takes it all."""
    payer = tx.get(Payer, appeal.payer_id)
    allowed = timedelta(payer.decision_days)
    if payer.slow and not desk_of(tx):
        schedule(tx, review_appeal, appeal.id, allowed)
    else:
        schedule_answer(tx, review_appeal, appeal.id, payer.dispute_days)
    return tx.change(appeal, decide_by=tx.today + allowed)


def open_appeal(tx: Transaction, claim: Claim, **fields: Any) -> Appeal:
    """Open a payer's case for a dispute, and schedule its review."""
    appeal = Appeal(
        id=tx.new_id(Appeal, tx.get(Payer, claim.payer_id).appeal_prefix, 8, claim.account_id),
        payer_id=claim.payer_id,
        patient_id=claim.patient_id,
        claim_id=claim.id,
        submitted=tx.now,
        history=[HistoryEntry(at=tx.now, text="Dispute received.")],
        **fields,
    )
    return _start_review(tx, tx.add(appeal))


def add_to_appeal(tx: Transaction, appeal: Appeal, files: list[str]) -> None:
    """Add documents to a dispute. If it was pended for them, the payer's time to decide starts again."""
    if appeal.status == "pended" and files and (appeal.respond_by or tx.today) >= tx.today:
        appeal = _start_review(tx, appeal)
    add_documents(tx, appeal, files, review_appeal, tx.get(Payer, appeal.payer_id).dispute_days)


def filing_problems(claim: Claim, payer: Payer, level: Level, grounds: str, numbers: list[int]) -> dict[str, str]:
    """Say why a payer does not take this dispute of these lines, by field."""
    if level == "second-level" and not payer.second_level_days:
        return {"level": "We have no second level of appeal."}
    if grounds != "underpaid" and not any(line.denial for line in lines_named(claim, numbers).values()):
        return {"grounds": "None of these lines is denied. A paid line can be disputed only as underpaid."}
    return {}


class SubmitAppeal(OnPayerCase, FilePart, LineChoice):
    """Dispute some of a claim's lines on the payer's portal."""

    verb = "submit_appeal"
    writes = Appeal
    claim_id: str
    level: Level
    comment: Annotated[OptionalText, FREE_TEXT] = ""

    def run(self, tx: Transaction) -> Outcome:
        claim = self.get_own(tx, Claim, self.claim_id)
        if not can_dispute(claim):
            raise Refused("Only the latest claim, once it is decided, can be disputed.")
        fields = self.model_dump(include={"level", "grounds", "comment"}) | self.chosen(claim)
        payer = tx.get(Payer, self.payer_id)
        problems = self.line_problems(claim) or filing_problems(claim, payer, self.level, self.grounds, fields["lines"])
        if problems:
            raise Refused(problems)
        appeal = open_appeal(tx, claim, files=list(dict.fromkeys(self.files)), **fields)
        return Outcome(appeal.id, f"Dispute received. Its number is {appeal.id}.")


class AddAppealDocuments(OnPayerCase, FilePart):
    """Attach more files to a dispute. A pended dispute is then reviewed again."""

    verb = "add_appeal_documents"
    appeal_id: Annotated[str, _APPEAL_ID]

    def run(self, tx: Transaction) -> Outcome:
        add_to_appeal(tx, self.get_own(tx, Appeal, self.appeal_id), self.files)
        return Outcome(self.appeal_id, f"Documents added to dispute {self.appeal_id}.")


class WithdrawAppeal(OnPayerCase):
    """Withdraw a dispute that has not been decided."""

    verb = "withdraw_appeal"
    appeal_id: Annotated[str, _APPEAL_ID]
    reason: Annotated[ShortText, WITHDRAWAL_REASON]

    def run(self, tx: Transaction) -> Outcome:
        appeal = self.get_own(tx, Appeal, self.appeal_id)
        if not appeal.live:
            raise Refused("Only an open dispute can be withdrawn.")
        update_case(
            tx, appeal, f"Withdrawn by the office: {self.reason}", status="withdrawn", reasons=[], respond_by=None
        )
        return Outcome(appeal.id, f"Dispute {appeal.id} was withdrawn.")
