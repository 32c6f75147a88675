"""Reading the bytes of a PDF or an image: its type, whether it is accepted, and its pages as pictures and text."""

import re
import struct
import subprocess
import sys
import threading
import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from typing import Any

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from ..errors import Refused
from ..schema import Picture
from . import annotations, images, limits, pdf_words

PDF = "application/pdf"
X12 = "application/edi-x12"
"""The type of an electronic remittance. It is text, and has no pages."""
TYPE_NAMES = {X12: "remittance data", PDF: "PDF", "image/tiff": "TIFF", "image/jpeg": "JPEG", "image/png": "PNG"}
_SIGNATURES = {rb"II[*+]\0|MM\0[*+]": "image/tiff", rb"\xff\xd8\xff": "image/jpeg", rb"\x89PNG": "image/png"}
_OTHER_SIGNATURES = {
    rb"....ftypavi[fs]": "an AVIF image",
    rb"....ftyp(he[iv].|m[is]f1)": "a HEIC image",
    rb"RIFF....WEBP": "a WebP image",
    rb"GIF8[79]a": "a GIF image",
    rb"BM....\0\0\0\0": "a BMP image",
    rb"\0\0\0\x0cjP  ": "a JPEG 2000 image",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "an Office document or a ZIP archive",
}
_ACCEPTED = "a PDF or a TIFF, JPEG or PNG image"
PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe.


def media_type(content: bytes) -> str:
    """Return the type of a file by its content, whatever it is called. Refuse a type that is not accepted."""
    if not content:
        raise Refused("The file is empty.")
    for signature, found in _SIGNATURES.items():
        if re.match(signature, content):
            return found
    for signature, other in _OTHER_SIGNATURES.items():
        if re.match(signature, content, re.S):
            raise Refused(f"The file is {other}, not {_ACCEPTED}. Save it as one of those.")
    if b"%PDF-" in content[:1024]:
        return PDF
    raise Refused(f"The file is not {_ACCEPTED}.")


class Pdf(pypdfium2.PdfDocument):  # type: ignore[misc]
    """A PDF whose form fields are drawn. The caller holds PDFium's lock."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.init_forms()

    def get_formtype(self) -> Any:
        """Always report a plain form, since pages split from one keep their fields in a file that declares none."""
        return raw.FORMTYPE_ACRO_FORM


@contextmanager
def open_pdf(content: bytes) -> Iterator[Any]:
    """Open a PDF, and hold PDFium's lock until it is closed."""
    with PDFIUM_LOCK:
        document = Pdf(content)
        try:
            yield document
        finally:
            document.close()


def check_file(content: bytes) -> None:
    """Refuse a file that a person brings if it is past a limit, or is a PDF that cannot be shown whole."""
    if len(content) > limits.MAX_MEGABYTES * 2**20:
        raise Refused(f"The file is larger than {limits.MAX_MEGABYTES} MB.")
    if media_type(content) == PDF:
        if content.rfind(b" 0 obj") > max(content.rfind(b"startxref"), content.rfind(b"trailer")):
            raise Refused(limits.DAMAGED)  # PDFium would show what is left, or an earlier saving of it, as if whole.
        _try_drawing(content)
        _refuse_locked_or_xfa(content)
    page_count(content)


def _try_drawing(content: bytes) -> None:
    """Draw a PDF in a process of its own, and refuse it if that fails or costs too much."""
    from . import draw_check

    sizes = limits.MAX_PAGES, limits.MAX_MEGAPIXELS, limits.DRAWING_MEGABYTES
    arguments = map(str, [*sizes, limits.PAGE_SECONDS, limits.FILE_SECONDS])
    ended = subprocess.run([sys.executable, "-P", draw_check.__file__, *arguments], input=content, capture_output=True)
    match ended.returncode:
        case 0:
            return
        case 1:
            raise RuntimeError(f"The test drawing of a PDF failed: {ended.stderr.decode(errors='replace')}")
        case draw_check.TOO_MANY_PIXELS:
            raise limits.too_many_pixels()
        case draw_check.TOO_MUCH_MEMORY:
            raise Refused(f"The PDF takes more than {limits.DRAWING_MEGABYTES} MB of memory to draw.")
        case draw_check.TOO_SLOW:
            spans = f"{limits.PAGE_SECONDS} seconds for a page, or {limits.FILE_SECONDS} in all"
            raise Refused(f"The PDF takes too long to draw: more than {spans}.")
    raise Refused(limits.DAMAGED)


