"""Titles that tell a chart's documents apart, from what the EHR knows of them without reading them."""

from collections import Counter

from .schema import Document, Event, Filing, Page
from .store import Store
from .values import show_moment
from .workflows import WORK_ITEMS


def _origin(store: Store, document: Document) -> str:
    """Say where a document is from: an order's work item, a fax's pages, a letter's time or a remittance's claim.

    Any other document is known by its sender.
    """
    for kind in WORK_ITEMS.values():
        for item in store.find(kind, order_id=document.id):
            return item.id
    for filing in store.find(Filing, document_id=document.id):
        return f"{filing.fax_id} p. {', '.join(map(str, filing.numbers))}"
    for event in store.find(Event, command="write_appeal_letter", subject=document.id):
        return f"written {show_moment(event.at).partition(' ')[2]}"
    if document.kind == "remittance":
        blocks = store.get(Page, document.pages[0]).recipe.blocks
        for row in (row for block in blocks for row in block.rows if row[0] == "Claim number"):
            return f"claim {row[-1]}"
    return document.source


def titles_in_chart(store: Store, patient_id: str) -> dict[str, str]:
    """Return the title of each document in a chart, by id.

    Documents that share a title and a date also say where they are from, or else give their number. For example,
    "Explanation of benefits (claim CL1234567890)" or "Oximetry report (no. D12345678)".
    """
    rows = store.sql("SELECT id, title, date FROM documents WHERE patient_id = ? AND holder = 'ehr'", [patient_id])
    titles, alike = {row["id"]: row["title"] for row in rows}, dict[tuple[str, str], list[str]]()
    for row in rows:
        alike.setdefault((row["title"], row["date"]), []).append(row["id"])
    for ids in (ids for ids in alike.values() if len(ids) > 1):
        origins = {id: _origin(store, store.get(Document, id)) for id in ids}
        shared = Counter(origins.values())
        for id, origin in origins.items():
            titles[id] += f" ({origin})" if shared[origin] == 1 else f" (no. {id})"
    return titles
