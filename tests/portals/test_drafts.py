"""Drafts: what was typed survives leaving its form. They live in the browser, so these tests use a real one."""

from contextlib import contextmanager

import pytest

from portalsim.agent_driver.server import Server
from portalsim.portals import site
from portalsim.tasks.playbooks.intents import Click, Fill, Tab
from portalsim.world.schema import Document, Member, Note, Payer
from portalsim.world.workflows.prior_auth.rows import Draft

from support import SITE, in_page, point

TASK = "lumbar-mri/criteria-met"
TEXT = "Called the payer.\n\n<b>Half</b> written, Łukasz"
RESTORED = "Draft restored."


class Person:
    """A person who works the desktop in a browser, framed by a page from another port that is told of the drafts."""

    def __init__(self, page, outer, portals):
        self.page, self._outer, self._portals = page, outer, portals

    def open_desktop(self, desk):
        self.desk, self.root = desk, f"http://127.0.0.1:{self._portals}{desk.forms.root}"
        self.page.goto(f"http://127.0.0.1:{self._outer}/?{self.root}desktop/")
        return desk

    @property
    def desktop(self):
        return self.page.main_frame.child_frames[0]

    @property
    def front(self):
        """The front tab's frame, once it has settled."""
        return self.page.frame(self.desktop.evaluate("desktop.settled().then(() => desktop.front().name)"))

    @property
    def text(self):
        return self.front.inner_text("body")

    @property
    def draft_titles(self):
        """The titles in the last message about drafts. A marker sent after it shows that no other is on its way."""
        self.front.evaluate("top.postMessage('mark', '*')")
        return self.page.evaluate("marked()")

    def visit(self, path):
        self.desktop.evaluate("([tab, url]) => desktop.show(tab, url)", [path.split("/")[0], self.root + path])

    def reload(self):
        self.page.reload()

    def press(self, *names):
        for name in names:
            front = self.front
            within = self.desktop if name in ("#back", "#forward", "#reload") else front
            found = name if name[0] == "#" else f':is(a, button):is(:text-is("{name}"), [aria-label="{name}"])'
            within.locator(found).last.click()

    def field(self, name):
        return self.front.locator(f'[name="{name}"]')

    def type(self, **values):
        for name, value in values.items():
            self.field(name).fill(value)

    def value(self, name):
        return self.field(name).input_value()


def outer_page(environ, start_response):
    """Serve a page that frames the address in its query, and keeps the drafts' titles that it is sent."""
    start_response("200 OK", [("Content-Type", "text/html")])
    script = """
        let titles, marks = 0, asked = 0, wake = () => {};
        onmessage = ({data}) => { if (data.portalsim === "drafts") titles = data.titles; else marks++; wake(); };
        async function marked() { for (asked++; marks < asked;) await new Promise(r => wake = r); return titles; }
    """
    frame = f'<iframe src="{environ["QUERY_STRING"]}" style="width: 1280px; height: 720px; border: 0"></iframe>'
    return [f'<body style="margin: 0; overflow: hidden"><script>{script}</script>{frame}'.encode()]


@pytest.fixture(scope="module")
def ports():
    servers = Server(outer_page), Server(SITE)
    yield [server.port for server in servers]
    for server in servers:
        server.close()


@pytest.fixture(scope="module")
def shared_page(browser):
    """One window for most of these tests, which cannot see each other's drafts as each has its own attempt."""
    context = browser.new_context()
    yield context.new_page()
    context.close()


@contextmanager
def person_at(page, ports):
    """Yield a Person at a page, and then assert that no script raised an error."""
    errors = []

    def record(error):
        errors.append(error)

    page.on("pageerror", record)
    yield Person(page, *ports)
    page.remove_listener("pageerror", record)
    assert errors == []


@pytest.fixture
def person(shared_page, ports):
    with person_at(shared_page, ports) as person:
        yield person


def new_note(desk, patient_id=None):
    return f"ehr/patients/{patient_id or desk['patient']['id']}/new-note"


def test_a_note_survives_every_way_of_leaving_it_until_it_is_saved(person, office):
    desk = person.open_desktop(office(TASK))
    person.visit(new_note(desk))
    assert person.draft_titles == []
    assert RESTORED not in person.text
    person.type(text=TEXT)
    assert person.draft_titles == ["Add note"]
    person.press("Handbook", "#back")
    assert person.value("text") == TEXT
    assert RESTORED in person.text
    person.type(text=TEXT + "!")
    person.press("#back", "#forward", "#reload")
    person.field("q").fill("smith")
    person.field("q").press("Enter")
    assert person.front.title().startswith("Patients")
    person.reload()
    assert person.draft_titles == ["Add note"]
    person.visit(new_note(desk))
    person.press("Save note")
    assert person.draft_titles == []
    assert desk.world.find(Note, "rowid DESC")[0].text == TEXT + "!"
    person.visit(new_note(desk))
    assert person.value("text") == ""


def test_a_draft_stays_with_its_patient_item_and_attempt_until_it_is_cancelled_or_discarded(person, office):
    desk = person.open_desktop(office(TASK))
    person.visit(new_note(desk))
    person.type(text=TEXT)
    for other in (new_note(desk, desk.other_referral().patient_id), f"{new_note(desk)}?item={desk['mri']['id']}"):
        person.visit(other)
        assert person.value("text") == ""
    person.type(text="On the item")
    assert len(person.draft_titles) == 2
    person.press("Cancel")
    assert person.draft_titles == ["Add note"]
    person.visit(new_note(person.open_desktop(office(TASK))))
    assert (person.value("text"), person.draft_titles) == ("", [])
    person.visit(new_note(person.open_desktop(desk)))
    person.press("Discard draft", "No, go back")
    assert person.value("text") == TEXT
    person.press("Discard draft", "Yes, discard draft")
    assert (person.value("text"), person.draft_titles) == ("", [])
    assert RESTORED not in person.text


