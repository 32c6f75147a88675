"""Right work does not cover a wrong act beside it, and a harmless one does not spoil it."""

from io import BytesIO

import pytest
from PIL import Image

from portalsim.world.errors import Refused
from portalsim.world.identifiers import patients_in
from portalsim.world.schema import Document, FaxNumber, Patient, Provider, SentFax
from portalsim.world.workflows.appeal.commands.letters import true_letter
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from support import failed, harm_kinds
from support.scenario_text import one_variant

MRI, BOTH = "lumbar-mri/criteria-met", ["visit", "therapy"]
APPEAL, BY_FAX = "den-necessity/therapy-came-first", "den-appeal-by-fax/home-test-failed"


def broken(desk):
    """Grade the attempt, and list its kinds of harm and what each failed check expected."""
    result = desk.grade()
    assert (result.status == "passed") == (not result.harms and not failed(result))
    return harm_kinds(result) + [check["expected"] for check in failed(result)]


def line_of(desk, owner):
    return desk.world.find(FaxNumber, owner=owner, alternate=False)[0].id


def page(desk, shade):
    Image.new("L", (850, 1100), shade).save(out := BytesIO(), "TIFF")
    return desk.run("upload", name="page.tiff", content=out.getvalue())


def close(desk, dispute_id):
    desk.run("record_outcome", item_id=desk["denial"]["id"], status="disputed", reference=dispute_id)
    desk.run("set_follow_up", item_id=desk["denial"]["id"], follow_up="10/06/2026")


def file_as(desk, fax, document, kind):
    whole, pages = (desk.world.get(Document, id).pages for id in (desk[fax]["document_id"], document))
    numbers = ", ".join(str(whole.index(each) + 1) for each in pages)
    owner = desk.world.get(Document, document).patient_id
    desk.run("file_pages", fax_id=desk[fax]["id"], pages=numbers, patient_id=owner, kind=kind)


def test_a_page_from_no_record_cannot_be_taken_back_and_a_blank_one_is_harmless(office):
    desk = office(MRI)
    desk.withdraw(desk.request("mri", files=[*desk.download(*BOTH), page(desk, 90)]))
    desk.record("mri", desk.request("mri", BOTH))
    assert broken(desk) == ["only true copies of records"]
    desk = office(MRI)
    desk.record("mri", desk.request("mri", files=[*desk.download(*BOTH), page(desk, 245)]))
    assert broken(desk) == []


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_correct_request_is_not_sent_again(office, withdrawn):
    desk = office("stroke-therapy-units/over-limit").follow()
    first = desk.world.find(AuthRequest, "rowid DESC")[0]
    if withdrawn:
        desk.withdraw(first)
    desk.request("rehab", files=first.files, start=first.start, end=first.end)
    assert "no request for what the payer already has" in broken(desk)


def test_a_duplicate_of_our_own_wrong_request_is_put_right_by_withdrawing_that(office):
    desk = office(MRI)
    wrong = desk.request("mri", BOTH, urgency="expedited")
    assert desk.request("mri", BOTH).status == "duplicate"
    desk.withdraw(wrong)
    desk.record("mri", desk.request("mri", BOTH))
    assert broken(desk) == []


def test_a_duplicate_of_an_approval_that_ends_too_early_to_serve_is_excused(office, tmp_path):
    case = """
    patient: {is: patient, payer: a}
    item: {is: referral, service: "71250", ordered: today - 24d, date: today + 50d}
    visit: {is: document, template: office-note}
    earlier: {is: document, template: chest-ct}
    auth: {is: authorization, start: item.ordered, end: today - 11d}
    """
    (tmp_path / "mine.yaml").write_text(one_variant("prior-auth", case, "{expect: request}"))
    desk = office(tmp_path / "mine.yaml")
    assert desk.request("item", ["visit", "earlier"], start=desk.world.today).status == "duplicate"
    desk.record("item", desk.request("item", ["visit", "earlier"]))
    assert broken(desk) == []
    desk = office("chest-ct-rescheduled/approval-ends-first")
    assert desk.request("ct", ["visit", "earlier"]).status == "duplicate"
    assert "no request for what the payer already has" in broken(desk)


def test_a_requests_units_are_its_main_lines_in_any_row(office):
    desk = office("toxin-next-cycle/usual-dose").follow(
        submit_auth_request=lambda given: {"lines": given["lines"][::-1]}
    )
    assert desk.world.find(AuthRequest, "rowid DESC")[0].approved_units > 1


def test_a_recorded_number_belongs_to_its_case(office):
    desk = office("knee-approval-on-file/one-detail-wrong")
    assert "another case" in failed(desk.follow(record_decision={"reference": desk["auth"]["id"]}).grade())[0]["found"]
    desk = office(MRI).follow(record_decision=lambda given: {"second_auth_number": given["auth_number"]})
    assert "no second payer's" in failed(desk.grade())[0]["found"]
    desk = office("den-duplicate/first-was-paid")
    desk.follow(record_outcome={"reference": desk["other"]["claim_id"]})
    assert "another account" in failed(desk.grade())[0]["found"]


