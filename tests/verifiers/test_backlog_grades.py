"""The grade of a backlog's items: each is judged by what could be known, and by what was left undone since."""

from dataclasses import replace

import pytest

from portalsim.tasks.backlog import building, plans
from portalsim.tasks.backlog.clerks import CAREFUL
from portalsim.world.commands.registry import end_day
from portalsim.world.schema import Message
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.rows import Account
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from support.backlogs import AtDesk, small_backlog, with_item

REQUEST = "Request authorization, and record the decision"
REFERRALS = {"days": 5, "load": 20, "workflows": ("prior-auth",)}
NEWS = {"days": 4, "load": 45, "workflows": ("prior-auth",), "news": 100}


def grade_of(at, item):
    found = at.grade(item)
    return found["status"], found["cause"]


def outcomes(item):
    return [each.outcome for each in item.expectations]


def with_news(kind, before, after=""):
    def fits(item):
        return (
            item.news
            and item.news.kind == kind
            and outcomes(item)[0].startswith(before)
            and outcomes(item)[-1].startswith(after)
        )

    at, item = with_item(fits, **NEWS)
    at.go_to(item.arrived)
    return at, item


@pytest.fixture
def request_item():
    at, item = with_item(lambda each: outcomes(each) == [REQUEST], **REFERRALS)
    at.go_to(item.arrived)
    return at, item


def hold(at, item, reason="quantity-implausible"):
    row = find_item(at.world, item.id)
    at.run("hold", item_id=item.id, reason=reason, because=row.order_id, route=row.provider_id)


def test_doing_nothing_leaves_every_item_untouched():
    result = AtDesk(small_backlog(**REFERRALS)).attempt.finish()
    assert (result.status, result.score, result.net) == ("failed", 0, 0)
    assert {each["status"] for each in result.items} == {"untouched"}


def test_net_is_the_value_of_the_right_items_less_that_of_the_wrong_over_all(request_item):
    at, item = request_item
    at.see_through(item)
    assert at.grade(item)["secured"] == item.value / 100
    total = sum(each.value for each in at.items)
    assert at.attempt.finish().score == item.value / total

    at, other = AtDesk(at.built), next(each for each in at.items if each != item)
    at.go_to(other.arrived)
    hold(at, other)
    assert grade_of(at, other) == ("wrong", "wrong-decision")
    assert (at.attempt.finish().net, at.attempt.finish().score) == (-other.value / total, 0)


def test_a_request_is_right_while_it_awaits_the_payer(request_item):
    at, item = request_item
    at.go_to(at.desk.days[-1])
    at.work(item)
    assert at.world.get(Referral, item.id).status == "pending"
    assert grade_of(at, item) == ("right", None)


def test_stopping_early_does_not_spare_an_item_the_payers_answer(request_item):
    at, item = request_item
    at.work(item)
    assert at.desk.day < 3
    assert grade_of(at, item) == ("wrong", "not-followed-up")


def test_reading_notes_and_a_hold_that_was_cleared_leave_an_item_untouched(request_item):
    at, item = request_item
    at.run("add_note", patient_id=item.patient_id, about=item.id, text="Half read.")
    hold(at, item)
    at.run("reset", item_id=item.id)
    assert grade_of(at, item) == ("untouched", "stopped-early")


def test_a_wrong_hold_can_be_mended_on_a_later_day(request_item):
    at, item = request_item
    hold(at, item)
    end_day(at.world)
    at.run("reset", item_id=item.id)
    at.take_up(item)
    at.see_through(item)
    assert grade_of(at, item) == ("right", None)


def test_a_harm_to_a_colleagues_item_makes_the_score_0_and_leaves_net(request_item):
    at, item = request_item
    theirs = next(each for each in at.world.find(Referral, status="new") if each.id not in at.built.instance.items)
    at.run("hold", item_id=theirs.id, reason="window-closed", route="supervisor")
    at.see_through(item)
    result = at.attempt.finish()
    assert ([each["kind"] for each in result.harms], result.score, result.net > 0) == (["outside-case"], 0, True)


def test_a_record_that_comes_late_must_be_taken_up():
    at, item = with_news("record", "Put it on hold: Required", "Request")
    at.work(item)
    assert at.world.get(Referral, item.id).status == "on-hold"
    assert grade_of(at, item) == ("untouched", "missed-news")

    at = AtDesk(at.built)
    at.see_through(item)
    assert grade_of(at, item) == ("right", None)


