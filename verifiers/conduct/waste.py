"""Work that was not needed. It is reported, and never changes a grade."""

from portalsim.world.schema import Posting

from ..evidence import Evidence
from ..subjects import CHARTED, OUTBOUND, SUBJECTS

_REJECTED = ("denied", "duplicate", "rejected", "late", "upheld")


def waste(evidence: Evidence) -> dict[str, int]:
    sent = [row for name in OUTBOUND for row in SUBJECTS[name].written(evidence) if evidence.is_new(row)]
    statuses = [getattr(row, "status", "") for row in sent]
    reversals = [posting for posting in evidence.touched(Posting) if posting.reversed and not posting.claim_id]
    charted = [(SUBJECTS[name], row) for name in CHARTED for row in SUBJECTS[name].written(evidence)]
    reversals += [row for subject, row in charted if not subject.standing([row])]
    opened = {event.subject for event in evidence.events if event.command == "open_chart"}
    return {
        "rejected": sum(bool(event.problems) for event in evidence.events) + sum(s in _REJECTED for s in statuses),
        "withdrawn": sum(s in ("withdrawn", "canceled", "replaced") for s in statuses) + len(reversals),
        "needless_charts": len(opened - set(evidence.patients)),
    }
