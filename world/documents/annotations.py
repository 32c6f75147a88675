"""Drawing and reading a PDF page's annotations: form fields, tick boxes, stamps and typed notes.

An annotation has a value and, usually, an appearance, which is a drawing of that value. PDFium draws the appearances,
and makes most of those that a form filler left out. This module supplies the rest. The caller holds PDFium's lock.
"""

import ctypes
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont
from pypdfium2 import raw

from . import characters, fonts, limits

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the page as it is shown: cropped and turned."""
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD, _COMB = 1 << 13, 1 << 24  # Flags of a text field. A comb has a cell for each letter.
_MADE_BY_PDFIUM = "/GS gs"
_FACE = fonts.extended("sans")
_GRID = 100_000


class PlacedText(NamedTuple):
    """Some text, and where on the page it is."""

    text: str
    box: Box


def box_on(page: Any, left: float, bottom: float, right: float, top: float) -> Box:
    """Convert a rectangle in the PDF's own coordinates to a `Box`."""
    x, y, corners = ctypes.c_int(), ctypes.c_int(), []
    for corner in (left, top), (right, bottom):
        raw.FPDF_PageToDevice(page, 0, 0, _GRID, _GRID, 0, *corner, x, y)
        corners.append((x.value / _GRID, y.value / _GRID))
    xs, ys = (sorted(each) for each in zip(*corners, strict=True))
    return xs[0], ys[0], xs[1], ys[1]


