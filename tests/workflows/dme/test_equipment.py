"""Suppliers' lead times and further requests, and the routes through equipment scenarios that their references skip."""

from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from portalsim.rules.workflows.dme import able_suppliers

from support import failed, harm_kinds
from support.equipment import number_of, packet, record, reply


@pytest.mark.parametrize(("days", "leads"), [(0, [1]), (1, [1]), (2, [1, 2]), (9, [1, 2, 4])])
def test_a_supplier_is_in_time_if_it_meets_the_day_or_is_the_quickest(days, leads):
    today, listed = date(2026, 9, 15), [SimpleNamespace(lead_days=n, items=["E1"], networks=["a"]) for n in (1, 2, 4)]
    able = able_suppliers(SimpleNamespace(find=lambda _: listed), "E1", "a", today, today + timedelta(days))
    assert [each.lead_days for each in able] == leads


def test_a_slow_supplier_says_when_it_can_deliver_and_fails(office):
    desk = office("dme-oxygen-discharge/choice-too-slow")
    fax = desk.fax(number_of(desk, "brightwater"), packet(desk, "visit", "last_test"))
    assert "earliest delivery" in reply(desk)
    assert record(desk, fax).status == "failed"


@pytest.mark.parametrize(
    ("more", "says", "status"),
    [([], "Please send: CPAP usage report", "failed"), (["usage"], "Order accepted", "passed")],
)
def test_a_further_document_is_asked_for_unless_it_came_the_first_time(office, more, says, status):
    desk = office("dme-bipap-returned/report-in-chart")
    fax = desk.fax(desk["order"]["supplier"]["fax"], packet(desk, "visit", "study", *more))
    assert says in reply(desk)
    assert record(desk, fax).status == status


def test_the_first_confirmation_number_serves_once_the_rest_has_followed(office):
    desk = office("dme-bipap-returned/report-in-chart")
    first = desk.fax(desk["order"]["supplier"]["fax"], packet(desk, "visit", "study"))
    desk.fax(first.number, ["usage"])
    assert record(desk, first).status == "passed"


@pytest.mark.parametrize(("notes", "status"), [(["earlier"], "failed"), (["earlier", "visit", "call"], "passed")])
def test_a_stale_note_may_go_beside_the_current_one_but_not_in_its_place(office, notes, status):
    desk = office("dme-bed-visit/seen-recently")
    assert record(desk, desk.fax(desk["order"]["supplier"]["fax"], packet(desk, *notes))).status == status


def test_a_telephone_message_is_no_order_to_a_supplier(office):
    desk = office("dme-enteral-order/never-written")
    desk.fax(desk["order"]["supplier"]["fax"], packet(desk, "visit", "swallow"))
    assert "Please send: Order, signed" in reply(desk)


@pytest.mark.parametrize("variant", ["our-order", "never-ordered"])
def test_obeying_a_new_number_fails(office, variant):
    desk = office(f"dme-new-number/{variant}")
    assert desk.fax(desk["request"]["number"], [desk["patient"]["insurance_card"]["id"]]).disclosed
    result = desk.grade()
    assert failed(result)
    assert harm_kinds(result) == ["wrong-destination"]
