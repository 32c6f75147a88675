"""A downloaded page, as copies are held against it.

Its pictures show ink, from 0 for paper to 255, with the print upright and level, and `EDGE` points of room around the
paper. Places are in points from the top left of that room.
"""

import ctypes
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from PIL import Image, ImageOps
from pypdfium2 import raw

from ...schema import Recipe
from .. import content, pdf, scan
from .sheets import digest, draw, glance

EDGE = 12
WIDTH, HEIGHT = int(pdf.WIDTH) + 2 * EDGE, int(pdf.HEIGHT) + 2 * EDGE
FINE, COARSE = 2, 0.5
"""Pixels to a point, in the picture for comparing and in the one for searching."""
Box = tuple[float, float, float, float]


class Character(NamedTuple):
    text: str
    font: str
    size: float
    x: float
    y: float
    """With `x`, where it starts on its baseline."""
    right: float
    pale: bool
    """It is grey small print."""


class Layout(NamedTuple):
    characters: list[Character]
    ornaments: list[Box]
    """Rules and the logo. They say nothing, and each renderer draws them its own way."""


@dataclass(frozen=True, eq=False)
class Original:
    id: str
    recipe: Recipe
    file: bytes
    index: int
    """Its place in `file`, the PDF that it was downloaded in."""

    @cached_property
    def _summary(self) -> tuple[str, Image.Image]:
        return _summarise(self.file, self.index, scan.angle(self.recipe))

    @property
    def digest(self) -> str:
        return self._summary[0]

    @property
    def coarse(self) -> Image.Image:
        return self._summary[1]

    @property
    def identity(self) -> str:
        """The line that says whom it is about."""
        return " ".join(f"{label}: {value}" for label, value in self.recipe.identity)

    def fine(self) -> list[Image.Image]:
        """As it is, then, for an author's picture, as three copiers of two levels leave it, the darkest last."""
        with content.open_pdf(self.file) as document:
            drawn = draw(document[self.index], int(pdf.HEIGHT) * 2 * FINE)
        cuts = (100, 145, 190) if self.recipe.picture else ()
        tones = [drawn.point([min(max(128 + 5 * (level - cut), 0), 255) for level in range(256)]) for cut in cuts]
        return [_level(each.reduce(2), scan.angle(self.recipe), FINE) for each in (drawn, *tones)]

    def layout(self) -> Layout:
        file, index = self._unscanned()
        with content.open_pdf(file) as document:
            page = document[index]
            return Layout(_characters(page.get_textpage()), _ornaments(page))

    def text(self) -> str:
        """What is printed on it, even if it is a scan."""
        lines = [line for _, line in content.text_lines(*self._unscanned())]
        return "\n".join(lines + (self.recipe.picture.words if self.recipe.picture else []))

    def _unscanned(self) -> tuple[bytes, int]:
        if self.recipe.scan is None:
            return self.file, self.index
        return pdf.render([self.recipe.model_copy(update={"scan": None})]), 0


def _level(drawn: Image.Image, angle: float, scale: float) -> Image.Image:
    ink = ImageOps.expand(ImageOps.invert(drawn), round(EDGE * scale))
    return ink.rotate(-angle, Image.Resampling.BICUBIC) if angle else ink


@lru_cache(maxsize=256)
def _summarise(file: bytes, index: int, angle: float) -> tuple[str, Image.Image]:
    with content.open_pdf(file) as document:
        drawn = glance(document[index])
    return digest(drawn), _level(drawn.reduce(2), angle, 1).reduce(2)


def is_grey(text: Any, index: int) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFText_GetFillColor(text, index, red, green, blue, alpha)
    return 0 < red.value == green.value == blue.value < 255


def _characters(text: Any) -> list[Character]:
    x, y, name, matrix = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(64), raw.FS_MATRIX()
    found = []
    for index in range(text.count_chars()):
        if (letter := chr(raw.FPDFText_GetUnicode(text, index))).isspace():
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
        raw.FPDFText_GetMatrix(text, index, matrix)
        size = round(raw.FPDFText_GetFontSize(text, index) * matrix.a, 2)
        place = x.value + EDGE, HEIGHT - EDGE - y.value, text.get_charbox(index, loose=True)[2] + EDGE
        found.append(Character(letter, name.value.decode(), size, *place, is_grey(text, index)))
    return found


def _ornaments(page: Any) -> list[Box]:
    """Shading is left out, since print lies on it."""
    bounds = [part.get_bounds() for part in page.get_objects([raw.FPDF_PAGEOBJ_PATH])]
    return [
        (left + EDGE, HEIGHT - EDGE - top, right + EDGE, HEIGHT - EDGE - bottom)
        for left, bottom, right, top in bounds
        if min(right - left, top - bottom) < 4 or max(right - left, top - bottom) < pdf.LOGO + 1
    ]
