"""Which font prints each character, and the refusal of a text that has one which none prints."""

import unicodedata
from functools import lru_cache
from itertools import groupby

from pydantic import AfterValidator

from . import fonts

_STAND_INS = {"\u2610": "[ ]", "\u2611": "[x]", "\u2612": "[x]"}  # Tick boxes.
_UNSEEN = ("Cc", "Cf")


@lru_cache(maxsize=4096)
def _face_for(character: str, face: str) -> str | None:
    """`face` itself, or the one that stands in for it. Right-to-left scripts have none: they would print reversed."""
    if character == "\n" or fonts.has(face, character):
        return face
    if unicodedata.bidirectional(character) in ("R", "AL") or unicodedata.category(character) == "Co":
        return None
    others = [fonts.extended(face), *fonts.SYMBOLS] if character.isalpha() else [*fonts.SYMBOLS, fonts.extended(face)]
    return next((each for each in others if fonts.has(each, character)), None)


def _spelling(character: str, face: str) -> str | None:
    """The character as it is printed. A rare space is a plain one, and a full-width 5 is a 5."""
    if character.isspace():
        return character if character in "\n\u00a0" else " "
    if unicodedata.category(character) in _UNSEEN or "\ufe00" <= character <= "\ufe0f":
        return ""
    spellings = character, _STAND_INS.get(character) or unicodedata.normalize("NFKC", character)
    return next((each for each in spellings if all(_face_for(part, face) for part in each)), None)


def numbered(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def runs(text: str, face: str) -> list[tuple[str, str]]:
    """The text cut into stretches of one face each, as `(face, stretch)`.

    A character that has no face, as an older world may hold, is printed as its number: `[U+738B]`.
    """
    if text.isascii() and text.replace("\n", "").isprintable():
        return [(face, text)]
    spellings = ((each, _spelling(each, face)) for each in unicodedata.normalize("NFC", text))
    printed = "".join(numbered(each) if spelling is None else spelling for each, spelling in spellings)
    return [(found, "".join(run)) for found, run in groupby(printed, lambda each: _face_for(each, face) or face)]


def unprintable(text: str) -> str:
    """A sentence that names the first character which cannot be printed, or ""."""
    for each in "" if text.isascii() else unicodedata.normalize("NFC", text):
        if _spelling(each, "sans") is None:
            named = f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip()
            shown = f'"{each}" ({named})' if each.isprintable() else named
            return f"The character {shown} cannot be printed. Use Latin, Greek or Cyrillic letters."
    return ""


def _printable(text: str) -> str:
    if problem := unprintable(text):
        raise ValueError(problem)
    return text


PRINTED = AfterValidator(_printable)
"""Marks a field that ends up on paper, as in `Annotated[ShortText, PRINTED]`."""
