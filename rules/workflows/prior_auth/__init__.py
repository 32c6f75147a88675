"""The rules for a referral, which the pages "Prior authorization" and "Recording a decision" print."""

from dataclasses import replace
from datetime import date, timedelta

from portalsim.world import policy as policies
from portalsim.world.schema import Plan
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.workflows.prior_auth.grants import grant
from portalsim.world.workflows.prior_auth.rows import ApprovedLine, AuthRequest, Referral

from ... import holds
from ...acts import AddToRequest, BookCall, Extend, Hold, LeaveCase, Notify, RecordDecision, RequestAuth, Withdraw
from ...base import Disposition, Ruling, first_ruling, rule, ruling, rulings, settled_by
from ...office import office_ruling
from ...situation import cite
from . import continued_care
from .situation import ReferralSituation

IMPLAUSIBLE = 5
"""How many times a policy's most units a referral may be for, before its quantity is in doubt."""


def _has_units(case: AuthRequest) -> bool:
    return case.used_units < (case.approved_units or 0)


def _span(case: AuthRequest) -> str:
    return f"{show_date(case.approved_start)} through {show_date(case.approved_end)}"


_STEPS, _COVERAGE = "prior-authorization/{}", "prior-authorization/coverage"
_EXISTING, _RECORDING = "prior-authorization/existing", "recording-a-decision/{}"


@rule(
    _STEPS.format("requirement"),
    "3. Look up whether the member's plan needs authorization for the code. If not, record that, and stop.",
)
def none_required(situation: ReferralSituation) -> Ruling | None:
    if policies.authorization_policy(situation.store, situation.member, [each.code for each in situation.item.lines]):
        return None
    plan = situation.store.get(Plan, situation.member.plan_id)
    return ruling(f"{plan.name} needs no authorization for {situation.code}.", RecordDecision("not-required"))


@rule(
    _STEPS.format("search"),
    "4. Search for an authorization that already exists. A facility sometimes gets one without telling us. If one "
    "fits, record it, and stop. Never ask a payer for what it has already approved or is still reviewing.",
)
def approval_fits(situation: ReferralSituation) -> Ruling | None:
    case = next((each for each in situation.approvals if _has_units(each) and each.covers(situation.item.date)), None)
    if case is None:
        return None
    finding = f"Case {case.id} is approved for this code, side and facility, from {_span(case)}."
    return ruling(finding, RecordDecision("authorized", case.id), evidence=[case.id])


@rule(
    _STEPS.format("submit"),
    "6. Submit the request with its documents. {% if desk %}Record it as pending. Check its status each morning"
    "{% else %}Check its status{% endif %} until the payer decides, and record the decision on the referral.",
)
def submit(situation: ReferralSituation) -> Ruling | None:
    gathered, (coverage, member) = situation.gather(situation.required), situation.active[situation.rank]
    request = RequestAuth(coverage.id, member.id, gathered.found, bool(_danger(situation)))
    return ruling(holds.policy_met(situation), *gathered.to_file, request, evidence=gathered.seen)


def _danger(situation: ReferralSituation) -> bool:
    return any(each.facts.get("danger") is True and each.status == "signed" for each in situation.related)


@rule(
    "prior-authorization/urgency",
    "Urgency:: Expedited when, and only when, the clinician writes that waiting endangers life, health or recovery. A "
    "priority flag or the patient's convenience does not count.",
)
def urgency(situation: ReferralSituation) -> Ruling | None:
    stating = [each for each in situation.related if "danger" in each.facts and each.status == "signed"]
    if _danger(situation):
        document = next(each for each in stating if each.facts["danger"])
        return ruling(f"In {cite(document)}, the clinician writes that waiting is a danger.", evidence=[document.id])
    if situation.item.priority == "routine" and not any(each.kind == "addendum" for each in stating):
        return None
    return ruling("No clinician writes that waiting is a danger.", evidence=[each.id for each in stating])


@rule(
    _COVERAGE,
    "The payer does not know the member ID",
    "Use the ID on the newest insurance card in the chart. If that fails too, the coverage is not active.",
)
def new_card(situation: ReferralSituation) -> Ruling | None:
    (coverage, member), card = situation.active[situation.rank], situation.newest_card
    if coverage.member_id == member.id or card is None:
        return None
    return ruling(f"The payer knows the ID on {cite(card)}, and not the chart's.", evidence=[coverage.id, card.id])


@rule(
    _COVERAGE,
    "The coverage is not active on the date of service, and another in the chart is",
    "Work the referral with that other payer, by its policy and network.",
)
def other_coverage(situation: ReferralSituation) -> Ruling | None:
    own, (active, _) = situation.coverages[0], situation.active[0]
    if own == active:
        return None
    finding = f"On {show_date(situation.item.date)}, only the coverage with {situation.payer.name} is active."
    return ruling(finding, evidence=[own.id, active.id])


