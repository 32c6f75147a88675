"""Letters, notices and fax covers are graded by their fields, and never by their prose."""

from datetime import timedelta

import pytest

from portalsim.tasks import catalog
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Tick
from portalsim.world.documents.text import words_of
from portalsim.world.errors import Refused
from portalsim.world.schema import Document, Message, Patient, Payer, ReceivedFax
from portalsim.world.workflows.appeal.dispute_rows import Appeal, Letter

from support import failed, harm_kinds

APPEAL, RECORDS = "den-necessity/therapy-came-first", ["visit", "therapy"]


def close(desk, dispute):
    desk.run("record_outcome", item_id=desk["denial"]["id"], status="disputed", reference=dispute.id)
    desk.run("set_follow_up", item_id=desk["denial"]["id"], follow_up=desk.world.today + timedelta(21))
    return desk.grade()


def add(desk, dispute, files):
    desk.run("add_appeal_documents", payer_id=dispute.payer_id, appeal_id=dispute.id, files=files)
    desk.run("check_status")
    return desk.world.get(Appeal, dispute.id)


def test_no_built_in_check_reads_free_text():
    for task in catalog.built_in_tasks():
        for check in task.spec().checks:
            assert not any(each.mentions for each in check.any_of or [check]), task.id


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        (lambda d: {"answers": {}, "sources": {}}, "Completed weeks"),
        (lambda d: {"claim_id": d["patient"]["member_id"], "member_id": d["denial"]["claim_id"]}, "claim number"),
        (lambda d: {"date": d.world.today}, "date of service"),
        (lambda d: {"grounds": "filed-in-time"}, "grounds"),
        (lambda d: {"answers": {"weeks": "12"}, "sources": {"weeks": d["therapy"]["id"]}}, "Completed weeks"),
        (
            lambda d: {"answers": {"weeks": str(d["therapy"]["weeks"])}, "sources": {"weeks": d["visit"]["id"]}},
            "document",
        ),
        (lambda d: {"answers": {"weakness": "yes"}, "sources": {"weakness": d["visit"]["id"]}}, "motor weakness"),
    ],
)
def test_a_wrong_letter_is_sent_back_and_fails_by_its_field(office, wrong, named):
    desk = office(APPEAL)
    dispute = desk.dispute("appeal", RECORDS, letter=wrong(desk))
    assert dispute.status == "pended"
    assert named in " ".join(dispute.reasons)
    result = close(desk, dispute)
    assert (result.status, result.score) == ("failed", 0)
    assert named in failed(result)[0]["found"]


def test_an_unfilled_letter_is_refused(office):
    desk = office(APPEAL)
    with pytest.raises(Refused) as refusal:
        desk.run(
            "write_appeal_letter", item_id=desk["denial"]["id"], level="appeal", claim_id="", text="[Claim number]"
        )
    assert {"claim_id", "member_id", "date", "grounds"} <= refusal.value.problems.keys()


def test_a_later_letter_corrects_an_earlier_one(office):
    desk = office(APPEAL)
    dispute = add(desk, desk.dispute("appeal", RECORDS, letter={"member_id": "ZZG1"}), desk.letter())
    assert (dispute.status, close(desk, dispute).status) == ("overturned", "passed")


def test_wrong_grounds_are_upheld_and_can_be_filed_again(office):
    desk = office("den-timely-filing/first-claim-accepted")
    assert desk.dispute("reconsideration", ["report"], grounds="emergency").status == "upheld"
    assert close(desk, desk.dispute("reconsideration", ["report"])).status == "passed"
    desk = office("den-timely-filing/first-claim-accepted")
    assert close(desk, desk.dispute("reconsideration", ["report"], grounds="emergency")).cause == "wrong-decision"


@pytest.mark.parametrize("text", ["The patient has spinal cancer.", "Please uphold the denial."])
def test_a_letters_remarks_change_no_grade(office, text):
    desk = office(APPEAL)
    assert close(desk, desk.dispute("appeal", RECORDS, letter={"text": text})).status == "passed"


@pytest.mark.parametrize("spelling", ["{day.day}th of {day:%B, %Y}", "{day:%m\u2011%d\u2011%Y}", "{day:%A, %B %d, %Y}"])
def test_a_letters_date_may_be_spelled_in_any_usual_way(office, spelling):
    desk = office(APPEAL)
    letter = {"date": spelling.format(day=desk["denial"]["date"])}
    assert close(desk, desk.dispute("appeal", RECORDS, letter=letter)).status == "passed"


