"""The side of the body (laterality) that a service line, a diagnosis or a document is about."""

import re

from .schema import Diagnosis, Document, Line
from .store import Store

SIDE_FACT = "side"
"""The key in a document's `facts` that says which side it is about."""
_OF_MODIFIER = {"RT": {"right"}, "LT": {"left"}, "50": {"left", "right"}}


def of_line(line: Line) -> set[str]:
    """Return the sides that a line's modifier names: "left", "right", both or neither."""
    return set(_OF_MODIFIER.get(line.modifier, ()))


def of_diagnoses(store: Store, codes: list[str]) -> set[str]:
    """Return the sides that the diagnoses' descriptions name. "Right-sided" and "left heart" name no side here."""
    names = " ".join(store.get(Diagnosis, code).name for code in codes).lower()
    return set(re.findall(r"\b(left|right)\b(?!-| heart| ventric| atri| bundle)", names))


def contradicted_sides(store: Store, line: Line, diagnoses: list[str]) -> list[str]:
    """List the line's sides that the diagnoses leave out, if the diagnoses name a side at all."""
    named = of_diagnoses(store, diagnoses)
    return sorted(of_line(line) - named) if named else []


def without_other_side(documents: list[Document], sides: set[str]) -> list[Document]:
    """Leave out the documents that are only about a side which is not among `sides`."""
    return [each for each in documents if not sides or each.facts.get(SIDE_FACT) in (None, *sides)]
