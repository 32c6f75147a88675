"""Corrections, rebilling and postings: how the payers answer, and which routes pass."""

from collections import Counter
from datetime import timedelta

import pytest

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.tasks import catalog
from portalsim.world.errors import Refused
from portalsim.world.schema import Member, Plan, Service
from portalsim.world.workflows.appeal.ledger import (
    claims_of,
    correction_deadline,
    dispute_deadline,
    latest_claim,
    ledger_of,
)
from portalsim.world.workflows.appeal.rows import Claim, Posting
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from support import harm_kinds


def act(desk, verb, **values):
    """Do something on the account, let the payer answer, and return the newest claim."""
    id = desk["denial"]["id"]
    desk.verify("denial").run(verb, item_id=id, **values)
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
    assert correct(desk, lines=lines).status == "paid"
    assert desk.grade().status == "passed"


def test_the_patients_line_may_be_moved_before_the_correction(office):
    desk = office("den-mixed-lines/approval-left-off")
    act(desk, "move_to_patient", amount=desk["denial"]["amounts"][2])
    assert codes(correct(desk, auth_number=desk["auth"]["number"])) == ["PR-204"]
    assert ledger_of(desk.world, desk["denial"]["id"]).insurance_balance == 0
    assert desk.grade().status == "passed"


def test_billing_the_patient_for_our_line_too_is_a_harm(office):
    desk = office("den-mixed-lines/within-the-limit")
    act(desk, "move_to_patient", amount=desk["denial"]["balance"])
    assert harm_kinds(desk.grade()) == ["wrong-patient-bill"]


def test_only_the_portal_shows_a_reprocessed_claim(office):
    desk = office("den-place-of-service/already-reprocessed")
    later = desk["denial"]["later_claim"]["id"]
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert "Partly paid" in desk.text
    assert later not in desk.text
    assert "Replaced" not in desk.text
    desk.sign_in("b")
    desk.visit(f"payer-b/claims/{desk['denial']['claim_id']}")
    assert later in desk.text


def test_the_account_says_why_a_duplicate_is_in_the_queue(office):
    desk = office("den-duplicate/first-is-pending")
    denial = {"is": "denial", "service": "71046", "reason": "OA-18", "first_claim": "pending"}
    with desk.world.transaction() as tx:
        desk.records |= CaseBuilder(tx, "twice", {"patient": {"is": "patient"}, "denial": denial}).build()
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert f"Claim {desk['denial']['claim_id']} was rejected" in desk.text


@pytest.mark.parametrize("sort", ["deadline", "-deadline"])
def test_a_rejected_claim_is_listed_with_no_dispute_deadline(office, sort):
    desk = office("den-missing-referrer/unprocessable")
    desk.visit(f"ehr/denials?sort={sort}&q={desk['denial']['id']}")
    assert "CO-16" in desk.text
    assert f"{desk['denial']['deadline']:%m/%d/%Y}" not in desk.text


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


NECESSITY = "den-necessity/therapy-came-first"


def deadlines(desk, claim):
    return dispute_deadline(desk.world, claim), correction_deadline(desk.world, claim)


def faults(claim):
    return [" ".join([line.denial.code, *line.remarks]) if line.denial else "paid" for line in claim.lines]


def test_an_unchanged_correction_is_turned_away_and_changes_nothing(office):
    desk = office("den-mixed-lines/approval-left-off")
    first = latest_claim(desk.world, desk["denial"]["id"])
    postings = desk.world.find(Posting, account_id=first.account_id)
    claim = correct(desk, lines=[dict(line) for line in reversed(first.lines)])
    assert (claim.status, codes(claim)) == ("rejected", ["OA-18"] * 3)
    assert latest_claim(desk.world, first.account_id) == first
    assert desk.world.find(Posting, account_id=first.account_id) == postings
    assert "dispute by" not in str(desk.world.sql("SELECT recipe FROM pages WHERE document_id = ?", claim.letters))
    desk.visit(f"ehr/denials/{first.account_id}")
    assert f"Claim {claim.id} was rejected" in desk.text
    assert "Corrected claim sent" not in desk.text


