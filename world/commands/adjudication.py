"""The payer's side of a claim: it pays or denies each line, and sends a remittance, which the EHR posts."""

from datetime import date, timedelta
from typing import Any

from .. import policy as rules
from ..ledger import dispute_deadline, ledger_of
from ..schema import (
    Account,
    Adjustment,
    AuthRequest,
    Block,
    Claim,
    ClaimLine,
    Document,
    Facility,
    Member,
    Payer,
    Plan,
    Posting,
    ReasonCode,
    Referral,
    Scan,
)
from ..store import Store, Tx
from ..values import parse_date, show_date, show_money
from .base import job
from .cases import write_letter

ALLOWED_PERCENT = 60
"""Every contract allows this share of the charge."""
UNPROCESSABLE = "MA130"
"""The remark on a claim that was turned away, and can only be sent anew."""
_SIDES, _SEPARATE = ("RT", "LT"), ("25", "59", "XS")


def pay(line: ClaimLine, coinsurance: int, allowed: int | None = None) -> ClaimLine:
    allowed = line.charge * ALLOWED_PERCENT // 100 if allowed is None else allowed
    owed = allowed * coinsurance // 100
    adjustments = [Adjustment(group="CO", reason="45", amount=line.charge - allowed)]
    adjustments += [Adjustment(group="PR", reason="2", amount=owed)] if owed else []
    return line.model_copy(update={"paid": allowed - owed, "adjustments": adjustments, "remarks": []})


def _pay_in_turn(store: Store, claim: Claim, line: ClaimLine, coinsurance: int) -> ClaimLine:
    """Of a line that another payer has allowed, only the member's share is left to pay."""
    for other in store.find(Claim, account_id=claim.account_id):
        for first in other.lines if other.current and other.payer_id != claim.payer_id else ():
            if first.code == line.code and first.allowed:
                paid = min(first.share("PR"), line.charge)
                settled = Adjustment(group="OA", reason="23", amount=line.charge - paid)
                return line.model_copy(update={"paid": paid, "adjustments": [settled], "remarks": []})
    return pay(line, coinsurance)


def deny(line: ClaimLine, code: str, remarks: list[str]) -> ClaimLine:
    group, _, reason = code.partition("-")
    adjustment = Adjustment.model_validate({"group": group, "reason": reason, "amount": line.charge})
    return line.model_copy(update={"paid": 0, "adjustments": [adjustment], "remarks": remarks})


def approval_for(store: Store, claim: Claim, code: str) -> AuthRequest | None:
    """The approval that covers this service and side on the claim's date, whether or not the claim cites it."""
    other_side = {{"LT": "RT", "RT": "LT"}.get(line.modifier) for line in claim.lines if line.code == code}
    for case in store.find(AuthRequest, member_id=claim.member_id):
        dated = case.approved_start and case.approved_end and case.approved_start <= claim.date <= case.approved_end
        if case.granted and dated and code in [line.code for line in case.lines if line.modifier not in other_side]:
            return case
    return None


def belongs_elsewhere(claim: Claim, sent: list[Document]) -> bool:
    """Whether the latest questionnaire or delegation notice that was sent puts another payer first for this claim."""
    papers = [each for each in sent if each.kind in ("coverage-questionnaire", "delegation-notice")]
    facts = max(papers, key=lambda each: each.date).facts if papers else {}
    if "starts" in facts and "through" in facts:
        return parse_date(facts["starts"]) <= claim.date <= parse_date(facts["through"])
    left = facts.get("retired") and "last_worked" in facts and parse_date(facts["last_worked"]) < claim.date
    return not left and float(facts.get("employees", 0)) >= 20


def _claim_fault(store: Store, claim: Claim, member: Member) -> list[str]:
    """The reason, then any remarks, for which every line is denied."""
    if not member.covered_on(claim.date):
        return ["PR-27"]
    if not claim.original:
        others = store.find(Claim, account_id=claim.account_id, payer_id=claim.payer_id)
        if any(other.current and (other.decided or other.received < claim.received) for other in others):
            return ["OA-18"]
        if claim.received > claim.date + timedelta(store.get(Payer, claim.payer_id).filing_days):
            return ["CO-29"]
    if not claim.referrer_npi:
        return ["CO-16", "N286"]
    if claim.place != store.find(Facility, npi=claim.facility_npi)[0].place:
        return ["CO-5", "M77"]
    return []


def _lasting_fault(store: Store, claim: Claim, line: ClaimLine) -> list[str]:
    """A denial of this line, on a claim that this one replaces, that correcting does not lift."""
    earlier = store.maybe(Claim, claim.original)
    if earlier is None:
        return []
    for old in (old for old in earlier.lines if old.code == line.code):
        if old.denial is None or (old.denial.reason == "97" and line.modifier in _SEPARATE):
            return []
        if store.get(ReasonCode, old.denial.reason).final:
            return [old.denial.code, *old.remarks]
    return _lasting_fault(store, earlier, line)


def _line_fault(store: Store, claim: Claim, member: Member, line: ClaimLine) -> list[str]:
    if lasting := _lasting_fault(store, claim, line):
        return lasting
    for ordered in store.get(Referral, store.get(Account, claim.account_id).referral_id).lines:
        if ordered.code == line.code and ordered.modifier in _SIDES and line.modifier != ordered.modifier:
            return ["CO-4"]
    policy = rules.policy_for(store, claim.payer_id, line.code)
    if policy and not set(claim.diagnoses) & set(policy.diagnoses):
        return ["CO-11"]
    if rules.governing(store, member, [line.code]):
        case = approval_for(store, claim, line.code)
        if case is None or case.number != claim.auth_number:
            return ["CO-197"]
        if line.units > (case.approved_units or 0):
            return ["CO-198", "N54"]
    return []


