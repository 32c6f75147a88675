"""`portalsim report`: its figures, worked out by hand, its spreadsheet, and the page in a real browser, from disk."""

import csv
import io
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect
from pytest import approx

from portalsim import PortalsimError
from portalsim.cli.report import report
from portalsim.report.detail import episode_detail, steps_of
from portalsim.report.pairs import compare
from portalsim.report.rows import read
from portalsim.report.summary import cautions, common_judge, figures, known_twins, splits
from portalsim.runs.folder import RunFolder

from support import ROOT

STORED = ROOT / "tests/data/run-1"
HOSTILE = '</script><img src=x onerror="window.hit=1"><!-- ${data} $script \'\u2028&amp;'


def line(task, passed, seed=0, trial=0, **more):
    status = "error" if passed is None else "passed" if passed else "failed"
    grade = {"status": status, "score": float(bool(passed)), "cause": "value-lost" if status == "failed" else None}
    return {"task": task, "seed": seed, "trial": trial, "agent": "model", **grade, **more}


def jsonl(lines):
    return "".join(json.dumps(each) + "\n" for each in lines)


def folder(root, lines, **header):
    root.mkdir(parents=True, exist_ok=True)
    (root / "run.json").write_text(json.dumps({"format": 1, **header}), "utf-8")
    (root / "results.jsonl").write_text(jsonl(lines), "utf-8")
    return root


def make_report(*arguments):
    report.main(list(map(str, arguments)), standalone_mode=False)
    return Path(arguments[0]) / "report.html"


def trials(task, outcomes, seed=0, **more):
    return [line(task, passed, seed, trial, **more) for trial, passed in enumerate(outcomes)]


@pytest.fixture
def model(tmp_path):
    """Twelve episodes were asked for. Six passed, four failed, one is an error and one is missing."""
    lines = [
        *trials("a/x", [1, 1, 1], workflow="dme", steps=10, cost=1.0, patient={"age": 44}),
        *trials("a/y", [1, 0, 0], workflow="dme", steps=20, cost=2.0, patient={"age": 45}),
        *trials("b/x", [1, 0, None], workflow="appeal", steps=40, cost=4.0, patient={"age": 65}),
        *trials("b/y", [1, 0], workflow="appeal", steps=15, tokens={"input": 900, "output": 100}),
    ]
    lines[4] |= {"harms": [{"kind": "duplicate", "detail": "Two stand."}], "cause": "harm"}
    lines[5] |= {"score": 0.5, "false_claims": [{"where": "note", "detail": "None was sent."}] * 2}
    return folder(
        tmp_path / "model",
        lines,
        settings={"agent": "model", "screen": [1280, 800], "prompt": "guide", "options": {"effort": "low"}},
        planned=[{"tasks": ["a/x", "a/y", "b/x", "b/y"], "seeds": [[0, 0]], "trials": 3}],
        twins={"a": ["x", "y"], "b": ["x", "y", "never-run"]},
    )


def test_a_rows_figures(model):
    rows, warnings = read([model, model / ".." / "model"])
    found = figures(rows[0], known_twins(rows))
    assert (len(rows), warnings) == (1, [])
    assert [found[key] for key in ("passed", "graded", "errors", "missing")] == [6, 10, 1, 1]
    assert rows[0].missing_episodes == [(("b/y", 0, 2), None)]
    means = {key: found[key].mean for key in ("success", "score", "harm", "false_claims", "twins")}
    assert means == approx({"success": 0.6, "score": 0.65, "harm": 0.1, "false_claims": 0.1, "twins": 1 / 3})
    assert (found["success"].clusters, found["twins"].n) == (2, 1)
    # For k = 2 the four tasks give 1, 2/3, 1, 1 and 1, 0, 0, 0. Only the first two have three graded trials.
    assert [(each.mean, each.n) for each in found["repeated"][2]] == [(approx(11 / 12), 4), (0.25, 4)]
    assert [(each.mean, each.n) for each in found["repeated"][3]] == [(1, 2), (0.5, 2)]
    assert (found["steps"]["mean"], found["tokens"]["mean"]) == (20, 1000)
    assert (found["cost"]["mean"], found["spent"]["total"]) == (17 / 8, 21)  # What an error cost was spent too.
    assert cautions(rows) == ["model has 1 error and 1 missing episode. Its rates are of 10 of 12 episodes."]


