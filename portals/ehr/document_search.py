"""Searching a chart's documents: by type and source, by what the list shows, and by the text of born-digital pages."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from flask import abort

from portalsim.world.documents.text import lines_of
from portalsim.world.schema import Document, DocumentKind, Page, PageSpec
from portalsim.world.store import Store
from portalsim.world.values import parse_date, show_date

from ..kit.listing import MAX_WORDS

_MOST_SNIPPETS = 2
_BEFORE, _LENGTH = 70, 170
"""How many characters a snippet has before its first match, and in all."""


class Snippet(NamedTuple):
    """A passage in which a search found a word."""

    page: int
    pieces: list[str]
    """Its text, cut so that every second piece is a match."""


class Found(NamedTuple):
    """The result of a search."""

    query: Mapping[str, str]
    documents: list[Document]
    snippets: dict[str, list[Snippet]]
    """The passages that have most of the words, by document id."""
    more: dict[str, int]
    """How many further passages have any, by document id."""
    unsearched: list[Document]
    """The documents that pass the filters and do not match, but have a page whose text was not searched."""


class Filters(NamedTuple):
    """The choices of the list's filters, each as a value and its name."""

    kinds: dict[str, str]
    sources: dict[str, str]


def filters_for(store: Store, documents: list[Document]) -> Filters:
    """Return the types and the sources that these documents have, in the order of the alphabet."""
    kinds = [store.get(DocumentKind, id) for id in {each.kind for each in documents}]
    return Filters(
        {kind.id: kind.name for kind in sorted(kinds, key=lambda kind: (kind.name.casefold(), kind.id))},
        {source: source for source in sorted({each.source for each in documents})},
    )


def search_documents(store: Store, documents: list[Document], query: Mapping[str, str]) -> Found:
    """Keep the documents of the query's `kind` and `source` that have every word of its `q`.

    A word matches the start of a word, in any case. Words in quotes are a phrase, and a date may be spelt in any usual
    way. A restricted record's text is not searched, so that none of it shows without the viewer's warning.
    """
    found, patterns = Found(query, [], {}, {}, []), _patterns(query.get("q", ""))
    kept = [
        each for each in documents if all(query.get(key) in (None, getattr(each, key)) for key in ("kind", "source"))
    ]
    if not patterns:
        return found._replace(documents=kept)
    kinds = filters_for(store, kept).kinds
    for document in kept:
        recipes = [store.get(Page, id).recipe for id in document.pages]
        pages = {n: each for n, each in enumerate(recipes, 1) if _has_text(each) and not document.restricted}
        passages = [(number, line) for number, recipe in pages.items() for line in _passages(recipe)]
        listed = [document.title, kinds[document.kind], document.source, show_date(document.date)]
        text = "\n".join([*listed, *(line for _, line in passages)])
        if all(pattern.search(text) for pattern in patterns):
            found.documents.append(document)
            found.snippets[document.id], found.more[document.id] = _snippets(passages, patterns)
        elif len(pages) < len(recipes):
            found.unsearched.append(document)
    return found


def _patterns(typed: str) -> list[re.Pattern[str]]:
    """Return a pattern for each word, phrase or date that was typed."""
    terms = [" ".join((phrase or word).split()) for phrase, word in re.findall(r'"([^"]*)"|([^\s,"]+)', typed)]
    if len(terms) > MAX_WORDS:
        abort(400, f"A search takes at most {MAX_WORDS} words. Go back, and search for fewer.")
    patterns = []
    for term in filter(None, terms):
        spellings = [term]
        with suppress(ValueError):  # If it is no date after all, it is looked for as typed.
            spellings += [show_date(parse_date(term))] if re.search(r"\d[/-]\d", term) else []
        start = r"(?<![^\W_])" if term[0].isalnum() else ""
        patterns.append(re.compile(f"{start}(?:{'|'.join(map(re.escape, spellings))})", re.I))
    return patterns


def _has_text(recipe: PageSpec) -> bool:
    return recipe.scan is None and (recipe.picture is None or bool(recipe.picture.words))


def _passages(recipe: PageSpec) -> Iterator[str]:
    """Yield a page's paragraphs and rows, each on one line. A tick's says whether it is ticked."""
    lines = list(recipe.picture.words) if recipe.picture else []
    for block in recipe.blocks:
        lines += [": ".join(row) for row in block.rows] if block.kind == "fields" else lines_of(block)
    return (" ".join(line.split()) for line in lines)


def _snippets(passages: list[tuple[int, str]], patterns: list[re.Pattern[str]]) -> tuple[list[Snippet], int]:
    """Return the passages that have most of the words, and the number of others that have any."""
    counted = [(sum(bool(each.search(line)) for each in patterns), page, line) for page, line in passages]
    hits = sorted((each for each in counted if each[0]), key=lambda each: -each[0])
    any_word = re.compile(f"({'|'.join(each.pattern for each in patterns)})", re.I)
    shown = [Snippet(page, any_word.split(_around(line, any_word))) for _, page, line in hits[:_MOST_SNIPPETS]]
    return shown, len(hits) - len(shown)


def _around(line: str, any_word: re.Pattern[str]) -> str:
    """Cut a long line down to the whole words around its first match. A tick box at its start is kept."""
    match = any_word.search(line)
    if match is None or len(line) <= _LENGTH:
        return line
    start = line.rfind(" ", 0, max(0, match.start() - _BEFORE)) + 1
    end = f"{line} ".find(" ", min(len(line), max(start + _LENGTH, match.end())))
    box = line[:4] if line.startswith(("[x] ", "[ ] ")) else ""
    head = f"{box}\u2026 " if start > len(box) else line[:start]
    return head + line[start:end] + " \u2026" * (end < len(line))
