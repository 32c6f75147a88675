"""The rules that overrule a denial's route: a deadline, the write-off limit, a call first, and a further denial."""

import operator
from dataclasses import replace
from datetime import timedelta

from portalsim.world import policy as policies
from portalsim.world.schema import Member
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.ledger import correction_deadline, dispute_deadline

from ...acts import BookCall, CorrectClaim, Dispute, FollowUp, Hold, Notify, WriteOff
from ...base import Ruling, rule, ruling
from .routes import differences_from_referral
from .situation import ClaimSituation


@rule(
    "corrections-and-disputes/deadlines",
    "The time to correct runs from the first remittance, and the time to dispute from the one that first gave the "
    "denial or the price. The payer must have it by the last day. If the route is a dispute or a corrected claim, "
    "and the last day for it has passed, put the account on hold. Any other route stands, but a late CO-50 denial may "
    "be held for the deadline whatever the records show.",
)
def past_deadline(situation: ClaimSituation) -> Ruling | None:
    kinds = {type(act) for act in situation.called_for}
    reasons = {act.reason for act in situation.called_for if isinstance(act, Hold)}
    unsupported = reasons & {"order-conflict", "missing-document", "criteria-not-met"}
    disputed = Dispute in kinds or (unsupported and situation.has_reason("CO-50") and situation.item.status == "new")
    deadline = correction_deadline if CorrectClaim in kinds else dispute_deadline if disputed else None
    last = deadline(situation.store, situation.claim) if deadline else None
    if last is None or situation.today <= last:
        return None
    what = "dispute" if disputed else "correct"
    return ruling(f"The last day to {what} the claim was {show_date(last)}.", Hold("deadline-missed"))


@rule(
    "denials/limit",
    "A clerk may write off up to {{ write_off_limit }} on one account, in all, not counting contractual adjustments. "
    "For more, put the account on hold, and still post those, and move to the patient what the patient owes.",
)
def over_the_limit(situation: ClaimSituation) -> Ruling | None:
    total = sum(act.amount for act in situation.called_for if isinstance(act, WriteOff) and act.reason != "contractual")
    if total <= situation.store.clinic.write_off_limit:
        return None
    return ruling(f"The write-off would be {show_money(total)}.", Hold("over-limit"))


@rule(
    "corrections-and-disputes/calls",
    "If the provider asks for a peer-to-peer call on a CO-50 denial, and the payer still takes one, do not appeal or "
    'hold yet, whatever the records show. Book it from the claim as "Recording a decision" says, send the provider the '
    "notice, and only set a follow-up, for {{ follow_up }}. If it is too late for a call, work the denial as usual.",
)
def call_first(situation: ClaimSituation) -> Ruling | None:
    claim, day, days = situation.claim, situation.call_wanted_on, situation.payer.peer_days
    if not (day and days and claim.decided and situation.has_reason("CO-50")):
        return None
    if situation.today > (last := claim.decided + timedelta(days)):
        return None
    finding = f"The provider asks for a call, and the payer takes one until {show_date(last)}."
    booked = BookCall(claim.id, day), Notify("call-booked", claim.id, day=day), FollowUp()
    return ruling(finding, *booked, evidence=[situation.item.order_id])


@rule(
    "denials/again",
    "A payer answers a corrected or new claim {% if desk %}within days{% else %}by the time that you have set the "
    "follow-up{% endif %}. Read the new remittance on the account, and work any new denial in the same way.",
)
def denied_again(situation: ClaimSituation) -> Ruling | None:
    """Return the correction that also mends what the payer would deny next, or no act if a correction cannot."""
    first = next((act for act in situation.called_for if isinstance(act, CorrectClaim)), None)
    if first is None:
        return None
    claim, copied, evidence = situation.claim, differences_from_referral(situation), []
    whole = replace(first, referrer_npi=copied.referrer_npi, place=copied.place)
    member = situation.store.get(Member, claim.member_id)
    for line in claim.lines[:1] + claim.lines[1 : first.line][-1:]:  # The first line, and the one that is corrected.
        if policies.authorization_policy(situation.store, member, [line.code]):
            on_line = replace(situation, line=line)
            case = on_line.approval
            if case is None or operator.lt(*on_line.units_against(case)):
                return ruling("The corrected claim would be denied for want of an approval.")
            if case.number != claim.auth_number:
                whole, evidence = replace(whole, auth_number=case.number), [case.id]
    if whole == first:
        return None
    names = {"auth_number": "authorization number", "referrer_npi": "referring NPI", "place": "place of service"}
    wrong = [words for key, words in names.items() if getattr(whole, key) != getattr(first, key)]
    return ruling(f"The claim would next be denied for its {' and '.join(wrong)}.", whole, evidence=evidence)
