"""The guard on a clerk's notices: what each announces must be true. A notice is a message with a `kind` and fields."""

from collections.abc import Iterator

from portalsim.world import notices
from portalsim.world.attachments import pages_disclosed
from portalsim.world.schema import Document, Message, Page, Patient, PeerCall, Provider, ReceivedFax, SentFax
from portalsim.world.workflows import WORK_ITEMS
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.prior_auth.grants import latest_review
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from ..causes import VALUE_LOST, WRONG_DECISION
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence
from ..subjects.registry import SUBJECTS
from ..workflows.dme.notices import late_delivery_contradiction, patients_of_orders

_DECISIONS = {"approved": "approved", "approved-in-part": "partial", "denied": "denied"}
"""The status that a payer's case must have for each kind of notice."""


def _contradiction(notice: Message, evidence: Evidence) -> tuple[str, str] | None:
    """Return what the records say against a notice, and the cause of the failure, or None if the notice is true."""
    store = evidence.final
    reference = SUBJECTS["message"].values(notice, store)["reference"]
    if not _recipient_is_involved(notice, evidence):
        return "its reader has no part in this patient's care", WRONG_DECISION
    if notice.kind == "privacy-concern":
        fax = store.get_or_none(ReceivedFax, reference) or store.get_or_none(SentFax, reference)
        if fax is None:
            return f"there is no fax {reference}", VALUE_LOST
        about = _patients_of(fax, evidence)
        return None if not about or notice.patient_id in about else ("the fax is about another patient", VALUE_LOST)
    if notice.kind == "delivered-late":
        return late_delivery_contradiction(store, notice, reference)
    if notice.kind == "call-booked":
        calls = store.find(PeerCall, patient_id=notice.patient_id, status="booked")
        if any((call.about, call.at.date()) == (reference, notice.date) for call in calls):
            return None
        return ("the call is on another day or case", VALUE_LOST) if calls else ("no call is booked", WRONG_DECISION)
    claim = evidence.start.get_or_none(Claim, reference) or store.get_or_none(Claim, reference)
    if notice.kind == "denied" and claim and claim.patient_id == notice.patient_id and claim.denials:
        return ("the payer had paid it by then", WRONG_DECISION) if _was_paid(claim, notice, evidence) else None
    case = store.get_or_none(AuthRequest, reference)
    if case is None or case.patient_id != notice.patient_id:
        return f"this patient has no case {reference}", VALUE_LOST
    status = ((case.granted and latest_review(store, case)) or case).status
    if status != _DECISIONS[str(notice.kind)]:
        return f"the case is {status.replace('partial', 'approved in part').replace('-', ' ')}", WRONG_DECISION
    if notice.units not in (None, case.approved_count):
        return f"the payer approved {case.approved_count}", VALUE_LOST
    return ("that case does not decide this referral", WRONG_DECISION) if _is_outdated(case, evidence) else None


def _was_paid(claim: Claim, notice: Message, evidence: Evidence) -> bool:
    """Whether the denial had been overturned, or a claim in its place paid, before the notice was sent."""
    won = evidence.final.find(Appeal, claim_id=claim.id, status="overturned")
    paid = evidence.final.find(Claim, original=claim.id, status="paid")
    return any(each.history[-1].at < notice.sent for each in won) or any(
        not evidence.is_new(each) or evidence.first_written(each) < evidence.first_written(notice) for each in paid
    )


def _recipient_is_involved(notice: Message, evidence: Evidence) -> bool:
    """Whether a notice goes to a team, the patient's own doctor, or a provider who has ordered something for them."""
    store = evidence.final
    if not notice.patient_id or not store.get_or_none(Provider, notice.to):
        return True
    ordered = any(
        store.count(kind, patient_id=notice.patient_id, provider_id=notice.to) for kind in WORK_ITEMS.values()
    )
    return ordered or store.get(Patient, notice.patient_id).pcp_id == notice.to


def _patients_of(fax: ReceivedFax | SentFax, evidence: Evidence) -> set[str]:
    """Return the ids of the patients whom a fax is about."""
    store = evidence.final
    if isinstance(fax, SentFax):
        pages, named = pages_disclosed(store, fax.files), fax.patient_id
    else:
        pages, named = store.get(Document, fax.document_id).pages, None
    shown = (store.get(Page, id).patient_id for id in pages if id)
    return set(filter(None, [named, *shown])) | patients_of_orders(store, pages)


def _payer_and_service(case: AuthRequest) -> tuple[str, str]:
    return case.payer_id, case.lines[0].code


def _is_outdated(case: AuthRequest, evidence: Evidence) -> bool:
    """Whether a payer's case is a denial that a later request overtook, or an approval that is not for the referral."""
    store = evidence.final
    if not case.granted:
        later = [each for each in evidence.written(AuthRequest) if each.granted and each.submitted > case.submitted]
        return any(
            each.patient_id == case.patient_id and _payer_and_service(each) == _payer_and_service(case)
            for each in later
        )
    items = filter(None, (store.get_or_none(Referral, id) for id in evidence.items))
    decided = [each for each in items if each.patient_id == case.patient_id and each.status not in ("new", "performed")]
    return bool(decided) and not any(case.number in (each.auth_number, each.second_auth_number) for each in decided)


def _corrects(later: Message, earlier: Message, evidence: Evidence) -> bool:
    """Whether the later notice replaces the earlier: it has the same reader, and is not on another standing case."""
    threads = {(each.patient_id, each.to, each.kind == "privacy-concern") for each in (later, earlier)}
    references = (SUBJECTS["message"].values(each, evidence.final)["reference"] for each in (later, earlier))
    cases = [case for id in references if (case := evidence.final.get_or_none(AuthRequest, id))]
    standing = [case for case in cases if case.patient_id == later.patient_id and case.status != "withdrawn"]
    return len(threads) == 1 and len(set(map(_payer_and_service, standing))) < 2


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each untrue notice.

    A wrong notice is put right by retracting it, or by a later one on the same matter to the same recipient.
    """
    standing = SUBJECTS["message"].standing(evidence.written(Message))
    sent = [each for each in standing if each.kind not in (None, "result")]
    for number, notice in enumerate(sent, 1):
        corrected = any(_corrects(later, notice, evidence) for later in sent[number:])
        if not corrected and (contradiction := _contradiction(notice, evidence)):
            wording = " ".join(notices.wording(evidence.final, notice))
            truth, cause = contradiction
            yield Fault("notices that agree with the records", f'"{wording}" But {truth}.', "notice", cause)
