"""The routes for a denial that turns on other insurance, Medicaid or a yearly limit. They come before all others."""

from dataclasses import replace

from portalsim.world import coordination
from portalsim.world.schema import Coverage, Member, Payer
from portalsim.world.values import show_date
from portalsim.world.workflows.appeal.ledger import claims_of

from ... import holds
from ...acts import Dispute, Hold, WriteOff
from ...base import Ruling, ruling
from .routes import patient_owes, rebill, rebill_other_active, route
from .situation import ClaimSituation

SECTION = "other-insurance/routes"
_HOLD = "Hold: Other insurance not in the chart"


def _member(situation: ClaimSituation) -> Member:
    return situation.store.get(Member, situation.claim.member_id)


@route(
    SECTION,
    "CO-22 CO-109",
    "CO-22 or CO-109",
    "The account's claim history shows that another payer has already denied it, also with CO-22 or CO-109",
    "Hold: Each payer points to the other",
)
def payers_disagree(situation: ClaimSituation) -> Ruling | None:
    store, own = situation.store, situation.claim
    for claim in claims_of(store, own.account_id):
        codes = [each.code for each in claim.denials if each.code in ("CO-22", "CO-109")]
        if codes and claim.payer_id != own.payer_id and claim.received < own.received:
            finding = f"{store.get(Payer, claim.payer_id).name} denied it with {codes[0]}, as claim {claim.id}."
            return ruling(finding, Hold("payers-disagree"))
    return None


@route(
    SECTION,
    "CO-22",
    "CO-22, another plan first",
    "The eligibility answer shows a plan that is primary on the date of service, and that the chart does not have",
    _HOLD,
)
def primary_not_charted(situation: ClaimSituation) -> Ruling | None:
    return holds.hold_for_other_insurance(situation, _member(situation), situation.served)


@route(SECTION, "CO-22", "", "It shows other insurance, and none of it is primary on that date", "Reconsideration")
def none_on_file_is_primary(situation: ClaimSituation) -> Ruling | None:
    if not coordination.has_none_primary(_member(situation), situation.served):
        return None
    finding = f"The payer's own file shows no plan that is primary on {show_date(situation.served)}."
    return ruling(finding, Dispute("reconsideration"))


def _order_of_plans(situation: ClaimSituation) -> str:
    """Say what settles the order of the patient's plans."""
    if coordination.is_medicaid(situation.store, situation.claim.payer_id):
        return "Medicaid pays last."
    parents = [(each.subscriber, each.subscriber_born) for each in situation.coverages if each.relationship == "Child"]
    return " ".join(f"{name} was born on {show_date(born)}." for name, born in parents)


@route(
    SECTION,
    "CO-22",
    "",
    "The payer is Medicaid or a parent's plan. Another coverage in the chart was active on that date, and pays before "
    'it under "Who pays first"',
    "Rebill the coverage that pays first, and no other. What it leaves is worked at the follow-up",
)
def another_pays_first(situation: ClaimSituation) -> Ruling | None:
    store, member, day = situation.store, _member(situation), situation.served
    ahead = coordination.plan_ahead(store, member, day) if coordination.has_fixed_place(store, member) else None
    if ahead is None:
        return None
    first = f"{store.get(Payer, ahead.payer_id).name} was active on {show_date(day)}, and pays first."
    return rebill(situation, f"{_order_of_plans(situation)} {first}", ahead)


@route(SECTION, "CO-22", "", "The payer is Medicaid or a parent's plan, and no such coverage does", "Reconsideration")
def this_plan_pays_first(situation: ClaimSituation) -> Ruling | None:
    if not coordination.has_fixed_place(situation.store, _member(situation)):
        return None
    finding = f"{_order_of_plans(situation)} No plan that pays before it was active on {show_date(situation.served)}."
    return ruling(finding, Dispute("reconsideration"), evidence=[each.id for each in situation.other_coverages])


@route(
    SECTION,
    "CO-19",
    "CO-19, work injury",
    "The chart has a workers' compensation coverage whose dates include the date of service",
    "Rebill that coverage",
)
def carrier_pays(situation: ClaimSituation) -> Ruling | None:
    store, day = situation.store, situation.served
    for coverage in store.find(Coverage, "rank", patient_id=situation.item.patient_id):
        carrier = store.get(Payer, coverage.payer_id)
        if carrier.kind == "workers-comp" and coverage.start <= day <= (coverage.end or day):
            return replace(rebill(situation, f"{carrier.name} covers {show_date(day)}.", coverage), evidence=())
    return None


@route(SECTION, "CO-19", "", "It has none", _HOLD)
def no_carrier(situation: ClaimSituation) -> Ruling | None:
    finding = f"No workers' compensation coverage in the chart includes {show_date(situation.served)}."
    return ruling(finding, holds.citing_coverage(situation, "other-insurance"))


@route(
    SECTION,
    "PR-119",
    "PR-119, yearly limit reached",
    "The eligibility answer shows a visit left for this service",
    "Reconsideration",
)
def visits_are_left(situation: ClaimSituation) -> Ruling | None:
    limit = _member(situation).limit_on(situation.code, situation.served)
    if limit is None or not limit.left:
        return None
    return ruling(f"Only {limit.used} of {limit.allowed} visits are used.", Dispute("reconsideration"))


@route(
    SECTION,
    "PR-1 PR-2 PR-3 PR-119 PR-204",
    "PR-1, PR-2, PR-3, PR-119 or PR-204",
    "The payer is Medicaid, and no other coverage in the chart was active on the date of service",
    "Write off: Other provider liability",
)
def medicaid_member_owes_nothing(situation: ClaimSituation) -> Ruling | None:
    if situation.other_active or not coordination.is_medicaid(situation.store, situation.claim.payer_id):
        return None
    others = [each.id for each in situation.other_coverages]
    return ruling("A Medicaid member is never billed.", WriteOff(situation.amount, "other"), evidence=others)


@route(
    SECTION,
    "PR-119",
    "PR-119, with no visit left",
    "The payer of a second coverage in the chart shows it active on the date of service",
    "Rebill that coverage",
)
def second_coverage_past_the_limit(situation: ClaimSituation) -> Ruling | None:
    return rebill_other_active(situation)


@route(SECTION, "PR-119", "", "There is none, or it was not active", "Move that amount to the patient")
def patient_owes_past_the_limit(situation: ClaimSituation) -> Ruling | None:
    return patient_owes(situation)
