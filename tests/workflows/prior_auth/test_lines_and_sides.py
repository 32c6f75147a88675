"""Orders with several diagnoses, several lines and both sides: how they are decided, recorded and graded."""

import re
from datetime import timedelta

import pytest

from portalsim.fixtures.expressions import CaseError
from portalsim.rules import decide
from portalsim.rules.acts import Hold
from portalsim.tasks.format.errors import ScenarioError
from portalsim.tasks.instance import build
from portalsim.world.errors import Refused
from portalsim.world.schema import Document, Line
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from support.authored import played, scenario, task_in

TASK = "both-knees-injections/one-cut-one-denied"
GEL, GUIDANCE = {"code": "J7325", "modifier": "JZ", "units": 96, "pointers": "AB"}, {"code": "77002", "units": 1}
RIGHT, LEFT, BOTH = ({"code": "20610", "modifier": side, "units": 3} for side in ("RT", "LT", "50"))
FURTHER = [GEL, GUIDANCE | {"pointers": "AC"}]
SWAPPED = ["M17.0", "Z79.01", "Z87.11"]


def test_the_payer_approves_one_line_cuts_another_and_denies_a_third(office):
    desk = office(TASK)
    case, day = desk.request("shots", ["right_film", "left_film"]), desk["shots"]["date"]
    assert (case.status, case.approved_units) == ("partial", 3)
    assert [each.units for each in case.approved_lines] == [3, 64, 0]
    gel = case.approved_for(Line(code="J7325"))
    assert gel.covers(day + timedelta(9))
    assert not gel.covers(day + timedelta(10))
    assert not case.approved_for(Line(code="77002")).covers(day)
    assert case.approved_for(Line(code="20610", modifier="LT")).units == 3
    assert case.approved_for(Line(code="72148")) is None


def test_an_approval_for_one_side_gives_nothing_for_the_other(office):
    case = office(TASK).request("shots", ["right_film"], lines=[RIGHT])
    found = [case.approved_for(Line(code="20610", modifier=side)) for side in ("RT", "LT", "50")]
    assert [each and each.units for each in found] == [3, None, None]


@pytest.mark.parametrize(
    ("changes", "passes"),
    [
        ({"lines": [*reversed(FURTHER), LEFT, RIGHT]}, True),
        ({"diagnoses": SWAPPED, "lines": [BOTH, GEL | {"pointers": "AC"}, GUIDANCE | {"pointers": "BA"}]}, True),
        ({"diagnoses": SWAPPED}, False),
        ({"diagnoses": ["Z87.11", "M17.0", "Z79.01"], "lines": [BOTH, GEL, GUIDANCE | {"pointers": "BC"}]}, False),
        ({"lines": [RIGHT, *FURTHER]}, False),
        ({"lines": [BOTH, RIGHT, *FURTHER]}, False),
        ({"lines": [BOTH, GEL, GUIDANCE]}, False),
    ],
)
def test_a_request_passes_only_if_it_says_what_the_order_does(office, changes, passes):
    desk = office(TASK).follow(until="record_decision", submit_auth_request=changes)
    (case,) = desk.world.find(AuthRequest, patient_id=desk["patient"]["id"])
    lines = [case.approved_for(line).model_dump(exclude={"reason"}) for line in desk["shots"]["lines"][1:]]
    desk.record("shots", case, auth_lines=lines)
    notice = {"kind": "approved-in-part", "reference": case.id, "units": 3, "subject": "In part"}
    desk.run("send_message", patient_id=case.patient_id, to=desk["shots"]["provider_id"], **notice)
    assert desk.grade().status == ("passed" if passes else "failed")


def test_a_blank_line_is_recorded_as_ordered_and_a_cut_one_needs_its_own_units_and_dates(office):
    blank = {"auth_lines": []}
    assert office("both-knees-injections/every-line-approved").follow(record_decision=blank).grade().status == "passed"
    assert office(TASK).follow(record_decision=blank).grade().status == "failed"
    with pytest.raises(Refused, match="no such line"):
        office(TASK).follow(record_decision={"auth_lines": [{"units": 1}] * 3})
    whole_span = {"auth_lines": [{"units": 64}, {"units": 0}]}
    checks = office(TASK).follow(record_decision=whole_span).grade().checks
    failed = [each["found"] for each in checks if not each["passed"]]
    assert "for J7325-JZ" in "".join(failed)


@pytest.mark.parametrize("film", ["right_film", "left_film"])
def test_each_side_must_meet_the_policy_whichever_report_is_newer(office, film):
    desk = office(TASK)
    with desk.world.transaction() as tx:
        document = tx.get(Document, desk[film]["id"])
        tx.change(document, facts=document.facts | {"narrowed": False})
    (found,) = decide(desk.world, desk["shots"]["id"])
    assert found.one_of(Hold) == Hold("criteria-not-met", (document.id,))


def one_order(keys):
    return f'  patient: {{is: patient, payer: a}}\n  item: {{is: referral, service: "72148", {keys}}}'


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("diagnosis: [M54.16, M54.16]", "listed twice"),
        ('also_ordered: [{service: "71046", pointers: AB}]', "no diagnosis B"),
        ("modifiers: ZQ", "modifier"),
        ('date: today + 9d, also_ordered: [{service: "71046", date: today + 2d}]', "before the order's first date"),
        ("discharged: today", "needs `expected_days`"),
        ("expected_days: 2, facility: alder-imaging", "takes no inpatients"),
    ],
)
def test_an_order_that_makes_no_sense_is_refused(keys, cause):
    with pytest.raises((CaseError, ScenarioError), match=re.escape(cause)):
        build(task_in(scenario(one_order(keys))), 0)


def test_a_line_keeps_its_own_date_and_a_check_reads_the_indication():
    case = one_order('diagnosis: M54.16, date: today + 6d, also_ordered: [{service: "71046", date: today + 8d}]')
    case += "\n  visit: {is: document, template: office-note}\n  therapy: {is: document, template: therapy-summary}"
    steps = "[{payer.request_auth: {for: item, attach: [visit, therapy], indication: %s}}, {ehr.record_auth: item}]"
    checks = "[{name: Sent, one: auth_request, for: item, mentions: [M54.16]}]"
    verdicts = [played(task_in(scenario(case, steps % text, checks)))[1] for text in ("Pain of M54.16", "Pain")]
    assert [each.passed for each in verdicts] == [True, False]