def test_the_plots_figures(model):
    def means(root):
        plots = splits(read([root])[0]).items()
        return {plot: [(name, each.mean, each.n) for name, (each,) in groups] for plot, groups in plots}

    assert means(model) == {
        "workflow": [("appeal", 0.5, 4), ("dme", 4 / 6, 6)],
        "age": [("18 to 44", 1, 3), ("45 to 64", 1 / 3, 3), ("65 and over", 0.5, 2)],
        "cause": [("harm", 0.1, 10), ("value-lost", 0.3, 10)],
        "harm": [("duplicate", 0.1, 10)],
    }
    check = {"name": "", "category": "forms", "expected": "", "found": ""}
    checks = [check | {"passed": held, "held_at_start": held} for held in (True, False)]
    folder(model, [line("a/x", 0, checks=checks)])
    assert means(model)["category"] == [("forms", 0, 1), ("guards kept", 1, 1)]
    people = [("female", "Spanish", 1), ("female", "English", 0), ("male", "English", 0)]
    folder(model, [line("a/x", won, n, patient={"sex": s, "language": t}) for n, (s, t, won) in enumerate(people)])
    assert means(model)["sex"] == [("female", 0.5, 2), ("male", 0, 1)]
    assert means(model)["language"] == [("English", 0, 2), ("Spanish", 1, 1)]


def test_episodes_saved_under_other_conditions_are_another_row(sim, tmp_path):
    for conditions in ({}, {"observe": "tree"}):
        with sim.episode("lumbar-mri", **conditions) as episode:
            episode.save(tmp_path, "mine")
    assert [row.name for row in read([tmp_path])[0]] == ["mine", "mine [observe tree]"]


def test_overlapping_plans_count_each_episode_once(tmp_path):
    planned = [
        {"tasks": ["a/x"], "seeds": [[0, 999_999]], "trials": 1},
        {"tasks": ["a/x", "a/y"], "seeds": [[5, 6], [1_000_000, 1_000_000]], "trials": 2},
    ]
    lines = [line("a/x", 1, 5), line("a/y", 1, 77), line("a/x", 1, 6, agent="other")]
    (row, other), _ = read([folder(tmp_path, lines, settings={"agent": "model"}, planned=planned)])
    assert (row.missing, other.missing, other.settings) == (1_000_000 + 12 - 2 - 1, None, {})


def test_participants_are_one_row_and_their_links_stay_secret(tmp_path, model):
    people = [
        line("a/x", 1, 71, agent="person", participant="p01"),
        line("a/y", 1, 72, agent="person", participant="p02"),
    ]
    study = folder(tmp_path / "study", people)
    assignments = {"p01": [["a/x", 71], ["b/x", 73]], "p02": [["a/y", 72]]}
    participants = [{"name": name, "token": "SECRET", "assignment": each} for name, each in assignments.items()]
    (study / "study.json").write_text(json.dumps({"participants": participants}), "utf-8")
    rows, _ = read([study, model])
    assert (rows[0].name, len(rows[0].results), rows[0].missing_episodes) == ("people", 2, [(("b/x", 73, 0), "p01")])
    assert "Of 4 tasks with a grade, people has 2." in cautions(rows)[0]
    pair = compare(*rows)
    assert (pair["by_seed"], pair["pairs"], pair["unpaired"]) == (False, 2, [0, 4])
    assert pair["measures"]["success"]["difference"].mean == approx(-1 / 3)
    assert "SECRET" not in make_report(study, model).read_text("utf-8")


def test_another_version_of_a_task_is_left_out_of_pairs(tmp_path):
    old = [line("a/x", 1, fingerprint="1"), line("a/y", 1, fingerprint="1"), line("b/x", 0), line("b/x", 1, 9)]
    new = [line("a/x", 0, fingerprint="2"), line("a/y", 1, fingerprint="1"), line("b/x", 1)]
    rows, _ = read([folder(tmp_path / "old", old), folder(tmp_path / "new", new)])
    assert [row.name for row in rows] == ["model (old)", "model (new)"]
    assert cautions(rows)[0].startswith("These results mix versions of 1 task: a/x.")
    pair = compare(*rows)
    assert (pair["changed"], pair["pairs"], pair["unpaired"]) == (["a/x"], 2, [1, 0])
    assert pair["moved"] == {"b/x": [("0", 0, 1, 1, 1)]}
    assert pair["measures"]["success"]["difference"].mean == 0.5
    rows, _ = read([tmp_path / "old", folder(tmp_path / "newer", [line("b/x", 1, fingerprint="3")])])
    assert compare(*rows)["changed"] == ["b/x"]  # The old result has no fingerprint.


