"""A fingerprint changes with whatever decides a grade."""

import shutil
from dataclasses import replace

import pytest

from portalsim import PortalsimError
from portalsim.agent_driver.conditions import Conditions
from portalsim.fixtures import background
from portalsim.report.rows import read
from portalsim.report.summary import cautions
from portalsim.runs.folder import RunFolder
from portalsim.runs.rescore import rescore
from portalsim.runs.runner import Run
from portalsim.runs.settings import Settings
from portalsim.tasks import catalog

from support import ROOT, lines

TASK = "patient-age/birthday-just-past"


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """A function that adds a line to one file in a copy of its top-level folder, which is then hashed instead."""
    background.background()
    installed = background.files

    def edit(path):
        assert (ROOT / path).is_file()
        room = path.partition("/")[0]
        copy = shutil.copytree(ROOT / room, tmp_path / "source" / room, ignore=shutil.ignore_patterns("__pycache__"))
        with (copy.parent / path).open("a", encoding="utf-8") as file:
            file.write("CHANGED = True\n")
        monkeypatch.setattr(background, "files", lambda name: copy if name == f"portalsim.{room}" else installed(name))
        background.digest_of.cache_clear()

    yield edit
    background.digest_of.cache_clear()


@pytest.mark.parametrize(
    ("path", "changed"),
    [
        ("verifiers/verdict.py", ["grader"]),
        ("verifiers/conduct/harm.py", ["grader"]),
        ("agent_driver/attempt.py", ["grader"]),
        ("world/policy.py", ["world", "grader"]),
        ("tasks/checks/implied.py", ["world"]),
        ("tasks/checks/guards.py", ["world"]),
        ("tasks/checks/findings.py", ["world"]),
        ("tasks/instance.py", ["world"]),
        ("agent_driver/keys.py", []),
    ],
)
def test_each_part_follows_its_own_files(edit, path, changed):
    before = catalog.pick(TASK, 0).fingerprint.split("-")
    edit(path)
    parts = zip(("task", "world", "grader"), before, catalog.pick(TASK, 0).fingerprint.split("-"), strict=True)
    assert [name for name, old, new in parts if old != new] == changed


def test_a_result_names_the_verifiers_that_last_graded_it(edit, sim, tmp_path):
    def resume():
        Run(catalog.select([TASK]), [0], 2, Settings("noop", conditions=Conditions(observe=None))).open(run, None, id)

    run = tmp_path / "run"
    with sim.attempt(TASK) as early, sim.attempt(TASK) as late:
        old = early.save(run, "noop")
        edit("verifiers/verdict.py")
        today = catalog.pick(TASK, 0).fingerprint
        assert late.finish().fingerprint == today != old.fingerprint
    with pytest.raises(PortalsimError, match="graded by other verifiers"):
        resume()
    kept, folder = shutil.copytree(run, tmp_path / "kept"), RunFolder(run)
    folder.amend({1: rescore(folder, old).to_dict()})
    assert lines(run / "results.jsonl") == [replace(old, fingerprint=today).to_dict()]
    assert "mix versions of 1 task" in cautions(read([kept, run])[0])[0]
    resume()
