"""The `portalsim` command."""

import os
import signal
import sys


def main() -> None:
    """Run the command that the arguments name. Ctrl-C ends it with code 130 and no traceback, even while it loads."""
    # Some libraries turn an interrupt during their import into another error.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    from .commands import run_command

    try:
        signal.signal(signal.SIGINT, usual)
        run_command()
    except KeyboardInterrupt:
        sys.exit(130)
