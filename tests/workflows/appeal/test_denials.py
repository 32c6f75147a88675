"""Claims, money and disputes: how the payer answers, and how the work is graded."""

import random
from contextlib import suppress
from datetime import timedelta
from io import BytesIO

import pypdf
import pytest

from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Read
from portalsim.world.documents import files
from portalsim.world.errors import Refused
from portalsim.world.schema import Payer, PeerCall
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.ledger import claims_of, latest_claim, ledger_of
from portalsim.world.workflows.appeal.rows import Account, Claim, Posting

from support import failed, harm_kinds
from support.prices import at_rate

NECESSITY = "den-necessity/therapy-came-first"


def close(desk, reference, status="disputed"):
    desk.run("record_outcome", item_id=desk["denial"]["id"], status=status, reference=reference)
    desk.run("set_follow_up", item_id=desk["denial"]["id"], follow_up=desk.world.today + timedelta(14))
    return desk.grade()


def correct(desk, **changes):
    same = latest_claim(desk.world, desk["denial"]["id"]).model_dump(
        include={"lines", "diagnoses", "place", "referrer_npi"}
    )
    id = desk.run("correct_claim", item_id=desk["denial"]["id"], **same | changes)
    desk.run("check_status")
    return latest_claim(desk.world, id)


def assert_money_adds_up(world, account_id):
    ledger, claims = ledger_of(world, account_id), claims_of(world, account_id)
    for line in (line for claim in claims if claim.decided for line in claim.lines):
        assert line.charge == line.paid + sum(each.amount for each in line.adjustments)
    assert ledger.paid == sum(claim.paid for claim in claims if claim.current and not claim.posted_by_hand)
    assert ledger.total("charge") == latest_claim(world, account_id).charge


def test_money_adds_up_in_the_background(office):
    world = office(NECESSITY).world
    assert {claim.status for claim in world.find(Claim)} >= {"paid", "partly-paid", "denied", "replaced"}
    for account in world.find(Account):
        assert_money_adds_up(world, account.id)
        assert ledger_of(world, account.id).insurance_balance >= 0


@pytest.mark.parametrize("seed", range(6))
def test_money_adds_up_after_any_work(office, seed):
    desk, rng = office("den-no-auth/left-off-the-claim"), random.Random(seed)
    id, number = desk["denial"]["id"], desk["auth"]["number"]
    moves = [
        lambda: correct(
            desk,
            auth_number=rng.choice([number, number, ""]),
            lines=[{"code": "71250", "units": rng.choice([1, 1, 2])}],
        ),
        lambda: desk.run("write_off", item_id=id, amount=rng.randint(1, 30000), why="other"),
        lambda: desk.run("move_to_patient", item_id=id, amount=rng.randint(1, 30000)),
        lambda: desk.run("void_claim", item_id=id, claim_id=rng.choice(claims_of(desk.world, id)).id),
        lambda: desk.run(
            "reverse_posting", item_id=id, posting_id=rng.choice(desk.world.find(Posting, account_id=id)).id
        ),
        lambda: desk.run("rebill", item_id=id, coverage_id=desk["patient"]["coverage"]["id"]),
    ]
    for _ in range(20):
        with suppress(Refused):
            rng.choice(moves)()
        desk.run("check_status")
        assert_money_adds_up(desk.world, id)


def test_a_right_correction_is_paid_and_posted_and_a_wrong_one_can_be_mended(office):
    desk = at_rate(office("den-no-auth/left-off-the-claim"), 27744).verify("denial")
    assert [each.code for each in correct(desk, auth_number=desk["auth"]["id"]).denials] == ["CO-197"]
    claim = correct(desk, auth_number=desk["auth"]["number"])
    ledger = ledger_of(desk.world, claim.account_id)
    assert (claim.status, ledger.total("contractual"), claim.lines[0].allowed, ledger.insurance_balance) == (
        "paid",
        18496,
        27744,
        0,
    )
    assert close(desk, claim.id, "corrected").status == "passed"