def _refuse_locked_or_xfa(content: bytes) -> None:
    """Refuse a PDF that needs a password, or an XFA form that has no plain pages.

    Adobe's programs build an XFA form as it opens. To any other program it shows only a notice.
    """
    with limits.refuse_if_damaged():
        try:
            with open_pdf(content) as document:
                kind = raw.FPDF_GetFormType(document)
                notice = kind == raw.FORMTYPE_XFA_FOREGROUND and len(document) == 1
                notice = notice and document[0].get_textpage().get_text_range().lstrip().startswith("Please wait")
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise Refused("The PDF is locked with a password or a certificate. Save a copy without it.") from None
            raise
    if kind == raw.FORMTYPE_XFA_FULL or notice:
        raise Refused("The PDF is an XFA form, which only Adobe's programs can show. Print it to a new PDF there.")


def page_count(content: bytes) -> int:
    """Count the pages without drawing them. A file past the limits on pages and pixels is refused."""
    kind = media_type(content)
    with limits.refuse_if_damaged():
        if kind != PDF:
            return len(images.Pages(content, kind))
        with open_pdf(content) as document:
            if len(document) > limits.MAX_PAGES:
                raise limits.over_limit(f"{limits.MAX_PAGES} pages")
            return len(document)


def page_picture(content: bytes, index: int, width: int) -> Image.Image:
    """Draw one page in "RGB", no wider than `width` pixels and no taller than four times that."""
    if (kind := media_type(content)) == PDF:
        with open_pdf(content) as document:
            page = document[index]
            across, down = page.get_size()
            return annotations.draw(page, "RGB", scale=min(width / across, 4 * width / down))
    pages = images.Pages(content, kind)
    picture = pages.picture(min(index, len(pages) - 1), width)  # An older world counted previews as pages.
    picture.thumbnail((width, 4 * width))
    return picture.convert("RGB")


@lru_cache(maxsize=64)
def page_png(content: bytes, index: int, width: int, turn: int = 0) -> bytes:
    """Draw one page as a PNG, `width` pixels across before it is turned clockwise by `turn` degrees."""
    picture = page_picture(content, index, width)
    return _png(picture.rotate(-turn, expand=True) if turn else picture)


def _png(picture: Image.Image) -> bytes:
    """Encode a PNG with no row filters. Pillow tries them all, at over twice the time and with no saving on text."""
    rows = b"\0" + picture.tobytes("raw", "RGB", 3 * picture.width + 1)  # Each row's padding is the next one's filter.
    head = struct.pack(">IIBBBBB", *picture.size, 8, 2, 0, 0, 0)
    chunks = b"IHDR" + head, b"IDAT" + zlib.compress(memoryview(rows)[:-1], 1), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def text_lines(content: bytes, index: int = 0) -> list[tuple[float, str]]:
    """List each line of a PDF page's text, with how far down the page it is, from 0 to 1."""
    with open_pdf(content) as document:
        page = document[index]
        text, lines, at = page.get_textpage(), [], 0
        for line in text.get_text_range().split("\r\n"):
            if line.strip():
                bottom = text.get_charbox(min(at, text.count_chars() - 1))[1]
                lines.append((1 - bottom / page.get_height(), line.strip()))
            at += len(line) + 2
        return lines


def words_on(content: bytes, index: int) -> list[str]:
    """List the lines of text that show on a page of a person's own file. An image has none."""
    if media_type(content) != PDF:
        return []
    with open_pdf(content) as document:
        return pdf_words.lines_of(document, index)


@lru_cache(maxsize=64)
def pictures(content: bytes) -> list[Picture]:
    """Convert every page of a scenario author's PDF or image to a `Picture`, to be kept in a world."""
    check_file(content)
    count, found = page_count(content), []
    if count > limits.MAX_SCENARIO_PAGES:
        raise limits.over_limit(f"{limits.MAX_SCENARIO_PAGES} pages")
    for index in range(count):
        out = BytesIO()
        with limits.refuse_if_damaged():
            page_picture(content, index, 1275).save(out, "JPEG", quality=85)
            words = words_on(content, index)
        found.append(Picture(jpeg=b64encode(out.getvalue()).decode(), words=words))
    return found
