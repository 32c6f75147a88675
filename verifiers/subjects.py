"""The kinds of record that checks can speak of, and the fields of each that they can name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from portalsim.world.schema import (
    AuthRequest,
    AuthStatus,
    DocumentKind,
    HoldReason,
    Inquiry,
    Message,
    Note,
    Payer,
    Referral,
    ReferralStatus,
    Row,
)

from .evidence import Evidence

FieldType = (
    Literal["code", "codes", "record", "text", "date", "number", "flag", "answers"] | tuple[str, ...] | type[Row]
)
"""How a written value is read. A tuple lists the options, and a table offers its ids."""


def _all(rows: list[Any]) -> list[Any]:
    return rows


@dataclass(frozen=True)
class Subject:
    row: type[Row]
    noun: str
    category: str
    """The category of a check on it, unless the check gives one."""
    fields: Mapping[str, FieldType]
    derived: Callable[[Any], dict[str, Any]] = field(default=lambda row: {})
    standing: Callable[[list[Any]], list[Any]] = _all
    """Leaves out those that were taken back or superseded."""
    text: Callable[[Any], str] | None = None

    @property
    def sends(self) -> bool:
        """Whether it carries files out of the office."""
        return "files" in self.row.model_fields

    def values(self, row: Row) -> dict[str, Any]:
        return row.model_dump(mode="json") | self.derived(row)

    def touched(self, evidence: Evidence) -> list[Any]:
        """What the episode created or changed for the task's patients."""
        return [row for row in evidence.touched(self.row) if getattr(row, "patient_id", None) in evidence.patients]


def _standing_requests(requests: list[AuthRequest]) -> list[AuthRequest]:
    """A denied request stands until another is made for the same patient."""
    kept = [request for request in requests if request.status not in ("withdrawn", "duplicate")]
    return [
        request
        for n, request in enumerate(kept)
        if request.status != "denied" or not any(later.patient_id == request.patient_id for later in kept[n + 1 :])
    ]


def _lines(row: Any) -> dict[str, Any]:
    return {
        "service": row.lines[0].code,
        "units": row.lines[0].units,
        "lines": [str(line) for line in row.lines],
    }


_HOLD: dict[str, FieldType] = {
    "reason": HoldReason,
    "because": "record",
    "missing": DocumentKind,
    "route": "text",
}
SUBJECTS = {
    "referral": Subject(
        Referral,
        "referral",
        "task resolution",
        {
            "status": get_args(ReferralStatus),
            "reference": "code",
            "auth_number": "code",
            "auth_start": "date",
            "auth_end": "date",
            "auth_units": "number",
            **_HOLD,
        },
    ),
    "auth_request": Subject(
        AuthRequest,
        "authorization request",
        "form completion",
        {
            "id": "record",
            "payer_id": Payer,
            "member_id": "code",
            "service": "code",
            "units": "number",
            "lines": "codes",
            "diagnoses": "codes",
            "start": "date",
            "end": "date",
            "place": "code",
            "urgency": ("standard", "expedited"),
            "provider_npi": "code",
            "facility_npi": "code",
            "answers": "answers",
            "status": get_args(AuthStatus),
            "number": "code",
            "approved_start": "date",
            "approved_end": "date",
            "approved_units": "number",
        },
        _lines,
        _standing_requests,
        lambda request: str(request.comment),
    ),
    "inquiry": Subject(
        Inquiry,
        "payer look-up",
        "information retrieval",
        {
            "id": "record",
            "kind": ("eligibility", "requirement"),
            "service": "code",
            "date": "date",
            "answer": ("active", "inactive", "required", "not-required"),
        },
    ),
    "note": Subject(
        Note,
        "note",
        "documentation",
        {"about": "record"},
        standing=lambda notes: [note for note in notes if not note.retracted],
        text=lambda note: str(note.text),
    ),
    "message": Subject(
        Message,
        "message",
        "documentation",
        {"to": "text", "urgent": "flag"},
        standing=lambda messages: [message for message in messages if message.to != "me"],
        text=lambda message: f"{message.subject}\n{message.text}",
    ),
}
