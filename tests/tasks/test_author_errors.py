"""What an author is told of a mistake, and the dates that are drawn around those that an author gives."""

from contextlib import closing

import pytest

from portalsim.tasks.instance import build
from portalsim.tasks.spec import ScenarioError
from portalsim.world.errors import unknown_name_message

from support.authored import played, scenario, task_in

PATIENT = "  patient: {is: patient, payer: a, plan: choice-ppo}\n"
CASE = PATIENT + "  item: {is: referral, service: '72148'}\n"


def test_a_guideline_is_refused_in_a_clerks_task_and_warned_of_in_format_1():
    text = scenario(CASE + "  rule: {is: guideline, title: Ours, text: Hold it.}")
    with pytest.raises(ScenarioError, match=r"mine.yaml:9: a clerk cannot open a guideline.*`is: handbook_page`"):
        build(task_in(text), 0)
    built = build(task_in(text.replace("format: 2", "format: 1")), 0)
    built.world.close()
    assert "`is: handbook_page`" in built.warnings[0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (scenario(CASE.replace("'72148'", "'72148', side: both")), "Choose 'left', 'right' or 'bilateral'."),
        (scenario(CASE, "[{ehr.record_auth: {for: item, status: done}}]"), "'not-required', 'pending' or 'denied'."),
    ],
)
def test_a_wrong_choice_is_told_the_options(text, options):
    with pytest.raises(ScenarioError, match=options):
        build(task_in(text), 0)


@pytest.mark.parametrize(
    ("name", "known", "ending"),
    [
        ("151", [str(n) for n in range(10, 60)], "'151'"),
        ("151", ["11", "150"], "choose from '11', '150'."),
        ("N129", ["N130", "N128"], "choose from 'N130', 'N128'."),
        ("72184", ["72148", "72141"], "did you mean '72148'?"),
        ("m5416", ["M54.16", "M54.2"], "did you mean 'M54.16'?"),
        ("contractual", ["other", "small-balance"], "choose from 'other', 'small-balance'."),
        ("referal", ["referral", "denial"], "did you mean 'referral'?"),
    ],
)
def test_only_a_likely_slip_gets_a_suggestion(name, known, ending):
    assert unknown_name_message("name", name, known).endswith(ending)


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ("[{ehr.record_auth: item}]", "no earlier step has read a payer's answer"),
        ("[{payer.verify: item}, {ehr.record_auth: item}]", "no earlier step has read an approval"),
        ("[{payer.read_case: case}, {ehr.record_auth: item}]", "the payer left the request denied. Too soon."),
    ],
)
def test_a_step_says_what_it_lacks(steps, why):
    run, _ = played(task_in(scenario(CASE + "  case: {is: authorization, status: denied, reason: Too soon.}", steps)))
    assert why in run.stuck


def test_the_reference_finds_a_referral_that_is_already_decided():
    run, _ = played(task_in(scenario(CASE + "  case: {is: authorization, ehr: recorded}")))
    assert not run.stuck


@pytest.mark.parametrize(
    "item",
    [
        "is: referral, service: '72148', date: today - 7d",
        "is: equipment, service: E0601, date: today - 7d",
        "is: denial, service: '72148', reason: CO-197, date: today - 9d",
        "is: denial, service: '72148', reason: CO-197, ordered: today - 12d",
        "is: denial, service: '72148', reason: CO-197, ordered: today - 12d, denied: today - 8d",
    ],
)
@pytest.mark.parametrize("ends", ["low", "high"])
def test_drawn_dates_fit_those_that_the_author_gave(item, ends):
    built = build(task_in(scenario(f"{PATIENT}  item: {{{item}}}")), 0, ends)
    with closing(built.world):
        record = built.records["item"]
        assert record.order.ordered <= record.row.date < getattr(record, "denied", built.world.today)
