"""Selects the tasks that a bridge offers, from its `tasks` and `split` arguments."""

from collections.abc import Sequence
from typing import get_args

from portalsim.tasks import catalog
from portalsim.tasks.suites import Split
from portalsim.world.errors import PortalsimError, unknown_name_message

Patterns = str | Sequence[str]


def select(patterns: Patterns | None, split: Split | None = None) -> list[catalog.Task]:
    """Select tasks as `portalsim run` does. The patterns are a list, or one string with commas between them."""
    if split is not None and split not in get_args(Split):
        raise PortalsimError(unknown_name_message("split", split, get_args(Split)))
    if patterns is None:
        patterns = "all" if split else "smoke"
    pattern_list = patterns if isinstance(patterns, list | tuple) else str(patterns).split(",")
    if not pattern_list:
        raise PortalsimError("name at least one task")
    return catalog.select(map(str, pattern_list), split)
