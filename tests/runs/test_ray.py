"""Runs on a Ray cluster, and runs of a million episodes."""

import json
import signal
import socket
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path

import psutil
import pytest

from portalsim.runs.agent_bundle import pack
from portalsim.runs.folder import RunFolder
from portalsim.runs.jobs import Jobs
from portalsim.runs.node import EpisodeOutput, NodeActor
from portalsim.runs.runner import Run
from portalsim.runs.settings import Settings
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

from support import ROOT, lines
from support.judges import serving
from support.provider import Provider, script
from support.runs import SHORT, SPENDS, alive, kill

# With the second variable, Ray takes 127.0.0.1 for its own address, and looks for no route to the internet.
ON_LOOPBACK = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "disabled"}
KEY = "sk-test-0123456789"


@pytest.fixture(scope="module")
def cluster():
    """A Ray cluster whose head has one CPU. Its `add` starts another node, with variables of its own."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, value in (ON_LOOPBACK | {"RAY_TMPDIR": scratch}).items():
            patch.setenv(name, value)
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        patch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", False)  # In case Ray was imported before it was set.
        # Even with the dashboard and the statistics off, this process would ask cloud metadata addresses.
        patch.setattr(node.Node, "start_api_server", lambda *_, **__: None)
        started = Cluster(enable_token_auth=False)

        def add(more={}, **variables):  # noqa: B006
            with pytest.MonkeyPatch.context() as own:
                for name, value in (variables | {"TMPDIR": scratch}).items():
                    own.setenv(name, str(value))
                return started.add_node(node_ip_address="127.0.0.1", include_dashboard=False, **more)

        try:
            quick_health_checks = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
            add({"no_monitor": True, "_system_config": quick_health_checks})
            started.add, started.scratch = add, Path(scratch)
            yield started
        finally:
            started.shutdown()


@contextmanager
def running(folder, *arguments):
    """Start `portalsim` in a process of its own, and kill it at the end."""
    command = [sys.executable, "-P", "-m", "portalsim", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    allow_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores Ctrl-C.
    with subprocess.Popen(command, cwd=folder, preexec_fn=allow_ctrl_c, **pipes) as run:
        try:
            yield run
        finally:
            run.kill()


def wait_for_json(path, run):
    """Wait until an agent has written a line to `path`, and return its JSON."""
    for _ in range(2800):
        if path.exists() and path.read_text().endswith("\n"):
            return json.loads(path.read_text())
        assert run.poll() is None, run.stdout.read()
        time.sleep(0.1)
    raise AssertionError(f"no agent wrote {path}")


# An agent that has one episode's actions stored. It stalls on the doomed node, and elsewhere waits for that.
BY_HEART = """
import json, os, pathlib, time

class ByHeart:
    def act(self, seen):
        from memory import recall
        held = pathlib.Path(os.environ.get("HELD", "."))
        if "DOOMED" in os.environ and seen.step:
            held.write_text(json.dumps({"pid": os.getpid(), "cwd": os.getcwd(), "file": __file__}) + "\\n")
            time.sleep(300)
        while "DOOMED" not in os.environ and not held.exists():
            time.sleep(0.1)
        return recall(seen.goal) if seen.step else {"type": "move", "x": 1, "y": 1}
"""
MEMORY = """
import json, pathlib

def recall(goal):
    return json.loads(pathlib.Path(__file__).with_name("known.json").read_text()).get(goal, {"type": "done"})
