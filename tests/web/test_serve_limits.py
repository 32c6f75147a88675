"""`serve`'s token, its cap on browsers, and idle episodes."""

import pytest

from portalsim.agent_driver.browser import BrowserError
from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog
from portalsim.web import create_study_app
from portalsim.web.study import Study

from support import http, lines, serving
from support.served import TASK, served

WAIT = {"type": "wait"}


def test_nothing_answers_without_the_token(tmp_path):
    with served(tmp_path) as server:
        client, body = server.client.application.test_client(), {"task": TASK, "browser": "external"}
        for rule in client.application.url_map.iter_rules():
            for method in rule.methods:
                assert client.open(rule.rule.replace("<id>", "x"), method=method).status_code == 401
        for wrong in ("Bearer", "Bearer s3cret", "Basic s3cret+", "Bearer é"):
            reply = client.post("/api/episodes", json=body, headers={"Authorization": wrong})
            assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
        right = {"Authorization": "Bearer s3cret+", "Host": "lab.example"}
        assert client.post("/api/episodes", json=body, headers=right).json["url"].startswith("http://lab.example:")

        assert client.get("/?token=wrong").status_code == 401
        reply = client.get("/?token=s3cret+")
        assert reply.location == "/"
        assert "s3cret" not in reply.headers["Set-Cookie"]
        assert "Finish" in client.post("/walk", data={"scenario": "lumbar-mri"}, follow_redirects=True).text
        assert client.post("/walk", headers={"Origin": "http://localhost:1"}).status_code == 403
        assert client.post("/api/episodes", json=body).status_code == 401

        study = Study.open(RunFolder(tmp_path), catalog.select([TASK]), 1)
        client = create_study_app(server.sessions, study).test_client()
        reply = client.get(f"/study/{study.participants[0]['token']}")
        assert (reply.status_code, reply.headers["Referrer-Policy"]) == (200, "same-origin")
        assert client.post("/api/episodes", json=body).status_code == 404


def test_an_idle_episode_gives_up_its_browser_and_loses_nothing(tmp_path):
    with served(tmp_path, browsers=1, idle=60, results=1) as server:
        assert server.start(after=1.5).status_code == server.start(after=1, browser="external").status_code == 400
        first = server.start(after=2).json["id"]
        server.after(59)
        seen = server.post(first, "step", body=[{"type": "navigate", "url": "fax"}, {"type": "move", "x": 7, "y": 9}])
        server.after(59)
        full = server.start()
        assert (full.status_code, full.headers["Retry-After"]) == (429, "5")
        assert "--max-episodes" in full.json["error"]
        page, picture = server.sessions.get(first)._episode.screen.page, f"/api/episodes/{first}/screenshot"
        before = server.client.get(picture).data
        server.after(1)
        assert page.is_closed()
        assert server.client.get(f"/api/episodes/{first}").json == seen.json | {"id": first}

        second = server.start().json["id"]
        assert server.post(first, "step", body=WAIT).status_code == 429
        server.after(60)
        seen = server.post(first, "step", body={"type": "cursor_position"}).json
        assert (seen["step"], seen["results"][0]["output"]) == (5, "X=7,Y=9")
        assert server.client.get(picture).data == before
        assert server.post(second, "finish").json["status"] == "failed"
        result = server.post(first, "finish").json
        assert (result["conditions"], result["privileged"]) == ({"after": 2}, True)
        assert result["waste"]["reference_steps"] > 0
        assert [line["step"] for line in lines(tmp_path / result["path"] / "steps.jsonl")] == [1, 2, 3, 4, 5]
        assert server.post(first, "finish").json == result
        assert server.post(second, "finish").status_code == 404


@pytest.mark.slow
def test_a_fault_of_the_server_is_never_the_agents_failure(tmp_path, monkeypatch):
    async def no_browser(*_):
        raise BrowserError("no browser")

    with served(tmp_path, browsers=1, idle=1, suspended=1) as server:
        assert server.start(after=1, max_steps=1).status_code == 400
        left = server.start().json["id"]
        server.after(1)
        changed = server.start().json["id"]
        server.after(1)
        assert "needed its room" in server.post(left, "finish").json["error"]
        with monkeypatch.context() as patched:
            patched.setattr("portalsim.agent_driver.browser.screens.Screens.open", no_browser)
            assert server.post(changed, "step", body=WAIT).status_code == 503
        assert server.post(changed, "step", body=WAIT).json["step"] == 1
        server.after(1)
        (server.sessions.get(changed)._episode.folder / "0001.png").write_bytes(b"another picture")
        seen = server.post(changed, "step", body=WAIT).json
        assert seen["done"]
        assert "could not be restored" in seen["error"]
        server.post(changed, "finish")
        assert [line["status"] for line in lines(tmp_path / "results.jsonl")] == ["error", "error"]
        assert server.client.delete(f"/api/episodes/{server.start().json['id']}").status_code == 204
        assert server.start().status_code == 200


@pytest.mark.slow
def test_the_flags_reach_the_server(tmp_path, inline_cli):
    assert "a token is made of" in inline_cli("serve", "--token", "two words").stderr
    with serving(tmp_path, "--max-episodes", "1", "--idle", "0", token="s3cret") as (url, process):
        assert "s3cret" not in process.link + process.stdout.readline()
        sent = ["Bearer other", "Bearer s3cret", "Bearer s3cret"]
        assert [http(f"{url}/api/episodes", {"task": TASK}, Authorization=each)[0] for each in sent] == [401, 200, 429]
