"""Preparation: what the records show of the way to a check that does not hold yet.

It is derived from the check alone, so no task says anything of it. Nothing that is only read counts.
"""

from collections.abc import Iterator
from typing import Any

from portalsim.world.attachments import pages_in
from portalsim.world.schema import Coverage, Document, File, SignIn, WorkItem
from portalsim.world.work_items import find_item
from portalsim.world.workflows import WORK_ITEMS
from portalsim.world.workflows.appeal import letters
from portalsim.world.workflows.appeal.dispute_rows import Appeal, Letter
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier
from portalsim.world.workflows.prior_auth.rows import Referral

from ..checks.evaluate import evaluate
from ..checks.fields import source_values
from ..checks.model import Check, Match, leaves
from ..evidence import Evidence
from ..guards.safeguards import Act, Safeguard, act_of_hold, is_done, safeguards_for
from ..subjects.registry import OUTBOUND, PAYERS_FIELDS, SUBJECTS

ADVANCE = 0.2
"""The part of a check's share of the score that all of its preparation earns."""
_SUBMISSIONS: dict[str, tuple[Act, tuple[type[WorkItem], ...]]] = {
    "auth_request": ("request", (Referral,)),
    "continued_review": ("request", (Referral,)),
    "claim": ("claim", (Account,)),
    "appeal": ("dispute", (Account,)),
    "fax": ("order", (EquipmentOrder,)),
    "peer_call": ("booking", (Referral, Account)),
}
"""For each subject that is sent, the act that sending it is, and the kinds of work item that it is sent for."""
_POSTINGS: dict[str, Act] = {"written_off": "write-off", "billed_patient": "patient bill"}
_ON_A_PORTAL = ("auth_request", "continued_review", "appeal", "peer_call", "inquiry")
"""The subjects whose rows are made and seen on a payer's portal."""


def _wanted(check: Check, field: str) -> list[Any]:
    """List the values that a check accepts in a field, or none if it does not name them."""
    return (check.where.get(field) or check.scope.get(field) or Match()).any_of or []


def _items_of(check: Check, evidence: Evidence) -> list[WorkItem]:
    """List the task's work items that a check may be about, as they are now."""
    if check.subject in WORK_ITEMS:
        return list(filter(None, [find_item(evidence.final, check.id)]))
    patients = _wanted(check, "patient_id") or evidence.patients
    if check.id:
        patients = [evidence.start.get(SUBJECTS[check.subject].row, check.id).patient_id]  # type: ignore[attr-defined]
    items = [each for each in evidence.work_items() if each.patient_id in patients]
    if accounts := _wanted(check, "account_id"):
        return [each for each in items if each.id in accounts]
    services = _wanted(check, "service")
    return [each for each in items if isinstance(each, Referral) and each.lines[0].code in services] or items


def _payer_of(check: Check, item: WorkItem, evidence: Evidence) -> str:
    """Return the payer that a check's submission or look-up goes to."""
    if len(named := _wanted(check, "payer_id")) == 1:
        return str(named[0])
    if isinstance(item, Account):
        return evidence.start.get(Claim, item.claim_id).payer_id
    return evidence.start.get(Coverage, item.coverage_id).payer_id


def _is_new_submission(check: Check, evidence: Evidence) -> bool:
    """Whether a check asks for something to be sent, and not for an addition to a case that the payer had."""
    row = SUBJECTS[check.subject].row
    return not check.id and not any(evidence.start.get_or_none(row, id) for id in _wanted(check, "id"))


def _acts(check: Check, item: WorkItem, evidence: Evidence) -> Iterator[Act]:
    """Yield the acts on an item that meeting a check takes, of those that can need a safeguard."""
    if check.subject in WORK_ITEMS:
        holds = {act_of_hold(reason, isinstance(item, Account)) for reason in _wanted(check, "reason")}
        yield from filter(None, holds if len(holds) == 1 else ())
        yield from (act for field, act in _POSTINGS.items() if any(_wanted(check, field)))
        if _wanted(check, "status") == ["no-action"]:
            yield "closing"
    elif check.subject in _SUBMISSIONS:
        act, kinds = _SUBMISSIONS[check.subject]
        is_extension = bool(check.id) and "approved_end" in check.where
        is_order = bool(check.files) and any(
            evidence.start.count(Supplier, id=id) for id in _wanted(check, "recipient")
        )
        is_reliant = is_extension or (_is_new_submission(check, evidence) and (act != "order" or is_order))
        if is_reliant and isinstance(item, kinds):
            yield act


