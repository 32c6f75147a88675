"""Originals: downloaded pages, in the forms that copies are compared with.

An original's pictures show ink, from 0 for paper to 255, with the print upright and level, and a margin of `EDGE`
points around the paper. Places are in points from the top left of that margin.
"""

import ctypes
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from PIL import Image, ImageOps
from pypdfium2 import raw

from ...schema import PageSpec
from .. import content, pdf, scan
from .sheets import digest, draw, draw_for_digest

EDGE = 12
WIDTH, HEIGHT = int(pdf.WIDTH) + 2 * EDGE, int(pdf.HEIGHT) + 2 * EDGE
FINE, COARSE = 2, 0.5
"""Pixels to a point, in the picture for comparing and in the one for searching."""
Box = tuple[float, float, float, float]


class Character(NamedTuple):
    """One printed character, and where it is."""

    text: str
    font: str
    size: float
    x: float
    y: float
    """The height of the character's baseline, on which it starts at `x`."""
    right: float
    pale: bool
    """Whether it is grey small print."""


class Layout(NamedTuple):
    """Where a page's characters and decorations are."""

    characters: list[Character]
    decorations: list[Box]
    """Rules and the logo. They carry no meaning, and each renderer draws them its own way."""
    bands: list[Box]
    """Areas of dark colour with white print on them, which a copier may turn fully black."""


@dataclass(frozen=True, eq=False)
class Original:
    """A page that was downloaded."""

    id: str
    recipe: PageSpec
    file: bytes
    index: int
    """The page's place in `file`, the PDF that it was downloaded in."""

    @cached_property
    def _summary(self) -> tuple[str, Image.Image]:
        return _summarise(self.file, self.index, scan.angle(self.recipe))

    @property
    def digest(self) -> str:
        return self._summary[0]

    @property
    def coarse(self) -> Image.Image:
        """The small picture that is used for searching."""
        return self._summary[1]

    @property
    def identity(self) -> str:
        """The line that says whom the page is about."""
        return " ".join(f"{label}: {value}" for label, value in self.recipe.identity)

    def fine(self) -> list[Image.Image]:
        """Draw the page at the fine scale.

        For an author's picture, add how three black-and-white copiers would leave it, the darkest last.
        """
        with content.open_pdf(self.file) as document:
            drawn = draw(document[self.index], int(pdf.HEIGHT) * 2 * FINE)
        cuts = (100, 145, 190) if self.recipe.picture else ()
        tones = [drawn.point([min(max(128 + 5 * (level - cut), 0), 255) for level in range(256)]) for cut in cuts]
        return [_level(each.reduce(2), scan.angle(self.recipe), FINE) for each in (drawn, *tones)]

    def layout(self) -> Layout:
        file, index = self._unscanned()
        with content.open_pdf(file) as document:
            page = document[index]
            return Layout(_characters(page.get_textpage()), _decorations(page), _bands(page))

    def text(self) -> str:
        """Return the text that is printed on the page, even if it is a scan."""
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
        drawn = draw_for_digest(document[index])
    return digest(drawn), _level(drawn.reduce(2), angle, 1).reduce(2)


def is_grey(text: Any, index: int) -> bool:
    """Whether a character of a PDFium text page is printed in grey."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFText_GetFillColor(text, index, red, green, blue, alpha)
    return 0 < red.value == green.value == blue.value < 255


def _is_unseen(text: Any, index: int) -> bool:
    """Whether a character is in the text layer only, as the brackets of a tick box are."""
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index))
    return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _characters(text: Any) -> list[Character]:
    x, y, name, matrix = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(64), raw.FS_MATRIX()
    found = []
    for index in range(text.count_chars()):
        if (letter := chr(raw.FPDFText_GetUnicode(text, index))).isspace() or _is_unseen(text, index):
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
        raw.FPDFText_GetMatrix(text, index, matrix)
        size = round(raw.FPDFText_GetFontSize(text, index) * matrix.a, 2)
        place = x.value + EDGE, HEIGHT - EDGE - y.value, text.get_charbox(index, loose=True)[2] + EDGE
        found.append(Character(letter, name.value.decode(), size, *place, is_grey(text, index)))
    return found


def _box_of(path: Any) -> Box:
    left, bottom, right, top = path.get_bounds()
    return left + EDGE, HEIGHT - EDGE - top, right + EDGE, HEIGHT - EDGE - bottom


def _is_decoration(path: Any) -> bool:
    left, bottom, right, top = path.get_bounds()
    return bool(min(right - left, top - bottom) < 4 or max(right - left, top - bottom) < pdf.LOGO + 1)


def _is_filled_dark(path: Any) -> bool:
    filled, stroked, (red, green, blue, alpha) = ctypes.c_int(), ctypes.c_int(), (ctypes.c_uint() for _ in range(4))
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return bool(filled.value) and max(red.value, green.value, blue.value) < 128


def _decorations(page: Any) -> list[Box]:
    """List the boxes of rules and the logo. Shading is left out, since print lies on it."""
    return [_box_of(path) for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH]) if _is_decoration(path)]


def _bands(page: Any) -> list[Box]:
    paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH])
    return [_box_of(path) for path in paths if not _is_decoration(path) and _is_filled_dark(path)]
