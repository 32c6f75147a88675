"""Selects the tasks that a bridge offers, from its `tasks` and `split` arguments."""

from collections.abc import Sequence

from portalsim.arguments import check_split
from portalsim.tasks import catalog
from portalsim.tasks.suites import Split
from portalsim.world.errors import PortalsimError

Patterns = str | Sequence[str]


def as_list(patterns: Patterns) -> list[str]:
    """List patterns that are given in a list, or in one string with commas between them."""
    return list(map(str, patterns)) if isinstance(patterns, list | tuple) else str(patterns).split(",")


def select(patterns: Patterns | None, split: Split | None = None) -> list[catalog.Task]:
    """Select tasks as `portalsim run` does."""
    check_split(split)
    if patterns is None:
        patterns = "all" if split else "smoke"
    pattern_list = as_list(patterns)
    if not pattern_list:
        raise PortalsimError("name at least one task")
    return catalog.select(pattern_list, split)
