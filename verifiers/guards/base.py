"""The `Guard` record."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence


class Guard(NamedTuple):
    """A check that tasks get automatically, and that holds until some work breaks it: "Every notice is true"."""

    name: str
    category: str
    expects: str
    """What a result shows as expected when the guard holds."""
    faults: Callable[[Check, Evidence], Iterable[Fault]]
    """Lists the breaches. The `Check` that it is given carries what the guard needs to know of the task."""
    clinical: bool = False
    """Whether the guard is for a clinician's tasks, and not a clerk's."""
