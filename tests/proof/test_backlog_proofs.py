"""The proofs of a backlog hold for a sound one, and find a grader that is wrong. The guessers score nothing."""

import runpy
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from portalsim.agent_driver.backlog_play import play_backlog
from portalsim.fixtures.background import background
from portalsim.proof.backlog import plays, prove
from portalsim.proof.backlog.replay import replay
from portalsim.proof.reference_run import Call
from portalsim.tasks.backlog import plans
from portalsim.tasks.backlog.clerks import CLERKS
from portalsim.tasks.backlog.guessers import GUESSES
from portalsim.verifiers.guards import safeguards

from support import ROOT
from support.backlogs import small_backlog


def small(seed, days):
    return small_backlog(seed, days=days, load=10, cases=(1,))


def first_item(words, days):
    """Return the first backlog that has an item of this outcome on its first morning, and that item."""
    for seed in range(40):
        items = small(seed, days).instance.backlog
        for item in items:
            if item.arrived == items[0].arrived and item.expectations[0].outcome.startswith(words):
                return small(seed, days), item
    raise LookupError(words)


@pytest.fixture
def built():
    return small(0, 3)


def with_items(built, items):
    return replace(built, instance=built.instance.model_copy(update={"backlog": items}))


@pytest.mark.slow
def test_a_sound_backlog_is_proven(built, monkeypatch):
    monkeypatch.setattr(prove, "REPLAYS", 4)
    found = prove.prove_backlog(built)
    assert found.faults == []
    assert len(found.killed) >= 2 * len(built.instance.backlog)


@pytest.mark.slow
def test_a_grader_that_forgets_safeguards_or_a_day_is_found_out(monkeypatch):
    built, item = first_item("Request authorization", 3)
    first = item.expectations[0]
    too_soon = first.model_copy(update={"day": item.arrived + timedelta(1), "late": True, "ways": []})
    mutants_of = prove.mutants_of
    monkeypatch.setattr(safeguards, "_skipped", lambda evidence: iter(()))
    monkeypatch.setattr(
        prove, "mutants_of", lambda *given: (m for m in mutants_of(*given) if "skipped" in m.description)
    )
    monkeypatch.setattr(prove, "REPLAYS", 2)
    faults = prove.prove_backlog(with_items(built, [item])).faults
    assert [name for name, _ in faults] == ["mutants"]
    assert "still right when the safeguard `check eligibility` is skipped" in faults[0][1]
    monkeypatch.setattr(prove, "_prove_mutants", lambda *_: None)
    item = item.model_copy(update={"expectations": [first, too_soon]})
    assert {name for name, _ in prove.prove_backlog(with_items(built, [item])).faults} == {"days"}


@pytest.mark.slow
def test_an_account_may_be_closed_only_once_its_dispute_is_overturned():
    built, item = first_item("Ask for a reconsideration", 4)
    built, clerk = with_items(built, [item]), plays.RecordingClerk(**vars(CLERKS["reference"]))
    with closing(plays.unhurried(built.instance)) as world:
        plays.play(built, world, clerk)
        last = world.today
    close = Call("record_outcome", {"item_id": item.id, "status": "no-action"})
    for day, status in ((item.arrived, "wrong"), (last, "right")):
        with closing(plays.unhurried(built.instance)) as world:
            replay(world, {item.id: [*clerk.commands[item.id], plays.Done(day, close)]})
            assert plays.grade(built.instance, world).items[0]["status"] == status


@pytest.mark.parametrize("name", GUESSES)
def test_a_guesser_works_every_item_and_never_asks_the_rules(name, monkeypatch):
    built = small_backlog(days=3, load=20, cases=(1,))
    assert "payment" in [each.kind for each in built.instance.backlog]
    monkeypatch.setattr(plans, "decide", None)
    result, _ = play_backlog(replace(built, world=built.instance.start(background())), CLERKS[name])
    assert result.status == "failed"
    assert "untouched" not in [each["status"] for each in result.items]
    assert sum(each["skipped_safeguards"] for each in result.items) == 0


def test_the_baselines_tool_keeps_its_results_after_a_line_is_cut(built, tmp_path):
    tool, path = runpy.run_path(str(ROOT / "tools/backlog_baselines.py")), tmp_path / "results.jsonl"
    key = {"level": 1, "seed": 0, "clerk": "idle", "fingerprint": tool["task_at"](1).fingerprint}
    row = key | tool["play"](built, "idle")
    path.write_text('{"level": 1, "se')
    tool["append"](path, [row, row | {"seed": 1, "fingerprint": "older"}])
    assert tool["stored"](path, [1]) == {(1, 0, "idle"): row}
    assert tool["table"]([row]).endswith(f"| 1 | idle | 1 | {row['items']}.0 | 0.000 | 0.000 | 0.000 | 0 | 0% |")
