"""The store, the clock, documents, and how a payer decides."""

import gzip
import sqlite3
from contextlib import closing
from datetime import timedelta
from io import BytesIO

import pypdf
import pytest
from PIL import Image

from portalsim.fixtures import background
from portalsim.world.commands.base import Command
from portalsim.world.commands.registry import execute
from portalsim.world.documents import compose, content, files
from portalsim.world.errors import PortalsimError, Refused
from portalsim.world.schema import TABLES, Block, Document, Facility, File, Patient, Provider
from portalsim.world.store import World
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from support import ROOT

TASK = "lumbar-mri/criteria-met"
BOTH = ("visit", "therapy")


def test_the_background_is_the_same_each_time_it_is_built():
    assert background.build(12) == background.build(12)


def test_the_background_is_a_full_synthetic_clinic(office):
    world = office(TASK).world
    patients = world.find(Patient)
    assert len(patients) >= 200
    assert len({patient.name for patient in patients}) < len(patients)
    assert all(" 555-01" in patient.phone and patient.email.endswith(".example") for patient in patients)
    assert all(each.npi.startswith("9") for each in world.find(Provider) + world.find(Facility))
    assert {referral.status for referral in world.find(Referral)} >= {"new", "pending", "on-hold", "authorized"}
    assert world.sql("PRAGMA foreign_key_check") == []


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


def test_the_deciding_fact_is_in_the_body_of_a_real_pdf(office):
    desk = office("lumbar-mri/therapy-too-short")
    pages = pypdf.PdfReader(BytesIO(files.pdf_of(files.pages_of(desk.world, desk["therapy"]["id"])))).pages
    first, second = (" ".join(page.extract_text().split()) for page in pages)
    assert f"completed {desk['therapy']['weeks']} weeks" in second
    assert "completed" not in first
    who = (desk["patient"]["last"], f"{desk['patient']['born']:%m/%d/%Y}")  # An outside report cannot know our MRN.
    assert all(each in text for each in ("SYNTHETIC", *who) for text in (first, second))
    assert desk["patient"]["id"] not in first + second


def test_long_text_is_paged_with_no_word_lost():
    words = [f"word{n}" for n in range(3000)]
    pages = compose.paginate([[Block(kind="text", text=" ".join(words))]])
    assert len(pages) > 5
    assert [word for page in pages for block in page for word in block.text.split()] == words


def test_an_upload_is_traced_through_splitting_merging_and_turning(office):
    desk = office(TASK)
    visit, therapy = (
        pypdf.PdfReader(BytesIO(files.bytes_of(desk.world, desk.world.get(File, id)))) for id in desk.download(*BOTH)
    )
    writer, out = pypdf.PdfWriter(), BytesIO()
    writer.add_page(therapy.pages[1]).rotate(90)
    writer.add_blank_page(612, 792)
    writer.add_page(visit.pages[0])
    writer.write(out)
    file = desk.world.get(File, desk.run("upload", name="..\\..\\x/mixed.pdf", content=out.getvalue()))
    assert (file.name, file.pages) == ("mixed.pdf", [f"{desk['therapy']['id']}-2", "", f"{desk['visit']['id']}-1"])


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"MZ....", "not a PDF"), (b"%PDF-1.7 and no more", "damaged"), (b"\xff\xd8\xff junk", "damaged")],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refused, match=cause):
        content.pictures(data)


def test_every_kind_of_document_draws(office):
    world = office(TASK).world
    for row in world.sql("SELECT min(id) AS id FROM documents GROUP BY kind, source"):
        pdf = files.pdf_of(files.pages_of(world, row["id"]))
        assert content.page_count(pdf) == world.get(Document, row["id"]).page_count
    assert Image.open(BytesIO(content.page_png(pdf, 0, 408, 90))).size == (528, 408)
    assert Image.open(BytesIO(content.page_png(pdf, 0, 613))).tobytes() == content.page_picture(pdf, 0, 613).tobytes()


def test_a_grading_leaves_nothing_for_the_next_even_if_it_fails(office):
    desk, other = office(TASK).attempt, office(TASK, seed=5).attempt
    (patient,) = desk.instance.patients
    with pytest.raises(ZeroDivisionError), desk.instance.evidence(desk.image, desk.world) as evidence:
        assert evidence.start.get(Patient, patient) == desk.world.get(Patient, patient)
        raise ZeroDivisionError
    with other.instance.evidence(other.image, other.world) as evidence:
        assert evidence.start.maybe(Patient, patient) is None
        for table in TABLES:
            query = f'SELECT rowid, * FROM "{table}" ORDER BY rowid'
            assert evidence.start.sql(query) == other.world.sql(query)


@pytest.mark.parametrize(
    ("attach", "changes", "status", "reason"),
    [
        (BOTH, {}, "approved", ""),
        (BOTH, {"answers": {"weeks": "6"}}, "approved", ""),
        (BOTH, {"answers": {"weeks": "5"}}, "denied", "at least 6"),
        (["visit"], {"answers": {"weeks": "0", "weakness": "yes"}}, "approved", ""),
        (["visit"], {}, "pended", "Therapy summary"),
        (BOTH, {"diagnoses": ["M54.50"]}, "denied", "diagnosis"),
        (BOTH, {"lines": [{"code": "72148", "units": 3}]}, "partial", "at most 1"),
        (BOTH, {"lines": [{"code": "72158", "units": 1}]}, "approved", ""),
    ],
)
def test_the_payer_decides_by_its_policy(office, attach, changes, status, reason):
    case = office(TASK).request("mri", attach, **changes)
    assert case.status == status
    assert reason in " ".join(case.reasons)
    assert bool(case.number) == (status in ("approved", "partial"))
    assert len(case.letters) == 1


def test_the_payer_denies_a_facility_outside_its_network_and_a_lapsed_member(office):
    desk = office(TASK)
    assert (
        "network"
        in desk.request("mri", BOTH, facility_npi=desk.world.get(Facility, "clearbrook-imaging").npi).reasons[0]
    )
    assert "no coverage" in office("brain-mri-eligibility/coverage-ends-first").request("mri", ["visit"]).reasons[0]


def test_a_pended_case_takes_its_document_later_and_a_second_request_is_closed(office):
    desk = office(TASK)
    case = desk.request("mri", ["visit"])
    assert desk.request("mri", BOTH).status == "duplicate"
    desk.run("add_auth_documents", payer_id="a", request_id=case.id, files=desk.download("therapy"))
    desk.run("check_status")
    assert desk.world.get(AuthRequest, case.id).status == "approved"


def test_an_approval_is_extended_once_and_within_the_limit(office):
    desk = office("chest-ct-rescheduled/approval-ends-first")
    case, end = {"payer_id": "a", "request_id": desk["auth"]["id"]}, desk["auth"]["approved_end"]
    with pytest.raises(Refused, match="no later than"):
        desk.run("extend_approval", end=end + timedelta(46), **case)
    desk.run("extend_approval", end=end + timedelta(20), **case)
    with pytest.raises(Refused, match="only once"):
        desk.run("extend_approval", end=end + timedelta(30), **case)
