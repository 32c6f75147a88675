"""The words that show on a page of a person's own PDF, as lines. The caller holds PDFium's lock."""

from itertools import groupby
from typing import Any

from pypdfium2 import raw

from . import annotations
from .annotations import PlacedText

_HYPHEN_AT_LINE_END = {2: "-", 0xFFFE: "-"}  # As PDFium reports it.


def lines_of(document: Any, index: int) -> list[str]:
    """List a page's lines in the file's own order.

    A page with form fields or stamps is read row by row, so that each value is beside its label.
    """
    page = document[index]
    lines = _printed(page)
    if raw.FPDFPage_GetAnnotCount(page):
        crop, unmerged = page.get_bbox(), annotations.flatten(page)
        page.close()
        page = document[index]
        page.set_cropbox(*crop)
        flat = _printed(page)
        if unmerged or sum(map(len, flat)) != sum(map(len, lines)):
            lines = _rows([word for line in flat for word in line], unmerged)
    return [" ".join(word.text for word in line) for line in lines if line]


def _printed(page: Any) -> list[list[PlacedText]]:
    """List the words of each line, less those that the page's crop cuts off."""
    text, lines = page.get_textpage(), list[list[PlacedText]]([[]])
    codes = [raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars())]
    letters = [_HYPHEN_AT_LINE_END.get(code) or chr(min(code, 0x10FFFF)) for code in codes]
    for is_space, run in groupby(range(len(letters)), lambda index: letters[index].isspace() or not codes[index]):
        places = list(run)
        word = "".join(letters[index] for index in places)
        if is_space:
            lines += [[]] if "\n" in word else []
            continue
        left, bottom, right, top = zip(*(text.get_charbox(index, loose=True) for index in places), strict=True)
        box = annotations.box_on(page, min(left), min(bottom), max(right), max(top))
        if box[2] > 0 and box[3] > 0 and box[0] < 1 and box[1] < 1:
            lines[-1].append(PlacedText(word.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), box))
    return lines


def _middle(word: PlacedText) -> float:
    return (word.box[1] + word.box[3]) / 2


def _rows(words: list[PlacedText], fields: list[PlacedText]) -> list[list[PlacedText]]:
    """Group words and fields into rows.

    A word joins the row whose first word it is level with, and a field the highest row that runs through it.
    """
    rows: list[list[PlacedText]] = []
    for word in sorted(words, key=_middle):
        if rows and (word.box[1] < _middle(rows[-1][0]) or _middle(word) < rows[-1][0].box[3]):
            rows[-1].append(word)
        else:
            rows.append([word])
    for field in fields:
        if row := next((row for row in rows if field.box[1] <= _middle(row[0]) <= field.box[3]), None):
            row.append(field)
        else:
            rows.append([field])
    return [sorted(row, key=lambda word: word.box[0]) for row in sorted(rows, key=lambda row: _middle(row[0]))]
