"""Scenario files of backlogs: their settings, their errors, and the commands that write and list them."""

import json
from contextlib import closing

import jsonschema
import pytest
import yaml

from portalsim import PortalsimError
from portalsim.fixtures.backlog.settings import LEVELS
from portalsim.tasks import catalog
from portalsim.tasks.backlog.limits import problems_with
from portalsim.tasks.format.json_schema import json_schema
from portalsim.tasks.format.writer import scenario_text
from portalsim.tasks.instance import build, validate_scenario
from portalsim.tasks.patterns import matches

from support import ROOT

FILE = """format: 2
title: Mine
workflow: backlog
variants:
  short:
    backlog:
      like: level-1
      days: 1
      load: 10
"""


@pytest.fixture
def write(tmp_path):
    def write_file(text=FILE, name="backlog-x.yaml"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write_file


def test_a_key_that_is_left_out_comes_from_the_level(write):
    scenario = catalog.load_file(write(FILE.replace("level-1", "level-4") + "      prices: {page: 45}\n"))
    validate_scenario(scenario)
    (task,) = catalog.tasks_of(scenario)
    level = LEVELS[4].model_dump()
    assert task.spec().backlog.model_dump() == level | {"days": 1, "load": 10, "prices": level["prices"] | {"page": 45}}
    assert (task.id, task.is_backlog, task.max_steps, task.split) == ("backlog-x/short", True, 4800, None)
    assert "one working day" in task.spec().goal
    assert catalog.load_file(write(FILE + "goal: Clear the desk.\n")).spec("short").goal == "Clear the desk."


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("days: 1", "dayz: 1", "8: unknown key 'dayz'"),
        ("days: 1", "days: 21", "8: `days` must be 20 or less, and not 21"),
        ("load: 10", "load: 10%", "9: `load` must be a whole number with no unit, and not '10%'"),
        ("level-1", "level-6", "7: unknown level 'level-6'"),
        ("load: 10", "workflows: [appeal, dm]", "9: unknown workflow 'dm'"),
        ("load: 10", "cases: [1, 6]", "9: `cases` must be 5 or less"),
        ("load: 10", "prices: {page: 0}", "9: `page` must be 5 or more"),
        ("load: 10", "prices: {pages: 9}", "9: unknown key 'pages'"),
        ("load: 10", "prices: {page: 300}", "6: an item might not fit in a day of 480 minutes"),
        ("days: 1\n      load: 10", "days: 20\n      load: 200\n      prices: {page: 5}", "6: these settings call for"),
        ("      days: 1\n      load: 10", "    days: 1", "8: `days` goes under a variant's `backlog`"),
        ("variants:", "case: {}\nvariants:", "4: a backlog has no `case`"),
        ("workflow: backlog", "workflow: dme", "3: a file of backlogs needs `workflow: backlog`"),
        ("format: 2", "format: 1", "1: a file of backlogs needs `format: 2`"),
        ("short", "Short", "5: the variant name 'Short'"),
    ],
)
def test_a_mistake_is_reported_with_its_line(write, old, new, error):
    path = write(FILE.replace(old, new))
    with pytest.raises(PortalsimError) as caught:
        catalog.load_file(path)
    (line,) = str(caught.value).splitlines()
    assert line.startswith(f"{path}:{error}")


def test_the_built_in_levels_keep_to_the_limits():
    assert [list(problems_with(each)) for each in LEVELS.values()] == [[]] * len(LEVELS)


def test_the_schema_knows_a_backlogs_keys():
    validator = jsonschema.Draft7Validator(json_schema())
    assert validator.is_valid(yaml.safe_load(FILE))
    for old, new in [("days", "dayz"), ("days: 1", "days: 21"), ("level-1", "level-6"), ("w: backlog", "w: dme")]:
        assert not validator.is_valid(yaml.safe_load(FILE.replace(old, new)))


def test_a_backlog_that_is_shown_builds_the_same_items_under_another_name(write):
    first = build(catalog.pick(str(write()), 3), 3)
    with closing(first.world):
        text = scenario_text(first)
    second = build(catalog.pick(str(write(text, "copy.yaml")), 3), 3)
    second.world.close()
    assert second.instance.backlog == first.instance.backlog
    comments = " ".join(line.lstrip("# ") for line in text.splitlines() if line.startswith("#"))
    for item in first.instance.backlog:
        assert f"{item.id}: {item.kind}" in comments
        assert item.expectations[0].outcome in comments


def test_a_users_file_is_not_taken_for_the_built_in_backlog(write):
    assert [task.id for task in catalog.select([str(write())])] == ["backlog-x/short"]
    assert {task.scenario.id for task in catalog.select(["backlog"])} == {"backlog"}
    assert matches("dme", "backlog-x/a", "dme")
    assert not matches("backlog", "backlog-x/a", "dme")
    single = write((ROOT / "tasks/starters/dme.yaml").read_text("utf-8"), "backlog.yaml")
    assert not any(task.is_backlog for task in catalog.select([str(single)]))


def test_tasks_new_starts_a_file_that_tasks_list_lists(inline_cli):
    assert inline_cli("tasks", "new", "mine", "--workflow", "backlog").returncode == 0
    rows = json.loads(inline_cli("tasks", "list", "mine.yaml", "--json").stdout)
    assert [(row["id"], row["workflow"]) for row in rows] == [
        ("mine/two-days", "backlog"),
        ("mine/slow-portals", "backlog"),
    ]
