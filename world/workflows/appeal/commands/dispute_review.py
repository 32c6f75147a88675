"""A payer's review of a dispute. It decides each line on its contract and the evidence sent, and on no assertion."""

from datetime import date, timedelta
from typing import Literal, NamedTuple, NotRequired, TypedDict

from portalsim.world import policy as rules
from portalsim.world import sides
from portalsim.world.attachments import usable_documents
from portalsim.world.commands.base import job
from portalsim.world.commands.fax_inbox import receive
from portalsim.world.commands.payer_cases import update_case, write_letter
from portalsim.world.phone.facts import call_us, phone_fact
from portalsim.world.schema import Block, Document, Member, Payer, Policy, RequiredDocument
from portalsim.world.store import Store, Transaction
from portalsim.world.values import show_date, show_money

from .. import coverage_review, letters
from ..approvals import approval_for, exceeds_approval
from ..dispute_rows import LEVELS, Appeal, AppealStatus
from ..disputed_lines import contract_amounts, disputes_of, evidence_day, is_underpaid, lines_named, show_lines
from ..ledger import dispute_deadline
from ..pricing import pay_lines
from ..rows import Claim, ClaimLine, ReasonCode
from .adjudication import another_payer_is_first, remit

_PRECEDENCE: tuple[AppealStatus, ...] = ("pended", "overturned", "upheld")
"""A dispute takes the first of these outcomes that any of its lines has."""
_LETTERS = {
    "overturned": ("{} overturned", "We reviewed your dispute, and have reprocessed the claim for payment."),
    "upheld": ("{} upheld", "We reviewed your dispute, and our decision stands."),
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
    upheld: NotRequired[list[int]]
    second_level_by: NotRequired[date | None]
    final: NotRequired[bool]


class _LineOutcome(NamedTuple):
    """A dispute's outcome for one line."""

    status: Literal["pended", "overturned", "upheld"]
    reasons: list[str]
    reviewed: bool = True
    """False if the line came in the wrong kind of dispute, so that its merits were not looked at."""


def _upheld(reason: str, reviewed: bool = True) -> _LineOutcome:
    return _LineOutcome("upheld", [reason], reviewed)


def _earlier(store: Store, appeal: Appeal, claim: Claim) -> list[Appeal]:
    """List the disputes of any of the same lines that were filed before this one."""
    disputes = disputes_of(store, claim, list(lines_named(claim, appeal.lines)))
    return disputes[: [each.id for each in disputes].index(appeal.id)]


def _takes_level(store: Store, appeal: Appeal, claim: Claim, clinical: bool) -> bool:
    """Whether the dispute is of the type that its line needs. An appeal may follow any upheld reconsideration."""
    if appeal.level == "reconsideration":
        return not clinical
    upheld = (each for each in _earlier(store, appeal, claim) if each.status == "upheld" or each.upheld)
    return clinical or appeal.level == "second-level" or any(each.level == "reconsideration" for each in upheld)


def _decide_paid_line(store: Store, appeal: Appeal, claim: Claim, line: ClaimLine) -> _LineOutcome:
    """Decide a line that was paid, from the contract alone."""
    if appeal.grounds != "underpaid":
        return _upheld("It was paid. A paid line can be disputed only as underpaid.", reviewed=False)
    if not _takes_level(store, appeal, claim, clinical=False):
        return _upheld("Dispute an underpayment with a reconsideration.", reviewed=False)
    if line.secondary:
        return _upheld("We paid after another plan, so our rates do not apply.")
    if not is_underpaid(store, claim, line):
        return _upheld(f"We allowed {show_money(line.allowed)}, and the contract allows no more.")
    return _LineOutcome("overturned", [])


def _asked_for(appeal: Appeal, line: ClaimLine) -> list[RequiredDocument]:
    """List what a reviewer wants beyond the rules. At the second level, the payer has that from the first."""
    return [RequiredDocument(kind=kind) for kind in line.asks if appeal.level != "second-level"]


def _decide_denied_line(
    store: Store, appeal: Appeal, claim: Claim, line: ClaimLine, sent: list[Document]
) -> _LineOutcome:
    """Decide a line that was denied, on the records that were sent."""
    assert line.denial is not None
    sent, day = sides.without_other_side(sent, sides.of_line(line)), evidence_day(claim, line)
    code, served = store.get(ReasonCode, line.denial.reason), claim.date_of(line)
    policy = rules.policy_on(store, claim.payer_id, line.code, served)
    if appeal.grounds == "underpaid":
        return _upheld("It was denied, and not underpaid. Dispute it on its own grounds.", reviewed=False)
    if not _takes_level(store, appeal, claim, code.clinical):
        wanted = "an appeal" if code.clinical else "a reconsideration"
        return _upheld(f"Dispute reason {code.id} with {wanted}.", reviewed=False)
    requirements, answers = [RequiredDocument(kind=kind) for kind in code.proof], dict[str, bool | float]()
    if (on_file := coverage_review.objections(store, claim, line)) is not None:
        if on_file:
            return _upheld(on_file[0])
        requirements = []
    if code.clinical and policy:
        requirements += policy.listed
        answers = rules.answers_from(policy, [each for each in sent if each.date <= day])
    if code.id == "252" and line.code.startswith("99"):  # A visit is shown only by the note of that day.
        requirements = [required.model_copy(update={"within_days": 0}) for required in requirements]
    if code.id in ("197", "198"):
        case = approval_for(store, claim, line)
        if case is None or exceeds_approval(case, claim, line):
            return _upheld("We issued no authorization that covers this service on this date.")
        if case.number != claim.auth_number:
            return _upheld("The claim does not carry the authorization number. Send a corrected claim.")
    if code.id == "27" and not store.get(Member, claim.member_id).covered_on(served):
        return _upheld("The member had no coverage on the date of service.")
    if not requirements and on_file is None and code.id != "27":
        return _upheld(f"The claim was processed as billed. Reason {code.id} is not one that a dispute can change.")
    if missing := rules.missing_documents(requirements + _asked_for(appeal, line), sent, answers, day):
        told = [each for each in missing if each in requirements or not phone_fact(store, "pend", claim.member_id)]
        reasons = [f"Send: {_describe(store, policy, required)}." for required in told]
        reasons += [f"Our reviewer needs more. {call_us(store, claim.payer_id)}"] * (told != missing)
        return _LineOutcome("pended", reasons)
    if code.id == "242" and not any(each.facts.get("emergency") and served <= each.date <= day for each in sent):
        return _upheld("The records do not show that this service was emergency care.")
    if code.id in ("22", "109") and another_payer_is_first(served, sent):
        return _upheld("The records show that this claim goes to another payer.")
    if code.id == "29" and not any(document.facts.get("accepted") for document in sent):
        return _upheld("The report does not show that we accepted a claim in time.")
    if code.clinical and policy and (unmet := rules.unmet_criteria(policy, answers)):
        reasons = [f"Not shown before the service: {rules.describe_criterion(policy, each)}." for each in unmet]
        return _LineOutcome("upheld", reasons)
    return _LineOutcome("overturned", [])


def further_wanted_for_dispute(store: Store, appeal: Appeal) -> list[str]:
    """Describe each document that no rule lists, and that a dispute's reviewer still wants."""
    claim, sent = store.get(Claim, appeal.claim_id), usable_documents(store, appeal.patient_id, appeal.files)
    wanted = []
    for line in lines_named(claim, appeal.lines).values():
        same_side = sides.without_other_side(sent, sides.of_line(line))
        missing = rules.missing_documents(_asked_for(appeal, line), same_side, {}, evidence_day(claim, line))
        wanted += [_describe(store, None, each) for each in missing]
    return list(dict.fromkeys(wanted))


def _describe(store: Store, policy: Policy | None, required: RequiredDocument) -> str:
    return rules.describe_required_document(store, policy, required) + (
        ", for the date of service" if required.within_days == 0 else ""
    )


def _letter_objections(store: Store, appeal: Appeal, claim: Claim, sent: list[Document]) -> list[str]:
    """Ask for a corrected letter if its fields disagree with the dispute, or with the records that came with it."""
    if not (written := letters.letters_among(store, sent)):
        return []
    letter = letters.as_amended(written)
    mistakes = [
        *letters.heading_mistakes(store, claim, letter, appeal),
        *letters.statement_mistakes(store, claim, letter, sent, skip=letters.citing_unsent(store, letter, sent)),
    ]
    return [f"Send a corrected letter. Check its {each.field}." for each in mistakes]


def _first_appeal(store: Store, appeal: Appeal, claim: Claim) -> Appeal | None:
    """Return the upheld appeal that offered a second level for all of this dispute's lines, if there is one."""
    offers = (each for each in reversed(_earlier(store, appeal, claim)) if each.second_level_by)
    return next((each for each in offers if set(appeal.lines) <= set(each.upheld)), None)


def _repeat(store: Store, appeal: Appeal, claim: Claim) -> str:
    """Say why a dispute only repeats an earlier one, or return ""."""
    for other in reversed(_earlier(store, appeal, claim)):
        same = set(appeal.lines) & set(other.upheld)
        if other.live:
            return f"Dispute {other.id} is already open on this claim."
        if same and other.final:
            return f"Our decision on second-level appeal {other.id} is final."
        if same and other.second_level_by and appeal.level != "second-level":
            return f"We decided this in appeal {other.id}. Only a second-level appeal can follow that."
        if other.status == "overturned" and set(appeal.lines) <= set(other.lines) - set(other.upheld):
            return "The claim has since been paid or replaced."
    is_denied = any(line.denial for line in lines_named(claim, appeal.lines).values())
    stands = claim.current and (is_denied or appeal.grounds == "underpaid")
    return "" if stands else "The claim has since been paid or replaced."


def _turned_away(store: Store, appeal: Appeal, claim: Claim) -> _DecisionFields | None:
    """Return the decision on a dispute that is not reviewed: it is late, a repeat, or wrongly filled in."""
    first = _first_appeal(store, appeal, claim) if appeal.level == "second-level" else None
    if appeal.level == "second-level" and first is None and not _repeat(store, appeal, claim):
        reason = "A second level is only for lines that we upheld on appeal. You may file again."
        return {"status": "upheld", "reasons": [reason]}
    deadline = first.second_level_by if first else dispute_deadline(store, claim)
    if deadline and appeal.submitted.date() > deadline:
        what = "for a second-level appeal" if first else "to dispute this claim"
        return {"status": "late", "reasons": [f"The time {what} ended on {show_date(deadline)}."]}
    if repeat := _repeat(store, appeal, claim):
        return {"status": "duplicate", "reasons": [repeat]}
    if wrong := letters.grounds_mistakes(store, claim, appeal):
        reason = f"The grounds {wrong[0].given} do not answer our denial. You may file again."
        return {"status": "upheld", "reasons": [reason]}
    due = contract_amounts(store, claim, appeal.lines)
    short = [number for number in due if is_underpaid(store, claim, claim.lines[number - 1])]
    if misstated := [number for number in short if appeal.amounts.get(number, due[number]) != due[number]]:
        reason = f"The amount that you give for {show_lines(misstated)} is not the contract's. You may file again."
        return {"status": "upheld", "reasons": [reason]}
    return None


def _decide_lines(store: Store, appeal: Appeal, claim: Claim, sent: list[Document]) -> dict[int, _LineOutcome]:
    """Decide each of a dispute's lines, by number. A second-level appeal must bring a record that the first lacked."""
    lines = lines_named(claim, appeal.lines)
    if first := _first_appeal(store, appeal, claim):
        had = usable_documents(store, first.patient_id, first.files)
        is_new = any(each not in had and each.kind != "appeal-letter" for each in sent)
        if not is_new:
            return dict.fromkeys(lines, _upheld(f"You sent no record that we did not have in appeal {first.id}."))
    return {
        number: _decide_denied_line(store, appeal, claim, line, sent)
        if line.denial
        else _decide_paid_line(store, appeal, claim, line)
        for number, line in lines.items()
    }


def _reasons_by_line(claim: Claim, outcomes: dict[int, _LineOutcome]) -> list[str]:
    """List each reason once. On a claim of several lines, a reason for upholding names the lines that it is for."""
    numbers: dict[str, list[int]] = {}
    for number, outcome in outcomes.items():
        for reason in outcome.reasons:
            numbers.setdefault(reason, []).extend([number] * (outcome.status == "upheld" and len(claim.lines) > 1))
    return [f"{show_lines(own).capitalize()}: {reason}" if own else reason for reason, own in numbers.items()]


def _next_level(store: Store, appeal: Appeal, decision: _DecisionFields) -> _DecisionFields:
    """Add to a decision that upholds some lines on their merits what, if anything, may follow it."""
    days = store.get(Payer, appeal.payer_id).second_level_days
    if appeal.level == "second-level":
        return {**decision, "final": True, "reasons": [*decision["reasons"], "This decision is final."]}
    if appeal.level == "reconsideration" or not days:
        return decision
    last = store.today + timedelta(days)
    offer = f"You may file a second-level appeal by {show_date(last)}, if you have a record that this appeal lacked."
    return {**decision, "second_level_by": last, "reasons": [*decision["reasons"], offer]}


def _reprocess(tx: Transaction, claim: Claim, won: list[int]) -> None:
    """Pay these lines at the contract's rate. The EHR posts all of what the new remittance says of them."""
    lines = [line.model_copy(update={"unposted": ""}) if n in won else line for n, line in enumerate(claim.lines, 1)]
    remit(tx, claim, pay_lines(tx, claim, lines, {number - 1: None for number in won}), tx.today)


def _decide(tx: Transaction, appeal: Appeal, claim: Claim) -> _DecisionFields:
    if turned_away := _turned_away(tx, appeal, claim):
        return turned_away
    sent = usable_documents(tx, claim.patient_id, appeal.files)
    outcomes = _decide_lines(tx, appeal, claim, sent)
    status = next(each for each in _PRECEDENCE if each in [outcome.status for outcome in outcomes.values()])
    reasons = _reasons_by_line(claim, outcomes)
    if status != "upheld" and (objections := _letter_objections(tx, appeal, claim, sent)):
        status, reasons = "pended", reasons + objections
    if status == "pended":
        asked = {each.kind for line in lines_named(claim, appeal.lines).values() for each in _asked_for(appeal, line)}
        more = appeal.asked_for_more or bool(asked - {each.kind for each in sent})
        respond_by = tx.today + timedelta(tx.get(Payer, claim.payer_id).pend_days)
        return {"status": status, "reasons": reasons, "respond_by": respond_by, "asked_for_more": more}
    upheld = [number for number, outcome in outcomes.items() if outcome.status == "upheld"]
    if won := [number for number in outcomes if number not in upheld]:
        _reprocess(tx, claim, won)
    decision: _DecisionFields = {"status": status, "reasons": reasons, "upheld": upheld}
    return _next_level(tx, appeal, decision) if any(outcomes[number].reviewed for number in upheld) else decision


@job
def review_appeal(tx: Transaction, appeal_id: str) -> None:
    """Decide a dispute that is in review, and send the letter."""
    appeal = tx.get(Appeal, appeal_id)
    if appeal.status != "in-review":
        return
    claim = tx.get(Claim, appeal.claim_id)
    lines = [f"{number}: {line.code}" for number, line in lines_named(claim, appeal.lines).items()]
    decision = _decide(tx, appeal, claim)
    title, opening = _LETTERS[decision["status"]]
    title = title.format("Pricing" if appeal.grounds == "underpaid" else "Denial")
    title += " in part" * (decision["status"] == "overturned" and bool(decision.get("upheld")))
    facts = [["Dispute number", appeal.id], ["Type", LEVELS[appeal.level]], ["Claim number", claim.id]]
    facts += [["Date of service", show_date(claim.date)], ["Lines", ", ".join(lines)]]
    facts += [["Respond by", show_date(decision["respond_by"])]] if decision.get("respond_by") else []
    body = [Block(kind="text", text=opening), Block(kind="fields", rows=facts)]
    letter = write_letter(tx, tx.get(Member, claim.member_id), appeal.id, title, body, decision["reasons"])
    update_case(tx, appeal, f"{title}.", letters=[*appeal.letters, letter.id], **decision)
    if not (payer := tx.get(Payer, claim.payer_id)).has_portal:
        receive(tx, letter.id, payer.name, payer.fax, tx.now, [letter])
