"""A payer's adjudication of a claim: it pays or denies each line, and sends a remittance, which the EHR posts.

A remittance is the payer's statement of what it paid on each line and why not more. The scan of one in the chart is an
explanation of benefits (EOB).
"""

from datetime import date, timedelta
from typing import Any

from portalsim.world import policy as rules
from portalsim.world import sides
from portalsim.world.commands.base import job
from portalsim.world.commands.payer_cases import write_letter
from portalsim.world.coordination import medicaid_covers, paying_order
from portalsim.world.schema import Block, Document, Facility, Member, Payer, Plan, Scan
from portalsim.world.store import Store, Transaction
from portalsim.world.values import parse_date, show_date, show_money

from ..approvals import approval_for, exceeds_approval
from ..benefits import DEDUCTIBLE, benefits_on
from ..ledger import dispute_deadline, replaced_claims
from ..pricing import pay_as_secondary, pay_lines
from ..rows import Account, Adjustment, Claim, ClaimLine, ClaimStatus, ReasonCode, numbered
from .claim_edits import Fault, Visit, is_separate, line_edits
from .posting import post_remittances
from .remittances import new_trace, send_payment

UNPROCESSABLE = "MA130"
"""The remark code on a claim that was rejected, and can only be sent again as a new claim."""


def _priced_alike(old: ClaimLine, line: ClaimLine) -> bool:
    """Whether two lines bill the same line of an account, for as much of the same service."""
    keys = [
        (each.account_line, each.code, each.charge, each.units, len(sides.of_line(each)) > 1) for each in (old, line)
    ]
    return keys[0] == keys[1]


def _allow(store: Store, claim: Claim, lines: list[ClaimLine], indexes: list[int]) -> list[ClaimLine]:
    """Pay the lines at these indexes as the first payer, and return all the lines.

    A line that the payer allowed before keeps its price. It keeps the member's share too, unless another claim has
    since used the deductible that it took.
    """
    lines = [line.as_billed() if n in indexes else line for n, line in enumerate(lines)]
    before = [
        old
        for earlier in replaced_claims(store, claim)
        for old in earlier.lines
        if any(each.account_line == old.account_line and claim.date_of(each) == earlier.date_of(old) for each in lines)
    ]
    member, to_pay = store.get(Member, claim.member_id), dict[int, int | None]()
    for n in indexes:
        line = lines[n]
        same = (old for old in before if _priced_alike(old, line))
        old = next((each for each in same if not each.denial and not each.secondary), None)
        left = benefits_on(store, member, claim.date_of(line), (claim.id, claim.original)).after(lines).deductible_left
        if old and sum(each.amount for each in old.adjustments if each.reason == DEDUCTIBLE) <= left:
            lines[n] = line.model_copy(update={"paid": old.paid, "adjustments": old.adjustments})
            before.remove(old)
        else:
            to_pay[n] = old.allowed if old else None
    return pay_lines(store, claim, lines, to_pay)


def _in_paying_order(store: Store, account_id: str, *more: Claim) -> list[Claim]:
    """List an account's current decided claims, and any `more`, in the order in which their payers pay."""
    claims = {each.id: each for each in store.find(Claim, account_id=account_id) if each.current and each.decided}
    claims |= {each.id: each for each in more}
    if len(claims) < 2:
        return list(claims.values())
    payers = [each.payer_id for each in paying_order(store, store.get(Account, account_id).patient_id)]
    return sorted(claims.values(), key=lambda claim: payers.index(claim.payer_id))


def _coordinated(store: Store, claim: Claim) -> list[ClaimLine]:
    """Return a claim's lines after coordination of benefits.

    If an earlier payer has allowed a line, only the member's share of it is left to pay.
    """
    order = _in_paying_order(store, claim.account_id, claim)
    ahead = [other for other in order[: order.index(claim)] if other.payer_id != claim.payer_id]
    allowed_before = [line for other in ahead for line in other.lines if not line.denial and not line.secondary]
    lines, now_first = list[ClaimLine](), list[int]()
    for line in claim.lines:
        first = next((each for each in allowed_before if each.account_line == line.account_line), None)
        if first and not line.denial:
            lines.append(pay_as_secondary(store, claim, line, first))
        else:
            now_first += [len(lines)] * line.secondary
            lines.append(line)
    return _allow(store, claim, lines, now_first)


