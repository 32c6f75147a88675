"""Turning stored pages into the bytes of files, and tracing uploaded bytes back to stored pages."""

from typing import TYPE_CHECKING

from ..schema import Document, File, Page
from ..store import Store
from . import content, pdf

if TYPE_CHECKING:
    from .tracing import TraceResult


def pages_of(store: Store, document_id: str) -> list[Page]:
    return [store.get(Page, id) for id in store.get(Document, document_id).pages]


def pdf_of(pages: list[Page], turn: int = 0) -> bytes:
    """Draw these pages as one PDF, turned clockwise by `turn` degrees."""
    return pdf.render([page.recipe for page in pages], turn)


def bytes_of(store: Store, file: File) -> bytes:
    """Return a file's content: the bytes that were uploaded, or else a PDF of its pages."""
    return store.blob(file.blob) if file.blob else pdf_of([store.get(Page, id) for id in file.pages], file.turn)


def page_keys(file: File) -> list[str]:
    """List the key by which a viewer names each page: its id or, if it has none, its place, as in `F12345678:0`."""
    return [id or f"{file.id}:{index}" for index, id in enumerate(file.pages)]


def uploaded_words(store: Store, key: str) -> list[str]:
    """List the lines of the uploaded page that has this key. Any other key has none."""
    file = store.get_or_none(File, key.partition(":")[0])
    if file is None or key not in (keys := page_keys(file)):
        return []
    return content.words_on(bytes_of(store, file), keys.index(key))


def trace_upload(store: Store, uploaded: bytes) -> "TraceResult":
    """Compare an upload with every page that was downloaded, since pages leave a world only through Downloads."""
    from . import tracing  # Only an upload needs it.

    originals: dict[str, tracing.Original] = {}
    for file in store.find(File, blob=""):
        if not originals.keys() >= set(file.pages):
            pages = [store.get(Page, id) for id in file.pages]
            drawn = pdf_of(pages)
            originals |= {page.id: tracing.Original(page.id, page.recipe, drawn, n) for n, page in enumerate(pages)}
    return tracing.trace(uploaded, list(originals.values()))