@rule(
    _COVERAGE,
    "Two coverages are active on that date",
    "Request from each payer. Record the decision of the coverage that is on the referral, whichever pays first, with "
    "the other's number under \"Second payer's authorization number\".",
)
def two_coverages(situation: ReferralSituation) -> Ruling | None:
    if len(situation.active) < 2:
        return None
    finding = f"Two coverages are active on {show_date(situation.item.date)}."
    return ruling(finding, evidence=[coverage.id for coverage, _ in situation.active])


@rule(_COVERAGE, "", "If the second payer needs no authorization for the code, work the referral with the first alone.")
def second_needs_none(situation: ReferralSituation) -> Ruling | None:
    found = none_required(situation)
    return found and ruling(found.finding)


@rule(
    _COVERAGE,
    "The eligibility answer says that a primary care referral is needed",
    "It is a required document, on the terms given there.",
)
def primary_care_referral(situation: ReferralSituation) -> Ruling | None:
    plan = situation.store.get(Plan, situation.member.plan_id)
    return ruling(f"{plan.name} needs a primary care referral.") if plan.documents else None


def _can_reach(situation: ReferralSituation, case: AuthRequest) -> bool:
    """Whether an approval ends before the date of service, and an extension would reach that. A stay has none."""
    end, day = case.approved_end or case.end, situation.item.date
    return _has_units(case) and not case.days and end < day <= case.last_day(situation.payer.extension_days)


@rule(
    _EXISTING,
    "Only its end date falls short",
    "Extend that same case on the portal, then record it with its new end date. Neither the policy nor the network "
    "is checked again.",
)
def extend(situation: ReferralSituation) -> Ruling | None:
    case = next((each for each in situation.approvals if _can_reach(situation, each)), None)
    if case is None:
        return None
    finding = f"Case {case.id} is approved from {_span(case)}, and the service is on {show_date(situation.item.date)}."
    return ruling(finding, Extend(case.id), RecordDecision("authorized", case.id), evidence=[case.id])


@rule(
    _EXISTING,
    "It is used up, or ends too early for an extension to reach the date",
    "Leave it as it is, and submit a new request that starts on the date of service.",
)
def approval_over(situation: ReferralSituation) -> Ruling | None:
    if not situation.approvals:
        return None
    case = situation.approvals[0]
    if not _has_units(case):
        return ruling(f"The approval in case {case.id} is used up.", evidence=[case.id])
    finding = f"The approval in case {case.id} was from {_span(case)}."
    return ruling(finding, LeaveCase(case.id, "unchanged"), evidence=[case.id])


@rule(
    _EXISTING,
    "It is current and unused, names the wrong code, side or facility, and fits no other order of the patient's",
    "Withdraw it, and submit a new request.{% if desk %} Under a hold, withdrawing it can wait.{% endif %}",
)
def wrong_approval(situation: ReferralSituation) -> Ruling | None:
    orders = situation.store.find(Referral, patient_id=situation.item.patient_id)
    services = situation.policy.services if situation.policy else []
    for case in situation.cases:
        current = case.granted and not case.used_units and (case.approved_end or case.end) >= situation.today
        if current and case.lines[0].code in services and not any(situation.is_for(case, each) for each in orders):
            finding = f"Case {case.id} is approved for another code, side or facility than was ordered."
            return ruling(finding, Withdraw(case.id), evidence=[case.id])
    return None


@rule(_EXISTING, "It is still in review after you check its status", "Record it as pending.")
def still_in_review(situation: ReferralSituation) -> Ruling | None:
    if (case := situation.own_case("in-review")) is None:
        return None
    return ruling(f"Case {case.id} is still in review.", RecordDecision("pending", case.id), evidence=[case.id])


@rule(
    "prior-authorization/pended",
    "If the payer pends a request for a document, even one that its policy does not list, add the document to the "
    "same case. If it is in neither the chart nor the fax inbox, leave the case open and put the referral on hold.",
)
def answer_pend(situation: ReferralSituation) -> Ruling | None:
    case = situation.own_case("pended")
    wanted = [*(situation.required if case else ()), *situation.further]
    gathered = situation.gather(wanted)
    if not wanted:
        return None
    if missing := holds.lacking(situation, gathered, "The payer's reviewer"):
        return missing
    kinds = ", ".join(situation.kind_name(each.kind) for each in wanted)
    addition = AddToRequest(gathered.found, case.id if case else "")
    evidence = [case.id if case else None, *gathered.seen]
    return ruling(f"The payer pends the request for: {kinds}.", *gathered.to_file, addition, evidence=evidence)


