"""The actions that an agent can send, as models that check each one before it reaches the browser or the API."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from portalsim.world.errors import PortalsimError, unknown_name_message

from .keys import MODIFIERS, Chord, key_name, parse_chords

KINDS: dict[str, type["ParsedAction"]] = {}
"""The model of each action on a screen, by its `type`."""
INVALID = "invalid"
"""The `type` that an adapter sends, with `why`, for a reply that it cannot read. It is refused, and costs a step."""
MAX_PRESSES = 1000
"""The most key presses in one action: its chords times its repeats, or the tabs and newlines of its text."""
MAX_BATCH = 10_000
"""The most actions in one batch."""


class BadAction(PortalsimError):
    """An action that is malformed or cannot be done. It costs a step, is reported to the agent, and ends nothing."""


def _refuse_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _modifiers(value: Any) -> list[str]:
    names = value.split("+") if isinstance(value, str) else value or []
    keys = [key_name(name) for name in names if name] if isinstance(names, list | tuple) else [""]
    if not set(keys) <= set(MODIFIERS):
        raise ValueError("must be among ctrl, shift, alt and cmd")
    return keys


def _upper_case(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


def _point(value: Any) -> Any:
    return (value.get("x"), value.get("y")) if isinstance(value, Mapping) else value


def _count_presses(chords: list[Chord]) -> int:
    """Count the keys in the chords that are not modifiers."""
    return sum(key not in MODIFIERS for chord in chords for key in chord)


Number = Annotated[float, BeforeValidator(_refuse_bool), Field(allow_inf_nan=False, ge=-100_000, le=100_000)]
ElementNumber = Annotated[int, BeforeValidator(_refuse_bool), Field(ge=0, le=100_000)]
Point = Annotated[tuple[Number, Number], BeforeValidator(_point)]
Modifiers = Annotated[list[str], BeforeValidator(_modifiers)]
Keys = Annotated[
    list[Chord],
    BeforeValidator(parse_chords),
    Field(validation_alias=AliasChoices("keys", "key"), max_length=100),
]


class ParsedAction(BaseModel):
    """An action whose fields have been checked. A subclass with a `type` registers itself in `KINDS`."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)
    type: ClassVar[str]

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "type" in vars(cls) and cls.type != "fhir":
            KINDS[cls.type] = cls

    def points(self) -> list[tuple[float, float]]:
        """List the points on the screen that the action names. Raise `BadAction` if they are not given properly."""
        return []

    @property
    def presses(self) -> int:
        """How many keys the action presses one by one. Text that is typed in one piece counts as one."""
        return 0


class AtPoint(ParsedAction):
    """A mouse action at `x` and `y`. With neither, it happens where the pointer is."""

    x: Number | None = None
    y: Number | None = None

    def points(self) -> list[tuple[float, float]]:
        if (self.x is None) != (self.y is None):
            raise BadAction(f"{self.type}: give both x and y")
        return [] if self.x is None or self.y is None else [(self.x, self.y)]


class AtTarget(AtPoint):
    """A mouse action at a point, or at an element of the accessibility tree."""

    element: ElementNumber | None = None

    def points(self) -> list[tuple[float, float]]:
        if self.element is not None and (self.x is not None or self.y is not None):
            raise BadAction(f"{self.type}: give an element, or x and y, but not both")
        return super().points()


class Click(AtTarget):
    type = "click"
    button: Literal["left", "right", "middle", "wheel", "back", "forward"] = "left"
    count: int = Field(default=1, ge=1, le=3)
    modifiers: Modifiers = []


class Move(AtTarget):
    type = "move"

    def points(self) -> list[tuple[float, float]]:
        if self.element is None and self.x is None and self.y is None:
            raise BadAction("move: give both x and y")
        return super().points()


class MouseDown(AtPoint):
    type = "mouse_down"
    button: Literal["left", "right"] = "left"


class MouseUp(AtPoint):
    type = "mouse_up"
    button: Literal["left", "right"] = "left"


class Drag(ParsedAction):
    type = "drag"
    path: list[Point] = Field(min_length=2, max_length=200)
    modifiers: Modifiers = []

    def points(self) -> list[tuple[float, float]]:
        return self.path


class Scroll(AtTarget):
    type = "scroll"
    dx: Number = 0
    dy: Number = 0
    modifiers: Modifiers = []


class Type(ParsedAction):
    type = "type"
    text: str = Field(max_length=10_000)
    clear: bool = False
    enter: bool = False
    element: ElementNumber | None = None

    @property
    def presses(self) -> int:
        return max(len(re.findall(r"\r\n|[\r\n\t]", self.text)), bool(self.text or self.clear or self.enter))


