"""Harbor exports, checked by Harbor itself and run as local processes. `.ci/hubs` runs this where Harbor is installed.

`SIDECAR_PYTHON` is a Python that has only what an export's folder `image` installs.
"""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import psutil
import pytest
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition
from mcp import Client
from playwright.sync_api import sync_playwright

from support import lines
from support.exported import LocalTrial, kill_browsers, own_scenario, task_folders, wait_until

BIN = Path(sys.executable).parent
WRITTEN, BACKLOG = "dme-cgm-order/unsigned", "backlog/level-1"
KINDS = [WRITTEN, "generated-prior-auth/level-1", "consult-gout", "my-wound/long-enough", BACKLOG]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """Each kind of task, exported for each kind of agent."""
    folder = tmp_path_factory.mktemp("exports")
    patterns = [f"{own_scenario(folder)}/long-enough" if kind.startswith("my-") else kind for kind in KINDS]
    flags = {
        "portalsim": patterns,
        "external": [*patterns, "--browser", "external", "--image", "registry.example/portalsim:1"],
        "conditions": [WRITTEN, "--observe", "tree", "--prompt", "guide", "--look", "drawn", "--reward", "pass"],
    }
    for name, arguments in flags.items():
        run(BIN / "portalsim", "export-tasks", *arguments, "--seeds", "3", "--format", "harbor", "--out", folder / name)
    return {name: task_folders(folder / name) for name in flags}


@pytest.fixture
def start(exports, tmp_path):
    """Starts the sidecar of an exported task, and yields its trial and its process."""

    @contextmanager
    def started(export, kind):
        folder = next(folder for (task, _), folder in exports[export].items() if task.startswith(kind))
        trial = LocalTrial(folder, tmp_path)
        with psutil.Popen([os.environ["SIDECAR_PYTHON"], *trial.sidecar_command()[1:]], cwd=tmp_path) as process:
            try:
                wait_until(lambda: process.poll() is not None or trial.is_healthy())
                assert process.poll() is None
                yield trial, process
            finally:
                if process.poll() is None:
                    process.terminate()

    return started


def every_folder(exports):
    return [folder for export in exports.values() for folder in export.values()]


def test_harbor_lints_every_task_and_would_catch_a_fault(exports, tmp_path):
    assert run(BIN / "harbor", "lint", *every_folder(exports)) == ""
    run("cp", "-r", every_folder(exports)[0], tmp_path / "task")
    config = tmp_path / "task/task.toml"
    config.write_text(config.read_text("utf-8").replace('"separate"', '"shared"'), "utf-8")
    assert subprocess.run([BIN / "harbor", "lint", config.parent], capture_output=True).returncode == 1


def test_harbor_loads_the_tasks_and_gives_each_a_verifier_of_its_own(exports):
    for export in exports.values():
        out = next(iter(export.values())).parent
        assert {path for path in out.iterdir() if Task.is_valid_dir(path)} == set(export.values())
    for folder in every_folder(exports):
        task = Task(folder)
        verifier = resolve_verifier_environment_definition(task.config, task.paths)
        assert (verifier.directory, verifier.bundled_tests) == (task.paths.tests_dir, True)
        assert [each.service for each in (*task.config.artifacts, *task.config.verifier.collect)] == ["portalsim"] * 2


@pytest.mark.parametrize("export", ["portalsim", "external"])
def test_compose_reads_a_task_with_harbors_own_file_and_shares_nothing_with_the_agent(exports, export):
    folder = exports[export][WRITTEN, 3] / "environment"
    base = files("harbor.environments.docker") / "docker-compose-build.yaml"
    command = ["docker", "compose", "--project-directory", folder, "-f", base, "-f", folder / "docker-compose.yaml"]
    config = run(*command, "config", "--format", "json", env=os.environ | {"CONTEXT_DIR": str(folder)})
    main, sidecar = (json.loads(config)["services"][name] for name in ("main", "portalsim"))
    assert not {"volumes", "volumes_from", "pid", "ipc", "network_mode", "ports"} & main.keys()
    assert "ports" not in sidecar
    assert main["networks"].keys() == sidecar["networks"].keys()
    assert (Path(sidecar["volumes"][0]["source"]) / "settings.json").is_file()
    assert export == "external" or (Path(sidecar["build"]["context"]) / "Dockerfile").is_file()


@pytest.mark.parametrize(
    ("export", "kind"),
    [*((export, kind) for export in ("portalsim", "external") for kind in KINDS), ("conditions", WRITTEN)],
)
def test_the_solution_earns_1(start, export, kind):
    with start(export, kind) as (trial, _):
        trial.solve()
        trial.collect()
    assert trial.verify()[0] == 1
    assert " 0 grades changed" in run(BIN / "portalsim", "rescore", trial.data / "run")


@pytest.mark.parametrize(("export", "kind"), [("portalsim", WRITTEN), ("portalsim", BACKLOG), ("external", WRITTEN)])
def test_an_idle_agent_earns_0(start, export, kind):
    with start(export, kind) as (trial, _):
        trial.collect()
    assert trial.verify()[0] == 0


def test_an_mcp_client_sees_the_screen_and_is_graded_where_it_stops(start):
    async def work(address):
        async with Client(f"{address}/mcp") as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["use_computer", "observe", "finish_episode"]
            first = await client.call_tool("observe")
            moved = await client.call_tool("use_computer", {"type": "navigate", "url": "fax"})
            assert first.content[1].data != moved.content[1].data

    with start("portalsim", WRITTEN) as (trial, _):
        asyncio.run(work(trial.address))
        trial.collect()
    assert trial.verify()[0] == 0
    [result] = lines(trial.data / "run/results.jsonl")
    assert (result["status"], result["steps"], result["privileged"]) == ("failed", 1, False)


def test_a_browser_that_dies_gives_an_error_and_no_reward(start):
    async def step(address):
        async with Client(f"{address}/mcp") as client:
            assert (await client.call_tool("use_computer", {"type": "navigate", "url": "fax"})).is_error

    with start("portalsim", WRITTEN) as (trial, process):
        kill_browsers(process)
        asyncio.run(step(trial.address))
        trial.collect()
    reward, printed = trial.verify()
    assert (reward, "ended in an error" in printed) == (None, True)


def test_a_sidecar_that_dies_gives_no_reward(start):
    with start("portalsim", "consult-gout") as (trial, process):
        process.kill()
    assert trial.verify()[0] is None


def test_an_agents_own_browser_reaches_the_desktop_by_the_sidecars_name(start):
    path = run(sys.executable, "-P", "-m", "portalsim.agent_driver.browser").strip() or None
    with start("external", BACKLOG) as (trial, _), sync_playwright() as playwright:
        rule = f"--host-resolver-rules=MAP portalsim:8000 {trial.address.removeprefix('http://')}, MAP * ~NOTFOUND"
        browser = playwright.chromium.launch(executable_path=path, args=[rule, "--no-proxy-server"])
        page, errors = browser.new_page(viewport={"width": 1024, "height": 800}), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto("http://portalsim:8000/")
        page.frame_locator("iframe[name=ehr]").get_by_role("link", name="Referrals").first.click()
        page.get_by_role("button", name="End day").first.wait_for()
        assert page.evaluate("fetch('/solution', {method: 'POST'}).then(reply => reply.status)") == 404
        assert errors == []
        browser.close()
        trial.collect()
    assert trial.verify()[0] == 0
