"""The text of a stored document, read from its recipes without drawing it."""

from ..schema import Block, Document, Page
from ..store import Store


def tick_line(row: list[str]) -> str:
    """Return one row of a block of ticks as a drawn page's text layer has it: "[x] Yes" or "[ ] No"."""
    mark, label = row
    return f"[{'x' if mark else ' '}] {label}"


def lines_of(block: Block) -> list[str]:
    """List a block's text, or each of its rows, as a line."""
    return [tick_line(row) if block.kind == "ticks" else " | ".join(row) for row in block.rows] or [block.text]


def words_of(store: Store, document: Document) -> str:
    """Return the text of a document's pages, without their letterheads."""
    lines: list[str] = []
    for recipe in (store.get(Page, id).recipe for id in document.pages):
        lines += recipe.picture.words if recipe.picture else []
        for block in recipe.blocks:
            lines += lines_of(block)
    return "\n".join(lines)


def words_about(store: Store, patient_id: str) -> str:
    """Return the text of every document about a patient, wherever it is held."""
    return "\n".join(words_of(store, each) for each in store.find(Document, patient_id=patient_id))
