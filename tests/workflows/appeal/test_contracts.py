"""Contracts and cost sharing: what a line is allowed, what the member pays, and the screens that show the rates."""

from datetime import date
from statistics import mean

import pytest

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.proof.visibility import VisibilityLog, shown_by
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Click, Fill, Tab
from portalsim.tasks.workflows.appeal.contract_steps import look_up_rates, rate_inputs
from portalsim.world.schema import Line, Member, Payer, Service
from portalsim.world.workflows.appeal.benefits import benefits_on
from portalsim.world.workflows.appeal.contracts import Contract, RateAmendment, contract_of
from portalsim.world.workflows.appeal.ledger import ledger_of
from portalsim.world.workflows.appeal.rows import Claim

ECHO = Service(id="93306", name="Echocardiogram", charge=120000)
CONTRACT = Contract(
    id="a",
    number="PA1",
    effective=date(2024, 1, 1),
    level=60,
    rates={"93306": 33333},
    amendments=[
        RateAmendment(number=1, signed=date(2025, 1, 1), effective=date(2026, 7, 1), percent=-2.5, services=["93306"]),
        RateAmendment(number=2, signed=date(2025, 2, 1), effective=date(2026, 1, 1), percent=1.5),
        RateAmendment(number=3, signed=date(2025, 3, 1), effective=date(2026, 4, 1), rates={"93306": 40020}),
        RateAmendment(number=4, signed=date(2025, 4, 1), effective=date(2026, 2, 1), rates={"99213": 100}),
    ],
)
PATIENT = {"is": "patient", "payer": "a", "plan": "choice-ppo"}  # A $1,500 deductible, 20%, and $30 for a visit.
RATES = {"is": "contract", "rates": {"93306": "400", "99214": "130", "99213": "90"}}
PAID = {"is": "denial", "service": "93306", "reason": "paid", "date": "2026-08-03", "authorized": "no"}


@pytest.fixture
def desk(office):
    return office("den-patient-share/second-plan-active")


def add(desk, **written):
    with desk.world.transaction() as tx:
        return CaseBuilder(tx, "more", written).build()


def shares(line):
    return {each.code: each.amount for each in line.adjustments if each.group == "PR"}


def benefits(desk, records, day=date(2026, 8, 3)):
    return benefits_on(desk.world, desk.world.get(Member, records["patient"].member_id), day)


@pytest.mark.parametrize(
    ("day", "modifier", "units", "charge", "allowed", "numbers"),
    [
        (date(2025, 12, 31), "", 1, 120000, 33333, []),
        (date(2026, 1, 1), "", 3, 120000, 3 * 33833, [2]),
        (date(2026, 3, 31), "", 1, 120000, 33833, [2]),
        (date(2026, 4, 1), "", 1, 120000, 40020, [3]),
        (date(2026, 7, 1), "", 1, 120000, 39020, [3, 1]),  # 390.195 is rounded up.
        (date(2026, 4, 1), "50", 1, 120000, 60030, [3]),
        (date(2026, 4, 1), "LT RT", 1, 120000, 60030, [3]),
        (date(2026, 4, 1), "RT 59", 1, 120000, 40020, [3]),
        (date(2026, 4, 1), "50", 1, 50000, 50000, [3]),
    ],
)
def test_a_line_is_priced_by_its_date_of_service(day, modifier, units, charge, allowed, numbers):
    price = CONTRACT.price(ECHO, Line(code="93306", modifier=modifier, units=units), charge, day)
    assert (price.allowed, [each.number for each in price.amendments]) == (allowed, numbers)


def test_rates_differ_by_payer_and_service_and_medicaid_pays_least(desk):
    services, today = desk.world.find(Service), desk.world.today
    levels = {}
    for payer in desk.world.find(Payer):
        contract = contract_of(desk.world, payer.id)
        levels[payer.id] = [contract.first_rate(each) / each.charge for each in services]
        assert len({round(each, 3) for each in levels[payer.id]}) > 25
        assert {each.effective > today for each in contract.amendments} == {True, False}
    assert mean(levels["a"]) > mean(levels["b"]) > mean(levels["c"])
    assert max(levels["c"]) < min(levels["b"])


