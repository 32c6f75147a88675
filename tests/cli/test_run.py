"""`portalsim run`, and the examples that go with it."""

import re
import signal
import subprocess
import sys
from unittest.mock import ANY

import pytest

from portalsim.tasks import catalog

from support import ROOT, lines
from support.authored import scenario
from support.runs import SHORT


@pytest.mark.slow
def test_the_reference_scrolls_sideways_on_the_smallest_screen(inline_cli, tmp_path):
    case = "  patient: {is: patient, last: Featherstonehaugh-Cholmondeley-Smythe}\n"
    case += '  item: {is: denial, service: "99214", reason: CO-97, queue: Mine}'
    solution = "[{ehr.list_queue: {name: Mine, of: denials}}, {ehr.hold: {record: item, reason: needs-coding}}]"
    (tmp_path / "wide.yaml").write_text(scenario(case, solution))
    inline_cli("run", str(tmp_path / "wide.yaml"), "--screen", "800x600", "--out", "out")
    (result,) = lines(tmp_path / "out/results.jsonl")
    steps = lines(tmp_path / "out" / result["path"] / "steps.jsonl")
    assert result["status"] == "passed"
    assert any(step["action"].get("dx") for step in steps)


@pytest.mark.slow
def test_the_same_task_and_seed_give_the_same_screenshots(inline_cli, tmp_path):
    task = "lumbar-mri/criteria-met"
    for out in ("one", "two"):
        # Under a smaller budget than the task's, the reference plays the bare solution, which `waste` counts.
        done = inline_cli("run", task, "--seeds", "3", "--max-steps", "300", "--out", out)
        assert done.returncode == 0
        assert re.search(rf"{task} +1/1", done.stdout)
        assert "privileged" in done.stdout
    (result,) = lines(tmp_path / "one/results.jsonl")
    one, two = (tmp_path / out / result["path"] for out in ("one", "two"))
    steps = lines(one / "steps.jsonl")
    assert (result["status"], result["score"], result["steps"]) == ("passed", 1, len(steps))
    assert 3 * len(steps) <= catalog.pick(task, 3).scenario.max_steps
    assert {step["action"]["type"] for step in steps} == {"click", "type", "scroll", "done"}
    for name in ["0000.png", *(step["screenshot"] for step in steps)]:
        assert (one / name).read_bytes() == (two / name).read_bytes(), name
    assert [file.read_bytes()[:5] for file in (one / "files").iterdir()] == [b"%PDF-"] * 2
    assert result["waste"] == {
        "reference_steps": ANY,
        "extra_steps": 0,
        "repeated_actions": 0,
        "rejected": 0,
        "withdrawn": 0,
        "needless_charts": 0,
    }
    assert result["waste"]["reference_steps"] == sum(step["action"]["type"] != "scroll" for step in steps)
    assert "1 passed, and 0 grades changed" in inline_cli("rescore", "one").stdout
    assert lines(tmp_path / "one/results.jsonl") == [result]


@pytest.mark.slow
def test_the_readmes_agent_runs(cli, tmp_path):
    source = (ROOT / "examples/my_agent.py").read_text("utf-8")
    assert source in (ROOT / "README.md").read_text("utf-8")
    (tmp_path / "my_agent.py").write_text(source, "utf-8")
    assert cli("run", SHORT, "--agent", "my_agent.py:MyAgent").returncode == 0
    (result,) = lines(tmp_path / "runs/myagent-1/results.jsonl")
    assert (result["status"], result["steps"], result["message"], result["error"]) == (
        "failed",
        3,
        "I opened it.",
        None,
    )


@pytest.mark.slow
def test_a_script_with_its_own_browser_passes(chromium_path):
    command = [sys.executable, str(ROOT / "examples/own_browser.py"), *filter(None, [chromium_path])]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "passed 1.0\n", done.stderr


