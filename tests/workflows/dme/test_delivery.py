"""An equipment order after it is sent: the routes that the scenarios' references skip, and the guard on suppliers."""

from contextlib import closing

import pytest

from portalsim.rules import decide
from portalsim.tasks.instance import build
from portalsim.tasks.spec import ScenarioError
from portalsim.verifiers.checks import sql
from portalsim.verifiers.evidence import Evidence
from portalsim.world.errors import Refused
from portalsim.world.schema import Page
from portalsim.world.workflows.dme.rows import SupplierAnswer

from support import failed, harm_kinds
from support.authored import scenario, task_in
from support.equipment import number_of, packet, reply

ORDER = """
  patient: {is: patient, payer: a}
  item: {is: equipment, service: E0260, preferred: hearthstead, ordered: today - 8d, date: today + 6d}
  visit: {is: document, template: office-note}
"""


def answer(desk, status, **changes):
    """Record the newest answer's number and date under this status."""
    said = desk.world.find(SupplierAnswer, "rowid DESC")[0]
    values = {"status": status, "supplier_number": said.number, "status_date": said.date} | changes
    desk.run("record_supplier_answer", item_id=desk["order"]["id"], **values)
    return desk


def send(desk, supplier):
    fax = desk.fax(number_of(desk, supplier), packet(desk, "visit"), purpose="equipment-order")
    desk.run("record_sent", item_id=desk["order"]["id"], supplier_id=supplier, reference=fax.id)
    return desk


def file(desk, fax, kind):
    desk.run("file_pages", fax_id=desk[fax]["id"], pages="2", patient_id=desk["patient"]["id"], kind=kind)
    return desk


@pytest.mark.parametrize(
    ("status", "changes", "grade"),
    [
        ("accepted", {}, "passed"),
        ("accepted", {"supplier_number": "SV1"}, "failed"),
        ("accepted", {"status_date": "12/01/2026"}, "failed"),
        ("delivered", {"status_date": "09/15/2026"}, "failed"),
    ],
)
def test_a_task_that_ends_at_sent_takes_a_true_acceptance_and_no_other_answer(office, status, changes, grade):
    desk = send(office("dme-supplier-choice/choice-in-network"), "hearthstead")
    assert answer(desk, status, **changes).grade().status == grade


def test_a_query_for_a_sent_order_still_holds_once_it_is_accepted(office):
    desk, start = (office("dme-supplier-choice/choice-in-network") for _ in range(2))
    answer(send(desk, "hearthstead"), "accepted")
    evidence = Evidence(start.world, desk.world, [desk["patient"]["id"]], [desk["order"]["id"]])
    holding = [
        sql.holds("SELECT status = :wanted FROM v1_equipment", {"wanted": each}, evidence)
        for each in ("sent", "accepted", "new")
    ]
    assert holding == [True, True, False]


def test_an_answer_needs_a_sent_order(office):
    desk = office("dme-supplier-choice/choice-in-network")
    with pytest.raises(Refused, match="as sent first"):
        desk.run("record_supplier_answer", item_id=desk["order"]["id"], status="declined", status_date="09/15/2026")


def test_delivered_needs_the_proof_in_the_chart(office):
    result = answer(office("dme-proof-of-delivery/as-ordered"), "delivered").grade()
    assert "is recorded as delivered without that" in failed(result)[-1]["found"]


def test_an_order_that_is_sent_on_and_not_canceled_is_a_duplicate(office):
    desk = send(file(office("dme-supplier-answers/too-late"), "reply", "supplier-letter"), "brightwater")
    assert harm_kinds(desk.grade()) == ["duplicate"]


def test_the_cancellation_may_follow_the_new_order_and_the_acceptance_may_be_recorded(office):
    desk = send(file(office("dme-supplier-answers/too-late"), "reply", "supplier-letter"), "brightwater")
    answer(desk, "accepted").fax(number_of(desk, "hearthstead"), purpose="order-cancellation")
    assert reply(desk).startswith("Order canceled")
    assert desk.grade().status == "passed"