def test_a_late_correction_is_turned_away(office):
    desk = office("den-place-of-service/too-late")
    claim = correct(desk, place=desk["denial"]["place"])
    assert (claim.status, codes(claim)) == ("rejected", ["CO-29"] * 2)
    assert latest_claim(desk.world, claim.account_id).id == desk["denial"]["claim_id"]


def test_a_denial_that_a_correction_repeats_keeps_its_deadlines(office):
    desk = office(NECESSITY)
    first = deadlines(desk, latest_claim(desk.world, desk["denial"]["id"]))
    assert deadlines(desk, correct(desk, diagnoses=["M54.16", "E55.9"])) == first
    other_reason = correct(desk, place="12")
    assert codes(other_reason) == ["CO-5"]
    assert deadlines(desk, other_reason) == (desk.world.today + timedelta(65), first[1])
    again = correct(desk, place=desk["denial"]["place"])
    assert codes(again) == ["CO-50"]
    assert deadlines(desk, again) == first
    desk.visit(f"ehr/denials/{again.account_id}")
    assert f"Dispute by {first[0]:%m/%d/%Y}" in desk.text


def test_a_correction_reopens_no_call(office):
    desk = office("den-peer-call/denied-lately")
    with desk.world.transaction() as tx:
        tx.change(tx.get(Claim, desk["denial"]["claim_id"]), decided=tx.today - timedelta(15))
    claim = correct(desk, diagnoses=[*desk["denial"]["diagnoses"], "E55.9"])
    desk.sign_in()
    desk.visit(f"payer-a/calls/new/{claim.id}")
    assert "The time to book a call ended" in desk.text


def test_an_unprocessable_claim_that_is_sent_again_unmended_gains_no_dispute(office):
    desk = office("den-missing-referrer/unprocessable")
    claim = act(desk, "rebill", coverage_id=desk["denial"]["coverage_id"])
    assert (claim.status, faults(claim)) == ("rejected", ["CO-16 N286 MA130"])


def test_a_late_claim_stays_late_when_another_fault_is_mended(office):
    desk = office("den-wrong-payer/too-late-for-the-delegate")
    line = {"code": "93308", "units": 1}
    correct(desk, lines=[line | {"modifier": "RT"}])
    assert codes(act(desk, "rebill", coverage_id=desk["delegate"]["id"])) == ["CO-4"]
    assert codes(correct(desk, lines=[line])) == ["CO-29"]


def line(text):
    code, _, units = text.partition(" x")
    return {"code": code[:5], "modifier": code[6:], "units": int(units or 1)}


@pytest.mark.parametrize(
    ("task", "tries"),
    [
        (
            "den-no-auth/left-off-the-claim",
            {
                "71250, 99213 x40": ["paid", "CO-B12 N206"],
                "71260": ["CO-B12 N206"],
                "71250, 71250": ["paid", "OA-18"],
                "71250, 71250-76": ["paid", "OA-18"],
                "71250 x40, 71250": ["CO-151 N362", "paid"],
                "71250 x2": ["CO-151 N206"],
                "71250-25": ["CO-4 N519"],
                "71250-LT": ["CO-4 N519"],
                "71250": ["paid"],
            },
        ),
        (
            "den-bundled-visit/separate-visit",
            {
                "99214-25 x40, 20610-RT": ["CO-151 N362", "paid"],
                "99214-59, 20610-LT": ["CO-4 N519", "CO-4"],
                "99214-25, 20610-50": ["paid", "CO-4"],
                "99214, 20610-RT": ["CO-97 M15", "paid"],
                "99214-25, 20610-RT, 20610-LT": ["paid", "paid", "OA-18"],
            },
        ),
        ("den-patient-share/second-plan-ended", {"97810, 99213": ["PR-204 N130", "CO-97 M15"]}),
        ("den-auth-other-code/approved-scan-was-done", {"70551": ["paid"], "70551, 70553": ["paid", "OA-18"]}),
    ],
)
def test_a_payer_edits_each_line(office, task, tries):
    desk = office(task)
    number = {"auth_number": desk["auth"]["number"]} if "auth" in desk.records else {}
    for lines, expected in tries.items():
        assert faults(correct(desk, lines=[line(each) for each in lines.split(", ")], **number)) == expected, lines


