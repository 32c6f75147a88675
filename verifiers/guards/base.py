"""What a guard is: a check that every task gets, and that holds until some work breaks it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence


class Guard(NamedTuple):
    name: str
    category: str
    expects: str
    faults: Callable[[Check, Evidence], Iterable[Fault]]
    clinical: bool = False
    """Whether it is for a clinician's tasks, and not a clerk's."""
