"""Children, guarantors, Medicaid, other insurance and yearly limits, on screen and in the rules."""

from contextlib import closing
from datetime import date

import pytest

from portalsim.fixtures.background import background
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.rules import decide
from portalsim.rules.acts import Rebill, RequestAuth
from portalsim.tasks.playbooks.intents import Tab
from portalsim.world.commands.registry import COMMANDS, execute
from portalsim.world.coordination import paying_order
from portalsim.world.phone import calls
from portalsim.world.schema import Desk, Document, Member, Patient, Payer, Problem, Result
from portalsim.world.store import World
from portalsim.world.values import show_age
from portalsim.world.workflows.appeal.coverage_review import objections


@pytest.fixture(scope="module")
def shared():
    with closing(World.load(background())) as world:
        yield world


@pytest.fixture
def case(shared, request):
    """Builds a case, whose patient is `patient`, into a world that the tests share."""

    def build(patient, **records):
        with shared.transaction() as tx:
            return CaseBuilder(tx, request.node.name, {"patient": {"is": "patient", **patient}, **records}).build()

    return build


def denial(reason, service="99214"):
    return {"is": "denial", "service": service, "reason": reason, "date": "2026-07-14", "denied": "2026-09-01"}


def coverage(payer, **keys):
    return {"is": "coverage", "payer": payer, **keys}


@pytest.mark.parametrize(
    ("born", "kilograms"), [("today", 3.4), ("today - 3m", 6), ("today - 4y", 16), ("today - 17y", 60)]
)
def test_a_childs_chart_fits_its_age(shared, case, born, kilograms):
    record = case({"born": born})["patient"]
    patient = record.row
    assert record.weight == pytest.approx(kilograms, rel=0.12)
    assert record.coverage.subscriber == patient.guarantor.name != patient.name
    days = [each.date for kind in (Document, Result) for each in shared.find(kind, patient_id=patient.id)]
    days += [each.noted for each in shared.find(Problem, patient_id=patient.id)]
    assert patient.born <= min(*days, record.coverage.start, record.coverage.verified)
    assert max(days) <= shared.today
    (pulse,) = shared.find(Result, patient_id=patient.id, code="heart-rate")
    assert (int(pulse.value) > 110) == (kilograms < 10)


def test_an_age_is_worded_in_days_months_or_years():
    days = [date(2024, 2, 1), date(2024, 3, 30), date(2024, 3, 31), date(2026, 1, 30), date(2026, 1, 31)]
    assert [show_age(date(2024, 1, 31), day) for day in days] == [
        "1 day",
        "59 days",
        "2 months",
        "23 months",
        "2 years",
    ]


def test_the_background_has_children_and_adults_on_medicaid(shared):
    members = shared.select(Member, "WHERE payer_id = 'c' AND start < '2026-09-01'")
    assert {bool(shared.get(Patient, each.patient_id).guardian) for each in members} == {True, False}


@pytest.mark.parametrize(
    ("father", "start", "first"),
    [
        ("1995-03-09", "2025-01-01", "b"),
        ("1980-03-11", "2020-01-01", "a"),
        ("1980-03-10", "2020-01-01", "b"),
        ("1980-03-10", "2026-02-01", "a"),
    ],
)
def test_the_birthday_rule_orders_parents_plans_ahead_of_medicaid(shared, case, father, start, first):
    records = case(
        {"payer": "c", "age": 9},
        mother=coverage("a", subscriber="mother", subscriber_born="1990-03-10", start="2024-01-01"),
        father=coverage("b", subscriber="father", subscriber_born=father, start=start),
    )
    order = [each.payer_id for each in paying_order(shared, records["patient"].id)]
    assert (order[0], order[2]) == (first, "c")


def test_medicaid_runs_by_the_month(shared, case):
    member = shared.get(
        Member, case({"payer": "c", "lapsed": "2026-07-20", "coverage_ends": "2026-09-02"})["patient"].member_id
    )
    days = [(6, 30), (7, 1), (7, 31), (8, 1), (9, 30), (10, 1)]
    assert [member.covered_on(date(2026, *day)) for day in days] == [True, False, False, True, True, False]


MEDICAID, ADULT = {"payer": "c"}, {"payer": "a"}
LIMIT = {"is": "visit_limit", "services": ["97140"], "allowed": 20}
CARRIER = {"is": "payer", "kind": "workers-comp"}


