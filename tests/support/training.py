"""Helpers of the tests that need TRL: running the recipe's scripts, and watching what a model is given."""

# pyright: reportMissingImports=false

import runpy
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import pytest
import torch
from transformers import Qwen3VLModel, TrainerCallback
from trl import GRPOConfig

from . import ROOT

TASK = "dme-cgm-order/unsigned"
SCRIPTS = ROOT / "examples/training"
ON_CPU = {
    "use_cpu": True,
    "bf16": False,
    "activation_checkpointing": False,
    "disable_tqdm": True,
    "save_strategy": "no",
}


def portalsim(*arguments):
    subprocess.run([sys.executable, "-P", "-m", "portalsim", *map(str, arguments)], check=True)


def export(folder, chat):
    """Run the reference on the task, and return the path of its samples."""
    portalsim("run", TASK, "--split", "train", "--observe", "screenshot", "--out", folder / "run")
    options = [f"--option={name}={value}" for name, value in chat.items()]
    portalsim("export", folder / "run", "--out", folder / "train.jsonl", *options)
    return folder / "train.jsonl"


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", str(value))]


def run_script(name, *arguments, **options):
    """Run one of the recipe's scripts in this process, and return its variables."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SCRIPTS)
        patch.setattr(sys, "argv", [name, *map(str, arguments), *flags(options)])
        return runpy.run_path(str(SCRIPTS / name), run_name="__main__")


@contextmanager
def forward_passes():
    """Collect the inputs of each pass through the model that reads a prompt, with whether it computes gradients."""
    passes, forward = [], Qwen3VLModel.forward

    def watched(self, **inputs):
        if inputs["input_ids"].size(1) > 1:
            passes.append(inputs | {"learns": torch.is_grad_enabled()})
        return forward(self, **inputs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Qwen3VLModel, "forward", watched)
        yield passes


def config(folder, **options):
    usual = {"max_steps": 1, "num_generations": 2, "per_device_train_batch_size": 1, "gradient_accumulation_steps": 2}
    return GRPOConfig(str(folder), **ON_CPU | usual | {"logging_steps": 1, "max_grad_norm": 0} | options)


class Gradients(TrainerCallback):
    def on_pre_optimizer_step(self, args, state, control, model, **_):
        self.by_name = {name: each.grad.clone() for name, each in model.named_parameters() if each.grad is not None}


def script_replies(trainer, scripts):
    """Have each rollout give the replies of its script, in place of sampled ones. Return each one's requests."""
    tokenizer, requests = trainer.processing_class.tokenizer, [[] for _ in scripts]

    def generate(prompt_ids, images, num_generations):
        playing = [index for index, script in enumerate(scripts) if len(requests[index]) < len(script)]
        replies = []
        for index, ids, own_images in zip(playing, prompt_ids, images, strict=True):
            replies.append([*tokenizer.encode(scripts[index][len(requests[index])]), tokenizer.eos_token_id])
            requests[index].append(SimpleNamespace(prompt_ids=ids, images=own_images, reply_ids=replies[-1]))
        return replies, None, None

    trainer._generate_single_turn = generate
    return requests


def browsers():
    """List the browsers, and Playwright's drivers, that this process has started and not stopped."""
    names = [child.name() for child in psutil.Process().children(recursive=True) if child.status() != "zombie"]
    return [name for name in names if "python" not in name]
