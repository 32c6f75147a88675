"""`portalsim export-tasks`, which checks its flags and has `portalsim.bridges.task_export` write the files."""

from pathlib import Path
from typing import Any, get_args

import click
from click.core import ParameterSource

from portalsim.agent_driver.conditions import Conditions, Observe, Prompt
from portalsim.arguments import parse_screen, parse_seeds
from portalsim.bridges.task_export.files import new_folder, scenario_files
from portalsim.bridges.task_export.harbor import INDEX_FILE, HarborExport
from portalsim.bridges.task_export.openenv import write_package
from portalsim.bridges.task_selection import select
from portalsim.tasks.suites import Split, seeds_in
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName

from .values import LOOK_HELP, OBSERVE_HELP

_MOST_HARBOR_TASKS = 100_000


def _refuse(names: tuple[str, ...], why: str) -> None:
    """Raise if any of these flags was given."""
    for name in names:
        if click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT:
            raise PortalsimError(f"--{name.replace('_', '-')} does not apply {why}")


@click.command("export-tasks")
@click.argument("patterns", metavar="PATTERN...", nargs=-1, required=True)
@click.option("--format", "hub", required=True, type=click.Choice(["harbor", "openenv"]), help="Whose format to write.")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A new or empty folder.")
@click.option("--seeds", default="0", show_default=True, help="For Harbor, such as 3, 0-4 or 1,5,9.")
@click.option("--split", type=click.Choice(get_args(Split)), help="Only that side's scenarios and seeds.")
@click.option(
    "--reward",
    default="score",
    show_default=True,
    type=click.Choice(["score", "pass", "milestones"]),
    help="The score, 1 or 0 for a pass, or for OpenEnv the score paid step by step.",
)
@click.option("--prompt", default="goal", type=click.Choice(get_args(Prompt)), help="What is told beside the goal.")
@click.option("--observe", type=click.Choice(get_args(Observe)), help=OBSERVE_HELP)
@click.option("--look", type=click.Choice(get_args(LookName)), help=LOOK_HELP)
@click.option("--screen", default="1280x800", show_default=True, help="The screen's width and height.")
@click.option("--max-steps", type=click.IntRange(1), help="One step budget, in place of each task's own.")
@click.option(
    "--browser",
    default="portalsim",
    show_default=True,
    type=click.Choice(["portalsim", "external"]),
    help="For Harbor: the agent gets MCP tools, or the portals' address for a browser of its own.",
)
@click.option("--image", help="For Harbor: the sidecar's image.  [default: built from the export's folder `image`]")
def export_tasks(patterns: tuple[str, ...], hub: str, out: Path, split: Split | None, **flags: Any) -> None:
    """Write tasks as a Harbor dataset, or as an OpenEnv package.

    Nothing is built or published. The export holds a copy of this portalsim, from which its image is built.
    """
    if hub == "openenv":
        _refuse(("seeds", "browser", "image"), "to OpenEnv; it is for --format harbor")
    elif flags["reward"] == "milestones":
        raise PortalsimError("Harbor takes one reward for a trial, so --reward milestones is only for OpenEnv")
    if flags["browser"] == "external":
        _refuse(("prompt", "observe", "screen", "max_steps"), "to an agent that brings its own browser")
        flags["observe"] = "screenshot"
    tasks, own_files, screen = select(patterns, split), scenario_files(patterns), parse_screen(flags["screen"])
    conditions = Conditions(flags["prompt"], flags["observe"], flags["max_steps"], look=flags["look"])
    conditions.for_tasks(tasks)  # Raises if they do not fit a task.
    if hub == "openenv":
        with new_folder(out) as folder:
            write_package(folder, tasks, own_files, split, flags["reward"], conditions, screen)
        click.echo(f"Wrote an OpenEnv package of {len(tasks):,} task{'s' * (len(tasks) != 1)} to {out}")
        return
    seeds = seeds_in(split, parse_seeds(flags["seeds"]))
    if (count := len(tasks) * len(seeds)) > _MOST_HARBOR_TASKS:
        raise PortalsimError(f"an export takes at most {_MOST_HARBOR_TASKS:,} Harbor tasks, and this has {count:,}")
    export = HarborExport(conditions, screen, flags["reward"], flags["browser"], flags["image"], own_files)
    with new_folder(out) as folder:
        export.write(folder, tasks, seeds)
    click.echo(f"Wrote {count:,} Harbor task{'s' * (count != 1)} to {out}. {out / INDEX_FILE} says which is which.")
