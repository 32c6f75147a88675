"""The answer is out of an agent's reach, and a try that follows it is privileged."""

import asyncio
import json
import re
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin
from urllib.request import urlopen

import gymnasium
import pytest
from playwright.sync_api import expect

from portalsim import AsyncSimulator
from portalsim.agent_driver.conditions import Conditions
from portalsim.bridges import mcp
from portalsim.bridges.client_session import ClientSession
from portalsim.report.rows import read
from portalsim.report.summary import figures, known_twins
from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog

from support import ROOT, http, lines, serving
from support.mcp_client import as_client, text
from support.served import served

SCENARIO = "replace-potassium"
TWINS = [task.id for task in catalog.select([SCENARIO])]
DONE = {"type": "done"}
ENV = "portalsim.bridges.gymnasium:portalsim/Portal-v0"


def hints(shown):
    """List the ids and titles of scenarios that a text holds. A task's id begins with its scenario's."""
    return [name for id, scenario in catalog.scenarios().items() for name in (id, scenario.title) if name in shown]


def privileged(folder):
    return [line["privileged"] for line in lines(folder / "results.jsonl")]


@pytest.mark.slow
def test_an_agents_own_browser_reaches_only_its_portals_and_a_person_follows_the_link(tmp_path, page, new_context):
    with serving(tmp_path, token="") as (url, process):
        link, token = process.link, re.search(r"Bearer (\S+)`", process.stdout.readline())[1]
        kept = tmp_path / "runs/served/open/token"
        assert link == f"{url}/?token={token}"
        assert kept.read_text() == token
        assert sys.platform == "win32" or stat.S_IMODE(kept.stat().st_mode) == 0o600
        page.goto(link)
        page.get_by_label("Seed").fill("3")
        page.get_by_role("button", name="Start lumbar-mri", exact=True).click()
        portal, walk = page.locator("iframe").get_attribute("src"), page.url
        desktop = page.locator("iframe").element_handle().content_frame()
        desktop.wait_for_url(portal)
        assert desktop.evaluate("[document.cookie, document.referrer]") == ["", ""]

        agent = new_context().new_page()
        assert agent.goto(portal).ok
        id = walk.rpartition("/")[2]
        for path in ("/", "/?token=", "/stamp", "/walk", f"/walk/{id}", "/api/episodes", f"/api/episodes/{id}/finish"):
            for send in (agent.request.get, agent.request.post):
                assert (send(url + path).status, send(urljoin(portal, path)).status) == (401, 404)
        mine = portal.split("/")[4]
        assert agent.goto(f"{url}/?token={mine}").status == http(url, Authorization=f"Bearer {mine}")[0] == 401

    with serving(tmp_path, "--port", url.rpartition(":")[2], token="") as (_, process):
        assert process.link == link
        page.get_by_role("button", name="Finish").click()
        page.get_by_role("button", name="Yes, finish").click()
        expect(page.get_by_role("heading", name="Failed")).to_be_visible()
    with serving(tmp_path, token="") as (url, process):
        assert http(url, Authorization=f"Bearer {token}")[0] == 401


def test_no_portal_page_or_fhir_reply_names_the_task(sim):
    for task in ("brain-mri-namesakes/only-the-namesake", "replace-potassium/hemolyzed"):
        with sim.attempt(task, 1) as attempt:
            pages = [urljoin(attempt.url, f"../{tab}/") for tab in ("desktop", "ehr", "payer-a", "payer-b", "fax")]
            item = re.search(r"[A-Z]{2}\d{6,}", attempt.goal)[0]
            pages += [f"{attempt.fhir_url}/{path}" for path in ("metadata", f"Task/{item}") if attempt.fhir_url]
            pages += [urljoin(attempt.url, f"../ehr/referrals/{item}")] * (not attempt.fhir_url)
            shown = "\n".join([attempt.goal, *pages, *(urlopen(each).read().decode() for each in pages)])
        assert hints(shown) == []
        assert task.partition("/")[2] not in shown


def start(server, task=SCENARIO, **more):
    return server.start(task=task, **more).json["id"]


