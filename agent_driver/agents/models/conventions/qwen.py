"""Qwen's convention: calls of a function `computer_use`, as JSON or in the `<function=` form."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from portalsim.world.errors import unknown_name_message

from .... import actions
from ....conditions import Observe
from ....contract import Action
from ..arguments import literal
from ..scratchpad import NOTE
from ..vocabularies import NOTCH
from .base import Convention, Unreadable, check_arguments, clear_chords, decode, key_chords, number, unique_arguments

_FUNCTION = "computer_use"
_CLICKS = {
    "left_click": ("left", 1),
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
_VERBS = {
    **dict.fromkeys(_CLICKS, "coordinate keys|text"),
    "mouse_move": "coordinate",
    "left_click_drag": "coordinate start_coordinate",
    "key": "keys",
    "type": "text coordinate",
    **dict.fromkeys(["scroll", "hscroll"], "pixels coordinate keys|text"),
    "wait": "time",
    **dict.fromkeys(["answer", "terminate"], "text status"),
}
"""The arguments that each action takes. With a click or a scroll, `keys` or `text` names keys to hold."""
_MIN_SCROLL_PIXELS = 50
"""The least scroll that is read as pixels and not as notches of the wheel. The models were trained on both."""
_PARAMETERS = {
    "action": {"type": "string", "enum": list(_VERBS)},
    "coordinate": {"type": "array", "description": "[x, y] of a click, move or scroll, or where a drag ends."},
    "keys": {"type": "array", "description": "For key: the keys to press together."},
    "text": {"type": "string", "description": "For type: what to type. For answer: what you did."},
    "pixels": {"type": "number", "description": "For scroll, positive is up. For hscroll, positive is right."},
    "time": {"type": "number", "description": "For wait: seconds."},
    "status": {"type": "string", "enum": ["success", "failure"], "description": "For terminate."},
}
_START = re.compile(rf"<tool_call>\s*(?:<function=([^>\n]*)>)?|<function=([^>\n]*)>|(?P<note>{NOTE})", re.S)
_PARAMETER = re.compile(r"\s*<parameter=([^>\n]*)>\n?(.*?)\n?</parameter>", re.S)
_END = re.compile(r"\s*(</function>)?\s*(</tool_call>)?")


def tool_call(name: object, arguments: str) -> str:
    """Write a call as the model would, given its arguments as JSON text."""
    return f'<tool_call>\n{{"name": {json.dumps(name)}, "arguments": {arguments}}}\n</tool_call>'


def _object_at(text: str, start: int = 0) -> tuple[Any, int]:
    """Read a call or its arguments, in JSON or with Python's quotes. Return it, and where it ends."""
    try:
        return decode(text, start)
    except Unreadable as fault:
        source = text[start:].partition("</tool_call>")[0]
        if "not valid JSON" in str(fault) and isinstance(value := literal(source), dict):
            return value, start + len(source)
        raise


def read_calls(reply: str) -> tuple[str, list[tuple[Any, Any]]]:
    """Return a reply's prose, and the name and arguments of each call in it, or raise `Unreadable`."""
    prose, calls, at = "", [], 0
    while start := _START.search(reply, at):
        if start["note"]:
            prose, at = prose + reply[at : start.end()], start.end()
            continue
        prose += reply[at : start.start()]
        name = start[1] or start[2]
        if name is None:
            call, at = _object_at(reply, start.end())
            call = call if isinstance(call, dict) else {}
            name, arguments = call.get("name"), call.get("arguments")
            arguments = _object_at(arguments.strip())[0] if isinstance(arguments, str) else arguments
            if isinstance(arguments, dict):
                check_arguments("a call", call, "name arguments")
        else:
            pairs, at = [], start.end()
            while parameter := _PARAMETER.match(reply, at):
                key, value, at = parameter[1], parameter[2], parameter.end()
                pairs.append((key, value if key == "text" else value.strip()))
            arguments = unique_arguments(pairs)
            if not reply[at:].lstrip().startswith("</function>"):
                raise Unreadable("close each parameter with </parameter>, and the call with </function>")
        calls.append((name, arguments))
        at = end.end() if (end := _END.match(reply, at)) else at
    return (prose + reply[at:]).strip(), calls


