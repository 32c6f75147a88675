"""Episodes that are worked by FHIR calls."""

import json
import subprocess
import sys
from urllib.request import urlopen

import pytest

from portalsim import PortalsimError
from portalsim.agent_driver import agents
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.episode_loop import run_episode
from portalsim.agent_driver.fhir import client
from portalsim.portals.site import Site
from portalsim.report.detail import episode_detail
from portalsim.report.rows import read
from portalsim.runs.runner import Run
from portalsim.runs.settings import Settings
from portalsim.tasks import catalog

from support import ROOT, lines
from support.in_process import command_output
from support.served import served

TASK = "replace-potassium/low"


def call(path, method="GET", body=None, **more):
    return {"type": "fhir", "method": method, "path": path, "body": body, **more}


def reply(episode, *arguments, **more):
    status, _, text = episode.step(call(*arguments, **more)).results[0].output.partition("\n")
    return int(status[:3]), json.loads(text)


def patient(episode):
    return episode._attempt.instance.patients[0]


def note(episode, text):
    body = {"resourceType": "DocumentReference", "status": "current", "content": [{"attachment": {"text": text}}]}
    return "DocumentReference", "POST", body | {"subject": {"reference": f"{client.BASE}/Patient/{patient(episode)}"}}


def played(sim, episode, agent):
    return sim._wait(run_episode(episode._episode, agents.load(agent)))


def test_only_an_attempt_that_is_granted_the_api_has_its_address(sim):
    with sim.attempt(TASK) as attempt, sim.attempt("lumbar-mri") as other, sim.episode(TASK) as episode:
        assert attempt.fhir_url == attempt.url.replace("/desktop/", "/fhir")
        assert other.fhir_url is None
        with urlopen(f"{attempt.fhir_url}/metadata") as answer:
            assert json.load(answer)["resourceType"] == "CapabilityStatement"
        assert not hasattr(episode, "fhir_url")
    with pytest.raises(PortalsimError, match="lumbar-mri does not grant the FHIR API"):
        sim.episode("lumbar-mri", observe="fhir")


def test_the_reference_passes_and_its_episode_replays_branches_and_is_reported(sim, tmp_path):
    with sim.episode(TASK) as episode:
        result = played(sim, episode, "reference")
        saved = episode.save(tmp_path, "reference")
    assert (result.status, result.conditions) == ("passed", {"observe": "fhir"})
    assert result.waste["reference_steps"] == result.steps
    assert not list(tmp_path.rglob("*.png"))
    steps = lines(tmp_path / saved.path / "steps.jsonl")
    with sim.replay(tmp_path / saved.path) as again:
        assert [s["output"] for s in lines(again._episode.folder / "steps.jsonl")] == [s["output"] for s in steps]
        assert again.finish().status == "passed"
    with sim.episode(TASK, after=result.steps - 2, prompt="steps") as branch:
        assert f"{result.steps - 1}. PUT Task/" in branch.observe().guide
        branch.step(steps[-2]["action"])
        assert branch.finish().status == "passed"
    shown = episode_detail(tmp_path, saved, tmp_path)["steps"][-2]
    assert shown["fields"].startswith("PUT Task/")
    assert shown["output"] == "200 OK"
    assert "completed" in shown["reply"]


@pytest.mark.parametrize("agent", ["noop", "random"])
def test_the_baselines_fail_with_no_bad_action(sim, agent):
    with sim.episode(TASK, max_steps=30) as episode:
        assert played(sim, episode, agent).status == "failed"
        assert not any(step["error"] for step in lines(episode._episode.folder / "steps.jsonl"))


def test_an_http_error_goes_on_and_a_bad_action_stops_its_batch(sim):
    with sim.episode(TASK) as episode:
        seen = episode.step([call("Patient/0"), call("Patient?colour=red"), {"type": "click"}, call("Patient")])
        assert [(each.output or "")[:3] for each in seen.results] == ["404", "400", "", ""]
        assert "has no screen" in seen.error
        assert (seen.step, seen.screenshot, seen.observe) == (3, b"", "fhir")
        outside = ["../ehr/", "%2e%2e/ehr", "Patient/../..", "Patient/..%2f..", "//ehr.example/fhir/Patient", ""]
        outside += ["http://ehr.example/w/0/fhir/Patient", f"{client.BASE}x/Patient", "Patient\n/1", "a\\b"]
        for path in outside:
            assert "lies under the API's base" in episode.step(call(path)).error
        for action, why in [
            (call("Patient", body={}), "a GET has no body"),
            (call("Task", "POST", {"a": float("nan")}), "not JSON"),
            (call("Task", "POST", {"a": 10**5000}), "not JSON"),
            (call(*note(episode, "\ud800")), "not JSON"),
            (call(*note(episode, "x" * 200_000)), "at most"),
            (call("Task", "POST", [1]), "body: "),
            (call("Task", "POST", {}, offset=1), "only a GET"),
        ]:
            assert why in episode.step(action).error
        assert not episode._attempt.world.events()
        assert not episode.observe().done


def test_a_fault_of_the_api_is_an_outage(sim, monkeypatch):
    def broken(self, environ, start_response):
        start_response("500 Internal Server Error", [])
        return [b""]

    with sim.episode(TASK) as episode:
        monkeypatch.setattr(Site, "__call__", broken)
        assert episode.step(call("Patient")).done
        result = episode.finish()
    assert (result.status, result.ended) == ("error", "outage")
    assert "gave 500" in result.error


