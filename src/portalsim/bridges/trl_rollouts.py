"""Rollouts for GRPO: episodes that a model plays through `Chat`, kept as the tokens that it read and wrote."""

import logging
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from portalsim import Chat
from portalsim.agent_driver.browser import BrowserError
from portalsim.agent_driver.contract import Result
from portalsim.simulator import Episode

from .trl_episodes import Episodes

NOT_WRITTEN = -1
"""What stands for the turn of a token that the model read and did not write."""
_PATIENCE = 5
"""How many unreadable replies in a row end a rollout, as they end an episode of `compatible/`."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Generation:
    """One request to the model, and its reply."""

    prompt_ids: list[int]
    images: list[str]
    """The prompt's images, as URLs. Decoded, those of a batch of long episodes would fill the memory."""
    reply_ids: list[int]
    text: str
    logprobs: list[float] | None = None
    candidates: list[list[int]] | None = None
    """For each token of the reply, those that it was sampled from. Only vLLM gives these, and `logprobs`."""


@dataclass
class Segment:
    """Consecutive turns whose requests each begin with the one before, so that one forward pass scores them all."""

    prompt_ids: list[int]
    images: list[str] = field(default_factory=list)
    completion_ids: list[int] = field(default_factory=list)
    turns: list[int] = field(default_factory=list)
    """For each token of the completion, the turn in which the model wrote it, from 0, or `NOT_WRITTEN`."""
    logprobs: list[float] = field(default_factory=list)
    candidates: list[list[int]] = field(default_factory=list)

    def leads_to(self, generation: Generation) -> bool:
        """Say whether a request begins with the very tokens and images of this segment."""
        ids = self.prompt_ids + self.completion_ids
        return generation.prompt_ids[: len(ids)] == ids and generation.images[: len(self.images)] == self.images

    def extend(self, generation: Generation, turn: int) -> None:
        """Add what is new in a request, and then its reply."""
        read, written = generation.prompt_ids[len(self.prompt_ids) + len(self.completion_ids) :], generation.reply_ids
        self.images = generation.images
        self.completion_ids += read + written
        self.turns += [NOT_WRITTEN] * len(read) + [turn] * len(written)
        self.logprobs += [0.0] * len(read) + (generation.logprobs or [0.0] * len(written))
        self.candidates += [[token] for token in read] + (generation.candidates or [[token] for token in written])


class Rollout:
    """One episode that a model plays. After an outage its `reward` is None, and it has no segment to train on."""

    def __init__(self, episodes: Episodes, task: str, seed: int, chat: Chat, max_turns: int | None = None) -> None:
        self.chat, self._episodes, self._max_turns = chat, episodes, max_turns
        self.segments: list[Segment] = []
        self.replies: list[str] = []
        self.reward: float | None = None
        self.passed = False
        self.outage: str | None = None
        self._earned_before: list[float] = []
        self._episode: Episode | None = None
        self._result: Result | None = None
        try:
            self._episode = episodes.open(task, seed)
        except BrowserError as error:
            self._discard(str(error))
        else:
            chat.show(self._episode.observe())

    @property
    def is_playing(self) -> bool:
        """Whether the model has another reply to give."""
        return self._episode is not None

    def play(self, generation: Generation) -> None:
        """Carry out the model's reply to `chat.messages()`, and show the chat what follows."""
        assert self._episode
        if not (self.segments and self.segments[-1].leads_to(generation)):
            self.segments.append(Segment(generation.prompt_ids))
        self.segments[-1].extend(generation, len(self.replies))
        self.replies.append(generation.text)
        if self._episodes.reward == "milestones":
            self._earned_before.append(self._episode.earned or 0.0)
        seen = self._episode.step(self.chat.read(generation.text))
        if seen.done or self.chat.unreadable >= _PATIENCE or len(self.replies) == self._max_turns:
            self._result = self._episode.finish()
            self.close()
        else:
            self.chat.show(seen)

    def settle(self) -> None:
        """Take the reward of a rollout that has been played to its end."""
        if self._result:
            self.reward, self.passed = self._episodes.settle(self._result), self._result.status == "passed"
            if self.reward is None:
                self._discard(self._result.error or "the episode has no grade")

    def still_to_earn(self, turn: int) -> float:
        """Sum the milestone rewards from a turn to the end."""
        return (self.reward or 0.0) - self._earned_before[turn] if turn < len(self._earned_before) else 0.0

    def _discard(self, cause: str) -> None:
        self.outage, self.segments = cause, []
        _log.warning("A rollout is left out of training: %s", cause)

    def close(self) -> None:
        """Release the episode's world and browser."""
        episode, self._episode = self._episode, None
        if episode:
            episode.close()


def milestone_advantages(group: Sequence[Rollout]) -> list[list[float]]:
    """List the advantage of each turn of each rollout: what it went on to earn, less the group's mean at that turn.

    Outages take no part. Nothing is divided by a standard deviation, which would make much of a small advance.
    """
    advantages: list[list[float]] = [[] for _ in group]
    graded = [(rollout, own) for rollout, own in zip(group, advantages, strict=True) if not rollout.outage]
    for turn in range(max((len(rollout.replies) for rollout, _ in graded), default=0)):
        returns = [rollout.still_to_earn(turn) for rollout, _ in graded]
        mean = statistics.mean(returns)
        for (rollout, own), earned in zip(graded, returns, strict=True):
            if turn < len(rollout.replies):
                own.append(earned - mean)
    return advantages
