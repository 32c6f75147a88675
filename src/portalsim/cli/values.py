"""Reading the values of flags."""

import math
import re
from collections.abc import Iterable

from portalsim.agent_driver.driver import check_screen
from portalsim.runs.settings import TOKEN_KINDS, Keep
from portalsim.world.errors import PortalsimError, unknown

OBSERVE_HELP = "What the agent is shown.  [default: fhir where the API can do all the work, else screenshot]"
_MOST_SEEDS = 1_000_000


def parse_seeds(text: str) -> list[int]:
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


def parse_screen(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})[xX\u00d7]([0-9]{1,5})", text.strip())
    if match is None:
        raise PortalsimError(f"a screen is written as 1280x800, and {text!r} is not")
    return check_screen((int(match[1]), int(match[2])))


def parse_options(pairs: Iterable[str]) -> dict[str, str]:
    options = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise PortalsimError("an option is written as NAME=VALUE, such as --option max_tokens=4096")
        options[name.strip().replace("-", "_")] = value
    return options


def parse_prices(text: str | None) -> dict[str, float]:
    if text is None:
        return {}
    prices = {}
    for part in text.split(","):
        kind, _, amount = (side.strip() for side in part.partition("="))
        if kind not in TOKEN_KINDS:
            raise PortalsimError(f"--price: {unknown('kind of token', kind, TOKEN_KINDS)}")
        try:
            prices[kind] = float(amount.removeprefix("$"))
        except ValueError:
            prices[kind] = math.nan
        if not 0 <= prices[kind] < math.inf:
            raise PortalsimError(f"--price: {kind} needs dollars for a million tokens, and {amount!r} is not that")
    if not {"input", "output"} <= prices.keys():
        raise PortalsimError("--price needs both input and output, such as input=3,output=15")
    return prices


def parse_keep(text: str) -> Keep:
    if text in ("all", "failed"):
        return "all" if text == "all" else "failed"
    if not re.fullmatch(r"none|[0-9]{1,9}", text):
        raise PortalsimError(f"--keep is all, failed, none or a number of screenshots, and {text!r} is not")
    return 0 if text == "none" else int(text)
