"""The arguments of a model's call. Each is obeyed or refused, and none is dropped."""

import ast
import warnings
from collections.abc import Mapping
from typing import Any


def only(given: Mapping[str, Any], takes: str) -> None:
    """Raise `ValueError` for an argument that is not in `takes`, such as "x y keys|key". A blank one says nothing.

    Names that are joined by a bar are spellings of one argument, so only one of them may be given.
    """
    left = [name for name, value in given.items() if value not in (None, "", [])]
    for spellings in (each.split("|") for each in takes.split()):
        if len(both := [name for name in spellings if name in left]) > 1:
            raise ValueError(f"give {both[0]} or {both[1]}, but not both")
        left = [name for name in left if name not in spellings]
    if left:
        known = ", ".join(each.partition("|")[0] for each in takes.split()) or "none"
        raise ValueError(f"unknown argument {left[0]!r:.80}; it takes {known}")


def literal(value: Any) -> Any:
    """What a text such as "[828, 66]", "(828, 66)" or "-5" spells in Python. Anything else comes back as it is."""
    if not isinstance(value, str):
        return value
    try:
        with warnings.catch_warnings(action="ignore"):  # Of an escape that Python does not know.
            meant = ast.literal_eval(value.strip())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return value
    return list(meant) if isinstance(meant, tuple) else meant if type(meant) in (list, dict, int, float) else value
