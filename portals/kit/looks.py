"""What templates use to follow the world's look: its labels, and its orders of fields and columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

from flask import g
from jinja2 import pass_context
from markupsafe import Markup

from portalsim.world.looks import Labels, Look

_CELL = re.compile(r"(?=<td[ >])")
_FIELD_NAME = re.compile(r'name="([^"]*)"')
_STAYS_AFTER_PREVIOUS = {
    "Thru",
    "Value",
    "Flag",
    "Normal range",
    "Directions",
    "Modifier",
    "Adjustments",
    "Remarks",
    "Rmk",
    "Adj Grp-Rsn",
}
"""The heads of columns that are read together with the one before them."""


def start_look(look: Look, portal: str) -> None:
    """Make a look the current request's."""
    g.look, g.portal, g.labels = look, portal, look.labels(portal)


def look() -> Look:
    """Return the current request's look."""
    found: Look = g.look
    return found


def labels() -> Labels:
    """Return the labels of the current request's portal."""
    found: Labels = g.labels
    return found


# Jinja would work a filter of constant text out once, when it compiles the template, unless the filter takes a context.
@pass_context
def label(_: object, key: str) -> str:
    """Return a label's wording. This is the filter `label`."""
    return labels()(key)


@pass_context
def in_sentence(_: object, sentence: str) -> str:
    """Reword the fields that a sentence names. This is the filter `in_sentence`."""
    return labels().in_sentence(sentence)


def any_order(*fields: str) -> Markup:
    """Join drawn fields in the look's order. Blank ones are left out, and fields joined by `~` stay together."""
    shown = [field for field in fields if field]
    name = _FIELD_NAME.search(shown[0])
    return Markup().join(shown[index] for index in look().order(f"{g.portal} {name and name[1]}", len(shown)))


class Columns:
    """The order of one table's columns. `indexes` is None if they stay as the template has them."""

    def __init__(self, indexes: Sequence[int] | None) -> None:
        self._indexes = indexes

    def heads(self, heads: Sequence[object]) -> Sequence[object]:
        return heads if self._indexes is None else [heads[index] for index in self._indexes]

    def cells(self, row: Markup) -> Markup:
        """Put a drawn row's cells in order. Text in a cell is escaped, so it cannot be taken for another cell."""
        if self._indexes is None:
            return row
        cells = _CELL.split(row)[1:]
        if len(cells) != len(self._indexes):
            raise ValueError(f"a row has {len(cells)} cells under {len(self._indexes)} heads")
        return Markup("".join([cells[index] for index in self._indexes]))


def columns(heads: Sequence[str], movable: bool = True) -> Columns:
    """Return the look's order of the columns that have these heads."""
    return Columns(_column_order(look(), g.portal, tuple(heads)) if movable and look().rearranges else None)


@lru_cache(maxsize=2048)
def _column_order(look: Look, portal: str, heads: tuple[str, ...]) -> list[int]:
    """Draw an order of columns. The first stays first, one with no head stays last, and amounts stay side by side."""
    runs, last = [[0]], []
    for index, head in enumerate(heads[1:], 1):
        if not head:
            last.append(index)
        elif head in _STAYS_AFTER_PREVIOUS or head[0] == heads[index - 1][:1] == ">":
            runs[-1].append(index)
        else:
            runs.append([index])
    moved = (runs[1 + number] for number in look.order(f"{portal} {heads}", len(runs) - 1))
    return [*runs[0], *(index for run in moved for index in run), *last]
