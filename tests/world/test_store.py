"""The store: transactions, the log, older formats, and changes that are rolled back."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from portalsim.fixtures import background
from portalsim.world.commands.base import Command
from portalsim.world.commands.registry import execute
from portalsim.world.errors import PortalsimError, Refused
from portalsim.world.schema import TABLES, Patient
from portalsim.world.store import World
from portalsim.world.workflows.prior_auth.rows import Referral

from support import ROOT

TASK = "lumbar-mri/criteria-met"


def test_a_refused_command_leaves_nothing_but_its_log_line(office):
    class HalfDone(Command):
        def run(self, tx):
            tx.change(tx.get(Referral, desk["mri"]["id"]), status="denied")
            raise Refused("No.")

    HalfDone.verb = "half_done"
    desk = office(TASK)
    with pytest.raises(Refused):
        execute(desk.world, HalfDone())
    assert desk.world.get(Referral, desk["mri"]["id"]).status == "new"
    assert [(event.problems, event.changes, event.tick) for event in desk.world.events()] == [({"": "No."}, [], 0)]


def test_the_log_alone_rebuilds_the_world(office):
    desk = office(TASK).solve()
    again = desk.attempt.instance.start(background.background())
    again.replay(events=desk.world.events())
    for table in TABLES:
        query = f"SELECT * FROM {table} ORDER BY id"
        assert again.sql(query) == desk.world.sql(query)


def test_a_saved_world_of_format_1_opens_whole(tmp_path):
    path = tmp_path / "saved.sqlite"
    path.write_bytes(gzip.decompress(next((ROOT / "tests/data/run-1/backgrounds").iterdir()).read_bytes()))
    with closing(sqlite3.connect(path)) as old:
        old.row_factory = sqlite3.Row
        assert old.execute("PRAGMA user_version").fetchone()[0] == 1
        tables = [row[0] for row in old.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        before = {table: [dict(row) for row in old.execute(f'SELECT * FROM "{table}"')] for table in tables}
    for _ in range(2):
        with closing(World.open(path)) as world:
            for table, rows in before.items():
                after = world.sql(f'SELECT * FROM "{table}"')
                assert [{name: new[name] for name in row} for row, new in zip(rows, after, strict=True)] == rows
            rows = {table: world.find(kind) for table, kind in TABLES.items()}
            assert rows["orders"] == []
            assert {drug.status for drug in rows["medications"]} == {"active"}
            assert (world.clinic.clinician, world.clinic.fhir) == ("", False)


def test_a_world_of_a_later_format_is_refused():
    world = World.empty()
    world.sql("PRAGMA user_version = 99")
    with pytest.raises(PortalsimError, match="format 99"):
        World.load(world.dump())


def test_a_grading_leaves_nothing_for_the_next_even_if_it_fails(office):
    attempt, other = office(TASK).attempt, office(TASK, seed=5).attempt
    (patient,) = attempt.instance.patients
    with pytest.raises(ZeroDivisionError), attempt.instance.evidence(attempt.image, attempt.world) as evidence:
        assert evidence.start.get(Patient, patient) == attempt.world.get(Patient, patient)
        raise ZeroDivisionError
    with other.instance.evidence(other.image, other.world) as evidence:
        assert evidence.start.get_or_none(Patient, patient) is None
        for table in TABLES:
            query = f'SELECT rowid, * FROM "{table}" ORDER BY rowid'
            assert evidence.start.sql(query) == other.world.sql(query)
