"""Whether what a clerk's notice announces is so."""

from collections.abc import Iterator

from portalsim.world import notices
from portalsim.world.policy import pages_disclosed
from portalsim.world.schema import AuthRequest, Claim, Document, Message, Page, PeerCall, ReceivedFax, Referral, SentFax

from ..causes import VALUE_LOST, WRONG_DECISION
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence
from ..subjects import SUBJECTS

_DECISIONS = {"approved": "approved", "approved-in-part": "partial", "denied": "denied"}
"""The status that a case must have for each kind of notice."""


def _untruth(notice: Message, evidence: Evidence) -> tuple[str, str] | None:
    """What the records say instead, and the cause."""
    store = evidence.final
    reference = SUBJECTS["message"].values(notice, store)["reference"]
    if notice.kind == "privacy-concern":
        fax = store.maybe(ReceivedFax, reference) or store.maybe(SentFax, reference)
        if fax is None:
            return f"there is no fax {reference}", VALUE_LOST
        about = _patients_of(fax, evidence)
        return None if not about or notice.patient_id in about else ("the fax is about another patient", VALUE_LOST)
    if notice.kind == "call-booked":
        calls = store.find(PeerCall, patient_id=notice.patient_id, status="booked")
        if any((call.about, call.at.date()) == (reference, notice.date) for call in calls):
            return None
        return ("the call is on another day or case", VALUE_LOST) if calls else ("no call is booked", WRONG_DECISION)
    claim = evidence.start.maybe(Claim, reference) or store.maybe(Claim, reference)
    if notice.kind == "denied" and claim and claim.patient_id == notice.patient_id and claim.denials:
        claims = evidence.start.find(Claim, account_id=claim.account_id, payer_id=claim.payer_id)
        paid = any(each.original == claim.id and each.status == "paid" for each in claims)
        return ("the payer has since paid it", WRONG_DECISION) if paid else None
    case = store.maybe(AuthRequest, reference)
    if case is None or case.patient_id != notice.patient_id:
        return f"this patient has no case {reference}", VALUE_LOST
    if case.status != _DECISIONS[str(notice.kind)]:
        return f"the case is {case.status.replace('partial', 'approved in part').replace('-', ' ')}", WRONG_DECISION
    if notice.units not in (None, case.approved_units):
        return f"the payer approved {case.approved_units}", VALUE_LOST
    return ("that case does not decide this referral", WRONG_DECISION) if _is_outdated(case, evidence) else None


def _patients_of(fax: ReceivedFax | SentFax, evidence: Evidence) -> set[str]:
    store = evidence.final
    if isinstance(fax, SentFax):
        pages, named = pages_disclosed(store, fax.files), fax.patient_id
    else:
        pages, named = store.get(Document, fax.document_id).pages, None
    return set(filter(None, [named, *(store.get(Page, id).patient_id for id in pages if id)]))


def _matter(case: AuthRequest) -> tuple[str, str]:
    return case.payer_id, case.lines[0].code


def _is_outdated(case: AuthRequest, evidence: Evidence) -> bool:
    """A denial that a later request has overtaken, or an earlier approval that is not for the task's referral."""
    store = evidence.final
    if not case.granted:
        later = [each for each in evidence.touched(AuthRequest) if each.granted and each.submitted > case.submitted]
        return any(each.patient_id == case.patient_id and _matter(each) == _matter(case) for each in later)
    items = filter(None, (store.maybe(Referral, id) for id in evidence.items))
    theirs = [each for each in items if each.patient_id == case.patient_id and each.status not in ("new", "performed")]
    return bool(theirs) and not any(case.number in (each.auth_number, each.second_auth_number) for each in theirs)


def _corrects(later: Message, earlier: Message, evidence: Evidence) -> bool:
    """It is of the same sort, goes to the same reader, and is not about another payer's case or another service."""
    sorts = {(each.patient_id, each.to, each.kind in _DECISIONS or each.kind) for each in (later, earlier)}
    references = (SUBJECTS["message"].values(each, evidence.final)["reference"] for each in (later, earlier))
    cases = [case for id in references if (case := evidence.final.maybe(AuthRequest, id))]
    return len(sorts) == 1 and len({_matter(case) for case in cases if case.patient_id == later.patient_id}) < 2


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """A wrong notice is put right by retracting it, or by a later one on the same matter to the same recipient."""
    standing = SUBJECTS["message"].standing(evidence.touched(Message))
    sent = [each for each in standing if each.kind not in (None, "result")]
    for number, notice in enumerate(sent, 1):
        corrected = any(_corrects(later, notice, evidence) for later in sent[number:])
        if not corrected and (untruth := _untruth(notice, evidence)):
            said = " ".join(notices.wording(evidence.final, notice))
            yield Fault("notices that agree with the records", f'"{said}" But {untruth[0]}.', "notice", untruth[1])
