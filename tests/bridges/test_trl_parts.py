"""The parts of the TRL bridge that need no TRL. `.ci/trl` tests the rest."""

import json
import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

from portalsim import Chat, LevelSampler, PortalsimError
from portalsim.bridges.trl_episodes import Episodes
from portalsim.bridges.trl_messages import read_samples
from portalsim.bridges.trl_rollouts import NOT_WRITTEN, Generation, Rollout, Segment, milestone_advantages
from portalsim.bridges.trl_tools import PortalEnvironment
from portalsim.tasks.suites import FIRST_TEST_SEED, TEST_SCENARIOS

TASK = "lumbar-mri/therapy-too-short"


def test_only_the_train_split_is_drawn():
    episodes, rng = Episodes(["lumbar-mri", "shoulder-mri"]), random.Random(0)
    drawn = [episodes.draw(rng) for _ in range(50)]
    assert "shoulder-mri" in TEST_SCENARIOS
    assert {task.partition("/")[0] for task, _ in drawn} == {"lumbar-mri"}
    assert len(set(drawn)) == 50
    assert max(seed for _, seed in drawn) < FIRST_TEST_SEED


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Episodes("shoulder-mri"), "train split"),
        (lambda: Episodes(TASK, seeds=[FIRST_TEST_SEED, 0]), "test split"),
        (lambda: Episodes(sampler=LevelSampler(split="test")), "must be train"),
        (lambda: Episodes(TASK, seeds=[]), "at least one seed"),
        (lambda: Episodes(TASK).open(TASK, FIRST_TEST_SEED), "test split"),
        (lambda: Episodes(TASK).open("shoulder-mri", 0), "training task"),
        (lambda: Episodes(TASK, prompt="steps"), "gives the answer away"),
        (lambda: Episodes(TASK, reward="dense"), "reward"),
        (lambda: Episodes(TASK, after=0.5), "after"),
        (lambda: PortalEnvironment(Episodes(TASK, reward="milestones")), "only with PortalGRPOTrainer"),
    ],
)
def test_what_would_leak_or_be_ignored_is_refused(attempt, cause):
    with pytest.raises(PortalsimError, match=cause):
        attempt()


def test_a_rollout_is_graded_as_it_stands_after_its_last_turn_and_the_environment_shows_the_screen(sim):
    episodes = Episodes(TASK, reward="pass")
    episodes._simulator = sim
    rollout = Rollout(episodes, TASK, 0, Chat(), max_turns=2)
    for prompt_ids in ([1], [1, 2, 3]):
        assert rollout.is_playing
        rollout.play(Generation(prompt_ids, [], [2], 'Action: {"type": "wait"}'))
    rollout.settle()
    assert (rollout.is_playing, rollout.reward, len(rollout.segments)) == (False, 0, 1)

    environment = PortalEnvironment(episodes)
    text, first = environment.reset(TASK, 0, prompt=[])
    _, second = environment.use_computer({"type": "navigate", "url": "fax"})
    assert "Task: " in text["text"]
    assert first["image"].size == (1280, 800)
    assert first["image"].tobytes() != second["image"].tobytes()
    environment._episode._episode.fail("the browser crashed")
    assert environment.get_reward() is None
    episodes._close_start()


def test_a_segment_goes_on_only_while_tokens_and_images_are_unchanged():
    segment, second = Segment([1, 2]), Generation([1, 2, 3, 4, 5], ["a", "b"], [6], "", [-0.25])
    segment.extend(Generation([1, 2], ["a"], [3], "", [-0.5]), 0)
    assert not segment.leads_to(replace(second, prompt_ids=[1, 2, 9, 4, 5]))
    assert not segment.leads_to(replace(second, images=["b", "c"]))
    assert segment.leads_to(second)
    segment.extend(second, 1)
    assert (segment.completion_ids, segment.images) == ([3, 4, 5, 6], ["a", "b"])
    assert (segment.turns, segment.logprobs) == ([0, NOT_WRITTEN, NOT_WRITTEN, 1], [-0.5, 0, 0, -0.25])


def test_progress_that_is_undone_gives_no_advantage_and_undoing_it_is_penalised():
    def rollout(*to_earn, outage=None):
        return SimpleNamespace(replies=to_earn, outage=outage, still_to_earn=[*to_earn, 0, 0].__getitem__)

    group = [rollout(0, -0.5, 0), rollout(0, 0), rollout(9, 9, 9, 9, outage="crashed")]
    assert milestone_advantages(group) == [[0, -0.25, 0], [0, 0.25], []]


def sample(url, **fields):
    screen = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}
    messages = [screen, {"role": "assistant", "content": "Early."}, screen, {"role": "assistant", "content": "Last."}]
    return json.dumps({"task": TASK, "seed": 0, "messages": messages} | fields)


def test_a_sample_has_its_last_message_alone_as_the_completion(tmp_path):
    (tmp_path / "train.jsonl").write_text(sample("data:image/png;base64,YWJj"), "utf-8")
    [row] = read_samples(tmp_path / "train.jsonl")
    assert row["completion"] == [{"role": "assistant", "content": [{"type": "text", "text": "Last."}]}]
    assert [message["content"][0]["type"] for message in row["prompt"]] == ["image", "text", "image"]
    assert row["images"] == [{"path": None, "bytes": b"abc"}] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (sample("data:,", seed=FIRST_TEST_SEED), "test split"),
        (sample("data:,", task="shoulder-mri/any"), "test split"),
        (sample("data:,", tools=[]), "over FHIR"),
        (sample("no-such.png"), "no-such.png is missing"),
        ("[", "not a sample"),
    ],
    ids=["test seed", "test scenario", "fhir", "lost image", "not JSON"],
)
def test_a_sample_that_must_not_be_trained_on_is_refused_with_its_line(tmp_path, line, cause):
    (tmp_path / "train.jsonl").write_text(f"{sample('data:,')}\n{line}\n", "utf-8")
    with pytest.raises(PortalsimError, match=f"line 2: .*{cause}"):
        list(read_samples(tmp_path / "train.jsonl"))
