"""The Gymnasium bridge."""

import json
import math
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from portalsim import PortalsimError
from portalsim.agent_driver.screen_episode import ScreenEpisode
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED

from support import lines

ID, TASK = "portalsim:portalsim/Portal-v0", "dme-cgm-order/unsigned"
DONE, WAIT = {"type": "done"}, {"type": "wait"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium",
        "import importlib.util, portalsim; importlib.util.find_spec('gymnasium')\n"
        "assert 'gymnasium' not in sys.modules; import gymnasium",
    ],
)
def test_it_is_registered_whichever_is_imported_first(imports):
    script = f"import sys; {imports}\nprint(gymnasium.make({ID!r}).spec.id, type(gymnasium.__loader__).__name__)"
    ran = subprocess.run([sys.executable, "-P", "-W", "error", "-c", script], capture_output=True, text=True)
    assert ran.stdout == "portalsim/Portal-v0 SourceFileLoader\n", ran.stderr


@pytest.mark.slow
@pytest.mark.parametrize("given", [{"render_mode": "rgb_array"}, {"tasks": "patient-age", "observe": "fhir"}])
def test_gymnasiums_own_checker_has_no_complaint(given):
    with gymnasium.make(ID, **given) as env, warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        check_env(env.unwrapped)
    assert [str(each.message) for each in said if "gymnasium" in each.filename] == []


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"tasks": "lumbar-mir"}, "did you mean 'lumbar-mri'"),
        ({"tasks": []}, "at least one task"),
        ({"reward": "passed"}, "did you mean 'pass'"),
        ({"reward": "none"}, "name one as `out`"),
        ({"split": "dev"}, "unknown split"),
        ({"screen": (10, 10)}, "a screen is"),
    ],
)
def test_a_bad_argument_is_named(given, why):
    with pytest.raises(PortalsimError, match=why):
        gymnasium.make(ID, **given)


def test_an_episode_from_start_to_end(tmp_path):
    with gymnasium.make(ID, max_steps=4, out=tmp_path, render_mode="rgb_array", split="train") as env:
        for options, why in [
            ({"tsak": TASK}, "did you mean 'task'"),
            ({"seed": FIRST_TEST_SEED}, "belong to the test split"),
            ({"task": "den-duplicate"}, "not in the train split"),
        ]:
            with pytest.raises(PortalsimError, match=why):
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "more"), [("sync", {}), ("async", {"context": "fork"}), ("async", {"context": "spawn"})]
)
def test_a_vector_resets_each_of_its_own_and_keeps_its_text(mode, more, tmp_path):
    if more.get("context") == "fork" and sys.platform != "linux":
        pytest.skip("only Linux forks safely")
    envs = gymnasium.make_vec(ID, 2, vectorization_mode=mode, vector_kwargs=more, tasks=TASK, out=tmp_path)
    try:
        first, _ = envs.reset(seed=0)
        assert first in envs.observation_space
        assert first["screenshot"].shape == (2, 800, 1280, 3)
        assert all(goal.startswith("Work equipment order") for goal in first["goal"])
        seen, _, terminated, _, info = envs.step((json.dumps(DONE), {"type": "点击"}))
        assert terminated.tolist() == info["_result"].tolist() == [True, False]
        assert seen["error"][0] == ""
        assert "点击" in seen["error"][1]
        assert first["error"] == ("", "")
        seen, _, _, _, info = envs.step((WAIT, WAIT))
        assert info["step"].tolist() == [0, 2]
        assert seen["goal"][0] != first["goal"][0] != first["goal"][1] == seen["goal"][1]
    finally:
        envs.close()
    assert sorted(line["ended"] for line in lines(tmp_path / "results.jsonl")) == ["done", "finished"]
