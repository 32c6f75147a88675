"""A run folder loses nothing to other writers, to a damaged file or to an edited agent."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from unittest.mock import create_autospec

import pytest
from click.testing import CliRunner

from portalsim import PortalsimError, Result
from portalsim.cli.commands import cli as commands
from portalsim.runs import rescore
from portalsim.runs.folder import RunFolder, episode_path
from portalsim.runs.runner import Run
from portalsim.runs.settings import Settings
from portalsim.runs.spending import Spending
from portalsim.tasks import catalog

from support import Office, lines

TASK = "lumbar-mri/criteria-met"
AGENT = "import helper\nclass A:\n    def act(self, seen): return {'type': 'done'}\n"


def invoke(*arguments):
    """Run a command, and return its exit code and output."""
    done = CliRunner().invoke(commands, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False)
    return done.return_value, done.output


@pytest.fixture(scope="module")
def saved(sim, tmp_path_factory):
    root = tmp_path_factory.mktemp("saved")
    for seed in (0, 1):
        with sim.attempt(TASK, seed) as attempt:
            attempt.save(root, "noop")
    return root


@pytest.fixture
def root(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "run")


def open_run(root, agent="noop", seeds=(0, 1)):
    run = Run(catalog.select([TASK]), list(seeds), 1, Settings(str(agent)))
    run.open(root or run.default_folder(Path("runs")), None, lambda result: None)
    return run


def test_an_episode_saved_during_a_rescore_remains(sim, root, monkeypatch):
    RunFolder(root).amend({1: {"score": 0.5, "mine": "kept"}})

    def save_and_rescore(folder, result, real=rescore.rescore):
        if result.agent == "noop":
            with sim.attempt(TASK, result.seed) as attempt:
                attempt.save(root, "late")
        return real(folder, result)

    monkeypatch.setattr("portalsim.cli.rescore.rescore_episode", save_and_rescore)
    assert "1 grades changed" in invoke("rescore", root)[1]
    stored = lines(root / "results.jsonl")
    assert [(each["agent"], each["score"]) for each in stored] == [("noop", 0)] * 2 + [("late", 0)] * 2
    assert stored[0]["mine"] == "kept"


def test_writers_that_race_with_rewrites_lose_no_line_and_no_note(tmp_path):
    def write(number):
        folder = RunFolder(tmp_path / "new")
        for _ in range(10):
            trial, path = folder.claim_trial(TASK, 0)
            folder.append(Result(TASK, 0, "failed", trial=trial, path=path))
            folder.amend({1: {"steps": number}})
        folder.update_header(**{f"writer-{number}": True})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    folder = RunFolder(tmp_path / "new")
    assert sorted(each.trial for each in folder.results()) == list(range(60))
    assert sum(name.startswith("writer-") for name in folder.header) == 6


def test_a_save_waits_for_another_process_that_is_writing(root):
    hold = "import filelock, sys\nwith filelock.FileLock(sys.argv[1]): print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, root / ".write-lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        saving = threading.Thread(target=RunFolder(root).append, args=[Result(TASK, 9, "failed")])
        saving.start()
        saving.join(0.1)
        assert len(lines(root / "results.jsonl")) == 2
    saving.join()
    assert len(lines(root / "results.jsonl")) == 3


def test_a_save_takes_no_trial_that_a_run_in_progress_will_clear(sim, tmp_path):
    open_run(tmp_path)
    with sim.attempt(TASK, 1) as planned, sim.attempt(TASK, 2) as other:
        assert (planned.save(tmp_path).trial, other.save(tmp_path).trial) == (1, 0)


@pytest.mark.parametrize(
    "as_saved", [bytes.rstrip, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n").rstrip()], ids=["lf", "bom"]
)
def test_a_whole_last_line_with_no_newline_counts_and_outlives_the_next_save(root, as_saved):
    (root / "results.jsonl").write_bytes(as_saved((root / "results.jsonl").read_bytes()))
    folder = RunFolder(root)
    assert len(folder.results()) == 2
    folder.append(Result(TASK, 2, "failed"))
    assert [each.seed for each in folder.results()] == [0, 1, 2]
    assert not folder.damage


def test_a_line_that_was_cut_short_is_named_and_kept_beside_the_results(root):
    whole = (root / "results.jsonl").read_bytes()
    (root / "results.jsonl").write_bytes(whole + b'{"task": "a/')
    folder = RunFolder(root)
    assert len(folder.results()) == 2
    assert "results.jsonl:3: the last line is cut short" in folder.damage.pop()
    folder.append(Result(TASK, 2, "failed"))
    assert len(lines(root / "results.jsonl")) == 3
    assert (root / "results.cut").read_bytes() == b'{"task": "a/\n'


@pytest.mark.parametrize("damage", [b"\0\0\0", b"[]", b'{"task": "a/b", "seed": [], "status": "passed"}'])
def test_a_damaged_line_costs_its_own_episode_whose_files_are_kept(root, damage, caplog):
    _, second = (root / "results.jsonl").read_bytes().splitlines(keepends=True)
    (root / "results.jsonl").write_bytes(damage + b"\n" + second.replace(b'"score": 0.0', b'"score": 0.5'))
    code, printed = invoke("rescore", root)
    assert code == 1
    assert "Rescored 1 of 1" in printed
    assert "results.jsonl:1: this line is not a result" in caplog.text
    assert (root / "results.jsonl").read_bytes() == damage + b"\n" + second
    run = open_run(root)
    assert (run.jobs.waiting, run.jobs.take().seed) == (1, 0)
    assert (root / "set-aside" / f"{episode_path((TASK, 0, 0))}.1" / "evidence.json").exists()


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"format": 1, "settings": 5}'])
def test_a_damaged_header_costs_only_resuming(sim, root, damage, caplog, tmp_path):
    (root / "run.json").write_bytes(damage)
    with sim.attempt(TASK, 2) as attempt:
        attempt.save(root)
    RunFolder(root).update_header(portal_port=1)
    assert "Rescored 3 of 3" in invoke("rescore", root)[1]
    assert "run.json is damaged" in caplog.text
    assert "run.json is damaged" in invoke("report", root, "--out", tmp_path / "report")[1]
    with pytest.raises(PortalsimError, match="cannot be resumed"):
        open_run(root)
    assert (root / "run.json").read_bytes() == damage


@pytest.mark.parametrize("size", [0, 1000])
def test_a_damaged_background_is_named_and_stored_again(sim, root, size, caplog):
    (path,) = root.glob("backgrounds/*")
    whole = path.read_bytes()
    path.write_bytes(whole[:size])
    assert "Rescored 2 of 2" in invoke("rescore", root)[1]
    assert f"{path.name} is damaged" in caplog.text
    with sim.attempt(TASK, 2) as attempt:
        attempt.save(root)
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("spent", "total"),
    [(b'{"cost": 4}\n{"cost": 1}', 5), (b'{"cost": 4}\n{"cost": NaN}\n', 4), (b'oops\n{"cost": 1}\n', 3), (b"", 3)],
)
def test_damaged_spending_counts_at_least_what_the_results_cost(root, spent, total):
    RunFolder(root).amend({1: {"cost": 2.5, "judge_cost": 0.5}})
    (root / "spend.jsonl").write_bytes(spent)
    Spending(RunFolder(root), None).add(1)
    assert Spending(RunFolder(root), None).total == total + 1


def test_resuming_reads_the_results_once_and_counts_their_cost(root, monkeypatch):
    RunFolder(root).amend({1: {"cost": 2.5, "judge_cost": 0.5}})
    reader = create_autospec(RunFolder.numbered_results, side_effect=RunFolder.numbered_results)
    monkeypatch.setattr(RunFolder, "numbered_results", reader)
    assert (open_run(root).spending.total, reader.call_count) == (3, 1)


def test_a_save_does_not_unzip_the_background_again(sim, root, monkeypatch):
    with sim.attempt(TASK, 2) as first, sim.attempt(TASK, 3) as second:
        first.save(root)
        monkeypatch.delattr("gzip.decompress")
        second.save(root)
    assert len(lines(root / "results.jsonl")) == 4
    assert len(list(root.glob("backgrounds/*"))) == 1


def test_a_changed_agent_is_another_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "helper", raising=False)
    agent, helper = Path("a.py"), Path("helper.py")
    agent.write_text(AGENT, "utf-8")
    helper.write_text("PROMPT = 'one'", "utf-8")
    first = open_run(None, "a.py:A")
    with closing(Office(TASK, 0).attempt) as attempt:
        first.folder.append(Result(TASK, 0, "failed", agent="a.py:A", fingerprint=attempt.finish().fingerprint))
    agent.write_text("# A comment changes nothing.\n" + AGENT, "utf-8", newline="\r\n")
    assert open_run(None, "a.py:A").jobs.waiting == 1
    for file, text in ((helper, "PROMPT = 'two'"), (agent, AGENT.replace("done", "wait"))):
        file.write_text(text, "utf-8")
        with pytest.raises(PortalsimError, match=r"the code of a.py:A has changed since it ran in runs.a-1"):
            open_run(first.folder.root, "a.py:A")
        with pytest.raises(PortalsimError, match="edited during the run"):
            first.settings.load_agent()
        assert open_run(None, "a.py:A").jobs.waiting == 2
    assert len({json.loads(path.read_bytes())["agent_code"] for path in tmp_path.glob("runs/*/run.json")}) == 3


def test_too_many_episodes_are_refused_before_any_is_listed():
    with pytest.raises(PortalsimError, match="at most 10,000,000 episodes"):
        Run(catalog.select([TASK]), [0], 10**15, Settings("noop"))


INTERRUPTS = """
import os, signal, sys
class Finder:
    def find_spec(self, name, *_):
        if name == "pydantic" and ("--multiprocessing-fork" in sys.orig_argv) == (os.environ["WHO"] == "worker"):
            os.killpg(0, signal.SIGINT)
sys.meta_path.insert(0, Finder())
"""


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C to a process group")
@pytest.mark.parametrize(
    ("who", "arguments"),
    [
        ("parent", ["run"]),
        pytest.param("worker", ["run", TASK, "--workers", "1"], marks=pytest.mark.slow),
        pytest.param("worker", ["tasks", "check", TASK, "--quick", "--workers", "1"], marks=pytest.mark.slow),
    ],
)
def test_ctrl_c_while_a_process_loads_prints_no_traceback(cli, tmp_path, who, arguments):
    (tmp_path / "sitecustomize.py").write_text(INTERRUPTS, "utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "WHO": who}
    usual = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "start_new_session": True}
    done = cli(*arguments, env=environment, **usual)
    assert (done.returncode, done.stderr.strip()) == (130, "")
