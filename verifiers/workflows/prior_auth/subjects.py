"""The subjects of prior authorization: the referral, the request to the payer, and a later request for more."""

from datetime import date
from typing import Any

from portalsim.verifiers.subjects.base import (
    LINE_FIELDS,
    Subject,
    attached_pages,
    cited_record_value,
    line_values,
    standing_until_resent,
)
from portalsim.world.fields import Copy
from portalsim.world.schema import Line
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.workflows.prior_auth.rows import ApprovedLine, AuthRequest, ContinuedReview, Referral


def line_details(lines: list[Line], diagnoses: list[str], first_day: date) -> str:
    """Word the diagnoses that each line is for, and any date of its own, in a form that no order of entry changes."""
    described = []
    for line in lines:
        codes = " and ".join(sorted(line.pointed_to(diagnoses) if line.pointers else diagnoses))
        own_day = f" on {show_date(line.date)}" if line.date and line.date > first_day else ""
        described.append(f"{str(line).rpartition(' x')[0]} for {codes}{own_day}")
    return "; ".join(sorted(described))


def _as_lines(lines: list[Line], approved: list[ApprovedLine]) -> list[str]:
    """List each line with its approved units in place of its own, as in `J2778 x0` for one that is denied."""
    return [str(line.model_copy(update={"units": each.units})) for line, each in zip(lines, approved, strict=False)]


def _request_values(request: AuthRequest, store: Store) -> dict[str, Any]:
    """Derive a request's fields. An extension moves the end of what was asked for."""
    return line_values(request, store) | {
        "end": max(request.end, request.approved_end or request.end).isoformat(),
        "principal_diagnosis": request.diagnoses[0],
        "line_details": line_details(request.lines, request.diagnoses, request.start),
        "approved_lines": _as_lines(request.lines, request.approved_lines),
        "certified_days": request.certified_days,
    }


def _referral_values(referral: Referral, store: Store) -> dict[str, Any]:
    return cited_record_value(referral, store) | {"approved_lines": _as_lines(referral.lines, referral.recorded_lines)}


_APPROVED_LINES = {"approved_lines": Copy("lines", "services and units approved")}
_REQUEST_FIELDS = {
    "principal_diagnosis": Copy("text"),
    "line_details": Copy("text", "each line's diagnoses and date"),
    "certified_days": Copy("number", "days certified"),
}
SUBJECTS = {
    "referral": Subject(Referral, "referral", "task resolution", _APPROVED_LINES, derived=_referral_values),
    "auth_request": Subject(
        AuthRequest,
        "authorization request",
        "form completion",
        LINE_FIELDS | _APPROVED_LINES | _REQUEST_FIELDS,
        derived=_request_values,
        standing=standing_until_resent(("withdrawn", "duplicate"), lost=("denied", "expired")),
        text=lambda request, store: f"{request.indication}\n{request.comment}",
        pages=attached_pages,
        outbound=True,
    ),
    "continued_review": Subject(
        ContinuedReview,
        "request for more days or units",
        "form completion",
        standing=standing_until_resent(("withdrawn", "duplicate"), lost=("denied",), same=("request_id",)),
        text=lambda review, store: str(review.comment),
        pages=attached_pages,
        outbound=True,
    ),
}
