"""Logging what the screens have shown a solution, and finding values that it typed without having seen them."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from portalsim.agent_driver.executors.form_page import find, find_all, strings_in
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.tasks.playbooks.intents import Fill, Intent
from portalsim.world.documents import content, pdf
from portalsim.world.identifiers import has_code
from portalsim.world.number_words import with_figures
from portalsim.world.schema import Page, PageSpec
from portalsim.world.store import Store
from portalsim.world.values import dates_in, normalize_id, without_dates

_NUMBER = re.compile(r"(?:(?<![\w.,])|(?<=\bx)|(?<=\D[.,]))(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?(?!\d)", re.I)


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


class Shown(NamedTuple):
    """What a screen shows: the lines of its own text, and the document pages that are upright on it."""

    text: list[str]
    papers: Sequence[Page] = ()

    def lines(self) -> list[str]:
        """List all of its lines. Those of a document's page are found by drawing it, which is slow."""
        return self.text + [line for page in self.papers for line in paper_lines(page)]


def shown_by(executor: FormExecutor) -> Shown:
    """Return all that the page in front shows, whether or not it would need scrolling to."""
    body = find(executor.front.root, "body")
    if body is None:
        return Shown([])
    text = [body.get("data-now", ""), *(" ".join(words) for each in strings_in(body) if (words := each.split()))]
    images = find_all(body, ".//img[@data-page]")
    pages = (upright_page(executor.world, each.get("data-page"), int(each.get("data-turn"))) for each in images)
    return Shown(text, [page for page in pages if page])


class VisibilityLog:
    """The text that a solution has been shown, and the values that it typed before it was shown them."""

    def __init__(self) -> None:
        self.unseen: list[str] = []
        """A sentence for each value that was typed before it had been seen."""
        self.pages_read: set[str] = set()
        """The ids of the document pages that have been shown upright."""
        self._screens: list[list[Shown]] = []
        self._lines: set[str] = set()
        self._texts: list[str] = []
        """For each screen that had new lines, those lines as one text. Their dates and numbers are found only once."""
        self._undrawn: list[Page] = []
        """The pages that were shown and are not yet in `_texts`. One is drawn only to look for a value."""

    @property
    def screens(self) -> list[list[str]]:
        """The lines seen before the first intent, and then during each."""
        return [[line for shown in screen for line in shown.lines()] for screen in self._screens]

    def add(self, lines: list[str], same_intent: bool = False, papers: Sequence[Page] = ()) -> None:
        """Log a screen's lines and whole document pages, as a new intent's or as more of the latest intent's."""
        if not (same_intent and self._screens):
            self._screens.append([])
        self._screens[-1].append(Shown(lines, papers))
        self._add_text(lines)
        self._undrawn += [page for page in papers if page.id not in self.pages_read]
        self.pages_read.update(page.id for page in papers)

    def _add_text(self, lines: list[str]) -> None:
        if new := [line for line in dict.fromkeys(lines) if line not in self._lines]:
            self._lines.update(new)
            self._texts.append(" | ".join(new))

    def _unseen_in(self, text: str) -> list[str]:
        """List the values in a text that nothing has shown. The latest screens are searched first."""
        while (values := list(_unseen(text, self._texts[::-1]))) and self._undrawn:
            self._add_text(paper_lines(self._undrawn.pop()))
        return values

    def intend(self, intent: Intent) -> None:
        """Note in `unseen` each value that an intent is about to type and that no screen has shown.

        A value that is worked out from a document need not have been shown, but each page of the document must.
        """
        if isinstance(intent, Fill) and intent.source:
            if not self.pages_read.issuperset(intent.source.pages):
                self.unseen.append(
                    f'It types {intent.text} into "{intent.label}", and had not read all of "{intent.source.title}", '
                    "from which that is worked out."
                )
        elif isinstance(intent, Fill):
            for text in (intent.text,) if intent.inputs is None else intent.inputs:
                self.unseen += [
                    f'It types {value} into "{intent.label}", and had not seen it.' for value in self._unseen_in(text)
                ]


_dates = lru_cache(maxsize=512)(dates_in)


@lru_cache(maxsize=512)
def _numbers(seen: str) -> set[Decimal]:
    """Return the counts and amounts on the screens. The digits of a date, a time or an identifier are neither."""
    text = re.sub(r"\b\d{1,2}:\d\d\b", " ", without_dates(seen))
    return {
        Decimal(whole.replace(",", "") + fraction)
        for whole, fraction in _NUMBER.findall(f"{text} | {with_figures(text)}")
    }


def _unseen(text: str, seen: list[str]) -> Iterator[str]:
    """Yield the identifiers, codes, dates and amounts in `text` that are in none of the texts `seen`."""
    if not re.search(r"\d", text) or (len(normalize_id(text)) < 40 and any(has_code(each, text) for each in seen)):
        return
    yield from sorted(day.isoformat() for day in dates_in(text) if not any(day in _dates(each) for each in seen))
    words = [word.strip(".,") for word in re.findall(r"[\w.,/-]*\d[\w.,/-]*", without_dates(text))]
    yield from (word for word in words if not any(_has_word(each, word) for each in seen))


def _has_word(seen: str, word: str) -> bool:
    """Whether a text shows a word that has a digit: as a number, if it is one, and otherwise as a code."""
    if "/" in word and re.search(rf"(?<![\w/]){re.escape(word)}(?![\d/])", seen):  # Such as a blood pressure.
        return True
    if re.fullmatch(r"[\d,]+(\.\d+)?", word):
        return Decimal(word.replace(",", "")) in _numbers(seen)
    return has_code(seen, word)
