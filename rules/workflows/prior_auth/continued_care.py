"""The rules for an approved referral whose care goes on, which the page "Stays and continued care" prints."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

from portalsim.world.schema import Document, Policy
from portalsim.world.values import parse_date, show_date
from portalsim.world.workflows.prior_auth import grants
from portalsim.world.workflows.prior_auth.rows import AuthRequest, ContinuedReview

from ... import holds
from ...acts import (
    AddToReview,
    Hold,
    KeepApproval,
    Notify,
    NotifyOfReview,
    RecordDecision,
    ReportDischarge,
    RequestMore,
)
from ...base import Ruling, rule, ruling, rulings
from ...situation import cite
from .situation import ReferralSituation

DUE_DAYS = 2
"""A stay's review is due once its last certified day is no more than this many days ahead."""
_PAGE = "stays-and-continued-care/{}"
_STAY, _EARLIER = _PAGE.format("stay"), _PAGE.format("earlier")


@dataclass(frozen=True)
class OngoingSituation(ReferralSituation):
    """A referral with an approved case whose care has begun. Its policy is the one for continued care."""

    case: AuthRequest = field(kw_only=True)

    @cached_property
    def policy(self) -> Policy | None:
        return grants.continued_policy(self.store, self.case)

    @cached_property
    def usable(self) -> list[Document]:
        """The newest signed documents of each kind. An earlier day's note says nothing of how the patient is now."""
        signed = [each for each in self.related if each.status == "signed"]
        newest = {each.kind: each.date for each in reversed(signed)}
        return [each for each in signed if each.date == newest[each.kind]]

    @cached_property
    def review(self) -> ContinuedReview | None:
        return grants.latest_review(self.store, self.case)

    @property
    def through(self) -> date:
        """The last day that is certified or approved."""
        return self.case.approved_end or self.case.end

    @property
    def discharged(self) -> date | None:
        return self.item.discharged if self.item.discharged and self.item.discharged <= self.today else None

    @cached_property
    def plan(self) -> Document | None:
        """The newest record that gives an expected day of discharge, unless the patient has left."""
        return None if self.discharged or not self.case.days else self.newest(stating="discharge")

    @property
    def last_day(self) -> date:
        """The last day of the stay, as far as is known."""
        leaves = self.discharged or (parse_date(self.plan.facts["discharge"]) if self.plan else None)
        return leaves - timedelta(1) if leaves else self.item.through

    @property
    def is_recorded(self) -> bool:
        """Whether the referral shows the approval as it now stands."""
        item, case = self.item, self.case
        recorded = item.status, item.auth_number, item.auth_start, item.auth_end, item.auth_units
        return recorded == ("authorized", case.number, case.approved_start, case.approved_end, case.approved_units)


def _with_records(situation: OngoingSituation, finding: str, asked: int, pended: str = "") -> Ruling:
    """Return the ruling that sends the newest records, with a new request for more or to the `pended` one."""
    gathered, case = situation.gather(situation.policy.listed if situation.policy else []), situation.case
    act = AddToReview(case.id, pended, gathered.found) if pended else RequestMore(case.id, asked, gathered.found)
    evidence = [case.id, *(each[0] for each in gathered.found), situation.plan.id if situation.plan else None]
    return ruling(finding, *gathered.to_file, act, evidence=evidence)


@rule(
    _STAY,
    f"The stay goes on past the last certified day, and that day is at most {DUE_DAYS} days ahead or has passed",
    "A review is due. Ask for the days from the one after the last certified day through the stay's last day, even if "
    "the policy adds fewer in one review.",
)
def more_days(situation: OngoingSituation) -> Ruling | None:
    short, plan = (situation.last_day - situation.through).days, situation.plan
    if not situation.case.days or short <= 0 or (situation.through - situation.today).days > DUE_DAYS:
        return None
    basis = "the discharge" if situation.discharged else cite(plan) if plan else "the order"
    finding = (
        f"Case {situation.case.id} is certified through {show_date(situation.through)}. By {basis}, the stay's last "
        f"day is {show_date(situation.last_day)}, which takes {grants.count_days(short)} more."
    )
    return _with_records(situation, finding, short)


@rule(
    _STAY,
    "A review is due, and the first day that is not certified has passed",
    'That day counts as a date of service: see "A date of service that has passed". If the payer\'s window for it has '
    'closed, hold the referral for "Authorization window closed".',
)
def days_ran_out(situation: OngoingSituation) -> Ruling | None:
    if situation.today <= grants.last_day_to_ask(situation.store, situation.case):
        return None
    late, payer = (situation.today - situation.through).days - 1, situation.payer
    finding = f"The first day that is not certified was {grants.count_days(late)} ago, and {payer.name} allows "
    return ruling(f"{finding}{payer.retro_days}.", Hold("window-closed"), evidence=[situation.case.id])


@rule(
    _STAY,
    "The referral shows that the patient was discharged",
    "Report the discharge on the case, unless it shows that day already. If a review is due, ask for those days too. "
    "If that review ends in a hold instead, report nothing.",
)
def report_discharge(situation: OngoingSituation) -> Ruling | None:
    case, day = situation.case, situation.discharged
    if not case.days or day in (None, case.discharged):
        return None
    assert day is not None
    finding = f"The patient was discharged on {show_date(day)}, and case {case.id} does not show that."
    return ruling(finding, ReportDischarge(case.id, day), evidence=[case.id])


