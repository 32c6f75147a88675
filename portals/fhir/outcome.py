"""Errors, as FHIR states them."""

from collections.abc import Collection, Mapping
from typing import Any

from portalsim.world.errors import nearest

Json = dict[str, Any]


class FhirError(Exception):
    """A request that is turned down. `issues` maps an element's path, or "", to the reason."""

    def __init__(self, status: int, code: str, issues: str | Mapping[str, str], allow: str = "") -> None:
        self.status, self.code, self.allow = status, code, allow
        self.issues = {"": issues} if isinstance(issues, str) else dict(issues)
        super().__init__(" ".join(self.issues.values()))

    @property
    def outcome(self) -> Json:
        issues = [
            {"severity": "error", "code": self.code, "diagnostics": f"{path}: {why}" if path else why}
            | ({"expression": [path]} if path else {})
            for path, why in self.issues.items()
        ]
        return {"resourceType": "OperationOutcome", "issue": issues}


def quoted(text: object) -> str:
    return repr(str(text)[:80])


def not_supported(what: str, name: str, known: Collection[str]) -> str:
    offer = f" The nearest is {nearest(name, known)!r}. Supported: {', '.join(known)}." if known else ""
    return f"The {what} {quoted(name)} is not supported here.{offer}"


def drop_empty(value: Any) -> Any:
    """FHIR's JSON has no null, and no empty text, list or object."""
    if type(value) is dict:
        return {k: v for k, each in value.items() if (v := each if type(each) is str else drop_empty(each)) or v == 0}
    if type(value) is list:
        return [kept for each in value if (kept := drop_empty(each)) or kept == 0]
    return value
