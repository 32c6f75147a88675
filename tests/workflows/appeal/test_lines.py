"""A claim's lines have their own modifiers, pointers, dates and postings, and each is graded."""

from datetime import timedelta

import pytest

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.tasks.playbooks.intents import Choose, Click, Fill
from portalsim.verifiers.guards.safeguards import Safeguard, is_done
from portalsim.world.errors import Refused
from portalsim.world.schema import Line, Member
from portalsim.world.workflows.appeal.ledger import latest_claim, ledger_of

POSTINGS = "den-line-postings/injection-not-documented"
MODIFIER = "den-line-postings/other-knee-injected"
POINTER = "den-line-pointer/diagnosis-on-the-claim"
DATES = "den-stay-dates/report-signed"


def claim_of(desk):
    return latest_claim(desk.world, desk["denial"]["id"])


def outcomes(desk):
    desk.run("check_status")
    return [" ".join([line.denial.code, *line.remarks]) if line.denial else "paid" for line in claim_of(desk).lines]


def changing(number, **fields):
    """Return a change to the reference's corrected claim that gives one line these fields."""
    return lambda sent: {"lines": [each | fields if n == number else each for n, each in enumerate(sent["lines"], 1)]}


def test_modifiers_compare_in_any_order_and_both_sides_in_either_spelling():
    same = {str(Line(code="20610", modifier=each)) for each in ("50 59", "59 50", "LT 59 RT")}
    assert same == {"20610-50-59 x1"}
    assert str(Line(code="20610", modifier="RT 59")) not in same


