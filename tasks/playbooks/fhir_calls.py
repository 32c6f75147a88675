"""The FHIR calls that a solution step yields when it is carried out with no screen."""

from collections.abc import Generator
from typing import Any, Literal, NamedTuple


class FhirCall(NamedTuple):
    """One call to the FHIR API. `path` is relative to the API's base, and includes the query."""

    method: Literal["GET", "POST", "PUT"]
    path: str
    body: dict[str, Any] | None = None
    copies: tuple[str, ...] = ()
    """The texts in the call whose numbers and dates were copied, and so must have been seen in an earlier reply."""
    is_worked_out: bool = False
    """Whether `copies` are not in the call, but are the values from which its own are worked out."""


Calls = Generator[FhirCall, Any, None]
"""A generator of calls, which is sent the JSON of each reply."""
