"""portalsim's own convention: the contract's actions, as JSON."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from portalsim.agent_driver.actions import KINDS
from portalsim.agent_driver.conditions import Observe
from portalsim.agent_driver.contract import Action
from portalsim.fixtures.content import data
from portalsim.world.errors import unknown_name_message

from ..scratchpad import NOTE
from .base import Convention, Unreadable, decode, number

_REPLY_FORM = """Reply with a sentence or two of thought, then a line that begins with "Action:" and holds one JSON \
object, or a list of them to run in order. These are the actions:"""
_POINTER_ACTIONS = """\
{"type": "click", "x": 10, "y": 20} may add "button": "right", "count": 2 or "modifiers": ["shift"]
{"type": "move", "x": 10, "y": 20} moves the pointer; mouse_down and mouse_up have the same form
{"type": "drag", "path": [[10, 20], [30, 40]]}
{"type": "zoom", "region": [10, 20, 300, 200]} magnifies left, top, right, bottom; points still mean the whole screen
{"type": "scroll", "x": 10, "y": 20, "dy": 400} scrolls down by pixels, or up if negative; "dx" goes right"""
_ELEMENT_ACTIONS = """{"type": "click", "element": 12} clicks the element with that number in the latest tree
{"type": "type", "element": 12, "text": "words", "clear": true} fills a field
{"type": "select", "element": 12, "option": "its text"} chooses from a list"""
_SCROLL = '{"type": "scroll", "dy": 400} scrolls down by pixels, or up if negative'
_OTHER_ACTIONS = """{"type": "type", "text": "words"} types where the focus is; may add "clear": true and "enter": true
{"type": "key", "keys": "ctrl+a"} may add "repeat": 3; key_down and key_up hold and release keys
{"type": "navigate", "url": "ehr"} opens a tab: ehr, PAYERS, fax or downloads
{"type": "back"}, {"type": "forward"} and {"type": "wait"}
{"type": "done", "message": "what you did"} ends the work""".replace(
    "PAYERS", ", ".join(f"payer-{id}" for id in data("directory")["payers"])
)

# JSON counts as an action at the start of a line, after the label or in a code fence, but not within a sentence.
_START = re.compile(
    rf"(?P<note>{NOTE})|(?:Action:[*\s]*`*(?:json)?\s*|```(?:json)?\s*|^[ \t]*)(?=\{{|\[\s*\{{)", re.M | re.S
)
_NEXT = re.compile(r"[\s,]*(?=\{)")
_CLOSING_FENCE = re.compile(r"\s*`+|")


class JsonActions(Convention):
    """A sentence of thought, then `Action:` and one JSON object or a list of them."""

    name = "portalsim"
    coordinates = "pixels"
    has_elements = True

    def instructions(self, observe: Observe) -> str:
        if observe == "tree":
            return "\n".join([_REPLY_FORM, _ELEMENT_ACTIONS, _SCROLL, _OTHER_ACTIONS])
        return "\n".join(
            [_REPLY_FORM, _POINTER_ACTIONS, *[_ELEMENT_ACTIONS] * (observe == "both"), _OTHER_ACTIONS, str(self.grid)]
        )

    def read(self, reply: str) -> tuple[str, list[Action]]:
        prose, found, at = "", list[Any](), 0
        while start := _START.search(reply, at):
            prose += reply[at : start.end() if start["note"] else start.start()]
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
                raise Unreadable(unknown_name_message("action", action["type"][:80], KINDS))
        return (prose + reply[at:]).strip(), [self._convert_points(action, self.grid.to_screen) for action in found]

    def write(self, prose: str, batch: Sequence[Action]) -> str:
        written = list(batch)
        with suppress(Unreadable):  # A malformed action is written as it was.
            written = [self._convert_points(action, self.grid.from_screen) for action in batch]
        return (
            f"{prose}\nAction: {json.dumps(written[0] if len(written) == 1 else written, ensure_ascii=False)}".lstrip()
        )

    def _convert_points(self, action: Action, convert: Callable[[float, float], tuple[float, float]]) -> Action:
        """Convert each of an action's points. What is not a point is left for the episode to refuse."""
        if self.grid.size == self.grid.screen or not isinstance(action, dict):
            return action

        def point(value: Any) -> list[float]:
            pair = [value.get("x"), value.get("y")] if isinstance(value, dict) else value
            if not isinstance(pair, list) or len(pair) != 2:
                raise Unreadable(f"a point is [x, y], and {value!r:.60} is not")
            return list(convert(number(pair[0], "x"), number(pair[1], "y")))

        converted = dict(action)
        if action.get("x") is not None and action.get("y") is not None:
            converted["x"], converted["y"] = point(action)
        if isinstance(path := action.get("path"), list):
            converted["path"] = list(map(point, path))
        if isinstance(region := action.get("region"), list):
            converted["region"] = point(region[:2]) + point(region[2:])
        return converted