UNRULY = """
import os, pathlib, sys

class Unruly:
    def __init__(self):
        count = pathlib.Path("count")
        self.number = len(count.read_text()) if count.exists() else 0
        count.write_text("x" * (self.number + 1))
        self.act = [self.raises, self.exits, self.dies, self.babbles, self.awaits, self.awaits][self.number]

    def act(self, seen): ...
    def raises(self, seen): raise ValueError("no idea")
    def exits(self, seen): sys.exit(3)
    def dies(self, seen): os._exit(9)
    def babbles(self, seen): return {"type": "done"} if seen.error else {"type": "click", "x": float("inf"), "y": {1}}
    async def awaits(self, seen): return [{"type": "wait"}, {"type": "done"}]
"""


@pytest.mark.slow
def test_an_unruly_agent_costs_only_its_own_episode_and_errors_are_tried_again(inline_cli, tmp_path):
    (tmp_path / "unruly.py").write_text(UNRULY, "utf-8")
    command = ("run", SHORT, "--agent", "unruly.py:Unruly", "--seeds", "0-4", "--workers", "1")
    assert inline_cli(*command).returncode == 1
    results = lines(tmp_path / "runs/unruly-1/results.jsonl")
    assert [(r["status"], r["ended"]) for r in results] == [("failed", "agent-error")] * 2 + [("error", "outage")] + [
        ("failed", "done")
    ] * 2
    assert results[0]["error"] == "ValueError: no idea"
    again = inline_cli(*command)
    assert again.returncode == 0
    assert "4 already done" in again.stdout
    assert sorted(r["seed"] for r in lines(tmp_path / "runs/unruly-1/results.jsonl")) == [0, 1, 2, 3, 4]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.slow
def test_a_stopped_run_resumes_and_refuses_other_settings(inline_cli, tmp_path):
    arguments = ["run", SHORT, "--agent", "noop", "--seeds", "0-5", "--trials", "2", "--workers", "1", "--out", "out"]
    command = [sys.executable, "-P", "-m", "portalsim", *arguments]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        next(line for line in run.stdout if line.startswith("[2/12]"))
        run.send_signal(signal.SIGINT)
        assert "The same command resumes" in run.stdout.read()
        assert run.wait() == 130
    with (tmp_path / "out/results.jsonl").open("a", encoding="utf-8") as file:
        file.write('{"task": "cut sho')
    assert inline_cli(*arguments).returncode == 0
    results = lines(tmp_path / "out/results.jsonl")
    assert sorted((r["seed"], r["trial"]) for r in results) == [(seed, trial) for seed in range(6) for trial in (0, 1)]
    assert {(r["status"], r["score"]) for r in results} == {("failed", 0)}
    assert "holds a run with agent noop" in inline_cli("run", SHORT, "--out", "out").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "lumbar-mri/criteria-meet"], "did you mean 'lumbar-mri/criteria-met'?"),
        (["run", "--agent", "refrence"], "did you mean 'reference'?"),
        (["run", "--agent", "mine.py:Agnet"], "did you mean 'Agent'?"),
        (["run", "--agent", "mien.py:Agent"], "did you mean 'mine.py'?"),
        (["run", "--agent", "broken.py:Agent"], "SyntaxError"),
        (["run", "--seeds", "4-0"], "did you mean '0-4'?"),
        (["run", "--seeds", "one"], "unknown seed 'one'"),
        (["run", "--screen", "10x10"], "from 800 by 600"),
        (["run", "--out", "."], "is not a run folder"),
        (["run", "absent.yaml"], "cannot read the scenario file"),
    ],
)
def test_bad_input_gets_one_line(inline_cli, tmp_path, arguments, cause):
    (tmp_path / "mine.py").write_text("class Agent:\n    def act(self, seen): ...\n", "utf-8")
    (tmp_path / "broken.py").write_text("class (", "utf-8")
    done = inline_cli(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert not (tmp_path / "runs").exists()


@pytest.mark.slow
def test_a_missing_browser_gets_one_line(cli, monkeypatch):
    monkeypatch.setenv("PORTALSIM_BROWSER", "no-such-browser")
    done = cli("run", SHORT)
    assert (done.returncode, done.stderr) == (
        2,
        "portalsim: PORTALSIM_BROWSER is 'no-such-browser', which is not a program\n",
    )