def test_long_replies_are_bounded_and_lose_nothing(sim, monkeypatch):
    with sim.episode(TASK) as episode:
        whole = [each["resource"] for each in reply(episode, "Practitioner?_count=1000")[1]["entry"]]
        monkeypatch.setattr(client, "MAX_REPLY", 3000)
        path, found, pages = "Practitioner?_count=1000", [], 0
        while path:
            _, page = reply(episode, path)
            output = episode.observe().results[0].output
            assert len(output) < 3020
            assert episode._attempt.mount.token not in output
            found, pages = found + [each["resource"] for each in page["entry"]], pages + 1
            path = next((link["url"] for link in page["link"] if link["relation"] == "next"), None)
        assert found == whole
        assert pages > 2

        text = "Résumé of the stay. " * 170 + "End."
        status = episode.step(call(*note(episode, text))).results[0].output
        assert status.startswith("201")
        assert "offset" not in status.partition("\n")[0]
        path = f"DocumentReference/{episode._episode.reply.resource['id']}"
        parts = [episode.step(call(path, offset=n)).results[0].output.partition("\n") for n in (0, 3000)]
        assert "offset 3000" in parts[0][0]
        assert "offset" not in parts[1][0]
        assert json.loads(parts[0][2] + parts[1][2])["content"][0]["attachment"]["text"] == text


def test_a_pdf_is_left_out():
    binary = {"resourceType": "Binary", "contentType": "application/pdf", "data": "QUJD" * 100_000}
    assert len(str(client._decoded(binary))) < 200


def test_over_http_an_episode_rests_and_wakes_and_only_an_attempt_has_an_address(tmp_path):
    with served(tmp_path, browsers=1) as server:
        opened = server.start(task=TASK).json
        assert opened["observe"] == "fhir"
        assert "fhir_url" not in opened
        assert server.start(task=TASK).status_code == 429
        assert "no screen" in server.client.get(f"/api/episodes/{opened['id']}/screenshot").json["error"]
        server.after(601)
        assert "does not grant" in server.start(observe="fhir").json["error"]
        assert server.post(opened["id"], "step", body=call("Task")).json["results"][0]["output"].startswith("200")
        assert server.post(opened["id"], "finish").json["conditions"] == {"observe": "fhir"}
        assert server.start(task=TASK, browser="external").json["fhir_url"].endswith("/fhir")
        assert server.start(browser="external").json["fhir_url"] is None
        page = server.client.post("/walk", data={"scenario": TASK}, follow_redirects=True)
        assert "/fhir/metadata" in page.text


def test_a_run_folder_records_what_was_observed_and_mixes_only_defaults(tmp_path):
    def opened(folder, task, observe=None):
        run = Run(catalog.select([task]), [0], 1, Settings("noop", conditions=Conditions(observe=observe)))
        run.open(tmp_path / folder, None, print)
        run.folder.append(run.jobs.take().error_result("noop", "stopped"))
        return run.folder.header["settings"]["observe"]

    assert [opened("a", task) for task in ("lumbar-mri", TASK, TASK)] == ["screenshot", "by task", "by task"]
    assert [opened("api", TASK), opened("api", TASK, "fhir")] == ["fhir", "fhir"]
    assert [opened("screen", TASK, "screenshot"), opened("screen", "lumbar-mri")] == ["screenshot"] * 2
    with pytest.raises(PortalsimError, match="observe screenshot, not fhir"):
        opened("screen", TASK)
    names = [row.name for row in read([tmp_path / "api", tmp_path / "screen"])[0]]
    assert names == ["noop [observe fhir]", "noop [observe screenshot]"]


def test_gymnasium_takes_fhir_when_asked():
    import gymnasium

    with gymnasium.make("portalsim/Portal-v0", tasks=TASK, observe="fhir") as env:
        assert set(env.reset(seed=0)[0]) == {"goal", "error", "output"}
        assert env.step(json.dumps(call("Task")))[0]["output"].startswith("200 OK")


@pytest.mark.slow
def test_the_example_passes_with_no_playwright():
    script = "import runpy, sys; sys.modules['playwright'] = None; runpy.run_path(sys.argv[1])"
    ran = subprocess.run([sys.executable, "-P", "-c", script, ROOT / "examples/by_fhir.py"], capture_output=True)
    assert ran.stdout == b"passed 1.0\n", ran.stderr


@pytest.mark.slow
def test_a_run_needs_no_browser_and_is_replayed_rescored_and_exported(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PORTALSIM_BROWSER", str(tmp_path / "none"))
    assert "3/3" in cli("run", "replace-potassium", "--workers", 1, "--out", "run").stdout.split("All")[-1]
    assert "3 of 3 episodes agree" in command_output("replay", tmp_path / "run")
    command_output("rescore", tmp_path / "run")
    command_output("export", tmp_path / "run", "--out", tmp_path / "out.jsonl")
    last = lines(tmp_path / "out.jsonl")[-1]
    assert last["messages"][-1]["tool_calls"][0]["function"]["name"] == "finish"
    assert last["tools"]
    refused = cli("run", "smoke", "--observe", "fhir", "--out", "other")
    assert refused.returncode == 2
    assert "does not grant" in refused.stderr
    assert not (tmp_path / "other").exists()


@pytest.mark.slow
def test_a_screen_episode_cannot_reach_the_api(sim):
    with sim.episode(TASK, observe="screenshot") as episode:
        assert "cannot call the API" in episode.step(call("Patient")).error
        for url in ("fhir/Patient", "ehr/../fhir/Patient", f"{episode._attempt.fhir_path}/Patient"):
            assert "only its own portals" in episode.step({"type": "navigate", "url": url}).error