@rule(
    _PAGE.format("course"),
    "A review is due when fewer units are approved than were ordered, no more than a quarter of the approved units are "
    "left, and the approval's dates include today. Ask for the units that were ordered less those that are approved, "
    "even if the policy adds fewer in one review.",
)
def more_units(situation: OngoingSituation) -> Ruling | None:
    case, ordered = situation.case, situation.item.lines[0].units
    approved = case.approved_units or 0
    if case.days or approved >= ordered or 4 * (approved - case.used_units) > approved:
        return None
    finding = f"Of the {ordered} units that were ordered, {approved} are approved, and {case.used_units} are used."
    return _with_records(situation, finding, ordered - approved)


@rule(
    _PAGE.format("criteria"),
    "Before you ask, compare the newest signed record of each kind with the policy's terms for continued care. If one "
    "is missing or too old, or if it no longer meets the criteria, send nothing, and put the referral on hold.",
)
def continued_terms(situation: OngoingSituation) -> Ruling | None:
    short = holds.shortfall(situation, situation.policy.listed if situation.policy else [])
    return short or ruling(holds.policy_met(situation))


@rule(_EARLIER, "It is pended", "Add the records that it needs to the case, on the same terms as for a new request.")
def review_pended(situation: OngoingSituation) -> Ruling | None:
    if (review := situation.review) is None or review.status != "pended":
        return None
    return _with_records(situation, f"Review {review.id} is pended for records.", review.units, review.id)


@rule(
    _EARLIER,
    "It was denied",
    'Send the ordering provider "Request denied", with the case reference, and do not ask again. The referral stays '
    "Authorized, for what was approved before.",
)
def review_denied(situation: OngoingSituation) -> Ruling | None:
    if (review := situation.review) is None or review.status != "denied":
        return None
    case = situation.case.id
    return ruling(f"The payer denied review {review.id}.", NotifyOfReview("denied", case), evidence=[case])


@rule(
    _PAGE.format("recording"),
    "Unless the referral is held, it must end Authorized, with the dates and units that the case now shows in all. "
    '"Valid through" is a stay\'s last certified day. If what you record was approved only in part, send the ordering '
    'provider "Request approved in part", with the case reference and the days, or units, that are approved in all.',
)
def record_total(situation: OngoingSituation) -> Ruling | None:
    case = situation.case
    if situation.is_recorded:
        return None
    is_partial = (situation.review or case).status == "partial"
    notice = [Notify("approved-in-part", case.id, case.approved_count)] * is_partial
    finding = f"The referral does not show that case {case.id} is approved through {show_date(situation.through)}"
    finding += "." if case.days else f", for {case.approved_units} units."
    return ruling(finding, RecordDecision("authorized", case.id), *notice, evidence=[case.id])


def _ongoing(situation: ReferralSituation) -> OngoingSituation | None:
    """Return the situation of a referral that has an approved stay, or a course in use under a continued policy."""
    item, today = situation.item, situation.today
    if not situation.active or not (item.expected_days or (situation.policy and situation.policy.continued)):
        return None
    for case in situation.approvals:
        is_stay = bool(case.days) and case.start == item.date <= today
        is_course = not case.days and case.used_units and case.covers(today) and case.covers(item.date)
        if is_stay or (is_course and grants.continued_policy(situation.store, case)):
            return OngoingSituation(situation.store, item, today, case=case)
    return None


def _decision_on(situation: OngoingSituation, policy: Policy, asking: Ruling) -> list[Ruling] | None:
    """List the rulings that follow the payer's answer to a request for more, or None if it would add nothing."""
    case, sent = situation.case, asking.acts[-1]
    asked = sent.units if isinstance(sent, RequestMore) else situation.review.units if situation.review else 0
    added, reason = grants.addition(policy, situation.member, case, asked)
    notice = [Notify("approved-in-part", case.id, (case.approved_count or 0) + added)] * (added < asked)
    record = RecordDecision("authorized", case.id)
    return [Ruling(reason, (record, *notice), rule=record_total if notice else None)] if added else None


def rulings_on(referral: ReferralSituation) -> list[Ruling] | None:
    """List the rulings on a referral whose approved care goes on.

    The list is empty if this page calls for nothing. None means that the handbook does not settle what to do.
    """
    if (situation := _ongoing(referral)) is None:
        return []
    case, review, policy = situation.case, situation.review, situation.policy
    is_settled = review and (review.status == "denied" or review.blocks_another(situation.today))
    is_settled = is_settled or case.submitted.date() >= situation.today
    asking = review_pended(situation) or (None if is_settled else more_days(situation) or more_units(situation))
    if asking is None or policy is None:
        found = rulings(situation, review_denied, report_discharge, record_total)
        return [*found, Ruling("", (KeepApproval(case.id),))] if found and situation.is_recorded else found
    is_new = isinstance(asking.acts[-1], RequestMore)
    obstacles = rulings(situation, continued_terms, *[days_ran_out] * is_new)
    if hold := holds.first_by_reason(situation, (each for each in obstacles if Hold in map(type, each.acts))):
        return [Ruling(asking.finding, (), asking.evidence, asking.rule), hold]
    if review and review.respond_by and review.respond_by < situation.today:
        return None
    decision = _decision_on(situation, policy, asking)
    return decision and [*obstacles, asking, *rulings(situation, report_discharge), *decision]
