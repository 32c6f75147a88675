"""The Gymnasium environment as a trainer uses it: raw replies, milestone rewards and a sampler."""

import json
import warnings
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from portalsim import LevelSampler, PortalsimError
from portalsim.agent_driver.driver import SCREEN
from portalsim.agent_driver.fhir.solution import solution_actions
from portalsim.bridges import gymnasium as bridge
from portalsim.cli.export import export
from portalsim.tasks import catalog

from support import lines

ID, TASK = "portalsim.bridges.gymnasium:portalsim/Portal-v0", "replace-potassium/low"
BY_API = {"tasks": TASK, "observe": "fhir"}
DONE = {"type": "done"}


@pytest.fixture(scope="module", autouse=True)
def _one_simulator(sim):
    """Lend the environments the tests' own simulator, whose browser is running already."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bridge._SIMULATORS, "acquire", {SCREEN: sim}.get)
        patch.setattr(bridge._SIMULATORS, "release", lambda screen: None)
        yield


def test_raw_replies_are_logged_and_exported_word_for_word(tmp_path):
    replies = [
        "<think>Hm.</think>Thought: <memory>RF1</memory>\nAction:  click(start_box='(314,20)')",
        "No action.",
        "Action: finished(content='Done.')",
    ]
    given = {"convention": "ui-tars", "chat_options": {"memory": True, "turns": 2}, "out": tmp_path / "run"}
    with gymnasium.make(ID, tasks="therapy-decision", **given) as env:
        infos = [env.reset(seed=0)[1]]
        with pytest.raises(PortalsimError, match="this is an action"):
            env.step(DONE)
        infos += [env.step(reply)[4] for reply in replies]
    assert [(info["step"], info["unreadable"]) for info in infos] == [(0, 0), (1, 0), (2, 1), (3, 0)]
    assert "Your scratchpad:\\n- RF1" in json.dumps(infos[2]["messages"])
    [log] = (tmp_path / "run").rglob("steps.jsonl")
    assert [line["text"] for line in lines(log)] == replies
    flags = ["--all", "--inline-images", "--option=convention=ui-tars", "--option=turns=2", f"--out={tmp_path}/out"]
    with ThreadPoolExecutor(1) as thread:
        thread.submit(export.main, [str(tmp_path / "run"), *flags], standalone_mode=False).result()
    assert [sample["messages"] for sample in lines(tmp_path / "out")] == [
        [*infos[n]["messages"], {"role": "assistant", "content": replies[n].removeprefix("<think>Hm.</think>")}]
        for n in (0, 2)
    ]


def test_gymnasiums_checker_has_no_complaint_about_a_chat_and_a_sampler():
    env = gymnasium.make(ID, sampler=LevelSampler(TASK), observe="fhir", convention="qwen")
    with env, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_env(env.unwrapped, skip_render_check=True)
    assert [str(each.message) for each in caught if "gymnasium" in each.filename] == []


def test_a_vector_of_environments_has_a_chat_each_and_shares_a_sampler():
    sampler = LevelSampler(TASK)
    envs = gymnasium.make_vec(ID, 2, vectorization_mode="sync", sampler=sampler, observe="fhir", convention="qwen")
    try:
        assert len(set(envs.reset(seed=0)[1]["seed"])) == 2
        *_, terminated, _, info = envs.step(('<tool_call>{"name":"search","arguments":{"type":"Task"}}', "Done."))
        assert (list(terminated), [each[-1]["role"] for each in info["messages"]]) == (
            [False, True],
            ["tool", "assistant"],
        )
        assert info["tools"][0][0]["function"]["name"] == "search"
        assert sampler.summary()[TASK]["outcomes"] == 1
    finally:
        envs.close()
    assert sampler.summary()[TASK]["outcomes"] == 2  # The episode that was cut short failed too.


def test_the_sampler_chooses_the_level_and_is_told_the_outcome():
    sampler = LevelSampler("generated-remittance/level-[12]")
    for level in (1, 2):
        sampler.record(f"generated-remittance/level-{level}", True)
    with gymnasium.make(ID, sampler=sampler) as env:
        env.reset(seed=0)
        assert env.step(DONE)[4]["result"].task == "generated-remittance/level-2"
    assert sampler.summary()["generated-remittance/level-2"]["pass_rate"] == 0.5


def test_milestones_sum_to_the_score_and_make_a_later_try_privileged(tmp_path):
    with gymnasium.make(ID, reward="milestones", out=tmp_path, **BY_API) as env:
        env.reset(options={"seed": 0})
        steps = [env.step(action) for action in (*solution_actions(catalog.pick(TASK, 0), 0), DONE)]
        env.reset(options={"seed": 1})
    rewards = [step[1] for step in steps]
    assert (sum(rewards), steps[-1][4]["result"].score) == (1, 1)
    assert 0 < next(filter(None, rewards)) < 1
    with gymnasium.make(ID, reward="none", out=tmp_path, **BY_API) as env:
        for seed in (1, 2):
            env.reset(options={"seed": seed})
            env.step(DONE)
    assert [result["privileged"] for result in lines(tmp_path / "results.jsonl")] == [True, True, False]


def test_after_counts_from_the_end_and_shows_the_answer():
    solution = list(solution_actions(catalog.pick(TASK, 0), 0))
    with gymnasium.make(ID, **BY_API) as env:
        assert 0 < (step := env.reset(options={"seed": 0, "after": -2})[1]["step"]) < len(solution)
        assert env.step([*solution[step:], DONE])[1] == 1
        assert env.reset(options={"seed": 1, "after": -999})[1]["step"] == 0
        assert env.step(DONE)[4]["result"].privileged


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"convention": "tars"}, "did you mean 'ui-tars'"),
        ({"convention": "qwen", "observe": "both"}, "no actions on elements"),
        ({"convention": "qwen", "chat_options": {"turn": 3}}, "did you mean 'turns'"),
        ({"chat_options": {"turns": 3}}, "needs a `convention`"),
        ({"convention": "qwen", "message_images": "PIL"}, "unknown form of images"),
        ({"sampler": "generated"}, "is a portalsim.LevelSampler"),
    ],
)
def test_a_bad_argument_is_named(given, cause):
    with pytest.raises(PortalsimError, match=cause):
        gymnasium.make(ID, **given)
