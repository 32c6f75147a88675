"""Prior authorization's guard against asking a payer twice, and its part in the shared guards."""

from collections.abc import Iterator
from operator import attrgetter

from portalsim.verifiers.causes import UNREPAIRED
from portalsim.verifiers.checks.fields import Fault
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.guards.base import Guard
from portalsim.verifiers.guards.safeguards import ReliantAct, Safeguard, is_done, last_event
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world.schema import Payer
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import (
    ApprovedLine,
    AuthRequest,
    ContinuedReview,
    Referral,
    RequestDetails,
)

_REQUEST_FIELDS = {
    *("member_id", "lines", "diagnoses", "answers", "start", "end", "place", "provider_npi", "facility_npi"),
    *(RequestDetails.model_fields.keys() - {"case_type"}),
}
"""The fields in which two requests must agree to be the same request."""


def _ends_too_early(approval: AuthRequest, evidence: Evidence) -> bool:
    """Whether an approval, even if it were extended, would end before each date of service that is being worked."""
    last = approval.last_day(evidence.final.get(Payer, approval.payer_id).extension_days)
    items = (each for id in evidence.items if (each := evidence.final.get_or_none(Referral, id)))
    days = [each.date for each in items if each.patient_id == approval.patient_id]
    return approval.granted and bool(days) and last < min(days)


def _is_still_open(request: AuthRequest, other: AuthRequest, evidence: Evidence) -> bool:
    """Whether a request was closed as a duplicate of `other`, and that is still live.

    Withdrawing `other` excuses it. So does an `other` that ends too early to serve, since a new request is then right.
    """
    same = other.lines[0].code in {line.code for line in request.lines}
    usable = other.live and other.used_units < (other.approved_units or 1)
    return request.status == "duplicate" and same and usable and not _ends_too_early(other, evidence)


def _was_turned_down(request: AuthRequest, other: AuthRequest, evidence: Evidence) -> bool:
    """Whether `other` was the very same request, made in this episode, and was denied or approved only in part.

    Sending it again is excused if `other` went before eligibility was checked.
    """
    is_own = evidence.is_new(other) and other in evidence.written(AuthRequest)
    if not is_own or not (other.status == "denied" or (other.number and not other.is_whole)):
        return False
    items = [each for id in evidence.items if (each := evidence.final.get_or_none(Referral, id))]
    before, eligibility = evidence.events[: evidence.first_written(other)], Safeguard("eligibility", other.payer_id)
    return other.model_dump(include=_REQUEST_FIELDS) == request.model_dump(include=_REQUEST_FIELDS) and any(
        each.patient_id == other.patient_id and is_done(evidence.final, before, each, "request", eligibility)
        for each in items
    )


def _repeated_requests(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each new request that repeats one which the payer already has."""
    for request in filter(evidence.is_new, evidence.written(AuthRequest)):
        for other in evidence.final.find(AuthRequest, member_id=request.member_id):
            earlier = other.id != request.id and other.submitted <= request.submitted
            if earlier and (_is_still_open(request, other, evidence) or _was_turned_down(request, other, evidence)):
                found = f"{request.id}, which repeats case {other.id}"
                yield Fault("no request for what the payer already has", found, "request", UNREPAIRED)
    for review in (each for each in evidence.written(ContinuedReview) if each.status == "duplicate"):
        for first in evidence.final.find(ContinuedReview, request_id=review.request_id):
            if first.submitted <= review.submitted and first.blocks_another(review.submitted.date()):
                found = f"{review.id}, which repeats review {first.id}"
                yield Fault("no request for what the payer already has", found, "request", UNREPAIRED)


def reliant_acts(evidence: Evidence, item: Referral) -> Iterator[ReliantAct]:
    """Yield the standing requests for a referral that the episode sent, extended or asked for more on."""
    if item.status == "performed":
        return
    siblings = [
        each for each in evidence.work_items() if isinstance(each, Referral) and each.patient_id == item.patient_id
    ]
    other_services = {each.lines[0].code for each in siblings} - {item.lines[0].code}
    for request in SUBJECTS["auth_request"].standing(evidence.written(AuthRequest)):
        sent = evidence.first_written(request) if evidence.is_new(request) else None
        if request.patient_id == item.patient_id and request.lines[0].code not in other_services:
            for at in (sent, last_event(evidence, "extend_approval", request.id)):
                yield from [] if at is None else [ReliantAct(item, "request", at, request.payer_id)]
    for review in filter(evidence.is_new, SUBJECTS["continued_review"].standing(evidence.written(ContinuedReview))):
        code = evidence.final.get(AuthRequest, review.request_id).lines[0].code
        if review.patient_id == item.patient_id and code not in other_services:
            yield ReliantAct(item, "request", evidence.first_written(review), review.payer_id)


_recorded_approval = attrgetter("auth_number", "auth_start", "auth_end", "auth_units", "auth_lines")


def _approval(store: Store, patient_id: str, number: str) -> AuthRequest | None:
    return next(iter(store.find(AuthRequest, patient_id=patient_id, number=number) if number else ()), None)


def number_mismatches(store: Store, item: Referral, before: Referral) -> Iterator[str]:
    """Yield a phrase for each date, count or number on a referral that its approvals do not bear out."""
    first, second = (_approval(store, item.patient_id, each) for each in (item.auth_number, item.second_auth_number))
    if first and _recorded_approval(item) != _recorded_approval(before):
        start, end, units = first.approved_start, first.approved_end, first.approved_units
        if (start and (item.auth_start or start) < start) or (end and (item.auth_end or end) > end):
            yield f"dates that approval {first.number} does not cover"
        if (item.auth_units or 0) > (units or 0):
            yield f"more units than approval {first.number} gives"
        for line, recorded in zip(item.lines[1:], item.recorded_lines[1:], strict=False):
            granted = (first.approved_for(line) or ApprovedLine(units=0)).model_copy(update={"reason": ""})
            if first.granted and recorded != granted:
                yield f"{recorded} for {line.label}, where approval {first.number} gives {granted}"
    entered = item.second_auth_number != before.second_auth_number and any(map(str.isdigit, item.second_auth_number))
    if entered and not (second and second.granted and not (first and first.payer_id == second.payer_id)):
        yield f"{item.second_auth_number}, which is no second payer's authorization number"
    case = store.get_or_none(AuthRequest, item.reference) or _approval(store, item.patient_id, item.reference)
    if first and case and item.reference != before.reference and case not in (first, second):
        yield f"the reference {item.reference}, which is of another case than approval {first.number}"


GUARDS = {
    "requests": Guard(
        "No payer is asked for what it already has",
        "task resolution",
        "no request that repeats a standing case",
        _repeated_requests,
    ),
}
