"""The BrowserGym bridge. `.ci/browsergym` runs these tests in BrowserGym's own environment."""

import json
import runpy
import time
from pathlib import Path

import gymnasium
import pytest
from browsergym.core.action.highlevel import HighLevelActionSet  # pyright: ignore[reportMissingImports]

import portalsim
from portalsim.agent_driver import attempt
from portalsim.portals.site import Site
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/with_browsergym.py"))
find, hold, tree = EXAMPLE["find"], EXAMPLE["hold"], EXAMPLE["tree"]
SCENARIO = "browsergym/portalsim.lumbar-mri"


def test_doing_nothing_scores_zero_and_the_answer_is_out_of_reach(tmp_path):
    (tmp_path / "answer.txt").write_text("the hidden answer", "utf-8")
    with gymnasium.make(SCENARIO) as env:
        seen, info = env.reset(seed=2)
        assert seen["screenshot"].shape == (800, 1280, 3)
        assert catalog.pick("lumbar-mri", 2).variant not in json.dumps([seen, info], default=str)
        for prefix in ("", "view-source:"):
            seen, reward, ended, *_ = env.step(f"goto('{prefix}{(tmp_path / 'answer.txt').as_uri()}')")
            assert (reward, ended) == (0, False)
            assert seen["last_action_error"]
            assert "hidden answer" not in tree(seen)
            assert "Referral work queue" in tree(seen)
        _, reward, ended, _, info = env.step("report_infeasible('No.')")
        assert (reward, ended, info["task_info"]["result"]["status"]) == (0, True, "failed")


def test_a_slow_page_is_waited_for_and_back_stays_in_its_tab(monkeypatch):
    answer = Site._dispatch
    monkeypatch.setattr(Site, "_dispatch", lambda *given: time.sleep(1.5) or answer(*given))
    with gymnasium.make(SCENARIO) as env:
        seen, _ = env.reset(seed=0)
        seen, *_ = env.step(f"click('{find(seen, 'link', 'Handbook')[0]}')")
        assert "Portal sign-ins" in tree(seen)
        assert "InlineTextBox" not in tree(seen)
        seen, *_ = env.step("go_back()")
        assert "Referral work queue" in tree(seen)
        seen, *_ = env.step(f"click('{find(seen, 'tab', 'Northvale')[0]}')")
        assert find(seen, "textbox", "User name")
        assert "Referral work queue" not in tree(seen)


@pytest.mark.parametrize("viewport", [None, {"width": 1440, "height": 900}])
def test_a_click_lands_where_the_screenshot_shows(viewport):
    actions = HighLevelActionSet(["coord"]).to_python_code
    with gymnasium.make(SCENARIO, action_mapping=actions, viewport=viewport) as env:
        seen, _ = env.reset(seed=0)
        seen, *_ = env.step(f"mouse_click({seen['screenshot'].shape[1] - 200}, 53)")
        seen, *_ = env.step("keyboard_type('Huang\\n')")
        assert "Huang, Margaret" in tree(seen)
        assert "Referral work queue" not in tree(seen)


def test_work_is_graded_at_a_step_limit(tmp_path):
    with gymnasium.make("browsergym/portalsim", task="lumbar-mri/therapy-too-short") as env:
        hold(env, env.reset(seed=1)[0])
        assert env.unwrapped.finish().status == "passed"
        assert env.unwrapped.save(tmp_path).score == 1
    assert json.loads((tmp_path / "results.jsonl").read_text("utf-8"))["agent"] == "browsergym"


def test_an_old_browser_and_a_failed_grading_are_errors(monkeypatch):
    with gymnasium.make(SCENARIO) as env:
        with monkeypatch.context() as patch:
            patch.setattr("portalsim.bridges.browsergym.MIN_VERSION", 9999)
            with pytest.raises(portalsim.PortalsimError, match=r"no Chromium 9999 or later.*is version"):
                env.reset(seed=0)
        env.reset(seed=0)
        monkeypatch.setattr(attempt, "grade", None)
        with pytest.raises(portalsim.PortalsimError, match="no grade: grading failed"):
            env.step("send_msg_to_user('Done.')")


def test_a_reset_with_no_seed_stays_out_of_the_test_split():
    with gymnasium.make(SCENARIO) as env:
        seeds = [env.reset()[1]["task_info"]["seed"] for _ in range(3)]
    assert max(seeds) < FIRST_TEST_SEED
    assert len(set(seeds)) > 1
