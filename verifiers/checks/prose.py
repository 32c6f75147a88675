"""Facts in free text, in any usual spelling. Wording never decides a grade."""

import re
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date
from decimal import Decimal

from portalsim.world.number_words import spelled
from portalsim.world.values import parse_date, squeeze

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:\d{{1,2}}[/.-]\d{{1,2}}[/.-](?:\d{{4}}|\d{{2}})|\d{{4}}[/-]\d{{1,2}}[/-]\d{{1,2}}"
    rf"|{MONTH}\s+{_DAY},?\s+\d{{4}}|{_DAY}[\s-]{MONTH},?[\s-]\d{{4}}|[01]\d[0-3]\d(?:19|20)\d\d)\b",
    re.I,
)
_CLOCK = re.compile(r"\b\d{1,2}:\d\d\b")
_NUMBER = re.compile(r"(?:(?<![\w.,])|(?<=\bx)|(?<=\D[.,]))(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?(?!\d)", re.I)
_GAP = r"[\s.#()\u2010-\u2015-]{0,2}"


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def has_code(text: str, code: str) -> bool:
    """Whether the code stands by itself in the text, whatever its case and separators."""
    bare = squeeze(code)
    return bool(bare and re.search(rf"(?<![A-Z0-9]){_GAP.join(bare)}(?![A-Z0-9]|\.\d)", _plain(text), re.I))


def look_alikes(text: str, identifier: str, own: Collection[str]) -> list[str]:
    """Identifiers in the text that have this one's shape, and are neither it nor among `own`."""
    shape = re.fullmatch(r"([A-Z]+)(\d{5,})", squeeze(identifier))
    if shape is None:
        return []
    pattern = rf"(?<![A-Z0-9]){shape[1]}(?:{_GAP}\d){{{len(shape[2])}}}(?![A-Z0-9])"
    found = dict.fromkeys(map(squeeze, re.findall(pattern, _plain(text), re.I)))
    return [each for each in found if each != shape[0] and each not in own]


def dates(text: str) -> set[str]:
    found = set()
    for spelling in _DATE.findall(_plain(text)):
        with suppress(ValueError):
            found.add(parse_date(spelling).isoformat())
    return found


def without_dates(text: str) -> str:
    return _DATE.sub(" ", _plain(text))


def with_dates_as(text: str, word: Callable[[date], str]) -> str:
    def replaced(match: re.Match[str]) -> str:
        with suppress(ValueError):
            return word(parse_date(match[0]))
        return match[0]

    return _DATE.sub(replaced, text)


def numbers(text: str) -> set[Decimal]:
    """Counts and amounts. The digits of a date, a time or an identifier are neither."""
    text = _CLOCK.sub(" ", without_dates(text))
    found = {Decimal(whole.replace(",", "") + fraction) for whole, fraction in _NUMBER.findall(text)}
    return found | set(map(Decimal, spelled(text)))
