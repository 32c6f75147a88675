"""Between stored pages and the bytes of files."""

from ..schema import Document, File, Page
from ..store import Store
from . import content, pdf


def pages_of(store: Store, document_id: str) -> list[Page]:
    return [store.get(Page, id) for id in store.get(Document, document_id).pages]


def pdf_of(pages: list[Page]) -> bytes:
    return pdf.render([page.recipe for page in pages])


def bytes_of(store: Store, file: File) -> bytes:
    return store.blob(file.blob) if file.blob else pdf_of([store.get(Page, id) for id in file.pages])


def trace(store: Store, uploaded: bytes) -> list[str]:
    """The id of each page of an upload, or "". Pages leave a world only through Downloads, so it looks there."""
    found = content.fingerprints(uploaded)
    known: dict[str, str] = {}
    for file in store.select(File, "WHERE blob = '' AND saved >= ?", [store.today.isoformat()]):
        known.update(zip(content.fingerprints(bytes_of(store, file)), file.pages, strict=True))
    return [known.get(fingerprint, "") for fingerprint in found]
