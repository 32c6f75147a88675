"""FHIR errors and their OperationOutcomes, with helpers for wording them and for FHIR's JSON."""

from collections.abc import Collection, Mapping
from typing import Any

from portalsim.world.errors import nearest

Json = dict[str, Any]


class FhirError(Exception):
    """A refused request. `issues` maps an element's path, or "" for the whole request, to the reason."""

    def __init__(self, status: int, code: str, issues: str | Mapping[str, str], allow: str = "") -> None:
        self.status, self.code, self.allow = status, code, allow
        self.issues = {"": issues} if isinstance(issues, str) else dict(issues)
        super().__init__(" ".join(self.issues.values()))

    @property
    def outcome(self) -> Json:
        """The error as an OperationOutcome."""
        issues = [
            {"severity": "error", "code": self.code, "diagnostics": f"{path}: {why}" if path else why}
            | ({"expression": [path]} if path else {})
            for path, why in self.issues.items()
        ]
        return {"resourceType": "OperationOutcome", "issue": issues}


def quoted(text: object) -> str:
    """Quote the start of something that was sent, for an error message."""
    return repr(str(text)[:80])


def not_supported(what: str, name: str, known: Collection[str]) -> str:
    """Word the error for an unknown `name`, with the nearest of those that are `known`."""
    offer = f" The nearest is {nearest(name, known)!r}. Supported: {', '.join(known)}." if known else ""
    return f"The {what} {quoted(name)} is not supported here.{offer}"


def drop_empty(value: Any) -> Any:
    """Copy a JSON value without its nulls and its empty texts, lists and objects, which FHIR does not allow."""
    if type(value) is dict:
        return {k: v for k, each in value.items() if (v := each if type(each) is str else drop_empty(each)) or v == 0}
    if type(value) is list:
        return [kept for each in value if (kept := drop_empty(each)) or kept == 0]
    return value
