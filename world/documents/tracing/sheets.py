"""Reading the pages of an upload, called sheets: how each looks, and what it carries that does not show."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

from PIL import Image
from pypdfium2 import raw

from .. import annotations, content, images, limits

_LONG_SIDE = 2376  # Of a PDF page's picture: 216 dots an inch on letter paper.
_SHORT_SIDE = 1800  # A larger image is reduced to no less than this, which loses nothing that is compared.
_INVISIBLE = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_SMALLEST_PAGE = 400  # Pixels on the short side of a picture that could be a page.
_MOST_PICTURES = 8
_DARKEST_PAPER = 190


def draw(page: Any, long_side: int, quick: bool = False) -> Image.Image:
    """Draw a PDF page in grey, with its annotations. The caller holds PDFium's lock.

    It is `quick` to draw straight in grey, but PDFium then moves each letter to a whole pixel.
    """
    scale = long_side / max(page.get_size())
    return annotations.draw(page, "L", scale=scale, grayscale=quick, prefer_bgrx=True, rev_byteorder=True)


def draw_for_digest(page: Any) -> Image.Image:
    """Draw a PDF page for its digest: at two pixels to a point, if it is of letter size."""
    return draw(page, 1584, quick=True)


def digest(picture: Image.Image) -> str:
    """Hash a picture's size and pixels."""
    return sha256(repr(picture.size).encode() + picture.tobytes()).hexdigest()


class Sheet:
    """A page of an image file."""

    text = ""
    """The page's text layer, whether or not it shows."""
    has_more = False
    """Whether it has content that is not compared: a filled field, an undrawn annotation, a file or many pictures."""

    def __init__(self, picture: Image.Image) -> None:
        self._picture = picture.convert("L")
        self.digest = digest(self._picture)
        """A hash that is equal for pages that look exactly alike."""

    def picture(self) -> Image.Image:
        """Return the page in grey. It may lie on any side."""
        return self._picture

    def is_blank(self) -> bool:
        """Whether the page is empty paper, with nothing hidden in it."""
        if self.text.strip() or self.has_more or next(self.layers(), None):
            return False
        picture = self.picture()
        return not any(picture.reduce(max(picture.size) // 800 + 1).histogram()[:_DARKEST_PAPER])

    def layers(self) -> Iterator["Sheet"]:
        """Yield the large pictures in the page that something else may cover."""
        return iter(())


class PdfSheet(Sheet):
    """A page of a PDF."""

    def __init__(self, page: Any) -> None:
        self._page = page
        with content.PDFIUM_LOCK:
            page.set_rotation(0)
            self.digest = digest(draw_for_digest(page))
            text = page.get_textpage()
            self.text = text.get_text_range()
            text.close()
            parts = list(page.get_objects())
            self._layers = list(filter(_could_be_a_page, parts)) if len(parts) > 1 else []
            undrawn = any(map(self._is_undrawn, range(raw.FPDFPage_GetAnnotCount(page))))
            self.has_more = undrawn or page.pdf.count_attachments() > 0 or len(self._layers) > _MOST_PICTURES

    def _is_undrawn(self, index: int) -> bool:
        note = raw.FPDFPage_GetAnnot(self._page, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(note)
            filled = kind == raw.FPDF_ANNOT_WIDGET and raw.FPDFAnnot_GetStringValue(note, b"V", None, 0) > 2
            return bool(note) and (filled or (kind not in _INVISIBLE and not raw.FPDFAnnot_HasKey(note, b"AP")))
        finally:
            raw.FPDFPage_CloseAnnot(note)

    def picture(self) -> Image.Image:
        with limits.refuse_if_damaged(), content.PDFIUM_LOCK:
            return draw(self._page, _LONG_SIDE)

    def layers(self) -> Iterator[Sheet]:
        for part in self._layers[:_MOST_PICTURES]:
            with limits.refuse_if_damaged(), content.PDFIUM_LOCK:
                picture = part.get_bitmap().to_pil().copy()
            yield Sheet(images.as_shown(picture, _SHORT_SIDE))


def _could_be_a_page(part: Any) -> bool:
    size = part.get_px_size() if part.type == raw.FPDF_PAGEOBJ_IMAGE else (0, 0)
    return min(size) >= _SMALLEST_PAGE and math.prod(size) <= limits.MAX_MEGAPIXELS * 10**6


@contextmanager
def _held_open(data: bytes) -> Iterator[Any]:
    """Keep a PDF open while the lock is free, so that other attempts can draw between its pages."""
    with limits.refuse_if_damaged(), content.PDFIUM_LOCK:
        document = content.Pdf(data)
    try:
        yield document
    finally:
        with content.PDFIUM_LOCK:
            document.close()


def sheets(data: bytes) -> Iterator[Sheet]:
    """Yield a file's pages, each valid until the next is taken. A damaged file is refused."""
    count = content.page_count(data)
    if (kind := content.media_type(data)) != content.PDF:
        pages = images.Pages(data, kind)
        for index in range(count):
            with limits.refuse_if_damaged():
                sheet = Sheet(pages.picture(index, _SHORT_SIDE))
            yield sheet
        return
    with _held_open(data) as document:
        for index in range(count):
            with limits.refuse_if_damaged():
                with content.PDFIUM_LOCK:
                    page = document[index]
                sheet = PdfSheet(page)
            yield sheet
            with content.PDFIUM_LOCK:
                page.close()
