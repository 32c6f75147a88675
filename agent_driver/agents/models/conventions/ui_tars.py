"""UI-TARS's convention: a thought, then calls in Python's syntax. They are parsed, and never run."""

import ast
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress

from portalsim.world.errors import unknown_name_message

from .... import actions
from ....conditions import Observe
from ....contract import Action
from ....keys import key_name
from ..scratchpad import NOTE
from .base import Convention, Unreadable, check_arguments, clear_chords, key_chords, unique_arguments

_INSTRUCTIONS = r"""## Output Format
Thought: what you see, and what you will do next
Action: one of the calls below

## Action Space
click(point='<point>x y</point>')
left_double(point='<point>x y</point>')
right_single(point='<point>x y</point>')
drag(start_point='<point>x y</point>', end_point='<point>x y</point>')
hotkey(key='ctrl a') # Keys pressed together, in lower case, with spaces between.
type(content='words') # Write \' for a quote. A \n at the end presses Enter.
scroll(point='<point>x y</point>', direction='down') # Or up, left or right.
wait()
finished(content='what you did') # Ends the work.
"""
_CLICKS = {"click": ("left", 1), "left_double": ("left", 2), "right_single": ("right", 1)}
_KEYS = {"hotkey": "key", "press": "key", "keydown": "key_down", "keyup": "key_up", "release": "key_up"}
_POINT_ARGUMENT = "point|start_box|start_point"
_VERBS = {
    **dict.fromkeys([*_CLICKS, "left_single", "hover"], _POINT_ARGUMENT),
    **dict.fromkeys(_KEYS, "key|hotkey"),
    **dict.fromkeys(["type", "finished", "call_user"], "content"),
    "drag": "start_point|start_box end_point|end_box",
    "scroll": f"{_POINT_ARGUMENT} direction",
    "wait": "",
}
"""The arguments that each action takes."""
_DIRECTIONS = {"down": ("dy", 1), "up": ("dy", -1), "right": ("dx", 1), "left": ("dx", -1)}
_LABEL = re.compile(rf"{NOTE}|(?P<label>Action:[\s`]*(?=\w+\())", re.S)
_NOTE = re.compile(NOTE, re.S)
_UNESCAPED_CALL = re.compile(r"(type|finished)\(content=(['\"])((?:(?!\2\)\s*\n\s*\w+\().)*)\2\)", re.S)


