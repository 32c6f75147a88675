"""Translating each provider's computer-use calls into our actions."""

from collections.abc import Callable, Mapping
from typing import Any

from portalsim.world.errors import unknown_name_message

from ...actions import INVALID
from ...contract import Action
from . import fhir_tools
from .arguments import check_names, literal
from .tools import Tool
from .view import View, number

Arguments = Mapping[str, Any]
Vocabulary = Callable[[str, Arguments, View], list[Action]]
"""A function that turns a call's name and arguments into actions, for one provider or one set of tools."""

NOTCH = 100
"""The pixels of the screen that one notch of the wheel scrolls."""

_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_CLICKS: dict[str, dict[str, Any]] = {
    "click": {},
    "left_click": {},
    "right_click": {"button": "right"},
    "middle_click": {"button": "middle"},
    "double_click": {"count": 2},
    "triple_click": {"count": 3},
}
_ANTHROPIC = {
    **dict.fromkeys(_CLICKS, "coordinate text|key"),
    **dict.fromkeys(["mouse_move", "left_mouse_down", "left_mouse_up"], "coordinate"),
    **dict.fromkeys(["screenshot", "cursor_position"], ""),
    "left_click_drag": "start_coordinate coordinate text|key",
    "scroll": "coordinate scroll_direction scroll_amount text|key",
    "type": "text",
    "key": "text repeat",
    "hold_key": "text duration",
    "wait": "duration",
    "zoom": "region",
}
_OPENAI = {
    **dict.fromkeys(["click", "double_click"], "x y button keys"),
    **dict.fromkeys(["wait", "screenshot"], ""),
    "move": "x y keys",
    "drag": "path keys",
    "scroll": "x y scroll_x scroll_y keys",
    "keypress": "keys",
    "type": "text",
}
_GOOGLE = {
    **dict.fromkeys([*_CLICKS, "click_at", "move", "hover_at", "mouse_down", "mouse_up"], "x y"),
    **dict.fromkeys(["type", "type_text_at"], "text press_enter clear_before_typing x y"),
    **dict.fromkeys(["scroll_at", "scroll_document"], "x y direction magnitude"),
    **dict.fromkeys(["hotkey", "key_combination"], "keys"),
    **dict.fromkeys(["press_key", "key_down", "key_up"], "key"),
    **dict.fromkeys(["wait_5_seconds", "take_screenshot", "open_web_browser", "go_back", "go_forward"], ""),
    "scroll": "x y direction magnitude_in_pixels|magnitude",
    "drag_and_drop": "start_x|x start_y|y end_x|destination_x end_y|destination_y",
    "wait": "seconds",
    "navigate": "url",
}
"""The arguments that each action takes, here and in the two tables above, as `check_names` reads them."""


def translate(vocabulary: Vocabulary, name: object, arguments: object, view: View) -> list[Action]:
    """Turn a call into at least one action. Whatever cannot be translated becomes an `invalid` action."""
    try:
        if not isinstance(arguments, Mapping):
            raise ValueError("the arguments must be a JSON object")
        return vocabulary(str(name), arguments, view)
    except KeyError as error:
        why = f"{error.args[0]} is missing"
    except (TypeError, ValueError) as error:
        why = str(error)
    return [{"type": INVALID, "why": f"{name!s:.80}: {why}", "arguments": arguments}]


def functions(tools: Mapping[str, Tool]) -> Vocabulary:
    """Return the vocabulary of a set of function tools."""

    def vocabulary(name: str, arguments: Arguments, view: View) -> list[Action]:
        if name not in tools:
            raise ValueError("there is no such tool")
        for key, schema in tools[name].parameters["properties"].items():
            if "enum" in schema and key in arguments and arguments[key] not in schema["enum"]:
                raise ValueError(unknown_name_message(key, f"{arguments[key]!s:.80}", schema["enum"]))
        return [tools[name].action(arguments)]

    return vocabulary


