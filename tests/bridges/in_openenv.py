"""The OpenEnv bridge, through OpenEnv's own commands and clients. `.ci/hubs` runs this.

It runs in an environment that has only the package at `OPENENV_PACKAGE`, which serves `smoke` and a clinical task.
"""

import asyncio
import base64
import json
import os
import re
import runpy
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
import pytest
from openenv.cli._cli_utils import validate_env_structure
from openenv.core import GenericEnvClient
from openenv.validation.runtime.collector import collect_runtime_evidence
from openenv.validation.runtime.contracts import RuntimePlan
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import portalsim
from portalsim.bridges.openenv import PortalAction, PortalClient
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED

from support import ROOT, lines
from support.exported import kill_browsers, own_scenario, wait_until

BIN, PACKAGE = Path(sys.executable).parent, Path(os.environ["OPENENV_PACKAGE"])
RECORDED = runpy.run_path(str(ROOT / "examples/recorded.py"))
TASK, SEED = RECORDED["TASK"], RECORDED["SEED"]
DONE = PortalAction(actions={"type": "done"})


class Running(NamedTuple):
    url: str
    process: psutil.Popen

    def client(self):
        return PortalClient(base_url=self.url).sync()


@contextmanager
def running(folder, *command, **environment):
    """Start a server that takes any free port, and yield it once it has said which."""
    log = folder / "server.log"
    with log.open("w") as output:
        process = psutil.Popen(command, cwd=folder, stdout=output, stderr=output, env=os.environ | environment)
    try:
        wait_until(lambda: process.poll() is not None or "running on" in log.read_text("utf-8"))
        found = re.search(r"running on (http://127\.0\.0\.1:\d+)", log.read_text("utf-8"))
        assert found, log.read_text("utf-8")
        yield Running(found[1], process)
    finally:
        process.terminate()
        process.wait(60)


def own_server(folder, *tasks, **arguments):
    script = f"from portalsim.bridges.openenv import *; serve(create_app({list(tasks)}, **{arguments}), port=0)"
    return running(folder, sys.executable, "-c", script)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("server"), BIN / "server", "--port", "0") as started:
        yield started


@pytest.fixture(scope="module")
def solution():
    return RECORDED["reference_actions"]()


def test_the_package_passes_static_validation_and_has_what_push_asks_for():
    subprocess.run([BIN / "openenv", "validate", PACKAGE, "--level", "static", "--skip-build"], check=True)
    validate_env_structure(PACKAGE)


def test_the_running_server_passes_validation_and_plays_the_packages_probe(server):
    subprocess.run([BIN / "openenv", "validate", "--url", server.url], check=True)
    plan = RuntimePlan.model_validate_json((PACKAGE / "validation/runtime.json").read_bytes())
    evidence = collect_runtime_evidence(server.url, plan, episode_timeout_s=120)
    assert evidence.failure_reason is None
    states = [json.loads(each.response_json)["data"] for each in evidence.exchanges if each.operation == "state"]
    assert states == [{"episode_id": "probe", "step_count": count} for count in range(3)]


def test_the_example_passes_an_episode(server):
    printed = subprocess.check_output([sys.executable, ROOT / "examples/with_openenv.py", server.url], text=True)
    assert printed.splitlines()[-1] == "passed 1.0"


def test_two_sessions_at_once_are_each_paid_once_for_their_own_work(server, solution):
    async def play(task, barrier):
        async with GenericEnvClient(base_url=server.url) as env:
            steps = [await env.reset(task=task, seed=SEED)]
            await barrier.wait()
            for action in solution:
                steps.append(await env.step({"actions": action}))
            return steps

    async def both():
        barrier = asyncio.Barrier(2)
        twin = next(task.id for task in catalog.select([TASK.partition("/")[0]]) if task.id != TASK)
        return await asyncio.gather(play(TASK, barrier), play(twin, barrier))

    right, wrong = asyncio.run(both())
    assert [step.reward for step in right] == [None, *[0] * (len(solution) - 1), 1]
    assert [step.done for step in right] == [False] * len(solution) + [True]
    assert [steps[-1].observation["result"]["status"] for steps in (right, wrong)] == ["passed", "failed"]
    assert sum(step.reward for step in wrong[1:]) == wrong[-1].observation["result"]["score"] < 1


def test_nothing_before_the_end_gives_away_the_variant_or_the_checks(server):
    with server.client() as env:
        steps = [env.reset(task="lumbar-mri", seed=987654, chat={}), env.step(PortalAction(actions={"type": "jump"}))]
        before = "".join(step.observation.model_dump_json() for step in steps) + env.state().model_dump_json()
        last = env.step(DONE)
        with pytest.raises(RuntimeError, match="no episode is open"):
            env.step(DONE)
    assert base64.b64decode(steps[0].observation.screenshot).startswith(b"\x89PNG")
    assert (steps[1].observation.step, bool(steps[1].observation.error)) == (1, True)
    task, result = catalog.pick("lumbar-mri", 987654), last.observation.result
    assert (last.done, last.reward, result["status"], result["task"]) == (True, 0, "failed", task.id)
    secrets = ["987654", task.scenario.id, *task.scenario.variants, *(check["name"] for check in result["checks"])]
    assert [secret for secret in secrets if secret in before] == []


