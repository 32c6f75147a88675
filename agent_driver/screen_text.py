"""Reading the text that a screenshot shows, so that a proof or an export can tell what an agent could have copied."""

import asyncio
import json
import re
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from portalsim.world.documents import content, pdf
from portalsim.world.schema import Page, PageSpec
from portalsim.world.store import Store

from .browser import DEADLINE, BrowserError

if TYPE_CHECKING:
    from .episode import Episode
    from .screen_episode import ScreenEpisode

_FULL_LINE = 70
"""A line of a document with this many characters is taken to go on in the next."""
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\bDr\.)(?<!\bM[rs]\.)(?<!\bMrs\.)(?<!\bNo\.) (?=[A-Z])")


class ScreenText(NamedTuple):
    """The text in the viewport, with that of the part of a document's page that is there."""

    lines: list[str]
    """Each piece of text by itself."""
    passages: list[str]
    """The same text as paragraphs, table rows and labelled values, such as "Member ID: ZZQ559174763"."""
    pages: list[Page]
    """The document pages that are on the screen and upright."""


def sentences(text: str) -> list[str]:
    """Split a text into its sentences."""
    return _SENTENCE_END.split(text) if text else []


@lru_cache(maxsize=512)
def _drawn_lines(recipe_json: str) -> list[tuple[float, str]]:
    """List each line of a page's text, with its position as a fraction of the page's height."""
    recipe = PageSpec.model_validate_json(recipe_json)
    drawn = content.text_lines(pdf.render([recipe.model_copy(update={"scan": None})]))
    return drawn + [(0.5, line) for line in recipe.picture.words] if recipe.picture else drawn


def upright_page(store: Store, page_id: str, turn: int) -> Page | None:
    """Return a document's page if it can be read when the viewer has turned it by these degrees."""
    page = store.get_or_none(Page, page_id)
    return None if page is None or (turn + (page.recipe.scan.turn if page.recipe.scan else 0)) % 360 else page


def paper_lines(page: Page, top: float = 0, bottom: float = 1) -> list[str]:
    """List a document page's lines between these fractions of its height."""
    drawn = _drawn_lines(page.recipe.model_dump_json())
    return [line for height, line in drawn if top + 0.01 <= height <= bottom - 0.01]


def paper_passages(lines: list[str]) -> list[str]:
    """Rejoin a document's wrapped lines, and split them into sentences."""
    text = "".join(line + (" " if len(line) >= _FULL_LINE else "\n") for line in lines)
    return [sentence for paragraph in text.splitlines() for sentence in sentences(paragraph.strip())]


@cache
def _script() -> str:
    return (files(__package__) / "screen_text.js").read_text("utf-8")


async def read_screen(episode: "ScreenEpisode", always: bool = True) -> ScreenText:
    """Read an episode's screen. Without `always`, a page that has not been replaced or scrolled gives nothing."""
    try:
        shown = await asyncio.wait_for(episode.screen.evaluate(f"({_script()})({json.dumps(always)})"), DEADLINE)
    except Exception as error:
        raise BrowserError(f"the browser failed: {str(error) or 'it did not answer'}") from error
    text = ScreenText(shown["lines"], shown["passages"], [])
    for id, turn, top, bottom in shown["papers"]:
        if page := upright_page(episode.attempt.world, id, turn):
            lines = paper_lines(page, top, bottom)
            text.lines.extend(lines)
            text.passages.extend(paper_passages(lines))
            text.pages.append(page)
    return text


def text_file(folder: Path, step: int) -> Path:
    """Return the file that has the passages of a step's screenshot, as a JSON list."""
    return folder / f"{step:04}.json"


async def store_screen_text(episode: "ScreenEpisode") -> ScreenText:
    """Read an episode's screen, and store its passages beside the latest screenshot."""
    text = await read_screen(episode)
    with suppress(OSError):  # A full disk is no fault of the agent's, and the next step reports it.
        text_file(episode.folder, episode.observe().step).write_text(json.dumps(text.passages), "ascii")
    return text


async def keep_screen_text(episode: "Episode") -> None:
    """Store the text of an episode's screenshot, if it shows one and that has not been done."""
    if episode.conditions.has_pictures and not text_file(episode.folder, episode.observe().step).exists():
        with suppress(BrowserError):  # The next step reports it.
            await store_screen_text(cast("ScreenEpisode", episode))