def fhir_action(name: str, arguments: object) -> Action:
    """Turn a call of a `fhir` episode's tool into its action. Bridges use this for their clients' calls."""
    return translate(functions(fhir_tools.TOOLS), name, arguments, View((0, 0), (0, 0)))[0]


def _check(actions: Mapping[str, str], name: str, arguments: Arguments) -> None:
    if name in actions:
        check_names(arguments, actions[name])


def _numbers(value: Any, count: int) -> list[float]:
    value = literal(value)
    if not isinstance(value, list) or len(value) != count:
        raise ValueError(f"{value!r:.40} is not a list of {count} numbers")
    return [number(each) for each in value]


def _scroll(direction: Any, across: float, down: float) -> dict[str, Any]:
    if str(direction) not in _DIRECTIONS:
        raise ValueError(unknown_name_message("direction", f"{direction!s:.40}", _DIRECTIONS))
    x, y = _DIRECTIONS[direction]
    return {"type": "scroll", "dx": round(x * across), "dy": round(y * down)}


def _holding(keys: Any, action: Action) -> list[Action]:
    return [{"type": "key_down", "keys": keys}, action, {"type": "key_up", "keys": keys}]


def anthropic(name: str, arguments: Arguments, view: View) -> list[Action]:
    """Translate a call of Claude's computer tool."""

    def point(key: str = "coordinate") -> dict[str, int]:
        return view.point(*_numbers(arguments[key], 2))

    _check(_ANTHROPIC, name, arguments)
    at = point() if "coordinate" in arguments and arguments["coordinate"] is not None else {}
    modifiers = {"modifiers": keys} if (keys := arguments.get("text") or arguments.get("key")) else {}
    match name:
        case _ if name in _CLICKS:
            return [{"type": "click", **at, **_CLICKS[name], **modifiers}]
        case "left_click_drag":
            return [{"type": "drag", "path": [point("start_coordinate"), point()], **modifiers}]
        case "mouse_move":
            return [{"type": "move", **point()}]
        case "left_mouse_down" | "left_mouse_up":
            return [{"type": name.removeprefix("left_"), **at}]
        case "scroll":
            pixels = number(arguments["scroll_amount"]) * NOTCH
            return [{**_scroll(arguments["scroll_direction"], pixels, pixels), **at, **modifiers}]
        case "type":
            return [{"type": "type", "text": arguments["text"]}]
        case "key":
            repeat = {} if arguments.get("repeat") is None else {"repeat": arguments["repeat"]}
            return [{"type": "key", "keys": arguments["text"], **repeat}]
        case "hold_key":
            if not 0 <= number(arguments["duration"]) <= 100_000:  # Were the wait refused, the key would stay down.
                raise ValueError("the duration is out of range")
            return _holding(arguments["text"], {"type": "wait", "seconds": arguments["duration"]})
        case "wait":
            return [{"type": "wait", "seconds": arguments.get("duration", 1)}]
        case "zoom":
            left, top, right, bottom = _numbers(arguments["region"], 4)
            if not (0 <= left < right <= view.size[0] and 0 <= top < bottom <= view.size[1]):
                raise ValueError(f"the region must have an area, and lie within {view.size[0]} by {view.size[1]}")
            edges = *view.distance(left, top), *view.distance(right, bottom)
            return [{"type": "zoom", "region": [round(edge) for edge in edges]}]
        case "screenshot" | "cursor_position":
            return [{"type": name}]
    raise ValueError("there is no such action")


