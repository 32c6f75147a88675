"""The `portalsim` command. Each subcommand has a module here, which is imported only when that subcommand runs."""

import sys

from .loading import loading


def main() -> None:
    """Run the command that the arguments name. Ctrl-C ends it with code 130 and no traceback, even while it loads."""
    try:
        with loading():
            from .commands import run_command
        run_command()
    except KeyboardInterrupt:
        sys.exit(130)
