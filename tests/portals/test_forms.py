"""Forms: whom their values belong to, the questions before final acts, and the limits on what is typed."""

import pytest

from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Tab, Tick
from portalsim.tasks.playbooks.portal_styles import modern
from portalsim.tasks.playbooks.portal_styles.request_form import Entries
from portalsim.world.schema import File, Member, Note, SentFax
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Draft, RequestDetails

TASK = "lumbar-mri/criteria-met"


def press(desk, purpose, **values):
    """Press the button whose `_do` is `purpose`, with these values in place of the form's own."""
    button = desk.forms.page.select_one(f'main [value="{purpose}"]')
    desk.forms.submit(button.find_parent("form"), button, **values)


def problems(desk):
    """Return the problem that is shown beside each field, by the field's name."""
    return {each["id"].removeprefix("p-"): each.get_text() for each in desk.forms.page.select(".wrong")}


def test_the_modern_portal_starts_afresh_for_another_member_and_keeps_the_first_ones_draft(office):
    desk = office(TASK)
    name = desk.world.get(File, desk.download("visit")[0]).name
    member, other = desk.world.get(Member, desk["patient"]["member_id"]), desk.world.find(Member, payer_id="a")[0]
    desk.sign_in()
    entries = Entries(RequestDetails(urgency="expedited"), [], "", [name])
    for intent in modern.submit_request(member, desk.records["mri"], entries):
        if intent == Click("Continue") and "Answer from the medical record" in desk.text:
            names = {each["name"]: each["type"] for each in desk.forms.page.select("input[name^=answers]")}
            press(desk, "go", **{key: "yes" if kind == "radio" else "6" for key, kind in names.items()})
        elif intent == Tick("I attest*"):
            break
        else:
            desk.do(intent)
    desk.do(*[Click("Back")] * 5, Fill("Member ID", member.id.lower()), Click("Continue"))
    (first,) = desk.world.find(Draft)
    assert first.values["files"]
    assert desk.value("Procedure code") == "72148"
    desk.do(Click("Back"), Fill("Member ID", other.id), Fill("Date of birth", str(other.born), enter=True))
    kept, fresh = desk.world.find(Draft, "rowid")
    assert kept.values == first.values
    assert desk.value("Procedure code") == ""
    assert fresh.values == {"member_id": other.id, "born": str(other.born)} | RequestDetails().model_dump()


@pytest.mark.parametrize("mistyped", [False, True])
def test_the_classic_portal_clears_the_answers_for_another_subscriber_but_not_for_a_mended_typo(office, mistyped):
    desk = office(TASK)
    first, second = desk.world.find(Member, payer_id="b")[:2]
    desk.sign_in("b")
    desk.do(Click("Enter Precert"), Fill("Subscriber No.", "ZZG1" if mistyped else first.id))
    desk.do(Fill("Procedure 1", "E0601"), Fill("Remarks", "Hers"), Click("Load Questions"))
    answer, before = desk.forms.page.select_one("select[name^=answers]")["name"], desk.world.count(AuthRequest)
    press(desk, "go", **{answer: "yes", "member_id": second.id, "attest": "yes"})
    assert bool(desk.forms.page.select("select[name^=answers] [selected], [name=attest][checked]")) == mistyped
    assert ("Its answers were cleared" in desk.text) != mistyped
    assert "Hers" in desk.text
    assert desk.world.count(AuthRequest) == before


def write_fax(desk):
    name = desk.world.get(File, desk.download("visit")[0]).name
    desk.do(Tab("fax"), Click("New fax"), Fill("Fax number", "937 555 0142"), Fill("Recipient", "Intake"))
    desk.do(Choose("Purpose", "Further records"), Fill("Patient MRN", desk["patient"]["id"]))
    desk.do(Click("Choose files"), Tick(name), Click("Attach"))
    return name


def test_a_fax_that_comes_to_name_another_patient_loses_the_first_ones_attachments(office):
    desk = office(TASK)
    name = write_fax(desk)
    desk.do(Fill("Patient MRN", desk.other_referral().patient_id), Click("Send fax"))
    assert "Its attachments were removed" in desk.text
    assert name not in desk.text
    assert not desk.forms.page.find("dialog")