"""


@pytest.mark.slow
def test_a_run_that_loses_a_node_gives_the_grades_of_a_local_run(cluster, inline_cli, sim, tmp_path, monkeypatch):
    (mine := tmp_path / "mine").mkdir()
    with sim.attempt(SHORT) as attempt:
        (mine / "known.json").write_text(json.dumps({attempt.goal: script(sim, SHORT)}))
    (mine / "heart.py").write_text(BY_HEART)
    (mine / "memory.py").write_text(MEMORY)
    (mine / "own.yaml").write_bytes(next(ROOT.glob("tasks/scenarios/*/lumbar-mri.yaml")).read_bytes())
    arguments = ["run", SHORT, "mine/own.yaml/criteria-met", "--seeds", "0-1", "--agent", "mine/heart.py:ByHeart"]
    assert inline_cli(*arguments, "--keep", "failed", "--workers", "1", "--out", "local").returncode == 0

    monkeypatch.setenv("HELD", str(tmp_path / "held"))
    arguments += ["--ray", cluster.address, "--ray-env", "HELD", "--ray-file", "mine/known.json"]
    doomed = cluster.add(DOOMED=1)
    with running(tmp_path, *arguments, "--keep", "failed", "--out", "spread") as run:
        try:
            held = wait_for_json(tmp_path / "held", run)
            raylet = psutil.Process(doomed.all_processes["raylet"][0].process.pid)
            family = raylet.children(recursive=True)
            assert held["pid"] in [each.pid for each in family]
            # The episode is under way in the node's own folder, and the node has not been told of the parent's.
            (shot,) = Path(held["cwd"]).parent.glob("run/episodes/**/0001.png")
            episode = shot.parent.relative_to(Path(held["cwd"]).parent / "run")
            assert not (tmp_path / "spread" / episode).exists()
            assert all(Path(held[each]).is_relative_to(cluster.scratch.resolve()) for each in ("cwd", "file"))
            kill([raylet, *family])
        finally:
            cluster.remove_node(doomed, allow_graceful=False)
        printed = run.communicate(timeout=280)[0]
    assert run.returncode == 0, printed
    assert "on up to 2 Ray workers" in printed, printed

    def stored_without_times(name):
        root = tmp_path / name
        results = sorted(lines(root / "results.jsonl"), key=lambda result: result["path"])
        files = {file.relative_to(root): file for file in root.glob("*/**/*.*")}
        kept = {name: file.name == "steps.jsonl" or file.read_bytes() for name, file in files.items()}
        return [result | {"seconds": 0, "agent_seconds": 0} for result in results], kept

    results, files = stored_without_times("spread")
    assert (results, files) == stored_without_times("local")
    assert episode / "evidence.json" in files
    assert sorted(result["status"] for result in results) == ["failed"] * 3 + ["passed"]
    assert "4 of 4 episodes: 1 passed, and 0 grades changed" in inline_cli("rescore", "spread").stdout
    assert inline_cli("report", "spread").returncode == 0
    assert (tmp_path / "spread/report.html").exists()
    assert list(cluster.scratch.glob("portalsim-*")) == [Path(held["cwd"]).parent]


@pytest.mark.slow
def test_episodes_over_fhir_run_on_a_cluster_are_judged_and_replay(cluster, inline_cli, tmp_path):
    with serving() as server:
        judge = ["--judge", "compatible/any", "--judge-option", f"base_url={server.url}"]
        done = inline_cli("run", "replace-potassium", "--ray", cluster.address, *judge, "--out", "out")
    assert done.returncode == 0, done.stdout
    assert [(r["status"], r["prose"]) for r in lines(tmp_path / "out/results.jsonl")] == [("passed", "sound")] * 3
    assert "3 of 3 episodes agree" in inline_cli("replay", "out").stdout


UNLUCKY = """
import json, os, pathlib, subprocess, sys, time

class Unlucky:
    async def act(self, seen):
        with open(os.environ["TRIES"], "a+") as file:
            print("try", file=file)
            file.seek(0)
            tries = len(file.readlines())
        if tries <= 3:
            os._exit(7)
        if tries == 5:
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
            pathlib.Path(os.environ["TRIES"] + ".pids").write_text(json.dumps([os.getpid(), child.pid]) + "\\n")
        time.sleep(300)