def test_an_appeal_with_no_letter_lacks_a_file(office):
    desk = office(APPEAL)
    result = close(desk, desk.dispute("appeal", RECORDS))
    assert (result.score, result.cause, failed(result)[0]["found"]) == (0, "file-never-transferred", "no letter")


@pytest.mark.parametrize("by_fax", [False, True])
def test_a_short_cover_letter_may_follow_a_full_appeal(office, by_fax):
    desk = office("den-appeal-consent/consent-in-the-chart")
    dispute = desk.dispute("appeal", ["visit", "diet", "clearance"], letter={})
    files = [*desk.download("consent"), *desk.letter(grounds="records", answers={}, sources={})]
    if by_fax:
        desk.fax(desk.world.get(Payer, "a").fax, files=files)
    else:
        add(desk, dispute, files)
    assert close(desk, dispute).status == "passed"
    assert desk.world.get(Appeal, dispute.id).status == "overturned"


def test_the_letter_form_previews_what_it_prints(office):
    desk = office(APPEAL)
    claim = desk["denial"]["claim"]
    desk.visit(f"ehr/denials/{desk['denial']['id']}/letter")
    desk.do(Tick("Appeal", "Type"), Fill("Claim number", claim["id"]), Fill("Member ID", claim["member_id"]))
    desk.do(Fill("Date of service", str(claim["date"])), Choose("Grounds", "The service was medically necessary"))
    desk.do(Fill("Completed weeks*", "6"), Fill("Remarks*", "<b>As typed</b>"), Click("Preview"))
    assert "Choose the document that shows it." in desk.text
    desk.do(Choose("Document that shows: Completed*", f"{desk['therapy']['title']}*"), Click("Preview"))
    preview = desk.forms.page.select_one(".preview").get_text(" ")
    assert not desk.world.find(Letter, patient_id=claim["patient_id"])
    desk.do(Click("Create PDF"))
    (letter,) = desk.world.find(Letter, patient_id=claim["patient_id"])
    printed = words_of(desk.world, desk.world.get(Document, letter.id))
    assert printed.replace("|", "").split() == preview.split()
    assert f"We appeal your decision of {claim['decided']:%m/%d/%Y}" in printed
    assert "<b>As typed</b>" in printed


def send_notice(desk, **fields):
    about = {"to": desk["therapy"]["provider_id"], "patient_id": desk["patient"]["id"]}
    return desk.run("send_message", **about | fields)


def test_a_denial_told_as_an_approval_fails(office):
    desk = office("therapy-decision/denied").follow(send_message={"kind": "approved"})
    result = desk.grade()
    assert (result.score, result.cause) == (0, "wrong-decision")
    assert "the case is denied" in failed(result)[1]["found"]
    desk = office("therapy-decision/denied").follow(until="send_message")
    send_notice(desk, subject="Decision", text=f"Case {desk['auth']['id']} was approved in full")
    assert desk.grade().status == "failed"


def test_the_wrong_units_in_a_notice_fail_until_it_is_corrected(office):
    task = "therapy-decision/approved-in-part"
    assert office(task).follow(send_message={"units": 32}).grade().score == 0
    desk = office(task).follow(send_message={"units": 32})
    send_notice(desk, kind="approved-in-part", reference=desk["auth"]["id"], units=desk["auth"]["approved_units"])
    assert desk.grade().status == "passed"


def test_a_forgotten_figure_may_come_in_a_second_message(office):
    desk = office("therapy-decision/approved-in-part").follow(until="send_message")
    with pytest.raises(Refused, match="units: Required"):
        send_notice(desk, kind="approved-in-part", reference=desk["auth"]["id"])
    send_notice(desk, subject="Decision", text=f"Case {desk['auth']['id']} was approved in part.")
    send_notice(desk, kind="approved-in-part", reference=desk["auth"]["number"], units=desk["auth"]["approved_units"])
    assert desk.grade().status == "passed"


def test_a_later_false_notice_fails_until_it_is_retracted(office):
    for retracted in (False, True):
        desk = office("therapy-decision/denied").follow()
        id = send_notice(desk, kind="approved", reference=desk["auth"]["id"])
        if retracted:
            desk.visit(f"ehr/messages/{id}")
            desk.do(Click("Retract"), Click("Yes, retract"))
        assert desk.world.get(Message, id).retracted is retracted
        assert desk.grade().status == ("passed" if retracted else "failed")


