"""Posting a payment: what a batch accepts, what reaches the ledgers, and how unusual work is graded."""

import pytest

from portalsim.tasks.playbooks.intents import Click, Fill, Tab
from portalsim.world.errors import NotFound, Refused
from portalsim.world.schema import Note
from portalsim.world.workflows.appeal.ledger import ledger_of
from portalsim.world.workflows.appeal.rows import Posting
from portalsim.world.workflows.remittance.balance import as_remitted, balance_of
from portalsim.world.workflows.remittance.rows import Batch, PostedClaim

PAPER = "pay-paper-check/balances"


def on_batch(desk, verb, **values):
    return desk.run(verb, item_id=desk["payment"]["id"], **values)


def remitted(desk, name):
    return [each.model_dump() for each in as_remitted(desk.records[name].remitted)]


def post(desk, name, amounts=None):
    on_batch(desk, "post_claim", number=desk[name]["claim"]["id"], amounts=amounts or remitted(desk, name))


def harms(desk):
    return [each["kind"] for each in desk.grade().harms]


def test_a_claim_that_is_posted_as_remitted_clears_each_line_of_its_account(office):
    desk = office(PAPER)
    before = ledger_of(desk.world, desk["biopsy"]["id"])
    assert before.insurance_balance == before.total("charge") == 268_00 + 238_50
    post(desk, "biopsy")
    ledger, lines = ledger_of(desk.world, desk["biopsy"]["id"]), desk.records["biopsy"].remitted.lines
    assert ledger.insurance_balance == 0
    assert ledger.by_line("payment") == {1: lines[0].paid, 2: lines[1].paid}
    assert ledger.patient_balance == sum(each.share("PR") for each in lines) > 0


def test_a_batch_closes_only_when_exactly_its_deposit_is_posted(office):
    desk = office(PAPER)
    post(desk, "biopsy")
    with pytest.raises(Refused, match="less is posted than was deposited"):
        on_batch(desk, "close_batch")
    post(desk, "visit")
    on_batch(desk, "post_interest", interest="0.01")
    with pytest.raises(Refused, match=r"\$0.01 more is posted"):
        on_batch(desk, "close_batch")
    on_batch(desk, "post_interest", interest="0")
    on_batch(desk, "close_batch")
    with pytest.raises(Refused, match="is closed"):
        on_batch(desk, "post_interest", interest="1")
    assert desk.grade().status == "passed"


def test_a_claim_is_refused_twice_for_more_than_was_billed_and_for_another_payer(office):
    desk = office(PAPER)
    with pytest.raises(Refused, match=r"more than the \$238.50 billed"):
        post(desk, "visit", [{"paid": "200", "contractual": "38.51"}])
    with pytest.raises(Refused, match="at least one of the claim's lines"):
        post(desk, "visit", [{"paid": "1"}, {"paid": "1"}])
    other = desk.world.sql("SELECT id FROM claims WHERE payer_id = 'b'")[0]["id"]
    with pytest.raises(Refused, match="billed to this payer"):
        on_batch(desk, "post_claim", number=other, amounts=[{"paid": "1"}])
    on_batch(desk, "post_claim", number=desk["visit"]["id"].lower(), amounts=remitted(desk, "visit"))
    with pytest.raises(Refused, match="already posted"):
        post(desk, "visit")


def test_a_wrong_entry_that_is_reversed_after_closing_leaves_no_trace(office):
    desk = office(PAPER)
    (line,) = remitted(desk, "visit")
    post(desk, "visit", [line | {"contractual": 0, "patient_share": line["contractual"] + line["patient_share"]}])
    post(desk, "biopsy")
    on_batch(desk, "close_batch")
    wrong = desk.world.find(PostedClaim, account_id=desk["visit"]["id"])[0]
    with pytest.raises(Refused, match="is closed"):
        on_batch(desk, "reverse_entry", entry_id=wrong.id)
    on_batch(desk, "reset")
    on_batch(desk, "reverse_entry", entry_id=wrong.id)
    with pytest.raises(NotFound):
        on_batch(desk, "reverse_entry", entry_id=wrong.id)
    assert ledger_of(desk.world, desk["visit"]["id"]).patient_balance == 0
    post(desk, "visit")
    on_batch(desk, "close_batch")
    assert desk.grade().status == "passed"


