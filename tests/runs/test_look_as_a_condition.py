"""The look as a condition: naming it, storing it, and never pooling the two looks' results."""

import json
from dataclasses import replace

import pytest

from portalsim import PortalsimError
from portalsim.agent_driver.conditions import Conditions
from portalsim.report import rows
from portalsim.runs.folder import RunFolder
from portalsim.runs.runner import Run
from portalsim.runs.settings import BY_TASK, Settings
from portalsim.runs.worker import Job
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.looks import look_of

from support import in_page
from support.runs import SHORT
from support.served import served


@pytest.fixture(scope="module")
def tasks():
    """A task whose own look is fixed, and the same task with a drawn look as its own."""
    task = catalog.pick(SHORT, 0)
    return task, replace(task, scenario=replace(task.scenario, look="drawn"))


def test_a_task_has_its_own_look_unless_one_is_named(tasks):
    for task, named, expected in ((tasks[1], None, "drawn"), (tasks[1], "fixed", "fixed"), (tasks[0], None, "fixed")):
        built = build(task, 0, look=named)
        assert (built.instance.look, look_of(built.world).drawn) == (expected, expected == "drawn")
        assert Conditions(look=named).for_task(task).non_default == ({"look": "drawn"} if expected == "drawn" else {})
        built.world.close()
    assert Conditions(observe=None).for_tasks(tasks) == Conditions(observe="screenshot", look=None)


def test_an_unknown_look_is_refused(sim):
    for open_task in (sim.attempt, sim.episode):
        with pytest.raises(PortalsimError, match="unknown look 'draw'; did you mean 'drawn'"):
            open_task(SHORT, look="draw")


def opened(folder, tasks, look):
    """Open a run of the tasks' first in a folder, and return its recorded settings."""
    run = Run(list(tasks[:1]), [0], 1, Settings("noop", conditions=Conditions(look=look)))
    run.open(folder, None, lambda result: None)
    return RunFolder(folder).header["settings"]


def test_a_folder_resumes_only_in_its_own_look_which_is_fixed_if_it_names_none(tmp_path, tasks):
    settings = opened(tmp_path, tasks, None)
    assert settings.pop("look") == "fixed"
    RunFolder(tmp_path).update_header(settings=settings)
    RunFolder(tmp_path).append(Job(tasks[0], 1, 0).error_result("noop", "an outage"))
    with pytest.raises(PortalsimError, match="holds a run with look fixed, not drawn"):
        opened(tmp_path, tasks, "drawn")
    assert opened(tmp_path, tasks, "fixed")["look"] == "fixed"


@pytest.mark.parametrize(
    ("run_look", "expected"),
    [
        (None, {"noop [look drawn]": [0], "noop": [1, 2]}),
        (BY_TASK, {"noop [look drawn]": [0], "noop": [1, 2]}),
        ("drawn", {"noop": [0, 2], "noop [look fixed]": [1]}),
    ],
)
def test_a_report_gives_each_look_a_row_of_its_own(sim, tmp_path, tasks, run_look, expected):
    for seed, look in enumerate(("drawn", "fixed")):
        with sim.attempt(SHORT, seed, look=look) as attempt:
            attempt.save(tmp_path, "noop")
    RunFolder(tmp_path).append(Job(tasks[0], 2, 0).error_result("noop", "an outage"))
    if run_look:
        planned = [{"tasks": [SHORT], "seeds": [[0, 0]], "trials": 1}]
        RunFolder(tmp_path).update_header(settings={"agent": "noop", "look": run_look}, planned=planned)
    found = rows.read([tmp_path])[0]
    assert {row.name: [result.seed for result in row.results] for row in found} == expected
    assert not any(row.missing for row in found)


def test_the_server_opens_the_look_that_is_asked_for(tmp_path):
    with served(tmp_path) as server:
        id = server.start(browser="external", look="drawn").json["id"]
        assert server.post(id, "finish").json["conditions"] == {"look": "drawn"}
        assert "unknown look" in server.start(look=["drawn"]).json["error"]
        started = server.client.post("/walk", data={"scenario": SHORT, "look": "drawn"})
        assert server.sessions.get(started.location.rpartition("/")[2]).instance.look == "drawn"
        assert server.client.post("/walk", data={"scenario": SHORT, "look": "pink"}).status_code == 400


@pytest.mark.slow
def test_a_screen_that_was_opened_ahead_takes_the_drawn_look_and_replays(sim, tmp_path):
    screens = []
    for look in ("drawn", "drawn", "fixed"):  # From the second on, each is given a screen that was opened ahead.
        with sim.episode(SHORT, 4, look=look) as episode:
            screens.append(episode.observe().screenshot)
            assert in_page(episode, "!!page.getElementById('theme')") == (look == "drawn")
            episode.step({"type": "wait"})
            saved = episode.save(tmp_path)
        evidence = json.loads((tmp_path / saved.path / "evidence.json").read_text("utf-8"))
        assert evidence["instance"]["look"] == look
    assert screens[0] == screens[1] != screens[2]
    with sim.replay(tmp_path / f"episodes/{SHORT}/seed-4-trial-0") as again:
        assert (again.conditions.look, again.observe().screenshot) == ("drawn", screens[0])
