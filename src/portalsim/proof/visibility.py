"""Logging what the screens have shown a solution, and finding values that it typed without having seen them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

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


def is_upright(store: Store, page_id: str, turn: int) -> bool:
    """Whether a document's page can be read when the viewer has turned it by these degrees."""
    page = store.get_or_none(Page, page_id)
    return page is not None and not (turn + (page.recipe.scan.turn if page.recipe.scan else 0)) % 360


def paper_lines(store: Store, page_id: str, turn: int, top: float = 0, bottom: float = 1) -> list[str]:
    """List a document page's lines between these fractions of its height. A page that is not upright shows none."""
    if not is_upright(store, page_id, turn):
        return []
    drawn = _drawn_lines(store.get(Page, page_id).recipe.model_dump_json())
    return [line for height, line in drawn if top + 0.01 <= height <= bottom - 0.01]


def _papers(executor: FormExecutor) -> list[tuple[str, int]]:
    """List the document pages on the screen, each as its id and the degrees by which it is turned."""
    images = find_all(executor.front.root, "body//img[@data-page]")
    return [(image.get("data-page"), int(image.get("data-turn"))) for image in images]


def pages_shown(executor: FormExecutor) -> list[str]:
    """List the ids of the document pages that are upright on the screen."""
    return [id for id, turn in _papers(executor) if is_upright(executor.world, id, turn)]


def page_lines(executor: FormExecutor) -> list[str]:
    """All of the text on the page, whether or not it would need scrolling to."""
    body = find(executor.front.root, "body")
    if body is None:
        return []
    lines = [body.get("data-now", ""), *(" ".join(words) for text in strings_in(body) if (words := text.split()))]
    return lines + [line for id, turn in _papers(executor) for line in paper_lines(executor.world, id, turn)]


class VisibilityLog:
    """The text that a solution has been shown, and the values that it typed before it was shown them."""

    def __init__(self) -> None:
        self.screens: list[list[str]] = []
        """The lines seen before the first intent, and then during each."""
        self.unseen: list[str] = []
        """A sentence for each value that was typed before it had been seen."""
        self.pages_read: set[str] = set()
        """The ids of the document pages that have been shown upright."""
        self._lines: set[str] = set()
        self._texts: list[str] = []
        """For each screen that had new lines, those lines as one text. Their dates and numbers are found only once."""

    def add(self, lines: list[str], same_intent: bool = False) -> None:
        """Log the lines of a screen, as a new intent's or as more of the latest intent's."""
        if same_intent and self.screens:
            self.screens[-1] += lines
        else:
            self.screens.append(list(lines))
        if new := [line for line in dict.fromkeys(lines) if line not in self._lines]:
            self._lines.update(new)
            self._texts.append(" | ".join(new))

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
            seen = self._texts[::-1]  # Most values are copied from one of the latest screens.
            for text in (intent.text,) if intent.inputs is None else intent.inputs:
                self.unseen += [
                    f'It types {value} into "{intent.label}", and had not seen it.' for value in _unseen(text, seen)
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
