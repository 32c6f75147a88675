"""Reading the accessibility tree of an episode's screen, and finding the point of an element from its number."""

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
    """A numbered element as it is now. `open` and `options` are for a drop-down list."""

    role: str
    open: bool = False
    options: list[str] = field(default_factory=list)


@cache
def _script() -> str:
    return (files(__package__) / "tree.js").read_text("utf-8")


@lru_cache(maxsize=64)
def _text_layer(pdf_bytes: bytes) -> list[str]:
    return [line for _, line in content.text_lines(pdf_bytes)]


def page_text_lines(world: Store, key: str) -> list[str]:
    """List, in quotes, the lines of a document's page that a PDF viewer could select.

    They are read here, and not from a portal, so that no address gives them to an agent that has only screenshots.
    """
    if (page := world.get_or_none(Page, key)) is None:
        lines = uploaded_words(world, key)
    elif page.recipe.scan:
        lines = []
    else:
        lines = _text_layer(pdf.render([page.recipe])) + (page.recipe.picture.words if page.recipe.picture else [])
    return [json.dumps(line, ensure_ascii=False).translate(_ESCAPED) for line in lines]


class Tree:
    """The tree of one screen. It keeps the numbers of the version that the agent was given, and of the latest."""

    def __init__(self, screen: Screen, world: Store) -> None:
        self._screen, self._world = screen, world
        self._latest_version = self._agent_version = 0
        self.text = ""

    async def read(self) -> None:
        """Bring `text` up to date. Element numbers keep their old meaning until `use_latest_numbers`."""
        install = "" if self._latest_version else _script()
        self._latest_version += 1
        found = await self._screen.evaluate(
            f"{install}accessibility.read({self._latest_version}, {self._agent_version})"
        )
        lines: list[str] = found["lines"]
        if sheet := found["sheet"]:
            text = await asyncio.to_thread(page_text_lines, self._world, sheet["page"])
            lines[sheet["after"] - 1] += "" if text else " scanned, with no text"
            lines[sheet["after"] : sheet["after"]] = [sheet["indent"] + line for line in text]
        self.text = "\n".join(lines)

    def use_latest_numbers(self) -> None:
        """Make element numbers refer to the latest tree, which the agent is about to be given."""
        self._agent_version = self._latest_version

    async def _call(self, method: str, *arguments: int | None) -> Any:
        return await self._screen.evaluate(
            f"accessibility.{method}(...{json.dumps([self._agent_version, *arguments])})"
        )

    async def find(self, number: int) -> Element:
        """Look up an element by its number. Raise `BadAction` if it is unknown, stale or disabled."""
        found = await self._call("find", number)
        if "problem" in found:
            raise BadAction(f"element {number} {found['problem']}")
        return Element(**found)

    async def scroll_to(self, number: int, option: int | None = None) -> tuple[float, float]:
        """Scroll an element that was found, or its option at that index, into view, and return the point to click."""
        found = await self._call("reach", number, option)
        if found.get("scrolled"):
            await self._screen.next_frame()
        if not found.get("point"):
            raise BadAction(f"element {number} is covered; if a list is open over it, press Escape")
        return found["point"][0], found["point"][1]