def openai(name: str, arguments: Arguments, view: View) -> list[Action]:
    """Translate one action of OpenAI's computer tool."""

    def point(position: Any = arguments) -> dict[str, int]:
        return (
            view.point(position["x"], position["y"])
            if isinstance(position, Mapping)
            else view.point(*_numbers(position, 2))
        )

    _check(_OPENAI, name, {key: value for key, value in arguments.items() if key != "type"})
    modifiers = {"modifiers": arguments["keys"]} if arguments.get("keys") else {}
    match name:
        case "click":
            return [{"type": "click", **point(), "button": arguments.get("button", "left"), **modifiers}]
        case "double_click":
            return [{"type": "click", **point(), "button": arguments.get("button", "left"), "count": 2, **modifiers}]
        case "move":
            move = {"type": "move", **point()}
            return _holding(arguments["keys"], move) if modifiers else [move]
        case "drag":
            return [{"type": "drag", "path": [point(each) for each in arguments["path"]], **modifiers}]
        case "scroll":
            dx, dy = view.distance(arguments.get("scroll_x", 0), arguments.get("scroll_y", 0))
            return [{"type": "scroll", **point(), "dx": round(dx), "dy": round(dy), **modifiers}]
        case "keypress":
            return [{"type": "key", "keys": arguments["keys"]}]
        case "type":
            return [{"type": "type", "text": arguments["text"]}]
        case "wait" | "screenshot":
            return [{"type": name}]
    raise ValueError("there is no such action")


def google(name: str, arguments: Arguments, view: View) -> list[Action]:
    """Translate a call in either of Gemini's vocabularies. Its coordinates are thousandths of the screen."""
    width, height = view.screen

    def point(prefix: str = "") -> dict[str, int]:
        x, y = number(arguments[f"{prefix}x"]), number(arguments[f"{prefix}y"])
        if not (0 <= x < 1000 and 0 <= y < 1000):
            raise ValueError(f"({x:g}, {y:g}) is off the screen, where both run from 0 to 999")
        return {"x": int(x * width // 1000), "y": int(y * height // 1000)}

    _check(_GOOGLE, name, arguments)
    at = point() if "x" in arguments or "y" in arguments else {}
    match name:
        case _ if name in _CLICKS:
            return [{"type": "click", **point(), **_CLICKS[name]}]
        case "click_at":
            return [{"type": "click", **point()}]
        case "move" | "hover_at":
            return [{"type": "move", **point()}]
        case "mouse_down" | "mouse_up":
            return [{"type": name, **at}]
        case "type" | "type_text_at":
            older = name == "type_text_at"
            flags = {"clear": arguments.get("clear_before_typing", older), "enter": arguments.get("press_enter", older)}
            focus: list[Action] = [{"type": "click", **point()}] if older or at else []
            return [*focus, {"type": "type", "text": arguments["text"], **flags}]
        case "scroll" if "magnitude" not in arguments:
            pixels = number(arguments.get("magnitude_in_pixels", 300))
            return [{**_scroll(arguments["direction"], pixels, pixels), **at}]
        case "scroll" | "scroll_at" | "scroll_document":
            share = number(arguments.get("magnitude", 800)) / 1000
            at = at or {"x": width // 2, "y": height // 2}
            return [{**_scroll(arguments["direction"], share * width, share * height), **at}]
        case "drag_and_drop":
            path = [
                point("start_" * ("start_x" in arguments)),
                point("end_" if "end_x" in arguments else "destination_"),
            ]
            return [{"type": "drag", "path": path}]
        case "hotkey" | "key_combination":
            return [{"type": "key", "keys": arguments["keys"]}]
        case "press_key" | "key_down" | "key_up":
            return [{"type": name.removeprefix("press_"), "keys": arguments["key"]}]
        case "wait" | "wait_5_seconds":
            return [{"type": "wait", "seconds": arguments.get("seconds", 1) if name == "wait" else 5}]
        case "take_screenshot" | "open_web_browser":
            return [{"type": "screenshot"}]
        case "navigate":
            return [{"type": "navigate", "url": arguments["url"]}]
        case "go_back" | "go_forward":
            return [{"type": name.removeprefix("go_")}]
        case "search":
            raise ValueError("this browser has no search engine, and reaches only the tabs at the top of the screen")
    raise ValueError("there is no such action")
