"""Choosing the font that prints each character, and refusing text with a character that no font prints."""

import unicodedata
from functools import lru_cache
from itertools import groupby

from pydantic import AfterValidator

from . import fonts

_SUBSTITUTES = {"\u2610": "[ ]", "\u2611": "[x]", "\u2612": "[x]"}  # Tick boxes.
_INVISIBLE = ("Cc", "Cf")


@lru_cache(maxsize=4096)
def _face_for(character: str, face: str) -> str | None:
    """Return the face that prints a character: `face` itself, a fallback, or None.

    Right-to-left scripts have none, since they would print reversed.
    """
    if character == "\n" or fonts.has_glyph(face, character):
        return face
    if unicodedata.bidirectional(character) in ("R", "AL") or unicodedata.category(character) == "Co":
        return None
    others = [fonts.extended(face), *fonts.SYMBOLS] if character.isalpha() else [*fonts.SYMBOLS, fonts.extended(face)]
    return next((each for each in others if fonts.has_glyph(each, character)), None)


def _spelling(character: str, face: str) -> str | None:
    """Return a character as it is printed, or None. A rare space is a plain one, and a full-width 5 is a 5."""
    if character.isspace():
        return character if character in "\n\u00a0" else " "
    if unicodedata.category(character) in _INVISIBLE or "\ufe00" <= character <= "\ufe0f":
        return ""
    spellings = character, _SUBSTITUTES.get(character) or unicodedata.normalize("NFKC", character)
    return next((each for each in spellings if all(_face_for(part, face) for part in each)), None)


def as_code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def font_runs(text: str, face: str) -> list[tuple[str, str]]:
    """Cut text into runs that have one face each, as `(face, run)`.

    A character that has no face, as an older world may hold, is printed as its code point: `[U+738B]`.
    """
    if text.isascii() and text.replace("\n", "").isprintable():
        return [(face, text)]
    spellings = ((each, _spelling(each, face)) for each in unicodedata.normalize("NFC", text))
    printed = "".join(as_code_point(each) if spelling is None else spelling for each, spelling in spellings)
    return [(found, "".join(run)) for found, run in groupby(printed, lambda each: _face_for(each, face) or face)]


def unprintable(text: str) -> str:
    """Return a sentence that names the first character which cannot be printed, or ""."""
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
