"""Each remittance is a payment, and what a payer has overpaid stays posted until it recoups it."""

from portalsim.world.workflows.appeal.ledger import latest_claim, ledger_of
from portalsim.world.workflows.appeal.payments import Overpayment, Payment
from portalsim.world.workflows.appeal.rows import Claim

REBILL = "den-coverage-ended/new-coverage"
DATES = "den-stay-dates/report-signed"


def decided(desk):
    desk.run("check_status")
    return latest_claim(desk.world, desk["denial"]["id"])


def ledger(desk):
    return ledger_of(desk.world, desk["denial"]["id"])


def overpayments(desk):
    return desk.world.find(Overpayment, patient_id=desk["patient"]["id"])


def test_a_corrected_claim_is_paid_with_a_reversal_of_the_first(office):
    desk = office(DATES).follow()
    claim, first = decided(desk), desk.world.get(Claim, desk["denial"]["claim"]["id"])
    payment = desk.world.get(Payment, claim.trace)
    assert ([each.id for each in payment.claims], [each.id for each in payment.reversals]) == ([claim.id], [first.id])
    assert 0 < payment.total == claim.paid - first.paid
    assert desk.world.get(Payment, first.trace).total + payment.total == ledger(desk).total("payment")


def test_a_correction_that_pays_less_makes_an_overpayment_and_no_negative_payment(office):
    desk = office(DATES).follow(correct_claim=lambda sent: {"lines": sent["lines"][1:2]})
    claim, first = decided(desk), desk.world.get(Claim, desk["denial"]["claim"]["id"])
    (overpayment,) = overpayments(desk)
    assert desk.world.get(Payment, claim.trace).total == 0
    assert overpayment.amount == first.paid - claim.paid == ledger(desk).total("overpayment")
    assert (ledger(desk).total("payment"), ledger(desk).insurance_balance) == (first.paid, 0)
    desk.run("void_claim", item_id=desk["denial"]["id"], claim_id=claim.id)
    assert [each.status for each in overpayments(desk)] == ["recouped"]
    assert (ledger(desk).paid, ledger(desk).total("overpayment")) == (first.paid, 0)


def test_a_voided_claims_payment_is_owed_until_a_later_payment_recoups_it(office):
    desk = office(REBILL).follow()
    voided = decided(desk)
    desk.run("void_claim", item_id=desk["denial"]["id"], claim_id=voided.id)
    (overpayment,) = overpayments(desk)
    assert (overpayment.status, overpayment.amount) == ("open", voided.paid)
    assert (ledger(desk).total("payment"), ledger(desk).insurance_balance) == (voided.paid, voided.charge)
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert "Owed to payer" in desk.text
    payment = desk.world.get(Payment, decided(desk.follow()).trace)
    assert [(each.code, each.reference, each.amount) for each in payment.adjustments] == [
        ("WO", overpayment.id, voided.paid)
    ]
    assert (payment.total, ledger(desk).paid, ledger(desk).insurance_balance) == (0, voided.paid, 0)
    assert (ledger(desk).total("overpayment"), ledger(desk).total("recoupment")) == (0, voided.paid)
    assert desk.grade().status == "passed"
