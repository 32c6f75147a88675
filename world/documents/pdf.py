"""Drawing pages, from their recipes, as a real PDF. The same recipes always give the same bytes."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO

from reportlab.lib.pagesizes import LETTER
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from ..schema import PageSpec
from . import layouts, scan
from .layouts.standard import HEIGHT, LOGO, WIDTH, footer

__all__ = ["HEIGHT", "LOGO", "WIDTH", "footer", "render"]

_LOCK = threading.Lock()  # ReportLab's paragraph parser and font tables are shared.


def render(recipes: Sequence[PageSpec], turn: int = 0) -> bytes:
    """Draw these pages as one PDF. `turn` is how far a viewer is to turn each, clockwise in degrees."""
    return _render(tuple(recipe.model_dump_json() for recipe in recipes), turn)


@lru_cache(maxsize=256)
def _render(recipes: tuple[str, ...], turn: int) -> bytes:
    out = BytesIO()
    pages = [PageSpec.model_validate_json(recipe) for recipe in recipes]
    scans = {
        n: scan.picture(page, render([page.model_copy(update={"scan": None})]))
        for n, page in enumerate(pages)
        if page.scan
    }
    with _LOCK:
        canvas = Canvas(out, pagesize=LETTER, invariant=True, pageCompression=True)
        for number, recipe in enumerate(pages):
            canvas.setPageRotation(turn)
            canvas.setPageSize(LETTER[::-1] if turn % 180 else LETTER)  # ReportLab swaps the sides back.
            if number in scans:
                canvas.drawImage(ImageReader(scans[number]), 0, 0, WIDTH, HEIGHT)
            else:
                canvas.setTitle(recipe.title)
                canvas.setAuthor(recipe.letterhead.name)
                layouts.draw(canvas, recipe)
            canvas.showPage()
        canvas.save()
    return out.getvalue()