class Select(ParsedAction):
    type = "select"
    element: ElementNumber
    option: str = Field(max_length=2000)


class Key(ParsedAction):
    type = "key"
    keys: Keys
    repeat: int = Field(default=1, ge=1, le=200)

    @property
    def presses(self) -> int:
        return _count_presses(self.keys) * self.repeat


class KeyDown(ParsedAction):
    type = "key_down"
    keys: Keys

    @property
    def presses(self) -> int:
        return _count_presses(self.keys)


class KeyUp(ParsedAction):
    type = "key_up"
    keys: Keys


class Zoom(ParsedAction):
    type = "zoom"
    region: tuple[Number, Number, Number, Number]

    def points(self) -> list[tuple[float, float]]:
        left, top, right, bottom = self.region
        if right - left < 1 or bottom - top < 1:
            raise BadAction("zoom: the region is [left, top, right, bottom], and must have an area")
        return [(left, top), (right - 1, bottom - 1)]


class Navigate(ParsedAction):
    type = "navigate"
    url: str = Field(max_length=2000)


class Wait(ParsedAction):
    type = "wait"
    seconds: Annotated[Number, Field(ge=0)] = 1


class Back(ParsedAction):
    type = "back"


class Forward(ParsedAction):
    type = "forward"


class Screenshot(ParsedAction):
    type = "screenshot"


class CursorPosition(ParsedAction):
    type = "cursor_position"


class Done(ParsedAction):
    type = "done"
    message: str = Field(default="", validation_alias=AliasChoices("message", "answer"))
    status: str = ""


class EndDay(ParsedAction):
    """The end of a backlog's working day."""

    type = "end_day"


class Fhir(ParsedAction):
    """A call to the FHIR API, in an episode that has no screen."""

    type = "fhir"
    method: Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(_upper_case)] = "GET"
    path: str = Field(max_length=4000)
    body: dict[str, Any] | None = None
    offset: Annotated[int, BeforeValidator(_refuse_bool), Field(ge=0)] = 0
    """How many characters to skip, in a reply that is too long to be given whole."""


_FHIR_KINDS: dict[str, type[ParsedAction]] = {"fhir": Fhir, "done": Done}


def element_of(action: ParsedAction) -> int | None:
    """Return the number of the tree's element that an action is aimed at, if any."""
    return action.element if isinstance(action, AtTarget | Type | Select) else None


def parse(raw: object, screen: tuple[int, int] | None) -> ParsedAction:
    """Check what an agent sent, and return it as an action or raise `BadAction`.

    `screen` is the screen's size, or None in a `fhir` episode, whose only actions are `fhir` and `done`.
    """
    kinds, example = (KINDS, "wait") if screen else (_FHIR_KINDS, "done")
    if not isinstance(raw, Mapping) or not isinstance(raw.get("type"), str):
        raise BadAction(f'an action is an object with a "type", such as {{"type": "{example}"}}, and not {raw!r:.80}')
    if raw["type"] == INVALID and "why" in raw:
        raise BadAction(str(raw["why"])[:500])
    if raw["type"] not in kinds:
        if raw["type"] in KINDS:
            raise BadAction(f"{raw['type']}: this episode has no screen; its actions are fhir and done")
        if raw["type"] in _FHIR_KINDS:
            raise BadAction("fhir: this episode is worked on the screen, and cannot call the API")
        raise BadAction(unknown_name_message("action", raw["type"][:80], kinds))
    kind = kinds[raw["type"]]
    try:
        action = kind.model_validate({key: value for key, value in raw.items() if key != "type" and value is not None})
    except ValidationError as error:
        first = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
        name = str(first["loc"][0])[:80] if first["loc"] else "fields"
        cause = f"{name}: {first['msg'].removeprefix('Value error, ')}"
        if first["type"] == "extra_forbidden":
            cause = unknown_name_message("field", name, kind.model_fields)
        raise BadAction(f"{kind.type}: {cause}") from None
    if action.presses > MAX_PRESSES:
        what = "tabs and newlines" if isinstance(action, Type) else "key presses"
        raise BadAction(f"{kind.type}: one action can have {MAX_PRESSES:,} {what}, and this has {action.presses:,}")
    for x, y in action.points():
        if screen and not (0 <= x < screen[0] and 0 <= y < screen[1]):
            raise BadAction(f"{kind.type}: ({x:g}, {y:g}) is off the screen, which is {screen[0]} by {screen[1]}")
    return action