def _calls(source: str) -> list[tuple[str, dict[str, object]]]:
    """Parse the calls after `Action:` into their names and arguments."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of an escape that it does not know.
            body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # The models often leave a quote or a line break in their text unescaped.
        if unescaped := _UNESCAPED_CALL.fullmatch(source):
            text = re.sub(r"\\([n'\"\\])", lambda escape: escape[1].replace("n", "\n"), unescaped[3])
            return [(unescaped[1], {"content": text})]
        raise Unreadable("the action is not a well-formed call, such as click(point='<point>10 20</point>')") from None
    calls = []
    for statement in body:
        match statement:
            case ast.Expr(ast.Call(ast.Name(verb), [], keywords)):
                with suppress(ValueError, TypeError, RecursionError):
                    calls.append(
                        (verb, unique_arguments([(str(each.arg), ast.literal_eval(each.value)) for each in keywords]))
                    )
                    continue
        raise Unreadable("an action is a call whose arguments are named and in quotes, such as type(content='words')")
    return calls


class UiTars(Convention):
    """`Thought:` and prose, then `Action:` and one or more calls."""

    name = "ui-tars"
    coordinates = "resized"
    scroll_unit = 500

    def instructions(self, observe: Observe) -> str:
        return f"{_INSTRUCTIONS}\n{self.grid}"

    def read(self, reply: str) -> tuple[str, list[Action]]:
        label = next((each for each in _LABEL.finditer(reply) if each["label"]), None)
        if not label:
            raise Unreadable("there is no action; end with a line such as Action: wait()")
        prose, rest = reply[: label.start()].strip().removeprefix("Thought:").strip(), reply[label.end() :]
        source = re.sub(r"(?m)^Action:\s*", "", _NOTE.sub("", rest)).strip().rstrip("`").rstrip()
        return "\n".join([prose, *_NOTE.findall(rest)]).strip(), [self._action(*call) for call in _calls(source)]

    def _point(self, arguments: Mapping[str, object], *names: str) -> dict[str, float]:
        """Read a point, or the middle of a box, in any of the brackets and markers that the models put round it."""
        value = next((arguments[name] for name in names if name in arguments), "")
        numbers = [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", str(value))]
        if len(numbers) not in (2, 4):
            raise Unreadable(f"{names[0]} must be given as '<point>x y</point>'")
        x, y = (sum(numbers[axis::2]) * 2 / len(numbers) for axis in (0, 1))
        return dict(zip("xy", self.grid.to_screen(x, y), strict=True))

    def _action(self, verb: str, arguments: Mapping[str, object]) -> Action:
        point_names = _POINT_ARGUMENT.split("|")
        if verb in _VERBS:
            check_arguments(verb, arguments, _VERBS[verb])
        match verb:
            case "click" | "left_single":
                return {"type": "click", **self._point(arguments, *point_names)}
            case "left_double":
                return {"type": "click", **self._point(arguments, *point_names), "count": 2}
            case "right_single":
                return {"type": "click", **self._point(arguments, *point_names), "button": "right"}
            case "hover":
                return {"type": "move", **self._point(arguments, *point_names)}
            case "drag":
                ends = [self._point(arguments, f"{end}_point", f"{end}_box") for end in ("start", "end")]
                return {"type": "drag", "path": ends}
            case "scroll":
                if (direction := str(arguments.get("direction")).strip().lower()) not in _DIRECTIONS:
                    raise Unreadable("scroll needs a direction: down, up, left or right")
                point = self._point(arguments, *point_names) if arguments.keys() & set(point_names) else {}
                return {"type": "scroll", **point, _DIRECTIONS[direction][0]: _DIRECTIONS[direction][1] * self.unit}
            case "type":
                if "content" not in arguments:
                    raise Unreadable("type needs content")
                return {"type": "type", "text": str(arguments["content"])}
            case "wait":
                return {"type": "wait", "seconds": 5}
            case "finished" | "call_user":
                return {"type": "done", "message": str(arguments.get("content", ""))}
            case _ if verb in _KEYS:
                if not (keys := str(arguments.get("key", arguments.get("hotkey", "")))):
                    raise Unreadable(f"{verb} needs a key")
                with suppress(ValueError):  # One key, whose name may be two words.
                    return {"type": _KEYS[verb], "keys": [key_name(keys)]}
                keys = re.sub(r"(?i)\b(page|arrow) (?=up|down|left|right)", r"\1", keys)
                return {"type": _KEYS[verb], "keys": re.sub(r"(?<=\w) *\+ *(?=\S)", " ", keys).split()}
        raise Unreadable(unknown_name_message("action", verb[:80], _VERBS))

    def write(self, prose: str, batch: Sequence[Action]) -> str:
        calls = [call for action in batch for call in self._write_calls(self._checked(action))]
        return f"Thought: {prose}\n" * bool(prose) + "Action: " + "\n\n".join(calls)

    def _write_calls(self, action: actions.ParsedAction) -> list[str]:
        def hotkeys(chords: list[list[str]]) -> list[str]:
            return [f"hotkey(key={' '.join(keys)!r})" for keys in chords]

        points = ["'<point>{} {}</point>'".format(*self.grid.from_screen(*point)) for point in action.points()]
        clicks = {how: verb for verb, how in _CLICKS.items()}
        match action:
            case actions.Click(modifiers=[]) if points and (action.button, action.count) in clicks:
                return [f"{clicks[action.button, action.count]}(point={points[0]})"]
            case actions.Drag(modifiers=[]):
                return [f"drag(start_point={points[0]}, end_point={points[-1]})"]
            case actions.Scroll(modifiers=[]) if action.dx or action.dy:
                at = f"point={points[0]}, " if points else ""
                directions = [
                    direction for direction, (axis, sign) in _DIRECTIONS.items() if getattr(action, axis) * sign > 0
                ]
                return [f"scroll({at}direction={direction!r})" for direction in directions]
            case actions.Type():
                text = action.text + "\n" * action.enter
                return [*hotkeys(clear_chords(action)), f"type(content={text!r})"]
            case actions.Key():
                return hotkeys(key_chords(action))
            case actions.Back() | actions.Forward():
                return hotkeys([["alt", "left" if action.type == "back" else "right"]])
            case actions.Wait() | actions.Screenshot():
                return ["wait()"]
            case actions.Done():
                return [f"finished(content={action.message!r})"]
            case actions.EndDay():
                return ["finished(content='')"]
        raise self._unsupported(action)
