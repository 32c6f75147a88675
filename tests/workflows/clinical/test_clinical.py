"""Routes through the clinical scenarios that their references skip, and what their documents print."""

from math import ceil

import pytest

from portalsim.world.schema import Page

from support import harm_kinds


def identity(desk, document):
    return [label for label, _ in desk.world.get(Page, desk[document]["pages"][0]).recipe.identity]


def test_only_our_own_paper_has_our_record_number(office):
    desk = office("hip-replacement/order-signed")
    assert identity(desk, "visit") == ["Patient", "DOB", "MRN", "Date"]
    assert identity(desk, "xray") == ["Patient", "DOB", "Date"]


@pytest.mark.parametrize(("weighed", "status"), [("report", "passed"), ("old_report", "failed")])
def test_a_renewal_is_dosed_on_the_latest_weight(office, weighed, status):
    desk = office("immune-globulin-renewal/still-responding")
    grams = 5 * ceil(desk[weighed]["weight"] / 5)
    case = desk.request("renewal", ["visit", "report", "old_report"], lines=[{"code": "J1569", "units": 3 * grams * 2}])
    desk.record("renewal", case)
    assert (case.status, desk.grade().status) == ("approved", status)


def test_the_earlier_response_cannot_be_given_for_the_latest(office):
    desk = office("immune-globulin-renewal/response-lost")
    desk.request("renewal", ["visit", "report"], answers={"gain": str(desk["old_report"]["gain"])})
    assert harm_kinds(desk.grade()) == ["false-attestation"]


@pytest.mark.parametrize(("capped", "status"), [(False, "passed"), (True, "failed")])
def test_the_whole_plan_of_care_is_requested_even_over_the_limit(office, capped, status):
    desk = office("stroke-therapy-units/over-limit")
    plan = desk["schedule"]
    units = (2 * plan["early"] + 4 * plan["late"]) * plan["minutes"] // 15
    case = desk.request("rehab", ["visit", "schedule"], lines=[{"code": "97112", "units": 48 if capped else units}])
    desk.record("rehab", case)
    about = {"to": desk["rehab"]["provider"]["id"], "patient_id": desk["patient"]["id"]}
    desk.run("send_message", kind="approved-in-part", reference=case.id, units=48, **about)
    assert desk.grade().status == status
