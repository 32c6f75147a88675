"""The world's stored time, and the jobs that are due at a time."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from portalsim.world.clock import MINUTE
from portalsim.world.commands.base import schedule
from portalsim.world.schema import ScheduledJob
from portalsim.world.store import World
from portalsim.world.workflows.prior_auth.commands.review import review_request
from portalsim.world.workflows.prior_auth.rows import AuthRequest

TASK = "lumbar-mri/criteria-met"


def set_time(world, now):
    with world.transaction() as tx:
        tx.set_time(now)


def submitted(desk):
    """Send the reference's request, and return its id before the payer has looked at it."""
    desk.follow(until="check_status")
    (case,) = desk.world.find(AuthRequest, patient_id=desk["patient"]["id"])
    assert case.status == "in-review"
    return case.id


def test_a_command_moves_the_clock_and_reading_does_not(office):
    desk = office(TASK)
    began = desk.world.now
    desk.visit(f"ehr/referrals/{desk['mri']['id']}")
    assert desk.world.now == began
    desk.run("check_status")
    assert desk.world.now == began + MINUTE


def test_today_follows_the_stored_time_and_both_are_saved_with_the_world(office):
    world = office(TASK).world
    later = world.now + timedelta(days=3, hours=2)
    set_time(world, later)
    with closing(World.load(world.dump())) as copy:
        assert (copy.now, copy.today) == (later, later.date())


def test_a_job_waits_until_its_time(office):
    desk = office(TASK)
    id = submitted(desk)
    with desk.world.transaction() as tx:
        tx.remove(tx.find(ScheduledJob)[0])
        schedule(tx, review_request, id, timedelta(days=2))
    due = desk.world.now + timedelta(days=2)
    set_time(desk.world, due - 2 * MINUTE)
    desk.run("check_status")
    assert desk.world.get(AuthRequest, id).status == "in-review"
    desk.run("check_status")
    case = desk.world.get(AuthRequest, id)
    assert (case.status, case.history[-1].at) == ("approved", due)


def test_the_clock_stops_before_midnight_and_the_payer_still_answers_at_the_next_command(office):
    desk = office(TASK)
    last = desk.world.now.replace(hour=23, minute=59)
    set_time(desk.world, last)
    id = submitted(desk)
    desk.run("check_status")
    assert (desk.world.now, desk.world.get(AuthRequest, id).status) == (last, "approved")


def test_a_world_that_was_saved_with_a_job_waiting_and_no_clock_goes_on_where_it_was(office, tmp_path):
    desk = office(TASK)
    id, path = submitted(desk), tmp_path / "saved.sqlite"
    path.write_bytes(desk.world.dump())
    with closing(sqlite3.connect(path)) as old:
        old.executescript(
            "DROP TABLE clock; ALTER TABLE payers DROP COLUMN style; ALTER TABLE due DROP COLUMN at;"
            "ALTER TABLE due ADD COLUMN tick INTEGER DEFAULT 9; PRAGMA user_version = 2"
        )
    now, desk.world = desk.world.now, World.open(path)
    with closing(desk.world):
        assert desk.world.now == now
        assert desk.world.sql("SELECT id, style FROM payers ORDER BY id") == [
            {"id": "a", "style": "modern"},
            {"id": "b", "style": "classic"},
            {"id": "c", "style": "modern"},
        ]
        desk.run("check_status")
        assert desk.world.get(AuthRequest, id).status == "approved"
