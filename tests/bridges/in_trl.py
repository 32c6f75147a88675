"""The TRL bridge, with TRL itself and a tiny model. `.ci/trl` runs these tests in an environment of their own.

Here the model's replies are scripted, so that each episode's grade is known. In `in_trl_recipe.py` it writes its own.
"""

# pyright: reportMissingImports=false

import json
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import torch
from transformers import AutoModelForImageTextToText, AutoProcessor
from trl import GRPOTrainer
from trl.trainer.sft_trainer import DataCollatorForVisionLanguageModeling

from portalsim import LevelSampler, PortalsimError
from portalsim.agent_driver.browser import BrowserError
from portalsim.agent_driver.screen_episode import ScreenEpisode
from portalsim.bridges.trl import Episodes, PortalEnvironment, PortalGRPOTrainer, load_samples, task_rows

from support import ROOT
from support.training import TASK, Gradients, browsers, config, export, forward_passes, run_script, script_replies

CHAT = {"images": 3, "turns": 12}
DONE, WAIT = 'Action: {"type": "done"}', 'Action: {"type": "wait"}'
HANDBOOK = 'Action: {"type": "navigate", "url": "ehr/handbook"}'


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """The reference's samples, its replies, the one that finishes the work, and a tiny model's folder."""
    folder = tmp_path_factory.mktemp("taught")
    path = export(folder, CHAT)
    run_script("tiny_model.py", path, folder / "tiny")
    replies = [json.loads(line)["messages"][-1]["content"] for line in path.read_text("utf-8").splitlines()]
    return SimpleNamespace(path=path, replies=replies, submit=replies[-2], model=str(folder / "tiny"))


def train(taught, folder, episodes, scripts, max_turns=None, **options):
    """Train for a step on scripted rollouts, and return the trainer, its log, its gradients and its requests."""
    gradients = Gradients()
    with episodes:
        trainer = PortalGRPOTrainer(
            taught.model, episodes, config(folder, **options), chat=CHAT, max_turns=max_turns, callbacks=[gradients]
        )
        requests = script_replies(trainer, scripts)
        trainer.train()
    assert browsers() == []
    return SimpleNamespace(trainer=trainer, log=trainer.state.log_history[0], grads=gradients.by_name, asked=requests)


def policy_gradient(taught, requests, advantages):
    """Work out the gradient of GRPO's loss without TRL, from one plain forward pass for each turn."""
    model = AutoModelForImageTextToText.from_pretrained(taught.model)
    processor = AutoProcessor.from_pretrained(taught.model)
    tokens = sum(len(each.reply_ids) for turns in requests for each in turns)
    for turns, by_turn in zip(requests, advantages, strict=True):
        for each, advantage in zip(turns, by_turn, strict=True):
            ids, count = torch.tensor([each.prompt_ids + each.reply_ids]), len(each.reply_ids)
            pixels = processor.image_processor(each.images, return_tensors="pt")
            logits = model(input_ids=ids, mm_token_type_ids=(ids == processor.image_token_id).long(), **pixels).logits
            surprise = torch.nn.functional.cross_entropy(logits[0, -count - 1 : -1], ids[0, -count:], reduction="sum")
            (advantage * surprise / tokens).backward()
    return {name: each.grad for name, each in model.named_parameters()}


def assert_same_gradients(found, expected):
    assert found["model.visual.patch_embed.proj.weight"].abs().sum() > 0
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-6)


def test_grpo_gives_the_model_the_very_tokens_and_pixels_that_fine_tuning_does(taught, tmp_path):
    with forward_passes() as passes:
        run = train(taught, tmp_path, Episodes(TASK, seeds=[0]), [taught.replies, [DONE]])
    processor, samples = run.trainer.processing_class, load_samples(taught.path)
    collate = DataCollatorForVisionLanguageModeling(processor, completion_only_loss=True)
    for sample, request in zip(samples, run.asked[0], strict=True):
        batch = collate([sample])
        assert batch["input_ids"][batch["labels"] == -100].tolist() == request.prompt_ids
        assert batch["labels"][batch["labels"] != -100].tolist()[:-1] == request.reply_ids  # Then comes a line break.
        assert torch.equal(
            batch["pixel_values"], processor.image_processor(request.images, return_tensors="pt").pixel_values
        )
    assert max(len(request.images) for request in run.asked[0]) == CHAT["images"]
    assert [rollout.reward for rollout in run.trainer._rollouts] == [1, 0]
    assert (run.log["reward"], run.log["episodes/pass_rate"]) == (0.5, 0.5)
    assert 2 < len(passes) < len(samples)
    assert all(each["learns"] and each["pixel_values"].std() > 0 for each in passes)
    first = processor.decode(run.asked[0][0].prompt_ids)
    assert not any(name in first for name in TASK.split("/"))


