"""Replaying stored episodes, and starting after some steps."""

import asyncio
import itertools
import json
import re
import shutil
import tempfile
from datetime import date
from decimal import Decimal
from types import MappingProxyType

import pytest

import portalsim
from portalsim import PortalsimError, Turn
from portalsim.agent_driver.agents.reference import Reference
from portalsim.agent_driver.executors import Stuck
from portalsim.agent_driver.reference_steps import reference_steps
from portalsim.report.rows import read
from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog

from support import ROOT, lines
from support.in_process import command_output

TASK = "lumbar-mri/therapy-too-short"


def number(seen, name):
    return int(re.search(rf"\[(\d+)\] {name}", seen.tree)[1])


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """An episode with a batch, elements, bad actions and a zoom, on a small screen, that runs out of steps."""
    root = tmp_path_factory.mktemp("stored")
    with portalsim.Simulator(screen=(1000, 700)) as sim:
        episode = sim.episode(TASK, 2, observe="both", prompt="guide", max_steps=8)
        seen = episode.observe()
        box, search = number(seen, 'textbox "Search the queue"'), number(seen, 'button "Search"')
        batch = [{"type": "type", "element": box, "text": "a"}, *[{"type": "click", "element": search}] * 2]
        assert "stale" in episode.step(Turn([*batch, {"type": "done"}], "Searching.", {"input": 9})).error
        episode.step([[{"type": "wait"}]])
        episode.step({"type": "click", "x": 1100, "y": 5})
        episode.step(MappingProxyType({"type": "zoom", "region": (0, 0, 300, 200)}))
        assert episode.step([{"type": "navigate", "url": "fax"}, {"type": "key", "keys": "Tab"}]).done
        result = episode.save(root, "mine")
    return root, result


@pytest.fixture
def copy(stored, tmp_path):
    shutil.copytree(stored[0], tmp_path / "copy")
    return tmp_path / "copy" / stored[1].path