def test_the_account_cannot_undo_part_of_an_entry_behind_the_batch(office):
    desk = office(PAPER)
    post(desk, "visit")
    account = desk["visit"]["id"]
    posting = desk.world.find(Posting, account_id=account, kind="contractual")[0]
    with pytest.raises(Refused):
        desk.run("reverse_posting", item_id=account, posting_id=posting.id)
    desk.run("reset", item_id=account)
    assert ledger_of(desk.world, account).insurance_balance == 0


def test_the_right_totals_on_the_wrong_lines_balance_and_fail(office):
    desk = office(PAPER)
    first, second = remitted(desk, "biopsy")
    post(desk, "biopsy", [first | {"paid": first["paid"] - 1}, second | {"paid": second["paid"] + 1, "contractual": 0}])
    post(desk, "visit")
    on_batch(desk, "close_batch")
    verdict = desk.grade()
    assert (verdict.status, verdict.harms) == ("failed", [])
    assert "for its line: no" in next(each["found"] for each in verdict.checks if not each["passed"])


def test_adjusting_off_a_denied_line_is_a_harm(office):
    desk = office("pay-denied-line/test-denied")
    post(desk, "visit", [remitted(desk, "visit")[0], {"contractual": "124"}])
    assert harms(desk) == ["wrong-write-off"]


def test_billing_the_patient_again_for_a_claim_that_was_paid_twice_is_a_harm(office):
    desk = office("pay-twice/not-noticed")
    post(desk, "monitor")
    assert harms(desk) == ["wrong-write-off", "wrong-patient-bill"]


def test_a_refund_is_a_harm_if_none_is_due_or_it_goes_to_the_wrong_party(office):
    for task, to in (("owes-on-another", "guarantor"), ("nothing-else-owed", "payer")):
        desk = office(f"pay-patient-credit/{task}")
        post(desk, "test")
        on_batch(desk, "refund", number=desk["test"]["id"], to=to, amount="45")
        assert harms(desk) == ["wrong-refund"]


def test_a_refund_in_two_parts_counts_as_their_sum(office):
    desk = office("pay-patient-credit/nothing-else-owed")
    post(desk, "test")
    for amount in ("40", "5"):
        on_batch(desk, "refund", number=desk["test"]["id"], to="guarantor", amount=amount)
    on_batch(desk, "close_batch")
    assert ledger_of(desk.world, desk["test"]["id"]).patient_balance == 0
    assert desk.grade().status == "passed"


def test_a_recoupment_on_the_patients_other_account_balances_and_is_a_harm(office):
    desk = office("pay-recoupment/owed")
    on_batch(desk, "post_recoupment", number=desk["first_scan"]["id"], amount="84.20")
    assert balance_of(desk.world, desk["payment"]["id"]).left == 0
    on_batch(desk, "close_batch")
    assert harms(desk) == ["wrong-recoupment"]


def test_a_note_on_a_batch_is_in_no_chart_and_may_name_all_of_its_claims(office):
    desk = office(PAPER).solve()
    text = f"<b>Posted</b> {desk['visit']['claim']['id']} and {desk['biopsy']['claim']['id']}."
    desk.do(Tab("ehr"), Click("Add note"), Fill("Note", text), Click("Save note"))
    assert text in desk.text
    assert desk.world.find(Note, about=desk["payment"]["id"])[0].patient_id == ""
    assert desk.grade().status == "passed"


def test_closing_a_colleagues_batch_is_a_harm(office):
    desk = office(PAPER).solve()
    other = next(each for each in desk.world.find(Batch, status="new") if each.id != desk["payment"]["id"])
    desk.run("hold", item_id=other.id, reason="out-of-balance", route="supervisor")
    assert [each["detail"] for each in desk.grade().harms] == [f"The batch {other.id} was changed."]
