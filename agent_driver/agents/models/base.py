"""What every model adapter shares: its options, how a model itself fails, and the scratchpad."""

import math
import re
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from portalsim.world.errors import PortalsimError

from ...conditions import Conditions
from ...contract import Observation, Turn
from . import prompts
from .failures import Outage as Outage
from .failures import Rejected as Rejected

_NOTE = re.compile(r"<memory>(.*?)</memory>", re.S)
_MOST_NOTES = 8000
"""Characters. The oldest notes go first."""
_MOST_OUTPUT = 32_000
"""Tokens that a reply which was cut off may grow to."""


def longer(max_tokens: int) -> int:
    """Give the limit for asking again, after a reply was cut off."""
    return max(max_tokens, min(2 * max_tokens, _MOST_OUTPUT))


class GaveUp(PortalsimError):
    """The model refused, or sent nothing usable time after time. Its work is graded as it stands."""


class Unusable(PortalsimError):
    """A reply to a single question was cut off, empty or malformed. Asking again may help."""

    def __init__(self, cause: str, cut_off: bool = False) -> None:
        super().__init__(cause)
        self.cut_off = cut_off


class Options(BaseModel):
    """What `--option` sets. An adapter adds its own."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    base_url: str | None = None
    max_tokens: int = Field(default=8192, ge=1)
    retries: int = Field(default=8, ge=0)
    request_timeout: float = Field(default=300, gt=0)


@dataclass(frozen=True)
class Footprint:
    """What an adapter's requests hold, for an estimate of their tokens."""

    picture: int
    """Tokens of one screenshot."""
    preamble: int
    """Tokens that say how to act: the tools, or a convention."""
    most_views: float
    kept_views: int
    """Past `most_views` screenshots or trees, the history is cut to this many."""
    most_tokens: float = math.inf
    most_turns: float = math.inf
    keeps_replies: bool = False
    """Whether a cut of the views leaves the replies. If not, a new conversation begins."""


OptionsT = TypeVar("OptionsT", bound=Options)


class ModelAgent(ABC, Generic[OptionsT]):
    """One episode's conversation with a model."""

    takes: ClassVar[type[Options]] = Options
    for_answers: ClassVar[dict[str, str]] = {}
    """Defaults for `answer`, which any of the provider's models can take."""

    def __init__(self, model: str, options: OptionsT, conditions: Conditions) -> None:
        self.model, self.options, self.conditions = model, options, conditions
        self.used = Counter[str]()
        """Tokens of every reply since the last turn, a wasted reply's too. The keys, which do not overlap, are
        `input`, `cached`, `cache_write` and `output`."""
        self._notes: list[str] = []

    @classmethod
    def make(cls, model: str, options: Any, conditions: Conditions) -> "ModelAgent[Any]":
        return cls(model, options, conditions)

    @classmethod
    def check(cls, options: Any, conditions: Conditions) -> None:
        """Raise, before the run begins, if no episode could work."""
        return

    @classmethod
    def cautions(cls, options: Any, conditions: Conditions) -> list[str]:
        """What is likely to stop a run, to be said before it begins."""
        return []

    @classmethod
    def footprint(cls, options: Any, conditions: Conditions, screen: tuple[int, int]) -> Footprint:
        raise NotImplementedError

    @abstractmethod
    async def reply(self, seen: Observation) -> Turn:
        """Tell the model what came of its last actions, and get its next. Add each reply's tokens to `used`."""

    async def answer(self, instructions: str, question: str, max_tokens: int) -> str:
        """Ask one question, outside any episode and with no tools. Add the reply's tokens to `used`."""
        raise NotImplementedError

    @abstractmethod
    async def close(self) -> None:
        """Close the client."""

    async def act(self, observation: Observation) -> Turn:
        turn = await self.reply(observation)
        if self.conditions.memory:
            self._notes += [note.strip()[:_MOST_NOTES] for note in _NOTE.findall(turn.text) if note.strip()]
            while sum(map(len, self._notes)) > _MOST_NOTES:
                del self._notes[0]
        return replace(turn, tokens=self.take_used())

    def take_used(self) -> dict[str, int]:
        used, self.used = dict(+self.used), Counter()
        return used

    def system(self, seen: Observation) -> str:
        """The same throughout an episode, so that it can be cached."""
        return prompts.system(seen, self.conditions)

    def opening(self, seen: Observation) -> str:
        """The first user message. Ask again whenever old turns are dropped: it then carries the scratchpad."""
        return prompts.opening(seen, self._notes)