def test_a_models_raw_replies_pass_an_episode_with_the_messages_of_the_public_chat(server, solution):
    chat = portalsim.Chat(convention="qwen", images=1)
    with portalsim.Simulator() as sim, sim.episode(TASK, SEED) as local, server.client() as env:
        step = env.reset(task=TASK, seed=SEED, chat={"convention": "qwen", "images": 1})
        chat.show(local.observe())
        steps = 0  # Qwen's convention takes two actions to replace a field's text.
        for action in [None, *solution]:
            assert step.observation.messages == chat.messages()
            reply = chat.write(action) if action else "I do not know what to do."
            turn = chat.read(reply)
            steps += len(turn.actions)
            chat.show(local.step(turn))
            step = env.step(PortalAction(reply=reply))
    assert (step.done, step.reward, step.observation.step) == (True, 1, steps)


def test_a_batch_finishes_an_episode_that_starts_near_its_end(server, solution):
    with server.client() as env:
        env.reset(task=TASK, seed=SEED, after=-3)
        last = env.step(PortalAction(actions=solution[-3:]))
    assert (last.done, last.reward, last.observation.result["privileged"]) == (True, 1, True)


def test_a_clinical_task_has_tools_and_no_screen(server):
    with server.client() as env:
        first = env.reset(task="replace-potassium", chat={}).observation
        reply = '<tool_call>{"name": "search", "arguments": {"type": "Task"}}</tool_call>'
        assert env.step(PortalAction(reply=reply)).observation.output.startswith("200 OK")
    assert (first.screenshot, "search" in json.dumps(first.tools)) == (None, True)


def test_bad_input_is_named_and_leaves_the_episode_open(server, tmp_path):
    with server.client() as env:
        env.reset(task="replace-potassium")
        for options, cause in [
            ({"task": "hip-replacement"}, "unknown task on this server"),
            ({"task": str(own_scenario(tmp_path))}, "unknown task on this server"),
            ({"seed": FIRST_TEST_SEED}, "belong to the test split"),
            ({"seed": -1}, "a seed is"),
            ({"split": "test"}, "unknown option"),
            ({"after": "x"}, "whole number"),
            ({"chat": {"convention": "none"}}, "unknown convention"),
            ({"chat": True}, "mapping of options"),
        ]:
            with pytest.raises(RuntimeError, match=cause):
                env.reset(**options)
        for action, cause in [(PortalAction(), "either"), (PortalAction(reply="Done."), "reset with chat")]:
            with pytest.raises(RuntimeError, match=cause):
                env.step(action)
        assert env.step(DONE).observation.step == 1
    stateless = httpx.post(f"{server.url}/step", json={"action": {"actions": {"type": "done"}}})
    assert (stateless.status_code, "/ws" in stateless.text) == (400, True)


def test_another_sites_page_is_refused(server):
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws{server.url[4:]}/ws", origin="http://other.example", proxy=None)
    assert httpx.get(f"{server.url}/health", headers={"Host": "other.example"}).status_code == 400
    assert httpx.get(f"{server.url}/health", headers={"Origin": server.url}).status_code == 200


def test_milestones_sum_to_the_score_and_an_outage_pays_nothing(tmp_path, solution):
    with own_server(tmp_path, TASK, reward="milestones", out="run", max_sessions=1) as server, server.client() as env:
        env.reset(seed=SEED)
        rewards = [env.step(PortalAction(actions=action)).reward for action in solution]
        assert (sum(rewards), any(rewards[:-1])) == (pytest.approx(1), True)
        with pytest.raises(RuntimeError, match="CAPACITY_REACHED"), server.client() as second:
            second.reset()
        env.reset(seed=1)
        env.step(PortalAction(actions={"type": "wait"}))
        env.reset(seed=2)
        kill_browsers(server.process)
        with pytest.raises(RuntimeError, match="no grade, so no reward"):
            env.step(PortalAction(actions={"type": "navigate", "url": "fax"}))
        assert env.reset(seed=3).observation.screenshot
    saved = [(line["seed"], line["status"]) for line in lines(tmp_path / "run/results.jsonl")]
    assert saved == [(SEED, "passed"), (1, "failed"), (2, "error")]


def test_an_exported_test_split_serves_a_backlog_and_an_own_scenario_on_its_own_seeds(tmp_path):
    flags = ["--format", "openenv", "--split", "test", "--reward", "pass", "--out", tmp_path / "package"]
    patterns = ["lumbar-mri", "backlog/level-1", own_scenario(tmp_path / "mine")]
    subprocess.run([BIN / "portalsim", "export-tasks", *patterns, *flags], check=True)
    (tmp_path / "mine").rename(tmp_path / "gone")
    command = [sys.executable, tmp_path / "package/server/app.py", "--port", "0"]
    with running(tmp_path, *command, ENABLE_WEB_INTERFACE="true") as server, server.client() as env:
        assert httpx.get(f"{server.url}/web/").status_code == 200  # As `openenv push` turns it on.
        with pytest.raises(RuntimeError, match="unknown task"):
            env.reset(task="lumbar-mri")
        env.reset(task="my-wound", seed=4)
        assert env.step(DONE).observation.result["seed"] == FIRST_TEST_SEED + 4
        days = env.reset(task="backlog/level-1", chat={}).observation.days
        steps = [env.step(DONE) for _ in range(days)]
    assert [(step.done, step.reward) for step in steps] == [(False, 0)] * (days - 1) + [(True, 0)]
    assert steps[0].observation.day == 2
    assert steps[-1].observation.result["seed"] >= FIRST_TEST_SEED