@rule(
    _RECORDING.format("telling"),
    "When the payer denies a correct request, or approves fewer units or days than were ordered, also send the "
    "ordering provider a notice. "
    'Use "Send message" on the referral, and choose "Request denied" or "Request approved in part". '
    "Its units are the first line's, even if only another line was cut, or for a stay all the days that are certified. "
    "Do not submit a correct request again: what happens next is the provider's choice.",
)
def tell_provider(situation: ReferralSituation) -> Ruling | None:
    standing = (each for each in situation.approvals if _has_units(each))
    case = next((each for each in standing if each.covers(situation.item.date) or _can_reach(situation, each)), None)
    if case is None and (denied := _denial(situation)):
        return ruling(f"The payer denied case {denied.id}.", Notify("denied", denied.id), evidence=[denied.id])
    case, item = case or situation.own_case("pended"), situation.item
    if case and case.granted:
        lines, days = [case.approved_for(line) or ApprovedLine(units=0) for line in item.lines], case.certified_days
    elif policy := situation.policy:
        lines, _, days = grant(
            situation.store, policy, situation.member, item.lines, item.date, item.through, item.expected_days
        )
    else:
        return None
    cut = [f"{days} of the {item.expected_days} days"] * (days < (item.expected_days or 0))
    cut = cut or [
        f"{each.units} of the {line.units} units{f' of {line.label}' * (len(lines) > 1)}"
        for line, each in zip(item.lines, lines, strict=True)
        if each.units < line.units
    ]
    if not cut:
        return None
    notice = Notify("approved-in-part", case.id if case else "", days or lines[0].units)
    return ruling(f"The payer approves {' and '.join(cut)} that were ordered.", notice)


def _denial(situation: ReferralSituation) -> AuthRequest | None:
    """Return the payer's denial of a correct request for this referral, unless a later case has overtaken it."""
    case = situation.own_case("denied", "approved", "partial", "pended", "in-review")
    return case if case and case.status == "denied" and case.end >= situation.item.date else None


@rule(_RECORDING.format("denied"), "Denied", "The payer denied a correct request.", "The case reference.")
def record_denial(situation: ReferralSituation) -> Ruling | None:
    if (case := _denial(situation)) is None:
        return None
    return ruling(f"Case {case.id} fits the order.", RecordDecision("denied", case.id), evidence=[case.id])


@rule(
    _RECORDING.format("calls"),
    "Book one only when the ordering provider asks for it. Book it from the case on the payer's portal, with that "
    "provider's NPI and the phone number on the order, on a day that they can take it. Record the denial, and send the "
    'provider the notice "Peer-to-peer call booked", which also tells them of the denial. If the payer\'s window has '
    'closed, put the referral on hold instead of recording the denial, and still send "Request denied".',
)
def peer_call(situation: ReferralSituation) -> Ruling | None:
    case, day, days = _denial(situation), situation.call_wanted_on, situation.payer.peer_days
    if case is None or day is None:
        return None
    denied = case.history[-1].at.date()
    finding = f"The provider asks for a call about case {case.id}, which was denied on {show_date(denied)}."
    if not days or situation.today > denied + timedelta(days):
        finding += f" {situation.payer.name} no longer takes one."
        return ruling(finding, Hold("window-closed"), Notify("denied", case.id), evidence=[case.id])
    booked = BookCall(case.id, day), RecordDecision("denied", case.id), Notify("call-booked", case.id, day=day)
    return ruling(finding, *booked, evidence=[case.id])


@holds.hold_rule
def out_of_network(situation: ReferralSituation) -> Ruling | None:
    if situation.facility.id not in situation.payer.out_of_network:
        return None
    finding = f"{situation.facility.name} is not in the network of {situation.payer.name}."
    return ruling(finding, Hold("out-of-network", (str(situation.item.order_id),)))


@holds.hold_rule
def short_of_policy(situation: ReferralSituation) -> Ruling | None:
    whole = holds.shortfall(situation, situation.required)
    if len(situation.ordered_sides) < 2 or (whole and holds.reason_of(whole) == "missing-document"):
        return whole
    each_side = (replace(situation, side=side) for side in sorted(situation.ordered_sides))
    short = [found for each in each_side if (found := holds.shortfall(each, situation.required))]
    if not short:
        return None
    cited = (id for each in short for act in each.acts if isinstance(act, Hold) for id in act.because)
    finding, gathered = " ".join(dict.fromkeys(each.finding for each in short)), situation.gather(situation.required)
    hold = Hold("criteria-not-met", tuple(dict.fromkeys(cited)))
    return ruling(finding, *gathered.to_file, hold, evidence=gathered.seen)