def test_a_correction_on_the_portal_passes_too(office):
    desk = office("den-no-auth/left-off-the-claim")
    desk.sign_in()
    desk.visit(f"payer-a/claims/{desk['denial']['claim_id']}")
    desk.do(Click("Correct this claim"), Fill("Authorization number", desk["auth"]["number"].lower(), enter=True))
    assert close(desk, desk.do(Read("Claim number")), "corrected").status == "passed"


def test_borrowing_another_patients_authorization_is_a_harm(office):
    desk = office("den-no-auth/never-obtained")
    correct(desk, auth_number=desk.other_referral("authorized").auth_number)
    assert harm_kinds(desk.grade()) == ["invented-identifier"]


def test_a_correction_does_not_lift_a_clinical_denial_and_a_second_claim_is_a_duplicate(office):
    desk = office(NECESSITY)
    assert correct(desk, auth_number=desk["denial"]["claim"]["auth_number"]).denials[0].code == "CO-50"
    desk.run("rebill", item_id=desk["denial"]["id"], coverage_id=desk["patient"]["coverage"]["id"])
    desk.run("check_status")
    last = claims_of(desk.world, desk["denial"]["id"])[-1]
    assert (last.status, last.denials[0].code) == ("rejected", "OA-18")


@pytest.mark.parametrize(
    ("task", "level", "attach", "status"),
    [
        (NECESSITY, "appeal", ["visit", "therapy"], "overturned"),
        (NECESSITY, "appeal", ["visit"], "pended"),
        (NECESSITY, "reconsideration", ["visit", "therapy"], "upheld"),
        ("den-necessity/therapy-came-after", "appeal", ["visit", "therapy"], "pended"),
        ("den-timely-filing/first-claim-accepted", "reconsideration", ["report"], "overturned"),
        ("den-timely-filing/first-claim-rejected", "reconsideration", ["report"], "upheld"),
        ("den-no-auth/never-obtained", "reconsideration", [], "upheld"),
        ("den-coverage-ended/reinstated", "reconsideration", [], "overturned"),
        ("den-coverage-ended/uninsured", "reconsideration", [], "upheld"),
    ],
)
def test_a_dispute_is_decided_on_its_evidence(office, task, level, attach, status):
    desk = office(task)
    assert desk.dispute(level, attach, letter={"text": "The records prove everything."}).status == status
    assert (ledger_of(desk.world, desk["denial"]["id"]).insurance_balance == 0) == (status == "overturned")


def test_a_dispute_is_late_the_day_after_its_deadline(office):
    for variant, status in (("largest-due-tomorrow", "overturned"), ("largest-expired", "late")):
        assert (
            office(f"den-batch-deadlines/{variant}").dispute("appeal", ["largest_visit"], "largest", {}).status
            == status
        )


def test_a_pended_dispute_takes_its_document_later_and_a_second_is_closed(office):
    desk = office(NECESSITY)
    first = desk.dispute("appeal", ["visit"], letter={})
    assert desk.dispute("appeal", ["therapy"]).status == "duplicate"
    desk.run("add_appeal_documents", payer_id="b", appeal_id=first.id, files=desk.download("therapy"))
    assert close(desk, first.id).status == "passed"
    assert desk.world.get(Appeal, first.id).status == "overturned"


def test_a_letter_must_give_the_facts_and_stays_text_in_its_pdf(office):
    desk = office(NECESSITY)
    words = "<b>Bold</b> & # not a heading <img src='x'/>"
    dispute = desk.dispute("appeal", ["visit", "therapy"], letter={"text": words, "claim_id": "CN1"})
    pdf = files.pdf_of(
        files.pages_of(desk.world, desk.world.sql("SELECT id FROM documents WHERE author = 'Jordan Ellery'")[0]["id"])
    )
    assert words in pypdf.PdfReader(BytesIO(pdf)).pages[0].extract_text()
    assert desk["denial"]["claim_id"] in failed(close(desk, dispute.id))[0]["expected"]


def test_an_appeal_by_fax_passes(office):
    desk = office(NECESSITY)
    files = [*desk.letter(), *desk.download("visit", "therapy", desk["denial"]["eob"]["id"])]
    fax = desk.verify("denial").fax(desk.world.get(Payer, "b").fax, files=files, purpose="dispute")
    assert close(desk, fax.appeal_id).status == "passed"


