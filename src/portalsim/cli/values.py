"""Parses and checks the values of the commands' flags. Seeds and screens are parsed in `portalsim.arguments`."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

import click

from portalsim.runs.folder import RunFolder
from portalsim.runs.settings import TOKEN_KINDS, Keep
from portalsim.world.errors import PortalsimError, unknown_name_message

OBSERVE_HELP = "What the agent is shown.  [default: fhir where the API can do all the work, else screenshot]"
LOOK_HELP = "The same screens on every seed, or screens drawn from it.  [default: drawn if generated, else fixed]"
POSITIVE = click.FloatRange(0, min_open=True)


def parse_options(pairs: Iterable[str]) -> dict[str, str]:
    """Parse `NAME=VALUE` pairs. A dash in a name becomes an underscore."""
    options = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise PortalsimError("an option is written as NAME=VALUE, such as --option max_tokens=4096")
        options[name.strip().replace("-", "_")] = value
    return options


def parse_prices(text: str | None) -> dict[str, float]:
    """Parse dollars for a million tokens of each kind, such as `input=3,output=15`."""
    if text is None:
        return {}
    prices = {}
    for part in text.split(","):
        kind, _, amount = (side.strip() for side in part.partition("="))
        if kind not in TOKEN_KINDS:
            raise PortalsimError(f"--price: {unknown_name_message('kind of token', kind, TOKEN_KINDS)}")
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
    """Parse which screenshots to keep: `all`, `failed`, `none`, or the number of each episode's last ones."""
    if text in ("all", "failed"):
        return "all" if text == "all" else "failed"
    if not re.fullmatch(r"none|[0-9]{1,9}", text):
        raise PortalsimError(f"--keep is all, failed, none or a number of screenshots, and {text!r} is not")
    return 0 if text == "none" else int(text)


def existing_run_folder(directory: Path) -> RunFolder:
    """Open a run folder, or raise if the directory is not one."""
    if not (directory / "run.json").is_file():
        raise PortalsimError(f"{directory} is not a run folder: it has no run.json")
    return RunFolder(directory)
