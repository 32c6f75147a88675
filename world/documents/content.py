"""The bytes of a PDF or image: its type, its limits, and its pages as pictures and lines of text."""

import math
import struct
import threading
import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from typing import Any

import pypdfium2
from PIL import Image, ImageOps, ImageSequence

from ..errors import Refused
from ..schema import Picture

MAX_PAGES = 200
MAX_PIXELS = 50_000_000
PDF = "application/pdf"
TYPE_NAMES = {PDF: "PDF", "image/tiff": "TIFF", "image/jpeg": "JPEG", "image/png": "PNG"}
_IMAGE_FORMATS = ["TIFF", "JPEG", "PNG"]
_SIGNATURES = {
    b"II*\0": "image/tiff",
    b"MM\0*": "image/tiff",
    b"\xff\xd8\xff": "image/jpeg",
    b"\x89PNG": "image/png",
}
PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe.


def media_type(content: bytes) -> str:
    """The type that the content has, whatever the file is called."""
    if not content:
        raise Refused("The file is empty.")
    for signature, found in _SIGNATURES.items():
        if content.startswith(signature):
            return found
    if b"%PDF-" in content[:1024]:
        return PDF
    raise Refused("The file is not a PDF or a TIFF, JPEG or PNG image.")


@contextmanager
def open_pdf(content: bytes) -> Iterator[Any]:
    with PDFIUM_LOCK:
        document = pypdfium2.PdfDocument(content)
        try:
            yield document
        finally:
            document.close()


def _picture(page: Any, width: int) -> Image.Image:
    across, down = page.get_size()
    bitmap = page.render(scale=min(width / across, 4 * width / down))
    try:
        return bitmap.to_pil().convert("RGB")  # type: ignore[no-any-return]
    finally:
        bitmap.close()


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:  # Both decoders raise many kinds of error on damaged input.
        raise Refused("The file is damaged or locked with a password, and cannot be read.") from error


def open_image(content: bytes) -> Image.Image:
    return Image.open(BytesIO(content), formats=_IMAGE_FORMATS)


def page_count(content: bytes) -> int:
    """Count the pages without drawing them. A file past the limits is refused."""
    kind = media_type(content)
    with refusing_damage():
        if kind == PDF:
            with open_pdf(content) as document:
                _limit(len(document) <= MAX_PAGES, f"{MAX_PAGES} pages")
                return len(document)
        count = 0
        for count, frame in enumerate(ImageSequence.Iterator(open_image(content)), 1):
            _limit(count <= MAX_PAGES, f"{MAX_PAGES} pages")
            _limit(frame.width * frame.height <= MAX_PIXELS, f"{MAX_PIXELS // 10**6} megapixels on a page")
        return count


def _limit(within: bool, limit: str) -> None:
    if not within:
        raise Refused(f"The file has more than {limit}.")


def as_shown(frame: Image.Image) -> Image.Image:
    """A page of an image file as a viewer shows it: on white, in 8 bits, with square dots, turned as it asks."""
    across, down = (float(each) for each in frame.info.get("dpi", (1, 1)))
    picture = ImageOps.exif_transpose(frame)
    if picture.mode.startswith(("I", "F")):
        deep = picture.convert("F")
        lightest = float(deep.getextrema()[1])  # type: ignore[arg-type]
        scale = 255 / lightest if 0 < lightest < math.inf else 0
        picture = deep.point(lambda level: level * scale)
    elif picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture.convert("L" if picture.mode in ("1", "L", "F") else "RGB")
    if across > 0 and down > 0 and 1.2 < max(across / down, down / across) < 4.5:  # As in a standard fax.
        size = round(picture.width * max(1, down / across)), round(picture.height * max(1, across / down))
        return picture.resize(size, Image.Resampling.BICUBIC) if math.prod(size) <= MAX_PIXELS else picture
    return picture


def page_picture(content: bytes, index: int, width: int) -> Image.Image:
    if media_type(content) == PDF:
        with open_pdf(content) as document:
            return _picture(document[index], width)
    source = open_image(content)
    source.seek(index)
    picture = as_shown(source).convert("RGB")
    picture.thumbnail((width, 4 * width))
    return picture


@lru_cache(maxsize=64)
def page_png(content: bytes, index: int, width: int, turn: int = 0) -> bytes:
    """One page, `width` pixels across before it is turned clockwise by `turn` degrees."""
    picture = page_picture(content, index, width)
    return _png(picture.rotate(-turn, expand=True) if turn else picture)


def _png(picture: Image.Image) -> bytes:
    """With no row filters. Pillow always tries them all, which more than doubles the time and saves nothing on text."""
    rows = b"\0" + picture.tobytes("raw", "RGB", 3 * picture.width + 1)  # Each row's padding is the next one's filter.
    head = struct.pack(">IIBBBBB", *picture.size, 8, 2, 0, 0, 0)
    chunks = b"IHDR" + head, b"IDAT" + zlib.compress(memoryview(rows)[:-1], 1), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def text_lines(content: bytes, index: int = 0) -> list[tuple[float, str]]:
    """Each line of a PDF page's text, and how far down the page it is, from 0 to 1."""
    with open_pdf(content) as document:
        page = document[index]
        text, lines, at = page.get_textpage(), [], 0
        for line in text.get_text_range().split("\r\n"):
            if line.strip():
                bottom = text.get_charbox(min(at, text.count_chars() - 1))[1]
                lines.append((1 - bottom / page.get_height(), line.strip()))
            at += len(line) + 2
        return lines


@lru_cache(maxsize=8)
def pictures(content: bytes) -> list[Picture]:
    """Every page of a PDF or an image, to be kept in a world."""
    count, found = page_count(content), []
    _limit(count <= 20, "20 pages")
    for index in range(count):
        out = BytesIO()
        with refusing_damage():
            page_picture(content, index, 1275).save(out, "JPEG", quality=85)
            words = [line for _, line in text_lines(content, index)] if media_type(content) == PDF else []
        found.append(Picture(jpeg=b64encode(out.getvalue()).decode(), words=words))
    return found