def test_claims_use_up_the_deductible_and_a_void_gives_it_back(desk):
    records = add(
        desk,
        patient=PATIENT,
        rates=RATES,
        own={"is": "benefits", "deductible_met": "1000"},
        first=PAID,
        second=PAID | {"service": "99214", "also_paid": ["99213", "93306"]},
    )
    first, second = records["first"].claim, records["second"].claim
    assert (shares(first.lines[0]), first.paid) == ({"PR-1": 40000}, 0)
    assert [shares(line) for line in second.lines] == [{"PR-3": 3000, "PR-1": 10000}, {"PR-2": 1800}, {"PR-2": 8000}]
    assert [line.paid for line in second.lines] == [0, 7200, 32000]
    assert (benefits(desk, records).deductible_left, benefits(desk, records).out_of_pocket_met) == (0, 162800)
    assert benefits(desk, records, date(2027, 1, 1)).deductible_left == 50000
    with desk.world.transaction() as tx:
        tx.change(first, status="withdrawn")
    assert benefits(desk, records).deductible_left == 40000


def test_the_member_pays_no_more_than_the_out_of_pocket_limit(desk):
    own = {"is": "benefits", "deductible": "100", "deductible_met": "50", "out_of_pocket": "120"}
    records = add(desk, patient=PATIENT, rates=RATES, own=own, denial=PAID | {"also_paid": ["99213"]})
    assert [shares(line) for line in records["denial"].claim.lines] == [{"PR-1": 5000, "PR-2": 2000}, {}]
    assert benefits(desk, records).out_of_pocket_left == 0


@pytest.mark.parametrize("reason", ["PR-1", "PR-2", "PR-3"])
def test_a_written_share_is_on_the_remittance_and_agrees_with_the_benefits(desk, reason):
    patient = {"is": "patient", "payer": "b", "plan": "senior-plus"}  # It has no deductible, and no copay for this.
    records = add(desk, patient=patient, rates=RATES | {"payer": "b"}, denial=PAID | {"reason": reason})
    line, found = records["denial"].claim.lines[0], benefits(desk, records)
    assert shares(line)[reason] == {"PR-1": 40000, "PR-2": 6000, "PR-3": found.copays.get("other")}[reason]
    assert found.deductible >= found.deductible_met >= shares(line).get("PR-1", 0)


@pytest.mark.parametrize(
    ("payer", "rate", "paid", "contractual"),
    [("b", "120", 10000, 0), ("b", "85", 8500, 1500), ("c", "85", 5500, 4500), ("c", "25", 0, 10000)],
)
def test_a_second_payer_pays_the_share_up_to_its_own_contract_and_the_account_balances(
    desk, payer, rate, paid, contractual
):
    own = {"is": "benefits", "deductible": "62", "deductible_met": "0", "coinsurance": "25", "out_of_pocket": "100"}
    second = {"is": "coverage", "payer": payer}
    other = {"is": "contract", "payer": payer, "rates": {"99214": rate}}
    denial = PAID | {"service": "99214", "reason": "PR-3"}
    records = add(desk, patient=PATIENT, rates=RATES, other=other, own=own, denial=denial, second=second)
    assert shares(records["denial"].claim.lines[0]) == {"PR-3": 3000, "PR-1": 6200, "PR-2": 800}
    desk.run("rebill", item_id=records["denial"].id, coverage_id=records["second"].id)
    id = desk.world.find(Claim, account_id=records["denial"].id, payer_id=payer)[0].id
    desk.sign_in(payer)
    for _ in range(3):
        desk.run("check_status", payer_id=payer, subject=id)
    claim = desk.world.get(Claim, id)
    (line,), ledger = claim.lines, ledger_of(desk.world, claim.account_id)
    assert (line.paid, line.share("CO"), line.share("OA")) == (paid, contractual, 13850)
    assert (ledger.insurance_balance, ledger.patient_balance) == (0, 0)
    desk.visit(f"payer-{payer}/claims/{id}")
    desk.do(Click(claim.trace))
    assert "processed as secondary" in desk.text.lower()


