"""Runs that are killed, hang, overspend or fill the disk."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from portalsim.agent_driver.agents import AgentKind
from portalsim.agent_driver.agents.models.base import GaveUp
from portalsim.agent_driver.agents.models.failures import Outage
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.episode_loop import run_episode
from portalsim.agent_driver.redact import redact
from portalsim.cli.values import parse_keep, parse_options, parse_prices
from portalsim.runs.settings import Settings
from portalsim.world.errors import PortalsimError

from support import ROOT, lines
from support.provider import Provider, script
from support.runs import SHORT, SPENDS, alive, is_running, kill

QWEN = {"base_url": "http://127.0.0.1:9", "convention": "qwen"}


@pytest.mark.slow
def test_a_run_killed_three_times_ends_as_one_left_alone(inline_cli, tmp_path):
    arguments = ["run", SHORT, "--seeds", "0-3", "--workers", "1", "--out"]
    assert inline_cli(*arguments, "alone").returncode == 0
    for victim in ("parent", "browser", "everything"):
        command = [sys.executable, "-P", "-m", "portalsim", *arguments, "killed"]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run:
            if victim != "browser":
                next(line for line in run.stdout if line.startswith("["))
            next(line for line in iter(lambda: is_midway(tmp_path / "killed", run), None) if line)
            family = psutil.Process(run.pid).children(recursive=True)
            if victim == "browser":
                running = filter(is_running, family)
                kill([each for each in running if "--remote-debugging-pipe" in " ".join(each.cmdline())])
                assert " error " in next(line for line in run.stdout if line.startswith("["))
            run.kill()
            kill(family if victim == "everything" else [])
        assert alive(family) == [], victim
    assert inline_cli(*arguments, "killed").returncode == 0

    def stored_without_times(folder):
        results = sorted(lines(tmp_path / folder / "results.jsonl"), key=lambda result: result["seed"])
        files = {file.relative_to(tmp_path / folder): file for file in (tmp_path / folder).glob("episodes/**/*.*")}
        kept = {name: file.name == "steps.jsonl" or file.read_bytes() for name, file in files.items()}
        return [result | {"seconds": 0, "agent_seconds": 0} for result in results], kept

    assert stored_without_times("killed") == stored_without_times("alone")
    assert [r["status"] for r in stored_without_times("alone")[0]] == ["passed"] * 4


def is_midway(folder, run):
    """Wait a moment, and return whether this run is some steps into an episode."""
    assert run.poll() is None
    with suppress(psutil.TimeoutExpired):
        psutil.Process(run.pid).wait(0.02)
    began = psutil.Process(run.pid).create_time() + 1
    with suppress(OSError):
        shots = folder.glob("episodes/**/0002.png")
        return any(shot.stat().st_mtime > began and not shot.with_name("evidence.json").exists() for shot in shots)
    return False


HANGS = """
import asyncio, pathlib, subprocess, sys, time

class Hangs:
    def __init__(self):
        with open("pids", "a") as pids:
            print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"]).pid, file=pids)
        self.act = [self.blocks, self.freezes, self.works][len(pathlib.Path("pids").read_text().split()) - 1]

    def act(self, seen): ...
    def blocks(self, seen): return time.sleep(300) if seen.step else {"type": "wait"}
    async def freezes(self, seen): time.sleep(300)
    def works(self, seen): return {"type": "done"}
"""


@pytest.mark.slow
def test_a_hung_agent_costs_its_own_episode_and_leaves_no_process(inline_cli, tmp_path):
    (tmp_path / "hangs.py").write_text(HANGS, "utf-8")
    inline_cli(
        "run", SHORT, "--agent", "hangs.py:Hangs", "--seeds", "0-2", "--workers", "1", "--timeout", "1", "--out", "out"
    )
    assert [(r["status"], r["steps"], r["error"]) for r in lines(tmp_path / "out/results.jsonl")] == [
        ("failed", 1, "the agent gave no reply in 1 s"),
        ("error", 0, "the agent froze its worker process"),
        ("failed", 1, None),
    ]
    pids = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    assert len(pids) == 3
    assert alive([each for each in psutil.process_iter() if each.pid in pids]) == []


@pytest.mark.slow
def test_a_cap_stops_the_run_and_what_a_dropped_episode_spent_still_counts(inline_cli, tmp_path):
    (tmp_path / "spends.py").write_text(SPENDS, "utf-8")
    run = ["run", SHORT, "--agent", "spends.py:Spends", "--seeds", "0-2", "--workers", "1", "--out", "out"]
    priced = [*run, "--price", "input=2,output=12.5"]  # A reply costs 25 cents.
    stopped = inline_cli(*priced, "--max-cost", "1", "--keep", "1")
    assert stopped.returncode == 1
    assert "spent $1.00" in stopped.stdout
    assert "1 of 3 done" in stopped.stdout
    (first,) = lines(tmp_path / "out/results.jsonl")
    assert first["cost"] == 0.75
    assert [shot.name for shot in tmp_path.glob("out/episodes/**/*.png")] == ["0003.png"]
    assert "spent $1.00" in inline_cli(*priced, "--max-cost", "1").stdout
    assert "holds a run with max_steps None, not 9" in inline_cli(*priced, "--max-steps", "9").stderr
    assert "spent $2.50" in inline_cli(*priced, "--max-cost", "9", "--keep", "failed").stdout
    assert [r["seed"] for r in lines(tmp_path / "out/results.jsonl")] == [0, 1, 2]
    assert len(list(tmp_path.glob("out/episodes/**/*.png"))) == 1 + 4 + 4


FILLS = """
import pathlib