def _keys(value: Any) -> Any:
    """Read a list of keys, which may come as text, such as "['ctrl', 'a']" or "[ctrl, a]", or as that in a list."""
    text = ",".join(value) if isinstance(value, list) and all(isinstance(each, str) for each in value) else value
    if not isinstance(text, str) or not (inner := re.fullmatch(r"\s*[\[(](.*\w.*|\s*['\"].+)[\])]\s*", text)):
        return value
    return keys if isinstance(keys := literal(text), list) else [key.strip("'\" ") for key in inner[1].split(",")]


class Qwen(Convention):
    """Calls of `computer_use`, written as JSON inside `<tool_call>` tags."""

    name = "qwen"
    coordinates = "0-1000"

    def instructions(self, observe: Observe) -> str:
        description = f"Work the mouse and keyboard. {self.grid} A drag starts where the pointer is. "
        description += "answer and terminate end the work."
        schema = {"type": "object", "properties": _PARAMETERS, "required": ["action"]}
        tool = {"type": "function", "function": {"name": _FUNCTION, "description": description, "parameters": schema}}
        return (
            f"# Tools\n\nYou act through this function:\n<tools>\n{json.dumps(tool)}\n</tools>\n\n"
            "Reply with a sentence on what you will do, then one or more calls, which run in order. A call looks like "
            f"this:\n{self._write_call({'action': 'left_click', 'coordinate': [10, 20]})}"
        )

    def read(self, reply: str) -> tuple[str, list[Action]]:
        prose, found = read_calls(reply)
        calls = []
        for name, arguments in found:
            if name != _FUNCTION or not isinstance(arguments, dict):
                raise Unreadable(f"the only function is {_FUNCTION}, and its arguments are an object")
            calls.append(arguments)
        if not calls:
            raise Unreadable(f"there is no call of {_FUNCTION} in <tool_call> tags")
        return prose, [action for arguments in calls for action in self._actions(arguments, prose)]

    def _point(self, arguments: Mapping[str, Any], key: str = "coordinate") -> dict[str, float]:
        pair = literal(arguments.get(key))
        if not isinstance(pair, list) or len(pair) != 2:
            raise Unreadable(f"{arguments['action']} needs a {key}, as [x, y]")
        return dict(zip("xy", self.grid.to_screen(*map(literal, pair)), strict=True))

    def _distance(self, arguments: Mapping[str, Any]) -> float:
        """Return a scroll's distance in pixels of the screen."""
        amount = number(literal(arguments.get("pixels")), "pixels")
        return amount * (self.unit if self.unit_is_set or abs(amount) >= _MIN_SCROLL_PIXELS else NOTCH)

    def _amount(self, distance: float) -> float:
        """Return the `pixels` argument that `_distance` reads as this distance."""
        whole = round(distance / self.unit)
        return whole if self.unit_is_set or not 0 < abs(whole) < _MIN_SCROLL_PIXELS else whole / NOTCH

    def _actions(self, arguments: Mapping[str, Any], prose: str) -> list[Action]:
        verb = arguments.get("action")
        if not isinstance(verb, str) or verb not in _VERBS:
            raise Unreadable(unknown_name_message("action", str(verb)[:80], _VERBS))
        check_arguments(verb, {key: value for key, value in arguments.items() if key != "action"}, _VERBS[verb])
        needed = {"key": "keys", "type": "text"}.get(verb)
        if needed and arguments.get(needed) is None:
            raise Unreadable(f"{verb} needs {needed}")
        has_point = arguments.get("coordinate") or verb in ("mouse_move", "left_click_drag")
        point = self._point(arguments) if has_point else {}
        modifiers = {"modifiers": _keys(keys)} if (keys := arguments.get("keys") or arguments.get("text")) else {}
        match verb:
            case "mouse_move":
                return [{"type": "move", **point}]
            case "left_click_drag" if arguments.get("start_coordinate"):
                return [{"type": "drag", "path": [self._point(arguments, "start_coordinate"), point]}]
            case "left_click_drag":
                return [{"type": "mouse_down"}, {"type": "mouse_up", **point}]
            case "key":
                return [{"type": "key", "keys": _keys(arguments["keys"])}]
            case "type":
                return [*[{"type": "click", **point}] * bool(point), {"type": "type", "text": arguments["text"]}]
            case "scroll":
                return [{"type": "scroll", **point, "dy": -self._distance(arguments), **modifiers}]
            case "hscroll":
                return [{"type": "scroll", **point, "dx": self._distance(arguments), **modifiers}]
            case "wait":
                return [{"type": "wait", "seconds": literal(arguments.get("time", 1))}]
            case "answer" | "terminate":
                status = {"status": arguments["status"]} if arguments.get("status") else {}
                return [{"type": "done", "message": arguments.get("text") or prose, **status}]
        button, count = _CLICKS[verb]
        how = ({"button": button} if button != "left" else {}) | ({"count": count} if count > 1 else {})
        return [{"type": "click", **point, **how, **modifiers}]

    def write(self, prose: str, batch: Sequence[Action]) -> str:
        calls = [call for action in batch for call in self._calls(self._checked(action))]
        return "\n".join([prose, *map(self._write_call, calls)]).lstrip()

    def _write_call(self, arguments: Mapping[str, Any]) -> str:
        return tool_call(_FUNCTION, json.dumps(arguments, ensure_ascii=False))

    def _calls(self, action: actions.ParsedAction) -> list[dict[str, Any]]:
        points = [{"coordinate": list(self.grid.from_screen(*point))} for point in action.points()] or [{}]
        clicks = {how: verb for verb, how in _CLICKS.items()}
        match action:
            case actions.Click(modifiers=[]) if (action.button, action.count) in clicks:
                return [{"action": clicks[action.button, action.count], **points[0]}]
            case actions.Move():
                return [{"action": "mouse_move", **points[0]}]
            case actions.Drag(modifiers=[]):
                return [{"action": "mouse_move", **points[0]}, {"action": "left_click_drag", **points[-1]}]
            case actions.Scroll(modifiers=[]):
                scrolls = [("scroll", -action.dy)] * bool(action.dy or not action.dx)
                scrolls += [("hscroll", action.dx)] * bool(action.dx)
                return [{"action": verb, **points[0], "pixels": self._amount(distance)} for verb, distance in scrolls]
            case actions.Type():
                typed = {"action": "type", "text": action.text + "\n" * action.enter}
                return [*({"action": "key", "keys": keys} for keys in clear_chords(action)), typed]
            case actions.Key():
                return [{"action": "key", "keys": keys} for keys in key_chords(action)]
            case actions.Back() | actions.Forward():
                return [{"action": "key", "keys": ["alt", "left" if action.type == "back" else "right"]}]
            case actions.Wait() | actions.Screenshot():
                return [{"action": "wait", "time": getattr(action, "seconds", 1)}]
            case actions.Done() if action.message:
                return [{"action": "answer", "text": action.message}]
            case actions.Done():
                return [{"action": "terminate", "status": "failure" if action.status == "failure" else "success"}]
            case actions.EndDay():
                return [{"action": "terminate", "status": "success"}]
        raise self._unsupported(action)


class QwenXml(Qwen):
    """The `<function=` form of Qwen3.5, which this convention asks for and writes. Both conventions read both."""

    name = "qwen-xml"

    def _write_call(self, arguments: Mapping[str, Any]) -> str:
        parameters = "".join(
            f"<parameter={key}>\n{value if isinstance(value, str) else json.dumps(value)}\n</parameter>\n"
            for key, value in arguments.items()
        )
        return f"<tool_call>\n<function={_FUNCTION}>\n{parameters}</function>\n</tool_call>"