@pytest.mark.parametrize(
    ("patient", "item", "records", "outcome"),
    [
        (MEDICAID, denial("CO-22"), {"right": coverage("b")}, "rebill"),
        (MEDICAID, denial("CO-22"), {"x": coverage("a", ends="2026-07-13")}, "reconsideration"),
        (ADULT, denial("CO-22"), {"x": {"is": "other_insurance", "ends": "2026-07-14"}}, "hold other-insurance"),
        (ADULT, denial("CO-22"), {"x": {"is": "other_insurance", "ends": "2026-07-13"}}, "reconsideration"),
        (MEDICAID, denial("PR-204"), {}, "write-off"),
        (ADULT, denial("PR-1"), {"x": coverage("c"), "right": coverage("b")}, "rebill"),
        (ADULT, denial("PR-119", "97140"), {"x": LIMIT | {"used": 19}}, "reconsideration"),
        (ADULT, denial("PR-119", "97140"), {"x": LIMIT | {"used": 20}}, "bill-patient"),
        (MEDICAID, denial("PR-119", "97140"), {"x": LIMIT | {"used": 20}}, "write-off"),
        (ADULT, denial("CO-19"), {"x": CARRIER | {"code": "w1"}, "right": coverage("w1")}, "rebill"),
        (
            ADULT,
            denial("CO-19"),
            {"x": CARRIER | {"code": "w2"}, "y": coverage("w2", ends="2026-07-13")},
            "hold other-insurance",
        ),
        (ADULT, denial("PR-1"), {"x": CARRIER | {"code": "w3"}, "y": coverage("w3")}, "bill-patient"),
    ],
)
def test_a_denial_takes_its_route_and_the_payer_agrees(shared, case, patient, item, records, outcome):
    built = case(patient, item=item, **records)
    (disposition,) = decide(shared, built["item"].id)
    assert disposition.outcome == outcome
    assert [each.coverage_id for each in disposition.all_of(Rebill)] == [
        built[each].id for each in {"right"} & set(built)
    ]
    claim = built["item"].claim
    assert (objections(shared, claim, claim.lines[0]) == []) == (outcome == "reconsideration")


def test_a_referral_goes_to_the_first_payer_alone_if_the_second_needs_no_authorization(shared, case):
    built = case(
        ADULT,
        insurer={"is": "payer", "code": "lax", "policies": "no", "members": 0},
        item={"is": "referral", "service": "70553"},
        visit={"is": "document", "template": "office-note"},
        second=coverage("lax"),
    )
    (disposition,) = decide(shared, built["item"].id)
    assert [each.coverage_id for each in disposition.all_of(RequestAuth)] == [built["patient"].coverage.id]


@pytest.mark.parametrize("style", ["modern", "classic"])
def test_the_eligibility_answer_shows_benefits_limits_and_other_insurance(office, style):
    desk = office("speech-therapy-benefits/visits-used-up")
    with desk.world.transaction() as tx:
        tx.change(tx.get(Payer, "c"), style=style)
        member = tx.change(tx.get(Member, desk["patient"]["member_id"]), plan_id="choice-ppo", deductible_met=400)
    desk.sign_in("c")
    answer = desk.run("check_eligibility", payer_id="c", member_id=member.id, born=member.born, date=desk.world.today)
    desk.do(Tab("payer-c"))
    desk.visit(f"payer-c/answers/{answer}")
    for words in (
        "30 of 30",
        "$400.00",
        "$1,100.00",
        "office visit",
        "out-of-pocket",
        "primary",
        desk["on_file"]["name"],
        "by month",
    ):
        assert words.lower() in desk.text.lower()


def test_a_parent_speaks_for_a_child_on_the_phone():
    with closing(World.load(background())) as world:
        with world.transaction() as tx:
            tx.add(Desk(id="desk", days=[tx.today]))
            child = next(each for each in tx.find(Patient) if each.guardian)
            child = tx.change(child, phone="(999) 555-0100")

        def say(verb, **values):
            values |= {"call_id": calls.open_call(world).id} if verb != "dial" else {}
            execute(world, COMMANDS[verb].parse(values))
            return calls.transcript(world)[-1].text

        say("dial", number=child.phone)
        if (call := calls.open_call(world)).absent:
            execute(world, COMMANDS["hang_up"].parse({}))
            say("dial", number=call.second_number or child.phone)
        assert child.guarantor.name in say("ask_who_speaks")
        assert child.guarantor.relationship.lower() in say("ask_for_person", name=child.name)
        assert f"{child.born:%m/%d/%Y}" in say("ask_birth_date")
        assert calls.open_call(world).party_id == child.id
