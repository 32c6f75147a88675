"""Logging what the screens have shown a solution, and finding values that it typed without having seen them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from portalsim.agent_driver.executors.form_page import find, find_all, strings_in
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.agent_driver.screen_text import paper_lines, upright_page
from portalsim.agent_driver.values import figures_in, shows
from portalsim.tasks.playbooks.intents import Fill, Intent
from portalsim.world.identifiers import has_code
from portalsim.world.schema import Page
from portalsim.world.values import normalize_id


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


def _unseen(text: str, seen: list[str]) -> Iterator[str]:
    """Yield the identifiers, codes, dates and amounts in `text` that are in none of the texts `seen`."""
    if re.search(r"\d", text) and not (len(normalize_id(text)) < 40 and any(has_code(each, text) for each in seen)):
        yield from (value.text for value in figures_in(text) if not any(shows(each, value) for each in seen))