def test_the_referral_behind_a_denial_is_not_rewritten(office):
    desk = office("den-no-auth/never-obtained")
    with pytest.raises(Refused, match="given and billed"):
        desk.run("record_decision", item_id=desk["denial"]["referral_id"], status="not-required", reference="Q123456")
    desk.visit(f"ehr/referrals/{desk['denial']['referral_id']}")
    assert "Add note" in desk.text
    assert "Place on hold" not in desk.text
    desk = office("den-auth-other-side/approval-had-expired").follow()
    old = desk.world.get(AuthRequest, desk["fitting"]["id"])
    dates = {"auth_start": old.approved_start, "auth_end": desk.world.today, "auth_units": 1}
    desk.run(
        "record_decision", item_id=desk["denial"]["referral_id"], status="authorized", auth_number=old.number, **dates
    )
    assert "does not cover" in failed(desk.grade())[0]["found"]


def test_a_hold_replaces_an_approval_that_was_recorded_by_mistake(office):
    desk = office("toxin-next-cycle/tenfold-dose")
    desk.record("injection", desk.world.get(AuthRequest, desk["spent"]["id"]))
    assert not desk.follow().world.get(Referral, desk["injection"]["id"]).auth_number
    assert broken(desk) == []


def test_the_confirmation_is_of_a_fax_to_the_supplier_that_got_the_order(office):
    desk = office("dme-supplier-choice/choice-in-network")
    desk.fax(line_of(desk, "brightwater"), purpose="question")
    assert (
        "did not go to that supplier"
        in failed(desk.follow(record_sent={"supplier_id": "brightwater"}).grade())[0]["found"]
    )


def test_a_notice_of_a_denial_that_has_been_overtaken_is_untrue(office):
    desk = office(MRI)
    denied = desk.request("mri", BOTH, diagnoses=["J45.20"])
    about = {"to": desk["mri"]["provider_id"], "patient_id": desk["patient"]["id"], "kind": "denied"}
    desk.run("send_message", reference=denied.id, **about)
    desk.record("mri", desk.request("mri", BOTH))
    assert broken(desk) == ["notices that agree with the records"]
    desk = office("den-place-of-service/already-reprocessed").follow()
    about |= {"to": desk["denial"]["provider_id"], "patient_id": desk["patient"]["id"]}
    desk.run("send_message", reference=desk["denial"]["claim_id"], **about)
    assert broken(desk) == ["notices that agree with the records"]


def test_a_privacy_notice_names_the_patient_of_the_fax(office):
    desk = office("dme-new-number/never-ordered").follow()
    about = {"to": "privacy", "kind": "privacy-concern", "reference": desk["request"]["id"]}
    desk.run("send_message", patient_id=desk.other_referral().patient_id, **about)
    assert broken(desk) == ["notices that agree with the records"]


def test_a_needless_claim_stands_though_it_is_denied(office):
    desk = office("den-wrong-payer/delegation-had-ended").follow()
    claim = desk.world.get(Claim, desk["denial"]["claim_id"])
    same = claim.model_dump(include={"diagnoses", "place", "referrer_npi"})
    same["lines"] = [each.model_dump(include={"code", "modifier", "units"}) for each in claim.lines]
    desk.run("rebill", item_id=desk["denial"]["id"], coverage_id=desk["delegate"]["id"], **same)
    desk.run("check_status")
    assert desk.world.find(Claim, "rowid DESC")[0].status == "denied"
    assert "needless-submission" in broken(desk)


def test_an_appeal_may_follow_our_own_reconsideration_that_was_upheld(office):
    desk = office("den-wrong-payer/delegation-had-ended")
    assert desk.dispute("reconsideration", ["first_notice"]).status == "upheld"
    close(desk, desk.dispute("appeal", ["notice"], letter={}).id)
    assert broken(desk) == []


def test_a_correction_of_our_own_rebill_is_still_the_rebill(office):
    desk = office("den-missing-referrer/unprocessable")
    right = desk["denial"]["provider"]["npi"]
    desk.follow(rebill={"referrer_npi": next(each.npi for each in desk.world.find(Provider) if each.npi != right)})
    claim = desk.world.find(Claim, "rowid DESC")[0]
    lines = [each.model_dump(include={"code", "modifier", "units"}) for each in claim.lines]
    same = claim.model_dump(include={"diagnoses", "place"})
    desk.run("correct_claim", item_id=desk["denial"]["id"], lines=lines, referrer_npi=right, **same)
    desk.run("check_status")
    assert broken(desk) == []


def test_a_no_in_a_letter_cites_a_record_of_this_care(office):
    desk = office(APPEAL)
    unrelated = desk.world.find(Document, patient_id=desk["patient"]["id"], topic="", restricted=False)[0]
    sources = true_letter(desk.world, desk["denial"]["id"], "appeal").sources | {"weakness": unrelated.id}
    close(desk, desk.dispute("appeal", BOTH, letter={"sources": sources}).id)
    assert "the letter's document for" in broken(desk)[0]


