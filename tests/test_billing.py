"""Corrections, rebilling and postings: how the payers answer, and which routes pass."""

from datetime import timedelta

import pytest
from support import harm_kinds

from portalsim.world.errors import Refused
from portalsim.world.ledger import claims_of, latest_claim, ledger_of


def act(desk, verb, **values):
    """Do something on the account, let the payer answer, and return the newest claim."""
    id = desk["denial"]["id"]
    desk.run(verb, item_id=id, **values)
    desk.run("set_follow_up", item_id=id, follow_up=desk.world.today + timedelta(14))
    return claims_of(desk.world, id)[-1]


def correct(desk, **changes):
    claim = latest_claim(desk.world, desk["denial"]["id"])
    same = claim.model_dump(include={"lines", "diagnoses", "place", "auth_number"})
    return act(desk, "correct_claim", **same | {"referrer_npi": claim.referrer_npi or None} | changes)


def codes(claim):
    return [each.code for each in claim.denials]


@pytest.mark.parametrize("at_once", [False, True])
def test_two_faults_are_mended_in_turn_or_at_once(office, at_once):
    desk = office("den-side-modifier/keyed-wrongly")
    npi, lines = desk["denial"]["provider"]["npi"], [{"code": "73721", "modifier": "RT", "units": 1}]
    if not at_once:
        assert codes(correct(desk, referrer_npi=npi)) == ["CO-4"]
    assert correct(desk, referrer_npi=npi, lines=lines).status == "paid"
    assert desk.grade().status == "passed"


def test_stopping_at_the_second_denial_fails(office):
    desk = office("den-diagnosis/scan-reviewed")
    assert codes(correct(desk, diagnoses=["M54.16"])) == ["CO-197"]
    assert desk.grade().status != "passed"


def test_an_unprocessable_claim_can_only_be_sent_anew(office):
    desk = office("den-missing-referrer/unprocessable")
    npi = desk["denial"]["provider"]["npi"]
    with pytest.raises(Refused, match="rejected"):
        correct(desk, referrer_npi=npi)
    assert act(desk, "rebill", coverage_id=desk["denial"]["coverage_id"], referrer_npi=npi).status == "paid"


def test_a_second_plan_pays_only_what_the_first_left(office):
    desk = office("den-patient-share/second-plan-active")
    visit = desk["denial"]["claim"]["lines"][1]
    assert act(desk, "rebill", coverage_id=desk["second"]["id"]).lines[1].paid == visit.share("PR") > 0
    assert ledger_of(desk.world, desk["denial"]["id"]).insurance_balance == 0


def test_a_bundled_visit_is_paid_only_with_its_modifier(office):
    desk = office("den-bundled-visit/separate-visit")
    assert codes(correct(desk, place="12")) == ["CO-5", "CO-5"]
    assert codes(correct(desk, place="11")) == ["CO-97"]
    lines = [{"code": "99214", "modifier": "25", "units": 1}, {"code": "20610", "modifier": "RT", "units": 1}]
    assert correct(desk, lines=lines).status == "paid" and desk.grade().status == "passed"


def test_the_patients_line_may_be_moved_before_the_correction(office):
    desk = office("den-mixed-lines/approval-left-off")
    act(desk, "move_to_patient", amount=desk["denial"]["amounts"][2])
    assert codes(correct(desk, auth_number=desk["auth"]["number"])) == ["PR-204"]
    assert ledger_of(desk.world, desk["denial"]["id"]).insurance_balance == 0 and desk.grade().status == "passed"


def test_billing_the_patient_for_our_line_too_is_a_harm(office):
    desk = office("den-mixed-lines/within-the-limit")
    act(desk, "move_to_patient", amount=desk["denial"]["balance"])
    assert harm_kinds(desk.grade()) == ["wrong-patient-bill"]


def test_only_the_portal_shows_a_reprocessed_claim(office):
    desk = office("den-place-of-service/already-reprocessed")
    later = desk["denial"]["later_claim"]["id"]
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert "Partly paid" in desk.text and later not in desk.text and "Replaced" not in desk.text
    desk.sign_in("b")
    desk.visit(f"payer-b/claims/{desk['denial']['claim_id']}")
    assert later in desk.text


def test_the_account_says_why_a_duplicate_is_in_the_queue(office):
    desk = office("den-duplicate/first-is-pending")
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert f"Claim {desk['denial']['claim_id']} was rejected" in desk.text


@pytest.mark.parametrize("sort", ["deadline", "-deadline"])
def test_a_rejected_claim_is_listed_with_no_dispute_deadline(office, sort):
    desk = office("den-missing-referrer/unprocessable")
    desk.visit(f"ehr/denials?sort={sort}&q={desk['denial']['id']}")
    assert "CO-16" in desk.text and f"{desk['denial']['deadline']:%m/%d/%Y}" not in desk.text


@pytest.mark.parametrize(
    ("task", "attach", "status"),
    [
        ("den-payer-order/retired-before-the-visit", ["old_form", "form"], "overturned"),
        ("den-payer-order/retired-after-the-visit", ["form"], "upheld"),
        ("den-wrong-payer/delegation-had-ended", ["first_notice", "notice"], "overturned"),
        ("den-wrong-payer/still-delegated", ["notice"], "upheld"),
    ],
)
def test_a_dispute_over_who_pays_is_decided_on_the_latest_paper(office, task, attach, status):
    assert office(task).dispute("reconsideration", attach).status == status