def rewrite(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_a_replay_gives_the_same_files_and_grade(sim, stored, tmp_path):
    root, before = stored
    with sim.replay(root / before.path) as episode:
        now = episode.save(tmp_path)
    names = [path.name for path in (root / before.path).iterdir() if path.suffix in (".png", ".txt")]
    assert len(names) == 19
    assert [n for n in names if (root / before.path / n).read_bytes() != (tmp_path / now.path / n).read_bytes()] == []
    assert (now.ended, now.cause, now.checks, now.waste) == ("out-of-steps", before.cause, before.checks, before.waste)
    assert (now.conditions, now.privileged, now.tokens) == (before.conditions | {"after": 8}, False, {})
    old, new = (lines(each / "steps.jsonl") for each in (root / before.path, tmp_path / now.path))
    assert [line | {"seconds": 0, "tokens": 0} for line in old] == [line | {"seconds": 0, "tokens": 0} for line in new]


def test_a_branch_of_the_reference_says_so_and_is_never_reported_with_whole_episodes(sim, tmp_path):
    with sim.episode(TASK, after=2) as episode:
        assert episode.observe().step == 2
        episode.step({"type": "done"})
        first = episode.save(tmp_path, "mine")
    with sim.replay(tmp_path / first.path, 1) as episode:
        RunFolder(tmp_path).update_header(settings={"agent": "mine"})
        with pytest.raises(PortalsimError, match="holds whole episodes of mine"):
            episode.save(tmp_path, "mine")
        second = episode.finish()
    assert [(r.steps, r.conditions, r.privileged) for r in (first, second)] == [
        (3, {"after": 2}, True),
        (1, {"after": 1}, True),
    ]
    assert {row.name: len(row.results) for row in read([tmp_path])[0]} == {"mine [after 2]": 1, "mine": 0}


def test_what_cannot_be_replayed_gets_a_clear_error(sim, stored, copy):
    for arguments, cause in [
        ((copy, 9), "has 8 steps"),
        ((copy, -1), "whole number"),
        ((copy.parent,), "not an episode's folder"),
        ((copy / "none",), "not a folder"),
        ((ROOT / "docs",), "not in a run folder"),
        ((ROOT / "tests/data/run-1/episodes/dme-cgm-order/signed/seed-0-trial-0",), "outside portalsim's browser"),
    ]:
        with pytest.raises(PortalsimError, match=cause):
            sim.replay(*arguments)
    with pytest.raises(PortalsimError, match="whole number"):
        sim.episode(TASK, after=True)
    (copy / "steps.jsonl").write_text("{}\n", "utf-8")
    with pytest.raises(PortalsimError, match="does not hold the 8 steps"):
        sim.replay(copy)


@pytest.mark.slow
def test_the_reference_is_followed_up_to_its_done_and_then_waits(sim, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(PortalsimError, match="none of the budget"):
        sim.episode(TASK, after=2, max_steps=2)
    assert not list(tmp_path.glob("portalsim-*"))
    beyond = reference_steps(catalog.pick(TASK, 0)) + 15
    with sim.episode(TASK, after=beyond) as episode:
        assert (episode.observe().step, episode.observe().done) == (beyond, False)
        result = episode.save(tmp_path / "run")
    assert result.status == "passed"
    assert lines(tmp_path / "run" / result.path / "steps.jsonl")[-1]["action"] == {"type": "wait"}
    assert f"{result.steps + 1} screenshots; the grade is the same" in command_output("replay", tmp_path / "run")

    steps = tmp_path / "run" / result.path / "steps.jsonl"
    played = lines(steps)
    [line for line in played if line["action"]["type"] == "type"][-1]["action"]["text"] += " More."
    steps.write_text("".join(json.dumps(line) + "\n" for line in played), "utf-8")
    with pytest.raises(PortalsimError, match=r"does not replay: at step \d+, the portals were given other commands"):
        sim.replay(steps.parent)
    assert not list(tmp_path.glob("portalsim-*"))


@pytest.mark.slow
@pytest.mark.parametrize("ended", ["agent-error", "gave-up", "outage"])
def test_a_stored_ending_holds_unless_the_episode_goes_on(sim, tmp_path, ended):
    with sim.episode(TASK, prompt="steps") as episode:
        episode.step({"type": "wait"})
        sim._wait(episode._episode.finish(ended, "why"))
        before, guide = episode.save(tmp_path), episode.observe().guide

    async def both():
        async with await sim._inner.replay(tmp_path / before.path) as left:
            going = await sim._inner.replay(tmp_path / before.path)
            assert (await going.step({"type": "done"})).guide == guide
            try:
                return await asyncio.gather(left.finish(), going.finish())
            finally:
                await going.close()

    left, going = sim._wait(both())
    assert (left.ended, left.error, left.status, left.cause) == (ended, "why", before.status, before.cause)
    assert (going.ended, going.error, going.status, going.privileged) == ("done", None, "failed", True)


@pytest.mark.slow
def test_the_command_finds_the_first_difference(stored, copy, cli, tmp_path):
    for name in ("picture", "action", "grade", "older"):
        shutil.copytree(tmp_path / "copy", tmp_path / name)
    path = stored[1].path
    shutil.copyfile(copy / "0000.png", tmp_path / "picture" / path / "0002.png")
    rewrite(tmp_path / "action" / path / "steps.jsonl", '"url": "fax"', '"url": "payer-a"')
    rewrite(tmp_path / "grade/results.jsonl", '"status": "failed"', '"status": "passed"')
    (tmp_path / "older" / path / "0003.png").unlink()
    done = cli("replay", "picture", "action", "grade", tmp_path / "older" / path)
    assert (done.returncode, done.stdout.replace(path, "E").splitlines()) == (
        1,
        [
            "differs  E: at step 2, the screenshot 0002.png differs; the grade is the same",
            "differs  E: at step 7, the screenshot 0007.png differs; the grade is the same",
            "differs  E: the status was passed, and is now failed",
            "agrees  E: 8 steps and 8 screenshots; the grade is the same",
            "1 of 4 episodes agree.",
        ],
    )
    action = tmp_path / "action"
    assert "the grade is not compared" in command_output("replay", action, "--steps", 2, "--out", tmp_path / "again")
    assert [line["conditions"]["after"] for line in lines(tmp_path / "again/results.jsonl")] == [2]
    with pytest.raises(PortalsimError, match="is being replayed"):
        command_output("replay", action, "--out", action)


def test_an_action_is_run_as_it_is_logged(sim, tmp_path):
    def post(value):
        return {"type": "fhir", "method": "POST", "path": "Observation", "body": {"value": value}}

    with sim.episode("replace-potassium") as episode:
        assert episode.step({"type": "fhir", "path": b"Task", "offset": Decimal(0)}).results[0].output.startswith("200")
        assert episode.step(post(zip("ab", range(2), strict=True))).error is None
        for value in (float("nan"), date(2026, 1, 1), b"\xff"):
            assert "the action is not JSON" in episode.step(post(value)).error
        assert "at most" in episode.step(post(itertools.count())).error
        before = episode.save(tmp_path)
    with sim.replay(tmp_path / before.path) as episode:
        now = episode.save(tmp_path)
    old, new = ([line | {"seconds": 0} for line in lines(tmp_path / r.path / "steps.jsonl")] for r in (before, now))
    assert old == new
    assert old[1]["action"]["body"] == {"value": [["a", 0], ["b", 1]]}


def test_a_head_start_that_gets_stuck_does_not_say_where(sim, monkeypatch):
    act = Reference.act

    async def stuck_after_one(reference, seen):
        if seen.step:
            raise Stuck("no way on")
        return await act(reference, seen)

    monkeypatch.setattr(Reference, "act", stuck_after_one)
    with pytest.raises(PortalsimError, match="the reference solution gets stuck") as refusal:
        sim.episode("replace-potassium", after=2)
    assert not re.search(r"\d|no way on", str(refusal.value))
