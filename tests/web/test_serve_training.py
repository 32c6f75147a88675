"""The HTTP API as a trainer uses it: the list of tasks, splits, screens, milestone rewards and forks."""

import io
import json
import shutil

import pytest
from PIL import Image

from portalsim.agent_driver.fhir.solution import solution_actions
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED
from portalsim.web.scenario_cache import ScenarioCache

from support import ROOT, lines
from support.served import served

TASK, READ = "replace-potassium/low", {"type": "fhir", "path": "Task"}
SCENARIO_FILE = next((ROOT / "tasks/scenarios").glob("*/patient-age.yaml"))


@pytest.fixture
def server(tmp_path):
    with served(tmp_path, browsers=2) as server:
        server.tasks = lambda query: server.client.get(f"/api/tasks?{query}")
        yield server


def test_the_list_names_no_scenario_unless_asked_and_keeps_to_a_split(server):
    everything = server.tasks("").json["tasks"]
    assert len(everything) == len(catalog.scenarios()) + len(catalog.generated_tasks())
    assert not any(id in json.dumps(everything) for id in catalog.scenarios())
    for split in ("train", "test"):
        listed = server.tasks(f"split={split}").json["tasks"]
        assert listed == [row for row in everything if row["split"] in (split, None)]
    assert all(catalog.pick(row["task"], 0).split == row["split"] for row in everything)
    rows = server.tasks("pattern=lumbar-mri,den-duplicate&pattern=backlog/level-2&split=train&names=ids").json["tasks"]
    assert [row["task"] for row in rows] == sorted(
        task.id for task in catalog.select(["backlog/level-2", "lumbar-mri"])
    )
    assert server.tasks("pattern=den-duplicate&split=train").json == {"tasks": []}
    for query, why in [
        ("split=dev", "unknown split"),
        ("split=train&split=test", "only once"),
        ("splt=test", "did you mean 'split'"),
        ("names=id", "did you mean 'ids'"),
        ("pattern=lumbar-mir", "did you mean 'lumbar-mri'"),
        (f"pattern={SCENARIO_FILE}", "unknown task"),
        ("pattern=" + "a," * 101, "up to 100 patterns"),
    ]:
        assert (server.tasks(query).status_code, why in server.tasks(query).json["error"]) == (400, True)
    assert server.client.get("/api/tasks", headers={"Authorization": ""}).status_code == 401


def test_a_served_file_is_listed_and_opens_by_its_alias(tmp_path):
    cache = ScenarioCache([shutil.copyfile(SCENARIO_FILE, tmp_path / "Mine.yaml")])
    mine = cache.select(["Mine"])
    assert {task.id for task in mine} < {task.id for task in cache.select([])}
    assert cache.pick(catalog.alias(mine[0].scenario), 0).scenario.id == "Mine"


@pytest.mark.parametrize("browser", ["internal", "external"])
def test_a_split_gives_nothing_of_the_other_side(server, browser):
    test_alias = catalog.alias(catalog.pick("patient-age", 0).scenario)
    for given, why in [
        ({"task": test_alias, "split": "train"}, f"{test_alias} is not in the train split"),
        ({"task": TASK, "split": "test"}, "not in the test split"),
        ({"task": "generated-dme/level-1", "split": "train", "seed": FIRST_TEST_SEED}, "belong to the test split"),
        ({"split": "test", "seed": -1}, "a seed is"),
        ({"split": ""}, "unknown split"),
        ({"split": ["test"]}, "unknown split"),
    ]:
        assert why in server.start(browser=browser, **given).json["error"]
    id = server.start(task=test_alias, seed=3, split="test", browser=browser).json["id"]
    result = server.post(id, "finish").json
    assert (result["task"], result["seed"]) == (
        catalog.pick("patient-age", FIRST_TEST_SEED + 3).id,
        FIRST_TEST_SEED + 3,
    )


def test_a_screen_and_a_look_hold_for_an_episode_and_its_fork(server):
    for given in ({"screen": [10, 10]}, {"screen": "big"}, {"screen": {}}, {"screen": "800x600", "task": TASK}):
        assert "screen" in server.start(**given).json["error"]
    first = server.start(screen="800x600", look="drawn").json["id"]
    fork = server.post(first, "fork").json
    assert fork["screen"] == [800, 600]
    assert Image.open(io.BytesIO(server.client.get(f"/api/episodes/{fork['id']}/screenshot").data)).size == (800, 600)
    assert server.post(fork["id"], "finish").json["conditions"] == {"screen": [800, 600], "look": "drawn"}


def test_an_attempts_screen_outlasts_the_server(tmp_path):
    with served(tmp_path) as server:
        id = server.start(task=TASK, browser="external", screen=[1024, 900]).json["id"]
        assert "external browser" in server.post(id, "fork").json["error"]
        assert "do not apply" in server.start(browser="external", reward="milestones").json["error"]
    with served(tmp_path) as server:
        assert server.post(id, "finish").json["conditions"] == {"screen": [1024, 900]}


def test_milestones_are_paid_once_and_count_as_a_shown_answer(server):
    plain = server.start(task=TASK).json
    assert "reward" not in server.post(plain["id"], "step", body=READ).json
    opened = server.start(task=TASK, reward="milestones").json
    actions = [*solution_actions(catalog.pick(TASK, 0), 0), {"type": "done"}, READ]
    steps = [server.post(opened["id"], "step", body=action).json for action in actions]
    rewards = [step["reward"] for step in steps]
    assert (opened["earned"], sum(rewards), rewards[-1], steps[-1]["earned"]) == (0, 1, 0, 1)
    assert 0 < next(filter(None, rewards)) < 1
    assert server.post(plain["id"], "finish").json["privileged"]


def test_after_counts_from_the_end(server):
    opened = server.start(task=TASK, after=-2, reward="milestones").json
    assert (opened["step"] > 0, 0 < opened["earned"] < 1) == (True, True)
    assert server.post(opened["id"], "finish").json["conditions"]["after"] == -2


def test_a_fork_takes_a_slot_and_is_privileged_only_after_a_grade_is_shown(server, tmp_path):
    def fork():
        return server.post(parent, "fork")

    parent = server.start(task=TASK, agent="mine").json["id"]
    server.post(parent, "step", body=READ)
    child = fork().json
    assert (child["step"], fork().status_code, len(list(tmp_path.glob("open/*.running")))) == (1, 429, 2)
    assert server.post(child["id"], "step", body=READ).json["step"] == 2
    server.post(child["id"], "finish", body={"show_grade": False})
    assert server.post(parent, "step", body=READ).json["step"] == 2
    server.post(fork().json["id"], "finish")
    server.post(parent, "step", body={"type": "done"})
    assert "is over" in fork().json["error"]
    server.post(parent, "finish")
    assert (fork().status_code, server.post("none", "fork").status_code) == (400, 404)
    assert [
        (each["agent"], each["privileged"], each["conditions"].get("forked_at"))
        for each in lines(tmp_path / "results.jsonl")
    ] == [("mine", False, 1), ("mine", False, 2), ("mine", True, None)]
