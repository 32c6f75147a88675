"""The history of a chat about an episode on the screen, in which actions are text in one of the conventions."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from ...conditions import Observe
from ...contract import Action, Observation
from . import prompts
from .chat_format import Format, Message
from .conventions import CONVENTIONS
from .conventions.base import Unreadable
from .history import History, ImagePart


@dataclass
class _Exchange:
    """One user message of the history, and the model's reply to it once there is one."""

    outcome: str
    """What came of the previous reply, in words."""
    tree: str | None
    images: list[bytes]
    reply: str | None = None

    @property
    def views(self) -> int:
        """How many screenshots the message has, or 1 if it has only a tree."""
        return len(self.images) or int(self.tree is not None)


class ScreenHistory(History):
    """Screens and replies in turn. Past `images` or `turns`, it is cut to half of that limit."""

    def __init__(self, options: Format, memory: bool, first: Observation) -> None:
        super().__init__(options, memory, first)
        options.check(first.observe)
        self._convention = options.on(first.screen)
        instructions = self._convention.instructions(cast(Observe, first.observe))
        self.system += f"\n\n{prompts.fit_actions(instructions, first)}"
        self._max_views, self._max_turns = options.images, options.turns
        self._history: list[_Exchange] = []
        self._opening = self.opening(first)
        self._fault: str | None = None

    def show(self, observation: Observation) -> None:
        zooms = [
            result.image for result in observation.results if result.image and result.image != observation.screenshot
        ]
        images = [*zooms, observation.screenshot][-self._max_views :] if observation.screenshot else []
        self._history.append(_Exchange(self._outcome(observation), observation.tree, images))
        self._cut(observation)

    def add_reply(self, reply: str, fault: str | None = None) -> None:
        # Some servers refuse a message with no content.
        self._history[-1].reply, self._fault = reply or "(nothing)", fault

    def read(self, reply: str) -> list[Action]:
        return self._convention.read(reply)[1]

    def write(self, prose: str, batch: Sequence[Action]) -> str:
        return self._convention.write(prose, batch)

    def add_rewritten(self, text: str, batch: Sequence[Action]) -> str:
        for kind in CONVENTIONS.values():
            with suppress(Unreadable):
                text, _ = kind(self._convention.grid).read(text)
        self.add_reply(reply := self.write(text, batch))
        return reply

    def shrink(self, observation: Observation) -> bool:
        views, turns = sum(each.views for each in self._history), len(self._history)
        self._max_views, self._max_turns = max(1, views // 2), max(1, turns // 2)
        del self._history[-1].images[: -self._max_views]
        self._cut(observation)
        return views > 1 or turns > 1

    def messages(self, image_part: ImagePart) -> list[Message]:
        messages: list[Message] = [{"role": "system", "content": self.system}]
        for each in self._history:
            lines = [self._opening if each is self._history[0] else "", each.outcome]
            if each.tree is not None:
                lines.append(f"The accessibility tree:\n{each.tree}")
            elif not each.images:
                lines.append("(This screen is no longer shown.)")
            text = "\n\n".join(filter(None, lines))
            parts: list[Message] = [{"type": "text", "text": text}] if text else []
            parts += map(image_part, each.images)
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
        grid, lines = self._convention.grid, []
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
