"""A run of a backlog saves each finished day, and goes on from the last."""

import asyncio
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from portalsim import Observation, PortalsimError, Turn
from portalsim.agent_driver.agents import AgentKind
from portalsim.agent_driver.agents.models import prompts
from portalsim.agent_driver.agents.models.chat_format import Format
from portalsim.agent_driver.agents.models.conventions import CONVENTIONS
from portalsim.agent_driver.agents.models.failures import Outage
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.driver import Driver
from portalsim.agent_driver.episode_loop import AgentHooks
from portalsim.report.export import samples as exporting
from portalsim.runs import estimate
from portalsim.runs.folder import RunFolder, episode_path
from portalsim.runs.rescore import rescore
from portalsim.runs.runner import Run
from portalsim.runs.saved_days import SavedDays, count_saved_days
from portalsim.runs.settings import Settings
from portalsim.runs.worker import Job, _owner, run_job
from portalsim.tasks import catalog

from support.backlogs import open_page, short_backlog
from support.provider import Provider

JOB = Job(short_backlog(days=2), 0, 0)
SETTINGS = Settings(agent="noop", conditions=Conditions(observe="both"), prices={"input": 1, "output": 1})
PATH = episode_path(JOB.key)


def note_taker(seen_by_each, fails_at=None):
    """Return a kind of agent that leaves a desk note each day, and lists what each of its agents observes."""

    class NoteTaker:
        def __init__(self):
            seen_by_each.append(seen := [])
            self.seen = seen

        def act(self, seen):
            self.seen.append(seen)
            if (seen.day, len(self.seen)) == fails_at:
                raise Outage("the provider is down")
            actions = open_page("ehr/worklist/notes")
            if seen.has_begun:
                box = int(re.search(r'\[(\d+)\] textbox "Note', seen.tree)[1])
                note = {"type": "type", "element": box, "text": f"Of day {seen.day}\t\n"}
                actions = [note, {"type": "done", "message": f"Day {seen.day} is done."}]
            return Turn(actions, tokens={"input": 1000 * seen.day})

    return AgentKind("noop", lambda episode: NoteTaker())


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Work one backlog with no break, and again with an outage on day 2. Keep the folder as the outage left it."""
    root, seen = tmp_path_factory.mktemp("runs"), {"whole": [], "resumed": []}

    async def work():
        driver = Driver()

        async def run(name, kind):
            return await run_job(driver, kind, RunFolder(root / name), SETTINGS, JOB, AgentHooks())

        try:
            whole = await run("whole", note_taker(seen["whole"]))
            broken = await run("resumed", note_taker([], fails_at=(2, 2)))
            assert (broken.status, broken.steps) == ("error", 4)
            shutil.copytree(root / "resumed", root / "broken")
            return whole, await run("resumed", note_taker(seen["resumed"]))
        finally:
            await driver.close()

    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        return root, seen, *thread.submit(asyncio.run, work()).result()


def stored(folder):
    """Return an episode's files, without the times that they record."""
    files = {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith("day-")}
    return files | {"steps.jsonl": [json.loads(line) | {"seconds": 0} for line in files["steps.jsonl"].splitlines()]}


def test_a_resumed_episode_equals_an_unbroken_one_and_no_finished_day_is_asked_again(runs):
    root, seen, whole, resumed = runs
    assert seen["resumed"] == seen["whole"][1:]
    assert replace(resumed, seconds=0, agent_seconds=0) == replace(whole, seconds=0, agent_seconds=0)
    assert (resumed.steps, resumed.tokens, resumed.cost) == (6, {"input": 6000}, 0.006)
    assert stored(root / "resumed" / PATH) == stored(root / "whole" / PATH)
    events = json.loads((root / "resumed" / PATH / "evidence.json").read_bytes())["events"]
    assert [each["arguments"]["text"] for each in events if each["command"] == "add_desk_note"] == [
        "Of day 1",
        "Of day 2",
    ]
    assert rescore(RunFolder(root / "resumed"), resumed) == resumed


def test_each_morning_has_a_new_agent_that_is_told_nothing_of_the_day_before(runs):
    _, seen, whole, _ = runs
    mornings = [(first.day, first.days, first.has_begun, first.results) for first, *_ in seen["whole"]]
    assert mornings == [(1, 2, False, ()), (2, 2, False, ())]
    assert "memory_across_days" not in whole.conditions


@pytest.mark.parametrize(
    ("file", "content", "day", "warning"),
    [
        ("0001.png", b"", 2, None),
        ("day-2.json", b'{"owner": ', 1, "day-2.json cannot be used, as it is damaged"),
        ("steps.jsonl", b"{}\n" * 5, 1, "some of its steps are missing"),
        ("day-1.json", b"", None, "goes on from the morning of day 1"),
    ],
)
def test_a_damaged_day_is_worked_again_and_those_before_it_are_kept(runs, tmp_path, file, content, day, warning):
    shutil.copytree(runs[0] / "whole", tmp_path / "run")
    (tmp_path / "run" / PATH / file).write_bytes(content)
    folder = RunFolder(tmp_path / "run", (warnings := []).append)
    found = SavedDays(folder, JOB.key, _owner(note_taker([]), SETTINGS, JOB.task)).rewind()
    assert (found and found.checkpoint.day) == day
    assert [warning in each for each in warnings] == [True] * bool(warning)
    assert count_saved_days(folder, JOB.key) == (day or 0)
    assert len(list((tmp_path / "run" / PATH).glob("*.png"))) == (3 * day + 1 if day else 0)


