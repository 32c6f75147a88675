"""Parses the arguments that the command line and the bridges both take: seeds, a split and a screen's size."""

import re
from typing import Any, cast, get_args

from portalsim.agent_driver.driver import check_screen
from portalsim.tasks.suites import Split
from portalsim.world.errors import PortalsimError, unknown_name_message

_MOST_SEEDS = 1_000_000


def parse_seeds(text: str) -> list[int]:
    """Parse seeds such as `3`, `0-4` or `1,5,9`, in their order and with no repeats."""
    seeds: dict[int, None] = {}
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", part)
        if match is None:
            raise PortalsimError(f"unknown seed {part.strip()!r}; write whole numbers, such as 3, 0-4 or 1,5,9")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise PortalsimError(f"the seeds {part.strip()!r} run backward; did you mean '{last}-{first}'?")
        if len(seeds) + last - first >= _MOST_SEEDS:
            raise PortalsimError(f"a run takes at most {_MOST_SEEDS:,} seeds")
        seeds |= dict.fromkeys(range(first, last + 1))
    return list(seeds)


def check_split(name: Any) -> Split | None:
    """Return a split's name, or None for no split. Raise if it is neither."""
    if name is not None and name not in get_args(Split):
        raise PortalsimError(unknown_name_message("split", str(name), get_args(Split)))
    return cast(Split | None, name)


def parse_screen(text: str) -> tuple[int, int]:
    """Parse a screen's size, such as `1280x800`, and raise if it is too small or too large."""
    match = re.fullmatch(r"([0-9]{1,5})[xX\u00d7]([0-9]{1,5})", text.strip())
    if match is None:
        raise PortalsimError(f"a screen is written as 1280x800, and {text!r} is not")
    return check_screen((int(match[1]), int(match[2])))