"""


@pytest.mark.slow
def test_tries_are_bounded_a_frozen_agent_gets_one_and_ctrl_c_leaves_nothing(cluster, tmp_path, monkeypatch):
    (tmp_path / "unlucky.py").write_text(UNLUCKY)
    monkeypatch.setenv("TRIES", str(tmp_path / "tries"))
    flags = ["--seeds", "0-2", "--timeout", "1", "--ray", cluster.address, "--ray-env", "TRIES", "--out", "out"]
    with running(tmp_path, "run", SHORT, "--agent", "unlucky.py:Unlucky", *flags) as run:
        family = [psutil.Process(pid) for pid in wait_for_json(tmp_path / "tries.pids", run)]
        run.send_signal(signal.SIGINT)
        printed = run.communicate(timeout=60)[0]
    assert run.returncode == 130, printed
    assert "Stopped with 2 of 3 done" in printed, printed
    assert alive(family) == [], printed
    assert [(r["seed"], r["status"], r["error"]) for r in lines(tmp_path / "out/results.jsonl")] == [
        (0, "error", "its worker process died (exit code 7)"),
        (1, "error", "the agent froze its worker process"),
    ]


@pytest.mark.slow
def test_a_cap_holds_on_a_cluster_and_the_run_resumes(cluster, inline_cli, tmp_path):
    (tmp_path / "spends.py").write_text(SPENDS)
    run = ["run", SHORT, "--agent", "spends.py:Spends", "--seeds", "0-1", "--price", "input=2,output=12.5"]
    run += ["--ray", cluster.address, "--out", "out"]
    stopped = inline_cli(*run, "--max-cost", "1")
    assert stopped.returncode == 1
    assert "spent $1.00" in stopped.stdout
    assert "1 of 2 done" in stopped.stdout
    assert "spent $1.75" in inline_cli(*run).stdout
    assert [(r["seed"], r["cost"]) for r in lines(tmp_path / "out/results.jsonl")] == [(0, 0.75), (1, 0.75)]


@pytest.mark.slow
def test_a_key_reaches_the_provider_and_no_file(cluster, inline_cli, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    refusal = {"type": "error", "error": {"type": "error", "message": f"nothing here for {KEY}"}}
    with Provider(lambda request: (404, refusal)) as provider:
        flags = ["--option", f"base_url={provider.url}", "--ray", cluster.address]
        done = inline_cli("run", SHORT, "--agent", "anthropic/any", *flags)
    # The node can hide only a key that it was given.
    assert done.returncode == 2
    assert "nothing here for [hidden]" in done.stderr
    assert KEY not in done.stdout + done.stderr
    files = [file for root in (tmp_path, cluster.scratch) for file in root.rglob("*") if file.is_file()]
    assert len(files) > 10
    assert [file for file in files if KEY.encode() in file.read_bytes()] == []


@pytest.mark.slow
def test_a_node_with_no_browser_is_named(cluster, inline_cli, tmp_path):
    bare = cluster.add(PORTALSIM_BROWSER=tmp_path / "absent")
    try:
        done = inline_cli("run", SHORT, "--seeds", "0-99", "--ray", cluster.address)
    finally:
        cluster.remove_node(bare, allow_graceful=False)
    assert done.returncode == 2
    assert f"on the node {socket.gethostname()}: " in done.stderr
    assert "absent" in done.stderr


@pytest.mark.slow
def test_a_bad_address_is_named_and_no_folder_is_made(inline_cli, tmp_path, monkeypatch):
    for name, value in ON_LOOPBACK.items():
        monkeypatch.setenv(name, value)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {f"127.0.0.1:{closed.getsockname()[1]}": "no Ray cluster answers", "local": "HOST:PORT"}
        for address, cause in causes.items():
            done = inline_cli("run", SHORT, "--ray", address)
            assert (done.returncode, done.stderr.count("\n")) == (2, 1)
            assert cause in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "portalsim.runs.cluster", raising=False)
    with pytest.raises(PortalsimError, match=r"pip install .*\[ray\]"):
        __import__("portalsim.runs.cluster")


def test_a_node_with_another_portalsim_refuses():
    answer = NodeActor().start("portalsim 0.0.1 (world 0, code 0)", b"unreadable", {}, set())
    assert isinstance(answer, PortalsimError)
    assert "0.0.1" in str(answer)
    assert catalog.world_version() in str(answer)


@pytest.mark.parametrize("name", ["../x.png", "files/../../x.png", "/x.png", "..\\x.png", "c:x.png", ".."])
def test_the_parent_takes_no_path_from_a_node(tmp_path, name):
    folder = RunFolder(tmp_path / "run")
    for output in (EpisodeOutput(None, {name: b""}, {}), EpisodeOutput(None, {}, {name: b""})):
        with pytest.raises(PortalsimError, match="no part of an episode"):
            output.unpack(folder, (SHORT, 0, 0))
    assert {file.name for file in tmp_path.rglob("*")} - {".write-lock"} == {"run", "run.json"}


def test_only_what_an_agent_needs_is_sent(tmp_path, monkeypatch):
    sent = {"a.py": "import json, near", "near.py": "from kit import x", "kit/__init__.py": "", "kit/words.txt": ""}
    for name, text in (sent | {"other.py": "", ".env": "", "kit/.env": "", "json/data.txt": ""}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)
    own = Settings(f"{tmp_path / 'a.py'}:A")
    assert (set(pack(own).files), pack(own).variables, pack(own).settings.agent) == (set(sent), {}, "a.py:A")
    model = pack(Settings("openai/any"))
    assert [name for name, value in model.variables.items() if value == KEY] == ["OPENAI_API_KEY"]
    with pytest.raises(PortalsimError, match="within"):
        pack(own, paths=[__file__])
    with pytest.raises(PortalsimError, match="is set here") as caught:
        pack(own, [f"MY_KEY={KEY}"])
    assert KEY not in str(caught.value) + repr(model)


def test_a_million_jobs_take_about_a_byte_each():
    tasks, seeds = catalog.select(["all"])[:100], list(range(5000))
    tracemalloc.start()
    jobs = Jobs(tasks, seeds, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(jobs) == 1_000_000
    assert peak < 2_000_000
    assert jobs.index((tasks[-1].id, 4999, 1)) == 999_999
    assert jobs.index((tasks[0].id, 0, 2)) is None


def test_a_run_keeps_its_order_and_the_hash_that_stopped_runs_hold(tmp_path):
    tasks = catalog.select(["lumbar-mri"])
    run = Run(tasks, [5, 2], 2, Settings("noop"))
    run.open(tmp_path, None, print)
    keys = [(task.id, seed, trial) for trial in range(2) for seed in (5, 2) for task in tasks]
    plan = keys, {"agent": "noop", "screen": [1280, 800]}, {"lumbar-mri": tasks[0].scenario.digest}
    assert RunFolder(tmp_path).header["unfinished"] == sha256(repr(plan).encode()).hexdigest()[:16]
    assert [run.jobs.take().key for _ in keys] == keys
    assert run.jobs.waiting == 0