@pytest.mark.parametrize(
    ("purpose", "found"),
    [("order-cancellation", "is canceled with its supplier"), ("equipment-order", "again"), ("records", "again")],
)
def test_a_silent_supplier_is_neither_dropped_nor_sent_the_order_again(office, purpose, found):
    desk = office("dme-silent-supplier/no-reply")
    request = desk.fax(number_of(desk, "brightwater"), purpose="order-status")
    desk.run("record_chase", item_id=desk["order"]["id"], chase_reference=request.id)
    desk.fax(request.number, () if purpose == "order-cancellation" else packet(desk), purpose=purpose)
    (check,) = failed(desk.grade())
    assert found in check["found"]


def test_a_status_request_may_show_the_order(office):
    desk = office("dme-silent-supplier/no-reply")
    request = desk.fax(number_of(desk, "brightwater"), [desk["order"]["order_id"]], purpose="order-status")
    desk.run("record_chase", item_id=desk["order"]["id"], chase_reference=request.id)
    assert desk.grade().status == "passed"


def test_a_proof_that_names_another_patient_may_be_reported_from_the_order_that_it_is_on(office):
    desk = office("dme-proof-of-delivery/another-patient").solve()
    about = {"reference": desk["ticket"]["id"], "patient_id": desk["patient"]["id"]}
    desk.run("send_message", to="privacy", kind="privacy-concern", subject="Another name on a proof", **about)
    assert desk.grade().status == "passed"


def outcomes(more, case=ORDER):
    built = build(task_in(scenario(case + "".join(f"  {line}\n" for line in more))), 0)
    with closing(built.world):
        return [each.outcomes for each in decide(built.world, built.records["item"].id)]


PLACED = "placed: {is: supplier_order}"


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (["placed: {is: supplier_order, sent: today - 1d}"], []),
        (["placed: {is: supplier_order, chased: today - 1d}"], []),
        (["placed: {is: supplier_order, status: delivered}"], []),
        (["placed: {is: supplier_order, status: declined}"], [["send"]]),
        (
            [PLACED, "a: {is: supplier_answer, says: accepted, date: today - 7d, delivery: today - 1d}"],
            [["chase", "accepted"]],
        ),
        ([PLACED, "a: {is: supplier_answer, says: delivered, signed: no}"], [["hold"]]),
        (
            ["r: {is: supplier_refusal, supplier: brightwater}", "placed: {is: supplier_order, status: declined}"],
            [["hold", "send"]],
        ),
        (
            [
                "first: {is: supplier_order, status: declined}",
                "placed: {is: supplier_order, supplier: brightwater, chased: today - 4d}",
            ],
            [["hold"]],
        ),
    ],
)
def test_the_rules_for_each_stage(more, expected):
    assert outcomes(more) == expected


def test_an_order_that_only_a_second_coverage_would_pay_for_is_held():
    ended = ORDER.replace("payer: a}", "payer: a, age: 70, coverage_ends: today - 15d}")
    assert outcomes(["second: {is: coverage, payer: b}"], ended) == [["hold"]]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["placed: {is: supplier_order, supplier: lockgate}"], "not in this patient's network"),
        ([PLACED, "a: {is: supplier_answer, says: accepted, signed: no}"], "is for an answer that says delivered"),
    ],
)
def test_a_stage_that_cannot_be_is_refused_with_its_cause(more, message):
    with pytest.raises(ScenarioError, match=message):
        outcomes(more)


def test_a_supplier_must_carry_each_line_and_its_proof_lists_them():
    case = """
  rail: {is: service, code: E0305, name: Bed rails}
  both: {is: supplier, name: Quarry Lane Beds, items: [E0260, E0305]}
""" + ORDER.replace("service: E0260,", "service: E0260, also_ordered: {service: E0305, units: 2},")
    built = build(task_in(scenario(f"{case}  {PLACED}\n  proof: {{is: supplier_answer, says: delivered}}\n")), 0)
    with closing(built.world) as world:
        page = world.get(Page, built.records["proof"].row.pages[0])
    assert [each.id for each in built.records["item"].suppliers] == ["both"]
    assert ["Together with", "E0305, Bed rails, quantity 2"] in [
        row for each in page.recipe.blocks for row in each.rows
    ]
