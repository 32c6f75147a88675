"""Which documents a set of attached files holds, page by page, and which of them a recipient can use."""

from dataclasses import dataclass

from .schema import Document, File, Page
from .store import Store


@dataclass(frozen=True)
class AttachedDocument:
    """A document, and those of its pages that are in some attached files."""

    document: Document
    pages: list[Page]

    @property
    def whole(self) -> bool:
        """Whether every page of the document is there."""
        return len(self.pages) == self.document.page_count


def documents_of_pages(store: Store, page_ids: list[str]) -> list[AttachedDocument]:
    """Group pages by the document that they are from, however they were split, copied or renamed."""
    by_document: dict[str, list[Page]] = {}
    for page in (store.get(Page, id) for id in dict.fromkeys(page_ids) if id):
        by_document.setdefault(page.document_id, []).append(page)
    return [AttachedDocument(store.get(Document, id), pages) for id, pages in by_document.items()]


def pages_in(store: Store, file_ids: list[str]) -> list[str]:
    """List the id of each page of these files. A page that is from no record has the id ""."""
    return [page for id in file_ids for page in store.get(File, id).pages]


def pages_disclosed(store: Store, file_ids: list[str]) -> list[str]:
    """List the pages that these files show, and those that an altered page was made from or has hidden in it."""
    return pages_in(store, file_ids) + [page for id in file_ids for page in store.get(File, id).altered]


def has_unknown_pages(store: Store, file_ids: list[str]) -> bool:
    """Whether a page of these files is neither blank nor a true copy of a record."""
    return any(file.pages.count("") > file.blank for file in (store.get(File, id) for id in file_ids))


def usable_documents(store: Store, patient_id: str, file_ids: list[str]) -> list[Document]:
    """List the attached documents that a recipient can use: those that are whole and about this patient."""
    sent = documents_of_pages(store, pages_in(store, file_ids))
    return [e.document for e in sent if e.whole and e.document.patient_id == patient_id]


def source_of(store: Store, document: Document) -> Document:
    """Return the document that pages filed from a fax came from. Any other document is its own source."""
    sources = [each.document for each in documents_of_pages(store, document.pages) if each.document.kind != "fax-cover"]
    return sources[0] if len(sources) == 1 else document
