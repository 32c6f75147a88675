"""The handbook's rule against asking a payer twice."""

from collections.abc import Iterator

from portalsim.world.schema import AuthRequest

from ..causes import UNREPAIRED
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """A request that was closed as a duplicate is excused if the case that it repeated has since been withdrawn."""
    for request in evidence.touched(AuthRequest):
        if request.status == "duplicate" and evidence.is_new(request):
            codes = {line.code for line in request.lines}
            for other in evidence.final.find(AuthRequest, member_id=request.member_id):
                unused = other.used_units < (other.approved_units or 1)
                if other.live and unused and other.submitted <= request.submitted and other.lines[0].code in codes:
                    found = f"{request.id}, which repeats case {other.id}"
                    yield Fault("no request for what the payer already has", found, "request", UNREPAIRED)
