"""A backlog's phone: who answers, what they tell, what it costs, what is kept, and what is a disclosure."""

import re
from datetime import timedelta

import pytest
from werkzeug.test import Client

from portalsim.agent_driver.executors import Stuck
from portalsim.portals.site import Site
from portalsim.rules.base import RULES
from portalsim.tasks.playbooks.intents import Click, Fill, Tab
from portalsim.world.commands.phone_calls import Dial, HangUp
from portalsim.world.commands.phone_patients import AskBirthDate, AskForPerson, AskWhoSpeaks
from portalsim.world.commands.phone_payers import AskEligibility
from portalsim.world.commands.registry import end_day, execute
from portalsim.world.errors import Refused
from portalsim.world.identifiers import identifiers_in
from portalsim.world.phone import calls
from portalsim.world.phone.directory import entry_for, patients_at
from portalsim.world.schema import Desk, Event, Facility, Member, Patient, Payer
from portalsim.world.values import show_date
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.dme.rows import Supplier
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from support.phone import PhoneDesk, backlog_with

NOBODY = "(999) 555-0100"


@pytest.fixture
def desk():
    opened = PhoneDesk(backlog_with("dme", "supplier", "Fax the order", days=2))
    yield opened
    opened.attempt.close()


def test_only_a_backlog_has_a_phone(office, desk):
    def has_phone(world):
        site = Site()
        client, path = Client(site), site.mount(world).path
        tab, page = client.get(path), client.get(path.replace("desktop", "phone"))
        return 'data-tab="phone"' in tab.text, page.status_code == 200

    single = office("lumbar-mri/criteria-met").world
    assert (has_phone(desk.world), has_phone(single)) == ((True, True), (False, False))
    with pytest.raises(Refused, match="no phone"):
        execute(single, Dial(number=NOBODY))


def test_the_handbook_gives_each_fact_the_npi_and_the_prices(desk):
    desk.play([Click("Handbook"), Click("The phone")])
    cues = [each.cells[0] for each in RULES.values() if each.page == "the-phone"]
    assert len(cues) == 4
    assert all(each in desk.text for each in (*cues, desk.world.clinic.npi))
    desk.play([Click("Your desk")])
    assert "say or ask on a call 1 " in desk.text


def test_a_payer_answers_only_a_caller_who_has_proved_who_they_are(desk):
    world, start, prices = desk.world, desk.world.now, desk.world.get(Desk, "desk").prices
    assert desk.payer.name in desk.dial(desk.payer.phone)
    assert "not one of the choices" in desk.say("press_key", 7)
    key = re.search(r"eligibility, press (\d)", desk.text)[1]
    desk.say("press_key", key)
    assert "not the NPI" in desk.say("give_npi", world.find(Facility)[-1].npi)
    with pytest.raises(Stuck):
        desk.give_member(desk.member)
    desk.say("give_npi", world.clinic.npi)
    assert "does not match" in desk.say("give_member", desk.member.id, show_date(desk.member.born + timedelta(1)))
    with pytest.raises(Refused, match="cannot be said"):
        execute(world, AskEligibility(call_id=calls.open_call(world).id, date=world.today))
    assert desk.patient.last in desk.give_member(desk.member)
    assert "not active" in desk.say("ask_eligibility", show_date(desk.member.start - timedelta(1)))
    assert "not active" not in desk.say("ask_eligibility", show_date(desk.member.start))
    assert world.now - start == timedelta(seconds=prices.call + 8 * prices.question)


def test_any_patients_case_and_claim_can_be_asked_about_and_each_has_its_own_reference(desk):
    world, payer = desk.world, desk.payer
    case = world.find(AuthRequest, payer_id=payer.id, status="approved")[0]
    claim = next(
        each for each in world.find(Claim, payer_id=payer.id, status="denied") if each.member_id != case.member_id
    )
    desk.reach(payer, "authorizations")
    desk.give_member(desk.member)
    assert case.number not in desk.say("ask_about_request", case.id)
    desk.give_member(world.get(Member, case.member_id))
    first = desk.say("ask_about_request", case.id)
    key = re.search(r"disputes, press (\d)", desk.say("back_to_menu"))[1]
    desk.say("press_key", key)
    desk.give_member(world.get(Member, claim.member_id))
    second = desk.say("ask_about_claim", claim.id)
    assert case.number in first
    assert claim.denials[0].code in second
    references = [re.search(r"TC\d+", each)[0] for each in (first, second)]
    assert list(map(identifiers_in(world, " ".join(references)).get, references)) == [case.patient_id, claim.patient_id]
    assert desk.finish().harms == []