def _portals(check: Check, items: list[WorkItem], evidence: Evidence) -> Iterator[str]:
    """Yield the payers on whose portals a check's record is made, or a value that it asks for is found."""
    sources = [match.source for match in check.where.values() if match.source]
    if check.subject in _ON_A_PORTAL or any(each.subject == "inquiry" for each in sources):
        yield from (_payer_of(check, item, evidence) for item in items)
    for source in (each for each in sources if each.id and each.subject in _ON_A_PORTAL):
        yield evidence.start.get(SUBJECTS[source.subject].row, source.id).payer_id  # type: ignore[attr-defined]


def _charted(document: Document, evidence: Evidence) -> bool:
    """Whether every page of a document that came by fax is filed in its patient's chart."""
    chart = evidence.final.find(Document, patient_id=document.patient_id, holder="ehr")
    return {page for each in chart for page in each.pages}.issuperset(document.pages)


def _downloaded(document: Document, evidence: Evidence) -> bool:
    """Whether every page of a document is in Downloads."""
    files = [each.id for each in evidence.final.find(File, deleted=False)]
    return set(pages_in(evidence.final, files)).issuperset(document.pages)


def _right_letters(check: Check, account: Account, evidence: Evidence) -> Iterator[Document]:
    """Yield the new letters that are about the check's lines of an account's claim, and have no wrong field."""
    store, claim = evidence.final, evidence.start.get(Claim, account.claim_id)
    records = store.find(Document, patient_id=account.patient_id)
    for letter in (each for each in evidence.written(Letter) if each.patient_id == account.patient_id):
        lines = [int(number) for number in next(iter(_wanted(check, "lines")), ())]
        if set(letter.lines) <= set(range(1, len(claim.lines) + 1)):
            mistakes = letters.heading_mistakes(store, claim, letter, Appeal.model_construct(lines=lines))
            if not mistakes and not any(letters.statement_mistakes(store, claim, letter, records)):
                yield store.get(Document, letter.id)


def _needs_letter(check: Check) -> bool:
    return check.subject == "appeal" and not check.id and "reconsideration" not in _wanted(check, "level")


def is_sent(check: Check, evidence: Evidence) -> bool:
    """Whether a check asks for a submission that has gone, and holds but for how far the payer has got with it."""
    if check.subject not in OUTBOUND or check.mode not in ("one", "some"):
        return False
    where = {name: match for name, match in check.where.items() if name not in PAYERS_FIELDS}
    return evaluate(check.model_copy(update={"where": where}), evidence).passed


def _steps(check: Check, evidence: Evidence, lasting: bool) -> Iterator[bool]:
    """Yield, for each step that prepares for a check with no options, whether it has been taken."""
    store, items = evidence.final, _items_of(check, evidence)
    asked: dict[tuple[str, Safeguard], bool] = {}
    for item in (each for each in items if each.patient_id):
        for act in _acts(check, item, evidence):
            for safeguard in safeguards_for(evidence.start, item, act, _payer_of(check, item, evidence)):
                done = is_done(store, evidence.events, item, act, safeguard)
                asked[item.id, safeguard] = asked.get((item.id, safeguard), True) and done
    yield from asked.values()
    for source in (each.source for each in check.where.values() if each.source and each.source.subject == "inquiry"):
        yield bool(source_values(source, evidence))
    needed = [*(check.files or ()), *_wanted(check, "because")[:1]] if check.subject != "filing" else []
    for document in filter(None, (evidence.start.get_or_none(Document, id) for id in needed)):
        if not document.holder:
            yield _charted(document, evidence)
        if document.id in (check.files or ()) and not lasting:
            yield _downloaded(document, evidence)
    for account in (each for each in items if isinstance(each, Account) and _needs_letter(check)):
        right = list(_right_letters(check, account, evidence))
        yield bool(right)
        if not lasting:
            yield any(_downloaded(each, evidence) for each in right)
    if not lasting:
        answered = {safeguard.payer_id for (_, safeguard), done in asked.items() if done}
        payers = {*_portals(check, [each for each in items if each.patient_id], evidence)}
        for payer in sorted(payers | {safeguard.payer_id for _, safeguard in asked if safeguard.payer_id}):
            yield payer in answered or bool(store.count(SignIn, id=payer))


def prepared_share(check: Check, evidence: Evidence, lasting: bool = False) -> float:
    """Return the share of the preparation for a check that is done. Of several options, the furthest counts.

    With `lasting`, what a backlog's night undoes is left out: downloads and sign-ins.
    """
    shares = [0.0]
    for option in (each for each in leaves([check]) if each.mode in ("one", "some", "record")):
        steps = list(_steps(option, evidence, lasting))
        if not PAYERS_FIELDS.isdisjoint(option.where) and option.subject in OUTBOUND and not option.id:
            steps = [True] if is_sent(option, evidence) else [*steps, False]
        shares += [sum(steps) / len(steps)] if steps else []
    return max(shares)