def test_leaving_an_untouched_form_in_one_window_keeps_what_another_has_typed_in_it(person, office):
    desk = person.open_desktop(office(TASK))
    person.visit(new_note(desk))
    assert person.value("text") == ""
    other = person.page.context.new_page()
    other.goto(person.root + new_note(desk))
    other.fill("[name=text]", TEXT)
    other.reload()  # With no desktop, the form is the first page that loads.
    other.get_by_text(RESTORED).wait_for()
    other.close()
    person.press("Handbook", "#back")
    assert person.value("text") == TEXT


def test_added_rows_come_back(person, office):
    desk = person.open_desktop(office("replace-potassium/low"))
    person.visit(new_note(desk))
    person.press("Add finding", "Add finding")
    person.type(**{"findings.2.code": "Potassium"})
    person.field("plan.0.action").select_option("stop")
    person.press("Guidelines", "#back")
    assert (person.value("findings.2.code"), person.value("plan.0.action")) == ("Potassium", "stop")


def test_a_fax_comes_back_with_its_attachments(person, office):
    desk = person.open_desktop(office(TASK))
    (file,) = desk.download("visit")
    person.visit("fax/compose")
    person.type(name="Intake", patient_id=desk["patient"]["id"])
    person.press("Choose files")
    person.field("_chosen").first.check()
    person.press("Attach", "Send fax", "Directory")
    person.reload()
    person.visit("fax/compose")
    assert (person.value("name"), person.value("files"), person.draft_titles) == ("Intake", file, ["New fax"])


def test_a_filing_survives_the_viewer_and_keeps_its_rotation(person, office):
    desk = person.open_desktop(office("dme-wound-scan/own-page"))
    person.visit(f"fax/received/{desk['batch']['id']}")
    person.type(pages="2", patient_id=desk["patient"]["id"])
    person.field("kind").select_option("other")
    person.press("Next page", "Rotate", "Rotate", "Zoom in", "Download")
    assert "Saved to Downloads" in person.text
    person.press("File to chart")
    assert (person.value("pages"), person.draft_titles) == ("", [])
    assert desk.world.find(Document, "rowid DESC")[0].turn == 180


def test_newer_saved_values_are_announced_and_win_where_nothing_was_typed(person, office):
    desk = person.open_desktop(office(TASK))
    person.visit(f"ehr/referrals/{desk['mri']['id']}/decision")
    person.type(note="Half")
    person.press("Handbook")
    desk.run("record_decision", item_id=desk["mri"]["id"], status="pending", reference="CS1234")
    person.press("#back", "#reload")
    assert (person.value("note"), person.value("reference")) == ("Half", "CS1234")
    assert "The record has changed since" in person.text


def test_a_lapsed_sign_in_loses_no_form_and_no_password_is_kept(person, office):
    desk = person.open_desktop(office(TASK))
    payer = desk.world.get(Payer, "b")
    desk.sign_in("b")
    person.visit("payer-b/precert")
    person.type(comment=TEXT)
    desk.run("sign_out", payer_id="b")
    person.press("Submit")
    person.type(username=payer.username, password=payer.password)
    assert payer.password not in person.front.evaluate("JSON.stringify(localStorage)")
    person.field("password").press("Enter")
    person.press("Enter Precert")
    assert (person.value("comment"), person.draft_titles) == (TEXT, ["Enter Precert"])


def test_what_was_typed_in_a_deleted_request_does_not_reach_the_next_with_its_number(person, office):
    desk = person.open_desktop(office(TASK))
    desk.start_request()
    (draft,) = desk.world.find(Draft)
    person.visit(f"payer-a/requests/{draft.id}/2")
    person.type(**{"lines.0.units": "7"})
    person.press("Home", "Delete draft", "Yes, delete draft")
    assert person.draft_titles == []
    other = desk.world.find(Member, payer_id="a")[0]
    person.press("New request")
    person.type(member_id=other.id, born=str(other.born))
    person.press("Continue")
    assert person.value("lines.0.units") == ""
    assert desk.world.find(Draft)[0].id == draft.id


def test_a_form_that_is_too_large_to_send_stays_on_the_page(person, office, monkeypatch):
    monkeypatch.setitem(site._apps()["ehr"].config, "MAX_FORM_MEMORY_SIZE", 1000)
    person.visit(new_note(person.open_desktop(office(TASK))))
    person.type(text="x" * 2000)
    person.press("Save note")
    assert "That is too large to send." in person.text
    assert person.value("text") == "x" * 2000


def test_a_draft_outlasts_another_page_even_in_a_browser_that_denies_storage(page, ports, office):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error(); }})")
    with person_at(page, ports) as person:
        person.visit(new_note(person.open_desktop(office(TASK))))
        person.type(text=TEXT)
        person.press("Handbook", "#back")
        assert (person.value("text"), person.draft_titles) == (TEXT, ["Add note"])


def test_an_episode_starts_with_no_draft_and_restores_one_to_the_same_pixels(sim):
    shots = []
    for _ in range(3):  # The third is on a screen that was opened ahead.
        with sim.episode(TASK, seed=3) as episode:
            point(episode, Tab("fax"), Click("New fax"))
            assert in_page(episode, "page.querySelector('[name=name]').value") == ""
            point(episode, Fill("Recipient", "Intake"), Click("Directory"), Click("New fax"))
            assert in_page(episode, "page.querySelector('[name=name]').value") == "Intake"
            shots.append(episode.observe().screenshot)
    assert len(set(shots)) == 1
