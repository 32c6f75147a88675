"""Tracing: working out which downloaded page each page of an upload is a copy of, by how it looks.

An original is a page that was downloaded. `sheets` reads the upload, `aligning` finds the likeliest original and lays
the copy over it, and `comparing` decides whether they are the same.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from .. import pdf
from .aligning import PageCopy, Search
from .cells import OriginalCells
from .comparing import Comparison, compare
from .originals import Original
from .sheets import Sheet, sheets

__all__ = ["Original", "TraceResult", "trace"]

_MOST_COMPARISONS = 5
_QUOTED_PHRASES = 4
"""How many of another page's phrases show that a text layer quotes that page, and does not just misread its own."""


class TraceResult(NamedTuple):
    """What the pages of an upload turned out to be."""

    pages: list[str]
    """For each page, the id of the original that it is a whole and legible copy of, or ""."""
    altered: list[str]
    """The ids of the pages that those with no id were made from, or have hidden in them."""
    blank: int
    """How many of those with no id are empty paper, such as the back of a sheet."""


def trace(uploaded: bytes, originals: Sequence[Original]) -> TraceResult:
    """Match each page of an upload with the originals."""
    tracer, pages, altered, blank = _Tracer(originals), [], set[str](), 0
    for sheet in sheets(uploaded):
        page, sources = tracer.match(sheet) if originals else ("", set())
        pages.append(page)
        altered |= sources
        blank += not (page or sources) and sheet.is_blank()
    return TraceResult(pages, sorted(altered), blank)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Return every run of three words in a text."""
    words = re.findall(r"\w+", text.casefold())
    return set(zip(words, words[1:], words[2:], strict=False))


class _Tracer:
    """Matches pages with one set of originals, and remembers each picture that it has already matched."""

    def __init__(self, originals: Sequence[Original]) -> None:
        self._originals = originals
        self._seen: dict[str, tuple[Original | None, bool]] = {each.digest: (each, True) for each in originals}
        self._cells_of = lru_cache(maxsize=2)(OriginalCells)
        self._phrases_of = lru_cache(maxsize=None)(lambda original: _phrases(original.text()))

    @cached_property
    def _search(self) -> Search:
        return Search(self._originals)

    def match(self, sheet: Sheet) -> tuple[str, set[str]]:
        """Return the id of the original that a sheet is, or else "" and the ids of the originals that are in it."""
        shown, whole = self._match_picture(sheet)
        layers = list(sheet.layers())
        if shown and shown.recipe.picture and len(layers) == 1:  # That is the author's picture, in plain view.
            layers = []
        within = [shown, *self._footers(sheet.text), *(self._match_picture(layer)[0] for layer in layers)]
        sources = {each.id for each in within if each}
        if shown and whole and len(sources) == 1 and not sheet.has_more and not self._quotes(sheet.text, shown):
            return shown.id, set()
        return "", sources

    def _match_picture(self, sheet: Sheet) -> tuple[Original | None, bool]:
        """Return the original that a sheet is a picture of, and whether the picture is unaltered."""
        if sheet.digest not in self._seen:
            self._seen[sheet.digest] = self._recognise(PageCopy(sheet.picture()))
        return self._seen[sheet.digest]

    def _recognise(self, copy: PageCopy) -> tuple[Original | None, bool]:
        tried: list[tuple[Comparison, Original]] = []
        for alignment, likely in self._search.guesses(copy):
            for original in likely[: _MOST_COMPARISONS - len(tried)]:
                tried.append((found := compare(copy, self._cells_of(original), alignment), original))
                if found.same and not found.differing:
                    break
            if any(found.same or (found.derived and found.differing < 0.01) for found, _ in tried):
                break
        ranked = sorted(tried, key=lambda each: (not each[0].same, each[0].differing))
        return next(((each, found.same) for found, each in ranked if found.same or found.derived), (None, False))

    def _footers(self, text: str) -> list[Original]:
        """List the originals whose footer is in a text layer."""
        squeezed = "".join(text.split())
        return [each for each in self._originals if "".join("".join(pdf.footer(each.recipe)).split()) in squeezed]

    def _quotes(self, text: str, shown: Original) -> bool:
        """Whether a text layer has the words of a page other than the one that it lies on."""
        foreign = text and _phrases(text) - self._phrases_of(shown)
        return bool(foreign) and any(
            len(self._phrases_of(each).intersection(foreign)) >= _QUOTED_PHRASES for each in self._originals
        )
