"""The accessibility tree of an episode's screen, and the way back from its numbers to points."""

import asyncio
import json
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from portalsim.world.documents import content, pdf
from portalsim.world.documents.files import uploaded_words
from portalsim.world.schema import Page
from portalsim.world.store import Store

from ..actions import BadAction
from .screen import Screen

_ESCAPED = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))}


@dataclass(frozen=True)
class Element:
    role: str
    open: bool = False
    options: list[str] = field(default_factory=list)


@cache
def _script() -> str:
    return (files(__package__) / "tree.js").read_text("utf-8")


@lru_cache(maxsize=64)
def _text_layer(drawn: bytes) -> list[str]:
    return [line for _, line in content.text_lines(drawn)]


def _text_of(world: Store, key: str) -> list[str]:
    """What a PDF viewer could select. It is read here, so that no portal address gives it to other agents."""
    if (page := world.maybe(Page, key)) is None:
        lines = uploaded_words(world, key)
    elif page.recipe.scan:
        lines = []
    else:
        lines = _text_layer(pdf.render([page.recipe])) + (page.recipe.picture.words if page.recipe.picture else [])
    return [json.dumps(line, ensure_ascii=False).translate(_ESCAPED) for line in lines]


class Tree:
    def __init__(self, screen: Screen, world: Store) -> None:
        self._screen, self._world = screen, world
        self._latest = self._held = 0
        self.text = ""

    async def read(self) -> None:
        """Bring `text` up to date. Numbers go on meaning what they did until `hand_over`."""
        install = "" if self._latest else _script()
        self._latest += 1
        found = await self._screen.evaluate(f"{install}accessibility.read({self._latest}, {self._held})")
        lines: list[str] = found["lines"]
        if sheet := found["sheet"]:
            text = await asyncio.to_thread(_text_of, self._world, sheet["page"])
            lines[sheet["after"] - 1] += "" if text else " scanned, with no text"
            lines[sheet["after"] : sheet["after"]] = [sheet["indent"] + line for line in text]
        self.text = "\n".join(lines)

    def hand_over(self) -> None:
        """The agent is about to be given the latest tree."""
        self._held = self._latest

    async def _ask(self, method: str, *arguments: int | None) -> Any:
        return await self._screen.evaluate(f"accessibility.{method}(...{json.dumps([self._held, *arguments])})")

    async def find(self, number: int) -> Element:
        found = await self._ask("find", number)
        if "problem" in found:
            raise BadAction(f"element {number} {found['problem']}")
        return Element(**found)

    async def reach(self, number: int, option: int | None = None) -> tuple[float, float]:
        """Scroll an element that was found, or its option at that place, into view, and say where to point."""
        found = await self._ask("reach", number, option)
        if found.get("scrolled"):
            await self._screen.next_frame()
        if not found.get("point"):
            raise BadAction(f"element {number} is covered; if a list is open over it, press Escape")
        return found["point"][0], found["point"][1]
