"""How long portalsim's commands take to start: python benchmarks/startup.py

It prints Markdown. Each figure is the best of several runs, in a new process. Python compiles the source anew in each
unless its bytecode is cached, so try it both ways: PYTHONDONTWRITEBYTECODE=1 in a fresh checkout caches none.
"""

import os
import subprocess
import sys
import tempfile
from time import perf_counter
from typing import NamedTuple

import click

_PORTALSIM = ("-m", "portalsim")
_COMMANDS = (
    "--help",
    "--version",
    "tasks list",
    "tasks list --json",
    "tasks list core",
    "tasks list --split test",
)


class Seconds(NamedTuple):
    cpu: float
    """User and system time. Windows does not report it for a child process."""
    wall: float


def _time_once(python: str, arguments: tuple[str, ...], cache: str) -> Seconds:
    environment = os.environ | {"PORTALSIM_CACHE": cache}
    before, began = os.times(), perf_counter()
    subprocess.run([python, "-P", *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)
    wall, after = perf_counter() - began, os.times()
    return Seconds(after.children_user + after.children_system - before.children_user - before.children_system, wall)


def _best(runs: list[Seconds]) -> Seconds:
    return Seconds(min(run.cpu for run in runs), min(run.wall for run in runs))


@click.command(help=__doc__)
@click.option("--runs", default=5, type=click.IntRange(1), show_default=True, help="Runs of each command.")
@click.option("--python", default=sys.executable, help="Another environment's Python, to time the portalsim there.")
def main(runs: int, python: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        caches = [f"{folder}/{number}" for number in range(runs)]
        first_listing = [_time_once(python, (*_PORTALSIM, "tasks", "list"), cache) for cache in caches]
        floor = _best([_time_once(python, ("-c", "import click"), cache) for cache in caches])
        rows = {'`python -c "import click"`': floor}
        for command in _COMMANDS:
            arguments = (*_PORTALSIM, *command.split())
            rows[f"`portalsim {command}`"] = _best([_time_once(python, arguments, cache) for cache in caches])
        rows["`portalsim tasks list`, with an empty cache"] = _best(first_listing)
    click.echo("| Command | CPU, s | Wall, s | Wall, over importing click |\n|---|--:|--:|--:|")
    for name, best in rows.items():
        click.echo(f"| {name} | {best.cpu:.2f} | {best.wall:.3f} | {best.wall / floor.wall:.1f} |")


if __name__ == "__main__":
    main()
