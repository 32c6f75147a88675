"""The layout: the import rules, each workflow's parts, and the public names."""

import os
import runpy
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import portalsim
from portalsim.fixtures.records.base import record_kinds
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world.workflows import WORKFLOWS, workflow_modules

from support import ROOT

ROOMS = ("agent_driver", "fixtures", "portals", "rules", "tasks", "verifiers", "world")


def lint_imports(folder):
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"]
    return subprocess.run(
        command,
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"COLUMNS": "200", "PYTHONUTF8": "1"},
    )


@pytest.fixture
def source_copy(tmp_path):
    """The package's Python files, as they are installed."""
    for room in ("src/portalsim", *ROOMS):
        for file in (ROOT / room).rglob("*.py"):
            copy = tmp_path / "portalsim" / file.relative_to(ROOT / "src/portalsim" if "/" in room else ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
    return tmp_path


def test_the_import_rules_hold_and_catch_each_kind_of_breach(source_copy):
    assert lint_imports(source_copy).returncode == 0
    breaches = {
        "verifiers/a.py": ("from portalsim.tasks import catalog", "portalsim.tasks.catalog"),
        "verifiers/b.py": ("from ..portals import site", "portalsim.portals.site"),
        "verifiers/c.py": ("import world", "world"),
        "verifiers/d.py": ("from portalsim.world.commands import base", "portalsim.world.commands.base"),
        "verifiers/e.py": (
            "from portalsim.world.workflows.dme import commands",
            "portalsim.world.workflows.dme.commands",
        ),
        "verifiers/f.py": ("import portalsim", "portalsim"),
        "portals/g.py": ("from portalsim.fixtures import content", "portalsim.fixtures.content"),
        "bridges/h.py": ("from portalsim.cli import run", "portalsim.cli.run"),
    }
    for path, (line, _) in breaches.items():
        (source_copy / "portalsim" / path).write_text(line, "utf-8")
    report = lint_imports(source_copy)
    assert report.returncode == 1
    for path, (_, imported) in breaches.items():
        assert f"portalsim.{path.removesuffix('.py').replace('/', '.')} -> {imported} (l.1)" in report.stdout


@pytest.mark.parametrize("workflow", WORKFLOWS.values(), ids=WORKFLOWS)
def test_a_workflow_has_its_parts_under_one_name_in_every_room(workflow):
    parts = [("world", "rows"), ("world", "commands"), ("fixtures", ""), ("tasks", "checks"), ("portals.ehr", "")]
    for room, part in (*parts, ("verifiers", "subjects"), ("verifiers", "guards")):
        assert workflow.item_kind in workflow_modules(f"portalsim.{room}", part), (room, part)
    assert workflow.item_kind in record_kinds()
    assert SUBJECTS[workflow.item_kind].row is workflow.item
    assert any((ROOT / "tasks/scenarios" / workflow.name).glob("*.yaml"))


def test_the_public_names_are_kept():
    released = {
        "ActionResult",
        "Agent",
        "AsyncAttempt",
        "AsyncEpisode",
        "AsyncSimulator",
        "Attempt",
        "Chat",
        "Episode",
        "LevelSampler",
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


def test_an_attempt_needs_no_playwright():
    script = (
        "import sys; sys.modules['playwright'] = None; import portalsim\n"
        "with portalsim.Simulator() as sim, sim.attempt('lumbar-mri') as attempt: print(attempt.finish().status)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True).stdout == "failed\n"


def test_the_vocabulary_page_matches_the_code():
    tool = runpy.run_path(str(ROOT / "tools/vocabulary.py"))
    assert tool["PATH"].read_text("utf-8") == tool["text"](), "run tools/vocabulary.py"
