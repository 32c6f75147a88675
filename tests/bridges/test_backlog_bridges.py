"""What each bridge, and the HTTP API, does with a backlog's days."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from portalsim import AsyncSimulator
from portalsim.agent_driver.conditions import Conditions
from portalsim.bridges.client_session import ClientSession
from portalsim.runs.folder import RunFolder

from support.backlogs import short_backlog
from support.inspect_eval import evaluate
from support.mcp_client import text
from support.served import served


@pytest.mark.slow
def test_inspect_starts_a_conversation_each_morning(tmp_path, monkeypatch):
    from inspect_ai.model import ModelOutput

    monkeypatch.setattr("portalsim.tasks.catalog.select", lambda *given: [short_backlog()])
    requests = []

    def calls(*actions):
        outputs = [ModelOutput.for_tool_call("mock", "use_computer", each) for each in actions]
        outputs[0].message.tool_calls = [each.message.tool_calls[0] for each in outputs]
        return outputs[0]

    marked = {"type": "type", "text": "MONDAY"}
    replies = [
        marked,
        "MONDAY is done.",
        {"type": "wait"},
        {"type": "wait"},
        calls({"type": "end_day"}, marked),
        "End.",
    ]

    async def reply(messages, tools):
        requests.append(list(messages))
        return replies[len(requests) - 1]

    _, [sample] = evaluate(reply, tmp_path, history=1)
    assert sample.error is None
    assert [len(each) == 2 for each in requests] == [True, False, True, False, True, True]  # The fifth is a recap.
    for request, day in zip(requests, (1, 1, 2, 2, 2, 3), strict=True):
        assert f"This is day {day} of 3." in request[1].text
        assert day == 1 or "MONDAY" not in json.dumps([each.model_dump(mode="json") for each in request])
    assert ["already begun" in each[1].text for each in requests] == [False] * 4 + [True, False]
    [result] = RunFolder(tmp_path / "run").results()
    assert (result.ended, result.steps, result.message) == ("done", 6, "End.")  # No call ran after `end_day`.
    assert "memory_across_days" not in result.conditions


@pytest.mark.slow
def test_an_mcp_client_works_each_day_and_is_handed_the_backlog_once(tmp_path):
    from portalsim.bridges import mcp

    async def talk():
        async with AsyncSimulator() as sim:
            assigned = [(short_backlog(days=2), 0)]
            session = ClientSession(sim, RunFolder(tmp_path), "mcp", Conditions(), assigned, "grade")
            tools = {tool.name: tool for tool in mcp.tools(session, (1280, 800))}
            assert "end_day" in tools["use_computer"].schema["properties"]["type"]["enum"]
            assert "backlog/level-4 (backlog, hard, 5 days)" in text(await mcp._list_scenarios(session, {}))
            calls = ("start_episode", {}), ("finish_episode", {}), ("use_computer", {"type": "end_day"})
            return [await mcp._call(session, tools, *call) for call in calls]

    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        first, second, last = thread.submit(asyncio.run, talk()).result()
    assert "This is day 1 of 2." in text(first)
    assert "Day 1 has ended.\nThis is day 2 of 2." in text(second)
    assert (last.structured_content["net"], last.structured_content["episodes_left"]) == (0, 0)
    assert RunFolder(tmp_path).results()[0].conditions["memory_across_days"] is True


def test_an_external_browsers_day_is_ended_over_http(tmp_path):
    with served(tmp_path) as server:
        first = server.start(task="backlog/level-1", browser="external").json
        later = [server.post(first["id"], "end_day").json for _ in range(2)]
        assert [(each["day"], each["days"], each["done"]) for each in (first, *later)] == [
            *((1, 2, False), (2, 2, False), (2, 2, True))
        ]
        refused = server.post(server.start(browser="external").json["id"], "end_day")
        assert (refused.status_code, "no backlog" in refused.json["error"]) == (400, True)
