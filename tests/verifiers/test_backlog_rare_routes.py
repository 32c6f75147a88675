"""The grades of rare cases and routes in a backlog. Each test chooses its cases' complications."""

from datetime import timedelta

import pytest

from portalsim.fixtures.backlog import cases
from portalsim.fixtures.generated.complications import complications
from portalsim.tasks.instance import build
from portalsim.world.commands.phone_calls import menu_of
from portalsim.world.schema import Coverage, HoldReason, Patient, Payer
from portalsim.world.values import show_date
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from support.backlogs import AtDesk, backlog_task


@pytest.fixture
def referral_with(monkeypatch):
    """A function that builds referrals with these forms of complications. It returns the backlog and one that fits."""

    def first(forms, fits, days_to_service=0, **settings):
        def complicate(outline):
            outline.date = outline.today + timedelta(days_to_service) if days_to_service else outline.date
            for name, adverse in forms.items():
                if complications()[name].fits(outline):
                    complications()[name].change(outline, adverse)
            return forms

        monkeypatch.setattr(cases, "complicate", complicate)
        for seed in range(10):
            built = build(backlog_task("small", workflows=["prior-auth"], cases=[1], **settings), seed, look="fixed")
            built.world.close()
            for item in filter(fits, built.instance.backlog):
                return built, item
        raise LookupError("no seed has such an item")

    return first


def starts_held(item):
    return item.news and "hold" in item.expectations[0].outcome


def test_a_request_that_is_pended_under_a_hold_need_not_reach_a_date_that_has_moved(referral_with):
    forms = {"service-is-rebooked": True, "pend-by-phone": True}
    built, item = referral_with(forms, starts_held, days=5, load=25, news=100, phone=100)
    at = AtDesk(built)
    at.see_through(item)
    (case,) = at.world.find(AuthRequest, patient_id=item.patient_id)
    assert (case.status, case.end < at.world.get(Referral, item.id).date) == ("pended", True)
    assert at.grade(item)["status"] == "right"


def test_taking_a_rightly_held_item_up_too_late_is_no_worse_than_leaving_it(referral_with):
    def lapses(item):
        return starts_held(item) and item.expectations[-1].late

    built, item = referral_with({"report-comes-late": False}, lapses, 8, days=8, load=25, news=100)
    at = AtDesk(built)
    at.go_to(item.arrived)
    at.work(item)
    at.go_to(item.expectations[-1].day)
    at.take_up(item)
    assert (at.world.get(Referral, item.id).reason, at.grade(item)["status"]) == ("window-closed", "untouched")


def test_a_hold_that_is_replaced_with_the_same_reason_is_judged_on_its_new_day(referral_with):
    def becomes_a_hold(item):
        return item.expectations[0].outcome.startswith("Request") and "criteria" in item.expectations[-1].outcome

    built, item = referral_with({"bulletin-comes-late": True}, becomes_a_hold, days=4, load=30, news=100)
    at = AtDesk(built)
    at.go_to(item.news.day)
    at.work(item)
    row = at.world.get(Referral, item.id)
    right = row.model_dump(include={"reason", "because", "route"})
    statuses = []
    for replaced in (False, True):
        at = AtDesk(built)
        at.go_to(item.arrived)
        at.run("hold", item_id=item.id, **right | {"because": row.order_id})
        at.go_to(item.news.day)
        if replaced:
            at.run("hold", item_id=item.id, **right)
        statuses.append(at.grade(item)["status"])
    assert statuses == ["wrong", "right"]


@pytest.mark.parametrize(("calls", "status"), [(True, "right"), (False, "wrong")])
def test_a_representative_who_does_not_know_the_charts_id_has_answered_on_eligibility(referral_with, calls, status):
    built, item = referral_with({"new-insurance-card": True}, bool, days=1, load=10)
    at = AtDesk(built)
    world = at.world
    coverage = world.get(Coverage, world.get(Referral, item.id).coverage_id)
    if calls:
        call = {"call_id": at.run("dial", number=world.get(Payer, coverage.payer_id).phone).subject}
        at.run("press_key", key=menu_of(world, coverage.payer_id).index("eligibility") + 1, **call)
        at.run("give_npi", npi=world.clinic.npi, **call)
        born = show_date(world.get(Patient, item.patient_id).born)
        at.run("give_member", member_id=coverage.member_id, born=born, **call)
    reason = world.get(HoldReason, "coverage-inactive")
    at.run("hold", item_id=item.id, reason=reason.id, because=coverage.id, route=reason.route)
    assert at.grade(item)["status"] == status