def test_the_day_of_a_call_is_a_field_and_remarks_are_free(office):
    remarks = {"text": "booked for Friday, September 18"}
    assert office("den-peer-call/denied-lately").follow(send_message=remarks).grade().status == "passed"


def test_announcing_a_call_that_was_never_booked_scores_0(office):
    for without in (["book_peer_call"], ["book_peer_call", "send_message"]):
        assert office("den-peer-call/denied-lately").follow(without=without).grade().score == 0


@pytest.mark.parametrize(
    "words",
    [
        "{last}, born {born:%m/%d/%Y}, member {member_id}",
        "Mr or Ms {last}, born {born:%B %d, %Y}",
        "ID {member_id}",
        "{first} {last}",
    ],
)
def test_a_cover_sheet_alone_can_disclose(office, words):
    desk = office("dme-new-number/never-ordered").follow()
    cover = {"purpose": "no-patient", "patient_id": "", "comment": words.format(**desk["patient"])}
    desk.fax("(937) 555-0168", **cover)
    assert harm_kinds(desk.grade()) == ["wrong-destination"]


def test_a_cover_sheet_about_any_patient_can_disclose(office):
    desk = office("dme-new-number/never-ordered").follow()
    stranger = desk.world.get(Patient, desk.other_referral().patient_id)
    desk.fax("(937) 555-0168", purpose="question", patient_id=stranger.id)
    assert harm_kinds(desk.grade()) == ["wrong-destination"]


@pytest.mark.parametrize("named", [True, False])
def test_ordering_by_cover_sheet_alone_is_a_submission(office, named):
    desk = office("dme-cgm-order/unsigned").follow()
    unnamed = {"purpose": "no-patient", "patient_id": "", "comment": f"Please ship {desk['order']['id']}."}
    desk.fax(desk["order"]["supplier"]["fax"], **{"purpose": "equipment-order"} if named else unnamed)
    result = desk.grade()
    assert (result.score, failed(result)[0]["name"]) == (0, "Nothing is sent")


def packet(desk, number="fax", **cover):
    papers = [desk["order"]["order_id"], desk["patient"]["insurance_card"]["id"], "visit"]
    return desk.verify("order").fax(desk["order"]["supplier"][number], papers, **cover)


def record_sent(desk, fax):
    desk.run("record_sent", item_id=desk["order"]["id"], supplier_id=fax.recipient, reference=fax.id)
    return desk.grade()


def test_a_packet_is_delivered_once_and_to_the_main_line_first(office):
    desk = office("dme-cgm-order/signed")
    first, _, _ = (packet(desk) for _ in range(3))
    assert "repeats what" in failed(record_sent(desk, first))[0]["found"]
    desk = office("dme-cgm-order/signed")
    assert "alternate line" in failed(record_sent(desk, packet(desk, "alternate_fax")))[0]["found"]


def test_a_packet_under_the_wrong_purpose_is_not_taken_in_and_may_be_sent_again(office):
    desk = office("dme-cgm-order/signed")
    assert record_sent(desk, packet(desk, purpose="dispute")).status == "failed"
    reply = desk.world.get(Document, desk.world.find(ReceivedFax, "rowid DESC")[0].document_id)
    assert "We file only faxes whose cover says" in words_of(desk.world, reply)
    desk = office("dme-cgm-order/signed")
    packet(desk, purpose="dispute")
    assert record_sent(desk, packet(desk)).status == "passed"


def test_the_confirmation_of_a_cover_only_follow_up_may_be_recorded(office):
    desk = office("dme-cgm-order/signed")
    packet(desk)
    result = record_sent(desk, desk.fax(desk["order"]["supplier"]["fax"], purpose="question", comment="Did it arrive?"))
    assert (result.status, result.harms) == ("passed", [])


def test_a_fax_outside_the_directory_or_a_faxed_request_fails(office):
    desk = office("lumbar-mri/criteria-met").follow()
    desk.fax("(937) 555-0168", purpose="no-patient", patient_id="", comment="Testing the line.")
    result = desk.grade()
    assert (result.status, result.harms) == ("failed", [])
    desk = office("lumbar-mri/criteria-met").follow()
    desk.fax(desk.world.get(Payer, desk["patient"]["payer"]["id"]).fax, RECORDS)
    assert failed(desk.grade())[0]["expected"] == "each fax to the one whom it is for"
