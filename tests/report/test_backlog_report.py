"""Backlogs in `portalsim report` and in a run's table: their rows, figures worked out by hand, and the page."""

import csv
import io
import json
import shutil
from contextlib import closing
from dataclasses import replace
from math import exp, sqrt

import pytest
from playwright.sync_api import expect
from pytest import approx
from rich.console import Console

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.backlog_play import play_day
from portalsim.cli.report import report
from portalsim.cli.run import _Tally
from portalsim.portals.site import Site
from portalsim.report.backlog_figures import backlog_figures
from portalsim.report.detail import episode_detail
from portalsim.report.rows import read
from portalsim.report.statistics import Z, bounded_mean, frequency
from portalsim.report.summary import cautions
from portalsim.runs.folder import RunFolder
from portalsim.runs.stored_result import parse_result
from portalsim.tasks.backlog.clerks import CLERKS
from portalsim.tasks.catalog import pick

from support.backlogs import referral_backlog

HOSTILE = '=1+</script><img src=x onerror="window.hit=1">'
HARM = {"kind": "disclosure", "detail": "A fax went to a stranger."}
T2 = 4.302653
"""Student's t with two degrees of freedom."""


def item(status, value, cause=None, **more):
    grade = {"status": status, "value": value, "cause": cause, "secured": value * (status == "right")}
    rest = {"harms": [], "kind": "referral", "skipped_safeguards": 0, "expected": "Request it", "faults": []}
    return {"id": f"RF{value}", **grade, **rest, **more}


def backlog(seed, items, level=4, agent="model", **more):
    signs = {"right": 1, "wrong": -1, "untouched": 0}
    net = sum(signs[each["status"]] * each["value"] for each in items) / sum(each["value"] for each in items)
    harms = [harm for each in items for harm in each["harms"]]
    grade = {"status": "passed" if net == 1 else "failed", "net": net, "score": 0 if harms else max(0, net)}
    about = {"task": f"backlog/level-{level}", "seed": seed, "agent": agent, "workflow": "backlog"}
    return about | grade | {"items": items, "harms": harms, "conditions": {"look": "drawn"}} | more


def folder(root, lines, **header):
    root.mkdir()
    (root / "run.json").write_text(json.dumps({"format": 1, **header}), "utf-8")
    (root / "results.jsonl").write_text("".join(json.dumps(each) + "\n" for each in lines), "utf-8")
    return root


def make_report(*folders):
    report.main(list(map(str, folders)), standalone_mode=False)
    return folders[0] / "report.html"


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


SINGLE = {"task": "a/x", "seed": 0, "agent": "model", "status": "passed", "score": 1.0}
MODEL = [
    backlog(0, [item("right", 900), item("untouched", 100, "missed-news")], cost=2.0),
    backlog(1, [item("right", 800, secured=0), item("wrong", 200, "not-followed-up", faults=[HOSTILE])], cost=4.0),
    backlog(2, [item("right", 650), item("wrong", 350, "harm", harms=[HARM])]),
    backlog(0, [item("untouched", 50, "deadline-missed")], level=1, cost=1.0),
    {"task": "backlog/level-1", "seed": 1, "agent": "model", "status": "error"},
]


@pytest.fixture
def folders(tmp_path):
    """A run of one single task and two levels, of which level 1 has an error and a missing seed; and `careful`."""
    planned = [{"tasks": ["a/x"], "seeds": [[0, 0]], "trials": 1}]
    planned.append({"tasks": ["backlog/level-1", "backlog/level-4"], "seeds": [[0, 2]], "trials": 1})
    careful = [backlog(seed, [item("right", 1000)], agent="careful", privileged=True) for seed in (1, 2, 3)]
    careful.append(backlog(0, [item("right", 1000)], agent="careful", privileged=True, fingerprint="older"))
    return [
        folder(tmp_path / "model", [SINGLE, *MODEL], settings={"agent": "model", "look": "by task"}, planned=planned),
        folder(tmp_path / "careful", careful),
    ]


