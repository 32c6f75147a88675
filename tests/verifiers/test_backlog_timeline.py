"""An item's timeline tells what was done and what followed, in order, and nothing of another item's."""

from contextlib import closing
from datetime import datetime

import pytest

from portalsim.agent_driver.backlog_play import play_day
from portalsim.portals.site import Site
from portalsim.tasks.backlog.clerks import CLERKS
from portalsim.verifiers.backlog.timeline import timeline_of, timelines_of
from portalsim.verifiers.backlog.timeline_words import act_words
from portalsim.world.commands.registry import end_backlog, execute
from portalsim.world.commands.work_items import HoldItem
from portalsim.world.commands.working_day import AddDeskNote
from portalsim.world.errors import Refused
from portalsim.world.schema import Change, Event
from portalsim.world.values import show_date
from portalsim.world.workflows.appeal.commands.unauthorized_care import QUEUE
from portalsim.world.workflows.appeal.rows import Account
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from support.backlogs import referral_backlog


def test_a_missed_authorization_is_followed_to_its_denial():
    for seed in range(10):
        built = referral_backlog(seed, days=9, load=10, urgent=100)
        with closing(built.world) as world:
            end_backlog(world)
            for account in world.find(Account, queue=QUEUE):
                item = next(each for each in built.instance.backlog if each.id == account.referral_id)
                _, deadline, care, denial, message = entries = timeline_of(item, world)
                assert [each.who for each in entries] == ["office", "calendar", "office", "payer", "office"]
                assert (deadline.at.date(), deadline.tone, care.tone, denial.tone) == (item.due, "bad", "bad", "bad")
                assert "went ahead with no authorization" in care.text
                assert denial.text.startswith(f"Denied claim {account.claim_id}")
                assert "CO-197" in denial.text
                assert account.id in message.text
                return
    pytest.fail("no seed had care that went ahead unauthorized")


def test_acts_point_into_the_log_and_a_pend_expires():
    for seed in range(10):
        built = referral_backlog(seed, days=2, load=30)
        with closing(built.world) as world:
            play_day(built, CLERKS["reference"], Site())
            sent = [each for each in world.events() if each.command == "submit_auth_request"]
            if not sent:
                continue
            with world.transaction() as tx:
                case = tx.change(tx.get(AuthRequest, sent[0].subject), status="pended", respond_by=tx.today)
            end_backlog(world)
            items, events = built.instance.backlog, world.events()
            timelines = timelines_of(items, world)
            assert timelines == {item.id: timeline_of(item, world) for item in items}
            entries = timelines[next(item.id for item in items if item.patient_id == case.patient_id)]
            acts = {events[each.event].command: each for each in entries if each.who == "user"}
            assert {"check_eligibility", "submit_auth_request", "record_decision"} <= acts.keys()
            assert all(events[each.event].at == each.at for each in acts.values())
            assert acts["submit_auth_request"].text.startswith(f"Requested authorization: case {case.id}")
            (closed,) = (each for each in entries if each.who == "payer")
            assert closed.text.startswith(f"Closed case {case.id}, since its pend expired.")
            assert (closed.tone, closed.at.date(), closed.event) == ("bad", world.today, None)
            told = [each.event for found in timelines.values() for each in found if each.who == "user"]
            assert len(told) == len(set(told))
            return
    pytest.fail("no seed had a request")


def test_news_notes_and_refusals_are_told_and_the_future_is_not():
    built = referral_backlog(days=4, load=90, news=100)
    items = built.instance.backlog
    with closing(built.world) as world:
        first, hold = items[0], {"item_id": items[0].id, "reason": "out-of-network"}
        with pytest.raises(Refused):
            execute(world, HoldItem(**hold, route="nobody"))
        execute(world, AddDeskNote(text=f"See {first.id} tomorrow"))
        so_far = timelines_of(items, world)
        assert [each.text for each in so_far[first.id][1:]] == [
            "A form was refused: Choose who should act. Choose the record that shows it.",
            f"Left a desk note: “See {first.id} tomorrow”",
        ]
        assert [len(so_far[each.id]) for each in items[1:]] == [each.arrived == world.today for each in items[1:]]
        end_backlog(world)
        timelines, with_news = timelines_of(items, world), [each for each in items if each.news]
        assert with_news
        for item in with_news:
            words = {"rebooking": "moved from", "bulletin": "A bulletin"}.get(item.news.kind, "A fax came")
            (news,) = (each for each in timelines[item.id] if words in each.text)
            assert news.at.date() == item.news.day
            if item.news.kind == "rebooking":
                assert f"Work by {show_date(world.get(Referral, item.id).first_date)}" in timelines[item.id][0].text


def test_a_question_on_the_phone_is_told_by_its_transcript():
    turns = [{"speaker": "", "text": "Is it active?"}, {"speaker": "Representative", "text": "It is."}]
    changes = [Change(table="call_lines", id=str(n), before=None, after=each) for n, each in enumerate(turns)]
    event = Event(id="1", tick=1, at=datetime(2026, 1, 5), command="ask_eligibility", arguments={}, changes=changes)
    assert act_words(None, event, []).text == "On the phone: “Is it active?” Representative: “It is.”"
