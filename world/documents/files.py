"""Between stored pages and the bytes of files."""

from typing import TYPE_CHECKING

from ..schema import Document, File, Page
from ..store import Store
from . import content, pdf

if TYPE_CHECKING:
    from .tracing import Traced


def pages_of(store: Store, document_id: str) -> list[Page]:
    return [store.get(Page, id) for id in store.get(Document, document_id).pages]


def pdf_of(pages: list[Page], turn: int = 0) -> bytes:
    return pdf.render([page.recipe for page in pages], turn)


def bytes_of(store: Store, file: File) -> bytes:
    return store.blob(file.blob) if file.blob else pdf_of([store.get(Page, id) for id in file.pages], file.turn)


def page_keys(file: File) -> list[str]:
    """What a viewer calls each page: its id or, for an uploaded page with none, its place, as in `F12345678:0`."""
    return [id or f"{file.id}:{index}" for index, id in enumerate(file.pages)]


def uploaded_words(store: Store, key: str) -> list[str]:
    """The lines of the uploaded page that has this key. Any other key has none."""
    file = store.maybe(File, key.partition(":")[0])
    if file is None or key not in (keys := page_keys(file)):
        return []
    return content.words_on(bytes_of(store, file), keys.index(key))


def examine(store: Store, uploaded: bytes) -> "Traced":
    """Hold an upload against every page that was downloaded, since pages leave a world only through Downloads."""
    from . import tracing  # Only an upload needs it.

    originals: dict[str, tracing.Original] = {}
    for file in store.find(File, blob=""):
        if not originals.keys() >= set(file.pages):
            pages = [store.get(Page, id) for id in file.pages]
            drawn = pdf_of(pages)
            originals |= {page.id: tracing.Original(page.id, page.recipe, drawn, n) for n, page in enumerate(pages)}
    return tracing.trace(uploaded, list(originals.values()))


def trace(store: Store, uploaded: bytes) -> list[str]:
    """The id of each page of an upload, or "" for one that is not a whole and legible copy of a downloaded page."""
    return examine(store, uploaded).pages
