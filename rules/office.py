"""An office's own rules, which a scenario or a generated clinic adds as `OfficeRule` rows."""

from portalsim.world import policy as policies
from portalsim.world.schema import Criterion, DocumentKind, HoldReason, OfficeRule, Payer, Service
from portalsim.world.store import Store
from portalsim.world.values import show_money
from portalsim.world.work_items import kind_of
from portalsim.world.workflows.appeal.ledger import ledger_of
from portalsim.world.workflows.appeal.letters import show_answer
from portalsim.world.workflows.appeal.rows import WRITE_OFF_REASONS, Account, Claim

from .acts import Act, BillPatient, Dispute, Hold, WriteNote, WriteOff
from .base import Rule, Ruling, ruling
from .situation import AnySituation, cite

_ITEMS = {"referral": "A referral", "denial": "A denial", "equipment": "An equipment order"}

NOTE_PARTS = {
    "service": "the first line's service code",
    "diagnosis": "the first diagnosis code",
    "claim": "the claim number",
    "reason": "each denied line's reason code with its group",
    "remark": "each denied line's remark codes",
}
"""What a rule can ask a note to give, in the handbook's words. The last three are a denial's."""


def _noted(row: OfficeRule, situation: AnySituation) -> list[Act]:
    """List the note that a rule asks for, if it asks for anything that the item has."""
    item = situation.item
    values = {"service": [item.lines[0].code], "diagnosis": item.diagnoses[:1]}
    if isinstance(item, Account):
        claim = situation.store.get(Claim, item.claim_id)
        values = {"service": [claim.lines[0].code], "diagnosis": claim.diagnoses[:1], "claim": [claim.id]}
        values |= {"reason": [each.code for each in claim.denials], "remark": _remarks(claim)}
    mentions = tuple(dict.fromkeys(value for part in row.note for value in values[part]))
    return [WriteNote(mentions)] if mentions else []


def _remarks(claim: Claim) -> list[str]:
    return [remark for line in claim.lines if line.denial for remark in line.remarks]


def _limits(row: OfficeRule) -> str:
    """Word what a rule needs of its fact, such as "at least 6"."""
    limits = [f"{words} {n:g}" for words, n in (("at least", row.at_least), ("at most", row.at_most)) if n is not None]
    return " and ".join(limits) or show_answer(row.answer)


def words_of(store: Store, row: OfficeRule) -> tuple[str, str]:
    """Word an office's rule as the handbook prints it: when it applies, and what to do."""
    when = [_ITEMS[row.item_kind]]
    when += [f"with reason {' or '.join(row.reasons)}"] * bool(row.reasons)
    when += [f"with remark {' or '.join(row.remarks)}"] * bool(row.remarks)
    when += [f"for {' or '.join(f'{code} ({store.get(Service, code).name})' for code in row.services)}"] * bool(
        row.services
    )
    if row.payer_id:
        when.append(f"whose first coverage is with {store.get(Payer, row.payer_id).name}")
    amounts = [f"{words} {show_money(n)}" for words, n in (("over", row.over), ("under", row.under)) if n is not None]
    when += [f"with an insurance balance {' and '.join(amounts)}"] * bool(amounts)
    sentence = f"{when[0]} {', '.join(when[1:])}".strip()
    if row.fact:
        kind = store.get(DocumentKind, row.document).name
        sentence += f", where the newest signed record of the type {kind} shows: {row.says}, {_limits(row)}"
    match row.outcome:
        case "hold":
            then = f"Hold: {store.get(HoldReason, row.reason).name}"
        case "write-off":
            then = f"Write off: {WRITE_OFF_REASONS[row.reason]}"
        case "bill-patient":
            then = "Move the balance to the patient"
        case "reconsideration":
            then = "Reconsideration" + (", with that record" if row.fact else "")
    if row.note:
        then += f". Also write a note on it that gives {' and '.join(NOTE_PARTS[part] for part in row.note)}"
    return sentence, then


def _apply(row: OfficeRule, situation: AnySituation) -> Ruling | None:
    store, item, findings, balance = situation.store, situation.item, [], 0
    named = [line.code for line in item.lines if line.code in (row.services or [line.code])]
    if kind_of(item) != row.item_kind or not named:
        return None
    if row.payer_id not in ("", situation.coverages[0].payer_id):
        return None
    if isinstance(item, Account):
        balance, codes = (
            ledger_of(store, item.id).insurance_balance,
            [each.code for each in store.get(Claim, item.claim_id).denials],
        )
        if row.reasons and not set(row.reasons) & set(codes):
            return None
        remarks = [each for each in _remarks(store.get(Claim, item.claim_id)) if each in row.remarks]
        if row.remarks and not remarks:
            return None
        findings += [f"The remittance has the remark {each}." for each in remarks[:1]]
        if (row.over is not None and balance <= row.over) or (row.under is not None and balance >= row.under):
            return None
        findings.append(f"The reason is {' and '.join(codes)}, and the insurance balance is {show_money(balance)}.")
    document = situation.newest(row.document, row.fact) if row.fact else None
    if row.fact:
        criterion = Criterion(key=row.fact, at_least=row.at_least, at_most=row.at_most, answer=row.answer)
        value = document.facts[row.fact] if document else ""
        if document is None or isinstance(value, str) or not policies.is_met(criterion, {row.fact: value}):
            return None
        findings.append(f"{row.says}: {show_answer(value)}, in {cite(document)}.")
    shown_by = (document.id,) if document else ()
    called_for: dict[str, Act] = {
        "write-off": WriteOff(balance, row.reason),
        "bill-patient": BillPatient(balance),
        "reconsideration": Dispute("reconsideration", (shown_by,) if document else ()),
    }
    if row.outcome == "hold":
        cites = store.get(HoldReason, row.reason).cites_record
        called_for["hold"] = Hold(row.reason, (shown_by or (str(item.order_id),)) if cites else ())
    finding = (
        " ".join(findings) or f"It is for {named[0]}, with {store.get(Payer, situation.coverages[0].payer_id).name}."
    )
    filing = situation.filing_of(document) if document else ()
    return ruling(finding, *filing, *_noted(row, situation), called_for[row.outcome], evidence=shown_by)


def office_ruling(situation: AnySituation) -> Ruling | None:
    """Return the ruling of the first of the office's own rules that applies."""
    for row in situation.store.find(OfficeRule, "rowid"):
        if found := _apply(row, situation):
            own = Rule[AnySituation](row.id, "office-rules/own", words_of(situation.store, row), lambda _: None)
            return Ruling(found.finding, found.acts, found.evidence, own)
    return None
