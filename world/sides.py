"""The side of the body (laterality) that a service line, a diagnosis or a document is about."""

import re

from .schema import Diagnosis, Document, Line
from .store import Store

SIDE_FACT = "side"
"""The key in a document's `facts` that says which side it is about."""
MODIFIERS = {"RT": {"right"}, "LT": {"left"}, "50": {"left", "right"}}
"""The modifiers that name a side, and the sides that each names."""


def of_line(line: Line) -> set[str]:
    """Return the sides that a line's modifiers name: "left", "right", both or neither."""
    return {side for code in line.modifiers for side in MODIFIERS.get(code, ())}


def of_document(document: Document) -> set[str]:
    """Return the sides that a document says it is about, if it says."""
    side = document.facts.get(SIDE_FACT)
    return {"left", "right"} if side == "bilateral" else {str(side)} if side else set()


def of_diagnoses(store: Store, codes: list[str]) -> set[str]:
    """Return the sides that the diagnoses' descriptions name. "Right-sided" and "left heart" name no side here."""
    names = " ".join(store.get(Diagnosis, code).name for code in codes).lower()
    named = set(re.findall(r"\b(left|right)\b(?!-| heart| ventric| atri| bundle)", names))
    return {"left", "right"} if named and "bilateral" in names else named


def contradicted_sides(store: Store, line: Line, diagnoses: list[str]) -> list[str]:
    """List the line's sides that the diagnoses which it points to leave out, if those name a side at all."""
    named = of_diagnoses(store, line.pointed_to(diagnoses))
    return sorted(of_line(line) - named) if named else []


def without_other_side(documents: list[Document], sides: set[str]) -> list[Document]:
    """Leave out the documents that are only about a side which is not among `sides`."""
    return [each for each in documents if not sides or (of_document(each) or sides) & sides]
