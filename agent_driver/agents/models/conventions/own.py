"""portalsim's own convention: the contract's actions, as JSON."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from portalsim.fixtures.content import data
from portalsim.world.errors import unknown

from ....actions import KINDS
from ....conditions import Observe
from ....contract import Action
from .base import Convention, Unreadable, decode, number

_FORM = """Reply with a sentence or two of thought, then a line that begins with "Action:" and holds one JSON object, \
or a list of them to run in order. These are the actions:"""
_POINTER = """{"type": "click", "x": 10, "y": 20} may add "button": "right", "count": 2 or "modifiers": ["shift"]
{"type": "move", "x": 10, "y": 20} moves the pointer; mouse_down and mouse_up have the same form
{"type": "drag", "path": [[10, 20], [30, 40]]}
{"type": "zoom", "region": [10, 20, 300, 200]} magnifies left, top, right, bottom; points still mean the whole screen
{"type": "scroll", "x": 10, "y": 20, "dy": 400} scrolls down by pixels, or up if negative; "dx" goes right"""
_ELEMENTS = """{"type": "click", "element": 12} clicks the element with that number in the latest tree
{"type": "type", "element": 12, "text": "words", "clear": true} fills a field
{"type": "select", "element": 12, "option": "its text"} chooses from a list"""
_SCROLL = '{"type": "scroll", "dy": 400} scrolls down by pixels, or up if negative'
_REST = """{"type": "type", "text": "words"} types where the focus is; may add "clear": true and "enter": true
{"type": "key", "keys": "ctrl+a"} may add "repeat": 3; key_down and key_up hold and release keys
{"type": "navigate", "url": "ehr"} opens a tab: ehr, PAYERS, fax or downloads
{"type": "back"}, {"type": "forward"} and {"type": "wait"}
{"type": "done", "message": "what you did"} ends the work""".replace(
    "PAYERS", ", ".join(f"payer-{id}" for id in data("directory")["payers"])
)

# JSON counts as an action at the start of a line, after the label or in a code fence, but not within a sentence.
_START = re.compile(
    r"(?P<note><memory>.*?</memory>)|(?:Action:[*\s]*`*(?:json)?\s*|```(?:json)?\s*|^[ \t]*)(?=\{|\[\s*\{)", re.M | re.S
)
_NEXT = re.compile(r"[\s,]*(?=\{)")
_CLOSING_FENCE = re.compile(r"\s*`+|")


class Own(Convention):
    name = "portalsim"
    coordinates = "pixels"
    has_elements = True

    def instructions(self, observe: Observe) -> str:
        if observe == "tree":
            return "\n".join([_FORM, _ELEMENTS, _SCROLL, _REST])
        return "\n".join([_FORM, _POINTER, *[_ELEMENTS] * (observe == "both"), _REST, str(self.grid)])

    def read(self, reply: str) -> tuple[str, list[Action]]:
        words, found, at = "", list[Any](), 0
        while start := _START.search(reply, at):
            words += reply[at : start.end() if start["note"] else start.start()]
            at, more = start.end(), None if start["note"] else start
            while more:
                value, at = decode(reply, more.end())
                found += value if isinstance(value, list) else [value]
                more = _NEXT.match(reply, at)
            if not start["note"] and (fence := _CLOSING_FENCE.match(reply, at)):
                at = fence.end()
        if not found:
            raise Unreadable('there is no action; end with a line such as Action: {"type": "wait"}')
        for action in found:
            if not isinstance(action, dict) or not isinstance(action.get("type"), str):
                raise Unreadable('an action is a JSON object with a "type"')
            if action["type"] not in KINDS:
                raise Unreadable(unknown("action", action["type"][:80], KINDS))
        return (words + reply[at:]).strip(), [self._moved(action, self.grid.to_screen) for action in found]

    def write(self, words: str, batch: Sequence[Action]) -> str:
        said = list(batch)
        with suppress(Unreadable):  # A malformed action is said as it was.
            said = [self._moved(action, self.grid.from_screen) for action in batch]
        return f"{words}\nAction: {json.dumps(said[0] if len(said) == 1 else said, ensure_ascii=False)}".lstrip()

    def _moved(self, action: Action, convert: Callable[[float, float], tuple[float, float]]) -> Action:
        """The action with each of its points converted. What is not a point is left for the episode to refuse."""
        if self.grid.size == self.grid.screen or not isinstance(action, dict):
            return action

        def point(given: Any) -> list[float]:
            pair = [given.get("x"), given.get("y")] if isinstance(given, dict) else given
            if not isinstance(pair, list) or len(pair) != 2:
                raise Unreadable(f"a point is [x, y], and {given!r:.60} is not")
            return list(convert(number(pair[0], "x"), number(pair[1], "y")))

        moved = dict(action)
        if action.get("x") is not None and action.get("y") is not None:
            moved["x"], moved["y"] = point(action)
        if isinstance(path := action.get("path"), list):
            moved["path"] = list(map(point, path))
        if isinstance(region := action.get("region"), list):
            moved["region"] = point(region[:2]) + point(region[2:])
        return moved
