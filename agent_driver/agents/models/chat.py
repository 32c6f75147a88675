"""Building the messages of a chat with an open model. `compatible/` sends them, and `portalsim export` writes them."""

import base64
import re
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator

from portalsim.world.errors import PortalsimError, unknown_name_message

from ...conditions import Conditions
from ...contract import Observation
from . import base, prompts
from .conventions import CONVENTIONS
from .conventions.base import Convention, Coordinates, Grid, Size, resized

Message = dict[str, Any]


class Format(BaseModel):
    """The options that shape the messages."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    convention: str = "portalsim"
    coordinates: Coordinates | None = None
    patch: int = Field(default=28, ge=1)
    min_pixels: int = Field(default=78_400, ge=1)
    max_pixels: int = Field(default=12_845_056, ge=1)
    scroll_unit: int | None = Field(default=None, ge=1)
    images: int = Field(default=5, ge=1)
    turns: int = Field(default=40, ge=1)

    @field_validator("convention")
    @classmethod
    def _check_convention(cls, name: str) -> str:
        if name not in CONVENTIONS:
            raise ValueError(unknown_name_message("convention", name, CONVENTIONS))
        return name

    def on(self, screen: Size) -> Convention:
        """Return the convention, set up for a screen of this size."""
        kind = CONVENTIONS[self.convention]
        sizes = {
            "pixels": screen,
            "0-1000": (1000, 1000),
            "resized": resized(screen, self.patch, self.min_pixels, self.max_pixels),
        }
        return kind(Grid(screen, sizes[self.coordinates or kind.coordinates]), self.scroll_unit)


class Options(Format, base.Options):
    """The options of any model, and those that shape the messages."""


OptionsT = TypeVar("OptionsT", bound=Options)


def without_reasoning(reply: str) -> str:
    """Return a reply without its `<think>` reasoning, in which an action is only an idea.

    The opening tag may be missing, since a chat template may have written it.
    """
    _, closed, rest = reply.partition("</think>")
    return (rest if closed else reply.partition("<think>")[0]).strip()


@dataclass
class _Exchange:
    """One user message of the history, and the model's reply to it once there is one."""

    outcome: str
    """What came of the previous reply, in words."""
    tree: str | None
    images: list[str]
    reply: str | None = None

    @property
    def views(self) -> int:
        """How many screenshots the message has, or 1 if it has only a tree."""
        return len(self.images) or int(self.tree is not None)


class Chat(base.ModelAgent[OptionsT]):
    """An agent that keeps a chat's history. A subclass gets the replies.

    The history only grows, until it passes a limit and is cut to half of that. Between cuts, each request begins with
    the whole of the last, which is what a server's prefix cache needs.
    """

    options_model: ClassVar[type[base.Options]] = Options

    def __init__(self, model: str, options: OptionsT, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self.check(options, conditions)
        self._max_views, self._max_turns = options.images, options.turns
        self._history: list[_Exchange] = []
        self._system = self._opening = ""
        self._fault: str | None = None

    @classmethod
    def check(cls, options: Any, conditions: Conditions) -> None:
        """Refuse conditions that the convention cannot work under."""
        if conditions.has_tree and not CONVENTIONS[options.convention].has_elements:
            raise PortalsimError(
                f"the {options.convention} convention has no actions on elements, so it cannot observe "
                f"{conditions.observe!r}; use --option convention=portalsim, or observe screenshots alone"
            )

    def address(self, png: bytes) -> str:
        """Return the URL by which a message refers to a picture."""
        return f"data:image/png;base64,{base64.b64encode(png).decode()}"

    def show(self, observation: Observation) -> None:
        """Add an observation to the history, with what came of the last reply."""
        if not self._history:
            instructions = self.options.on(observation.screen).instructions(self.conditions.observe or "screenshot")
            instructions = prompts.fit_actions(instructions, observation)
            self._system, self._opening = f"{self.system(observation)}\n\n{instructions}", self.opening(observation)
        zooms = [
            result.image for result in observation.results if result.image and result.image != observation.screenshot
        ]
        images = [*zooms, observation.screenshot][-self._max_views :] if observation.screenshot else []
        self._history.append(_Exchange(self._outcome(observation), observation.tree, list(map(self.address, images))))
        self._cut(observation)

    def add_reply(self, reply: str, fault: str | None = None) -> None:
        """Add the model's reply to the history, and why it could not be used if it could not."""
        # Some servers refuse a message with no content.
        self._history[-1].reply, self._fault = without_reasoning(reply) or "(nothing)", fault

    def shrink(self, observation: Observation) -> bool:
        """Halve the history's limits for the rest of the episode. Return False if there was nothing left to drop."""
        views, turns = sum(each.views for each in self._history), len(self._history)
        self._max_views, self._max_turns = max(1, views // 2), max(1, turns // 2)
        del self._history[-1].images[: -self._max_views]
        self._cut(observation)
        return views > 1 or turns > 1

    def messages(self) -> list[Message]:
        """List the messages of the next request."""
        messages: list[Message] = [{"role": "system", "content": self._system}]
        for each in self._history:
            lines = [self._opening if each is self._history[0] else "", each.outcome]
            if each.tree is not None:
                lines.append(f"The accessibility tree:\n{each.tree}")
            elif not each.images:
                lines.append("(This screen is no longer shown.)")
            text = "\n\n".join(filter(None, lines))
            parts: list[Message] = [{"type": "text", "text": text}] if text else []
            parts += [{"type": "image_url", "image_url": {"url": url}} for url in each.images]
            messages.append({"role": "user", "content": parts})
            if each.reply is not None:
                messages.append({"role": "assistant", "content": each.reply})
        return messages

    def _cut(self, observation: Observation) -> None:
        """Drop the oldest turns, and the oldest views, if there are too many."""
        if len(self._history) > self._max_turns:
            del self._history[: -max(1, self._max_turns // 2)]
            self._opening = self.opening(observation)
        if sum(each.views for each in self._history) > self._max_views:
            room = self._max_views // 2 - self._history[-1].views
            for each in reversed(self._history[:-1]):
                room -= each.views
                if room < 0:
                    each.tree, each.images = None, []

    def _outcome(self, observation: Observation) -> str:
        if self._fault:
            return f"Error: {self._fault}. Nothing was done."
        grid, lines = self.options.on(observation.screen).grid, []
        for number, result in enumerate(observation.results, 1):
            if result.error and len(observation.results) > 1:
                lines.append(
                    f"Error in action {number} of {len(observation.results)}, where they stopped: {result.error}"
                )
            elif result.error:
                lines.append(f"Error: {result.error}")
            elif pointer := re.fullmatch(r"X=([\d.]+),Y=([\d.]+)", result.output or ""):
                lines.append("X={},Y={}".format(*grid.from_screen(float(pointer[1]), float(pointer[2]))))
            elif result.output:
                lines.append(result.output)
        return "\n".join(lines)
