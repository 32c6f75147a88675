"""The subjects of prior authorization: the referral, and the request to the payer."""

from typing import Any

from portalsim.verifiers.subjects.base import (
    LINE_FIELDS,
    Subject,
    attached_pages,
    cited_record_value,
    line_values,
    standing_until_resent,
)
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral


def _request_values(request: Any, store: Store) -> dict[str, Any]:
    """Derive a request's fields. An extension moves the end of what was asked for."""
    end = max(request.end, request.approved_end or request.end)
    return line_values(request, store) | {"end": end.isoformat()}


SUBJECTS = {
    "referral": Subject(Referral, "referral", "task resolution", derived=cited_record_value),
    "auth_request": Subject(
        AuthRequest,
        "authorization request",
        "form completion",
        LINE_FIELDS,
        derived=_request_values,
        standing=standing_until_resent(("withdrawn", "duplicate"), lost=("denied", "expired")),
        text=lambda request, store: str(request.comment),
        pages=attached_pages,
        outbound=True,
    ),
}