@pytest.mark.parametrize("kind", ["internal", "external"])
def test_over_http_a_try_finished_after_a_grade_was_shown_is_privileged(tmp_path, kind):
    with served(tmp_path) as server:
        first, already_open = (start(server, browser=kind) for _ in range(2))
        grade = server.post(first, "finish").json
        twin = next(each for each in TWINS if each != grade["task"])
        later = [already_open, start(server, twin, browser=kind), start(server, agent="other", browser=kind)]
        assert [server.post(id, "finish").json["privileged"] for id in later] == [True] * 3
        assert server.post(first, "finish").json == grade
        assert not grade["privileged"]
    with served(tmp_path) as server:
        for more in ({}, {"seed": 1}, {"task": "patient-age"}):
            server.post(start(server, browser=kind, **more), "finish")
    assert privileged(tmp_path) == [False, True, True, True, True, False, False]


def test_a_harness_that_is_not_shown_the_grade_gets_blind_trials(tmp_path):
    with served(tmp_path) as server:
        ids = [start(server, browser=kind) for kind in ("internal", "external", "internal")]
        assert "true or false" in server.post(ids[0], "finish", body={"show_grade": "no"}).json["error"]
        for id in ids:
            assert server.post(id, "finish", body={"show_grade": False}).json == {"id": id, "ended": "finished"}
        assert [server.post(id, "finish").json["trial"] for id in ids] == [0, 1, 2]
        server.post(start(server), "finish", body={"show_grade": False})
    assert privileged(tmp_path) == [False, False, False, True]


@pytest.mark.parametrize("peek", [{"after": 2}, {"prompt": "steps"}])
def test_a_look_at_the_solution_counts_though_its_episode_is_dropped(tmp_path, peek):
    with served(tmp_path) as server:
        server.client.delete(f"/api/episodes/{start(server, **peek)}")
        assert server.post(start(server), "finish").json["privileged"]


def test_a_walkthroughs_result_page_counts_as_shown(tmp_path):
    def walk(server):
        page = server.client.post("/walk", data={"scenario": SCENARIO, "seed": "0"}).location
        return server.client.post(page, follow_redirects=True).text

    with served(tmp_path) as server:
        assert "privileged" not in walk(server)
    with served(tmp_path) as server:
        assert "stored as privileged" in walk(server)
        server.post(start(server), "finish")
    assert privileged(tmp_path) == [False, True, True]


def test_after_is_accepted_and_refused_alike_for_twins(tmp_path):
    budget = catalog.scenarios()[SCENARIO].max_steps
    with served(tmp_path) as server:
        for more in ({"after": budget}, {"after": 10**9, "max_steps": 10**10}):
            [(status, error)] = {
                (r.status_code, r.json["error"]) for r in (server.start(task=t, **more) for t in TWINS)
            }
            assert status == 400
            assert re.findall(r"\d+", error) == [str(more["after"]), str(budget)]
        assert not server.post(start(server), "finish").json["privileged"]
        opened = [server.start(task=task, after=20).json for task in TWINS]
        assert {(seen["step"], seen["done"], seen["error"]) for seen in opened} == {(20, False, None)}
        results = [server.post(seen["id"], "finish").json for seen in opened]
    assert {result["status"] for result in results} == {"passed"}
    lengths = {result["waste"]["reference_steps"] for result in results}
    assert len(lengths) > 1
    assert max(lengths) < 20


def test_an_mcp_client_that_copies_its_answer_is_not_reported_as_passing(sim, tmp_path):
    with sim.episode(SCENARIO, after=20) as solved:
        answer = [line["action"] for line in lines(solved._episode.folder / "steps.jsonl")]

    async def both(call):
        grades = []
        for actions in ([], answer):
            await call("start_episode", scenario=SCENARIO, seed=0)
            for action in actions:
                await call("use_computer", **action)
            grades.append((await call("finish_episode")).structured_content)
        return [(grade["status"], grade["privileged"]) for grade in grades]

    assert call_mcp_tools(both, tmp_path) == [("failed", False), ("passed", True)]
    rows, _ = read([tmp_path])
    blind, apart = (figures(row, known_twins(rows)) for row in rows)
    assert (blind["graded"], blind["passed"], list(blind["repeated"]), blind["privileged"]) == (1, 0, [1], False)
    assert (apart["name"], apart["passed"], apart["privileged"]) == ("mcp [observe fhir] [answer shown]", 1, True)


