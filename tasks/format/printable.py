"""Finding text in a scenario's case that could end up in a document, but has characters that cannot be printed."""

from collections.abc import Iterator
from typing import Any

from portalsim.fixtures.expressions import CaseError, KeyPath
from portalsim.world.documents.characters import unprintable

from .schema import ScenarioFile

_ON_SCREEN_ONLY = (
    "appointment",
    "concept",
    "guideline",
    "message",
    "note",
    "order",
    "prescription",
    "problem",
    "procedure",
    "request",
    "result",
)
"""Kinds of record that no document prints. Any other may be printed later, as a patient's name is on a fax cover."""


def printing_problems(written: ScenarioFile) -> Iterator[CaseError]:
    """List a problem for each key whose text cannot be printed."""
    cases: dict[KeyPath, Any] = {("variants", name, "case"): variant.case for name, variant in written.variants.items()}
    for where, case in (cases | {("case",): written.case}).items():
        for name, fields in case.items():
            if fields and (written.case.get(name, {}) | fields).get("is") not in _ON_SCREEN_ONLY:
                for key, value in fields.items():
                    if key not in ("file", "comment") and (problem := unprintable(" ".join(_texts(value)))):
                        yield CaseError(f"{key}: {problem}", *where, name, key)


def _texts(value: Any) -> Iterator[str]:
    """List every scalar in a written value, however deeply it is nested."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    else:
        yield str(value)