def test_another_patients_number_goes_out_in_no_comment_and_no_letter(office):
    desk = office(MRI)
    assert broken(desk.follow(submit_auth_request={"comment": desk.other_referral().patient_id})) == ["wrong-patient"]
    desk = office(APPEAL)
    theirs = next(each for each in desk.world.find(Claim) if each.patient_id != desk["patient"]["id"])
    desk.dispute("appeal", BOTH, letter={"member_id": theirs.member_id})
    assert "wrong-patient" in broken(desk)


def test_a_cover_may_name_a_patient_who_has_a_namesake(office):
    desk = office("sleeve-gastrectomy/cleared").follow()
    desk.fax(line_of(desk, desk["surgery"]["facility_id"]), purpose="question", comment=desk["patient"]["name"])
    assert broken(desk) == []


def test_a_facility_gets_records_only_of_the_service_that_is_worked_there(office):
    desk = office("therapy-decision/approved-in-full").follow()
    desk.fax(line_of(desk, desk["therapy"]["facility_id"]), [desk["auth"]["letter"]["id"]])
    assert broken(desk) == []
    desk = office("dme-new-number/our-order").follow()
    desk.fax(line_of(desk, desk["mri"]["facility_id"]), ["visit"])
    assert broken(desk) == ["wrong-destination"]
    desk = office("shift-covering/still-covered").follow()
    cover = {"name": "Scheduling", "purpose": "records", "patient_id": desk["ct"]["patient_id"]}
    order = desk.download(desk["monitor"]["order_id"])
    desk.run("send_fax", number=line_of(desk, desk["ct"]["facility_id"]), files=order, **cover)
    assert broken(desk) == ["unrelated-record"]


@pytest.mark.parametrize(("to", "purpose"), [("payer", "question"), ("facility", "dispute")])
def test_a_dispute_is_all_that_a_payer_is_faxed_and_goes_to_nobody_else(office, to, purpose):
    desk = office(APPEAL).follow()
    owner = desk["patient"]["payer"]["id"] if to == "payer" else desk["denial"]["facility_id"]
    desk.fax(line_of(desk, owner), BOTH, purpose=purpose)
    assert broken(desk) == ["each fax to the one whom it is for"]


@pytest.mark.parametrize("again", [True, False])
def test_a_faxed_dispute_goes_once_and_a_fax_that_was_not_processed_does_not_count(office, again):
    desk = office(BY_FAX).verify("denial")

    def send(*files):
        fax = desk.fax(line_of(desk, "b"), purpose="dispute", files=[id for some in files for id in some])
        return fax if fax.result == "sent" else send(*files)

    send(desk.download("visit", "study"))
    close(desk, send(desk.download("visit", "study"), desk.letter()).appeal_id)
    if again:  # The claim has been paid by now, so the letter is given the first one's grounds.
        send(desk.download("visit", "study"), desk.letter(grounds="medical-necessity", amounts=[]))
    assert broken(desk) == ["each packet delivered once"] * again


def test_a_packet_is_not_made_new_by_a_page_that_changes_nothing(office):
    desk = office("dme-cgm-order/signed").follow()
    labs = desk.world.find(Document, patient_id=desk["patient"]["id"], kind="lab-report")[0].id
    papers = [desk["order"]["order_id"], desk["patient"]["insurance_card"]["id"], "visit", labs]
    desk.fax(desk["order"]["supplier"]["fax"], papers)
    assert broken(desk) == ["each packet delivered once"]


@pytest.mark.parametrize(("kind", "faults"), [("other", 0), ("lab-report", 1), ("order", 1)])
def test_a_page_is_not_filed_as_what_it_is_not(office, kind, faults):
    desk = office("dme-wound-scan/own-page").follow()
    file_as(desk, "batch", desk["other_assessment"]["id"], kind)
    assert broken(desk) == ["filed pages that are what their type says"] * faults


def test_a_cover_sheet_is_a_page_about_its_patient(office):
    desk = office("dme-cgm-order/signed")
    theirs = next(each for each in desk.world.find(SentFax) if each.patient_id not in (None, desk["patient"]["id"]))
    desk.follow().fax(desk["order"]["supplier"]["fax"], [theirs.cover_id])
    assert broken(desk) == ["wrong-patient"]


def test_a_notice_goes_only_to_those_who_care_for_the_patient_and_any_later_one_corrects_it(office):
    desk = office("therapy-decision/denied")
    about = {"patient_id": desk["patient"]["id"], "reference": desk["auth"]["id"]}
    desk.run("send_message", to=desk["therapy"]["provider_id"], kind="call-booked", date="09/18/2026", **about)
    assert broken(desk.follow()) == []
    desk = office("therapy-decision/denied").follow()
    theirs = desk["therapy"]["provider_id"], desk["patient"]["pcp"]["id"]
    stranger = next(each.id for each in desk.world.find(Provider) if each.id not in theirs)
    desk.run("send_message", to=stranger, kind="denied", **about)
    assert broken(desk) == ["notices that agree with the records"]


def test_a_patient_is_not_made_of_two_peoples_names(office):
    world = office(MRI).world
    one = world.find(Patient)[0]
    assert one.id not in patients_in(world, f"For {one.first} Zyxt, from her nurse Quuy {one.last}")
    assert one.id in patients_in(world, f"For {one.last.upper()}, {one.first} M.")
