"""`portalsim rescore` on run folders that a release wrote."""

import json
import shutil

import pytest

from portalsim.tasks import catalog

from support import ROOT, lines
from support.wording import without_wording


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests/data/run-1", tmp_path / "run")


@pytest.mark.parametrize("name", ["run-1", "run-2"])
def test_rescoring_gives_back_the_grades_of_a_released_run(cli, tmp_path, name):
    stored = shutil.copytree(ROOT / "tests/data" / name, tmp_path / "run")
    right = lines(stored / "results.jsonl")
    assert {result["status"] for result in right} == {"passed", "failed"}
    assert any(result["harms"] for result in right)
    wrong = [result | {"status": "failed", "score": 0.25, "harms": []} for result in right]
    for result in wrong if name == "run-1" else ():  # The other has checks of retired kinds, whose results are kept.
        result["checks"] = []
    (stored / "results.jsonl").write_text("".join(json.dumps(each) + "\n" for each in wrong), "utf-8")
    done = cli("rescore", stored)
    assert done.returncode == 0
    assert f"{len(right)} grades changed" in done.stdout
    rescored = lines(stored / "results.jsonl")  # It has today's further fields too.
    for old, new in zip(right, rescored, strict=True):
        built = old.get("fingerprint", "unknown-unknown")
        assert without_wording(new) == without_wording(new | old)
        assert new["fingerprint"] == f"{built}-{catalog.grader_version()}"
    assert lines(stored / "results.before-1.jsonl") == wrong


def test_damaged_evidence_is_named_and_loses_no_result(cli, stored):
    before = lines(stored / "results.jsonl")
    (stored / before[0]["path"] / "evidence.json").write_text("{", "utf-8")
    done = cli("rescore", stored)
    after = lines(stored / "results.jsonl")
    assert done.returncode == 1
    assert "evidence.json" in done.stderr
    assert after[0] == before[0]
    assert all(without_wording(new) == without_wording(new | old) for old, new in zip(before, after, strict=True))
    assert "is not a run folder" in cli("rescore", "absent").stderr
