"""A backlog's world: the clerk's time, the nights, and what the payers do over days."""

from datetime import date, timedelta

import pytest

from portalsim.fixtures.background import background
from portalsim.tasks.playbooks.intents import Click, Fill, Tab
from portalsim.world.backlog import changes_of
from portalsim.world.commands.registry import end_day
from portalsim.world.errors import Refused
from portalsim.world.schema import Arrival, Assignment, Desk, Document, File, HandbookPage, Patient, Payer, SignIn
from portalsim.world.store import World
from portalsim.world.work_items import find_item
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from support.backlogs import AtDesk, small_backlog, with_item

REFERRALS = {"days": 5, "load": 20, "workflows": ("prior-auth",)}


@pytest.fixture
def at():
    return AtDesk(small_backlog(**REFERRALS))


def test_working_days_skip_weekends_and_holidays():
    desk = Desk(id="desk", days=[], holidays={date(2026, 10, 12): "A holiday"})
    friday = date(2026, 10, 9)
    assert [desk.working_day_after(friday, n).day for n in (0, 1, 2, 5)] == [9, 13, 14, 19]


def test_each_page_and_form_has_its_price_and_a_documents_page_is_read_once_a_day(at):
    item = at.items[0]
    order = at.world.get(Document, find_item(at.world, item.id).order_id)
    browser, spent = at.browse(), []
    for intent in (
        *(Click(item.id), Click(order.title), Click("Download"), Click("Close"), Click(order.title), Click("Close")),
        *(Click("Add note"), Fill("Note", "Seen."), Click("Save note"), Tab("fax"), Tab("ehr")),
    ):
        before = at.minutes_left
        browser.do(intent)
        spent.append(before - at.minutes_left)
    page, reading, form = (getattr(at.desk.prices, name) / 60 for name in ("page", "reading", "form"))
    assert spent == [page, page + reading, page, page, page, page, page, 0, form + page, page, 0]
    end_day(at.world)
    browser = at.browse()
    browser.do(Click(item.id))
    browser.do(Click(order.title))
    assert at.minutes_left == at.desk.minutes - 3 * page - reading


def test_a_day_with_no_time_left_shows_no_page_and_takes_no_command(at):
    while at.minutes_left:
        at.run("add_desk_note", text="Busy.")
    assert at.world.now == at.desk.closes
    browser = at.browse()
    assert browser.status == 409
    assert at.items[0].id not in browser.page.text
    with pytest.raises(Refused, match="working day has ended"):
        at.run("add_desk_note", text="Too late.")
    end_day(at.world)
    assert at.minutes_left == at.desk.minutes


def test_a_night_signs_the_office_out_and_empties_downloads_and_keeps_desk_notes(at):
    payer = at.world.find(Payer)[0]
    at.run("sign_in", payer_id=payer.id, username=payer.username, password=payer.password)
    at.run("download", document_id=find_item(at.world, at.items[0].id).order_id)
    at.run("add_desk_note", text="<b>Ask about the scan</b>")
    end_day(at.world)
    assert (at.world.count(SignIn), at.world.count(File, deleted=False)) == (0, 0)
    assert "<b>Ask about the scan</b>" in at.browse().page.text


def test_nothing_of_an_item_is_there_before_its_morning(at):
    late = at.items[-1]
    assert late.arrived > at.world.today
    assert not at.world.count(Patient, id=late.patient_id)
    at.go_to(late.arrived)
    assert at.world.get(Assignment, late.id).patient_id == at.world.get(Patient, late.patient_id).id


def test_an_id_that_is_still_to_arrive_is_given_to_nothing_else(at):
    with at.world.transaction() as tx:
        first = tx.new_id(File, "F", 8, "key")
        tx.add(Arrival(id="later", day=2, ids=f" {first} ", changes=""))
        assert tx.new_id(File, "F", 8, "key") != first
    added = [each.id for each in changes_of(at.world.find(Arrival)[0]) if each.before is None]
    assert added == at.world.find(Arrival)[0].ids.split()


def test_only_a_backlog_has_the_desks_page_and_only_other_worlds_the_queues(at):
    pages = [{each.id for each in world.find(HandbookPage)} for world in (at.world, World.load(background()))]
    assert pages[0] - pages[1] == {"your-desk", "the-phone"}
    assert pages[1] - pages[0] == {"working-a-queue", "equipment-after-sending", "stays-and-continued-care"}


def _is_plain_request(item):
    return item.expectations[0].outcome == "Request authorization, and record the decision"


def test_a_payer_answers_on_the_morning_that_its_turnaround_gives():
    at, item = with_item(_is_plain_request, **REFERRALS)
    at.go_to(item.arrived)
    at.work(item)
    request = at.world.find(AuthRequest, patient_id=item.patient_id, contact=at.world.clinic.user)[0]
    days = 1 if request.urgency == "expedited" else at.world.get(Payer, request.payer_id).request_days
    answered = at.desk.working_day_after(item.arrived, days)
    while at.world.today < answered:
        at.run("check_status")
        assert at.world.get(AuthRequest, request.id).status == "in-review"
        end_day(at.world)
    assert at.world.get(AuthRequest, request.id).granted


def test_a_pend_is_closed_on_the_morning_after_its_date():
    def runs_out(item):
        return item.expectations[0].outcome.startswith("Add the documents") and item.expectations[-1].late

    at, item = with_item(runs_out, 38, **REFERRALS)
    at.go_to(item.arrived)
    case = at.world.find(AuthRequest, patient_id=item.patient_id)[0]
    assert item.due == case.respond_by
    while at.world.today <= case.respond_by:
        assert at.world.get(AuthRequest, case.id).status == "pended"
        end_day(at.world)
    assert at.world.today - case.respond_by <= timedelta(4)
    assert at.world.get(AuthRequest, case.id).status == "expired"