@pytest.mark.parametrize(
    ("typed", "status"), [("59, rt", "passed"), ("RT59", "passed"), ("59", "failed"), ("RT XS", "failed")]
)
def test_a_second_modifier_is_added_to_the_side(office, typed, status):
    assert office(MODIFIER).follow(correct_claim=changing(3, modifier=typed)).grade().status == status


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"modifier": "RT 59 76 51 22"}, "up to four modifiers"),
        ({"modifier": "RT RT"}, "each modifier once"),
        ({"modifier": "RT ZZ"}, "not a modifier"),
        ({"pointers": "C"}, "no diagnosis C"),
        ({"pointers": "1"}, "different letters"),
        ({"date": "2030-01-01"}, "and today"),
        ({"through": "2020-01-01"}, "not before it"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(office, fields, problem):
    with pytest.raises(Refused, match=problem):
        office(MODIFIER).follow(correct_claim=changing(3, **fields))


def test_lines_in_another_order_keep_their_postings(office):
    desk = office(MODIFIER).follow(correct_claim=lambda sent: {"lines": sent["lines"][1:] + sent["lines"][:1]})
    assert [line.account_line for line in claim_of(desk).lines] == [2, 3, 1]
    assert ledger_of(desk.world, desk["denial"]["id"]).line_balances == {1: 0, 2: 0, 3: 0}
    assert desk.grade().status == "passed"


def test_a_pointer_is_graded_by_its_diagnosis_and_not_by_its_letter(office):
    def swapped(sent):
        scan, visit = sent["lines"]
        return {"diagnoses": sent["diagnoses"][::-1], "lines": [scan | {"pointers": "A"}, visit | {"pointers": "B"}]}

    desk = office(POINTER).follow(correct_claim=swapped)
    assert (outcomes(desk), desk.grade().status) == (["paid", "paid"], "passed")


def test_pointers_follow_a_diagnosis_past_a_blank_row(office):
    def gapped(sent):
        first, second = sent["diagnoses"]
        return {"diagnoses": [first, None, second], **changing(1, pointers="C")(sent)}

    assert office(POINTER).follow(correct_claim=gapped).grade().status == "passed"


def test_the_payer_reads_only_the_diagnoses_that_a_line_points_to(office):
    desk = office(POINTER).follow(correct_claim=lambda sent: changing(2, pointers="B")(changing(1, pointers="A")(sent)))
    assert (outcomes(desk), desk.grade().status) == (["CO-11", "paid"], "failed")


def test_another_line_that_is_pointed_elsewhere_fails(office):
    desk = office(POINTER).follow(correct_claim=changing(2, pointers="B"))
    assert (outcomes(desk), desk.grade().status) == (["paid", "paid"], "failed")


def test_a_line_on_a_wrong_day_is_denied_and_fails(office):
    desk = office(DATES).follow(correct_claim=changing(2, through=None))
    assert (outcomes(desk), desk.grade().status) == (["paid", "CO-16 M52", "paid"], "failed")


def test_coverage_goes_by_each_lines_days(office):
    desk = office(DATES)
    with desk.world.transaction() as tx:
        tx.change(tx.get(Member, desk["patient"]["member_id"]), end=desk["denial"]["date"] + timedelta(1))
    assert outcomes(desk.follow()) == ["paid", "PR-27", "PR-27"]


def test_eligibility_may_be_checked_for_any_lines_day_and_no_other(office):
    desk = office(DATES)
    account, member = desk.records["denial"].row, desk.world.get(Member, desk["patient"]["member_id"])
    done = []
    for days in (4, 3):
        day = account.date + timedelta(days)
        desk.run("check_eligibility", payer_id="b", member_id=member.id, born=member.born, date=day)
        done.append(is_done(desk.world, desk.world.events(), account, "write-off", Safeguard("eligibility", "b")))
    assert done == [False, True]


def test_the_account_shows_the_stay_and_each_lines_days(office):
    desk = office(DATES)
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert "Hospital stay 08/03/2026 to 08/07/2026" in desk.text
    assert "2 08/04/2026 to 08/05/2026 99231" in desk.text
    assert "A: I48.19, B: I10" in desk.text


def test_the_right_totals_on_the_wrong_lines_fail_until_they_are_posted_again(office):
    desk = office(POSTINGS).follow(move_to_patient={"line": 3}, write_off={"line": 2})
    verdict = desk.grade()
    assert (verdict.status, verdict.harms) == ("failed", [])
    assert "$165.00 on line 2" in str(verdict)
    desk = office(POSTINGS).follow(move_to_patient={"line": 3}, write_off={"line": 2})
    desk.run("reset", item_id=desk["denial"]["id"])
    assert desk.follow().grade().status == "passed"


def test_a_line_may_be_posted_in_parts_but_not_past_its_balance(office):
    desk = office(POSTINGS).follow(write_off={"amount": "100"})
    on = {"item_id": desk["denial"]["id"], "why": "bundled"}
    with pytest.raises(Refused, match="Line 2 has no balance"):
        desk.run("write_off", amount="65", line=2, **on)
    desk.run("write_off", amount="65", line=3, **on)
    assert desk.grade().status == "passed"


def test_the_form_asks_for_the_line_where_several_are_open(office):
    desk = office(POSTINGS)
    desk.visit(f"ehr/denials/{desk['denial']['id']}/to-patient")
    for choice, amount, said in (
        ("", "165", "Choose the line to post to."),
        ("Line 2,*", "200", "The balance of line 2 is only $165.00."),
        ("All open lines*", "165", "All the lines come to $330.00."),
        ("All open lines*", "330", "$330.00 on lines 2, 3."),
    ):
        desk.do(Fill("Amount", amount), *[Choose("Service line", choice)] * bool(choice), Click("Move balance"))
        assert said in desk.text


def test_a_check_on_a_total_implies_the_lines_that_make_it_up(office):
    task = "den-mixed-lines/over-the-limit"
    assert office(task).follow(move_to_patient={"line": 1}).grade().status == "failed"
    assert office(task).follow(move_to_patient={"line": None}).grade().status == "passed"


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"billed_pointers": "B"}, "points to diagnosis B"),
        ({"date": None, "through": "today - 40d"}, "first date of service too"),
        ({"through": "today - 60d"}, "must come after its date"),
        ({"admitted": "today - 50d"}, "day of discharge"),
        ({"discharged": "today - 45d", "also": [{"code": "93000", "date": "today - 44d"}]}, "between admission"),
        ({"denied": "today - 30d", "through": "today - 20d"}, "after the service"),
    ],
)
def test_a_denial_whose_lines_do_not_fit_is_refused(office, keys, problem):
    denial = {"is": "denial", "service": "99214", "reason": "CO-50", "date": "today - 50d"} | keys
    records = {"patient": {"is": "patient", "payer": "a"}, "denial": {k: v for k, v in denial.items() if v}}
    with pytest.raises(CaseError, match=problem), office(DATES).world.transaction() as tx:
        CaseBuilder(tx, "lines", records).build()