def deny(line: ClaimLine, code: str, remarks: list[str]) -> ClaimLine:
    """Return the line as denied in full, with a group and reason code such as `CO-50`."""
    group, _, reason = code.partition("-")
    adjustment = Adjustment.model_validate({"group": group, "reason": reason, "amount": line.charge})
    return line.as_billed().model_copy(update={"adjustments": [adjustment], "remarks": remarks})


def another_payer_is_first(day: date, sent: list[Document]) -> bool:
    """Whether the latest questionnaire or delegation notice that was sent puts another payer first on a day."""
    papers = [each for each in sent if each.kind in ("coverage-questionnaire", "delegation-notice")]
    facts = max(papers, key=lambda each: each.date).facts if papers else {}
    if "starts" in facts and "through" in facts:
        return parse_date(facts["starts"]) <= day <= parse_date(facts["through"])
    left = facts.get("retired") and "last_worked" in facts and parse_date(facts["last_worked"]) < day
    return not left and float(facts.get("employees", 0)) >= 20


def bound_by_approvals(store: Store, member: Member) -> bool:
    """Whether the member's plan may not deny as unnecessary what it has approved.

    That is the rule for Medicare Advantage plans, in 42 CFR 422.138(c).
    """
    return store.get(Plan, member.plan_id).product.startswith("Medicare Advantage")


def _is_duplicate(store: Store, claim: Claim) -> bool:
    """Whether a claim is new, and the payer has another for the account that came first or corrects one that did."""
    claims = store.find(Claim, "received, rowid", account_id=claim.account_id, payer_id=claim.payer_id)
    if any(other.current and other.channel == "payer" and not other.original for other in claims):
        return True  # A first claim that the EHR does not know of. No correction of the second gets past it.
    place = claims.index(claim)
    others = (other for n, other in enumerate(claims) if n < place or other.original or other.decided)
    return not claim.original and any(other.current for other in others)


def _was_filed_late(store: Store, visit: Visit, claim: Claim, line: ClaimLine) -> bool:
    """Whether a claim, or the first one that it corrects, came too late for a line, and none has since been allowed."""
    chain = [claim, *replaced_claims(store, claim)]
    if chain[-1].id == visit.first.id or any(each.decided and len(each.denials) < len(each.lines) for each in chain):
        return False
    return chain[-1].received > claim.last_day_of(line) + timedelta(store.get(Payer, claim.payer_id).filing_days)


def _claim_fault(store: Store, visit: Visit, claim: Claim, member: Member, line: ClaimLine) -> Fault:
    """Return the fault, if any, in the coverage or the time to file on a line's days, or in the claim's own fields."""
    if not all(map(member.covered_on, claim.dates_of(line))):
        return ["PR-27"]
    if _was_filed_late(store, visit, claim, line):
        return ["CO-29"]
    if not claim.referrer_npi:
        return ["CO-16", "N286"]
    if claim.place != store.find(Facility, npi=claim.facility_npi)[0].place:
        return ["CO-5", "M77"]
    return []


def _earlier_lines(store: Store, visit: Visit, claim: Claim, line: ClaimLine) -> list[tuple[Claim, ClaimLine]]:
    """List this line as it was decided on each claim that this one replaces, newest first."""
    found = ((earlier, visit.same_service(line, earlier.lines)) for earlier in replaced_claims(store, claim))
    return [(earlier, lines[0]) for earlier, lines in found if lines]


def _coding(claim: Claim, line: ClaimLine) -> tuple[object, ...]:
    return line.code, line.modifier_key, set(line.pointed_to(claim.diagnoses))


