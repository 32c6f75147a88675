"""`portalsim mcp`, which checks its flags and starts the server in `portalsim.bridges.mcp`."""

import asyncio
from pathlib import Path
from typing import Any, get_args

import click

from portalsim.agent_driver.conditions import Conditions, Observe, Prompt
from portalsim.agent_driver.install import install_command
from portalsim.arguments import parse_screen, parse_seeds
from portalsim.async_simulator import AsyncSimulator
from portalsim.bridges.client_session import ClientSession, Feedback
from portalsim.bridges.task_selection import select
from portalsim.runs.folder import RunFolder
from portalsim.tasks.suites import Split, seeds_in
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName

from .loading import loading
from .values import LOOK_HELP, OBSERVE_HELP


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--seeds", help="For the patterns, such as 3, 0-4 or 1,5,9.  [default: 0]")
@click.option("--split", type=click.Choice(get_args(Split)), help="Only that side's scenarios and seeds.")
@click.option("--agent", default="mcp", show_default=True, help="The name that results are saved under.")
@click.option(
    "--feedback",
    type=click.Choice(get_args(Feedback)),
    help="What the client is told at an episode's end.  [default: grade if it chooses its tasks, else none]",
)
@click.option("--prompt", default="goal", type=click.Choice(get_args(Prompt)), help="What is told beside the goal.")
@click.option("--observe", type=click.Choice(get_args(Observe)), help=OBSERVE_HELP)
@click.option("--look", type=click.Choice(get_args(LookName)), help=LOOK_HELP)
@click.option("--screen", default="1280x800", show_default=True, help="The screen's width and height.")
@click.option("--max-steps", type=click.IntRange(1), help="One step budget, in place of each task's own.")
@click.option(
    "--out", default="runs/mcp", type=click.Path(file_okay=False, path_type=Path), show_default=True, help="Run folder."
)
def mcp(patterns: tuple[str, ...], seeds: str | None, split: Split | None, agent: str, out: Path, **flags: Any) -> None:
    """Let an MCP client play episodes, over standard input and output.

    With no pattern, the client chooses a scenario, and sees its grade at the end. With patterns, it is handed those
    tasks, each once, and sees no grade. A try at an instance whose grade it has seen is stored as privileged.
    """
    try:
        with loading():
            from portalsim.bridges.mcp import serve
    except ImportError as error:
        raise PortalsimError(f"mcp needs an extra ({error}): {install_command('mcp')}") from None
    if seeds is not None and not (patterns or split):
        raise PortalsimError("--seeds needs a pattern or --split; without one, the client chooses the seed")
    tasks = select(patterns or None, split) if patterns or split else []
    seed_numbers = seeds_in(split, parse_seeds("0" if seeds is None else seeds))
    conditions = Conditions(flags["prompt"], flags["observe"], flags["max_steps"], look=flags["look"])
    screen = parse_screen(flags["screen"])
    conditions = conditions.for_tasks(tasks)
    folder, assigned = RunFolder(out.resolve()), [(task, seed) for task in tasks for seed in seed_numbers]
    feedback: Feedback = flags["feedback"] or ("none" if assigned else "grade")
    session = ClientSession(AsyncSimulator(screen=screen), folder, agent, conditions, assigned, feedback)
    asyncio.run(serve(session, screen))