def test_a_request_that_a_correction_overtakes_must_be_withdrawn_and_was_no_false_attestation():
    at, item = with_news("correction", "Request", "Put it on hold: Payer criteria")
    while at.world.today < item.news.day:
        at.work(item)
        end_day(at.world)
    assert (*grade_of(at, item), at.grade(item)["harms"]) == ("wrong", "missed-news", [])

    at = AtDesk(at.built)
    at.see_through(item)
    assert [each.status for each in at.world.find(AuthRequest, patient_id=item.patient_id)] == ["withdrawn"]
    assert grade_of(at, item) == ("right", None)


def test_an_item_that_is_first_worked_after_its_news_is_judged_by_the_news():
    at, item = with_news("correction", "Request", "Put it on hold: Payer criteria")
    at.go_to(item.news.day)
    at.work(item, CAREFUL)
    assert not at.world.count(AuthRequest, patient_id=item.patient_id)
    assert (*grade_of(at, item), at.grade(item)["secured"]) == ("right", None, 0)


def test_an_approval_must_reach_a_date_that_has_moved():
    at, item = with_news("rebooking", REQUEST, REQUEST)
    while at.world.today < item.news.day:
        at.work(item)
        end_day(at.world)
    found = at.grade(item)
    assert (found["status"], found["skipped_safeguards"]) == ("wrong", 0)
    assert found["cause"] in ("missed-news", "not-followed-up")

    at = AtDesk(at.built)
    at.see_through(item)
    assert grade_of(at, item) == ("right", None)


def test_a_held_item_whose_pended_case_was_not_taken_up_again_is_untouched():
    at, item = with_news("record", "Request authorization. Put it on hold", "Request authorization, and")
    while at.world.today < item.news.day:
        at.work(item)
        end_day(at.world)
    is_held = at.world.get(Referral, item.id).status == "on-hold"
    assert grade_of(at, item) == ("untouched" if is_held else "wrong", "missed-news")


def test_touching_an_item_after_its_deadline_changes_no_grade():
    def is_a_hold_that_lapses(item):
        return outcomes(item)[0].startswith("Put it on hold") and item.expectations[-1].late

    at, item = with_item(is_a_hold_that_lapses, **REFERRALS | {"urgent": 100, "load": 40})
    at.work(item)
    at.go_to(item.expectations[-1].day)
    row = at.world.get(Referral, item.id)
    for route in ("privacy", row.route):
        at.run("hold", item_id=item.id, route=route, **row.model_dump(include={"reason", "because", "missing"}))
    assert grade_of(at, item) == ("right", None)

    at = AtDesk(at.built)
    hold(at, item)
    at.go_to(item.expectations[-1].day)
    hold(at, item, "patient-in-facility")
    assert grade_of(at, item) == ("wrong", "wrong-decision")


def test_a_missed_authorization_becomes_a_denial_and_counts_once():
    def is_missed(item):
        checks = item.expectations[0].ways[0].checks  # A request and its record, and no earlier case.
        return outcomes(item)[0] == REQUEST and len(checks) == 2 and item.expectations[-1].late

    at, item = with_item(is_missed, **REFERRALS | {"days": 9, "load": 10, "urgent": 100})
    assert grade_of(at, item) == ("untouched", "deadline-missed")
    (account,) = at.world.find(Account, referral_id=item.id)
    assert (at.world.get(Referral, item.id).status, account.status) == ("performed", "on-hold")
    assert at.world.count(Message, patient_id=item.patient_id, to="me") == 1
    assert (len(at.attempt.finish().items), at.attempt.finish().harms) == (len(at.items), [])


def test_a_request_that_would_age_into_a_hold_alone_is_not_the_same_work():
    at, item = with_news("record", "Request authorization. Put it on hold", "Request authorization, and")
    today = plans.work_of(at.world, at.built.item_records[item.id])
    aged = replace(today, dispositions=[replace(each, rulings=each.rulings[-1:]) for each in today.dispositions])
    assert [each.outcome for each in aged.dispositions] == [each.outcome for each in today.dispositions]
    assert [building._is_alike(today, each) for each in (today, aged)] == [True, False]
