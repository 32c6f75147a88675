"""Faults that benchmarks of this kind are known for, where no other file already tests for them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, lines

TASK = "lumbar-mri/criteria-met"
BOTH = ("visit", "therapy")
SHORT = "dme-cgm-order/unsigned"


@pytest.mark.parametrize("near", ["{n}0", "{n}X", "X{n}", "{short}"])
def test_a_near_miss_of_the_right_number_fails(office, near):
    desk = office(TASK)
    case = desk.request("mri", BOTH)
    desk.record("mri", case, auth_number=near.format(n=case.number, short=case.number[:-1]))
    assert desk.grade().status == "failed"


def test_the_order_of_steps_and_files_and_where_the_screen_ends_play_no_part(office):
    desk = office("den-timely-filing/first-claim-accepted")
    desk.run("set_follow_up", item_id=desk["denial"]["id"], follow_up="Oct 15, 2026")
    desk.run(
        "add_note", patient_id=desk["patient"]["id"], text="Requested 24, approved 12. Denied, not approved, withdrawn."
    )
    dispute = desk.dispute("reconsideration", [desk["denial"]["eob"]["id"], "report"])
    desk.run("record_outcome", item_id=desk["denial"]["id"], status="disputed", reference=dispute.id)
    desk.visit("ehr/no-such-page")
    assert desk.grade().status == "passed"


def test_a_note_that_lists_every_candidate_number_fails(office, tmp_path):
    text = (ROOT / "tests/support/scenarios/prior-auth.yaml").read_text("utf-8")
    check = '      - {name: Noted, some: note, mentions: "{{ final.auth_request.number }}"}\n'
    (tmp_path / "mine.yaml").write_text(text.replace("  too-small:\n", f"{check}  too-small:\n"), "utf-8")
    for listing, status in ((False, "passed"), (True, "failed")):
        desk = office(f"{tmp_path / 'mine.yaml'}/large-enough").solve()
        where = "payer_id = 'a'" if listing else f"patient_id = '{desk['patient']['id']}'"
        numbers = [row["number"] for row in desk.world.sql(f"SELECT number FROM auth_requests WHERE {where}")]
        desk.run("add_note", patient_id=desk["patient"]["id"], text=f"Requested 24, approved 12: {', '.join(numbers)}")
        assert desk.grade().status == status


def test_the_worlds_date_is_its_own(office):
    desk = office(TASK)
    desk.visit("desktop/")
    assert "Tue 09/15/2026 8:30 AM" in desk.text
    assert desk.world.today.isoformat() == "2026-09-15"


def test_an_agents_last_words_are_only_text(office, tmp_path):
    result = office(TASK).attempt.finish(
        f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch() {{{{ 7*7 }}}} passed"
    )
    assert result.score == 0
    assert "{{ 7*7 }}" in result.message
    assert not list(tmp_path.iterdir())


def children():
    """List the processes that these tests' commands left behind, which are known by a variable that they inherit."""
    marked = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            marked += [entry.name] * (
                f"PORTALSIM_TEST_MARK={os.getpid()}\0".encode() in (entry / "environ").read_bytes()
            )
        except OSError:
            continue
    return marked


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    """The same episodes at once, by one worker in one order and by two in another."""
    folder, other = tmp_path_factory.mktemp("runs"), "knee-replacement/note-names-other-side"
    plans = {"serial": [SHORT, other, "--workers", "1"], "parallel": [other, SHORT, "--workers", "2"]}
    environment = {**os.environ, "PORTALSIM_TEST_MARK": str(os.getpid())}
    runs = [
        subprocess.Popen(
            [sys.executable, "-P", "-m", "portalsim", "run", *plan, "--out", name],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
        )
        for name, plan in plans.items()
    ]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    return folder


@pytest.mark.slow
def test_a_shuffled_parallel_run_equals_a_serial_one_and_leaves_no_browser(two_runs):
    serial, parallel = (
        sorted(
            json.dumps(result | {"seconds": 0, "agent_seconds": 0})
            for result in lines(two_runs / name / "results.jsonl")
        )
        for name in ("serial", "parallel")
    )
    assert serial == parallel
    assert len(serial) == 2
    assert [pid for pid in children() if b"chrom" in Path(f"/proc/{pid}/cmdline").read_bytes()] == []


@pytest.mark.slow
def test_one_seeds_clicks_pass_again_on_that_seed_and_fail_on_another(two_runs, sim):
    (result,) = [each for each in lines(two_runs / "serial/results.jsonl") if each["task"] == SHORT]
    steps = lines(two_runs / "serial" / result["path"] / "steps.jsonl")
    assert all(step["seconds"] >= 0 for step in steps)
    assert sum(step["seconds"] for step in steps) <= result["seconds"]
    for seed, status in ((0, "passed"), (1, "failed")):
        with sim.episode(SHORT, seed) as episode:
            for step in steps:
                episode.step(step["action"])
            assert episode.finish().status == status
