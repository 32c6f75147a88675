"""The Gymnasium environment: its arguments, episodes and rewards."""

import math
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from portalsim import PortalsimError
from portalsim.agent_driver.driver import SCREEN
from portalsim.agent_driver.screen_episode import ScreenEpisode
from portalsim.bridges import gymnasium as bridge
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED

from support import lines

ID, TASK = "portalsim.bridges.gymnasium:portalsim/Portal-v0", "dme-cgm-order/unsigned"
DONE, WAIT = {"type": "done"}, {"type": "wait"}


@pytest.fixture(scope="module", autouse=True)
def one_simulator():
    """Holds the simulator that environments share, so that its browser is started once and not for each test."""
    bridge._SIMULATORS.acquire(SCREEN)
    yield
    bridge._SIMULATORS.release(SCREEN)


@pytest.mark.slow
@pytest.mark.parametrize("given", [{"render_mode": "rgb_array"}, {"tasks": "patient-age", "observe": "fhir"}])
def test_gymnasiums_own_checker_has_no_complaint(given):
    with gymnasium.make(ID, **given) as env, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_env(env.unwrapped)
    assert [str(each.message) for each in caught if "gymnasium" in each.filename] == []


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"tasks": "lumbar-mir"}, "did you mean 'lumbar-mri'"),
        ({"tasks": []}, "at least one task"),
        ({"reward": "passed"}, "did you mean 'pass'"),
        ({"reward": "none"}, "name one as `out`"),
        ({"split": "dev"}, "unknown split"),
        ({"screen": (10, 10)}, "a screen is"),
    ],
)
def test_a_bad_argument_is_named(given, cause):
    with pytest.raises(PortalsimError, match=cause):
        gymnasium.make(ID, **given)


def test_an_episode_from_start_to_end(tmp_path):
    with gymnasium.make(ID, max_steps=4, out=tmp_path, render_mode="rgb_array", split="train") as env:
        for options, cause in [
            ({"tsak": TASK}, "did you mean 'task'"),
            ({"seed": FIRST_TEST_SEED}, "belong to the test split"),
            ({"task": "den-duplicate"}, "not in the train split"),
        ]:
            with pytest.raises(PortalsimError, match=cause):
                env.unwrapped.reset(options=options)
        first, info = env.reset(options={"task": "lumbar-mri/criteria-met", "seed": 3})
        assert info == {
            "scenario": catalog.alias(catalog.scenarios()["lumbar-mri"]),
            "seed": 3,
            "step": 0,
            "max_steps": 4,
        }
        assert np.array_equal(env.render(), first["screenshot"])

        seen, *rest, _ = env.step("click the button")
        assert "not valid JSON" in seen["error"]
        assert rest == [0, False, False]
        seen, *_ = env.step('[{"type": "cursor_position"}, {"type": "zoom", "region": [0, 0, 400, 40]}]')
        assert seen in env.observation_space
        assert seen["output"].startswith("X=")
        assert not seen["error"]
        assert not np.array_equal(seen["screenshot"], first["screenshot"])
        _, *rest, info = env.step(WAIT)
        assert rest == [0, False, True]
        assert info["result"].cause == "out-of-steps"
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(WAIT)

        env.reset(options={"task": "lumbar-mri/criteria-met", "seed": 3})
        env.step(WAIT)
    saved = [(line["trial"], line["ended"], line["agent"]) for line in lines(tmp_path / "results.jsonl")]
    assert saved == [(0, "out-of-steps", "gymnasium"), (1, "finished", "gymnasium")]


@pytest.mark.slow
def test_a_curriculum_starts_part_of_the_way_in():
    with gymnasium.make(ID, tasks=TASK) as env:
        start, _ = env.reset(options={"seed": 0})
        later, info = env.reset(options={"seed": 0, "after": 3})
        assert info["step"] == 3
        assert not np.array_equal(start["screenshot"], later["screenshot"])
        assert env.step(DONE)[4]["result"].conditions == {"after": 3}


@pytest.mark.slow
def test_an_outage_is_never_a_reward(monkeypatch):
    async def crash(*_):
        raise ConnectionError("gone")

    monkeypatch.setattr(ScreenEpisode, "_perform", crash)
    with gymnasium.make(ID) as strict, gymnasium.make(ID, outage="nan", disable_env_checker=True) as lenient:
        strict.reset(), lenient.reset()
        with pytest.raises(PortalsimError, match="no grade, so no reward: the browser failed"):
            strict.step(WAIT)
        _, reward, terminated, truncated, info = lenient.step(WAIT)
    assert math.isnan(reward)
    assert (terminated, truncated, info["result"].status) == (False, True, "error")


@pytest.mark.slow
def test_partial_work_earns_its_score_or_nothing(monkeypatch):
    monkeypatch.setattr("portalsim.agent_driver.attempt.grade_fields", lambda *_: {"status": "failed", "score": 0.5})
    with gymnasium.make(ID) as scored, gymnasium.make(ID, reward="pass", observe="tree", prompt="guide") as strict:
        scored.reset()
        seen, _ = strict.reset()
        assert "screenshot" not in seen
        assert "Referrals" in seen["tree"]
        assert seen["guide"].startswith("Portal guide")
        assert [env.step(DONE)[1:4] for env in (scored, strict)] == [(0.5, True, False), (0, True, False)]
