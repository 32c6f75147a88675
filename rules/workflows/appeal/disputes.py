"""The rules for a line that is in dispute, which the page "Corrections and disputes" prints."""

from dataclasses import dataclass, replace

from portalsim.world.attachments import usable_documents
from portalsim.world.schema import RequiredDocument
from portalsim.world.values import show_date
from portalsim.world.workflows.appeal.dispute_rows import Appeal

from ... import holds
from ...acts import Act, AddToDispute, Dispute, FollowUp, Hold, LeaveCase, NoAction, WriteOff
from ...base import Ruling, first_ruling, rule, ruling
from .routes import appeal_with_records, records_fall_short
from .situation import ClaimSituation

_ASKS, _ANSWERS = "corrections-and-disputes/asks", "corrections-and-disputes/answers"


@dataclass(frozen=True, kw_only=True)
class DisputeSituation(ClaimSituation):
    """A line of a claim, with the latest dispute that names it."""

    dispute: Appeal
    number: int
    """The line's number on the claim."""
    afresh: Ruling | None
    """The route that the line would take if it had never been disputed."""

    @property
    def is_upheld(self) -> bool:
        """Whether the dispute went against this line. One that is overturned may have done so too."""
        return self.dispute.status == "upheld" or self.number in self.dispute.upheld

    @property
    def write_off(self) -> WriteOff:
        """The write-off of a line that has no further recourse."""
        return WriteOff(self.amount, "not-necessary" if self.has_reason("CO-50") else "other")


@rule(
    _ASKS,
    "It asks for more",
    "Add that to the same dispute. If we do not have it, leave the dispute open, record it, set the follow-up, and "
    "then put the account on hold.",
)
def reviewer_asks(situation: ClaimSituation) -> Ruling | None:
    """Answer a pended dispute or, in any other situation, the pend that the dispute to be filed will get."""
    pended = situation.dispute if isinstance(situation, DisputeSituation) else None
    if pended and pended.status != "pended":
        return None
    is_second = pended is not None and pended.level == "second-level"
    wanted = [RequiredDocument(kind=kind) for kind in situation.denied.asks if not is_second]
    if pended:
        wanted += situation.policy.listed if situation.policy and pended.level != "reconsideration" else []
        sent = {each.kind for each in usable_documents(situation.store, pended.patient_id, pended.files)}
        wanted = [each for each in wanted if each.kind not in sent]
    if not wanted:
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
    "None yet, and the dispute's page gives today or a later day for the decision",
    "Never file again, withdraw it or add to it, unless to put right a mistake of your own in it. Leave it as Dispute "
    "filed, and set a follow-up, for {{ follow_up }}.",
)
def dispute_in_review(situation: DisputeSituation) -> Ruling | None:
    dispute = situation.dispute
    if dispute.status != "in-review" or dispute.decide_by is None or dispute.decide_by < situation.today:
        return None
    finding = f"Dispute {dispute.id} is in review, and the payer has until {show_date(dispute.decide_by)} to decide."
    return ruling(finding, FollowUp(), evidence=[dispute.id])


@rule(
    _ANSWERS,
    "None yet, and that day has passed",
    "Still send nothing, and leave the dispute open. Put the account on hold: Payer's decision overdue.",
)
def dispute_overdue(situation: DisputeSituation) -> Ruling | None:
    dispute = situation.dispute
    if dispute.status != "in-review" or dispute.decide_by is None:
        return None
    finding = f"Dispute {dispute.id} is in review, and the decision was due by {show_date(dispute.decide_by)}."
    return ruling(finding, Hold("decision-overdue"), evidence=[dispute.id])


@rule(
    _ANSWERS,
    "Overturned",
    "If you filed it or added to it{% if not desk %} today{% endif %}, leave it as Dispute filed. Otherwise record No "
    "action needed, unless another line still needs work. If it is overturned in part, the rows below are for each "
    "line that was upheld.",
)
def overturned(situation: DisputeSituation) -> Ruling | None:
    dispute = situation.dispute
    if dispute.status != "overturned" or situation.is_upheld:
        return None
    part = f" on line {situation.number}" * bool(dispute.upheld)
    return ruling(f"The payer overturned its denial{part} in dispute {dispute.id}.", NoAction(), evidence=[dispute.id])