def test_a_damaged_run_in_progress_is_reported(model, capsys):
    wrong = [{"score": "1"}, {"score": float("nan")}, {"status": "won"}, {"checks": [{}]}, {"tokens": []}]
    wrong += [{"prose": "fine"}, {"findings": [{}]}]
    with (model / "results.jsonl").open("a", encoding="utf-8") as file:
        file.write(
            "{oops\n" + jsonl([*(line("b/y", 1, 0, 2) | each for each in wrong), line("a/x", 0)]) + '{"task": "b'
        )
    with RunFolder(model).exclusive():
        assert make_report(model).exists()
    printed = capsys.readouterr().err
    assert "results.jsonl:12: this line is not a result. It is not counted, nor 7 more damaged lines." in printed
    assert "results.jsonl:21: the last line is cut short" in printed
    assert "1 repeated episode" in printed
    assert "1 error and 1 missing episode" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere is not a run folder: it does not exist"),
        (["."], "it has no run.json; did you mean empty?"),
        (["empty"], "there are no episodes in empty yet"),
        (["model", "--out", "model/results.jsonl"], "--out names a file that ends in .html"),
        (["model", "--csv", "model/run.json"], "--csv names a file that ends in .csv"),
        (["model", "--out", "model/run.json/a.html"], "cannot write model/run.json/a.html"),
    ],
)
def test_bad_input(tmp_path, model, monkeypatch, arguments, message):
    folder(tmp_path / "empty", [])
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PortalsimError, match=re.escape(message)):
        make_report(*arguments)
    assert not (tmp_path / "nowhere").exists()
    assert len(RunFolder(model).results()) == 11


def test_the_spreadsheet_has_every_episode_and_no_formula(tmp_path, model):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "a;=1", "a\n=1", 'caf\u00e9, "so"', "\ud800"]
    lines = [line("a/x", 1, n, message=text, agent="=x", tokens={"input": 3}) for n, text in enumerate(texts)]
    make_report(folder(tmp_path / "texts", lines), model, "--csv", tmp_path / "all.csv")
    found = list(csv.DictReader(io.StringIO((tmp_path / "all.csv").read_bytes().decode("utf-8-sig"), newline="")))
    safe = ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'  =1", "\t'=1", "a;'=1", "a\n'=1", 'caf\u00e9, "so"', "?"]
    assert [each["message"] for each in found[:10]] == safe
    assert (found[0]["run"], found[0]["tokens_input"], len(found)) == ("'=x", "3", 22)
    ungraded = [(each["task"], each["status"], each["prompt"]) for each in found if not each["score"]]
    assert ungraded == [("b/x", "error", "guide"), ("b/y", "missing", "guide")]


def test_each_command_is_placed_at_the_step_that_gave_it():
    # Step 5 gives two commands, and one more comes after the last step.
    events, lines = [{}] * 6, [{"events": count} for count in (0, 1, 2, 3, 5, 5)]
    assert steps_of(events, lines) == [2, 3, 4, 5, 5, None]
    assert steps_of(events, []) == [None] * 6


def test_a_result_cannot_point_outside_its_folder(tmp_path):
    (tmp_path / "other").mkdir()
    (row,), _ = read([folder(tmp_path / "run", [line("a/x", 1, path="../other")])])
    found = episode_detail(row.root.resolve(), row.results[0], tmp_path)
    assert (found["base"], found["notes"]) == ("", ["This episode's files are not in the run folder."])