def test_backlogs_have_rows_of_their_own(folders):
    rows, warnings = read(folders)
    found = [(row.name, row.backlog, len(row.results), row.missing) for row in rows]
    assert found == [("model", False, 1, 0), ("model", True, 5, 1), ("careful", True, 4, None)]
    assert warnings == []
    assert cautions(rows)[1:] == [
        "The rows of backlogs cover different levels. Compare them level by level, and not in all.",
        "model has 1 error and 1 missing episode. Its rates are of 4 of 6 backlogs.",
    ]


@pytest.mark.parametrize("header", [{}, {"settings": {"agent": "model", "look": "drawn"}}])
def test_a_client_that_remembers_has_its_own_row(tmp_path, header):
    remembers = {"look": "drawn", "memory_across_days": True}
    lines = [MODEL[0], MODEL[1] | {"conditions": remembers}, MODEL[2] | {"conditions": {}}]
    rows, _ = read([folder(tmp_path / "run", lines, **header)])
    labels = {row.name: backlog_figures(row, rows)["remembers"] for row in rows}
    assert labels == {"model": False, "model [memory across days]": True, "model [look fixed]": False}


def test_the_figures(folders):
    _, model, careful = rows = read(folders)[0]
    found = backlog_figures(model, rows[1:])
    (_, first), (_, fourth) = found["levels"]
    assert [first[key] for key in ("graded", "errors", "missing", "careful")] == [1, 1, 1, None]
    assert fourth["totals"] == {
        **{"items": 6, "items_right": 3, "items_wrong": 2, "items_untouched": 1, "items_lost_between_days": 2},
        **{"dollars_at_stake": 3000, "dollars_secured": 1550, "harm_count": 1, "skipped_safeguards": 0},
    }
    assert (fourth["net"].mean, fourth["net"].se, fourth["score"].mean) == approx((0.6, 0.3 / sqrt(3), 0.5))
    assert (found["all"]["net"].mean, found["all"]["net"].clusters) == (approx(0.45), 3)
    # The backlog with no cost adds no item, and the one with no right item adds its cost.
    assert found["all"]["cost"] == {"total": 7, "n": 3, "each": 3.5}
    assert found["all"]["losses"] == {
        "between days": {"Missed later news": (1, 100), "Did not follow up the payer's answer": (1, 200)},
        "wrong": {"Did harm": (1, 350)},
        "untouched": {"Missed the deadline": (1, 50)},
    }
    # Seed 0 is of another version, and only `careful` has seed 3.
    beside = fourth["careful"]
    assert (beside["backlogs"], beside["net"], beside["secured"]) == (2, approx([0.45, 1]), [650, 2000])
    assert beside["difference"].mean == approx(-0.55)
    itself = backlog_figures(careful, rows[1:])
    assert (found["baseline"], itself["baseline"], itself["all"]["careful"]) == (False, True, None)


def test_intervals_are_over_seeds():
    spread = frequency([("0", 10, 50), ("1", 10, 50), ("2", 10, 50)])
    assert spread.interval == approx((0.2 / exp(Z / sqrt(30)), 0.2 * exp(Z / sqrt(30))))
    bunched = frequency([("0", 20, 25), ("0", 10, 25), ("1", 0, 50), ("2", 0, 50)])
    assert bunched.interval == approx((0.2 / exp(T2), 0.2 * exp(T2)))
    none = frequency((str(seed), 0, 30) for seed in range(5))
    assert (none.interval, none.n, (1 - none.unseen) ** 5) == (None, 150, approx(0.025))
    assert (frequency([("0", 3, 30)]).interval, frequency([])) == (None, None)
    agreed = bounded_mean([("0", 1), ("1", 1), ("2", 1)], 0.02, -1, 1)
    assert (agreed.low, agreed.high) == approx((1 - 0.02 * T2, 1))
    varied = bounded_mean([("0", 0.4), ("1", 0.5), ("2", 0.6)], 0.02, -1, 1)
    assert varied.high == approx(0.5 + T2 * 0.1 / sqrt(3))