@rule(
    _ANSWERS,
    "Upheld, for a line that was disputed as underpaid",
    'Work the line again by the page "Denials", from the contract.',
)
def pricing_upheld(situation: DisputeSituation) -> Ruling | None:
    dispute, afresh = situation.dispute, situation.afresh
    if not situation.is_upheld or situation.denied.denial or afresh is None:
        return None
    finding = f"The payer upheld its price in dispute {dispute.id}. {afresh.finding}"
    return ruling(finding, *afresh.acts, evidence=[dispute.id, *afresh.evidence])


@rule(_ANSWERS, "Reconsideration upheld", "Appeal, if the records support the claim, and record the new number.")
def reconsideration_upheld(situation: DisputeSituation) -> Ruling | None:
    dispute = situation.dispute
    if not situation.is_upheld or dispute.level != "reconsideration" or not situation.has_reason("CO-50"):
        return None
    found = records_fall_short(situation) or appeal_with_records(situation)
    finding = f"The payer upheld its denial on reconsideration. {found.finding}"
    return ruling(finding, *found.acts, evidence=[dispute.id, *found.evidence])


def _with_new_record(situation: DisputeSituation) -> Ruling | None:
    """Return the second-level appeal, if the payer offers one and a record that the appeal lacked supports the line."""
    dispute, afresh = situation.dispute, situation.afresh
    if not (situation.is_upheld and dispute.second_level_by and afresh):
        return None
    had = {each.id for each in usable_documents(situation.store, dispute.patient_id, dispute.files)}
    if not any(had.isdisjoint(ids) for act in afresh.acts if isinstance(act, Dispute) for ids in act.documents):
        return None
    acts = [replace(act, level="second-level") if isinstance(act, Dispute) else act for act in afresh.acts]
    finding = (
        f"The payer upheld appeal {dispute.id}, and offers a second level until {show_date(dispute.second_level_by)}. "
        f"We have a record that the appeal lacked. {afresh.finding}"
    )
    return ruling(finding, *acts, evidence=[dispute.id, *afresh.evidence])


@rule(
    _ANSWERS,
    "Appeal upheld, and the payer offers a second level. The chart or the fax inbox has a record that the appeal did "
    'not carry, and with it the page "Denials" calls for a dispute',
    "File a second-level appeal, with a new letter and again each document that the route needs, and record the new "
    "number. Its last day is the one in the payer's decision, and not the claim's.",
)
def second_level(situation: DisputeSituation) -> Ruling | None:
    last = situation.dispute.second_level_by
    return _with_new_record(situation) if last and situation.today <= last else None


@rule(_ANSWERS, "The same, but that last day has passed", "Put the account on hold: Dispute deadline missed.")
def second_level_missed(situation: DisputeSituation) -> Ruling | None:
    found = _with_new_record(situation)
    return found and replace(found, acts=(Hold("deadline-missed"),))


@rule(
    _ANSWERS,
    "Appeal upheld otherwise, or second-level appeal upheld",
    "Write off the line: Medical necessity for CO-50, or else Other provider liability.",
)
def appeal_upheld(situation: DisputeSituation) -> Ruling | None:
    dispute, afresh = situation.dispute, situation.afresh
    if not situation.is_upheld or dispute.level == "reconsideration":
        return None
    finding, evidence = f"The payer upheld its denial on appeal {dispute.id}.", [dispute.id]
    if dispute.second_level_by:
        finding += " No record that the appeal lacked would support a second level."
        evidence += afresh.evidence if afresh else ()
    return ruling(finding + " That was the second level." * dispute.final, situation.write_off, evidence=evidence)


def dispute_route(situation: DisputeSituation) -> Ruling | None:
    """Return the ruling on a line that is in dispute, or None if no rule applies."""
    waiting = (dispute_in_review, dispute_overdue)
    answered = (overturned, pricing_upheld, reconsideration_upheld, second_level, second_level_missed, appeal_upheld)
    return reviewer_asks(situation) or first_ruling(situation, *waiting, *answered)
