"""Disputing a claim. The payer decides on the evidence that it was sent, and on nothing that the office asserts."""

from datetime import date, timedelta
from typing import Annotated, Any, NotRequired, TypedDict

from portalsim.world import policy as rules
from portalsim.world import sides
from portalsim.world import wrong_values as wrong
from portalsim.world.attachments import usable_documents
from portalsim.world.commands.base import Outcome, job, schedule_answer
from portalsim.world.commands.form_fields import FilePart
from portalsim.world.commands.payer_cases import OnPayerCase, add_documents, update_case, write_letter
from portalsim.world.errors import Refused
from portalsim.world.fields import Copy
from portalsim.world.phone.facts import call_us, phone_fact
from portalsim.world.schema import Block, Document, HistoryEntry, Member, Payer, Plan, Policy, RequiredDocument
from portalsim.world.shared_fields import FREE_TEXT, WITHDRAWAL_REASON
from portalsim.world.store import Store, Transaction
from portalsim.world.values import OptionalText, ShortText, show_date

from .. import letters
from ..dispute_rows import Appeal, AppealStatus, Grounds, Level
from ..ledger import dispute_deadline
from ..rows import Claim, ClaimLine, ReasonCode
from .adjudication import another_payer_is_first, approval_for, pay, remit

_PRECEDENCE: tuple[AppealStatus, ...] = ("pended", "overturned", "upheld")
"""A dispute takes the first of these outcomes that any of its lines has."""
_APPEAL_ID = Copy("other", wrong=wrong.other_patients("appeals", "appeal_id"))
_LETTERS = {
    "overturned": ("Denial overturned", "We reviewed your dispute, and have reprocessed the claim for payment."),
    "upheld": ("Denial upheld", "We reviewed your dispute, and our decision stands."),
    "pended": ("Request for information", "We cannot decide your dispute until we receive more information."),
    "late": ("Dispute dismissed as late", "We did not review your dispute."),
    "duplicate": ("Dispute closed as a duplicate", "We did not review your dispute."),
}


class _DecisionFields(TypedDict):
    """The fields of an `Appeal` that a payer's decision sets."""

    status: AppealStatus
    reasons: list[str]
    respond_by: NotRequired[date | None]
    asked_for_more: NotRequired[bool]


def can_dispute(claim: Claim) -> bool:
    """Whether a claim is current and has a denied line."""
    return claim.current and bool(claim.denials)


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
    schedule_answer(tx, review_appeal, appeal.id, tx.get(Payer, claim.payer_id).dispute_days)
    return tx.add(appeal)


class SubmitAppeal(OnPayerCase, FilePart):
    """Dispute a denied claim on the payer's portal, as a reconsideration or an appeal."""

    verb = "submit_appeal"
    writes = Appeal
    claim_id: str
    level: Level
    grounds: Grounds
    comment: Annotated[OptionalText, FREE_TEXT] = ""

    def run(self, tx: Transaction) -> Outcome:
        claim = self.get_own(tx, Claim, self.claim_id)
        if not can_dispute(claim):
            raise Refused("Only the latest claim, with a denied line, can be disputed.")
        fields = self.model_dump(include={"level", "grounds", "comment"})
        appeal = open_appeal(tx, claim, files=list(dict.fromkeys(self.files)), **fields)
        return Outcome(appeal.id, f"Dispute received. Its number is {appeal.id}.")


class AddAppealDocuments(OnPayerCase, FilePart):
    """Attach more files to a dispute. A pended dispute is then reviewed again."""

    verb = "add_appeal_documents"
    appeal_id: Annotated[str, _APPEAL_ID]

    def run(self, tx: Transaction) -> Outcome:
        days = tx.get(Payer, self.payer_id).dispute_days
        add_documents(tx, self.get_own(tx, Appeal, self.appeal_id), self.files, review_appeal, days)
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


def _decide_line(
    store: Store, appeal: Appeal, claim: Claim, line: ClaimLine, sent: list[Document]
) -> tuple[str, list[str]]:
    """Return the outcome of a dispute for one denied line, and the reasons for it."""
    assert line.denial is not None
    sent = sides.without_other_side(sent, sides.of_line(line))
    code = store.get(ReasonCode, line.denial.reason)
    policy = rules.policy_on(store, claim.payer_id, line.code, claim.date)
    if code.clinical != (appeal.level == "appeal") and not _follows_upheld_reconsideration(store, appeal):
        return "upheld", [f"Dispute reason {code.id} with {'an appeal' if code.clinical else 'a reconsideration'}."]
    requirements, answers = [RequiredDocument(kind=kind) for kind in code.proof], dict[str, bool | float]()
    if code.clinical and policy:
        requirements, answers = (
            requirements + policy.listed,
            rules.answers_from(policy, [d for d in sent if d.date <= claim.date]),
        )
    if code.id == "252" and line.code.startswith("99"):  # A visit is shown only by the note of that day.
        requirements = [required.model_copy(update={"within_days": 0}) for required in requirements]
    if code.id in ("197", "198"):
        case = approval_for(store, claim, line.code)
        if case is None or line.units > (case.approved_units or 0):
            return "upheld", ["We issued no authorization that covers this service on this date."]
        if case.number != claim.auth_number:
            return "upheld", ["The claim does not carry the authorization number. Send a corrected claim."]
    if code.id == "27" and not store.get(Member, claim.member_id).covered_on(claim.date):
        return "upheld", ["The member had no coverage on the date of service."]
    if not requirements and code.id != "27":
        return "upheld", [f"The claim was processed as billed. Reason {code.id} is not one that a dispute can change."]
    if missing := rules.missing_documents(
        requirements + [RequiredDocument(kind=kind) for kind in line.asks], sent, answers, claim.date
    ):
        told = [each for each in missing if each in requirements or not phone_fact(store, "pend", claim.member_id)]
        reasons = [f"Send: {_describe(store, policy, required)}." for required in told]
        return "pended", reasons + [f"Our reviewer needs more. {call_us(store, claim.payer_id)}"] * (told != missing)
    if code.id == "242" and not any(each.facts.get("emergency") and each.date == claim.date for each in sent):
        return "upheld", ["The records do not show that this service was emergency care."]
    if code.id in ("22", "109") and another_payer_is_first(claim, sent):
        return "upheld", ["The records show that this claim goes to another payer."]
    if code.id == "29" and not any(document.facts.get("accepted") for document in sent):
        return "upheld", ["The report does not show that we accepted a claim in time."]
    if code.clinical and policy and (unmet := rules.unmet_criteria(policy, answers)):
        return "upheld", [f"Not shown before the service: {rules.describe_criterion(policy, each)}." for each in unmet]
    return "overturned", []


