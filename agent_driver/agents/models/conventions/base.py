"""The base class of conventions, the grid that a model's points are on, and helpers for reading and writing replies."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NoReturn

from portalsim.world.errors import PortalsimError

from .... import actions
from ....conditions import Observe
from ....contract import Action
from ..arguments import check_names

Coordinates = Literal["pixels", "0-1000", "resized"]
Size = tuple[int, int]


class Unreadable(PortalsimError):
    """A reply holds no action that can be run. The model is told the message."""


class Unwritable(PortalsimError):
    """The convention has no way to write an action."""


def resized(screen: Size, patch: int, min_pixels: int, max_pixels: int) -> Size:
    """Return the size that a Qwen2-VL image processor gives: sides in whole patches, and an area within bounds."""
    width, height = (max(1, round(side / patch)) * patch for side in screen)
    if not min_pixels <= width * height <= max_pixels:
        area, to_whole = (max_pixels, math.floor) if width * height > max_pixels else (min_pixels, math.ceil)
        scale = math.sqrt(screen[0] * screen[1] / area)
        width, height = (max(1, to_whole(side / scale / patch)) * patch for side in screen)
    return width, height


def number(value: object, name: str) -> float:
    """Return a model's number, or raise `Unreadable` if it is not one or is absurdly large."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e9:
        raise Unreadable(f"{name} must be a number, and {value!r:.60} is not")
    return value


def check_arguments(verb: str, arguments: Mapping[str, Any], allowed: str) -> None:
    """Raise `Unreadable` for an argument that is not in `allowed`, such as "x y keys|key"."""
    try:
        check_names(arguments, allowed)
    except ValueError as error:
        raise Unreadable(f"{verb}: {error}") from None


def unique_arguments(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """Make a dict of arguments. Raise `Unreadable` if one has two values, since one of them would be dropped."""
    arguments: dict[str, Any] = {}
    for name, value in pairs:
        if arguments.setdefault(name, value) != value:
            raise Unreadable(f"{name!r:.80} is given twice")
    return arguments


def decode(text: str, start: int = 0) -> tuple[Any, int]:
    """Return the JSON value that begins at `start`, and where it ends. A string may hold a bare line break."""

    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is not a number")

    try:
        return json.JSONDecoder(strict=False, parse_constant=refuse, object_pairs_hook=unique_arguments).raw_decode(
            text, start
        )
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"the action is not valid JSON: {error}") from None


@dataclass(frozen=True)
class Grid:
    """The coordinates of a model's points: a grid of `size`, stretched over the screen."""

    screen: Size
    size: Size

    def to_screen(self, x: object, y: object) -> tuple[float, float]:
        x, y = number(x, "x"), number(y, "y")
        if self.size == self.screen:
            return x, y
        (columns, rows), (width, height) = self.size, self.screen
        if not (0 <= x <= columns and 0 <= y <= rows):
            raise Unreadable(f"({x:g}, {y:g}) is off the screen, which is {columns} by {rows}")
        # The grid's last line is the screen's last pixel.
        return min(round(x * width / columns), width - 1), min(round(y * height / rows), height - 1)

    def from_screen(self, x: float, y: float) -> tuple[int, int]:
        return round(x * self.size[0] / self.screen[0]), round(y * self.size[1] / self.screen[1])

    def __str__(self) -> str:
        return f"Points run from (0, 0) at the screen's top left to {self.size} at its bottom right."


class Convention(ABC):
    """A format for a model's replies: how to ask for it, read it and write it."""

    name: ClassVar[str]
    coordinates: ClassVar[Coordinates]
    """The coordinates that its models use, unless an option says otherwise."""
    scroll_unit: ClassVar[int] = 1
    """The pixels in one unit of its scroll action, unless an option says otherwise."""
    has_elements: ClassVar[bool] = False
    """Whether it can act on an element of the accessibility tree."""

    def __init__(self, grid: Grid, scroll_unit: int | None = None) -> None:
        self.grid, self.unit, self.unit_is_set = grid, scroll_unit or self.scroll_unit, scroll_unit is not None

    @abstractmethod
    def instructions(self, observe: Observe) -> str:
        """Return what the system prompt says about the form of a reply."""

    @abstractmethod
    def read(self, reply: str) -> tuple[str, list[Action]]:
        """Return a reply's prose, and its one or more actions in screen pixels, or raise `Unreadable`."""

    @abstractmethod
    def write(self, prose: str, batch: Sequence[Action]) -> str:
        """Write the reply that asks for these actions, or raise `Unwritable`."""

    def _checked(self, action: Action) -> actions.ParsedAction:
        if isinstance(action, dict) and action.get("element") is not None:
            raise Unwritable(f"{self.name} cannot say an action on an element")
        try:
            return actions.parse(action, self.grid.screen)
        except actions.BadAction:
            raise Unwritable(f"{self.name} cannot say a malformed action") from None

    def _unsupported(self, action: actions.ParsedAction) -> Unwritable:
        return Unwritable(f"{self.name} cannot say one of its `{action.type}` actions")


def key_chords(action: actions.Key) -> list[list[str]]:
    """List each chord of a key action, in the lower-case names that open models were trained on."""
    short = {"Control": "ctrl", "Escape": "esc"}
    return [
        [key if len(key) == 1 else short.get(key, key.lower().removeprefix("arrow")) for key in chord]
        for chord in action.keys * action.repeat
    ]


def clear_chords(action: actions.Type) -> list[list[str]]:
    """List the chords that stand in for a type action's `clear`. Typing replaces what is selected."""
    return [["ctrl", "a"], *([] if action.text else [["backspace"]])] if action.clear else []
