"""Milestone rewards on an episode. The episodes are over FHIR, so that they need no browser."""

import dataclasses
from functools import cache

import pytest

import portalsim
from portalsim.agent_driver import progress
from portalsim.agent_driver.fhir.solution import solution_actions
from portalsim.bridges.stopping import stop
from portalsim.tasks import catalog

TASK, DONE = "replace-magnesium/low", {"type": "done"}


@cache
def solution():
    return solution_actions(catalog.pick(TASK, 0), 0)


def until_the_first_write():
    return solution()[: 1 + next(n for n, action in enumerate(solution()) if action["method"] != "GET")]


def test_each_check_is_paid_on_its_step_and_the_agent_is_shown_nothing_of_it(sim, tmp_path):
    with sim.episode(TASK, reward="milestones") as episode, sim.episode(TASK) as plain:
        for action in [*solution(), DONE]:
            assert dataclasses.asdict(episode.step(action)) == dataclasses.asdict(plain.step(action))
        paid = [n for n, reward in enumerate(episode.rewards) if reward]
        assert paid == [n for n, action in enumerate(solution()) if action["method"] != "GET"]
        assert sum(episode.rewards) == episode.earned == 1
        rewards, result = episode.rewards, episode.save(tmp_path)
        episode.step(DONE)
        assert episode.rewards == rewards
        assert (result.privileged, result.conditions["reward"]) == (True, "milestones")
        assert not plain.finish().privileged
        assert "reward" not in plain.finish().conditions
        with pytest.raises(portalsim.PortalsimError, match='reward="milestones"'):
            plain.rewards  # noqa: B018


def test_a_misspelt_reward_is_refused(sim):
    with pytest.raises(portalsim.PortalsimError, match="milestones"):
        sim.episode(TASK, reward="milestone")


@pytest.mark.parametrize("ending", ["done", "out-of-steps", "finished", "gave-up"])
def test_an_advance_is_taken_back_on_the_last_step_however_it_ends(sim, monkeypatch, ending):
    monkeypatch.setattr(progress, "task_progress", lambda *_: 0.5)
    actions = until_the_first_write()
    with sim.episode(TASK, reward="milestones", max_steps=len(actions) + 1) as episode:
        episode.step(actions)
        assert episode.rewards == (0.5,)
        if ending == "gave-up":
            sim._wait(stop(episode._inner, ending, "no reply"))
        elif ending == "finished":
            episode.finish()
        else:
            episode.step(DONE if ending == "done" else actions[0])
        assert len(episode.rewards) == 1 + (ending in ("done", "out-of-steps"))
        assert sum(episode.rewards) == episode.earned == 1 / 3
        assert (episode.finish().ended, episode.finish().score) == (ending, 1 / 3)


def test_a_head_start_is_earned_and_no_steps_reward_and_a_fork_goes_its_own_way(sim):
    first = len(until_the_first_write())
    with sim.episode(TASK, reward="milestones", after=first) as episode:
        head_start = episode.earned
        assert (head_start, episode.rewards) == (pytest.approx(1 / 3, abs=1e-6), ())
        with episode.fork() as fork:
            fork.step(solution()[first - 1])  # The same prescription again, which is a harm.
            assert (fork.rewards, fork.earned) == ((-head_start,), 0)
        episode.step([*solution()[first:], DONE])
        assert (episode.rewards, episode.earned) == ((1 - head_start,), 1)


def test_progress_waits_for_the_log_to_grow_and_a_verifiers_fault_is_an_outage_with_no_reward(sim, monkeypatch):
    monkeypatch.setattr(progress, "task_progress", lambda *_: 1 / 0)
    with sim.episode(TASK, reward="milestones") as episode:
        assert not episode.step({"type": "fhir", "path": "Task?_summary=count"}).done
        seen = episode.step(until_the_first_write())
        assert seen.done
        assert "grading failed" in seen.error
        assert (episode.rewards, episode.earned, episode.finish().status) == ((), None, "error")