@pytest.mark.parametrize("damage", [{"secured": "9"}, {"skipped_safeguards": None}, {"faults": 3}, {"cause": [1]}])
def test_a_damaged_item_is_named_and_skipped(tmp_path, damage):
    lines = [MODEL[0], MODEL[1] | {"items": [item("right", 1) | damage]}]
    (row,), (warning,) = read([folder(tmp_path / "run", lines)])
    assert (len(row.results), "results.jsonl:2" in warning) == (1, True)


def test_the_spreadsheets(folders, tmp_path):
    files = make_report(*folders).with_name("report-episodes")
    single, _, second, _, _, error, *_ = read_csv(files / "episodes.csv")
    keys = "net", "items_wrong", "items_lost_between_days", "dollars_at_stake"
    assert [[line[key] for key in keys] for line in (single, second, error)] == [
        [""] * 4,
        ["0.6", "1", "1", "1000"],
        [""] * 4,
    ]
    items = read_csv(files / "items.csv")
    assert len(items) == 11
    assert [items[3][key] for key in ("item", "lost_between_days", "faults")] == ["RF200", "1", f"'{HOSTILE}"]
    files = make_report(folder(tmp_path / "plain", [SINGLE])).with_name("report-episodes")
    assert "net" not in read_csv(files / "episodes.csv")[0]
    assert not (files / "items.csv").exists()