def _string(read: Any, *arguments: Any) -> str:
    """Call a PDFium function that fills a buffer with UTF-16 text, and return the text."""
    size = read(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    read(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")


class _Annotation:
    """One annotation of an open page. Index it by a PDF key, such as `b"V"`, to read that entry as text."""

    def __init__(self, page: Any, handle: Any) -> None:
        self._page, self._handle = page, handle
        self._flags = raw.FPDFAnnot_GetFlags(handle)
        self.hidden = bool(self._flags & _HIDDEN)
        self.kind = raw.FPDFAnnot_GetSubtype(handle)
        is_field = self.kind == raw.FPDF_ANNOT_WIDGET
        self.field = raw.FPDFAnnot_GetFormFieldType(page.formenv, handle) if is_field else None
        self.options = max(0, raw.FPDFAnnot_GetFormFieldFlags(page.formenv, handle)) if is_field else 0

    def __getitem__(self, key: bytes) -> str:
        return _string(raw.FPDFAnnot_GetStringValue, self._handle, key)

    @property
    def value(self) -> str:
        """The field's value.

        The annotation's own comes first, since a merged file may have several fields of one name.
        """
        return self[b"V"] or _string(raw.FPDFAnnot_GetFormFieldValue, self._page.formenv, self._handle)

    @property
    def appearance(self) -> str:
        return _string(raw.FPDFAnnot_GetAP, self._handle, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL)

    def placed(self, text: str) -> PlacedText:
        rect = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(self._handle, rect)
        return PlacedText(text, box_on(self._page, rect.left, rect.bottom, rect.right, rect.top))

    def hide(self) -> None:
        raw.FPDFAnnot_SetFlags(self._handle, self._flags | raw.FPDF_ANNOT_FLAG_HIDDEN)

    def restore(self) -> None:
        raw.FPDFAnnot_SetFlags(self._handle, self._flags)

    def _in_state(self, state: str) -> str:
        """Put a tick box in a state, and return its appearance. With the state "", PDFium goes by the field's value."""
        wide = ctypes.create_string_buffer(f"{state}\0".encode("utf-16-le"))
        raw.FPDFAnnot_SetStringValue(self._handle, b"AS", ctypes.cast(wide, raw.FPDF_WIDESTRING))
        return self.appearance

    def sync_tick(self) -> bool:
        """Make a tick box look as its value says, and return whether it is ticked. A filler may set the value alone."""
        stated = [each for each in (self[b"AS"], self[b"V"]) if each not in ("", "Off")]
        if not stated and self._in_state("") == self._in_state("Off"):
            return False
        on = _string(raw.FPDFAnnot_GetFormFieldExportValue, self._page.formenv, self._handle)
        for state in (*stated, on, "Yes"):  # The last is what PDFium calls an appearance that it made.
            if self._in_state(state):
                break
        return True

    def undrawn_text(self) -> str:
        """Return the text if PDFium would show none of it or drop letters, as it does beyond Western Europe's."""
        if self.kind == raw.FPDF_ANNOT_FREETEXT:
            text, may_drop = self[b"Contents"].strip(), self.appearance.startswith(_MADE_BY_PDFIUM)
        elif self.field == raw.FPDF_FORMFIELD_TEXTFIELD and not self.options & _PASSWORD:
            text, may_drop = self.value.strip(), True
        else:
            return ""
        rare = {each for each in text if not each.isspace() and not fonts.has_glyph("sans", each)}
        drops = may_drop and rare and all(fonts.has_glyph(_FACE, each) for each in rare)
        return text if drops or not _shows_something(self.appearance) else ""


def _shows_something(appearance: str) -> bool:
    """Whether an appearance has text in a font, or else a picture or curves, which may be text too."""
    text = "Tf" in appearance and re.search(r"[^(]\)\s*(Tj|['\"])|[^<]>\s*Tj|TJ", appearance)
    return bool(text or re.search(r"\s(Do|c)(\s|$)", appearance))


@contextmanager
def _annotations_on(page: Any) -> Iterator[list[_Annotation]]:
    """Yield a page's annotations, and afterwards unhide and close them."""
    handles = [raw.FPDFPage_GetAnnot(page, index) for index in range(raw.FPDFPage_GetAnnotCount(page))]
    found = [_Annotation(page, handle) for handle in handles if handle]
    try:
        yield found
    finally:
        for each in found:
            each.restore()
        for handle in filter(None, handles):
            raw.FPDFPage_CloseAnnot(handle)


def draw(page: Any, mode: str, **options: Any) -> Image.Image:
    """Draw a page with all of its annotations. `options` are those of PDFium's `render`."""
    with _annotations_on(page) as annotations:
        missing = []
        for each in (each for each in annotations if not each.hidden):
            if each.field in _TICKS:
                each.sync_tick()
            elif text := each.undrawn_text():
                missing.append(each.placed(text))
                each.hide()
        if sum(len(each.text) for each in missing) > limits.MAX_UNDRAWN_CHARACTERS:
            raise limits.over_limit(f"{limits.MAX_UNDRAWN_CHARACTERS:,} characters in the fields and notes of a page")
        bitmap = page.render(may_draw_forms=bool(annotations), **options)
    try:
        picture: Image.Image = bitmap.to_pil().convert(mode)
    finally:
        bitmap.close()
    for placed in missing:
        _write(picture, placed, 12 * options["scale"])
    return picture


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(BytesIO(fonts.font_file(_FACE)), size, layout_engine=ImageFont.Layout.BASIC)


def _write(picture: Image.Image, placed: PlacedText, size: float) -> None:
    """Draw text on a picture, wrapped, in the largest type up to `size` pixels that fits its box."""
    left, top, right, bottom = (share * side for share, side in zip(placed.box, picture.size * 2, strict=True))
    text = "\n".join(" ".join(line.split()) for line in unicodedata.normalize("NFC", placed.text).splitlines())
    text = "".join(
        each if each == "\n" or fonts.has_glyph(_FACE, each) else characters.as_code_point(each) for each in text
    )
    pen = ImageDraw.Draw(picture)
    for smaller in (max(1, round(min(size, 100) * tenths / 10)) for tenths in range(10, 2, -1)):
        font = _font(smaller)
        letters = max(1, int((right - left) / smaller / 0.5))
        lines = "\n".join(textwrap.fill(line, letters) for line in text.split("\n"))
        *_, across, down = pen.multiline_textbbox((2, 0), lines, font)
        if across <= right - left and down <= bottom - top:
            break
    pen.multiline_text((left + 2, top + min(max(0, bottom - top - down), smaller) / 2), lines, "black", font)


def flatten(page: Any) -> list[PlacedText]:
    """Merge the annotations that show into the page's own text, which takes effect when it is loaded again.

    Return the text that cannot be merged: `[x]` or `[ ]` for a tick box or a radio button, and the value of a list, a
    comb or a field that PDFium does not draw.
    """
    with _annotations_on(page) as annotations:
        unmerged = []
        for each in annotations:
            if each.hidden:
                text = ""
            elif each.field in _TICKS:
                text = "[x]" if each.sync_tick() else "[ ]"
            elif each.field == raw.FPDF_FORMFIELD_LISTBOX or each.options & (_COMB | _PASSWORD) == _COMB:
                text = each.value
            elif not (text := each.undrawn_text()):
                continue
            unmerged += [each.placed(" ".join(text.split()))] if text.strip() else []
            each.hide()
        page.flatten()
    return unmerged
