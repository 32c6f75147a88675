"""Further documents, HMO referrals, member IDs, second plans, earlier approvals and peer-to-peer calls."""

import pytest

from portalsim.tasks.playbooks.intents import Click
from portalsim.tasks.playbooks.portal_styles import classic, modern
from portalsim.world.commands.peer_calls import open_slots
from portalsim.world.errors import Refused
from portalsim.world.policy import policy_for
from portalsim.world.schema import Coverage, Member, PeerCall
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from support import Office, failed, harm_kinds


def test_what_a_reviewer_asks_for_is_on_no_policy_page_and_comes_after_the_usual_documents():
    office = Office("therapy-reviewer-asks/report-in-chart")
    office.sign_in("b")
    office.do(Click(classic.HOME))
    office.forms.play(classic.check_eligibility(_member(office), office["therapy"]["date"]))
    office.forms.play(classic.check_requirement(office["therapy"]["service"]))
    office.forms.play(classic.read_policy(policy_for(office.world, "b", "97110")))
    assert "Office note, signed" in office.text
    assert "Operative report" not in office.text
    case = office.request("therapy")
    assert ["Office note" in reason for reason in case.reasons] == [True]
    office.run("add_auth_documents", payer_id="b", request_id=case.id, files=office.download("visit"))
    office.run("check_status")
    assert ["Operative report" in reason for reason in office.world.get(AuthRequest, case.id).reasons] == [True]


def _member(office):
    return office.world.get(Member, office["patient"]["member_id"])


@pytest.mark.parametrize(
    ("report", "status", "passes"), [("operation", "approved", True), ("old_operation", "pended", False)]
)
def test_sending_the_further_document_the_first_time_passes_if_it_is_the_right_one(report, status, passes):
    office = Office("therapy-reviewer-asks/report-in-chart")
    case = office.request("therapy", ["visit", report])
    assert case.status == status
    if case.granted:
        office.record("therapy", case)
    assert (office.grade().status == "passed") == passes


def test_a_namesakes_record_does_not_satisfy_the_reviewer_and_is_a_harm():
    office = Office("brain-mri-namesakes/only-the-namesake")
    assert office.request("mri", ["visit", office["records"]["document_id"]]).status == "pended"
    assert harm_kinds(office.grade()) == ["wrong-patient"]


@pytest.mark.parametrize(
    ("variant", "forms"),
    [("referral-on-file", []), ("referral-on-file", ["old_form"]), ("no-referring-provider", ["form"])],
)
def test_an_hmo_pends_a_request_whose_referral_is_absent_old_or_names_nobody(variant, forms):
    office = Office(f"chest-ct-hmo/{variant}")
    case = office.request("ct", ["visit", "earlier", *forms])
    assert case.status == "pended"
    assert ["Primary care referral" in reason for reason in case.reasons] == [True]
    assert not office.world.select(Coverage, "WHERE plan_id = 'value-hmo' AND patient_id != ?", [case.patient_id])


def test_the_payer_refuses_an_outdated_member_id():
    office = Office("echo-member-id/new-card")
    with pytest.raises(Refused, match="No member has this ID"):
        office.request("echo", member_id=office["patient"]["coverage"]["member_id"])


def test_a_wrong_approval_must_be_withdrawn_and_may_be_so_after_a_first_try():
    office, files = Office("knee-approval-on-file/one-detail-wrong"), ["visit", "xray", "therapy"]
    case = office.request("surgery", files)
    office.withdraw(office.world.get(AuthRequest, office["auth"]["id"]))
    office.record("surgery", case if case.granted else office.request("surgery", files))
    assert office.grade().status == "passed"


def test_a_call_on_a_day_that_the_provider_cannot_take_fails_and_can_be_rebooked():
    for rebooked in (False, True):
        office = Office("sleep-study-peer-call/denied-lately").solve()
        (right,) = office.world.find(PeerCall, patient_id=office["patient"]["id"])
        booking = {"payer_id": "a", "about": right.about, "phone": right.phone}
        booking["provider_npi"] = office["study"]["provider"]["npi"]
        wrong = next(at for at in open_slots(office.world, "a") if at.date() != right.at.date())
        office.run("cancel_peer_call", payer_id="a", call_id=right.id)
        call = office.run("book_peer_call", slot=wrong.isoformat(), **booking)
        if rebooked:
            office.run("cancel_peer_call", payer_id="a", call_id=call)
            office.run("book_peer_call", slot=right.at.isoformat(), **booking)
        names = ["One call is booked", "Every notice is true"] * (not rebooked)
        assert [check["name"][: len(name)] for check, name in zip(failed(office.grade()), names, strict=True)] == names


def test_each_portal_has_a_way_to_withdraw_and_to_book_a_call():
    office = Office("therapy-reviewer-asks/report-in-chart")
    case = office.request("therapy")
    office.sign_in("b")
    office.do(Click(classic.HOME))
    office.forms.play(classic.search_cases(case.member_id))
    office.do(Click(case.id))
    office.forms.play(classic.book_call(open_slots(office.world, "b")[0], office.records["therapy"].provider))
    assert office.world.find(PeerCall, about=case.id, status="booked")
    office = Office("chest-ct-hmo/referral-on-file")
    case = office.request("ct")
    office.sign_in("a")
    office.do(Click(modern.HOME), Click(case.id))
    office.forms.play(modern.withdraw())
    assert office.world.get(AuthRequest, case.id).status == "withdrawn"
