"""The group of all commands, and the exit codes."""

import io
import logging
import sys

import click

from portalsim.world.errors import PortalsimError

from .doctor import doctor
from .export import export
from .judge import judge
from .mcp import mcp
from .replay import replay
from .report import report
from .rescore import rescore
from .run import run
from .serve import serve
from .tasks import tasks


@click.group(
    commands=[run, doctor, serve, mcp, tasks, judge, report, export, rescore, replay],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="portalsim")
def cli() -> None:
    """A hospital back office for computer-use agents."""


def run_command() -> None:
    """Exit with 2 for bad input, and 130 when interrupted."""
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