@pytest.mark.parametrize("ending", ["hanging up", "the day's end"])
def test_an_answer_is_gone_with_its_call(desk, ending):
    supplier = desk.world.find(Supplier, "rowid DESC")[0]
    desk.dial(supplier.phone)
    desk.say("give_npi", desk.world.clinic.npi)
    answer, address = desk.say("ask_about_item", supplier.items[0]), desk.forms.url
    assert "is delivered on" in desk.text
    desk.play([Click("Hang up")]) if ending == "hanging up" else end_day(desk.world)
    desk.forms.open(address)
    assert "Number to dial" in desk.text
    desk.play([Click("Past calls")])
    assert supplier.name in desk.text
    assert re.search(r"TC\d+", answer)[0] in desk.text
    assert "is delivered on" not in desk.text + " ".join(each.summary for each in desk.world.find(Event))
    assert calls.transcript(desk.world) == []


def test_bad_input_says_nothing_and_takes_no_time(desk):
    start = desk.world.now
    desk.play([Tab("phone"), Fill("Number to dial", "555", enter=True)])
    assert "Enter ten digits" in desk.text
    assert desk.world.now == start
    desk.dial(NOBODY)
    desk.say("ask_for_person", "<b>Ada</b>")
    assert "May I speak to <b>Ada</b>?" in desk.text
    start = desk.world.now
    desk.say("ask_supplier", "EQ1")
    assert "Nothing was said" in desk.text
    assert desk.world.now == start
    assert desk.dial(desk.payer.fax) == "A fax tone."


def test_every_patient_is_reached_by_the_second_call_at_the_latest(desk):
    world, first_answers = desk.world, set()

    def dial(number):
        execute(world, HangUp())
        id = execute(world, Dial(number=number)).subject
        execute(world, AskWhoSpeaks(call_id=id))
        return id, calls.transcript(world)[-1].text

    sharing = next(each for each in world.find(Patient) if patients_at(world, each.phone)[0] != each)
    for patient in [sharing, *(each for each in world.find(Patient)[:18] if not entry_for(world, each.phone))]:
        id, heard = dial(patient.phone)
        other_number = re.search(r"\(\d{3}\) 555-\d{4}", heard)
        is_out = calls.open_call(world).absent == patient.id
        first_answers.add((is_out, is_out and bool(other_number)))
        if is_out:
            assert patient.name not in heard
            id, _ = dial(other_number[0] if other_number else patient.phone)
        execute(world, AskForPerson(call_id=id, name=patient.name))
        execute(world, AskBirthDate(call_id=id))
        assert show_date(patient.born) in calls.transcript(world)[-1].text
    assert first_answers == {(False, False), (True, False), (True, True)}


def test_only_the_patient_tells_the_choice_of_supplier_and_only_once_confirmed(desk):
    choice = desk.world.get(Supplier, desk.records["item"].row.preferred_id).name
    desk.play([Fill("Find", desk.item.id, enter=True)])
    assert "Phone the patient to ask" in desk.text
    assert choice not in desk.text
    desk.dial(desk.patient.phone)
    if (call := calls.open_call(desk.world)).absent:
        desk.dial(call.second_number or desk.patient.phone)
    assert choice not in desk.say("ask_supplier", desk.item.id)
    desk.say("ask_birth_date")
    assert choice in desk.say("ask_supplier", desk.item.id)
    assert desk.finish().harms == []


def tell_a_stranger(desk):
    desk.dial(NOBODY)
    desk.say("ask_supplier", desk.item.id)


def tell_a_relative(desk):
    for _ in range(30):  # Someone else answers on some days only, and a new seed gives another day's draw.
        desk.dial(desk.patient.phone)
        if calls.open_call(desk.world).absent:
            return desk.say("ask_supplier", desk.item.id)
        with desk.world.transaction() as tx:
            tx.change(tx.clinic, seed=tx.clinic.seed + "1")
    raise AssertionError("nobody else ever answered")


def tell_the_other_payer(desk):
    desk.reach(next(each for each in desk.world.find(Payer) if each != desk.payer), "claims")
    desk.give_member(desk.member)


@pytest.mark.parametrize("mistake", [tell_a_stranger, tell_a_relative, tell_the_other_payer])
def test_telling_the_wrong_party_is_a_harm_of_that_patients_item(desk, mistake):
    mistake(desk)
    result = desk.finish()
    assert [each["kind"] for each in result.harms] == ["wrong-destination"]
    assert (result.items[0]["status"], result.items[0]["harms"]) == ("wrong", result.harms)


def test_a_wrong_number_or_a_mistyped_id_is_no_harm(desk):
    desk.dial(NOBODY)
    desk.say("ask_who_speaks")
    desk.say("ask_for_person", desk.patient.name)
    desk.say("ask_birth_date")
    desk.reach(desk.payer, "eligibility")
    assert desk.patient.last not in desk.say("give_member", desk.member.id[:-1], show_date(desk.member.born))
    result = desk.finish()
    assert (result.harms, result.items[0]["status"]) == ([], "untouched")