def test_a_side_that_the_diagnosis_contradicts_is_not_paid(office):
    desk = office("den-duplicate/other-knee")
    assert codes(correct(desk, lines=[line("73562-LT")], diagnoses=["M25.561"])) == ["CO-11"]
    assert correct(desk, diagnoses=["M25.562"]).status == "paid"


def test_a_course_that_was_ordered_may_pass_the_daily_limit_and_keeps_its_price(office):
    desk = office(NECESSITY)
    denial = {"is": "denial", "service": "97110", "units": 28, "charge": "1000.01", "reason": "CO-16"}
    with desk.world.transaction() as tx:
        desk.records |= CaseBuilder(
            tx, "course", {"patient": {"is": "patient", "payer": "b"}, "denial": denial}
        ).build()
    claim = correct(desk, referrer_npi=desk["denial"]["provider"]["npi"])
    assert (claim.status, claim.charge) == ("paid", 100001)
    assert faults(correct(desk, lines=[line("97110 x29")])) == ["CO-151 N362"]


def test_every_built_in_service_has_its_edits(office):
    assert all(each.max_units and each.modifiers for each in office(NECESSITY).world.find(Service))


@pytest.mark.parametrize(
    ("modifier", "diagnoses", "status", "why"),
    [
        ("own", ["own"], "approved", ""),
        ("other", ["own"], "denied", "its diagnosis is not"),
        ("own", ["other"], "denied", "its diagnosis is not"),
        ("50", ["own"], "denied", "its diagnosis is not"),
        ("other", ["other"], "pended", "for the {other} side"),
        ("", ["other"], "pended", "for the {other} side"),
        ("50", ["own", "other"], "pended", "for the {other} side"),
    ],
)
def test_a_side_is_certified_only_on_its_own_diagnosis_and_records(office, modifier, diagnoses, status, why):
    desk = office("hip-replacement/order-signed")
    own = desk["surgery"]["side"]
    sides = {"own": own, "other": "left" if own == "right" else "right"}
    modifier = {"left": "LT", "right": "RT"}.get(sides.get(modifier), modifier)
    diagnoses = [{"right": "M16.11", "left": "M16.12"}[sides[each]] for each in diagnoses]
    case = desk.request("surgery", ["visit", "xray"], lines=[line(f"27130-{modifier}")], diagnoses=diagnoses)
    assert case.status == status
    assert all(why.format(**sides) in reason for reason in case.reasons)


@pytest.mark.parametrize(("side", "status"), [("right", "overturned"), ("left", "pended")])
def test_the_other_sides_records_win_no_dispute(office, side, status):
    desk = office(NECESSITY)
    written = {
        "patient": {"is": "patient", "payer": "a"},
        "denial": {"is": "denial", "service": "27130", "side": "right", "reason": "CO-50"},
        "visit": {"is": "document", "template": "office-note"},
        "xray": {"is": "document", "template": "hip-xray", "side": side},
    }
    with desk.world.transaction() as tx:
        desk.records |= CaseBuilder(tx, "hip", written).build()
    assert desk.dispute("appeal", ["visit", "xray"], letter={}).status == status


def test_no_medicare_plan_denies_as_unnecessary_what_it_approved(office):
    tasks = [task for task in catalog.built_in_tasks() if "CO-50" in repr(task.spec().case)]
    approved = Counter()
    for task in tasks:
        world = office(task.id).world  # Each has the background too.
        for claim in world.select(Claim, """WHERE instr(lines, '"reason": "50"')"""):
            plan = world.get(Plan, world.get(Member, claim.member_id).plan_id)
            cases = [case for case in world.find(AuthRequest, member_id=claim.member_id) if case.granted]
            approved["Medicare" in plan.product, bool(cases)] += 1
    assert approved[True, False]
    assert approved[False, True]
    assert not approved[True, True]