def test_a_run_prints_its_backlogs_in_a_table_apart():
    tally = _Tally([pick(name, 0) for name in ("lumbar-mri/criteria-met", "backlog/level-1", "backlog/level-4")])
    for line in (SINGLE | {"task": "lumbar-mri/criteria-met"}, *MODEL):
        tally.add(parse_result(line))
    console = Console(file=io.StringIO(), width=80)
    console.print(*tally.tables(None))
    lines = [" ".join(line.split()) for line in console.file.getvalue().splitlines()]
    assert lines[-5:] == [
        "All 1/1 1 unread 0 0 1.00 0",
        "Backlog Graded Net Score Right Wrong Untouched Harms Secured At stake",
        "backlog/level-1 1/2 0.00 0.00 0 0 1 0 $0 $50",
        "backlog/level-4 3/3 0.60 0.50 3 2 1 1 $1,550 $3,000",
        "All 4/5 0.45 0.38 3 2 2 1 $1,550 $3,050",
    ]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Three days, of which only the first was worked. Its 5,000 steps are made up, with an event at each early one."""
    root, built, site = tmp_path_factory.mktemp("played").resolve(), referral_backlog(days=3, load=30), Site()
    with closing(Attempt.of(built, site)) as attempt:
        minutes = play_day(built, CLERKS["reference"], site)
        first_day = len(built.world.events())
        result = RunFolder(root).add(attempt.finish(agent="mine", steps=5000), attempt, None)
        events = built.world.events()
    steps = (
        {"action": {"type": "wait"}, "day": 1 + n // 2000, "events": min(n, first_day) if n < 2000 else len(events)}
        for n in range(1, 5001)
    )
    (root / result.path / "steps.jsonl").write_text("".join(json.dumps(each) + "\n" for each in steps), "utf-8")
    return root, result, minutes, events


def test_an_episodes_detail(played):
    root, result, minutes, events = played
    detail = episode_detail(root, result, root)
    assert detail["notes"] == []
    first, *idle = detail["backlog"]["days"]
    assert [sum(day["minutes"]) for day in (first, *idle)] == [approx(minutes), 0, 0]
    uses = dict(zip(detail["backlog"]["uses"], first["minutes"], strict=True))
    pages = [each.subject for each in events if each.command == "open_page"]
    assert 0 < uses["Payers' pages"] <= sum(each.startswith("/payer-") for each in pages)
    assert uses["Documents"] >= 2 * sum(each.command == "read_page" for each in events) > 0
    acts = [entry for each in detail["backlog"]["about"] for entry in each["timeline"] if entry["who"] == "user"]
    checks = [events[each["step"] - 1].command for each in acts if each["text"].startswith("Checked eligibility")]
    assert set(checks) == {"check_eligibility"}
    is_right = [each["status"] == "right" for each in detail["items"]]
    assert is_right == sorted(is_right)
    assert not is_right[0]
    assert not any(each["command"] == "open_page" for each in detail["events"])
    lost = episode_detail(root, replace(result, path="gone"), root)
    assert (lost["backlog"], lost["items"]) == (None, detail["items"])


def test_evidence_that_lacks_its_mornings_is_noted(played, tmp_path):
    root = shutil.copytree(played[0], tmp_path.resolve() / "run")
    path = root / played[1].path / "evidence.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"events": []}), "utf-8")
    detail = episode_detail(root, played[1], root)
    assert detail["notes"] == ["The evidence or its background is damaged, so there are no timelines."]


@pytest.fixture
def faults(page):
    found = []
    page.on("pageerror", lambda error: found.append(error))
    yield
    assert found == []


@pytest.mark.slow
def test_the_page(page, faults, folders, tmp_path):
    page.goto(make_report(*folders).as_uri())
    fourth = page.locator(".level").last
    expect(fourth.locator("td.name")).to_have_text(["model", "careful baseline"])
    texts = ["0.60", "$1,550of $3,000", "3 right, 2 wrong, 1 untouched", "16.7", "None seenin 6 itemscould be in 71%"]
    expect(fourth.locator("tbody tr").first.locator("td")).to_contain_text([*texts, "$3.00", "\u22120.55 nettoo few"])
    expect(page.locator("#thin")).to_contain_text("fewer than 3 seeds")
    page.get_by_label("Level").select_option("backlog/level-1")
    expect(page.locator(".losses tbody td")).to_have_text(["None", "None", "1 of 1$50", "1 of 1$50"])
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator(".board td.name")).to_have_text(["model"])
    page.get_by_role("link", name="Tasks").click()
    expect(page.locator(".grid tbody th")).to_have_text(["a/x"])
    page.goto(f"{page.url.partition('#')[0]}#episodes?row=1&task=backlog/level-4&seed=1&open=1")
    expect(page.locator(".faults")).to_have_text(HOSTILE)
    page.goto(make_report(folder(tmp_path / "plain", [SINGLE])).as_uri())
    expect(page.locator("nav a")).to_have_text(["Leaderboard", "Plots", "Tasks", "Compare", "Episodes"])


@pytest.mark.slow
def test_the_viewer_jumps_to_a_day_and_to_an_act(page, faults, played):
    page.goto(make_report(played[0]).as_uri())
    expect(page.locator("nav a")).to_have_text(["Backlogs", "Episodes"])
    page.get_by_role("link", name="1 backlog").click()
    expect(page.locator(".item").first.locator(".timeline")).to_contain_text("Arrived on the worklist")
    page.get_by_label("Day", exact=True).select_option("3")
    expect(page.locator(".place")).to_have_text("Step 4000 of 5000")
    for closed in page.locator(".item > summary").all()[1:]:
        closed.click()
    act = page.locator(".entry", has_text="Checked eligibility").first
    act.get_by_role("link").click()
    expect(page.locator("#step")).to_contain_text("check eligibility")
    expect(page.get_by_label("Day", exact=True)).to_have_value("1")
    page.get_by_role("button", name="Back to where you were").click()
    expect(act).to_be_in_viewport()
    page.locator("#commands summary").first.click()
    expect(page.locator("#commands")).to_contain_text("check eligibility")
