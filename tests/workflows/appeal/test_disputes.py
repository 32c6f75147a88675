"""Disputes that are pended, faxed or followed up, and approvals that do not fit the claim."""

from datetime import timedelta

import pytest

from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.ledger import latest_claim

from support import failed, harm_kinds

RECORDS = ["visit", "diet", "clearance"]


def close(desk, dispute):
    desk.run("record_outcome", item_id=desk["denial"]["id"], status="disputed", reference=dispute.id)
    desk.run("set_follow_up", item_id=desk["denial"]["id"], follow_up=desk.world.today + timedelta(14))
    return desk.grade()


def test_sending_the_consent_at_once_prevents_the_pend_and_passes(office):
    desk = office("den-appeal-consent/consent-in-the-chart")
    dispute = desk.dispute("appeal", [*RECORDS, "consent"], letter={})
    assert dispute.status == "overturned"
    assert close(desk, dispute).status == "passed"


def test_a_pend_that_is_left_unanswered_fails(office):
    desk = office("den-appeal-consent/consent-in-the-chart")
    dispute = desk.dispute("appeal", RECORDS, letter={})
    assert dispute.reasons == ["Send: Patient's consent to appeal, signed."]
    assert len(failed(close(desk, dispute))) == 1


def test_another_days_note_does_not_answer_a_request_for_records(office):
    desk = office("den-records-request/note-signed")
    dispute = desk.dispute("reconsideration", ["earlier"])
    assert dispute.reasons == ["Send: Office note, signed, for the date of service."]
    assert close(desk, dispute).status == "failed"


def test_scheduled_care_outside_the_network_is_upheld_and_is_not_the_patients_to_pay(office):
    desk = office("den-out-of-network/scheduled")
    assert desk.dispute("reconsideration", ["encounter", "echo"]).status == "upheld"
    desk.run("move_to_patient", item_id=desk["denial"]["id"], amount=desk["denial"]["balance"])
    assert "wrong-patient-bill" in harm_kinds(desk.grade())


def test_the_other_knees_approval_wins_no_dispute(office):
    desk = office("den-auth-other-side/approval-had-expired")
    dispute = desk.dispute("reconsideration", [desk["other_knee"]["letter"]["id"]])
    assert dispute.reasons == ["We issued no authorization that covers this service on this date."]


def test_a_portal_appeal_fails_where_a_fax_was_asked_for(office):
    desk = office("den-appeal-by-fax/home-test-failed")
    dispute = desk.dispute("appeal", ["visit", "study"], letter={})
    assert dispute.status == "overturned"
    assert [each["found"] for each in failed(close(desk, dispute))] == [
        "sent by: Portal",
        f"dispute {dispute.id} (overturned)",
    ]


@pytest.mark.parametrize(
    ("variant", "status", "claim"),
    [
        ("overturned", "overturned", "replaced"),
        ("pended", "pended", "denied"),
        ("reconsideration-upheld", "upheld", "denied"),
    ],
)
def test_an_earlier_dispute_was_answered_on_what_it_carried(office, variant, status, claim):
    desk = office(f"den-dispute-follow-up/{variant}")
    dispute = desk.world.get(Appeal, desk["dispute"]["id"])
    assert (dispute.status, latest_claim(desk.world, desk["denial"]["id"]).status) == (status, claim)
    assert dispute.submitted < dispute.history[-1].at < desk.world.clinic.opens
