"""`portalsim tasks show`, which prints an instance as a scenario file."""

from contextlib import closing
from typing import get_args

import click

from portalsim.tasks import catalog
from portalsim.tasks.format.writer import scenario_text
from portalsim.tasks.instance import build
from portalsim.tasks.suites import Split, seeds_in
from portalsim.world.errors import PortalsimError


@click.command()
@click.argument("task")
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True, help="The seed to build it on.")
@click.option("--split", type=click.Choice(get_args(Split)), help="Take the seed from that side's, as `run` does.")
def show(task: str, seed: int, split: Split | None) -> None:
    """Print a task on one seed as a scenario file to edit.

    TASK is a task, a scenario or a scenario file. Of a scenario's variants, the seed picks one. The file holds the
    answer.

    \b
    Example: portalsim tasks show lumbar-mri/criteria-met --seed 3 > mine.yaml
    """
    (seed,) = seeds_in(split, [seed])
    chosen = catalog.pick(task, seed)
    if split and chosen.split not in (split, None):
        raise PortalsimError(f"{chosen.id} is not in the {split} split; `portalsim tasks list --split` shows which are")
    built = build(chosen, seed)
    with closing(built.world):
        click.echo(scenario_text(built).encode(), nl=False)  # As UTF-8, whatever the terminal's encoding.
