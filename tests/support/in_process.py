"""Running a `portalsim` command in this process, for the tests that do not need a new one."""

from concurrent.futures import ThreadPoolExecutor

from click.testing import CliRunner


def command_output(*arguments):
    """Run a command that must succeed, and return what it printed. An error that it would report is raised."""
    from portalsim.cli.commands import cli

    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        words = list(map(str, arguments))
        done = thread.submit(CliRunner().invoke, cli, words, standalone_mode=False, catch_exceptions=False).result()
    assert (done.exit_code, done.return_value or 0) == (0, 0), done.output
    return done.stdout
