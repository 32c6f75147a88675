"""The side of the body that a line, a diagnosis or a document speaks of."""

import re

from .schema import Diagnosis, Document, Line
from .store import Store

SIDE_FACT = "side"
_OF_MODIFIER = {"RT": {"right"}, "LT": {"left"}, "50": {"left", "right"}}


def of_line(line: Line) -> set[str]:
    return set(_OF_MODIFIER.get(line.modifier, ()))


def of_diagnoses(store: Store, codes: list[str]) -> set[str]:
    """A code that has a side names it in its description. "Right-sided" is said of the body, and not of a site."""
    names = " ".join(store.get(Diagnosis, code).name for code in codes).lower()
    return set(re.findall(r"\b(left|right)\b(?!-| heart| ventric| atri| bundle)", names))


def contradicted(store: Store, line: Line, diagnoses: list[str]) -> list[str]:
    """The line's sides that the diagnoses leave out, if they name a side at all."""
    named = of_diagnoses(store, diagnoses)
    return sorted(of_line(line) - named) if named else []


def bearing_on(documents: list[Document], sides: set[str]) -> list[Document]:
    """The documents, less those that speak only of another side."""
    return [each for each in documents if not sides or each.facts.get(SIDE_FACT) in (None, *sides)]