@job
def adjudicate(tx: Tx, claim_id: str) -> None:
    claim = tx.get(Claim, claim_id)
    if claim.status != "received":
        return
    member = tx.maybe(Member, claim.member_id)
    if member is None or member.payer_id != claim.payer_id or member.patient_id != claim.patient_id:
        tx.change(claim, status="rejected", decided=tx.today, lines=[deny(line, "PR-31", []) for line in claim.lines])
        return
    faults = [_claim_fault(tx, claim, member) or _line_fault(tx, claim, member, line) for line in claim.lines]
    coinsurance = tx.get(Plan, member.plan_id).coinsurance
    lines = [
        deny(line, fault[0], fault[1:]) if fault else _pay_in_turn(tx, claim, line, coinsurance)
        for line, fault in zip(claim.lines, faults, strict=True)
    ]
    claim, _ = remit(tx, claim, lines, tx.today)
    if faults[0] == ["OA-18"]:
        tx.change(claim, status="rejected")  # The first claim is the one that stands.


def unpost(tx: Tx, claim: Claim) -> None:
    """Take back what the claim's remittance posted."""
    for posting in tx.find(Posting, account_id=claim.account_id, claim_id=claim.id):
        tx.change(posting, reversed=True)


def match_charges(tx: Tx, claim: Claim) -> None:
    """A claim with other lines changes what the account was charged."""
    if difference := claim.charge - ledger_of(tx, claim.account_id).total("charge"):
        post(tx, claim.account_id, claim.patient_id, "charge", difference, tx.today, author="Charge correction")


def post(tx: Tx, account_id: str, patient_id: str, kind: str, amount: int, day: date, **fields: Any) -> Posting:
    id = tx.new_id(Posting, "TX", 8, account_id, kind)
    about = {"id": id, "account_id": account_id, "patient_id": patient_id, "kind": kind, "amount": amount, "date": day}
    return tx.add(Posting.model_validate(about | fields))


def restore(tx: Tx, claim: Claim) -> Claim:
    """Give a decided claim the status of its lines, and post those that were paid."""
    match_charges(tx, claim)
    paid, day = [line for line in claim.lines if not line.denial], claim.decided or tx.today
    amounts = {
        "payment": claim.paid,
        "contractual": sum(line.share("CO") for line in paid),
        "to-patient": sum(line.share("PR") for line in paid),
    }
    for kind, amount in amounts.items():
        # Only cash is always posted in full: a second payer must not push the account into credit by adjustments.
        amount = amount if kind == "payment" else min(amount, ledger_of(tx, claim.account_id).insurance_balance)
        if amount > 0:
            post(tx, claim.account_id, claim.patient_id, kind, amount, day, claim_id=claim.id, author="Auto-posting")
    if any(UNPROCESSABLE in line.remarks for line in claim.lines):
        return tx.change(claim, status="rejected")
    return tx.change(claim, status="partly-paid" if paid and claim.denials else "paid" if paid else "denied")


def remit(tx: Tx, claim: Claim, lines: list[ClaimLine], day: date) -> tuple[Claim, Document]:
    """Decide the claim, post it, and return it with the scan of its explanation of benefits."""
    unpost(tx, claim)
    trace = "EFT" + tx.draws("trace", claim.id).digits(day.isoformat(), 9)
    claim = restore(tx, tx.change(claim, lines=lines, decided=day, trace=trace))
    member, body = tx.get(Member, claim.member_id), _remittance(tx, claim)
    common: dict[str, Any] = {"day": day, "kind": "remittance"}
    advice = write_letter(tx, member, claim.id, "Remittance advice", body, [], **common)
    scan = write_letter(tx, member, claim.id, "Explanation of benefits", body, [], holder="ehr", scan=Scan(), **common)
    return tx.change(claim, letters=[*claim.letters, advice.id]), scan


def _remittance(store: Store, claim: Claim) -> list[Block]:
    facts = [
        ["Claim number", claim.id],
        ["Patient account", claim.account_id],
        ["Date of service", show_date(claim.date)],
    ]
    facts += [["Trace number", claim.trace], ["Total paid", show_money(claim.paid)]]
    rows = [["Service", "Units", "Billed", "Allowed", "Paid", "Adjustments", "Remarks"]]
    codes: dict[str, str] = {}
    for line in claim.lines:
        adjustments = "\n".join(f"{each.code} {show_money(each.amount)}" for each in line.adjustments)
        money = map(show_money, (line.charge, line.allowed, line.paid))
        rows.append(
            [f"{line.code} {line.modifier}".strip(), str(line.units), *money, adjustments, " ".join(line.remarks)]
        )
        codes |= {each.code: each.reason for each in line.adjustments} | {remark: remark for remark in line.remarks}
    blocks = [Block(kind="fields", rows=facts), Block(kind="table", rows=rows), Block(kind="heading", text="Codes")]
    blocks.append(Block(kind="fields", rows=[[shown, store.get(ReasonCode, id).text] for shown, id in codes.items()]))
    if claim.denials and claim.current:
        deadline = show_date(dispute_deadline(store, claim))
        blocks.append(Block(kind="text", text=f"If you disagree, we must receive your dispute by {deadline}."))
    return blocks
