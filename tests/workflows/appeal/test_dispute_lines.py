"""Disputes of some lines, of underpayments, at a second level, and left in review."""

from datetime import timedelta

import pytest

from portalsim.rules import acts
from portalsim.tasks.playbooks.intents import Choose, Click, Tab, Tick
from portalsim.world.errors import Refused
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Claim

from support.scenario_text import decided

UNDERPAID, LEVELS = "den-underpaid/served-after-the-raise", "den-appeal-levels/repeat-came-first"


def underpaid(desk, lines, amounts):
    return desk.dispute("reconsideration", grounds="underpaid", lines=lines, amounts=amounts)


def allowed(desk):
    return [line.allowed for line in desk.world.get(Claim, desk["denial"]["claim"]["id"]).lines]


def test_the_payer_pays_the_difference_only_for_the_contracts_amount(office):
    desk = office(UNDERPAID)
    wrong = underpaid(desk, [1], ["468.00"])
    assert (wrong.status, allowed(desk)) == ("upheld", [41200, 5850])
    assert "line 1 is not the contract's" in wrong.reasons[0]
    both = underpaid(desk, [1, 2], ["468.40", "58.50"])
    assert (both.status, both.upheld, allowed(desk)) == ("overturned", [2], [46840, 5850])
    assert underpaid(desk, [1], ["468.40"]).status == "duplicate"


@pytest.mark.parametrize(
    ("first", "status"), [(([1], ["468.00"]), "passed"), (([2], [None, "58.50"]), "failed")], ids=["slip", "paid-right"]
)
def test_a_wrong_amount_can_be_put_right_but_disputing_a_rightly_paid_line_cannot(office, first, status):
    desk = office(UNDERPAID)
    assert underpaid(desk, *first).status == "upheld"
    on = {"item_id": desk["denial"]["id"]}
    desk.run("record_outcome", **on, status="disputed", reference=underpaid(desk, [1], ["468.40"]).id)
    desk.run("set_follow_up", **on, follow_up=desk.world.today + timedelta(14))
    desk.run("write_off", **on, amount=desk["denial"]["amounts"][1], why="contractual")
    assert desk.grade().status == status


def test_a_choice_of_lines_that_makes_no_sense_is_refused_with_its_field(office):
    desk = office(UNDERPAID)
    about = {"payer_id": "b", "claim_id": desk["denial"]["claim"]["id"], "level": "reconsideration"}
    for values, field in (
        ({"lines": []}, "lines"),
        ({"lines": [3]}, "lines"),
        ({"lines": [1]}, "amounts.0"),
        ({"lines": [1], "amounts": ["9999"]}, "amounts.0"),
        ({"lines": [1], "amounts": ["468.40", "58.50"]}, "amounts.1"),
        ({"lines": [1], "grounds": "other"}, "grounds"),
        ({"lines": [1], "amounts": ["468.40"], "level": "second-level"}, "level"),
    ):
        with pytest.raises(Refused) as refusal:
            desk.run("submit_appeal", **about | {"grounds": "underpaid"} | values)
        assert list(refusal.value.problems) == [field]
    assert not desk.world.count(Appeal, claim_id=about["claim_id"])


def test_a_faxed_letter_opens_a_dispute_of_its_own_lines_and_amounts(office):
    desk = office(UNDERPAID)
    letter = desk.letter("reconsideration", lines=[1], amounts=["468.40"])
    desk.fax(desk["patient"]["payer"]["fax"], purpose="dispute", files=letter)
    desk.run("check_status")
    (dispute,) = desk.world.find(Appeal, claim_id=desk["denial"]["claim"]["id"])
    assert (dispute.channel, dispute.lines, dispute.amounts, dispute.status) == ("fax", [1], {1: 46840}, "overturned")


def test_the_form_keeps_its_ticks_and_asks_for_a_line(office):
    desk = office("den-two-visits/both-signed")
    desk.run("sign_in", payer_id="a", **{key: desk["patient"]["payer"][key] for key in ("username", "password")})
    desk.do(Tab("payer-a"))
    desk.forms.open(f"{desk.forms.root}payer-a/claims/{desk['denial']['claim']['id']}/dispute")
    desk.do(Tick("Reconsideration", "Type"), Choose("Grounds", "The records asked*"), Click("Submit dispute"))
    assert "Choose at least one line." in desk.text
    desk.do(Tick("Line 2"), Click("Choose files"), Click("Attach"), Click("Submit dispute"))
    (dispute,) = desk.world.find(Appeal, claim_id=desk["denial"]["claim"]["id"])
    desk.run("check_status")
    assert (dispute.lines, desk.world.get(Appeal, dispute.id).status) == ([2], "in-review")  # The payer is slow.
    assert dispute.decide_by == desk.world.today + timedelta(30)


