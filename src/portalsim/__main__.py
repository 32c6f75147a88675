"""Runs the command line, for `python -m portalsim`."""

from portalsim.cli import main

if __name__ == "__main__":
    main()