@pytest.mark.parametrize(
    "options", [{}, {"per_device_train_batch_size": 2, "gradient_accumulation_steps": 1, "beta": 0.1}]
)
def test_the_gradient_is_that_of_every_reply_in_its_own_context(taught, tmp_path, options):
    scripts = [[WAIT, "No action.", taught.submit, HANDBOOK, WAIT, DONE], [HANDBOOK, DONE]]
    run = train(taught, tmp_path, Episodes(TASK, seeds=[0], after=-2), scripts, scale_rewards="none", **options)
    assert [len(rollout.segments) for rollout in run.trainer._rollouts] == [2, 1]
    assert_same_gradients(run.grads, policy_gradient(taught, run.asked, [[0.5] * 6, [-0.5] * 2]))


def test_with_milestones_a_turn_is_credited_only_with_what_follows_it(taught, tmp_path):
    scripts = [[WAIT, taught.submit, HANDBOOK, DONE], [WAIT, WAIT, DONE]]
    episodes = Episodes(TASK, seeds=[0], after=-2, reward="milestones")
    run = train(taught, tmp_path, episodes, scripts)
    assert_same_gradients(run.grads, policy_gradient(taught, run.asked, [[0.5, 0.5, 0, 0], [-0.5, -0.5, 0]]))


def test_two_processes_with_episodes_of_different_lengths_get_the_gradient_of_one(taught, tmp_path):
    scripts = [[WAIT, WAIT, taught.submit, HANDBOOK, WAIT, DONE], [DONE], [DONE], [taught.submit, DONE]]
    given = {"model": taught.model, "chat": CHAT, "scripts": scripts, "folder": str(tmp_path)}
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    worker = ["--local-addr=127.0.0.1", "-m", "support.training_process", json.dumps(given)]
    subprocess.run([sys.executable, *launch, *worker], cwd=ROOT / "tests", check=True, timeout=600)
    alone = train(taught, tmp_path, Episodes(TASK, seeds=[0], after=-2), scripts, gradient_accumulation_steps=4)
    assert_same_gradients(torch.load(tmp_path / "gradients.pt"), alone.grads)


@contextmanager
def crashing_on(kind):
    """Make the browser fail at every action of one type."""
    perform = ScreenEpisode._perform

    async def crash(self, action):
        if action.type == kind:
            raise BrowserError("the browser crashed")
        return await perform(self, action)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ScreenEpisode, "_perform", crash)
        yield


def test_an_outage_is_no_reward_and_no_part_of_the_baseline(taught, tmp_path):
    scripts, three = [[taught.submit, DONE], [WAIT, 'Action: {"type": "forward"}'], [DONE]], {"num_generations": 3}
    with crashing_on("forward"):
        episodes = Episodes(TASK, seeds=[0], after=-2)
        run = train(taught, tmp_path, episodes, scripts, scale_rewards="none", gradient_accumulation_steps=3, **three)
    assert (run.log["reward"], run.log["episodes/outage_rate"]) == (0.5, pytest.approx(1 / 3))
    assert_same_gradients(run.grads, policy_gradient(taught, run.asked[::2], [[0.5, 0.5], [-0.5]]))


def test_training_stops_and_closes_its_browsers_if_every_episode_is_an_outage(taught, tmp_path):
    with crashing_on("wait"), pytest.raises(PortalsimError, match=r"every episode .* outage: .*crashed"):
        train(taught, tmp_path, Episodes(TASK), [[WAIT], [WAIT]])
    assert browsers() == []


