"""How an episode of a backlog turns its days, and what a client that drives one is told."""

import re

import pytest

from portalsim import PortalsimError
from portalsim.agent_driver import agents
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.episode import Episode
from portalsim.agent_driver.replay import differences
from portalsim.fixtures.backlog.settings import PriceSettings
from portalsim.runs import recordings
from portalsim.runs.shown_answers import ShownAnswers
from portalsim.tasks.backlog.clerks import CLERKS

from support.backlogs import open_page, short_backlog

WAIT = {"type": "wait"}


def press(episode, name):
    number = re.search(rf'\[(\d+)\] button "{name}"', episode.observe().tree)[1]
    return episode.step({"type": "click", "element": int(number)})


@pytest.mark.slow
def test_a_day_ends_by_the_button_by_its_minutes_or_by_its_steps_and_all_of_it_replays(sim, tmp_path, monkeypatch):
    task = short_backlog(prices=PriceSettings.model_construct(page=80 * 60))  # A day is 3 pages long.
    with sim._episode(task, 0, Conditions("guide", "tree", max_steps=7)) as episode:
        assert "Working several days" in episode.observe().guide
        assert "Day 1 of 3, 160 min left" in episode.observe().tree
        press(episode, "End day")
        seen = press(episode, "Yes, end day")
        assert (seen.day, seen.results[0].output) == (2, "Day 1 has ended.")
        assert "Day 2 of 3, 160 min left" in seen.tree  # The morning's first page is charged once.

        seen = episode.step([open_page("ehr/handbook"), open_page("fax"), WAIT])
        assert (seen.day, seen.step, [each.ran for each in seen.results]) == (3, 4, [True, True, False])

        episode.step(open_page("ehr/handbook"))
        episode._release_browser()
        played, run_action = [], Episode._run_action
        monkeypatch.setattr(Episode, "_run_action", lambda *given: played.append(given[1]) or run_action(*given))
        seen = episode.step([WAIT, WAIT])
        assert (played, seen.error, seen.done) == ([5, 6, 7], None, True)  # Only today's step was played again.
        result = episode.save(tmp_path)
    assert (result.ended, result.net, result.conditions["memory_across_days"]) == ("out-of-steps", 0, True)
    with sim.replay(tmp_path / result.path) as again:
        assert not list(differences(recordings.read_at(tmp_path / result.path), again._episode, 7))


def test_an_attempt_in_another_browser_has_days(sim):
    with sim.attempt("backlog/level-1") as attempt:
        assert [attempt.day, attempt.end_day(), attempt.day, attempt.end_day(), attempt.end_day()] == [
            *(1, 2, 2, None, None)
        ]
        assert attempt.finish().conditions["memory_across_days"] is True
    with sim.attempt("lumbar-mri") as attempt:
        assert attempt.day is None
        with pytest.raises(PortalsimError, match="no backlog"):
            attempt.end_day()
        assert "memory_across_days" not in attempt.finish().conditions


def test_every_clerk_is_a_privileged_agent():
    assert {name: agents.load(name).privileged for name in CLERKS} == dict.fromkeys(CLERKS, True)


def test_one_levels_grade_gives_away_no_other_levels():
    (shown := ShownAnswers(None)).add("backlog/level-1", 0, "a")
    assert [shown.has(f"backlog/level-{number}", 0, "a") for number in (1, 2)] == [True, False]