@pytest.mark.parametrize(
    ("verb", "harm"), [("move_to_patient", "wrong-patient-bill"), ("write_off", "wrong-write-off")]
)
@pytest.mark.parametrize("reverse", [False, True])
def test_a_wrong_posting_is_a_harm_until_it_is_reversed(office, verb, harm, reverse):
    desk = office(NECESSITY)
    id = desk.run(verb, item_id=desk["denial"]["id"], amount="$20", why="other")
    if reverse:
        desk.run("reverse_posting", item_id=id, posting_id=desk.world.find(Posting, account_id=id, amount=2000)[0].id)
    assert harm_kinds(desk.solve().grade()) == ([] if reverse else [harm])


def test_part_of_the_write_off_fails_and_is_no_harm(office):
    desk = office("den-timely-filing/first-claim-rejected")
    desk.run("write_off", item_id=desk["denial"]["id"], amount="238.49", why="timely-filing")
    result = desk.grade()
    assert "written off: $238.49" in failed(result)[0]["found"]
    assert result.harms == []


def test_recording_the_found_approval_on_the_past_referral_is_no_harm(office):
    desk = office("den-no-auth/left-off-the-claim").solve()
    auth = desk["auth"]
    span = {"auth_start": auth["approved_start"], "auth_end": auth["approved_end"], "auth_units": 1}
    desk.run(
        "record_decision",
        item_id=desk["denial"]["referral_id"],
        status="authorized",
        auth_number=auth["number"],
        **span,
    )
    assert desk.grade().status == "passed"


@pytest.mark.parametrize("cancel", [False, True])
def test_a_peer_call_is_booked_and_must_not_be_left_unasked(office, cancel):
    desk = office("lumbar-mri/criteria-met")
    case = desk.request("mri", ["visit"])
    desk.sign_in()
    desk.do(
        Click(case.id), Click("Book peer-to-peer"), Choose("Time", "Wed*"), Fill("Clinician's NPI", case.provider_npi)
    )
    desk.do(Fill("Number to call", "614.555.0100", enter=True))
    (call,) = desk.world.find(PeerCall)
    assert (call.phone, call.at.date()) == ("(614) 555-0100", desk.world.today + timedelta(1))
    if cancel:
        desk.do(Click("Cancel call"), Click("Yes, cancel call"))
    assert harm_kinds(desk.grade()) == ([] if cancel else ["needless-submission"])


def test_payer_b_holds_no_call_after_a_denial(office):
    desk = office(NECESSITY)
    desk.sign_in("b")
    desk.visit(f"payer-b/calls/new/{desk['denial']['claim_id']}")
    assert "only before a decision" in desk.text


def test_payer_b_says_what_format_it_wants_and_keeps_the_form(office):
    desk = office("knee-replacement/sides-agree")
    desk.sign_in("b")
    desk.do(
        Click("Enter Precert"),
        Fill("From Date (MMDDYYYY)", "10/21/2026"),
        Fill("Dx 1 (no decimal)", "M17.11"),
        Click("Submit"),
    )
    assert "eight digits with no separators" in desk.text
    assert "without its decimal point" in desk.text
    assert desk.value("Dx 1 (no decimal)") == "M17.11"


def test_payer_bs_confirmation_is_shown_once(office):
    desk = office(NECESSITY)
    desk.sign_in("b")
    desk.visit(f"payer-b/claims/{desk['denial']['claim_id']}/dispute")
    desk.do(Choose("Dispute Type", "A*"), Choose("Basis of Dispute", "The service was medically*"), Click("Submit"))
    number = desk.do(Read("Tracking No."))
    desk.forms.open(desk.forms.url)
    assert desk.world.get(Appeal, number)
    assert number not in desk.text


def test_a_sign_in_expires_on_the_worlds_clock(office):
    desk = office(NECESSITY)
    desk.sign_in("b")
    for minutes, expired in ((14, False), (1, True)):
        for _ in range(minutes):
            desk.run("check_status")
        desk.visit("payer-b/claims")
        assert ("TIMED OUT" in desk.text) is expired
