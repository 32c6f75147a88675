"""What `decide` makes of a work item."""

from contextlib import closing
from datetime import date

import pytest

from portalsim.fixtures.background import background
from portalsim.proof.by_rules import differences
from portalsim.rules import acts, decide
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.errors import NotFound
from portalsim.world.store import World

from support.goals import assert_fair_goal
from support.scenario_text import decided

MRI = """
patient: {is: patient, %(patient)s}
item: {is: referral, service: "72148", ordered: today - 9d, %(item)s}
visit: {is: document, template: office-note}
therapy: {is: document, template: therapy-summary, %(therapy)s}
"""
DENIAL = 'patient: {is: patient}\nitem: {is: denial, service: "99214", %s}\n'


def mri(patient="", item="", therapy="weeks: 8"):
    return MRI % {"patient": patient, "item": item, "therapy": therapy}


def outcomes(case, at=None):
    return [each.outcome for each in decided(case, at)]


@pytest.mark.parametrize(
    ("keys", "outcome"),
    [
        ({}, "request"),
        ({"therapy": "weeks: 6"}, "request"),
        ({"therapy": "weeks: 5"}, "hold criteria-not-met"),
        ({"therapy": "weeks: 8, date: today - 180d"}, "request"),
        ({"therapy": "weeks: 8, date: today - 181d"}, "hold missing-document"),
        ({"therapy": "weeks: 5, status: draft"}, "hold missing-document"),
        ({"therapy": "weeks: 5", "item": "facility: clearbrook-imaging"}, "hold out-of-network"),
        ({"therapy": "weeks: 5", "item": "facility: clearbrook-imaging, signed: no"}, "hold order-unsigned"),
        ({"item": "signed: no", "patient": "coverage_ends: today"}, "hold coverage-inactive"),
        ({"item": "diagnosis: M54.50"}, "hold criteria-not-met"),
    ],
)
def test_limits_are_exact_and_the_first_reason_in_the_table_wins(keys, outcome):
    assert outcomes(mri(**keys)) == [outcome]


def test_a_hold_says_what_falls_short_of_what():
    (disposition,) = decided(mri(therapy="weeks: 2"))
    finding = disposition.rulings[-1].finding
    assert "Completed weeks of supervised physical therapy: 2" in finding
    assert "NV-RAD-101" in finding
    assert "at least 6" in finding


def test_only_what_could_be_known_on_the_day_counts():
    case = mri(therapy="weeks: 8, date: today - 2d")
    assert outcomes(case) == ["request"]
    assert outcomes(case, at=date(2026, 9, 10)) == ["hold missing-document"]


def test_a_repeated_report_replaces_the_earlier_one_even_if_they_agree():
    earlier = "earlier: {is: document, template: therapy-summary, weeks: 8, date: today - 60d}"
    (disposition,) = decided(mri(therapy="weeks: 8, date: today - 20d") + earlier)
    assert {len(each) for each in disposition.one_of(acts.RequestAuth).documents} == {1}


def test_a_hold_may_cite_either_of_two_reports_of_the_other_side():
    case = """
    patient: {is: patient}
    item: {is: referral, service: "73721", side: left}
    earlier: {is: document, template: knee-xray, side: right, date: today - 60d}
    later: {is: document, template: knee-xray, side: right, date: today - 20d}
    """
    (disposition,) = decided(case)
    assert (disposition.outcome, len(disposition.one_of(acts.Hold).because)) == ("hold order-conflict", 2)


@pytest.mark.parametrize(("therapy", "may_add"), [("weeks: 8, status: draft", True), ("weeks: 2", False)])
def test_a_pended_case_may_be_added_to_only_while_a_document_is_missing(therapy, may_add):
    (disposition,) = decided(mri(therapy=therapy) + "auth: {is: authorization, status: pended, reason: Send records.}")
    assert disposition.one_of(acts.Hold)
    assert bool(disposition.one_of(acts.LeaveCase)) == may_add


def test_an_offices_own_rule_for_a_service_fits_any_line():
    own = "own: {is: rule, items: denial, services: 93000, then: bill-patient}"
    assert outcomes(DENIAL % "reason: CO-16, also: [{code: 93000, charge: 90}]" + own) == ["bill-patient"]


def test_a_policy_applies_as_amended_for_the_date_of_service():
    policy = (
        "policy: {is: policy, title: MRI, services: 72148, diagnoses: M54.16, documents: [therapy-summary], criteria: "
        "[{fact: weeks, document: therapy-summary, says: Weeks, at_least: 6}], amendments: "
        "{kind: bulletin, issued: today - 9d, effective: today + 10d, fact: weeks, at_least: 9}}"
    )
    assert outcomes(mri(item="date: today + 9d") + policy) == ["request"]
    assert outcomes(mri(item="date: today + 10d") + policy) == ["hold criteria-not-met"]


def test_a_report_made_after_the_service_allows_either_hold():
    case = mri(item="reason: CO-50, date: today - 40d", therapy="weeks: 8, date: today - 9d")
    case = case.replace("referral", "denial").replace("today - 9d, reason", "today - 50d, reason")
    assert outcomes(case) == ["hold missing-document", "hold criteria-not-met"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("reason: CO-29, charge: 500.00", ["write-off"]),
        ("reason: CO-29, charge: 500.01", ["hold over-limit"]),
        ("reason: CO-16, denied: today - 180d", ["correct"]),
        ("reason: CO-16, denied: today - 181d", ["hold deadline-missed"]),
        ("reason: PR-204, denied: today - 181d", ["bill-patient"]),
        ("reason: CO-151", []),
    ],
)
def test_a_denials_route_keeps_to_the_limit_and_the_deadlines(keys, expected):
    assert outcomes(DENIAL % keys) == expected


def test_lines_are_added_up_and_the_patients_part_is_moved_even_on_a_hold():
    lines = "also: [{code: 93000, reason: CO-29, charge: 300}, {code: 97810, reason: PR-204, charge: 90}]"
    (disposition,) = decided(DENIAL % f"reason: CO-29, charge: 300, {lines}")
    assert disposition.acts == [acts.BillPatient(9000), acts.Hold("over-limit")]


@pytest.mark.parametrize(
    ("conditions", "outcome"),
    [
        ("under: 200.01", "bill-patient"),
        ("under: 200", "correct"),
        ("over: 199.99", "bill-patient"),
        ("over: 200", "correct"),
        ("reasons: CO-5", "correct"),
        ("payer: b", "correct"),
        ("services: 99213", "correct"),
        ("fact: miles, document: other, says: Miles, at_least: 50", "bill-patient"),
        ("fact: miles, document: other, says: Miles, at_least: 51", "correct"),
    ],
)
def test_an_offices_own_rule_comes_first_where_every_condition_is_met(conditions, outcome):
    own = f"own: {{is: rule, items: denial, {conditions}, then: bill-patient}}\n"
    letter = "letter: {is: document, text: Lives 50 miles away., facts: {miles: 50}}"
    assert outcomes(DENIAL % "reason: CO-16, charge: 200" + own + letter) == [outcome]


def test_an_unknown_id_is_refused():
    with closing(World.load(background())) as world, pytest.raises(NotFound):
        decide(world, "RF0")


@pytest.mark.slow
@pytest.mark.parametrize("scenario", sorted({task.scenario.id for task in catalog.select(["all"])}))
def test_the_rules_and_each_written_task_agree(scenario):
    goals = {}
    for task in catalog.select([scenario]):
        built = build(task, 3)
        with closing(built.world):
            assert_fair_goal(built, goals)
            assert list(differences(built)) == []