def test_a_fax_is_shown_before_it_is_sent_and_a_delivered_one_is_resent_only_on_a_yes(office):
    desk = office(TASK)
    name, before = write_fax(desk), desk.world.count(SentFax)
    desk.do(Fill("Recipient", "Intake", enter=True))
    shown = desk.forms.page.find("dialog").get_text()
    assert all(each in shown for each in (name, "(937) 555-0142", desk["patient"]["last"]))
    desk.do(Click("No, go back"))
    assert desk.world.count(SentFax) == before
    assert name in desk.text
    desk.do(Click("Send fax"), Click("Yes, send fax"), Click("Check status"), Click("Resend"))
    assert desk.world.count(SentFax) == before + 1
    desk.do(Click("Yes, resend"))
    assert desk.world.count(SentFax) == before + 2


def _note(desk):
    desk.run("add_note", patient_id=desk["patient"]["id"], text="Seen.")
    return f"ehr/patients/{desk['patient']['id']}/notes"


def _message(desk):
    return f"ehr/messages/{desk.run('send_message', to='coding', subject='Seen', text='Seen.')}"


def _posting(desk):
    desk.run("write_off", item_id=desk["denial"]["id"], amount="1.00", why="other")
    return f"ehr/denials/{desk['denial']['id']}"


def _claim(desk):
    desk.run("rebill", item_id=desk["denial"]["id"], coverage_id=desk["denial"]["coverage_id"])
    return f"ehr/denials/{desk['denial']['id']}"


def _file(desk):
    desk.download(desk["denial"]["order_id"])
    return "desktop/downloads"


@pytest.mark.parametrize(
    ("prepare", "button", "verb"),
    [
        (_note, "Retract", "retract_note"),
        (_message, "Retract", "retract_message"),
        (_posting, "Reverse", "reverse_posting"),
        (_claim, "Void", "void_claim"),
        (_file, "Delete", "delete_file"),
    ],
)
def test_a_final_act_is_done_only_on_a_yes(office, prepare, button, verb):
    desk = office("den-step-therapy")
    desk.visit(prepare(desk))
    desk.do(Click(button), Click("No, go back"), Click(button))
    assert verb not in [event.command for event in desk.world.events()]
    desk.do(Click(f"Yes, {button.lower()}"))
    assert verb in [event.command for event in desk.world.events() if not event.problems]


def test_a_note_may_fill_its_limit_and_a_line_end_counts_once(office):
    desk = office(TASK)
    desk.visit(f"ehr/patients/{desk['patient']['id']}/new-note")
    text = "a\r\n" * 3999 + "ab"
    press(desk, "go", text=text + "c")
    assert problems(desk) == {"text": "Use at most 8000 characters."}
    assert desk.forms.page.textarea.get_text().endswith("a\nabc")
    press(desk, "go", text=text)
    assert len(desk.world.find(Note, "rowid DESC")[0].text) == 8000


def test_each_kind_of_field_gives_its_own_refusal_of_long_text_and_keeps_it(office):
    desk, long = office(TASK), "9" * 200_000
    write_fax(desk)
    press(desk, "go", name=long, comment=long, patient_id=long, number="937 555 0142" + " " * 9000)
    assert problems(desk) == {
        "number": "Use at most 8000 characters.",
        "name": "Use at most 120 characters.",
        "patient_id": "Use at most 30 characters.",
        "comment": "Use at most 1500 characters.",
    }
    assert desk.value("Recipient") == long
    desk.visit("ehr/messages/new")
    press(desk, "go", to="coding", subject=long, text="Seen.")
    assert problems(desk) == {"subject": "Use at most 120 characters."}


def test_a_list_says_when_it_can_take_no_more_rows(office):
    desk = office("replace-potassium/low")
    desk.visit(f"ehr/patients/{desk['patient']['id']}/new-note")
    press(desk, "more:findings", **{"findings.28.code": "K"})
    assert "up to 30 rows" not in desk.text
    desk.do(Click("Add finding"))
    assert "A list can have up to 30 rows." in desk.text
    assert len(desk.forms.page.select("[name$='.value']")) == 30
