"""The pages of a file, each as a reader sees it and with what it carries unseen."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from .. import content

_LONG_SIDE = 2376  # Of a PDF page's picture: 216 dots an inch on letter paper.
_UNDRAWN = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_SMALLEST_PAGE = 400  # Pixels on the short side of a picture that could be a page.
_MOST_PICTURES = 8


def draw(page: Any, long_side: int, quick: bool = False) -> Image.Image:
    """A PDF page in grey, with its annotations. The caller holds PDFium's lock.

    It is `quick` to draw straight in grey, but PDFium then moves each letter to a whole pixel.
    """
    bitmap = page.render(scale=long_side / max(page.get_size()), grayscale=quick, prefer_bgrx=True, rev_byteorder=True)
    try:
        return bitmap.to_pil().convert("L")  # type: ignore[no-any-return]
    finally:
        bitmap.close()


def glance(page: Any) -> Image.Image:
    """A PDF page as its digest is taken: at two pixels to a point, if it is of letter size."""
    return draw(page, 1584, quick=True)


def digest(picture: Image.Image) -> str:
    return sha256(repr(picture.size).encode() + picture.tobytes()).hexdigest()


def _grey(source: Image.Image) -> Image.Image:
    if source.mode.startswith(("I", "F")):
        deep = source.convert("F")
        lightest = float(deep.getextrema()[1])  # type: ignore[arg-type]
        scale = 255 / lightest if 0 < lightest < math.inf else 0
        return deep.point(lambda level: level * scale).convert("L")
    if source.has_transparency_data:
        source = Image.alpha_composite(Image.new("RGBA", source.size, "white"), source.convert("RGBA"))
    return source.getchannel("L") if source.mode == "LAB" else source.convert("L")


class Sheet:
    """A page of an image file."""

    text = ""
    """Its text layer, whether or not it shows."""
    overwritten = False
    """It has an annotation that other viewers draw and PDFium does not."""

    def __init__(self, frame: Image.Image) -> None:
        across, down = (float(each) for each in frame.info.get("dpi", (1, 1)))
        picture = _grey(frame)
        if across > 0 and down > 0 and 1.2 < max(across / down, down / across) < 4.5:  # A fax's dots are not square.
            size = round(picture.width * max(1, down / across)), round(picture.height * max(1, across / down))
            if size[0] * size[1] <= content.MAX_PIXELS:
                picture = picture.resize(size, Image.Resampling.BICUBIC)
        self._picture = picture
        self.digest = digest(picture)
        """Equal for pages that look exactly alike."""

    def picture(self) -> Image.Image:
        """In grey. It may lie on any side."""
        return self._picture

    def layers(self) -> Iterator["Sheet"]:
        """The large pictures in it that something else may cover."""
        return iter(())


class PdfSheet(Sheet):
    def __init__(self, page: Any) -> None:
        self._page = page
        with content.PDFIUM_LOCK:
            page.set_rotation(0)
            self.digest = digest(glance(page))
            text = page.get_textpage()
            self.text = text.get_text_range()
            text.close()
            self.overwritten = any(map(self._is_undrawn, range(raw.FPDFPage_GetAnnotCount(page))))

    def _is_undrawn(self, index: int) -> bool:
        note = raw.FPDFPage_GetAnnot(self._page, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(note)
            filled = kind == raw.FPDF_ANNOT_WIDGET and raw.FPDFAnnot_GetStringValue(note, b"V", None, 0) > 2
            return bool(note) and (filled or kind not in _UNDRAWN) and not raw.FPDFAnnot_HasKey(note, b"AP")
        finally:
            raw.FPDFPage_CloseAnnot(note)

    def picture(self) -> Image.Image:
        with content.refusing_damage(), content.PDFIUM_LOCK:
            return draw(self._page, _LONG_SIDE)

    def layers(self) -> Iterator[Sheet]:
        with content.refusing_damage(), content.PDFIUM_LOCK:
            parts = list(self._page.get_objects())
            sizes = [(part, part.get_px_size()) for part in parts if part.type == raw.FPDF_PAGEOBJ_IMAGE]
        large = [part for part, size in sizes if min(size) >= _SMALLEST_PAGE and math.prod(size) <= content.MAX_PIXELS]
        self.overwritten |= len(large) > _MOST_PICTURES
        for part in large[:_MOST_PICTURES] if len(parts) > 1 else ():
            with content.refusing_damage(), content.PDFIUM_LOCK:
                picture = part.get_bitmap().to_pil().copy()
            yield Sheet(picture)


@contextmanager
def _held_open(data: bytes) -> Iterator[Any]:
    """A PDF that stays open while the lock is free, so that other attempts can draw between its pages."""
    with content.refusing_damage(), content.PDFIUM_LOCK:
        document = pypdfium2.PdfDocument(data)
    try:
        yield document
    finally:
        with content.PDFIUM_LOCK:
            document.close()


def sheets(data: bytes) -> Iterator[Sheet]:
    """One page at a time, each of use until the next is taken. A damaged file is refused."""
    count = content.page_count(data)
    if content.media_type(data) != content.PDF:
        source = content.open_image(data)
        for index in range(count):
            with content.refusing_damage():
                source.seek(index)
                sheet = Sheet(source)
            yield sheet
        return
    with _held_open(data) as document:
        for index in range(count):
            with content.refusing_damage():
                with content.PDFIUM_LOCK:
                    page = document[index]
                sheet = PdfSheet(page)
            yield sheet
            with content.PDFIUM_LOCK:
                page.close()
