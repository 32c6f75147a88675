"""TRL's GRPO trainer, changed so that the model plays whole episodes in the chat that `portalsim export` writes.

Neither of TRL's own hooks can do that. `environment_factory` keeps every screenshot, in a format of its own, and
`rollout_func` passes no image on to the loss. So this class overrides private methods of one release of TRL.
"""

import copy
import random
import re
import statistics
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from typing import Any

import torch
from accelerate.utils import gather_object
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, prepare_multimodal_messages
from trl.trainer.utils import split_tensor_dict

from portalsim import Chat
from portalsim.world.errors import PortalsimError

from .trl_episodes import Episodes
from .trl_messages import open_image, split_images
from .trl_rollouts import NOT_WRITTEN, Generation, Rollout, Segment, milestone_advantages

Batch = dict[str, Any]
_LOSSES_OVER_TOKENS = ("dapo", "cispo", "vespo")
"""TRL's losses that average over all tokens of a batch, and so do not depend on how it is split into sequences."""
_SET_HERE = ("reward_funcs", "train_dataset", "eval_dataset", "tools", "rollout_func", "environment_factory")


class PortalGRPOTrainer(GRPOTrainer):  # type: ignore[misc]
    """GRPO on episodes, as docs/training.md describes. A row of TRL's batch is one episode, of many turns.

    `chat` holds the options of `Chat`, which must be those of the export. `max_turns` stops a rollout after that many
    replies. Other keywords, such as `peft_config`, go to `GRPOTrainer`.
    """

    _metrics: Any

    def __init__(
        self,
        model: Any,
        episodes: Episodes,
        args: GRPOConfig,
        *,
        chat: Mapping[str, Any] | None = None,
        max_turns: int | None = None,
        **trainer_options: Any,
    ) -> None:
        _check_config(args)
        for name in trainer_options.keys() & set(_SET_HERE):
            raise PortalsimError(f"PortalGRPOTrainer takes no `{name}`: its tasks and rewards come from `episodes`")
        if max_turns is not None and (type(max_turns) is not int or max_turns < 1):
            raise PortalsimError(f"max_turns is a whole number, 1 or more, and {max_turns!r} is not")
        self._episodes, self._max_turns = episodes, max_turns
        self._empty_chat = Chat(**{"memory": True, **(chat or {})})
        self._rollouts: list[Rollout] = []
        self._segment_number = 0

        def portalsim(**_: object) -> list[float | None]:
            return [rollout.reward for rollout in self._rollouts]

        # The rows only count groups. Each group's task is drawn when it is played, after the last step's results.
        groups = args.generation_batch_size // args.num_generations * args.gradient_accumulation_steps
        rows = [{"prompt": [{"role": "user", "content": ""}]}] * groups
        super().__init__(model, portalsim, args, Dataset.from_list(rows), **trainer_options)
        if not self._is_vlm:
            raise PortalsimError("the model must take images, and its `processing_class` must be a processor")
        if self.is_deepspeed_enabled or self.is_fsdp_enabled or self.accelerator.parallelism_config:
            raise PortalsimError("PortalGRPOTrainer needs a whole model in each process: one process, or DDP")
        special = [token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special]
        self._special_token_start = re.compile(f"(?={'|'.join(map(re.escape, special))}).")

    def _generate_and_score_completions(self, inputs: list[Batch]) -> Batch:
        """Play an episode for each row, and return a batch whose `segments` hold the loss's inputs for each."""
        self._rollouts = rollouts = self._play(len(inputs))
        self._log_rollouts(rollouts)
        depth = max(gather_object([len(rollout.segments) for rollout in rollouts]))
        rows: list[list[Batch]] = [[] for _ in rollouts]
        tokens, metrics = 0, None
        # TRL scores one sequence for each row, so it gets every episode's first segment, then every second, and so on.
        for self._segment_number in range(depth):
            batch = super()._generate_and_score_completions(inputs)
            tokens, metrics = tokens + batch["num_items_in_batch"], metrics or copy.deepcopy(self._metrics)
            for row, segment, own in zip(rows, self._segments(), split_tensor_dict(batch, len(rows)), strict=True):
                row.append(own | {"images": segment.images, "turns": segment.turns})
        self._metrics = metrics  # Each call logged the same rewards.
        if self._episodes.reward == "milestones":
            self._set_milestone_advantages(rows)
        return {name: batch[name] for name in ("completion_ids", "completion_mask")} | {
            "segments": rows,
            "num_items_in_batch": tokens,
        }

    def _play(self, count: int) -> list[Rollout]:
        """Play `count` episodes side by side, in groups that share a task and a seed."""
        rng = random.Random(f"{self.args.seed}/{self.accelerator.process_index}/{self._step}")
        rollouts = []
        with ExitStack() as stack:
            for _ in range(count // self.num_generations):
                task, seed = self._episodes.draw(rng)
                for _ in range(self.num_generations):
                    rollouts.append(Rollout(self._episodes, task, seed, self._empty_chat.copy(), self._max_turns))
                    stack.callback(rollouts[-1].close)
            threads = stack.enter_context(ThreadPoolExecutor(count, "portalsim-rollout"))
            # The processes keep in step, since a vLLM server takes the prompts of all of them together.
            while any(gather_object([rollout.is_playing for rollout in rollouts])):
                playing = [rollout for rollout in rollouts if rollout.is_playing]
                if playing or self.use_vllm:
                    list(threads.map(Rollout.play, playing, self._ask([rollout.chat for rollout in playing])))
        if self.use_vllm:
            self.vllm_generation.sleep()
        for rollout in rollouts:
            rollout.settle()
        if all(outages := gather_object([rollout.outage for rollout in rollouts])):
            raise PortalsimError(f"every episode of a batch ended in an outage: {outages[0]}")
        return rollouts

    def _ask(self, chats: Sequence[Chat]) -> list[Generation]:
        """Get the model's next reply in each chat."""
        prompts, urls = [], []
        for messages, own_urls in (split_images(chat.messages()) for chat in chats):
            for part in (part for message in messages for part in message["content"] if "text" in part):
                # A reply may spell out a token such as the image's, which must not be read back as that token.
                part["text"] = self._special_token_start.sub(r"\g<0> ", part["text"])
            prompts.append(prepare_multimodal_messages(messages, list(map(open_image, own_urls))))
            urls.append(own_urls)
        prompt_ids, images = self._tokenize_prompts(prompts) if prompts else ([], None)
        reply_ids, logprobs, candidates = self._generate_single_turn(prompt_ids, images, 1)
        return [
            Generation(
                prompt_ids[index],
                urls[index],
                ids,
                self._tokenizer.decode(ids, skip_special_tokens=True),
                logprobs and logprobs[index],
                candidates and candidates[index],
            )
            for index, ids in enumerate(reply_ids)
        ]

    def _segments(self) -> list[Segment]:
        """List the segment of each rollout that is being scored. One that has no more gets a filler, with no loss."""
        end, number = self._tokenizer.eos_token_id, self._segment_number
        filler = Segment([end], [], [end], [NOT_WRITTEN], [0.0], [[end]])
        return [each.segments[number] if number < len(each.segments) else filler for each in self._rollouts]

    def _generate(self, prompts: list[Any]) -> tuple[Any, ...]:
        """Return what was played, in the form in which TRL's own method returns what it generates."""
        segments, has_candidates = self._segments(), self.use_vllm and self.vllm_generation.return_sampling_mask
        return (
            [segment.prompt_ids for segment in segments],
            [segment.completion_ids for segment in segments],
            [[int(turn != NOT_WRITTEN) for turn in segment.turns] for segment in segments],
            [[{"role": "assistant", "content": reply} for reply in rollout.replies] for rollout in self._rollouts],
            [segment.logprobs for segment in segments] if self.use_vllm else None,
            [segment.candidates for segment in segments] if has_candidates else None,
            {},
            [list(map(open_image, segment.images)) for segment in segments],
        )

    def _set_milestone_advantages(self, rows: list[list[Batch]]) -> None:
        """Give each token the advantage of its turn, in place of that of its episode."""
        for first in range(0, len(rows), self.num_generations):
            group = slice(first, first + self.num_generations)
            advantages = milestone_advantages(self._rollouts[group])
            for row, by_turn in zip(rows[group], advantages, strict=True):
                for segment in row:
                    values = [0.0 if turn == NOT_WRITTEN else by_turn[turn] for turn in segment["turns"]]
                    padding = [0.0] * (segment["completion_ids"].size(1) - len(values))
                    segment["advantages"] = segment["advantages"].new_tensor([values + padding])

    def _log_rollouts(self, rollouts: Sequence[Rollout]) -> None:
        own = [(bool(each.outage), each.passed, len(each.replies)) for each in rollouts]
        every = gather_object(own)
        graded, metrics = [each for each in every if not each[0]], self._metrics["train"]
        metrics["episodes/outage_rate"].append(1 - len(graded) / len(every))
        metrics["episodes/pass_rate"].append(statistics.fmean(passed for _, passed, _ in graded))
        metrics["episodes/turns"].append(statistics.fmean(turns for _, _, turns in graded))

    def compute_loss(
        self, model: Any, inputs: Batch, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """Add up TRL's loss over the segments of some episodes, each weighted by its share of the batch's tokens.

        All but the last are backpropagated here, one at a time, so that memory does not grow with an episode's length.
        """
        counted = [(_count_loss_tokens(segment), segment) for row in inputs["segments"] for segment in row]
        counted.sort(key=lambda pair: not pair[0])
        # Every process must make the same number of passes, so some may go on to their fillers.
        passes = max(1, *gather_object([sum(count > 0 for count, _ in counted)]))
        shares = self.accelerator.num_processes * self.args.steps_per_generation
        earlier = 0.0
        for number, (count, segment) in enumerate(counted[:passes], 1):
            own = {"images": [list(map(open_image, segment["images"]))]}
            own["num_items_in_batch"] = torch.full_like(inputs["num_items_in_batch"], count * shares)
            with nullcontext() if number == passes else self.accelerator.no_sync(model):
                loss = super().compute_loss(model, segment | own, return_outputs)
                loss = loss * count * shares / inputs["num_items_in_batch"].clamp(min=1)
                if number < passes:
                    self.accelerator.backward(loss)
                    earlier += loss.detach()
        return loss + earlier


def _count_loss_tokens(segment: Batch) -> int:
    return int((segment["completion_mask"] * segment["tool_mask"]).sum())


def _check_config(args: GRPOConfig) -> None:
    """Refuse settings under which training would not be what they ask for."""
    if args.max_steps <= 0:
        raise PortalsimError(
            "set `max_steps` in the GRPOConfig: episodes are drawn without end, so there are no epochs"
        )
    if args.loss_type not in _LOSSES_OVER_TOKENS:
        raise PortalsimError(
            f"loss_type {args.loss_type!r} takes an episode for one sequence; use {', '.join(_LOSSES_OVER_TOKENS)}"
        )
    if (own := args.per_device_train_batch_size * args.steps_per_generation) % args.num_generations:
        raise PortalsimError(
            f"each process plays whole groups, so per_device_train_batch_size times steps_per_generation ({own}) "
            f"must be a multiple of num_generations ({args.num_generations})"
        )
