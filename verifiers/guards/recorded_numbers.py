"""The guard on the numbers that are recorded on a work item: they belong together, and to that item."""

from collections.abc import Iterator

from portalsim.world.workflows import WORK_ITEMS, workflow_modules

from ..causes import VALUE_LOST
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each of a workflow's `guards.number_mismatches` on a work item that the episode changed."""
    guards = workflow_modules("portalsim.verifiers", "guards")
    for kind, row in WORK_ITEMS.items():
        for item in evidence.written(row):
            for what in guards[kind].number_mismatches(evidence.final, item, evidence.start.get(row, item.id)):
                expected = "numbers that agree with the payer's or the fax's own"
                yield Fault(expected, f"{item.id} has {what}", "reference", VALUE_LOST)
