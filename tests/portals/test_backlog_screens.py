"""A backlog's screens, and what each way of reaching them costs."""

from contextlib import closing
from datetime import datetime, time, timedelta

import pytest
from bs4 import BeautifulSoup
from werkzeug.test import Client

from portalsim.world.commands.registry import end_day
from portalsim.world.item_history import history_of
from portalsim.world.schema import Assignment, Document, Message, PastAction, Payer
from portalsim.world.work_items import find_item
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from support.backlogs import AtDesk, small_backlog

PAGE, READING, FORM = 1, 2, 2


class Visitor(AtDesk):
    """A plain HTTP client at a small backlog."""

    def open(self, path, **form):
        """Get a page, or post a form to it. Note the reply, and return the minutes that it took."""
        before, mount = self.minutes_left, self.attempt.mount
        request = {"method": "POST", "data": form | {"_csrf": mount.csrf}} if form else {}
        self.reply = Client(self.site).open(f"/w/{mount.token}/{path}", follow_redirects=True, **request)
        return before - self.minutes_left

    def read(self, path):
        self.open(path)
        return BeautifulSoup(self.reply.text, "html.parser")

    def listed(self, view="all"):
        return [each.text for each in self.read(f"ehr/worklist?view={view}").select("td:first-child > a")]

    def change(self, row, **fields):
        with self.world.transaction() as tx:
            tx.change(row, **fields)

    @property
    def document(self):
        return self.world.find(Document, patient_id=self.items[0].patient_id, holder="ehr")[0]


@pytest.fixture
def clerk():
    visitor = Visitor(small_backlog(days=2, load=40))
    with closing(visitor.attempt):
        yield visitor


def test_a_document_costs_the_same_by_its_viewer_its_picture_or_the_find_bar(clerk):
    viewer = f"ehr/documents/{clerk.document.id}"
    picture, search = f"{viewer}?picture=1&zoom=50", f"desktop/find?page={clerk.document.pages[0]}&text=the"
    assert [clerk.open(each) for each in (viewer, picture, search, viewer)] == [PAGE + READING, 0, 0, PAGE]
    end_day(clerk.world)
    assert clerk.open(picture) == PAGE + READING
    assert clerk.reply.mimetype == "image/png"


def test_the_find_bar_charges_for_a_page_that_is_unread(clerk):
    search = f"desktop/find?page={clerk.document.pages[0]}&text=the"
    assert [clerk.open(search), clerk.open(search)] == [PAGE + READING, 0]


def test_a_downloaded_file_cannot_be_read_outside_the_viewer(clerk):
    file = clerk.run("download", document_id=clerk.document.id).subject
    assert "your own disk" not in clerk.read("desktop/downloads").text
    clerk.open(f"desktop/downloads/{file}/content")
    assert (clerk.reply.status_code, clerk.reply.mimetype) == (403, "text/html")
    assert clerk.open(f"desktop/downloads/{file}") == PAGE + READING


def test_only_one_redraw_of_the_page_just_opened_is_free(clerk):
    form = "fax/compose"
    assert [clerk.open(form), *(clerk.open(form, _do="restore") for _ in range(2))] == [PAGE, 0, PAGE]
    clerk.open(form)
    assert clerk.open(f"{form}?to=other", _do="restore") == PAGE
    clerk.open(form)
    clerk.run("add_desk_note", text="Time passes.")
    assert clerk.open(form, _do="restore") == PAGE


def test_a_look_up_a_refused_form_and_a_saved_form_each_cost_one_page(clerk):
    assert clerk.open("fax/compose", _do="search:patient_id:patient", _query="a") == PAGE
    assert clerk.open("ehr/worklist/notes", text="") == PAGE
    assert clerk.open("ehr/worklist/notes", text="Call back.") == PAGE + FORM
    assert [clerk.open("ehr/"), clerk.open("desktop/"), clerk.open("desktop/clock")] == [PAGE, 0, 0]
    assert clerk.reply.json["left"] == "Day 1 of 2, 474 min left"


