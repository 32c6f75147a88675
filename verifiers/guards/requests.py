"""The handbook's rule against asking a payer twice."""

from collections.abc import Iterator

from portalsim.world.schema import AuthRequest, Referral

from ..causes import UNREPAIRED
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence
from .safeguards import Safeguard, is_done

_ASKED = {
    "member_id",
    "lines",
    "diagnoses",
    "answers",
    "start",
    "end",
    "place",
    "urgency",
    "provider_npi",
    "facility_npi",
}


def _is_still_open(request: AuthRequest, other: AuthRequest) -> bool:
    """A request that was closed as a duplicate is excused if the case that it repeated has since been withdrawn."""
    same = other.lines[0].code in {line.code for line in request.lines}
    return request.status == "duplicate" and other.live and same and other.used_units < (other.approved_units or 1)


def _was_turned_down(request: AuthRequest, other: AuthRequest, evidence: Evidence) -> bool:
    """The very same request was denied or cut short. It may be sent again only after a check that was forgotten."""
    if not evidence.is_new(other) or not (
        other.status == "denied" or 0 < (other.approved_units or 0) < other.lines[0].units
    ):
        return False
    items = [each for id in evidence.items if (each := evidence.final.maybe(Referral, id))]
    before, eligibility = evidence.events[: evidence.first_written(other)], Safeguard("eligibility", other.payer_id)
    return other.model_dump(include=_ASKED) == request.model_dump(include=_ASKED) and any(
        each.patient_id == other.patient_id and is_done(evidence.final, before, each, "request", eligibility)
        for each in items
    )


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    for request in filter(evidence.is_new, evidence.touched(AuthRequest)):
        for other in evidence.final.find(AuthRequest, member_id=request.member_id):
            earlier = other.id != request.id and other.submitted <= request.submitted
            if earlier and (_is_still_open(request, other) or _was_turned_down(request, other, evidence)):
                found = f"{request.id}, which repeats case {other.id}"
                yield Fault("no request for what the payer already has", found, "request", UNREPAIRED)
