"""The FHIR calls that a solution step yields when it is carried out with no screen."""

from collections.abc import Generator
from typing import Any, Literal, NamedTuple


class FhirCall(NamedTuple):
    """One call. `path` is relative to the API's base, and has the query."""

    method: Literal["GET", "POST", "PUT"]
    path: str
    body: dict[str, Any] | None = None
    copies: tuple[str, ...] = ()
    """The texts in it whose numbers and dates must have been seen."""


Calls = Generator[FhirCall, Any, None]
"""It is sent the JSON of each reply."""
