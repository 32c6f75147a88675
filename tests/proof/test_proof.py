"""`tasks check` proves a sound task, and rejects each kind of unsound one."""

import re
from contextlib import closing

import pytest

from portalsim.proof.prove import Draw, prove
from portalsim.proof.reference_run import ReferenceRun
from portalsim.proof.replayer import Replayer
from portalsim.tasks import catalog
from portalsim.tasks.instance import build

from support import ROOT

SOUND = (ROOT / "tests/support/scenarios/prior-auth.yaml").read_text("utf-8")
HOLD_CHECK = "      - name: Nothing is sent\n"


def changed(*edits):
    text = SOUND
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def faults(tmp_path, text, variant, draw=None, browser=False):
    (tmp_path / "mine.yaml").write_text(text, "utf-8")
    (found,) = prove(catalog.select([f"{tmp_path / 'mine.yaml'}/{variant}"]), draw or Draw(0), browser)
    return [f"{proof}: {words}" for proof, words in found.faults]


@pytest.mark.parametrize(
    ("variant", "edits", "fault"),
    [
        (
            "too-small",
            [(HOLD_CHECK, "      - {name: Always, sql: SELECT 1}\n" + HOLD_CHECK)],
            'mutants: The check "Always" is vacuous',
        ),
        (
            "too-small",
            [
                (
                    "status: on-hold, reason: criteria-not-met, because: earlier",
                    "status: on-hold, reason: criteria-not-met",
                )
            ],
            "mutants: A check is missing: the task still passes when `hold` on `ct` is given another `because`",
        ),
        (
            "too-small",
            [("      - ehr.read: earlier", "      #")],
            "seen: It acts before it has seen what sets it apart from large-enough",
        ),
        (
            "too-small",
            [("      - payer.verify: ct\n", '      - ehr.note: {for: ct, text: "Card {{ patient.coverage.id }}"}\n')],
            "seen: It types CV",
        ),
        (
            "too-small",
            [("where: {status: on-hold, reason: criteria-not-met, because: earlier}", "where: {status: new}")],
            "idle: Every check holds",
        ),
        ("large-enough", [("attach: [visit, earlier]", "attach: [visit]")], "solution: It stuck"),
        (
            "large-enough",
            [("{{ ct.id }} for", "{{ ct.id }} ({{ earlier.nodule_mm }} mm) for")],
            "twins: Its goal is not that of too-small",
        ),
    ],
    ids=["vacuous", "missing-field", "unseen-fact", "unseen-value", "idle", "stuck", "goal"],
)
def test_an_unsound_task_is_rejected(tmp_path, variant, edits, fault):
    found = faults(tmp_path, changed(*edits), variant)
    assert any(each.startswith(fault) for each in found), found


def test_twins_whose_answers_are_swapped_are_rejected(tmp_path):
    text = (ROOT / "tests/support/scenarios/appeal.yaml").read_text("utf-8")
    text = text.replace("[55, 80]", "LOW").replace("[10, 35]", "[55, 80]").replace("LOW", "[10, 35]")
    assert faults(tmp_path, text, "good-relief")[0].startswith("solution: The payer left its dispute upheld: Not shown")
    (fault,) = faults(tmp_path, text, "little-relief")
    assert fault.startswith("solution: By the handbook, the outcome of `denial` is `appeal`. The records meet policy")


def test_twins_with_the_same_outcome_are_rejected(tmp_path):
    head, first = SOUND.partition("  too-small:")[0].split("variants:\n")
    text = f"{head}variants:\n{first}{first.replace('large-enough', 'larger').replace('[6, 9]', '[10, 14]')}"
    assert faults(tmp_path, text, "larger")[0].startswith("twins: It has the same outcome as large-enough")


def test_a_difference_that_no_variant_declares_is_rejected(tmp_path):
    text = changed(
        (
            "{earlier: {nodule_mm: {between: [3, 5]}}}",
            '{earlier: {nodule_mm: 4}, ct: {service: "71260", diagnosis: R91.1}}',
        )
    )
    assert any("The record `patient` differs" in each for each in faults(tmp_path, text, "large-enough"))


def test_a_range_that_crosses_the_threshold_fails_at_that_end(tmp_path):
    text = changed(("[6, 9]", "[5, 9]"))
    assert faults(tmp_path, text, "large-enough", Draw(0, "low"))[0].startswith("solution: ")
    assert faults(tmp_path, text, "large-enough", Draw(0, "high")) == []


def test_each_end_of_a_range_is_drawn():
    task = catalog.pick("lumbar-mri/criteria-met", 0)
    assert [build(task, 0, ends).records["therapy"].fields["weeks"] for ends in ("low", "high")] == [7, 10]


@pytest.mark.slow
def test_the_command_passes_a_new_file_and_shows_where_a_broken_one_stuck(cli, tmp_path):
    assert cli("tasks", "new", "my cases/ct").returncode == 0
    path = tmp_path / "my cases/ct.yaml"
    done = cli("tasks", "check", f"{path}/too-small", "--workers", "1")
    assert done.returncode == 0
    assert re.search(r"1 of 1 tasks proven, .* [1-9]\d* mutants killed", done.stdout)
    assert "already exists" in cli("tasks", "new", path).stderr
    path.write_text(
        changed(("reason: criteria-not-met, because: earlier}\n    checks", "reason: criteria-not-met}\n    checks")),
        "utf-8",
    )
    done = cli("tasks", "check", f"{path}/too-small", "--workers", "1")
    assert done.returncode == 1
    assert "Choose the record that shows it" in done.stdout
    assert (tmp_path / "runs/check/ct--too-small.png").read_bytes().startswith(b"\x89PNG")


def test_a_replay_from_a_checkpoint_leaves_what_one_from_the_start_does():
    run = ReferenceRun(build(catalog.pick("lumbar-mri/criteria-met", 0), 0))
    with closing(run.built.world), closing(run.play(log_screens=False)), closing(Replayer(run)) as replayer:
        last = len(run.calls) - 1
        run.calls.insert(1, run.calls[last].with_arguments(auth_number=""))  # So that what is kept has a refused call.
        for at in (3, last, 2, 0):  # The replayer moves forward, and then has to start again.
            calls = run.calls[:at] + run.calls[at + 1 :]
            whole, expected = run.replay(calls)
            with replayer.after(calls) as (resumed, refused), closing(whole):
                assert resumed.events() == whole.events()
            assert refused == expected
            assert refused
