"""The recipe of docs/training.md, run on the CPU with a tiny model that writes its own replies. `.ci/trl` runs it.

A random model earns 0 in every rollout, which leaves GRPO nothing to learn from. So the model is fine-tuned on one
reply, the click that saves an episode's work, until it often writes that. Its rollouts start just before that click.
It is too small to generalise, so it gets that reply twice: as exported, and in the empty chat that a rollout begins in.
"""

# pyright: reportMissingImports=false

import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file
from trl import SFTTrainer

from portalsim import Chat, Simulator

from support.training import ON_CPU, TASK, browsers, export, forward_passes, portalsim, run_script

CHAT = {"images": 2, "turns": 2}
EYE, HEAD = "model.visual.patch_embed.proj.weight", "lm_head.weight"
GRPO = ON_CPU | {"tasks": TASK, "task_seeds": 0, "after": -2, "max_turns": 2, "chat": json.dumps(CHAT)}


def changed(before, after):
    """Name the weights that differ between two saved models."""
    old, new = (load_file(folder / "model.safetensors") for folder in (before, after))
    assert old.keys() == new.keys()
    assert all(each.isfinite().all() for each in new.values())
    return {name for name in old if not torch.equal(old[name], new[name])}


def logged(trainer, name):
    return [line[name] for line in trainer.state.log_history if name in line]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipe")
    click = json.loads(export(folder, CHAT).read_text("utf-8").splitlines()[-2])
    chat = Chat(memory=True, **CHAT)
    with Simulator() as sim, sim.episode(TASK, after=-2) as episode:
        chat.show(episode.observe())
    chat.read(click["messages"][-1]["content"])
    samples = [click, click | {"messages": chat.messages()}]
    (folder / "ending.jsonl").write_text("".join(f"{json.dumps(sample)}\n" for sample in samples), "utf-8")
    run_script("tiny_model.py", folder / "train.jsonl", folder / "tiny")
    return folder


@pytest.fixture(scope="module")
def fine_tuned(folder):
    batches, compute_loss = [], SFTTrainer.compute_loss

    def watched(self, model, inputs, *more, **options):
        batches.append({name: inputs[name].clone() for name in ("input_ids", "labels")})
        return compute_loss(self, model, inputs, *more, **options)

    paths = {"model_name_or_path": folder / "tiny", "samples": folder / "ending.jsonl", "output_dir": folder / "sft"}
    options = {"max_steps": 70, "gradient_accumulation_steps": 1, "learning_rate": 0.01, "logging_steps": 10}
    with pytest.MonkeyPatch.context() as patch, forward_passes() as passes:
        patch.setattr(SFTTrainer, "compute_loss", watched)
        trainer = run_script("fine_tune.py", **ON_CPU | paths | options)["trainer"]
    return SimpleNamespace(trainer=trainer, batches=batches, passes=passes)


@pytest.fixture(scope="module")
def reinforced(folder, fine_tuned):
    paths = {"model_name_or_path": folder / "sft", "output_dir": folder / "grpo"}
    with forward_passes() as passes:
        trainer = run_script("grpo.py", **GRPO | paths, max_steps=3, learning_rate=1e-4)["trainer"]
    return SimpleNamespace(trainer=trainer, passes=passes)


def test_fine_tuning_sees_pixels_and_learns_from_the_last_reply_alone(folder, fine_tuned):
    samples = map(json.loads, (folder / "ending.jsonl").read_text("utf-8").splitlines())
    decode = fine_tuned.trainer.processing_class.decode
    targets = {decode(batch["labels"][batch["labels"] != -100]) for batch in fine_tuned.batches}
    assert targets == {f"{sample['messages'][-1]['content']}<|im_end|>\n" for sample in samples}
    assert len(fine_tuned.passes) == 70
    assert all(each["learns"] and each["pixel_values"].std() > 0 for each in fine_tuned.passes)
    losses = logged(fine_tuned.trainer, "loss")
    print("Fine-tuning's losses:", losses)
    assert losses[-1] < losses[0] / 10
    assert min(logged(fine_tuned.trainer, "grad_norm")) > 0
    assert {EYE, HEAD} <= changed(folder / "tiny", folder / "sft")


def test_grpo_sees_pixels_and_learns_from_the_grades_of_its_own_rollouts(folder, reinforced):
    trainer, passes = reinforced.trainer, reinforced.passes
    rates, norms = logged(trainer, "episodes/pass_rate"), logged(trainer, "grad_norm")
    print("GRPO's pass rates:", rates, "and gradient norms:", norms)
    assert logged(trainer, "reward") == rates
    assert [norm > 0 for norm in norms] == [0 < rate < 1 for rate in rates]
    assert len(norms) == 3
    assert any(norms)
    assert {each["learns"] for each in passes} == {True, False}
    for each in passes:  # `generate` runs the vision encoder first, and passes on its output.
        seen = each["pixel_values"] if each["learns"] else torch.cat(each["mm_encoder_outputs"]["image"].pooler_output)
        assert seen.std() > 0
    assert {EYE, HEAD} <= changed(folder / "sft", folder / "grpo")
    assert browsers() == []


def test_both_stages_run_with_lora_and_save_a_whole_model(folder, fine_tuned):
    lora = {"use_peft": True, "lora_target_modules": "all-linear", "max_steps": 2, "learning_rate": 1e-4}
    paths = {"model_name_or_path": folder / "sft", "output_dir": folder / "lora-sft"}
    run_script("fine_tune.py", **ON_CPU | lora | paths, samples=folder / "train.jsonl")
    paths = {"model_name_or_path": folder / "lora-sft", "output_dir": folder / "lora-grpo"}
    run_script("grpo.py", **GRPO | lora | paths | {"activation_checkpointing": True}, beta=0.01, reward="milestones")
    for before, after in (("sft", "lora-sft"), ("lora-sft", "lora-grpo")):
        merged = changed(folder / before, folder / after)
        assert merged
        assert not merged & {EYE, HEAD}  # LoRA leaves these alone.


def test_the_trained_model_is_served_and_graded_on_the_test_split(folder, reinforced):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [Path(sys.executable).with_name("transformers"), "serve", "grpo", "--host=127.0.0.1", f"--port={port}"]
    with subprocess.Popen(serve, cwd=folder) as server:
        try:
            wait_for(server, port)
            options = CHAT | {"base_url": f"http://127.0.0.1:{port}/v1", "max_tokens": 256}
            agent = ["--agent=compatible/grpo", *(f"--option={name}={value}" for name, value in options.items())]
            conditions = ["--split=test", "--memory", "--observe=screenshot", "--max-steps=2"]
            portalsim("run", "shoulder-mri", *agent, *conditions, "--workers=1", "--out", folder / "test")
        finally:
            server.terminate()
    results = list(map(json.loads, (folder / "test/results.jsonl").read_text("utf-8").splitlines()))
    assert {(each["status"], each["seed"], each["privileged"]) for each in results} == {("failed", 10**9, False)}
    assert all(each["tokens"]["output"] > 0 for each in results)


def wait_for(server, port):
    while server.poll() is None:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        time.sleep(0.5)
    pytest.fail("the model's server stopped")
