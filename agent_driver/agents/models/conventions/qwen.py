"""Qwen's convention: calls of a function `computer_use`, as JSON or in the `<function=` form."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from portalsim.world.errors import unknown

from .... import actions
from ....conditions import Observe
from ....contract import Action
from .base import Convention, Unreadable, clearing, decode, number, presses

_FUNCTION = "computer_use"
_CLICKS = {
    "left_click": ("left", 1),
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
_VERBS = [*_CLICKS, "mouse_move", "left_click_drag", "key", "type", "scroll", "hscroll", "wait", "answer", "terminate"]
_PARAMETERS = {
    "action": {"type": "string", "enum": _VERBS},
    "coordinate": {"type": "array", "description": "[x, y] of a click, move or scroll, or where a drag ends."},
    "keys": {"type": "array", "description": "For key: the keys to press together."},
    "text": {"type": "string", "description": "For type: what to type. For answer: what you did."},
    "pixels": {"type": "number", "description": "For scroll, positive is up. For hscroll, positive is right."},
    "time": {"type": "number", "description": "For wait: seconds."},
    "status": {"type": "string", "enum": ["success", "failure"], "description": "For terminate."},
}
_START = re.compile(r"<tool_call>\s*(?:<function=([^>\n]*)>)?|<function=([^>\n]*)>")
_PARAMETER = re.compile(r"\s*<parameter=([^>\n]*)>\n?(.*?)\n?</parameter>", re.S)
_END = re.compile(r"\s*(</function>)?\s*(</tool_call>)?")


def tool_call(name: object, arguments: str) -> str:
    """A call as the model wrote it, given its arguments as JSON text."""
    return f'<tool_call>\n{{"name": {json.dumps(name)}, "arguments": {arguments}}}\n</tool_call>'


class Qwen(Convention):
    name = "qwen"
    coordinates = "0-1000"

    def instructions(self, observe: Observe) -> str:
        about = f"Work the mouse and keyboard. {self.grid} A drag starts where the pointer is. "
        about += "answer and terminate end the work."
        schema = {"type": "object", "properties": _PARAMETERS, "required": ["action"]}
        tool = {"type": "function", "function": {"name": _FUNCTION, "description": about, "parameters": schema}}
        return (
            f"# Tools\n\nYou act through this function:\n<tools>\n{json.dumps(tool)}\n</tools>\n\n"
            "Reply with a sentence on what you will do, then one or more calls, which run in order. A call looks like "
            f"this:\n{self._spell({'action': 'left_click', 'coordinate': [10, 20]})}"
        )

    def read(self, reply: str) -> tuple[str, list[Action]]:
        words, calls, at = "", [], 0
        while start := _START.search(reply, at):
            words += reply[at : start.start()]
            name = start[1] or start[2]
            if name is None:
                call, at = decode(reply, start.end())
                name, given = (call.get("name"), call.get("arguments")) if isinstance(call, dict) else (None, None)
                given = decode(given.strip())[0] if isinstance(given, str) else given
            else:
                given, at = {}, start.end()
                while parameter := _PARAMETER.match(reply, at):
                    key, value, at = parameter[1], parameter[2], parameter.end()
                    literal = key == "text" or not re.match(r"\s*[-\d\[]", value)
                    given[key] = (value if key == "text" else value.strip()) if literal else decode(value.strip())[0]
                if not reply[at:].lstrip().startswith("</function>"):
                    raise Unreadable("close each parameter with </parameter>, and the call with </function>")
            if name != _FUNCTION or not isinstance(given, dict):
                raise Unreadable(f"the only function is {_FUNCTION}, and its arguments are an object")
            calls.append(given)
            at = end.end() if (end := _END.match(reply, at)) else at
        if not calls:
            raise Unreadable(f"there is no call of {_FUNCTION} in <tool_call> tags")
        words = (words + reply[at:]).strip()
        return words, [action for given in calls for action in self._actions(given, words)]

    def _point(self, given: Mapping[str, Any], key: str = "coordinate") -> dict[str, float]:
        pair = given.get(key)
        if not isinstance(pair, list) or len(pair) != 2:
            raise Unreadable(f"{given['action']} needs a {key}, as [x, y]")
        return dict(zip("xy", self.grid.to_screen(*pair), strict=True))

    def _actions(self, given: Mapping[str, Any], words: str) -> list[Action]:
        verb = given.get("action")
        if verb not in _VERBS:
            raise Unreadable(unknown("action", str(verb)[:80], _VERBS))
        needed = {"key": "keys", "type": "text"}.get(verb)
        if needed and given.get(needed) is None:
            raise Unreadable(f"{verb} needs {needed}")
        aimed = given.get("coordinate") or verb in ("mouse_move", "left_click_drag")
        point = self._point(given) if aimed else {}
        match verb:
            case "mouse_move":
                return [{"type": "move", **point}]
            case "left_click_drag" if given.get("start_coordinate"):
                return [{"type": "drag", "path": [self._point(given, "start_coordinate"), point]}]
            case "left_click_drag":
                return [{"type": "mouse_down"}, {"type": "mouse_up", **point}]
            case "key":
                return [{"type": "key", "keys": given["keys"]}]
            case "type":
                return [*[{"type": "click", **point}] * bool(point), {"type": "type", "text": given["text"]}]
            case "scroll":
                return [{"type": "scroll", **point, "dy": -number(given.get("pixels"), "pixels") * self.unit}]
            case "hscroll":
                return [{"type": "scroll", **point, "dx": number(given.get("pixels"), "pixels") * self.unit}]
            case "wait":
                return [{"type": "wait", "seconds": given.get("time", 1)}]
            case "answer" | "terminate":
                status = {"status": given["status"]} if given.get("status") else {}
                return [{"type": "done", "message": given.get("text") or words, **status}]
        button, count = _CLICKS[verb]
        how = ({"button": button} if button != "left" else {}) | ({"count": count} if count > 1 else {})
        return [{"type": "click", **point, **how}]

    def write(self, words: str, batch: Sequence[Action]) -> str:
        calls = [call for action in batch for call in self._calls(self._checked(action))]
        return "\n".join([words, *map(self._spell, calls)]).lstrip()

    def _spell(self, arguments: Mapping[str, Any]) -> str:
        return tool_call(_FUNCTION, json.dumps(arguments, ensure_ascii=False))

    def _calls(self, act: actions.Act) -> list[dict[str, Any]]:
        points = [{"coordinate": list(self.grid.from_screen(*point))} for point in act.points()] or [{}]
        clicks = {how: verb for verb, how in _CLICKS.items()}
        match act:
            case actions.Click(modifiers=[]) if (act.button, act.count) in clicks:
                return [{"action": clicks[act.button, act.count], **points[0]}]
            case actions.Move():
                return [{"action": "mouse_move", **points[0]}]
            case actions.Drag(modifiers=[]):
                return [{"action": "mouse_move", **points[0]}, {"action": "left_click_drag", **points[-1]}]
            case actions.Scroll(modifiers=[]):
                ways = [("scroll", -act.dy)] * bool(act.dy or not act.dx) + [("hscroll", act.dx)] * bool(act.dx)
                return [{"action": verb, **points[0], "pixels": round(far / self.unit)} for verb, far in ways]
            case actions.Type():
                typed = {"action": "type", "text": act.text + "\n" * act.enter}
                return [*({"action": "key", "keys": keys} for keys in clearing(act)), typed]
            case actions.Key():
                return [{"action": "key", "keys": keys} for keys in presses(act)]
            case actions.Back() | actions.Forward():
                return [{"action": "key", "keys": ["alt", "left" if act.type == "back" else "right"]}]
            case actions.Wait() | actions.Screenshot():
                return [{"action": "wait", "time": getattr(act, "seconds", 1)}]
            case actions.Done() if act.message:
                return [{"action": "answer", "text": act.message}]
            case actions.Done():
                return [{"action": "terminate", "status": "failure" if act.status == "failure" else "success"}]
        raise self._lacks(act)


class QwenXml(Qwen):
    """It asks for, and writes, the form of Qwen3.5. Both read either form."""

    name = "qwen-xml"

    def _spell(self, arguments: Mapping[str, Any]) -> str:
        parameters = "".join(
            f"<parameter={key}>\n{value if isinstance(value, str) else json.dumps(value)}\n</parameter>\n"
            for key, value in arguments.items()
        )
        return f"<tool_call>\n<function={_FUNCTION}>\n{parameters}</function>\n</tool_call>"