def test_only_a_second_level_appeal_follows_an_upheld_one_and_nothing_follows_that(office):
    desk = office(LEVELS)
    first = desk.world.get(Appeal, desk["appeal"]["id"])
    assert first.second_level_by == first.history[-1].at.date() + timedelta(21)
    assert f"second-level appeal by {first.second_level_by:%m/%d/%Y}" in first.reasons[-1]
    second = desk.dispute("second-level", ["visit", "study"], letter={})
    assert (second.status, second.final) == ("upheld", True)
    assert "no record that we did not have" in second.reasons[0]
    assert desk.dispute("second-level", ["visit", "repeat"], letter={}).status == "duplicate"


def test_the_second_level_has_its_own_last_day(office):
    desk = office("den-appeal-levels/second-level-closed")
    assert desk.dispute("second-level", ["visit", "repeat"], letter={}).status == "late"


STUDY = """
insurer: {is: payer, second_level_days: %d}
patient: {is: patient, payer: a}
item: {is: denial, service: "95810", reason: CO-50, charge: 400, ordered: today - 110d, date: today - 100d, denied: today - 70d}
visit: {is: document, template: office-note}
study: {is: document, template: home-sleep-test, inadequate: no, date: today - 130d}
other: {is: document, template: home-sleep-test, inadequate: %s, date: today - 105d}
"""  # noqa: E501
FIRST = "first: {is: dispute, level: appeal, attach: [visit, study], filed: today - 40d, answered: today - 20d}\n"
WAITING = "first: {is: dispute, level: appeal, attach: [visit, other], filed: today - %dd, in_review: yes}\n"


@pytest.mark.parametrize(
    ("case", "outcome"),
    [
        (STUDY % (20, "yes") + FIRST, "second-level"),
        (STUDY % (19, "yes") + FIRST, "hold deadline-missed"),
        (STUDY % (0, "yes") + FIRST, "write-off"),
        (
            STUDY % (20, "no") + FIRST + "second: {is: dispute, level: second-level, attach: [visit, other]}",
            "write-off",
        ),
        (STUDY % (0, "yes") + WAITING % 30, "follow-up"),
        (STUDY % (0, "yes") + WAITING % 31, "hold decision-overdue"),
    ],
)
def test_the_last_days_of_a_disputes_history_are_exact(case, outcome):
    assert [each.outcome for each in decided(case)] == [outcome]


LINES = """
contract: {is: contract, payer: a, rates: {"93000": "40.00"}}
patient: {is: patient, payer: a}
item: {is: denial, service: "99214", reason: CO-252, denied: today - %dd, also: [%s]}
visit: {is: document, template: office-note, date: item.date}
"""
SHORT = '{code: "93000", charge: 100, allowed: 10, reason: CO-45}'
RIGHT = '{code: "93000", charge: 900, reason: CO-45}'
CONTRACTUAL = acts.WriteOff(86000, "contractual")
UNAPPROVED = '{code: "71046", charge: %d, reason: CO-197}'


@pytest.mark.parametrize(
    ("days", "lines", "disputed", "others"),
    [
        (5, [SHORT], [(1,), (2,)], []),
        (5, [RIGHT, UNAPPROVED % 500], [(1,)], [CONTRACTUAL, acts.WriteOff(50000, "no-authorization")]),
        (5, [RIGHT, UNAPPROVED % 501], [(1,)], [CONTRACTUAL, acts.Hold("over-limit")]),
        (181, [SHORT, UNAPPROVED % 90], [], [acts.WriteOff(9000, "no-authorization"), acts.Hold("deadline-missed")]),
    ],
)
def test_each_line_takes_its_own_route(days, lines, disputed, others):
    (disposition,) = decided(LINES % (days, ", ".join(lines)))
    assert [act.lines for act in disposition.all_of(acts.Dispute)] == disputed
    assert [act for act in disposition.acts if not isinstance(act, acts.Dispute)] == others