@pytest.fixture
def visit(page):
    """Opens a report from disk. The test fails if the page raises, or asks for anything that is not a file."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    yield lambda file, view="": page.goto(f"{file.as_uri()}#{view}")
    assert faults == []


def test_the_leaderboard_plots_comparison_and_list(page, visit, model, tmp_path):
    other = [line(task, task != "a/x", agent="reference", privileged=True) for task in ("a/x", "a/y", "b/x", "b/y")]
    visit(make_report(model, folder(tmp_path / "other", other)))
    expect(page.locator("#warnings")).to_contain_text("model has 1 error and 1 missing episode")
    expect(page.locator(".board td.name")).to_have_text(["model", "reference privileged"])
    cells = page.locator(".board tbody tr").first.locator("td")
    page.get_by_label("Trials, k").select_option("2")
    texts = ["10 of 121 error1 missing", "6 of 10", "50.0% if the rest failed", "65.0%", "91.7%", "25.0%", "33.3%"]
    expect(cells).to_contain_text([*texts, "10.0%", "10.0%", "20", "1K", "$2.13$21.00 in all"])
    expect(page.locator(".conditions")).to_contain_text('prompt guide · options effort="low"')
    page.get_by_role("button", name="Task success").click()
    expect(page.locator(".board td.name").first).to_contain_text("reference")

    page.get_by_role("link", name="Plots").click()
    expect(page.locator("#plot-workflow svg g").first).to_contain_text("model, appeal: 50.0%")
    with page.expect_download() as saved:
        page.locator("#plot-cause button").click()
    assert "value-lost" in ElementTree.parse(saved.value.path()).getroot().itertext()

    page.get_by_role("link", name="Compare").click()
    # The model's rates are 1, 1/3, 1/2 and 1/2, and the other's are 0, 1, 1 and 1.
    expect(page.locator(".measures tbody tr").first).to_contain_text("58.3%75.0%+16.7")
    expect(page.locator("#regressed tbody tr")).to_have_text(["a/x03 of 3 passedfailed"])
    page.get_by_role("button", name="Swap").click()
    expect(page.locator(".measures tbody tr").first).to_contain_text("75.0%58.3%\u221216.7")
    expect(page.locator("#regressed tbody tr")).to_have_count(3)
    page.locator("#improved").get_by_role("link", name="failed").click()
    expect(page.locator("h2")).to_have_text("a/x failed")

    page.get_by_role("link", name="Tasks").click()
    page.get_by_role("link", name="1 of 2, 1 missing").click()
    expect(page.locator(".list .tag")).to_have_text(["passed", "failed", "missing"])
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.locator("#count")).to_have_text("16 episodes")
    page.get_by_label("With").select_option("harm")
    page.reload()
    expect(page.locator(".list tbody tr")).to_contain_text(["harm duplicate"])
    expect(page.locator("#count")).to_have_text("1 episode")


def judged(task, passed, prose, judge="a/one", **more):
    return line(task, passed, prose=prose, judge=judge, judge_version=judge and "v1", **more)


@pytest.fixture
def read_rows(tmp_path):
    """Four rows on four tasks: two read whole by one judge, one in part by another, and one by none."""
    finding = {"question": "discloses", "where": HOSTILE, "quote": HOSTILE, "why": HOSTILE}
    tasks = ["a/x", "a/y", "b/x", "b/y"]
    first = [("a/x", 1, "sound"), ("a/y", 1, "none", None), ("b/x", 0, "sound")]
    rows = {
        "first": [*(judged(*each) for each in first), judged("b/y", 1, "faulty", findings=[finding])],
        "second": [judged(task, 1, "sound") for task in tasks],
        "mixed": [judged(task, 1, "sound", "a/one" if task == "a/x" else "b/two") for task in tasks],
        "unread": [line(task, 1) for task in tasks],
    }
    return [folder(tmp_path / name, [each | {"agent": name} for each in lines]) for name, lines in rows.items()]


def test_prose_is_counted_and_compared_under_one_judge(read_rows):
    rows, _ = read(read_rows)
    judge = common_judge(rows)
    found = [figures(row, known_twins(rows), judge)["prose"] for row in rows]
    assert [(each["success"] and each["success"].mean, each["floor"], each["unread"]) for each in found] == [
        (0.5, False, 0),
        (1.0, False, 0),
        (0.25, True, 3),
        (None, True, 4),
    ]
    assert "under one judge, a/one (questions v1). It counts as unread in 3 episodes read by b/two" in cautions(rows)[0]
    assert compare(rows[0], rows[1])["measures"]["prose"]["difference"].mean == 0.5
    assert all("prose" not in compare(rows[1], other)["measures"] for other in rows[2:])
    rows[1].results[0] = rows[1].graded[0] = replace(rows[1].results[0], judge_version="v2")
    assert "prose" not in compare(rows[0], rows[1])["measures"]


def test_prose_on_the_page(page, visit, read_rows):
    file = make_report(*read_rows)
    visit(file)
    for name, text in {
        "first": "2 of 41 faulty",
        "mixed": "at least 1 of 43 unread",
        "unread": "\u20134 unread",
    }.items():
        row = page.locator(".board tbody tr").filter(has=page.locator("td.name", has_text=name))
        expect(row.locator("td").nth(4)).to_contain_text(text)
    page.get_by_role("link", name="1 faulty").click()
    page.locator(".list a").click()
    expect(page.locator("#prose")).to_contain_text("Discloses what it should not")
    expect(page.locator("#prose")).to_contain_text("Read by a/one, questions v1")
    assert page.locator("#prose blockquote").text_content() == HOSTILE
    assert page.locator("img").count() == 0
    visit(file, "compare")
    expect(page.locator(".measures tbody tr").nth(1)).to_contain_text("With sound prose50.0%100%+50.0")
    page.get_by_label("Candidate").select_option(label="mixed")
    expect(page.locator("main")).to_contain_text("Prose is not compared: 3 passed episodes")


@pytest.mark.slow
def test_the_viewer_on_a_real_run(page, visit, inline_cli, tmp_path):
    bare_solution = ["--max-steps", "100"]
    assert inline_cli("run", "dme-cgm-order/unsigned", *bare_solution, "--out", "a run #1%").returncode == 0
    episode = tmp_path / "a run #1%/episodes/dme-cgm-order/unsigned/seed-0-trial-0"
    lines = [json.loads(each) for each in (episode / "steps.jsonl").read_bytes().splitlines()]
    events = json.loads((episode / "evidence.json").read_bytes())["events"]
    for event, step in zip(events, steps_of(events, lines), strict=True):
        assert (lines[step - 1]["tick"] >= event["tick"], lines[step - 1]["action"]["type"]) == (True, "click")
        assert step == 1 or lines[step - 2]["tick"] <= event["tick"]

    make_report(tmp_path / "a run #1%", "--out", tmp_path / "elsewhere")
    visit(tmp_path / "elsewhere/report.html", "episodes")
    page.locator(".list a").click()
    expect(page.locator("#checks")).to_contain_text("Expected")
    for key in ("End", "["):
        page.keyboard.press(key)
    saving = next(each for each in lines if each["tick"] == lines[-1]["tick"])
    expect(page.locator("#step")).to_contain_text("statusnew → on-hold")
    expect(page.locator(".screen img")).to_have_attribute("src", re.compile(f"{saving['step'] - 1:04}.png$"))
    mark, picture = page.locator(".mark").bounding_box(), page.locator(".screen img").bounding_box()
    for axis, size in (("x", "width"), ("y", "height")):
        drawn = (mark[axis] + mark[size] / 2 - picture[axis]) * 1280 / picture["width"]
        assert drawn == approx(saving["action"][axis], abs=1.5)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#step")).to_contain_text("No record changed.")
    page.get_by_label("Step", exact=True).fill("3")
    page.keyboard.press("a")
    expect(page.locator(".screen img")).to_have_attribute("src", re.compile(r"0003.png$"))
    expect(page.locator(".mark")).to_have_count(0)


def test_the_viewer_on_a_stored_run_with_no_steps(page, visit, tmp_path):
    root = shutil.copytree(STORED, tmp_path / "run", ignore=shutil.ignore_patterns("backgrounds"))
    (root / "episodes/dme-cgm-order/signed/seed-0-trial-0/evidence.json").write_text('{"events": [', "utf-8")
    file = make_report(root)
    visit(file, "episodes?task=lumbar-mri/therapy-too-short&open=1")
    expect(page.locator("main")).to_contain_text("No steps or screenshots were stored")
    expect(page.locator("#harms")).to_contain_text("false-attestation")
    expect(page.locator("#commands")).to_contain_text("submit auth request")
    sent = page.locator("#files").get_by_role("link", name="Physical_therapy_summary")
    assert (root / sent.get_attribute("href")).read_bytes().startswith(b"%PDF")
    visit(file, "episodes?task=dme-cgm-order/signed&open=1")
    expect(page.locator("main .notice")).to_contain_text("evidence.json is damaged")
    expect(page.locator("#checks .tag").first).to_have_text("passed")
    shutil.rmtree(root / "report-episodes")
    visit(file, "episodes?task=dme-cgm-order/unsigned&open=1")
    expect(page.locator("main .notice")).to_contain_text("could not be read")


def test_hostile_text_stays_text_and_odd_steps_show(page, visit, tmp_path):
    texts = dict.fromkeys(("agent", "message", "error", "workflow", "cause"), HOSTILE)
    check = dict.fromkeys(("name", "category", "expected", "found"), HOSTILE) | {"passed": False}
    texts |= {"checks": [check], "harms": [{"kind": HOSTILE, "detail": HOSTILE}], "tokens": {HOSTILE: 1}}
    lines = [line(HOSTILE, 0, 10**18 - 1, path="e", steps=6, **texts), line("a/x", None, error="the browser failed")]
    root = folder(tmp_path, lines, settings={"agent": HOSTILE, "options": {HOSTILE: HOSTILE}})
    steps = [
        {"action": {"type": "zoom", "region": [10, 10, 50, 50]}, "text": HOSTILE},
        {"action": {"type": "click", "element": 4}, "point": [30, 40], "batched": True},
        {"action": {"type": "click"}},
        {"action": {"type": HOSTILE, "x": HOSTILE}, "error": HOSTILE},
        {"action": [HOSTILE]},
        {"action": {"type": "click", "x": HOSTILE, "y": float("nan")}},
    ]
    (root / "e").mkdir()
    (root / "e/steps.jsonl").write_text(jsonl(steps) + '{"act', "utf-8")
    (root / "e/0000.txt").write_text(HOSTILE, "utf-8")
    for number in range(3):
        Image.new("RGB", (160, 100)).save(root / f"e/{number:04}.png")
    file = make_report(root)
    for view in ("leaderboard", "plots", "tasks", "compare", "episodes"):
        visit(file, view)
        expect(page.locator("nav [aria-current]")).to_have_attribute("href", f"#{view}")
        assert HOSTILE in page.locator("main").text_content()
        assert page.locator("img").count() == 0
    page.locator(".list a").first.click()
    expect(page.locator("main")).to_contain_text("steps.jsonl is damaged at line 7.")
    expect(page.locator("main")).to_contain_text("seed 999999999999999999")
    assert page.locator("#step blockquote").text_content() == HOSTILE
    assert page.locator("#why").text_content() == f"Harm {HOSTILE}"
    page.get_by_text("Accessibility tree").click()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("</script><img src=x")
    for before in ("0000", "0002"):  # A zoom's picture is passed over, and a click with no place is at the pointer.
        page.keyboard.press("ArrowRight")
        expect(page.locator(".screen img")).to_have_attribute("src", f"./e/{before}.png")
        expect(page.locator(".mark")).to_have_attribute("cy", "40")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
        expect(page.locator("#step")).to_contain_text("</script><img")
        expect(page.locator(".screen")).to_have_text("This screenshot was not kept.")
    assert page.locator("img").count() == 0
    assert page.evaluate("window.hit") is None
    page.get_by_role("link", name="Next episode").click()
    expect(page.locator("main")).to_contain_text("not the agent's failure: the browser failed")


def test_a_long_note_is_whole_and_the_page_offers_its_spreadsheet(tmp_path, page):
    root = shutil.copytree(STORED, tmp_path / "run #1")
    result = RunFolder(root).results()[0]
    evidence, note = json.loads((root / result.path / "evidence.json").read_bytes()), "The middle matters. " * 200
    evidence["events"][0]["changes"] = [{"table": "notes", "id": "N1", "before": None, "after": {"text": note}}]
    (root / result.path / "evidence.json").write_text(json.dumps(evidence), "utf-8")
    assert episode_detail(root.resolve(), result, tmp_path)["events"][0]["changes"][0]["fields"] == [("text", "", note)]
    page.goto(make_report(root, "--csv", tmp_path / "asked.csv").as_uri())
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_bytes() == (tmp_path / "asked.csv").read_bytes()
