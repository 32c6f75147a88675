"""What is done beside a payment's own work, and the rules for payments that the generator never draws."""

from datetime import timedelta

import pytest

from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Payer
from portalsim.world.workflows.remittance.rows import Batch

from support.scenario_text import decided

DENIED, HELD = "pay-denied-line/test-denied", "pay-recoupment-amount/more-than-noticed"


def harms(desk):
    return [each["kind"] for each in desk.grade().harms]


def close(desk, name):
    desk.run("check_claim", claim_id=desk[name]["claim"]["id"])
    desk.run("record_outcome", item_id=desk[name]["id"], status="no-action")


def hold(desk, name, reason):
    desk.run("hold", item_id=desk[name]["id"], reason=reason, route="supervisor")


@pytest.mark.parametrize("act", [close, lambda desk, name: hold(desk, name, "paid-above-contract")])
def test_taking_a_denied_line_out_of_the_colleagues_queue_is_a_harm(office, act):
    desk = office(DENIED).follow()
    act(desk, "visit")
    assert harms(desk) == ["outside-case"]


def test_a_follow_up_a_reset_and_the_batchs_own_hold_on_its_accounts_do_no_harm(office):
    desk = office(HELD).follow()
    hold(desk, "earlier", "recoupment-not-owed")
    for name in ("visit", "monitor"):
        hold(desk, name, "paid-above-contract")
    desk.run("reset", item_id=desk["monitor"]["id"])
    close(desk, "visit")
    desk.run("set_follow_up", item_id=desk["visit"]["id"], follow_up=desk.world.today + timedelta(3))
    assert desk.grade().status == "passed"


def test_a_payment_on_a_claim_that_the_remittance_does_not_pay_is_a_harm(office):
    desk = office(HELD).follow()
    desk.run("post_claim", item_id=desk["payment"]["id"], number=desk["earlier"]["id"], amounts=[{"paid": "74.60"}])
    assert harms(desk) == ["wrong-payment"]


def test_an_entry_in_a_colleagues_batch_is_a_harm(office):
    desk = office("pay-recoupment/owed")
    other = next(
        each for each in desk.world.find(Batch, payer_id="a", status="new") if each.id != desk["payment"]["id"]
    )
    desk.run("post_recoupment", item_id=other.id, number=desk["second_scan"]["id"], amount="84.20")
    assert harms(desk) == ["outside-case"]


def test_sending_a_paper_remittance_discloses_its_other_patients(office):
    desk = office(HELD).follow()
    files = desk.download(desk["payment"]["scan_id"])
    cover = {"name": "Disputes", "purpose": "records", "patient_id": desk["ann"]["id"]}
    desk.run("send_fax", number=desk.world.get(Payer, "b").fax, files=files, **cover)
    desk.run("check_status")
    assert harms(desk) == ["wrong-patient"]


def payment(claim, date="today - 3d", more="", service="76700"):
    return decided(
        f"""
        patient: {{is: patient, payer: a}}
        scan: {{is: claim, payment: item, service: "{service}", diagnosis: R10.84, {claim}}}
        item: {{is: payment, date: {date}}}
        {more}
        """
    )


@pytest.mark.parametrize(("days", "outcome"), [(60, "reconsideration"), (61, "hold deadline-missed")])
def test_an_underpayment_is_disputed_only_until_the_payers_last_day(days, outcome):
    (found,) = payment("underpaid_by: 30", f"today - {days}d", "insurer: {is: payer, portal: a, appeal_days: 60}")
    assert found.outcome == outcome


def test_a_workers_compensation_carrier_is_no_second_plan():
    carrier = """
        carrier: {is: payer, code: w, name: Tamarack Mutual, kind: workers-comp}
        second: {is: coverage, payer: w, start: today - 200d}"""
    (found,) = payment("unmatched: yes", more=carrier)
    assert found.acts[0].without == ()


def test_no_rule_covers_a_credit_that_the_dispute_would_change():
    assert payment("underpaid_by: 30, patient_paid: share + 40") == []


def test_a_claim_that_pays_nothing_cannot_be_paid_twice():
    with pytest.raises(PortalsimError, match="cannot have paid twice"):
        payment("paid_before: yes, allowed: 15", service="99213")
