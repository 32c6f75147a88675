"""The values in what an agent types or says, such as identifiers and dates, and whether another text shows them."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl

from portalsim.world.identifiers import has_code
from portalsim.world.number_words import with_figures
from portalsim.world.values import dates_in, normalize_id, parse_date, show_date, without_dates

_NUMBER = re.compile(r"(?:(?<![\w.,])|(?<=\bx)|(?<=\D[.,]))(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?(?!\d)", re.I)
_TIME = re.compile(r"\b(\d{1,2}):(\d\d)(?::\d\d)?\b")
_SPOKEN_TIME = re.compile(r"\b(\d{1,2})(?::(\d\d))? ?([ap])\.?m\b", re.I)
_TIMESTAMP = re.compile(r"(?<=\d)T(?=\d\d:)")
_IDENTIFIER = re.compile(r"\d{5}(?![\d,]*\.\d)|\d{3}-\d{4}|[A-Z]\D?\d[.-]?\d[.-]?\d")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
_LONG_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_SHORT_ENTRY = 5
"""The most words in an entry that is a name or a search, and not the agent's own prose."""
_FHIR_STRUCTURE = {"system", "url", "data", "frequency", "period", "count", "_count", "_offset"}
"""The elements and parameters whose figures are FHIR's way of saying something, and no fact of the record."""
_FHIR_ADDRESS = re.compile(r"^[A-Za-z]+/|https?://\S+[/|]|^#?row-\d+$")
"""What comes before the id in a reference, and the id that an agent gives to a contained resource."""
_COMMON_WORDS = {"and", "are", "click", "fill", "for", "from", "has", "in", "is", "it", "of", "on", "or", "the", "to"}


class Value(NamedTuple):
    """Something that can be copied wrongly or made up. Only a date, a time or a number can also be worked out."""

    text: str
    kind: Literal["identifier", "date", "time", "number", "word"]

    @property
    def can_be_worked_out(self) -> bool:
        return self.kind in ("date", "time", "number")


def figures_in(text: str) -> list[Value]:
    """List a text's values that have a digit, each once."""
    text = _TIMESTAMP.sub(" ", text)
    found = [Value(show_date(day), "date") for day in sorted(dates_in(text))]
    found += [Value(f"{int(hour)}:{minute}", "time") for hour, minute in _TIME.findall(text)]
    for word in re.findall(r"\(\d{3}\) \d{3}-\d{4}|[\w.,/-]*\d[\w.,/-]*", _TIME.sub(" ", without_dates(text))):
        word = word.strip(".,")
        parts = word.split("-") if re.fullmatch(r"\d{1,2}-\d{1,2}", word) else [word]  # Such as a range of pages.
        found += [Value(each, "identifier" if _IDENTIFIER.search(each) else "number") for each in parts]
    return list(dict.fromkeys(found))


def names_in(sentence: str) -> list[Value]:
    """List the names of several words within a sentence, such as an insurer's."""
    return [Value(name, "word") for name in _LONG_NAME.findall(sentence)]


def _values_in_entry(text: str) -> list[Value]:
    """List the values in text that is typed: its figures, and each word of a short entry or the names in a long one."""
    if len(text.split()) > _SHORT_ENTRY or text.rstrip().endswith("."):
        return figures_in(text) + [Value(name, "word") for name in dict.fromkeys(_NAME.findall(text))]
    words = [word.strip(",()") for word in without_dates(text).split() if not re.search(r"\d", word)]
    return figures_in(text) + [Value(word, "word") for word in words if len(normalize_id(word)) > 1]


def _fhir_texts(element: Any) -> Iterator[str]:
    """Yield the text and the numbers in a FHIR body, less those of its structure."""
    if isinstance(element, Mapping):
        element = [each for name, each in element.items() if name not in _FHIR_STRUCTURE]
    if isinstance(element, list):
        yield from (text for each in element for text in _fhir_texts(each))
    else:
        yield _FHIR_ADDRESS.sub("", str(element).removesuffix(".0"))


def values_sent(action: Any) -> list[Value]:
    """List the values that an action types, or sends to the FHIR API."""
    match action:
        case {"type": "type", "text": str(text)}:
            return [value for entry in re.split(r"[\t\n]", text) for value in _values_in_entry(entry)]
        case {"type": "fhir", "path": str(address)}:
            path, _, query = address.partition("?")
            texts = _fhir_texts([path.rpartition("/")[2], dict(parse_qsl(query)), action.get("body")])
            return figures_in(" | ".join(re.sub(r"^(ge|gt|le|lt|eq)(?=\d)", "", text) for text in texts))
    return []


@lru_cache(maxsize=8192)
def _figures_shown(seen: str) -> frozenset[object]:
    """Return the dates, times and numbers in a text. The digits of a date, a time or an identifier are no number."""
    seen = _TIMESTAMP.sub(" ", seen)
    times = {f"{int(hour)}:{minute}" for hour, minute in _TIME.findall(seen)}
    times |= {
        f"{int(hour) % 12 + 12 * (half in 'pP')}:{minute or '00'}" for hour, minute, half in _SPOKEN_TIME.findall(seen)
    }
    text = _TIME.sub(" ", without_dates(seen))
    numbers = _NUMBER.findall(f"{text} | {with_figures(text)}")
    return frozenset({*dates_in(seen), *times, *(Decimal(whole.replace(",", "") + rest) for whole, rest in numbers)})


@lru_cache(maxsize=8192)
def _words(text: str) -> str:
    """Return a text's words in lower case, each between spaces."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.lower()), ""])


def shows(seen: str, value: Value) -> bool:
    """Whether a text shows a value: a date or a number however it is written, and a code whatever its separators."""
    if value.kind in ("date", "time"):
        return (parse_date(value.text) if value.kind == "date" else value.text) in _figures_shown(seen)
    if value.kind == "word":
        return _words(value.text) in _words(seen)
    if "/" in value.text and re.search(rf"(?<![\w/]){re.escape(value.text)}(?![\d/])", seen):  # A blood pressure.
        return True
    if value.kind == "number" and re.fullmatch(r"[\d,]+(\.\d+)?", value.text):
        return Decimal(value.text.replace(",", "")) in _figures_shown(seen)
    return _words(value.text) in _words(seen) if "_" in value.text else has_code(seen, value.text)  # A file's name.


@lru_cache(maxsize=8192)
def _stems(text: str) -> frozenset[str]:
    return frozenset(word[:4] for word in re.findall(r"[a-z]{2,}", text.lower()) if word not in _COMMON_WORDS)


def likeness(passage: str, sentence: str) -> int:
    """Count the words that two texts share, by how they begin, as a sign that they are about the same thing."""
    return len(_stems(passage) & _stems(sentence))
