"""The group of all commands, and the exit codes that they share."""

import io
import logging
import sys

import click

from portalsim.world.errors import PortalsimError

from .lazy_group import LazyGroup

_SUMMARIES = {
    "doctor": "Check that a run can start, and say what to do about each fault.",
    "export": "Write episodes as chat samples for fine-tuning, in the prompt and action format of compatible/.",
    "export-tasks": "Write tasks as a Harbor dataset, or as an OpenEnv package.",
    "judge": "Have a model read the free text of a run folder's episodes.",
    "mcp": "Let an MCP client play episodes, over standard input and output.",
    "replay": "Play stored episodes again, and compare their screenshots and grades.",
    "report": "Write a report on run folders: backlogs, a leaderboard, plots, comparisons and an episode viewer.",
    "rescore": "Grade a run folder's episodes again, with no browser, agent or model.",
    "run": "Run episodes headlessly and grade them.",
    "serve": "Serve the portals for people, and the episode API.",
    "tasks": "List, write and prove tasks.",
}


@click.group(cls=LazyGroup, summaries=_SUMMARIES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="portalsim")
def cli() -> None:
    """A hospital back office for computer-use agents."""


def run_command() -> None:
    """Run the command in `sys.argv` and exit with its code, or with 2 for bad input and 130 when interrupted."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A console that is not UTF-8 must not end a run.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("portalsim: %(message)s"))
    logging.getLogger("portalsim").addHandler(handler)
    try:
        sys.exit(cli.main(prog_name="portalsim", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except (PortalsimError, click.ClickException, OSError) as error:
        click.echo(
            f"portalsim: {error.format_message() if isinstance(error, click.ClickException) else error}",
            err=True,
        )
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
