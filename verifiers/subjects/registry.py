"""`SUBJECTS`: every subject, by the name that a check gives it."""

from portalsim.world.workflows import workflow_modules

from . import shared
from .base import Subject

SUBJECTS: dict[str, Subject] = {
    name: subject
    for module in (*workflow_modules("portalsim.verifiers", "subjects").values(), shared)
    for name, subject in module.SUBJECTS.items()
}
OUTBOUND = [name for name, subject in SUBJECTS.items() if subject.outbound]
"""The names of the subjects that leave the office."""
PAYERS_FIELDS = {"status", "asked_for_more"}
"""The fields of a request or a dispute that say how far the payer has got with it."""
ANYTHING_SENT = "submission"
"""The name by which a `none` check speaks of every outbound subject at once."""
