"""The import rules, and the public surface."""

import ast
import runpy
import subprocess
import sys
import tomllib
from dataclasses import fields

import pytest

import portalsim
from portalsim.cli.commands import cli

from support import ROOT

RULES = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["portalsim"]["may-import"]


def breaches(room, package, source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            names = [".".join([*base, *filter(None, [node.module]), alias.name]) for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in names:
            top, other, *_ = [*name.split("."), ""]
            commands = room == "verifiers" and name.startswith("portalsim.world.commands")
            if top in RULES or commands or (top == "portalsim" and other not in (room, *RULES[room])):
                yield name


@pytest.mark.parametrize("room", RULES)
def test_a_room_imports_only_what_it_may(room):
    files = list((ROOT / room).rglob("*.py"))
    assert len(files) > 5
    for file in files:
        package = ["portalsim", *file.relative_to(ROOT).parent.parts]
        assert list(breaches(room, package, file.read_text("utf-8"))) == [], file


@pytest.mark.parametrize(
    "line",
    [
        "from portalsim.tasks import catalog",
        "from ..portals import site",
        "import world",
        "from portalsim.world import commands",
        "import portalsim",
    ],
)
def test_the_rules_catch_a_breach(line):
    assert list(breaches("verifiers", ["portalsim", "verifiers"], line))


def test_the_public_names_are_kept():
    released = {
        "ActionResult",
        "Agent",
        "AsyncAttempt",
        "AsyncEpisode",
        "AsyncSimulator",
        "Attempt",
        "Episode",
        "Observation",
        "PortalsimError",
        "Result",
        "Simulator",
        "Turn",
        "__version__",
    }
    assert set(portalsim.__all__) == released
    assert {field.name for field in fields(portalsim.Observation)} >= {
        "goal",
        "screenshot",
        "step",
        "max_steps",
        "done",
        "error",
        "results",
        "screen",
    }
    result = "task seed trial agent status score steps seconds harms checks path"
    result += " workflow difficulty ended message error privileged tokens participant cause waste false_claims"
    assert {field.name for field in fields(portalsim.Result)} >= set(result.split())


def test_every_command_and_flag_is_in_the_docs():
    pages = {"report": "report", "export": "open-models"}
    commands = {name: command for name, command in cli.commands.items() if name != "tasks"}
    commands |= {f"tasks {name}": command for name, command in cli.commands["tasks"].commands.items()}
    for name, command in commands.items():
        manual = (ROOT / f"docs/{pages.get(name, 'commands')}.md").read_text("utf-8")
        assert f"portalsim {name}" in manual
        for flag in (flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")):
            assert f"`{flag}" in manual


def test_an_attempt_needs_no_playwright():
    script = (
        "import sys; sys.modules['playwright'] = None; import portalsim\n"
        "with portalsim.Simulator() as sim, sim.attempt('lumbar-mri') as attempt: print(attempt.finish().status)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True).stdout == "failed\n"


def test_the_vocabulary_page_matches_the_code():
    tool = runpy.run_path(str(ROOT / "tools/vocabulary.py"))
    assert tool["PATH"].read_text("utf-8") == tool["text"](), "run tools/vocabulary.py"