def test_a_day_that_runs_out_says_whether_the_last_form_was_saved_and_what_to_do(clerk):
    with clerk.world.transaction() as tx:
        tx.advance_clock(clerk.desk.closes - timedelta(minutes=1))
    clerk.open("ehr/worklist/notes", text="In time.")
    assert "Note saved." in clerk.reply.text
    assert 'Press "End day", at the top of the desktop, to go on to day 2.' in clerk.reply.text
    clerk.open("ehr/worklist/notes", text="Too late.")
    assert "was not saved or sent" in clerk.reply.text
    clerk.open("desktop/end-day", day="1")
    clerk.open("desktop/end-day", day="1")
    assert (clerk.desk.day, clerk.minutes_left) == (2, 480)
    assert [each.text for each in clerk.read("ehr/worklist").select(".note .typed")] == ["In time."]


def test_the_worklist_is_by_deadline_marks_what_is_overdue_and_gives_a_whole_note(clerk):
    end_day(clerk.world)
    first, second, third = clerk.items[:3]
    for item, days in ((first, 0), (second, -1), (third, -2)):
        clerk.change(clerk.world.get(Assignment, item.id), due=clerk.world.today + timedelta(days))
    long = "Ask for <b>the report</b>. " * 20 + "The end."
    for text in ("An earlier note.", long):
        clerk.run("add_note", patient_id=first.patient_id, about=first.id, text=text)
    assert clerk.listed()[:3] == [third.id, second.id, first.id]
    page = clerk.read("ehr/worklist")
    assert [each.text for each in page.select("td div > .tag")] == ["Overdue", "Overdue", "Due today"]
    (note,) = page.select(".below")
    assert "latest of 2 notes" in note.text
    assert long in note.text
    assert first.id in note.find_previous("tr").text


def test_an_item_is_to_be_worked_until_the_user_has_whatever_a_colleague_left_on_it(clerk):
    item = next(each for each in clerk.items if each.kind == "referral" and each.arrived == clerk.world.today)
    clerk.change(find_item(clerk.world, item.id), status="denied")
    assert (clerk.listed("new"), clerk.listed("closed")) == (clerk.listed(), [])
    clerk.run("hold", item_id=item.id, reason="missing-document", missing="office-note", route="supervisor")
    assert clerk.listed("hold") == [item.id]
    assert item.id not in clerk.listed("new")


def test_an_office_queue_says_that_its_items_are_not_all_the_user_s(clerk):
    for queue in ("referrals", "denials", "equipment"):
        assert "Only the items on your worklist are yours." in clerk.read(f"ehr/{queue}").main.text


def test_opening_a_message_marks_it_read_for_the_price_of_the_page(clerk):
    message = clerk.world.find(Message, to="me")[0]
    clerk.change(message, read=False)
    assert clerk.open(f"ehr/messages/{message.id}") == PAGE
    assert clerk.world.get(Message, message.id).read
    assert "Mark as unread" in clerk.reply.text
    clerk.open(f"ehr/messages/{message.id}", _do="go")
    assert not clerk.world.get(Message, message.id).read


def test_a_colleague_s_act_on_an_item_that_arrives_later_keeps_its_time(clerk):
    at = datetime.combine(clerk.world.today, time(14))
    end_day(clerk.world)
    item = next(each for each in clerk.items if each.arrived == clerk.world.today)
    with clerk.world.transaction() as tx:
        tx.add(PastAction(id="1", item_id=item.id, at=at, author="Morgan Tisdale", words="Sent it."))
    assert (at, "Morgan Tisdale", "Sent it.") in history_of(clerk.world, find_item(clerk.world, item.id))


def test_no_payer_promises_an_answer_or_a_sign_out_in_minutes(clerk):
    for payer in clerk.world.find(Payer):
        clerk.run("sign_in", payer_id=payer.id, username=payer.username, password=payer.password)
        case = clerk.world.find(AuthRequest, payer_id=payer.id)[0]
        clerk.change(case, status="in-review")
        (link, *_) = clerk.read(f"payer-{payer.id}/authorizations?q={case.id}").select(f"a[href$='{case.id}']")
        words = clerk.read(link["href"].split("/", 3)[3]).body.text
        assert case.id in words
        assert "minute" not in words
        assert (f"in {payer.request_days} working day" in words) == (payer.style == "modern")
