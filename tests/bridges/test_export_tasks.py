"""`portalsim export-tasks`, with neither Harbor nor OpenEnv. `.ci/hubs` runs what needs them."""

import asyncio
import json
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import HTTPError

import pytest

from portalsim import PortalsimError
from portalsim.bridges.harbor import sidecar
from portalsim.bridges.harbor.solve import post
from portalsim.bridges.harbor.trial import TrialSettings
from portalsim.bridges.task_export import files, harbor
from portalsim.cli.commands import cli
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED

from support import ROOT, lines
from support.exported import LocalTrial, own_scenario, task_folders, wait_until

needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="runs the task's shell scripts")
CLINICAL = "replace-potassium/low"


def export(out, *arguments):
    """Export for Harbor, without the image's copy of the source, and return the tasks' folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(harbor, "write_project", lambda folder, extra: None)
        cli.main(["export-tasks", *map(str, arguments), "--format", "harbor", "--out", out], standalone_mode=False)
    return task_folders(out)


def settings_of(folder):
    return TrialSettings.model_validate_json((folder / "environment/sidecar/settings.json").read_bytes())


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return export(tmp_path_factory.mktemp("harbor"), "lumbar-mri", CLINICAL, "--prompt", "guide")


@contextmanager
def serving(trial):
    """Run a trial's sidecar in this process."""

    async def run():
        task = asyncio.create_task(sidecar.serve(trial.data.with_name("task"), trial.data, "127.0.0.1", 0))
        while not stop and not task.done():
            await asyncio.sleep(0.02)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    stop = False
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(asyncio.run, run())
        try:
            wait_until(lambda: running.done() or (trial.data / "ready").exists())
            yield
        finally:
            stop = True
            running.result()