def further_wanted_for_dispute(store: Store, appeal: Appeal) -> list[str]:
    """Describe each document that no rule lists, and that a dispute's reviewer still wants."""
    claim, sent = store.get(Claim, appeal.claim_id), usable_documents(store, appeal.patient_id, appeal.files)
    wanted = []
    for line in claim.lines:
        asked = [RequiredDocument(kind=kind) for kind in line.asks]
        missing = rules.missing_documents(asked, sides.without_other_side(sent, sides.of_line(line)), {}, claim.date)
        wanted += [_describe(store, None, each) for each in missing]
    return list(dict.fromkeys(wanted))


def _describe(store: Store, policy: Policy | None, required: RequiredDocument) -> str:
    return rules.describe_required_document(store, policy, required) + (
        ", for the date of service" if required.within_days == 0 else ""
    )


def _follows_upheld_reconsideration(store: Store, appeal: Appeal) -> bool:
    """Whether this is an appeal that follows an upheld reconsideration, which is always allowed."""
    earlier = store.find(Appeal, claim_id=appeal.claim_id, level="reconsideration", status="upheld")
    return appeal.level == "appeal" and bool(earlier)


def _letter_objections(store: Store, claim: Claim, sent: list[Document]) -> list[str]:
    """Ask for a corrected letter if its fields disagree with the claim, or with the records that came with it."""
    if not (written := letters.letters_among(store, sent)):
        return []
    letter = letters.as_amended(written)
    mistakes = [
        *letters.heading_mistakes(store, claim, letter),
        *letters.statement_mistakes(store, claim, letter, sent, skip=letters.citing_unsent(store, letter, sent)),
    ]
    return [f"Send a corrected letter. Check its {each.field}." for each in mistakes]


def _decide(tx: Transaction, appeal: Appeal, claim: Claim) -> _DecisionFields:
    deadline = dispute_deadline(tx, claim)
    if deadline and appeal.submitted.date() > deadline:
        return {"status": "late", "reasons": [f"The time to dispute this claim ended on {show_date(deadline)}."]}
    for other in tx.find(Appeal, claim_id=claim.id):
        if other.id != appeal.id and other.live and other.submitted <= appeal.submitted:
            return {"status": "duplicate", "reasons": [f"Dispute {other.id} is already open on this claim."]}
    if not can_dispute(claim):
        return {"status": "duplicate", "reasons": ["The claim has since been paid or replaced."]}
    if wrong := letters.grounds_mistakes(tx, claim, appeal):
        reason = f"The grounds {wrong[0].given} do not answer our denial. You may file again."
        return {"status": "upheld", "reasons": [reason]}
    sent = usable_documents(tx, claim.patient_id, appeal.files)
    outcomes = {n: _decide_line(tx, appeal, claim, line, sent) for n, line in enumerate(claim.lines) if line.denial}
    status = next(each for each in _PRECEDENCE if each in [outcome for outcome, _ in outcomes.values()])
    reasons = list(dict.fromkeys(reason for _, reasons in outcomes.values() for reason in reasons))
    if status != "upheld" and (objections := _letter_objections(tx, claim, sent)):
        status, reasons = "pended", reasons + objections
    if status == "overturned":
        share = tx.get(Plan, tx.get(Member, claim.member_id).plan_id).coinsurance
        won = {n for n, (outcome, _) in outcomes.items() if outcome == status}
        remit(tx, claim, [pay(line, share) if n in won else line for n, line in enumerate(claim.lines)], tx.today)
    respond_by = tx.today + timedelta(tx.get(Payer, claim.payer_id).pend_days) if status == "pended" else None
    asked = {kind for line in claim.lines for kind in line.asks} - {each.kind for each in sent}
    more = appeal.asked_for_more or (status == "pended" and bool(asked))
    return {"status": status, "reasons": reasons, "respond_by": respond_by, "asked_for_more": more}


@job
def review_appeal(tx: Transaction, appeal_id: str) -> None:
    """Decide a dispute that is in review, and send the letter."""
    appeal = tx.get(Appeal, appeal_id)
    if appeal.status != "in-review":
        return
    claim = tx.get(Claim, appeal.claim_id)
    decision = _decide(tx, appeal, claim)
    title, opening = _LETTERS[decision["status"]]
    facts = [["Dispute number", appeal.id], ["Claim number", claim.id], ["Date of service", show_date(claim.date)]]
    facts += [["Respond by", show_date(decision["respond_by"])]] if decision.get("respond_by") else []
    body = [Block(kind="text", text=opening), Block(kind="fields", rows=facts)]
    letter = write_letter(tx, tx.get(Member, claim.member_id), appeal.id, title, body, decision["reasons"])
    update_case(tx, appeal, f"{title}.", letters=[*appeal.letters, letter.id], **decision)
