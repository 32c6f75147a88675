"""Scenario files and runs that an earlier release wrote."""

import shutil
from contextlib import suppress

import pytest

from portalsim.cli import main
from portalsim.tasks import catalog
from portalsim.tasks.instance import validate_scenario
from portalsim.tasks.spec import ScenarioError

from support import ROOT, lines
from support.wording import without_wording

OLDER = ROOT / "tests/data/scenarios-1"
WITH_BARE_NUMBER = OLDER / "therapy-decision.yaml"


@pytest.mark.slow
def test_files_of_format_1_are_still_proven(cli):
    done = cli("tasks", "check", *sorted(OLDER.glob("*.yaml")), "--quick", "--no-ends", "--workers", "1")
    assert done.returncode == 0, done.stdout
    assert "now a `rubric` point" in done.stderr


def test_a_bare_number_becomes_a_rubric_point_and_the_author_is_told(office, caplog):
    desk = office(f"{WITH_BARE_NUMBER}/approved-in-part")
    point = f"The provider is told the case and the units approved. The text gives {desk['auth']['approved_units']}."
    assert desk.attempt.instance.rubric == [point]
    validate_scenario(catalog.load_file(WITH_BARE_NUMBER))
    (warning,) = [each for each in caplog.messages if "rubric" in each]
    assert warning.startswith(f"{WITH_BARE_NUMBER}:")
    assert "The provider is told the case and the units approved" in warning
    assert desk.solve().grade().status == "passed"


def test_format_2_refuses_a_bare_number_and_takes_a_rubric(office, tmp_path):
    text, path = WITH_BARE_NUMBER.read_text("utf-8").replace("format: 1", "format: 2"), tmp_path / "told.yaml"
    path.write_text(text, "utf-8")
    with pytest.raises(ScenarioError, match="prose is not read for one; use `findings`, `where` or `rubric`"):
        office(f"{path}/approved-in-part")
    path.write_text(text + "    rubric: It names {{ patient.name }}.\n", "utf-8")
    desk = office(f"{path}/denied")
    assert desk.attempt.instance.rubric == [f"It names {desk['patient']['name']}."]


@pytest.mark.parametrize(
    ("texts", "passes"),
    [
        (["{case}: requested 32, approved 12, through 12/12/2026."], True),
        (["ref {spaced} came back"], True),
        (["The plan has answered.", "That was case {case}."], True),
        (["It is CS10000000.", "I mean {case}."], True),
        (["Approved in part."], False),
        (["It is {case} or CS10000000."], False),
    ],
)
def test_an_identifier_under_mentions_is_found_in_any_message(office, texts, passes):
    desk = office(f"{WITH_BARE_NUMBER}/approved-in-part").follow(until="send_message")
    case, about = desk["auth"]["id"], {"to": desk["therapy"]["provider_id"], "patient_id": desk["patient"]["id"]}
    for text in texts:
        desk.run("send_message", subject="Plan", text=text.format(case=case, spaced=f"cs {case[2:]}"), **about)
    assert (desk.grade().status == "passed") is passes


def test_a_notice_serves_for_the_message_that_an_older_file_asks_for(office):
    desk = office(f"{WITH_BARE_NUMBER}/denied").follow(until="send_message")
    about = {"to": desk["therapy"]["provider_id"], "patient_id": desk["patient"]["id"]}
    desk.run("send_message", kind="denied", reference=desk["auth"]["id"], **about)
    assert desk.grade().status == "passed"


def test_a_stored_check_of_a_retired_kind_keeps_its_stored_result(tmp_path, monkeypatch, capsys):
    stored = shutil.copytree(ROOT / "tests/data/run-2", tmp_path / "run")
    before = lines(stored / "results.jsonl")
    assert "order-never-placed" in [result["cause"] for result in before]
    monkeypatch.setattr("sys.argv", ["portalsim", "rescore", str(stored)])
    with suppress(SystemExit):
        main()
    assert "0 grades changed" in capsys.readouterr().out
    for old, new in zip(before, lines(stored / "results.jsonl"), strict=True):
        assert without_wording(new) == without_wording(new | old)
