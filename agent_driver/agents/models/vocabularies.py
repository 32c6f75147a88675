"""Each provider's computer-use calls, as our actions."""

from collections.abc import Callable, Mapping
from typing import Any

from portalsim.world.errors import unknown

from ...actions import INVALID
from ...contract import Action
from . import fhir_tools
from .arguments import literal, only
from .tools import Tool
from .view import View, number

Given = Mapping[str, Any]
Vocabulary = Callable[[str, Given, View], list[Action]]

NOTCH = 100
"""Pixels of the screen for one notch of the wheel."""

_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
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
"""These three give the arguments that each action takes, as `only` reads them."""


def translate(vocabulary: Vocabulary, name: object, given: object, view: View) -> list[Action]:
    """At least one action, whatever the model sent."""
    try:
        if not isinstance(given, Mapping):
            raise ValueError("the arguments must be a JSON object")
        return vocabulary(str(name), given, view)
    except KeyError as error:
        why = f"{error.args[0]} is missing"
    except (TypeError, ValueError) as error:
        why = str(error)
    return [{"type": INVALID, "why": f"{name!s:.80}: {why}", "arguments": given}]


def functions(tools: Mapping[str, Tool]) -> Vocabulary:
    def vocabulary(name: str, given: Given, view: View) -> list[Action]:
        if name not in tools:
            raise ValueError("there is no such tool")
        for key, schema in tools[name].parameters["properties"].items():
            if "enum" in schema and key in given and given[key] not in schema["enum"]:
                raise ValueError(unknown(key, f"{given[key]!s:.80}", schema["enum"]))
        return [tools[name].action(given)]

    return vocabulary


def fhir_action(name: str, given: object) -> Action:
    """For a bridge, whose client calls the tools of a `fhir` episode."""
    return translate(functions(fhir_tools.TOOLS), name, given, View((0, 0), (0, 0)))[0]


def _check(actions: Mapping[str, str], name: str, given: Given) -> None:
    if name in actions:
        only(given, actions[name])


def _numbers(value: Any, count: int) -> list[float]:
    value = literal(value)
    if not isinstance(value, list) or len(value) != count:
        raise ValueError(f"{value!r:.40} is not a list of {count} numbers")
    return [number(each) for each in value]


def _scroll(direction: Any, across: float, down: float) -> dict[str, Any]:
    if str(direction) not in _WAYS:
        raise ValueError(unknown("direction", f"{direction!s:.40}", _WAYS))
    x, y = _WAYS[direction]
    return {"type": "scroll", "dx": round(x * across), "dy": round(y * down)}


def _holding(keys: Any, action: Action) -> list[Action]:
    return [{"type": "key_down", "keys": keys}, action, {"type": "key_up", "keys": keys}]


def anthropic(name: str, given: Given, view: View) -> list[Action]:
    def point(key: str = "coordinate") -> dict[str, int]:
        return view.point(*_numbers(given[key], 2))

    _check(_ANTHROPIC, name, given)
    at = point() if "coordinate" in given and given["coordinate"] is not None else {}
    held = {"modifiers": keys} if (keys := given.get("text") or given.get("key")) else {}
    match name:
        case _ if name in _CLICKS:
            return [{"type": "click", **at, **_CLICKS[name], **held}]
        case "left_click_drag":
            return [{"type": "drag", "path": [point("start_coordinate"), point()], **held}]
        case "mouse_move":
            return [{"type": "move", **point()}]
        case "left_mouse_down" | "left_mouse_up":
            return [{"type": name.removeprefix("left_"), **at}]
        case "scroll":
            pixels = number(given["scroll_amount"]) * NOTCH
            return [{**_scroll(given["scroll_direction"], pixels, pixels), **at, **held}]
        case "type":
            return [{"type": "type", "text": given["text"]}]
        case "key":
            repeat = {} if given.get("repeat") is None else {"repeat": given["repeat"]}
            return [{"type": "key", "keys": given["text"], **repeat}]
        case "hold_key":
            if not 0 <= number(given["duration"]) <= 100_000:  # Were the wait refused, the key would stay down.
                raise ValueError("the duration is out of range")
            return _holding(given["text"], {"type": "wait", "seconds": given["duration"]})
        case "wait":
            return [{"type": "wait", "seconds": given.get("duration", 1)}]
        case "zoom":
            left, top, right, bottom = _numbers(given["region"], 4)
            if not (0 <= left < right <= view.size[0] and 0 <= top < bottom <= view.size[1]):
                raise ValueError(f"the region must have an area, and lie within {view.size[0]} by {view.size[1]}")
            edges = *view.distance(left, top), *view.distance(right, bottom)
            return [{"type": "zoom", "region": [round(edge) for edge in edges]}]
        case "screenshot" | "cursor_position":
            return [{"type": name}]
    raise ValueError("there is no such action")


