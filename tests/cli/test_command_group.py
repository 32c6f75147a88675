"""The group of commands: its help, what it imports, and that the docs cover it."""

import signal
import subprocess
import sys
from importlib.metadata import version

import click
import pytest

from portalsim.cli.commands import cli
from portalsim.cli.lazy_group import LazyGroup

from support import ROOT

HEAVY = {"asyncio", "flask", "numpy", "PIL", "playwright", "pydantic", "reportlab", "rich", "sqlite_utils", "yaml"}
PRINTS_ITS_IMPORTS = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from portalsim.cli import main
main()
"""
INTERRUPTED_WHILE_LOADING = """
import signal, sys

class Library:
    def find_spec(self, name, *_):
        if name == "pydantic":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("as some libraries do")

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Library())
from portalsim.cli import main
main()
"""


def run_script(script, *arguments):
    return subprocess.run([sys.executable, "-P", "-c", script, *arguments], capture_output=True, encoding="utf-8")


def subcommands(group):
    """Import a group's commands, and return them by name."""
    context = click.Context(group)
    return {name: group.get_command(context, name) for name in group.list_commands(context)}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--help"], "Run episodes headlessly"),
        ([], "Run episodes headlessly"),
        (["--version"], f"portalsim, version {version('portalsim')}"),
        (["tasks", "--help"], "Print the JSON Schema"),
    ],
)
def test_help_and_version_import_nothing_heavy(arguments, expected):
    done = run_script(PRINTS_ITS_IMPORTS, *arguments)
    assert (done.returncode, expected in done.stdout) == (0, True)
    assert {"click", *HEAVY} & set(done.stderr.split()) == {"click"}


def test_a_cached_listing_imports_nothing_heavy(inline_cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PORTALSIM_CACHE", str(tmp_path))
    first = inline_cli("tasks", "list", "--json")
    done = run_script(PRINTS_ITS_IMPORTS, "tasks", "list", "--json")
    assert (done.returncode, done.stdout) == (0, first.stdout)
    assert {"click", *HEAVY} & set(done.stderr.split()) == {"click"}


@pytest.mark.parametrize("group", [cli, subcommands(cli)["tasks"]], ids=["portalsim", "tasks"])
def test_a_groups_summaries_are_its_commands_own(group):
    assert isinstance(group, LazyGroup)
    commands = subcommands(group)
    assert group.summaries == {name: commands[name].get_short_help_str(1000) for name in group.summaries}
    assert [command.name for command in commands.values()] == list(commands)


def test_a_misspelt_command_is_named(inline_cli):
    done = inline_cli("rnu")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No such command 'rnu'" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("arguments", [["run"], ["tasks", "check"], ["tasks", "list", "mine.yaml"]])
def test_ctrl_c_while_a_command_loads_ends_it_quietly(arguments):
    done = run_script(INTERRUPTED_WHILE_LOADING, *arguments)
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, "")


def test_every_command_and_flag_is_in_the_docs():
    pages = {"report": "report", "export": "exports"}
    commands = subcommands(cli)
    commands |= {f"tasks {name}": command for name, command in subcommands(commands.pop("tasks")).items()}
    assert {"run", "tasks list", "tasks check"} <= commands.keys()
    for name, command in commands.items():
        manual = (ROOT / f"docs/{pages.get(name, 'commands')}.md").read_text("utf-8")
        assert f"portalsim {name}" in manual
        for flag in (flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")):
            assert f"`{flag}" in manual