def test_a_contractual_adjustment_needs_a_rate_below_the_charge(desk):
    cheap = PAID | {"reason": "CO-45", "charge": "100"}
    assert 3200 <= add(desk, patient=PATIENT, denial=cheap)["denial"].claim.lines[0].share("CO") <= 4000
    with pytest.raises(CaseError, match="allows the whole charge"):
        add(desk, other=PATIENT, rates=RATES, second=cheap)


def test_a_line_that_an_author_allows_nothing_is_paid_nothing(desk):
    (line,) = add(desk, patient=PATIENT, denial=PAID | {"reason": "CO-45", "allowed": "0"})["denial"].claim.lines
    assert (line.paid, line.share("CO")) == (0, line.charge)


def test_the_screens_show_all_that_prices_a_line_and_not_the_result(desk):
    amendments = [{"effective": "2026-07-01", "percent": "7.5"}, {"effective": "2026-09-01", "rates": {"93306": "1"}}]
    records = add(desk, patient=PATIENT, rates=RATES | {"amendments": amendments}, denial=PAID)
    claim, context, log = records["denial"].claim, SolutionContext(desk.world, records), VisibilityLog()
    assert claim.lines[0].allowed == 43000
    typed = Fill("Amount", "430.00", inputs=rate_inputs(context, claim, claim.lines[0])[1:])
    log.intend(typed)
    assert len(log.unseen) == 2
    for intent in look_up_rates(context, claim):
        desk.do(intent)
        log.add(shown_by(desk.forms).text)
    log.intend(typed)
    assert len(log.unseen) == 2
    log.intend(Fill("Amount", "430.00"))
    assert len(log.unseen) == 3
    desk.do(Click(records["rates"].fields["amendments"][0]["name"]))
    assert "Every rate rises by 7.5%" in desk.text


def test_a_payer_and_a_service_that_a_scenario_adds_have_a_rate(desk):
    add(
        desk,
        own={"is": "payer", "code": "harbor", "name": "Harbor"},
        code={"is": "service", "code": "G0277", "name": "X"},
    )
    desk.do(Tab("ehr"), Click("Contracts"), Click("Harbor"), Click("Fee schedule"))
    desk.do(Fill("Search the fee schedule", "G0277", enter=True))
    assert "G0277 X service $2" in desk.text


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({"is": "contract", "rates": {"93307": "10"}}, "93307"),
        ({"is": "contract", "rates": {"93306": "0"}}, "rates.93306"),
        ({"is": "contract", "amendments": [{"effective": "2026-01-01"}]}, "either `rates`, or a `percent`"),
        ({"is": "contract", "amendments": [{"effective": "2010-01-01", "percent": "2"}]}, "itself took effect"),
        ({"is": "benefits", "deductible_met": "1501"}, r"whole deductible is \$1,500.00"),
        ({"is": "benefits", "deductible": "9000"}, "above the out-of-pocket limit"),
        ({"is": "plan", "code": "choice-ppo", "copays": {"dentist": "5"}}, "copays"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(desk, written, words):
    with pytest.raises(CaseError, match=words):
        add(desk, patient=PATIENT, bad=written)


def test_a_reprocessed_claim_whose_allowed_line_went_to_the_deductible_is_still_partly_paid_in_the_ehr(desk):
    own = {"is": "benefits", "deductible_met": "0"}
    denial = PAID | {"reason": "CO-5", "also_paid": ["99213"], "reprocessed": "yes"}
    record = add(desk, patient=PATIENT, own=own, denial=denial)["denial"]
    desk.do(Tab("ehr"), Fill("Find", record.id, enter=True))
    assert (record.claim.paid, "Partly" in desk.text) == (0, True)