def test_no_other_agent_goes_on_from_a_saved_day(runs, tmp_path):
    shutil.copytree(runs[0] / "broken", tmp_path / "run")
    (same := Run([JOB.task], [0], 1, SETTINGS)).open(tmp_path / "run", None, print)
    assert same.saved_days() == {JOB.key: 1}  # Its evidence has no line in the results, and is not set aside.
    with pytest.raises(PortalsimError, match="holds a run with agent noop, not random"):
        Run([JOB.task], [0], 1, replace(SETTINGS, agent="random")).open(tmp_path / "run", None, print)
    other = _owner(note_taker([]), replace(SETTINGS, conditions=Conditions(prompt="guide")), JOB.task)
    assert SavedDays(RunFolder(tmp_path / "run", print), JOB.key, other).rewind() is None


def test_no_exported_sample_crosses_a_morning(runs):
    root, _, whole, _ = runs
    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        samples = list(thread.submit(exporting.samples, RunFolder(root / "whole"), whole, Format()).result())
    assert [(each["step"], len(each["messages"])) for each in samples] == [(1, 3), (2, 5), (4, 3), (5, 5)]
    second_day = json.dumps(samples[-1]["messages"])
    assert "This is day 2 of 2." in second_day
    assert "0003.png" in second_day
    for text in ("Day 1 has ended", "Day 1 is done", "0001.png", "already begun", "ends the work"):
        assert text not in second_day


@pytest.mark.parametrize("name", CONVENTIONS)
def test_every_convention_says_that_it_ends_the_day_and_can_write_that(name):
    convention, seen = Format(convention=name).on((1280, 800)), Observation("", b"", 0, 9, False, day=1, days=3)
    instructions = prompts.fit_actions(convention.instructions("screenshot"), seen)
    assert (bool(re.search("[Ee]nds? the day", instructions)), "the work" in instructions) == (True, False)
    assert convention.read(convention.write("", [{"type": "end_day"}]))[1][0]["type"] in ("end_day", "done")


def test_a_judge_leaves_a_backlog_unread_and_says_why(runs, tmp_path, inline_cli):
    shutil.copytree(runs[0] / "whole", tmp_path / "run")
    RunFolder(tmp_path / "run").append(runs[2])
    with Provider(lambda request: pytest.fail("the judge was asked")) as server:
        done = inline_cli("judge", "run", "--model", "compatible/m", "--option", f"base_url={server.url}/v1")
    assert (done.returncode, server.count, "cannot read a backlog" in done.stdout) == (1, 0, True)


def test_what_cannot_work_is_refused_before_the_run_starts(inline_cli, tmp_path):
    for arguments, message in [
        (("backlog/level-1", "lumbar-mri", "--agent", "careful"), "careful works only a backlog, and lumbar-mri/"),
        (("backlog/level-1", "--prompt", "steps"), "has no `steps` prompt"),
        (("backlog/level-1", "--judge", "compatible/m", "--judge-option", "base_url=http://127.0.0.1"), "cannot read"),
    ]:
        done = inline_cli("run", *arguments)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "runs").exists()


def test_an_estimate_counts_a_conversation_for_each_day_that_is_left():
    settings, task = Settings("compatible/m", {"base_url": "http://127.0.0.1"}), catalog.pick("backlog/level-4", 0)
    whole, rest = (estimate.for_model(settings, [(task, 1)], {task.id: done}) for done in (0, 4))
    assert whole.low.total() == 5 * rest.low.total()
    assert whole.low.total() < whole.high.total() <= whole.most.total()


LOGS = """
from pathlib import Path

import portalsim

class Logs:
    def act(self, seen):
        with Path("asked.txt").open("a") as log:
            log.write(str(seen.day))
        return portalsim.Turn({"type": "done" if seen.has_begun else "wait"}, tokens={"input": 1_000_000})
"""


@pytest.mark.slow
def test_the_same_command_resumes_after_the_cap(inline_cli, tmp_path):
    (tmp_path / "agent.py").write_text(LOGS, "utf-8")
    run = "run", "backlog/level-1", "--agent", "agent.py:Logs", "--price", "input=1,output=1", "--out", "run"
    assert "The cap is reached" in inline_cli(*run, "--max-cost", 3).stdout
    last = inline_cli(*run)
    assert (last.returncode, "backlog/level-1 seed 0 resumes at the end of day 1." in last.stdout) == (0, True)
    assert (tmp_path / "asked.txt").read_text("utf-8") == "11" + "2" + "22"
    [result] = RunFolder(tmp_path / "run").results()
    assert (result.status, result.steps, result.cost, result.net) == ("failed", 4, 4, 0)
    assert "has spent $5.00" in last.stdout
    assert not list((tmp_path / "run").rglob("day-*"))
