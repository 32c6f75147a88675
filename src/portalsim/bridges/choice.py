"""Which tasks a bridge offers."""

from collections.abc import Sequence
from typing import get_args

from portalsim.tasks import catalog
from portalsim.tasks.suites import Split
from portalsim.world.errors import PortalsimError, unknown

Patterns = str | Sequence[str]


def select(patterns: Patterns | None, split: Split | None = None) -> list[catalog.Task]:
    """As `portalsim run` does. In one string, commas separate the patterns."""
    if split is not None and split not in get_args(Split):
        raise PortalsimError(unknown("split", split, get_args(Split)))
    if patterns is None:
        patterns = "all" if split else "smoke"
    each = patterns if isinstance(patterns, list | tuple) else str(patterns).split(",")
    if not each:
        raise PortalsimError("name at least one task")
    return catalog.select(map(str, each), split)