def openai(name: str, given: Given, view: View) -> list[Action]:
    def point(place: Any = given) -> dict[str, int]:
        return view.point(place["x"], place["y"]) if isinstance(place, Mapping) else view.point(*_numbers(place, 2))

    _check(_OPENAI, name, {key: value for key, value in given.items() if key != "type"})
    held = {"modifiers": given["keys"]} if given.get("keys") else {}
    match name:
        case "click":
            return [{"type": "click", **point(), "button": given.get("button", "left"), **held}]
        case "double_click":
            return [{"type": "click", **point(), "button": given.get("button", "left"), "count": 2, **held}]
        case "move":
            move = {"type": "move", **point()}
            return _holding(given["keys"], move) if held else [move]
        case "drag":
            return [{"type": "drag", "path": [point(each) for each in given["path"]], **held}]
        case "scroll":
            dx, dy = view.distance(given.get("scroll_x", 0), given.get("scroll_y", 0))
            return [{"type": "scroll", **point(), "dx": round(dx), "dy": round(dy), **held}]
        case "keypress":
            return [{"type": "key", "keys": given["keys"]}]
        case "type":
            return [{"type": "type", "text": given["text"]}]
        case "wait" | "screenshot":
            return [{"type": name}]
    raise ValueError("there is no such action")


def google(name: str, given: Given, view: View) -> list[Action]:
    """Both of Gemini's vocabularies. Its coordinates are thousandths of the screen."""
    width, height = view.screen

    def point(prefix: str = "") -> dict[str, int]:
        x, y = number(given[f"{prefix}x"]), number(given[f"{prefix}y"])
        if not (0 <= x < 1000 and 0 <= y < 1000):
            raise ValueError(f"({x:g}, {y:g}) is off the screen, where both run from 0 to 999")
        return {"x": int(x * width // 1000), "y": int(y * height // 1000)}

    _check(_GOOGLE, name, given)
    at = point() if "x" in given or "y" in given else {}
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
            flags = {"clear": given.get("clear_before_typing", older), "enter": given.get("press_enter", older)}
            focus: list[Action] = [{"type": "click", **point()}] if older or at else []
            return [*focus, {"type": "type", "text": given["text"], **flags}]
        case "scroll" if "magnitude" not in given:
            pixels = number(given.get("magnitude_in_pixels", 300))
            return [{**_scroll(given["direction"], pixels, pixels), **at}]
        case "scroll" | "scroll_at" | "scroll_document":
            share = number(given.get("magnitude", 800)) / 1000
            at = at or {"x": width // 2, "y": height // 2}
            return [{**_scroll(given["direction"], share * width, share * height), **at}]
        case "drag_and_drop":
            path = [point("start_" * ("start_x" in given)), point("end_" if "end_x" in given else "destination_")]
            return [{"type": "drag", "path": path}]
        case "hotkey" | "key_combination":
            return [{"type": "key", "keys": given["keys"]}]
        case "press_key" | "key_down" | "key_up":
            return [{"type": name.removeprefix("press_"), "keys": given["key"]}]
        case "wait" | "wait_5_seconds":
            return [{"type": "wait", "seconds": given.get("seconds", 1) if name == "wait" else 5}]
        case "take_screenshot" | "open_web_browser":
            return [{"type": "screenshot"}]
        case "navigate":
            return [{"type": "navigate", "url": given["url"]}]
        case "go_back" | "go_forward":
            return [{"type": name.removeprefix("go_")}]
        case "search":
            raise ValueError("this browser has no search engine, and reaches only the tabs at the top of the screen")
    raise ValueError("there is no such action")