def rpc(trial, method, **params):
    return post(f"{trial.address}/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})["result"]


def test_nothing_that_an_agent_sees_tells_twins_apart(exported, tmp_path):
    twins = [folder for (task, _), folder in exported.items() if task.startswith("lumbar-mri/")]
    scenario = catalog.pick("lumbar-mri", 0).scenario
    assert len(twins) == len(scenario.variants) > 1
    seen = set()
    for folder in twins:
        config = tomllib.loads((folder / "task.toml").read_text("utf-8"))
        shared = ("instruction.md", "environment/Dockerfile", "environment/docker-compose.yaml")
        texts = [(folder / name).read_text("utf-8") for name in shared]
        seen.add("\n".join([*texts, folder.name[:-12], json.dumps([config["agent"], config["environment"]])]))
        assert "COPY" not in texts[1]
    [text] = seen
    assert "Task: Work referral" in text
    assert [word for word in (scenario.id, scenario.title, *scenario.variants) if word in text] == []
    [again] = export(tmp_path, "lumbar-mri/criteria-met").values()  # So no name can be worked out from a variant.
    assert again.name not in {folder.name for folder in twins}


def test_the_solutions_key_is_only_in_the_solution(exported):
    keys = {folder: (folder / "solution/key").read_bytes().strip() for folder in exported.values()}
    assert len(set(keys.values())) == len(keys)
    for folder, key in keys.items():
        holders = [path for path in folder.parent.rglob("*") if path.is_file() and key in path.read_bytes()]
        assert holders == [folder / "solution/key"]


@needs_sh
def test_the_solution_earns_1_and_is_marked_privileged(exported, tmp_path):
    trial = LocalTrial(exported[CLINICAL, 0], tmp_path)
    with serving(trial):
        trial.solve()
        trial.collect()
    assert trial.verify()[0] == 1
    assert [(line["privileged"], line["ended"]) for line in lines(trial.data / "run/results.jsonl")] == [(True, "done")]


@needs_sh
def test_an_agent_gets_one_attempt_and_no_grade(exported, tmp_path):
    trial = LocalTrial(exported[CLINICAL, 0], tmp_path)
    with serving(trial):
        tools = {tool["name"] for tool in rpc(trial, "tools/list")["tools"]}
        assert tools >= {"observe", "search", "finish_episode"}
        assert not tools & {"start_episode", "list_scenarios", "use_computer"}
        for key in ("", settings_of(trial.task).solution_key_hash):
            with pytest.raises(HTTPError, match="404"):
                post(f"{trial.address}/solution", {}, Authorization=f"Bearer {key}")
        first = rpc(trial, "tools/call", name="observe")["content"][0]["text"]
        assert first.partition("Task: ")[2][:60] in (trial.task / "instruction.md").read_text("utf-8")
        ending = rpc(trial, "tools/call", name="finish_episode")
        assert ending["content"][0]["text"] == 'The episode is over.\n{"ended": "done"}'
        assert ending["structuredContent"] == {"ended": "done"}
        for name in ("observe", "start_episode", "finish_episode"):
            assert rpc(trial, "tools/call", name=name)["isError"]
        trial.collect()
    (trial.data / "ready").unlink()
    with pytest.raises(PortalsimError, match="has had its one attempt"), serving(trial):
        pass
    assert trial.verify()[0] == 0
    assert [line["privileged"] for line in lines(trial.data / "run/results.jsonl")] == [False]


@needs_sh
def test_an_idle_agent_earns_0_and_a_missing_or_errored_result_earns_nothing(exported, tmp_path):
    trial = LocalTrial(exported[CLINICAL, 0], tmp_path)
    with serving(trial):
        assert trial.verify()[0] is None
        trial.collect()
    assert trial.verify()[0] == 0
    results = trial.data / "run/results.jsonl"
    [result] = lines(results)
    for stored, reward, words in [
        ([result | {"score": 0.4}], 0.4, "failed"),
        ([result | {"status": "error", "error": "the browser broke"}], None, "the browser broke"),
        ([result | {"seed": 1}], None, "seed is 1"),
        ([result, result], None, "2 results"),
    ]:
        results.write_text("".join(json.dumps(line) + "\n" for line in stored), "utf-8")
        earned, printed = trial.verify()
        assert (earned, words in printed) == (reward, True)


def test_a_sidecar_refuses_another_version_of_its_task(exported):
    settings = settings_of(exported[CLINICAL, 0]).model_copy(update={"fingerprint": "a-b-c"})
    with pytest.raises(PortalsimError, match="exported as version a-b-c"):
        settings.load_task(Path())


def test_a_split_keeps_its_scenarios_and_seeds_and_the_flags_reach_the_task(tmp_path):
    flags = ["--split", "test", "--seeds", "2", "--max-steps", "7", "--look", "drawn", "--screen", "1024x768"]
    flags += ["--image", "registry.example/portalsim:1", "--reward", "pass"]
    variant = catalog.pick("echo-member-id", 0).id
    [(instance, folder)] = export(tmp_path, "lumbar-mri", variant, *flags).items()
    settings = settings_of(folder)
    assert instance == (settings.task, settings.seed) == (variant, FIRST_TEST_SEED + 2)
    assert (settings.conditions.look, settings.conditions.max_steps, settings.screen) == ("drawn", 7, (1024, 768))
    assert "You have 7 actions" in (folder / "instruction.md").read_text("utf-8")
    service = LocalTrial(folder, tmp_path / "trial").service
    assert (service["image"], "build" in service) == ("registry.example/portalsim:1", False)
    assert json.loads((folder / "tests/expected.json").read_bytes())["reward"] == "pass"


def test_an_own_scenario_travels_with_its_documents(tmp_path):
    path = own_scenario(tmp_path / "mine")
    [folder] = export(tmp_path / "out", f"{path}/too-short").values()
    text = path.read_text("utf-8").replace("scans/wound.png", "../mine/scans/wound.png")
    path.write_text(text, "utf-8")
    with pytest.raises(PortalsimError, match="would not be found in a copy"):
        export(tmp_path / "second", f"{path}/too-short")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["mine", "out"]
    (tmp_path / "mine").rename(tmp_path / "gone")
    task = settings_of(folder).load_task(folder / "environment/sidecar")
    assert (task.id, list(task.spec().files)) == ("my-wound/too-short", ["scans/wound.png"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--format harbor --out kept", "already holds files"),
        ("--format openenv --out kept/notes.txt", "already holds files"),
        ("--format harbor --out new --reward milestones", "only for OpenEnv"),
        ("--format harbor --out new --image ${HOME}", "not an image's name"),
        ("--format harbor --out new --browser external --max-steps 5", "--max-steps does not apply"),
        ("--format harbor --out new --observe fhir", "does not grant the FHIR API"),
        ("--format harbor --out new --seeds 0-99999", "at most 100,000"),
        ("--format harbor --out new --split train --seeds 1000000000", "belong to the test split"),
        ("--format openenv --out new --seeds 3", "--seeds does not apply"),
    ],
)
def test_bad_flags_are_refused_and_nothing_is_written(inline_cli, tmp_path, flags, cause):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/notes.txt").write_text("mine", "utf-8")
    done = inline_cli("export-tasks", "lumbar-mri", *flags.split())
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["kept", "notes.txt"]
    assert (tmp_path / "kept/notes.txt").read_text("utf-8") == "mine"


def test_an_openenv_package_holds_its_settings_and_all_of_portalsim(inline_cli, tmp_path):
    done = inline_cli("export-tasks", "lumbar-mri", "--format", "openenv", "--split", "train", "--out", "env")
    assert done.returncode == 0, done.stderr
    settings = json.loads((tmp_path / "env/server/settings.json").read_bytes())
    assert (settings["tasks"], settings["split"]) == ([task.id for task in catalog.select(["lumbar-mri"])], "train")
    ours, theirs = (tomllib.loads((each / "pyproject.toml").read_text("utf-8")) for each in (ROOT, tmp_path / "env"))
    assert ours["tool"]["setuptools"]["packages"] == ["portalsim", *(f"portalsim.{room}" for room in files.ROOMS)]
    for extra, requirement in files.EXTRA_REQUIREMENTS.items():
        assert ours["project"]["optional-dependencies"][extra] == [requirement]
    assert {"flask>=3.1", "openenv>=0.10"} <= set(theirs["project"]["dependencies"])
    for path in ("simulator.py", "world/store.py", "agent_driver/guide.txt", "web/templates"):
        assert (tmp_path / "env/src/portalsim" / path).exists()
    assert not [path for path in (tmp_path / "env").rglob("*") if path.is_symlink() or path.suffix == ".pyc"]
