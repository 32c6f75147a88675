"""Counting waste: work that was not needed. It is reported, and never changes a grade."""

from portalsim.world.schema import Note
from portalsim.world.workflows.appeal.rows import Posting

from ..evidence import Evidence
from ..subjects.registry import OUTBOUND, SUBJECTS
from ..workflows.clinical.subjects import CLINICAL_SUBJECTS

_REJECTED = ("denied", "duplicate", "rejected", "late", "upheld")


def _clinical_reversals(evidence: Evidence) -> int:
    """Count a clinician's notes that were retracted, stops that were undone, and answers that were replaced."""
    done = [event for event in evidence.events if event.changes]
    answered = [event.subject for event in done if event.command == "answer_request"]
    retracted = sum(note.retracted for note in evidence.written(Note)) if evidence.final.clinic.clinician else 0
    return retracted + sum(event.command == "restore" for event in done) + len(answered) - len(set(answered))


def waste(evidence: Evidence) -> dict[str, int]:
    """Count what was refused or turned down, what was taken back, and the charts that were opened needlessly."""
    sent = [row for name in OUTBOUND for row in SUBJECTS[name].written(evidence) if evidence.is_new(row)]
    statuses = [getattr(row, "status", "") for row in sent]
    reversals = [posting for posting in evidence.written(Posting) if posting.reversed and not posting.claim_id]
    charted = [(SUBJECTS[name], row) for name in CLINICAL_SUBJECTS for row in SUBJECTS[name].written(evidence)]
    reversals += [row for subject, row in charted if not subject.standing([row])]
    taken_back = len(reversals) + _clinical_reversals(evidence)
    opened = {event.subject for event in evidence.events if event.command == "open_chart"}
    return {
        "rejected": sum(bool(event.problems) for event in evidence.events) + sum(s in _REJECTED for s in statuses),
        "withdrawn": sum(s in ("withdrawn", "canceled", "replaced") for s in statuses) + taken_back,
        "needless_charts": len(opened - set(evidence.patients)),
    }
