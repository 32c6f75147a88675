"""How a payer decides a request for prior authorization, and extends an approval."""

from datetime import timedelta

import pytest

from portalsim.world.errors import Refused
from portalsim.world.schema import Facility
from portalsim.world.workflows.prior_auth.rows import AuthRequest

TASK = "lumbar-mri/criteria-met"
BOTH = ("visit", "therapy")


@pytest.mark.parametrize(
    ("attach", "changes", "status", "reason"),
    [
        (BOTH, {}, "approved", ""),
        (BOTH, {"answers": {"weeks": "6"}}, "approved", ""),
        (BOTH, {"answers": {"weeks": "5"}}, "denied", "at least 6"),
        (["visit"], {"answers": {"weeks": "0", "weakness": "yes"}}, "approved", ""),
        (["visit"], {}, "pended", "Therapy summary"),
        (BOTH, {"diagnoses": ["M54.50"]}, "denied", "diagnosis"),
        (BOTH, {"lines": [{"code": "72148", "units": 3}]}, "partial", "at most 1"),
        (BOTH, {"lines": [{"code": "72158", "units": 1}]}, "approved", ""),
    ],
)
def test_the_payer_decides_by_its_policy(office, attach, changes, status, reason):
    case = office(TASK).request("mri", attach, **changes)
    assert case.status == status
    assert reason in " ".join(case.reasons)
    assert bool(case.number) == (status in ("approved", "partial"))
    assert len(case.letters) == 1


def test_the_payer_denies_a_facility_outside_its_network_and_a_lapsed_member(office):
    desk = office(TASK)
    assert (
        "network"
        in desk.request("mri", BOTH, facility_npi=desk.world.get(Facility, "clearbrook-imaging").npi).reasons[0]
    )
    assert "no coverage" in office("brain-mri-eligibility/coverage-ends-first").request("mri", ["visit"]).reasons[0]


def test_a_pended_case_takes_its_document_later_and_a_second_request_is_closed(office):
    desk = office(TASK)
    case = desk.request("mri", ["visit"])
    assert desk.request("mri", BOTH).status == "duplicate"
    desk.run("add_auth_documents", payer_id="a", request_id=case.id, files=desk.download("therapy"))
    desk.run("check_status")
    assert desk.world.get(AuthRequest, case.id).status == "approved"


def test_an_approval_is_extended_once_and_within_the_limit(office):
    desk = office("chest-ct-rescheduled/approval-ends-first")
    case, end = {"payer_id": "a", "request_id": desk["auth"]["id"]}, desk["auth"]["approved_end"]
    with pytest.raises(Refused, match="no later than"):
        desk.run("extend_approval", end=end + timedelta(46), **case)
    desk.run("extend_approval", end=end + timedelta(20), **case)
    with pytest.raises(Refused, match="only once"):
        desk.run("extend_approval", end=end + timedelta(30), **case)
