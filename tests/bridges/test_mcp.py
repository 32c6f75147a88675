"""`portalsim mcp`, through the SDK's own client."""

import asyncio
import base64
import contextlib
import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from portalsim import PortalsimError
from portalsim.agent_driver.actions import KINDS
from portalsim.agent_driver.conditions import Conditions
from portalsim.bridges import computer
from portalsim.bridges.client_session import ClientSession
from portalsim.cli.commands import cli
from portalsim.tasks import catalog

from support import lines
from support.mcp_client import COMMAND, as_client, text


def test_the_schema_offers_every_action_and_field():
    offered = computer.schema("both", has_days=True)["properties"]
    assert offered["type"]["enum"] == list(KINDS)
    assert set(offered) - {"type"} == {name for kind in KINDS.values() for name in kind.model_fields} - {"status"}
    assert "element" not in json.dumps(computer.schema("screenshot")) + computer.description((800, 600), "screenshot")
    assert "Action:" not in computer.description((800, 600), "both")


@pytest.mark.slow
def test_a_client_learns_no_answer_before_it_finishes_and_a_repeat_is_a_further_trial(tmp_path):
    start = {"scenario": "lumbar-mri", "seed": 3}

    async def talk(client):
        received = [client.instructions, (await client.list_tools()).model_dump_json()]

        async def call(name, given=None, refused=None):
            answer = await client.call_tool(name, given)
            assert answer.is_error == bool(refused)
            assert (refused or "") in text(answer)
            received.extend([text(answer), json.dumps(answer.structured_content)])
            return answer

        listed = text(await call("list_scenarios")).splitlines()
        assert len(listed) == len(catalog.scenarios()) + len(catalog.generated_tasks())
        await call("observe", refused="no episode is open")
        await call("start_episode", refused="needs 'scenario'")
        await call("start_episode", {"scenario": "lumbar-mri/criteria-met"}, "unknown scenario")
        await call("start_episode", {"scenario": "lumbar-mri-criteria"}, "unknown scenario")
        await call("start_episode", {**start, "seed": -1}, "a seed is")
        await call("start_episode", {**start, "variant": "x"}, "unknown argument")
        first = await call("start_episode", start)
        assert "Task: Work referral" in text(first)
        assert base64.b64decode(first.content[1].data).startswith(b"\x89PNG")
        await call("start_episode", start, "finish it first")
        await call("use_computer", {"type": "click", "x": 5000, "y": 1}, "off the screen")
        moved = await call("use_computer", {"type": "navigate", "url": "fax"})
        assert first.content[1].data != moved.content[1].data == (await call("observe")).content[1].data
        before = "\n".join(received)
        grade = (await call("finish_episode", {"message": "I looked."})).structured_content
        await call("start_episode", start)
        return before, grade, (await call("use_computer", {"type": "done"})).structured_content

    before, grade, again = as_client(talk, tmp_path, "--feedback", "checks")
    variants = catalog.scenarios()["lumbar-mri"].variants
    titles = [each.title for each in catalog.scenarios().values()]
    secrets = [*variants, *titles, *(check["name"] for check in grade["checks"])]
    assert grade["checks"]
    assert [secret for secret in secrets if secret in before] == []
    assert [task.id for task in catalog.built_in_tasks() if task.id in before] == []
    assert (grade["status"], grade["steps"], grade["trial"], again["trial"]) == ("failed", 3, 0, 1)
    assert (grade["privileged"], again["privileged"]) == (False, True)
    saved = [(line["task"], line["trial"], line["message"]) for line in lines(tmp_path / "results.jsonl")]
    assert saved == [(grade["task"], 0, "I looked."), (grade["task"], 1, "")]


def start_server(folder, *arguments, answered=(1, 2)):
    """Start a server and ask it for an episode, in raw JSON-RPC so that the test decides how the server ends.

    It waits for the answers to the requests in `answered`: 1 is the greeting, and 2 starts the episode.
    """
    command = [*COMMAND, "--out", str(folder), *arguments]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "start_episode"}},
    ):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        if message.get("id") in answered:
            assert not json.loads(server.stdout.readline())["result"].get("isError")
    return server


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
def test_assigned_tasks_are_each_graded_once_however_the_server_ends(tmp_path):
    arguments = ("dme-cgm-order/unsigned", "--seeds", "0-2")
    for ending in (signal.SIGKILL, signal.SIGTERM, None):
        with start_server(tmp_path, *arguments) as server:
            children = psutil.Process(server.pid).children(recursive=True)
            server.send_signal(ending) if ending else server.stdin.close()
            assert server.wait(60) == -(ending or 0)
            if ending == signal.SIGKILL:
                for child in filter(psutil.Process.is_running, children):
                    with contextlib.suppress(psutil.NoSuchProcess):
                        child.kill()
            assert server.stdout.read() == ""

    async def talk(client):
        assert "list_scenarios" not in [tool.name for tool in (await client.list_tools()).tools]
        await client.call_tool("start_episode")
        return await client.call_tool("finish_episode"), await client.call_tool("start_episode")

    last, none = as_client(talk, tmp_path, *arguments)
    assert last.structured_content == {"ended": "done", "episodes_left": 0}
    assert "failed" not in text(last)
    assert none.is_error
    assert text(none) == "every episode has been played"
    lost, *graded = lines(tmp_path / "results.jsonl")
    assert lost["status"] == "error"
    assert "stopped before it could save" in lost["error"]
    assert [line["ended"] for line in graded] == ["finished", "finished", "done"]
    assert sorted(line["seed"] for line in graded) == [0, 1, 2]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
def test_a_task_that_the_client_never_got_is_not_its_failure(tmp_path):
    with start_server(tmp_path, "dme-cgm-order/unsigned", answered=(1,)) as server:
        while not (tmp_path / ".lock").exists() and server.poll() is None:  # The episode is being opened.
            time.sleep(0.005)
        server.stdout.close(), server.stdin.close()
        assert server.wait(60) == 0
    with start_server(tmp_path, "patient-age") as server:
        server.send_signal(signal.SIGHUP)
        server.wait(60)
    unseen, seen = lines(tmp_path / "results.jsonl")
    assert (unseen["status"], unseen["error"]) == ("error", "the client left before it was given the task")
    assert (seen["status"], seen["ended"]) == ("failed", "finished")


def test_only_what_can_be_started_is_listed():
    from portalsim.bridges.mcp import tools

    client_session = ClientSession(None, None, "mcp", Conditions(observe="fhir"), [])
    [listing] = (tool for tool in tools(client_session, (1280, 800)) if tool.name == "list_scenarios")
    with ThreadPoolExecutor(1) as thread:
        listed = text(thread.submit(asyncio.run, listing.run(client_session, {})).result())
    assert f"{catalog.alias(catalog.scenarios()['patient-age'])} (clinical" in listed
    assert "prior-auth" not in listed


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "portalsim.bridges.mcp", None)
    with pytest.raises(PortalsimError, match=r"pip install .*mcp"):
        cli.main(["mcp"], standalone_mode=False)