def _lasting_fault(store: Store, visit: Visit, claim: Claim, member: Member, line: ClaimLine) -> Fault:
    """Return an earlier denial of this line that a correction does not lift, if there is one."""
    allowed_since = False
    for earlier, old in _earlier_lines(store, visit, claim, line):
        if old.denial is None:
            allowed_since = True
        elif old.denial.reason == "11" and not allowed_since and _coding(earlier, old) == _coding(claim, line):
            return [old.denial.code, *old.remarks]
        elif store.get(ReasonCode, old.denial.reason).final:
            lifted = is_separate(line) if old.denial.reason == "97" else allowed_since
            if old.denial.reason == "50" and bound_by_approvals(store, member):
                lifted = lifted or approval_for(store, claim, line) is not None
            if not lifted:
                return [old.denial.code, *old.remarks]
    return []


def _policy_fault(store: Store, claim: Claim, member: Member, line: ClaimLine) -> Fault:
    """Return the fault of a line that points to no diagnosis which the policy covers, or lacks its authorization."""
    policy = rules.policy_for(store, claim.payer_id, line.code)
    if policy and not set(line.pointed_to(claim.diagnoses)) & set(policy.diagnoses):
        return ["CO-11"]
    if rules.authorization_policy(store, member, [line.code]):
        case = approval_for(store, claim, line)
        if case is None or case.number != claim.auth_number:
            return ["CO-197"]
        if exceeds_approval(case, claim, line):
            return ["CO-198", "N54"]
    return []


def _deny_again(store: Store, visit: Visit, claim: Claim, line: ClaimLine, fault: Fault) -> ClaimLine:
    """Deny a line. A denial that the payer has given before keeps its date, or its lack of dispute rights."""
    denied = deny(line, fault[0], fault[1:])

    def same(old: ClaimLine) -> bool:
        return old.denial is not None and old.denial.code == fault[0]

    if not claim.original:
        rejected = store.find(Claim, account_id=claim.account_id, payer_id=claim.payer_id, status="rejected")
        if any(same(old) and UNPROCESSABLE in old.remarks for each in rejected for old in each.lines):
            return deny(line, fault[0], [*fault[1:], UNPROCESSABLE])
    days = [old.denied_since or each.decided for each, old in _earlier_lines(store, visit, claim, line) if same(old)]
    return denied.model_copy(update={"denied_since": min(filter(None, days), default=None)})


@job
def adjudicate(tx: Transaction, claim_id: str) -> None:
    """Decide a claim that the payer has received, and send the remittance."""
    claim = tx.get(Claim, claim_id)
    if claim.status != "received":
        return
    member = tx.get_or_none(Member, claim.member_id)
    if member is None or member.payer_id != claim.payer_id or member.patient_id != claim.patient_id:
        tx.change(claim, status="rejected", decided=tx.today, lines=[deny(line, "PR-31", []) for line in claim.lines])
        reprocess_account(tx, claim.account_id, tx.today)
        return
    if _is_duplicate(tx, claim):
        reject_claim(tx, claim, "OA-18")
        return
    visit, lines = Visit(tx, claim.account_id), []
    # The edits come first, since a line that wins a dispute over any later fault is paid as it was billed.
    for line, edit in zip(claim.lines, line_edits(tx, visit, claim), strict=True):
        fault = edit or _claim_fault(tx, visit, claim, member, line) or _lasting_fault(tx, visit, claim, member, line)
        fault = fault or _policy_fault(tx, claim, member, line)
        lines.append(_deny_again(tx, visit, claim, line, fault) if fault else line.as_billed())
    remit(tx, claim, _allow(tx, claim, lines, [n for n, line in enumerate(lines) if not line.denial]), tx.today)


def reject_claim(tx: Transaction, claim: Claim, reason: str) -> Claim:
    """Reject a whole claim. It has no dispute rights, and any claim that was current before it stays so."""
    return remit(tx, claim, [deny(line, reason, []) for line in claim.lines], tx.today, rejected=True)[0]


def status_of(lines: list[ClaimLine]) -> ClaimStatus:
    """Return the status of a claim with these decided lines."""
    if any(UNPROCESSABLE in line.remarks for line in lines):
        return "rejected"
    denied = [line for line in lines if line.denial]
    return "paid" if not denied else "denied" if denied == lines else "partly-paid"


def remit(
    tx: Transaction, claim: Claim, lines: list[ClaimLine], day: date, rejected: bool = False
) -> tuple[Claim, Document]:
    """Record a claim's decided lines, post them, and return the claim with the scan of its explanation of benefits."""
    decided = _issue_remittance(tx, claim, lines, day, rejected)
    reprocess_account(tx, claim.account_id, day)
    return decided


