"""What every model adapter shares: its options, how a model itself fails, and the scratchpad."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from portalsim.world.errors import PortalsimError

from ...conditions import Conditions
from ...contract import Observation, Turn
from . import prompts
from .scratchpad import Scratchpad

_MAX_OUTPUT_TOKENS = 32_000
"""The most that `max_tokens` is raised to after replies are cut off."""


def raised_max_tokens(max_tokens: int) -> int:
    """Return a higher `max_tokens` for asking again, after a reply was cut off."""
    return max(max_tokens, min(2 * max_tokens, _MAX_OUTPUT_TOKENS))


class GaveUp(PortalsimError):
    """The model refused, or sent nothing usable several times in a row. Its work is graded as it stands."""


class Unusable(PortalsimError):
    """A reply to a single question was cut off, empty or malformed. Asking again may help."""

    def __init__(self, cause: str, cut_off: bool = False) -> None:
        super().__init__(cause)
        self.cut_off = cut_off


class Options(BaseModel):
    """What `--option` sets for any model. An adapter adds its own options."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    base_url: str | None = None
    max_tokens: int = Field(default=8192, ge=1)
    retries: int = Field(default=8, ge=0)
    request_timeout: float = Field(default=300, gt=0)


@dataclass(frozen=True)
class Footprint:
    """The sizes of an adapter's requests, for an estimate of their tokens. A view is a screenshot or a tree."""

    picture: int
    """The tokens of one screenshot."""
    preamble: int
    """The tokens that say how to act: the tools, or a convention."""
    max_views: float
    kept_views: int
    """How many views the history is cut to, once it has more than `max_views`."""
    most_tokens: float = math.inf
    max_turns: float = math.inf
    keeps_replies: bool = False
    """Whether cutting the views leaves the replies. If not, a new conversation begins."""


OptionsT = TypeVar("OptionsT", bound=Options)


class ModelAgent(ABC, Generic[OptionsT]):
    """The base class of adapters: an agent that holds one episode's conversation with a model."""

    options_model: ClassVar[type[Options]] = Options
    """The model of the adapter's options."""
    judge_defaults: ClassVar[dict[str, str]] = {}
    """Default options for a judge's questions, which any of the provider's models can take."""

    def __init__(self, model: str, options: OptionsT, conditions: Conditions) -> None:
        self.model, self.options, self.conditions = model, options, conditions
        self.used = Counter[str]()
        """The tokens of every reply since the last turn, usable or not. The keys, which do not overlap, are `input`,
        `cached`, `cache_write` and `output`."""
        self._scratchpad = Scratchpad()

    @classmethod
    def check(cls, options: Any, conditions: Conditions) -> None:
        """Raise, before the run begins, if no episode could work."""
        return

    @classmethod
    def cautions(cls, options: Any, conditions: Conditions) -> list[str]:
        """List warnings about what is likely to stop a run, to be shown before it begins."""
        return []

    @classmethod
    def footprint(cls, options: Any, conditions: Conditions, screen: tuple[int, int]) -> Footprint:
        """Return the sizes of the requests that the adapter would make."""
        raise NotImplementedError

    @abstractmethod
    async def reply(self, observation: Observation) -> Turn:
        """Tell the model what came of its last actions, and get its next. Add each reply's tokens to `used`."""

    async def answer(self, instructions: str, question: str, max_tokens: int) -> str:
        """Ask one question, outside any episode and with no tools. Add the reply's tokens to `used`."""
        raise NotImplementedError

    @abstractmethod
    async def close(self) -> None:
        """Close the client."""

    async def act(self, observation: Observation) -> Turn:
        """Get the model's next turn with its tokens, and add any notes in it to the scratchpad."""
        turn = await self.reply(observation)
        if self.conditions.memory:
            self._scratchpad.add(turn.text)
        return replace(turn, tokens=self.take_used())

    def take_used(self) -> dict[str, int]:
        """Return the tokens used since the last turn, and start counting afresh."""
        used, self.used = dict(+self.used), Counter()
        return used

    def system(self, observation: Observation) -> str:
        """Return the system prompt, which is the same throughout an episode so that it can be cached."""
        return prompts.system(observation, self.conditions)

    def opening(self, observation: Observation) -> str:
        """Return the first user message. Call this again whenever old turns are dropped: it carries the scratchpad."""
        return prompts.opening(observation, self._scratchpad.notes)