def test_a_reply_that_spells_a_special_token_stays_text(taught, tmp_path):
    spelled = [r'Action: {"type": "\u003c|image_pad|>"}'] * 5  # The error quotes the type, decoded.
    run = train(taught, tmp_path, Episodes(TASK), [spelled, [WAIT] * 9], max_turns=7)
    assert [len(turns) for turns in run.asked] == [5, 7]
    assert "< |image_pad|>" in run.trainer.processing_class.decode(run.asked[0][1].prompt_ids)


def test_a_group_shares_its_start_and_levels_follow_the_results(taught, tmp_path):
    episodes = Episodes(sampler=LevelSampler("generated-dme"))
    run = train(taught, tmp_path, episodes, [[DONE]] * 4, gradient_accumulation_steps=4)
    starts = [(turns[0].prompt_ids, turns[0].images[0].tobytes()) for turns in run.asked]
    assert starts[0] == starts[1] != starts[2] == starts[3]
    assert episodes.sampler.summary()["generated-dme/level-1"]["outcomes"] == 4


@pytest.mark.parametrize(
    ("options", "keywords", "cause"),
    [
        ({"max_steps": -1}, {}, "max_steps"),
        ({"loss_type": "grpo"}, {}, "loss_type 'grpo'"),
        ({}, {"reward_funcs": len}, "no `reward_funcs`"),
        ({}, {"max_turns": 0}, "max_turns"),
        ({}, {"chat": {"imags": 2}}, "imags"),
    ],
)
def test_bad_settings_are_refused_before_a_model_is_loaded(tmp_path, options, keywords, cause):
    with pytest.raises(PortalsimError, match=cause):
        PortalGRPOTrainer("no-such-model", Episodes(TASK), config(tmp_path, **options), **keywords)


def test_samples_are_read_afresh_when_their_file_changes(taught, tmp_path):
    lines, path = taught.path.read_text("utf-8").splitlines(keepends=True), tmp_path / "train.jsonl"
    for count in (1, 2):
        path.write_text("".join(lines[:count]), "utf-8")
        assert len(load_samples(path)) == count
    path.write_text(f"{lines[0]}{{}}\n", "utf-8")
    with pytest.raises(PortalsimError, match="line 2: this is not a sample"):
        load_samples(path)
    with pytest.raises(PortalsimError, match="has no samples"):
        load_samples(tmp_path / "absent.jsonl")


def test_the_environment_passes_screenshots_through_the_stock_trainer(taught, tmp_path):
    def call(action):
        return f"<tool_call>\n{json.dumps({'name': 'use_computer', 'arguments': {'action': action}})}\n</tool_call>"

    gradients, submit = Gradients(), json.loads(taught.submit.rpartition("Action:")[2])
    args = config(tmp_path, num_generations=3, gradient_accumulation_steps=3, max_completion_length=4000)
    with crashing_on("forward"), Episodes(TASK, seeds=[0], after=-2) as episodes, forward_passes() as passes:
        trainer = GRPOTrainer(
            taught.model,
            args=args,
            train_dataset=task_rows(episodes, 1),
            environment_factory=lambda: PortalEnvironment(episodes),
            callbacks=[gradients],
        )
        scripts = [[call({"type": "wait"}), call(submit), "Sent."], [call({"type": "forward"}), "Oh."], ["No."]]
        requests = script_replies(trainer, scripts)
        trainer.train()
    assert [len(each.images) for each in requests[0]] == [1, 2, 3]
    assert requests[0][1].images[-1].tobytes() != requests[0][2].images[-1].tobytes()
    assert sorted(len(each["image_grid_thw"]) for each in passes) == [1, 1, 3]
    assert list(trainer._logs["rewards"]["PortalEnvironment"]) == pytest.approx([1, torch.nan, 0], nan_ok=True)
    assert gradients.by_name["model.visual.patch_embed.proj.weight"].abs().sum() > 0
    assert [tool.__name__ for tool in trainer.tools] == ["use_computer"]
    assert not any(name in trainer.processing_class.decode(requests[0][2].prompt_ids) for name in TASK.split("/"))
    assert browsers() == []