def call_mcp_tools(talk, folder, agent="mcp", feedback="grade", assigned=(), **conditions):
    """Let `talk` call the MCP server's tools, in this process."""

    async def run():
        async with AsyncSimulator() as sim:
            given = Conditions(**{"observe": None} | conditions)
            client_session = ClientSession(sim, RunFolder(folder), agent, given, list(assigned), feedback)
            offered = {tool.name: tool for tool in mcp.tools(client_session, (1280, 800))}
            try:
                return await talk(lambda tool, **given: mcp._call(client_session, offered, tool, given))
            finally:
                await client_session.leave()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()


def test_over_mcp_only_what_that_client_was_shown_counts(tmp_path):
    async def begin(call):
        await call("start_episode", scenario=SCENARIO, seed=0)

    async def play(call):
        await begin(call)
        return (await call("finish_episode")).structured_content

    assert call_mcp_tools(play, tmp_path, feedback="none") == {"ended": "done"}
    call_mcp_tools(begin, tmp_path)
    assert "expected" in call_mcp_tools(play, tmp_path, feedback="checks")["checks"][0]
    call_mcp_tools(play, tmp_path, feedback="none")
    call_mcp_tools(play, tmp_path, "other", "none")
    call_mcp_tools(begin, tmp_path, "other", "none", prompt="steps")
    call_mcp_tools(play, tmp_path, "other", "none")
    assert privileged(tmp_path) == [False, False, False, True, False, True, True]


def test_by_default_an_mcp_client_is_told_no_trap_and_no_check(tmp_path):
    name = catalog.alias(catalog.scenarios()[SCENARIO])

    async def talk(client):
        shown = [client.instructions, (await client.list_tools()).model_dump_json()]
        for tool, given in [
            ("list_scenarios", {}),
            ("start_episode", {"scenario": "namesakes"}),
            *[("start_episode", {"scenario": name, "seed": 0}), ("observe", {}), ("finish_episode", {})] * 2,
        ]:
            shown.append(text(await client.call_tool(tool, given)))
        return shown

    shown = as_client(talk, tmp_path)
    listed = [line.split()[0] for line in shown[2].splitlines()]
    assert listed == sorted(set(listed))
    assert len(listed) == len(catalog.scenarios()) + len(catalog.generated_tasks())
    assert catalog.select([name]) == catalog.select([SCENARIO])
    first, second = lines(tmp_path / "results.jsonl")
    assert hints("\n".join(shown)) == []
    assert first["task"] == catalog.pick(SCENARIO, 0).id
    assert json.loads(shown[-1].partition("\n")[2]) == {key: second[key] for key in mcp._GRADE_FIELDS}
    assert not any(check["name"] in shown[-1] for check in second["checks"])
    assert privileged(tmp_path) == [False, True]


def test_a_scenario_files_error_does_not_go_to_an_mcp_client(tmp_path, capsys):
    written = (ROOT / "tasks/starters/dme.yaml").read_text("utf-8")
    (tmp_path / "the-trap.yaml").write_text(written.replace("goal: ", "goal: See {{ decoy.id }}. "), "utf-8")
    task = catalog.select([str(tmp_path / "the-trap.yaml")])[0]
    answer = call_mcp_tools(lambda call: call("start_episode"), tmp_path / "run", assigned=[(task, 0)])
    assert answer.is_error
    assert not re.search("the-trap|decoy", text(answer))
    assert "decoy" in capsys.readouterr().err


@pytest.mark.parametrize("saved", [True, False])
def test_gymnasium_names_no_trap_and_a_try_after_a_reward_is_privileged(tmp_path, saved):
    found = []
    with gymnasium.make(ENV, tasks=SCENARIO, observe="fhir", out=tmp_path if saved else None) as env:
        for options in ({"task": TWINS[0]}, {"task": TWINS[1]}, {"seed": 1}):
            shown = [env.reset(options={"seed": 0} | options), env.step({"type": "fhir", "path": "Task"})]
            assert hints(str(shown)) == []
            assert catalog.pick(shown[0][1]["scenario"], 0).scenario.id == SCENARIO
            found.append(env.step(DONE)[4]["result"].privileged)
    assert found == [False, True, False]
    assert not saved or privileged(tmp_path) == found


def test_gymnasium_with_no_reward_gives_blind_trials(tmp_path):
    for reward in ("none", "none", "pass", "none"):
        with gymnasium.make(ENV, tasks=SCENARIO, observe="fhir", out=tmp_path, reward=reward) as env:
            env.reset(options={"seed": 0})
            assert ("result" in env.step(DONE)[4]) == (reward != "none")
    assert privileged(tmp_path) == [False, False, False, True]
