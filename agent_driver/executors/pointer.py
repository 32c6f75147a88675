"""Intents as coordinate actions."""

import json
from collections.abc import AsyncIterator
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Intent, Read, ScrollPage, See, Tab, Tick

from ..browser import BrowserError
from ..contract import Action
from . import Stuck

if TYPE_CHECKING:
    from ..browser.screen import Screen

_SCROLLS = 12


class PointerExecutor:
    def __init__(self, screen: "Screen") -> None:
        self._screen = screen
        self._script = (files(__package__) / "locate.js").read_text("utf-8")
        self._found: dict[str, Any] = {}

    @property
    def text_read(self) -> str:
        return str(self._found.get("text", ""))

    async def actions_for(self, intent: Intent) -> AsyncIterator[Action]:
        """Each action must be carried out before the next is asked for."""
        async for scroll in self._reach(intent, *_target(intent)):
            yield scroll
        match intent:
            case Tab() | Click() | Tick() if not self._found.get("on"):
                yield self._click()
            case Fill(text=text, enter=enter) if enter or text != self._found["value"]:
                yield self._click()
                yield {"type": "type", "text": text, "clear": bool(self._found["value"]), "enter": enter}
            case Choose(option=option) if option != self._found["value"]:
                yield self._click()
                async for scroll in self._reach(intent, "option", option):
                    yield scroll
                yield self._click()

    def _click(self) -> Action:
        return {"type": "click", "x": self._found["x"], "y": self._found["y"]}

    async def _reach(self, intent: Intent, kind: str, name: str = "", within: str = "") -> AsyncIterator[Action]:
        for _ in range(_SCROLLS):
            try:
                self._found = await self._screen.evaluate(f"({self._script})(...{json.dumps([kind, name, within])})")
            except Exception as error:
                raise BrowserError(f"the browser failed: {error}") from error
            if "missing" in self._found:
                raise Stuck(f"{intent} is not on the screen, which says: {self._found['missing']}")
            if not (self._found.get("dy") or self._found.get("dx")):
                return
            yield {"type": "scroll", **self._found}
        raise Stuck(f"{intent} could not be scrolled into view")


def _target(intent: Intent) -> tuple[str, ...]:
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
