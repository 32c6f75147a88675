"""Checking the arguments of a model's call, so that each is obeyed or refused, and none is silently dropped."""

import ast
import warnings
from collections.abc import Mapping
from typing import Any


def check_names(arguments: Mapping[str, Any], allowed: str) -> None:
    """Raise `ValueError` for an argument that is not in `allowed`, such as "x y keys|key". Blank ones are ignored.

    Names that are joined by a bar are spellings of one argument, so only one of them may be given.
    """
    unmatched = [name for name, value in arguments.items() if value not in (None, "", [])]
    for spellings in (each.split("|") for each in allowed.split()):
        if len(both := [name for name in spellings if name in unmatched]) > 1:
            raise ValueError(f"give {both[0]} or {both[1]}, but not both")
        unmatched = [name for name in unmatched if name not in spellings]
    if unmatched:
        known = ", ".join(each.partition("|")[0] for each in allowed.split()) or "none"
        raise ValueError(f"unknown argument {unmatched[0]!r:.80}; it takes {known}")


def literal(value: Any) -> Any:
    """Read text such as "[828, 66]", "(828, 66)" or "-5" as a Python literal. Return any other value as it is."""
    if not isinstance(value, str):
        return value
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of an escape that it does not know.
            parsed = ast.literal_eval(value.strip())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return value
    return list(parsed) if isinstance(parsed, tuple) else parsed if type(parsed) in (list, dict, int, float) else value
