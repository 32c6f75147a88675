"""The base class of a chat's history, which holds one day of one episode."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, cast

from ...conditions import Conditions, Observe
from ...contract import Action, Observation
from . import prompts
from .chat_format import Format, Message
from .scratchpad import Scratchpad

ImagePart = Callable[[bytes], dict[str, Any]]
"""A function that makes the part of a message which holds a picture."""


class History(ABC):
    """The turns that a model is shown. They are only added to, until they pass a limit and are cut.

    Between cuts, each request begins with the whole of the last, which is what a server's prefix cache needs. What is
    cut depends only on the observations and the replies, so a stored episode gives the same messages again.
    """

    def __init__(self, options: Format, memory: bool, first: Observation) -> None:
        self.options, self.scratchpad = options, Scratchpad()
        self.system = prompts.system(first, Conditions(observe=cast(Observe, first.observe), memory=memory))

    def opening(self, observation: Observation) -> str:
        """Write the first user message. It is written anew whenever turns are dropped, and carries the scratchpad."""
        return prompts.opening(observation, self.scratchpad.notes)

    @abstractmethod
    def show(self, observation: Observation) -> None:
        """Add an observation, with what came of the last reply."""

    @abstractmethod
    def add_reply(self, reply: str, fault: str | None = None) -> None:
        """Add a reply that has no reasoning, and why it could not be read if it could not."""

    @abstractmethod
    def messages(self, image_part: ImagePart) -> list[Message]:
        """List the messages, as new objects."""

    @abstractmethod
    def read(self, reply: str) -> list[Action]:
        """Return the actions of a reply that has no reasoning, or raise `Unreadable`."""

    @abstractmethod
    def write(self, prose: str, batch: Sequence[Action]) -> str:
        """Write the reply that asks for these actions, or raise `Unwritable`."""

    @abstractmethod
    def add_rewritten(self, text: str, batch: Sequence[Action]) -> str:
        """Add and return a reply for another agent's turn. Its words are kept, without any actions that they spell."""

    @abstractmethod
    def shrink(self, observation: Observation) -> bool:
        """Halve the limits from now on, and cut to them. Return False if there was nothing left to drop."""
