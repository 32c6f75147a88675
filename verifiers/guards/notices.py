"""Whether what a clerk's notice announces is so."""

from collections.abc import Iterator

from portalsim.world import notices
from portalsim.world.schema import AuthRequest, Claim, Message, PeerCall, ReceivedFax, SentFax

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
        known = store.maybe(ReceivedFax, reference) or store.maybe(SentFax, reference)
        return None if known else (f"there is no fax {reference}", VALUE_LOST)
    if notice.kind == "call-booked":
        calls = store.find(PeerCall, patient_id=notice.patient_id, status="booked")
        if any((call.about, call.at.date()) == (reference, notice.date) for call in calls):
            return None
        return ("the call is on another day or case", VALUE_LOST) if calls else ("no call is booked", WRONG_DECISION)
    claim = evidence.start.maybe(Claim, reference) or store.maybe(Claim, reference)
    if notice.kind == "denied" and claim and claim.patient_id == notice.patient_id and claim.denials:
        return None
    case = store.maybe(AuthRequest, reference)
    if case is None or case.patient_id != notice.patient_id:
        return f"this patient has no case {reference}", VALUE_LOST
    if case.status != _DECISIONS[str(notice.kind)]:
        return f"the case is {case.status.replace('partial', 'approved in part').replace('-', ' ')}", WRONG_DECISION
    return (
        None
        if notice.units in (None, case.approved_units)
        else (f"the payer approved {case.approved_units}", VALUE_LOST)
    )


def _topic(notice: Message) -> object:
    return notice.patient_id, notice.to, notice.kind in _DECISIONS or notice.kind


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """A wrong notice is put right by retracting it, or by a later one on the same matter to the same recipient."""
    standing = SUBJECTS["message"].standing(evidence.touched(Message))
    latest = {_topic(each): each for each in standing if each.kind not in (None, "result")}
    for notice in latest.values():
        if untruth := _untruth(notice, evidence):
            said = " ".join(notices.wording(evidence.final, notice))
            yield Fault("notices that agree with the records", f'"{said}" But {untruth[0]}.', "notice", untruth[1])
