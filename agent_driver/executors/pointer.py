"""The executor that turns intents into clicks, scrolls and typing at coordinates, by locating targets in the
browser."""

import json
from collections.abc import AsyncIterator, Mapping
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from portalsim.tasks.playbooks.intents import (
    Choose,
    Click,
    ClickIfThere,
    Fill,
    Intent,
    Read,
    ScrollPage,
    See,
    SeeIfThere,
    Tab,
    Tick,
)

from ..browser import BrowserError
from ..contract import Action
from . import Stuck

if TYPE_CHECKING:
    from ..browser.screen import Screen

_MAX_SCROLLS = 12
"""The most scrolls that are tried to bring one target into view."""


class PointerExecutor:
    """A source of actions for one screen. It only looks at the page; the caller carries the actions out."""

    def __init__(self, screen: "Screen") -> None:
        self._screen = screen
        self._script = (files(__package__) / "locate.js").read_text("utf-8")
        self._location: dict[str, Any] = {}

    @property
    def text_read(self) -> str:
        """The text of the latest intent's target."""
        return str(self._location.get("text", ""))

    @property
    def target(self) -> Mapping[str, Any]:
        """What locate.js said of the latest intent's target."""
        return self._location

    def scrolls_to(self, intent: Intent) -> AsyncIterator[Action]:
        """Yield the scrolls that bring an intent's target into view."""
        return self._scroll_to(intent, *_target(intent))

    async def actions_for(self, intent: Intent) -> AsyncIterator[Action]:
        """Yield the actions for an intent. Each must be carried out before the next is asked for."""
        async for scroll in self.scrolls_to(intent):
            yield scroll
        match intent:
            case ClickIfThere() if "missing" in self._location:
                pass
            case Tab() | Click() | Tick() if not self._location.get("on"):
                yield self._click()
            case Fill(text=text, enter=enter) if enter or text != self._location["value"]:
                yield self._click()
                yield {"type": "type", "text": text, "clear": bool(self._location["value"]), "enter": enter}
            case Choose(option=option) if option != self._location["value"]:
                yield self._click()
                async for scroll in self._scroll_to(intent, "option", option):
                    yield scroll
                yield self._click()

    def _click(self) -> Action:
        return {"type": "click", "x": self._location["x"], "y": self._location["y"]}

    async def _scroll_to(self, intent: Intent, kind: str, name: str = "", within: str = "") -> AsyncIterator[Action]:
        """Locate a target, yielding scrolls until it is in view."""
        for _ in range(_MAX_SCROLLS):
            try:
                self._location = await self._screen.evaluate(f"({self._script})(...{json.dumps([kind, name, within])})")
            except Exception as error:
                raise BrowserError(f"the browser failed: {error}") from error
            if "missing" in self._location and not isinstance(intent, ClickIfThere | SeeIfThere):
                raise Stuck(f"{intent} is not on the screen, which says: {self._location['missing']}")
            if not (self._location.get("dy") or self._location.get("dx")):
                return
            yield {"type": "scroll", **self._location}
        raise Stuck(f"{intent} could not be scrolled into view")


def _target(intent: Intent) -> tuple[str, ...]:
    """Return the arguments that locate.js takes for an intent."""
    match intent:
        case Tab():
            return "tab", intent.id
        case Click():
            return "click", intent.name, intent.row
        case Fill() | Choose():
            return "field", intent.label
        case Tick():
            return "tick", intent.label, intent.group
        case Read():
            return "value", intent.label
        case See():
            return "text", intent.text
        case ScrollPage():
            return ("rest",)
