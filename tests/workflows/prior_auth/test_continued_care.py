"""More days of a stay: how the payer decides, what the rules call for, and how the work is graded."""

from datetime import timedelta

import pytest

from portalsim.rules import decide
from portalsim.rules.acts import RequestMore
from portalsim.world.errors import Refused
from portalsim.world.schema import Document, Payer
from portalsim.world.workflows.prior_auth.rows import AuthRequest, ContinuedReview, Referral

TASK = "heart-failure-stay/still-by-vein"


def on_case(desk, verb, **values):
    """Run a command on the stay's case, let the payer answer, and return the case and its newest review."""
    id = desk.run(verb, payer_id="a", request_id=desk["approval"]["id"], **values)
    desk.run("check_status")
    return desk.world.get(AuthRequest, id), next(iter(desk.world.find(ContinuedReview, "rowid DESC")), None)


def ask(desk, days, *notes):
    return on_case(desk, "request_more", units=days, files=desk.download(*notes))


@pytest.mark.parametrize(
    ("task", "days", "note", "status", "certified"),
    [
        (TASK, 2, "latest", "approved", 6),
        (TASK, 4, "latest", "partial", 7),
        (TASK, 2, "earlier", "pended", 4),
        ("heart-failure-stay/now-by-mouth", 2, "latest", "denied", 4),
    ],
)
def test_the_payer_decides_from_records_that_are_recent_enough(office, task, days, note, status, certified):
    case, review = ask(office(task), days, note)
    assert (review.status, case.certified_days, case.approved_units) == (status, certified, certified)
    assert case.approved_end == case.start + timedelta(certified - 1)
    assert case.granted


def test_a_pended_review_takes_its_note_later_and_passes(office):
    desk = office(TASK).verify("stay")
    ask(desk, 2)
    case, review = on_case(desk, "add_auth_documents", files=desk.download("latest"))
    desk.record("stay", case)
    assert (review.status, desk.grade().status) == ("approved", "passed")


def test_a_review_for_too_many_days_can_be_withdrawn_and_sent_again(office):
    desk = office(TASK).verify("stay")
    ask(desk, 3, "latest")
    assert on_case(desk, "withdraw_continued_review")[0].certified_days == 4
    desk.record("stay", ask(desk, 2, "latest")[0])
    assert desk.grade().status == "passed"


def test_a_second_review_or_a_new_request_for_the_stay_is_a_duplicate(office):
    desk = office(TASK).verify("stay")
    ask(desk, 2, "latest")
    case, second = ask(desk, 2, "latest")
    later = case.approved_end + timedelta(2)
    new = desk.request("stay", start=later, end=later, setting="inpatient", days=1)
    assert (second.status, new.status, case.certified_days) == ("duplicate", "duplicate", 6)
    desk.record("stay", case)
    assert desk.grade().status == "failed"


def test_no_day_is_added_past_a_discharge_and_one_that_was_made_up_fails(office):
    desk = office(TASK).follow()
    with pytest.raises(Refused, match="no later than today"):
        on_case(desk, "report_discharge", discharged=desk.world.today + timedelta(1))
    on_case(desk, "report_discharge", discharged=desk.world.today)
    assert desk.grade().status == "failed"
    gone = office("heart-failure-stay/gone-home").follow()
    assert "discharged" in ask(gone, 1, "latest")[1].reasons[0]


def test_a_stay_cannot_be_extended_and_asking_needs_eligibility_first(office):
    with pytest.raises(Refused, match="never a stay"):
        on_case(desk := office(TASK), "extend_approval", end=desk.world.today)
    assert office(TASK).follow(without=["check_eligibility"]).grade().status == "failed"


@pytest.mark.parametrize(("ahead", "retro_days", "outcome"), [(0, 0, "request-more"), (1, 0, "hold window-closed")])
def test_the_first_day_that_is_not_certified_counts_as_a_date_of_service(office, ahead, retro_days, outcome):
    desk = office(TASK)
    day = desk.world.today + timedelta(ahead)
    with desk.world.transaction() as tx:
        tx.change(tx.get(Payer, "a"), retro_days=retro_days)
        tx.change(tx.get(Document, desk["latest"]["id"]), date=day)
    (found,) = decide(desk.world, desk["stay"]["id"], day)
    assert found.outcome == outcome
    assert [each.units for each in found.all_of(RequestMore)] == [2] * (not ahead)


@pytest.mark.parametrize(("ahead", "outcomes"), [(-3, ["hold missing-document"]), (-4, [])])
def test_a_review_is_due_two_days_before_the_certified_days_end(office, ahead, outcomes):
    desk = office(TASK)
    with desk.world.transaction() as tx:
        case = tx.get(AuthRequest, desk["approval"]["id"])
        tx.change(case, submitted=case.submitted - timedelta(3))
        tx.change(tx.get(Document, desk["earlier"]["id"]), status="draft")
        tx.change(tx.get(Referral, desk["stay"]["id"]), through=case.end + timedelta(2))
    found = decide(desk.world, desk["stay"]["id"], desk.world.today + timedelta(ahead))
    assert [each.outcome for each in found] == outcomes


def test_a_notice_may_name_the_case_by_its_reviews_number(office):
    desk = office("heart-failure-stay/more-than-one-review-adds").verify("stay")
    case, review = ask(desk, 5, "latest")
    desk.record("stay", case)
    notice = {"kind": "approved-in-part", "reference": review.id, "units": 7, "subject": "In part"}
    desk.run("send_message", patient_id=case.patient_id, to=desk["stay"]["provider_id"], **notice)
    assert desk.grade().status == "passed"