@holds.hold_rule
def implausible_quantity(situation: ReferralSituation) -> Ruling | None:
    policy, units = situation.policy, situation.item.lines[0].units
    if policy is None or situation.item.expected_days or units <= IMPLAUSIBLE * policy.max_units:
        return None
    finding = f"The referral is for {units} units, and policy {policy.id} allows {policy.max_units} in one request."
    return ruling(finding, Hold("quantity-implausible", (str(situation.item.order_id),)))


@holds.hold_rule
def too_late_to_ask(situation: ReferralSituation) -> Ruling | None:
    late, allowed = (situation.today - situation.item.date).days, situation.payer.retro_days
    if late <= allowed or situation.own_case("pended"):
        return None
    finding = f"The service was {late} days ago, and {situation.payer.name} allows {allowed}."
    return ruling(finding, Hold("window-closed"))


def _settled_at_payer(situation: ReferralSituation) -> list[Ruling]:
    """List the rulings on a referral that needs no new request, or none if it needs one."""
    if found := first_ruling(situation, none_required, still_in_review):
        return [found]
    if found := first_ruling(situation, approval_fits, extend):
        return [found, *rulings(situation, tell_provider)]
    if _denial(situation):
        return rulings(situation, peer_call) or rulings(situation, record_denial, tell_provider)
    return []


def _obstacle(situation: ReferralSituation) -> Ruling | None:
    """Return the hold that keeps a request from going to this payer, if there is one."""
    found = rulings(situation, out_of_network, short_of_policy, implausible_quantity, too_late_to_ask)
    return holds.first_by_reason(situation, found)


def _left_standing(situation: ReferralSituation, hold: Ruling) -> Ruling | None:
    """Return what a hold leaves at the payer: a pended case, or an approval that fits no order."""
    if not situation.active:
        return None
    if case := situation.own_case("pended"):
        # While one document is awaited, the others may be added. Under any other hold, nothing is sent.
        may_add = holds.reason_of(hold) == "missing-document"
        return Ruling(f"Case {case.id} is pended.", (LeaveCase(case.id, "open"),) * may_add, (case.id,))
    if wrong := wrong_approval(situation):
        return Ruling(wrong.finding, (LeaveCase(wrong.evidence[0], "either"),), wrong.evidence)
    return None


def _request(situation: ReferralSituation) -> list[Ruling]:
    """List the rulings that take a request, new or pended, to the payer's decision."""
    pended = situation.own_case("pended")
    found = [] if pended else rulings(situation, approval_over, wrong_approval, primary_care_referral, urgency, submit)
    found += rulings(situation, answer_pend)
    if any(isinstance(act, Hold) for act in found[-1].acts):
        return [*found, *filter(None, [_left_standing(situation, found[-1]) if pended else None])]
    record = RecordDecision("authorized", pended.id if pended else "", second=situation.rank > 0)
    return [*found, Ruling("", (record,)), *rulings(situation, tell_provider)]


def decide(store: Store, item: Referral, today: date) -> list[Disposition]:
    """List the acceptable dispositions of a referral."""
    first = ReferralSituation(store, item, today)
    ongoing = continued_care.rulings_on(first) if item.status in ("new", "pending", "authorized") else []
    if item.status not in ("new", "pending") and not ongoing:
        return []
    if hold := office_ruling(first) or holds.first_by_reason(first, holds.at_once(first)):
        return settled_by(_left_standing(first, hold), hold)
    coverage = rulings(first, new_card, other_coverage, two_coverages)
    if ongoing is None or ongoing:
        return settled_by(*coverage, *ongoing) if ongoing and len(first.active) == 1 else []
    each_payer = [first, *(ReferralSituation(store, item, today, rank) for rank in range(1, len(first.active)))]
    if len(each_payer) == 2 and (alone := second_needs_none(each_payer[1])):
        coverage, each_payer = [*coverage, alone], [first]
    settled = [_settled_at_payer(each) for each in each_payer]
    if len(each_payer) > 1 and (len(each_payer) > 2 or any(settled) or any(each.cases for each in each_payer)):
        return []  # The handbook does not say what to record when the payers stand differently.
    if settled[0]:
        return settled_by(*coverage, *settled[0])
    if hold := holds.first_by_reason(first, filter(None, map(_obstacle, each_payer))):
        return settled_by(*coverage, _left_standing(first, hold), *rulings(first, primary_care_referral), hold)
    return settled_by(*coverage, *(found for each in each_payer for found in _request(each)))
