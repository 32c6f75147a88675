"""Forking episodes, and counting `after` from the end. `tools/forks.py` makes the same comparison at length."""

import logging
import re
from dataclasses import replace

import pytest

from portalsim import PortalsimError, Turn
from portalsim.agent_driver.fhir.solution import solution_actions
from portalsim.agent_driver.reference_length import ReferenceLengths
from portalsim.report.rows import read
from portalsim.tasks import catalog

from support import lines
from support.in_process import command_output

CLINICAL = "replace-potassium"
DONE = {"type": "done"}


def key(keys):
    return {"type": "key", "keys": keys}


def element(episode, name):
    return int(re.search(rf"\[(\d+)\] {name}", episode.observe().tree)[1])


def step_alike(parent, fork, *replies):
    """Give both episodes the same replies, and require the same observations and the same log."""
    for reply in replies:
        assert fork.step(reply) == parent.step(reply), reply
    assert fork._attempt.world.events() == parent._attempt.world.events()


@pytest.fixture
def replays(caplog):
    """Lists why forks have fallen back on a replay. A fork that did not has matched its parent's screenshot."""
    caplog.set_level(logging.DEBUG, "portalsim.agent_driver.fork")
    return lambda: [each.getMessage() for each in caplog.records if each.name == "portalsim.agent_driver.fork"]


@pytest.fixture(scope="module")
def solution():
    return solution_actions(catalog.pick(CLINICAL, 0), 0)


def test_a_fork_of_a_backlog_has_its_parents_screen_and_input_and_is_charged_nothing(sim, replays):
    with sim.episode("backlog/level-1", observe="both") as parent:
        parent.step({"type": "navigate", "url": "fax/compose"})
        typing = {"type": "type", "element": element(parent, "textbox"), "text": "6145550199"}
        parent.step([typing, key("shift+Left shift+Left ctrl+c ctrl+1 ctrl+f"), {"type": "type", "text": "the"}])
        parent.step([key("Enter"), {"type": "key_down", "keys": "shift"}])
        with parent.fork() as fork:
            assert fork._episode._png is not parent._episode._png
            assert fork._episode._png == parent.observe().screenshot
            back_to_the_form = [{"type": "key_up", "keys": "shift"}, key("Escape"), {"type": "navigate", "url": "fax"}]
            step_alike(parent, fork, key("Enter"), [*back_to_the_form, key("Home ctrl+v F5")])
            assert 'value="996145550199"' in fork.observe().tree
            assert replays() == []
            assert fork._episode.head_start.privileged
            assert parent._episode.head_start.privileged


def test_a_resting_episode_is_forked_with_no_replay_until_undo_needs_one(sim, replays):
    with sim.episode("lumbar-mri/criteria-met", observe="tree") as parent:
        parent.step({"type": "type", "element": element(parent, 'textbox "Search the queue"'), "text": "Huang"})
        parent._release_browser()
        fork = parent.fork()
    with fork:
        assert 'value="Huang!"' in fork.step({"type": "type", "text": "!"}).tree
        assert replays() == []
        assert 'textbox "Search the queue" value=""' in fork.step(key("ctrl+z ctrl+z")).tree
        assert replays() == ["a fork is replayed: a key needs what was not copied"]
        assert fork.finish().conditions == {"observe": "tree", "forked_at": 1}


def test_forks_go_their_own_ways_and_are_stored_like_any_episode(sim, solution, tmp_path):
    with sim.episode(CLINICAL) as parent:
        parent.step(Turn(solution[0], "Looking.", {"input": 7}))
        with parent.fork() as first:
            idle, fork = parent.fork(), first.fork()
        shared = [name for name, each in vars(fork._episode).items() if each is getattr(parent._episode, name)]
        assert not [name for name in shared if isinstance(getattr(fork._episode, name), dict | list | set)]
        step_alike(parent, fork, Turn(solution[1:], "", {"input": 1}), DONE)
        whole = parent.save(tmp_path)
    with idle, fork:
        saved, untouched = fork.save(tmp_path), idle.save(tmp_path)
    assert (saved.status, untouched.status, untouched.tokens) == ("passed", "failed", {"input": 7})
    assert saved.conditions == {"observe": "fhir", "forked_at": 1}
    assert replace(saved, seconds=whole.seconds, trial=0, path=whole.path, conditions=whole.conditions) == whole
    assert len(lines(tmp_path / untouched.path / "steps.jsonl")) == 1
    with sim.replay(tmp_path / saved.path) as again:
        assert again.finish().checks == saved.checks
    command_output("rescore", tmp_path)
    assert sorted(len(row.results) for row in read([tmp_path])[0]) == [1, 2]


def test_a_step_after_a_relatives_grade_is_privileged(sim, solution):
    with sim.episode(CLINICAL) as parent, parent.fork() as first, parent.fork() as second:
        second.step(DONE)
        assert (first.finish().privileged, first.finish().conditions) == (False, {"observe": "fhir"})
        parent.step(solution[0])
        assert (second.finish().privileged, parent.finish().privileged) == (False, True)


def test_an_episode_that_is_finished_closed_or_broken_is_not_forked(sim):
    with sim.episode(CLINICAL) as episode:
        episode._episode.fail("the API broke")
        with pytest.raises(PortalsimError, match="outage: the API broke"):
            episode.fork()
        episode.finish()
        with pytest.raises(PortalsimError, match="is finished"):
            episode.fork()
    with pytest.raises(PortalsimError, match="is closed"):
        episode.fork()


def test_a_negative_after_leaves_the_last_steps_and_measures_the_solution_once(sim, solution, monkeypatch):
    with sim.episode(CLINICAL, after=-2) as episode:
        assert episode.observe().step == len(solution) - 1
        assert episode.step([solution[-1], DONE]).done
        result = episode.finish()
    assert (result.status, result.conditions["after"], result.privileged) == ("passed", -2, True)
    monkeypatch.delattr(ReferenceLengths, "_measure")
    with sim.episode(CLINICAL, after=-500) as episode:
        result = episode.finish()
    assert (result.steps, result.conditions["after"], result.privileged) == (0, -500, True)


def test_no_refusal_of_a_negative_after_depends_on_the_solutions_length(sim):
    with pytest.raises(PortalsimError, match="max_steps cannot be 5"):
        sim.episode(CLINICAL, after=-500, max_steps=5)
    with pytest.raises(PortalsimError, match="such as 40 or -5"):
        sim.episode(CLINICAL, after=-1.5)
