"""The document viewer: one page at a time as a picture, with paging, zoom, rotation and Download."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from flask import redirect, request
from werkzeug.wrappers import Response

from portalsim.world.commands.downloads import Download
from portalsim.world.documents import content, files
from portalsim.world.schema import Document, File, Page

from .app import current_url, query_int, run, world
from .desk import charge_reading

ZOOMS = (50, 75, 100, 125, 150, 200)
_WIDTH, _HEIGHT = 816, 1056  # A letter page at 96 dots an inch.
_DRAWING = [threading.Lock() for _ in range(64)]
"""Locks by page. Episodes of one seed often ask for a page at the same time, and all but one then find it cached."""


def _alone(page_id: str, turn: int = 0) -> tuple[bytes, int]:
    return files.pdf_of([world().get(Page, page_id)], turn), 0


@dataclass
class Viewer:
    """One page of a document or a file, with the zoom and rotation that the query asks for.

    A view calls `respond()` first. If that returns None, it renders a template that calls the `viewer` macro.
    """

    title: str
    pages: list[str]
    content: Callable[[int], tuple[bytes, int]]
    """Gives, for a page's index, a file that has that page, and its index there. Other pages need not be drawn."""
    document_id: str = ""
    """The id of the document, if it can be downloaded."""

    def __post_init__(self) -> None:
        self.count = len(self.pages)
        self.page = query_int("page", 1, 1, self.count)
        requested = query_int("zoom", 100, ZOOMS[0], ZOOMS[-1])
        self.zoom = min(ZOOMS, key=lambda zoom: abs(zoom - requested))
        self.smaller = max((zoom for zoom in ZOOMS if zoom < self.zoom), default=None)
        self.larger = min((zoom for zoom in ZOOMS if zoom > self.zoom), default=None)
        self.turn = query_int("turn", 0, 0, 270) // 90 * 90
        size = _WIDTH * self.zoom // 100, _HEIGHT * self.zoom // 100
        self.width, self.height = reversed(size) if self.turn % 180 else size

    @classmethod
    def of_document(cls, document: Document) -> "Viewer":
        return cls(document.title, document.pages, lambda index: _alone(document.pages[index]), document.id)

    @classmethod
    def of_file(cls, file: File) -> "Viewer":
        def find(index: int) -> tuple[bytes, int]:
            return (world().blob(file.blob), index) if file.blob else _alone(file.pages[index], file.turn)

        return cls(file.name, files.page_keys(file), find)

    def respond(self) -> Response | None:
        """Answer a request for the page's picture, or a press of Download. Return None for any other request."""
        if request.method == "POST" and self.document_id and request.form.get("_do") == "download":
            return redirect(current_url(done=run(Download(document_id=self.document_id)).id), 303)
        charge_reading(world(), self.pages[self.page - 1])
        if "picture" not in request.args:
            return None
        with _DRAWING[hash(self.pages[self.page - 1]) % len(_DRAWING)]:
            picture = content.page_png(*self.content(self.page - 1), _WIDTH * self.zoom // 100, self.turn)
        return Response(picture, mimetype="image/png", headers={"Cache-Control": "private, max-age=86400"})
