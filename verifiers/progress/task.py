"""The progress of a task that is no backlog."""

from collections.abc import Sequence

from ..checks.model import Check
from ..evidence import Evidence
from ..verdict import grade


def task_progress(checks: Sequence[Check], evidence: Evidence) -> float:
    """Return the progress of unfinished work, from 0 to 1."""
    return grade(checks, evidence).score
