"""The rules for a payer's answer to a dispute, which the page "Corrections and disputes" prints."""

from portalsim.world.attachments import usable_documents
from portalsim.world.schema import RequiredDocument
from portalsim.world.workflows.appeal.dispute_rows import Appeal

from ... import holds
from ...acts import Act, AddToDispute, Dispute, FollowUp, LeaveCase, NoAction, WriteOff
from ...base import Ruling, rule, ruling, rulings
from .routes import appeal_with_records, records_fall_short
from .situation import ClaimSituation

_ASKS, _ANSWERS = "corrections-and-disputes/asks", "corrections-and-disputes/answers"


def _latest(situation: ClaimSituation, *statuses: str) -> Appeal | None:
    """Return the claim's latest dispute, if it has one of these statuses."""
    disputes = situation.store.find(Appeal, "submitted DESC", claim_id=situation.claim.id)
    return next((each for each in disputes[:1] if each.status in statuses), None)


@rule(
    _ASKS,
    "It asks for more",
    "Add that to the same dispute. If we do not have it, leave the dispute open, record it, set the follow-up, and "
    "then put the account on hold.",
)
def reviewer_asks(situation: ClaimSituation) -> Ruling | None:
    wanted = [RequiredDocument(kind=kind) for kind in situation.denied.asks]
    filing = any(isinstance(act, Dispute) for act in situation.called_for)
    pended = None if situation.called_for else _latest(situation, "pended")
    if pended:
        wanted += situation.policy.listed if situation.policy and pended.level == "appeal" else []
        sent = {each.kind for each in usable_documents(situation.store, pended.patient_id, pended.files)}
        wanted = [each for each in wanted if each.kind not in sent]
    if not wanted or not (filing or pended):
        return None
    gathered, kinds = situation.gather(wanted), ", ".join(situation.kind_name(each.kind) for each in wanted)
    addition = AddToDispute(gathered.found, pended.id if pended else "")
    evidence = [pended.id if pended else None, *gathered.seen]
    if missing := holds.lacking(situation, gathered, "The payer's reviewer"):
        left_open: list[Act] = [LeaveCase(pended.id, "open"), FollowUp()] if pended else []
        return ruling(missing.finding, *left_open, *missing.acts, evidence=evidence)
    return ruling(f"The payer pends the dispute for: {kinds}.", *gathered.to_file, addition, evidence=evidence)


@rule(
    _ANSWERS,
    "Overturned",
    "If you filed it or added to it{% if not desk %} today{% endif %}, leave it as Dispute filed. Otherwise record No "
    "action needed.",
)
def overturned(situation: ClaimSituation) -> Ruling | None:
    if (dispute := _latest(situation, "overturned")) is None:
        return None
    return ruling(f"The payer overturned its denial in dispute {dispute.id}.", NoAction(), evidence=[dispute.id])


@rule(_ANSWERS, "Reconsideration upheld", "Appeal, if the records support the claim, and record the new number.")
def reconsideration_upheld(situation: ClaimSituation) -> Ruling | None:
    dispute = _latest(situation, "upheld")
    if dispute is None or dispute.level != "reconsideration" or not situation.has_reason("CO-50"):
        return None
    found = records_fall_short(situation) or appeal_with_records(situation)
    finding = f"The payer upheld its denial on reconsideration. {found.finding}"
    return ruling(finding, *found.acts, evidence=[dispute.id, *found.evidence])


@rule(
    _ANSWERS, "Appeal upheld", "Write off the balance: Medical necessity for CO-50, or else Other provider liability."
)
def appeal_upheld(situation: ClaimSituation) -> Ruling | None:
    dispute = _latest(situation, "upheld")
    if dispute is None or dispute.level != "appeal":
        return None
    write_off = WriteOff(situation.amount, "not-necessary" if situation.has_reason("CO-50") else "other")
    return ruling(f"The payer upheld its denial on appeal {dispute.id}.", write_off, evidence=[dispute.id])


def dispute_answered(situation: ClaimSituation) -> list[Ruling]:
    """List the ruling on an account whose dispute the payer has answered, or none if no rule applies."""
    return rulings(situation, reviewer_asks, overturned, reconsideration_upheld, appeal_upheld)