def reprocess_account(tx: Transaction, account_id: str, day: date) -> None:
    """Follow up a change to an account's claims: each later payer reprocesses what it now owes, and the EHR posts."""
    for claim in _in_paying_order(tx, account_id):
        if _coordinated(tx, claim) != claim.lines:
            _issue_remittance(tx, claim, claim.lines, day)
    post_remittances(tx, account_id, day)


def _with_share_held(store: Store, claim: Claim, line: ClaimLine) -> ClaimLine:
    """Leave a line's patient share unposted if Medicaid covers its day, since the patient may not be billed for it."""
    owes = line.share("PR") and not line.denial and not line.unposted
    held = owes and medicaid_covers(store, claim.patient_id, claim.date_of(line))
    return line.model_copy(update={"unposted": "PR"}) if held else line


def _issue_remittance(
    tx: Transaction, claim: Claim, lines: list[ClaimLine], day: date, rejected: bool = False
) -> tuple[Claim, Document]:
    """Record the decision, and send its remittance and payment. A line that stays denied keeps its denial's date."""
    before = tx.get(Claim, claim.id)
    earlier = before if before.decided else tx.get_or_none(Claim, claim.original)
    lines = [
        line.model_copy(update={"denied_since": line.denied_since or claim.decided}) if line.denial else line
        for line in _coordinated(tx, claim.model_copy(update={"lines": numbered(lines)}))
    ]
    lines = [_with_share_held(tx, claim, line) for line in lines]
    among_many = claim.posted_by_hand and earlier is None  # Its first decision is part of a payment for many claims.
    trace = claim.trace if among_many and claim.trace else new_trace(tx, claim, day)
    claim = tx.change(claim, lines=lines, decided=day, trace=trace, status="rejected" if rejected else status_of(lines))
    if not among_many:
        send_payment(tx, claim, earlier if before.decided or (earlier and earlier.status == "replaced") else None, day)
    member, body = tx.get(Member, claim.member_id), _remittance_body(tx, claim)
    common: dict[str, Any] = {"day": day, "kind": "remittance"}
    advice = write_letter(tx, member, claim.id, "Remittance advice", body, [], **common)
    scan = write_letter(tx, member, claim.id, "Explanation of benefits", body, [], holder="ehr", scan=Scan(), **common)
    return tx.change(claim, letters=[*claim.letters, advice.id]), scan


def _remittance_body(store: Store, claim: Claim) -> list[Block]:
    """Lay out the body of a claim's remittance."""
    facts = [
        ["Claim number", claim.id],
        ["Patient account", claim.account_id],
        ["Date of service", claim.show_dates()],
        *[["Hospital stay", claim.stay]] * bool(claim.stay),
    ]
    facts += [["Trace number", claim.trace], ["Total paid", show_money(claim.paid)]]
    rows = [["Service", "Units", "Billed", "Allowed", "Paid", "Adjustments", "Remarks"]]
    codes: dict[str, str] = {}
    for line in claim.lines:
        adjustments = "\n".join(f"{each.code} {show_money(each.amount)}" for each in line.adjustments)
        money = map(show_money, (line.charge, line.allowed, line.paid))
        days = claim.show_dates(line).split(" to ") if claim.last_day > claim.date else []
        service = "\n".join([f"{line.code} {line.modifier}".strip(), *days[:1], *(f"to {each}" for each in days[1:])])
        rows.append([service, str(line.units), *money, adjustments, " ".join(line.remarks)])
        codes |= {each.code: each.reason for each in line.adjustments} | {remark: remark for remark in line.remarks}
    blocks = [Block(kind="fields", rows=facts), Block(kind="table", rows=rows), Block(kind="heading", text="Codes")]
    blocks.append(Block(kind="fields", rows=[[shown, store.get(ReasonCode, id).text] for shown, id in codes.items()]))
    if claim.denials and claim.current:
        deadline = show_date(dispute_deadline(store, claim))
        blocks.append(Block(kind="text", text=f"If you disagree, we must receive your dispute by {deadline}."))
    return blocks