class Fills:
    def act(self, seen):
        for folder in pathlib.Path().glob("out/episodes/*/*/seed-1-*") if pathlib.Path("full").exists() else ():
            (folder / "0001.png").symlink_to("/dev/full")
        return {"type": "done"}
"""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_grades_nothing_wrongly(inline_cli, tmp_path):
    (tmp_path / "fills.py").write_text(FILLS, "utf-8")
    (tmp_path / "full").touch()
    run = ["run", SHORT, "--agent", "fills.py:Fills", "--seeds", "0-2", "--workers", "1", "--out", "out"]
    stopped = inline_cli(*run)
    assert (stopped.returncode, stopped.stderr.count("\n")) == (2, 1)
    assert "holds out is full" in stopped.stderr
    (tmp_path / "full").unlink()
    assert "1 already done" in inline_cli(*run).stdout
    assert [(r["seed"], r["ended"]) for r in lines(tmp_path / "out/results.jsonl")] == [(n, "done") for n in range(3)]


@pytest.mark.slow
def test_an_outage_is_an_error_a_rejection_stops_the_run_and_no_key_is_stored(inline_cli, tmp_path, monkeypatch):
    key, statuses = "sk-test-0123456789", [503, 503, 404]
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)

    def answer(request):
        return statuses.pop(0), {"type": "error", "error": {"type": "error", "message": f"nothing here for {key}"}}

    with Provider(answer) as provider:
        options = ["--option", f"base_url={provider.url}", "--option", "retries=1"]
        done = inline_cli("run", SHORT, "--agent", "anthropic/any", *options, "--seeds", "0-5", "--workers", "1")
    assert (done.returncode, done.stderr.count("\n"), statuses) == (2, 1, [])
    assert "nothing here" in done.stderr
    (result,) = lines(tmp_path / "runs/anthropic-any-1/results.jsonl")
    assert (result["status"], result["ended"]) == ("error", "outage")
    assert "nothing here for [hidden]" in result["error"]
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert key.encode() not in stored
    assert provider.url.encode() not in stored
    assert key not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Settings("anthropic/any"), "set ANTHROPIC_API_KEY"),
        (Settings("anthropic"), "name the model"),
        (Settings("antropic/any"), "did you mean 'anthropic'?"),
        (Settings("openai/any", {"max_token": "5"}), "did you mean 'max_tokens'?"),
        (Settings("openai/any", {"retries": "many"}), "--option retries"),
        (Settings("google/any"), "google/ needs an extra"),
        (Settings("compatible/any", QWEN, conditions=Conditions(observe="tree")), "no actions on elements"),
        (Settings("noop", {"retries": "1"}), "are for PROVIDER/MODEL"),
    ],
)
def test_what_a_model_lacks_is_named_before_the_run(settings, cause, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789")
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
    monkeypatch.delitem(sys.modules, "portalsim.agent_driver.agents.models.google", raising=False)
    monkeypatch.setitem(sys.modules, "google", None)
    monkeypatch.setitem(sys.modules, "google.genai", None)
    with pytest.raises(PortalsimError) as caught:
        settings.load_agent()
    assert cause in str(caught.value)
    assert "\n" not in str(caught.value)


def test_prices_and_the_other_values_of_flags():
    prices = parse_prices("input=$3, output=15,cached=0.3")
    tokens = {"input": 1000, "output": 100, "cached": 10_000, "cache_write": 2000, "other": 5}
    assert Settings(prices=prices).cost(tokens) == 0.0135
    assert Settings().cost(tokens) is None
    assert parse_options(["max-tokens=5", "a=b=c"]) == {"max_tokens": "5", "a": "b=c"}
    assert [parse_keep(text) for text in ("all", "failed", "none", "7")] == ["all", "failed", 0, 7]
    for bad in ("input=3", "input=3,output=nan", "input=3,output=-1", "in=3,output=1", ""):
        with pytest.raises(PortalsimError):
            parse_prices(bad)


def test_a_key_in_an_option_is_not_recorded(monkeypatch):
    monkeypatch.setenv("COMPATIBLE_API_KEY", "sk-test-0123456789")
    options = {"base_url": "http://127.0.0.1:9", "extra_body": '{"key": "sk-test-0123456789"}'}
    assert Settings("compatible/any", options).recorded("")["options"] == {"extra_body": '{"key": "[hidden]"}'}


@pytest.mark.parametrize(("error", "status", "ended"), [(GaveUp, "passed", "gave-up"), (Outage, "error", "outage")])
def test_a_model_that_gives_up_after_the_work_is_done_still_passes(sim, error, status, ended):
    task = "replace-potassium/low"
    work = script(sim, task)[:-1]

    class Model:
        def act(self, seen):
            if seen.step:
                raise error("nothing more")
            return work

    with sim.episode(task) as episode:
        result = sim._wait(
            run_episode(episode._episode, AgentKind("any/model", lambda episode: Model(), is_model=True))
        )
    assert (result.status, result.ended) == (status, ended)
    assert "nothing more" in result.error


def test_credentials_in_an_address_are_hidden():
    assert redact("http://me:pw@host.example/v1?key=abc&x=1") == "http://[hidden]@host.example/v1?key=[hidden]&x=1"


def test_a_folder_resumes_only_under_its_own_conditions(inline_cli, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/results.jsonl").write_bytes((ROOT / "tests/data/run-1/results.jsonl").read_bytes())
    header = {"format": 1, "settings": Settings().recorded("reference")}
    (tmp_path / "old/run.json").write_text(json.dumps(header), "utf-8")
    assert (
        "prompt goal, not guide"
        in inline_cli("run", "dme-cgm-order/signed", "--prompt", "guide", "--out", "old").stderr
    )
