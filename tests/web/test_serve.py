"""`portalsim serve`: the episode API."""

from contextlib import closing
from urllib.parse import urljoin

import pytest

from portalsim.web import Listener

from support import http, lines
from support.served import served


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def server(folder):
    with served(folder) as app, closing(Listener(app.client.application, "127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.port}"


def test_an_episode_over_http(server, folder):
    status, opened = http(f"{server}/api/episodes", {"task": "lumbar-mri", "seed": 4})
    assert status == 200
    assert "lumbar-mri" not in str(opened)
    episode = f"{server}/api/episodes/{opened['id']}"
    first = http(f"{episode}/screenshot")[1]
    assert http(f"{episode}/step", {"type": "click", "x": 410, "y": 53})[1]["step"] == 1
    assert first.startswith(b"\x89PNG")
    assert http(f"{episode}/screenshot")[1] != first
    status, seen = http(f"{episode}/step", [{"type": "click", "x": 5000, "y": 1}, {"type": "done"}])
    assert (status, seen["done"]) == (200, False)
    assert "off the screen" in seen["error"]
    result = http(f"{episode}/finish", method="POST")[1]
    assert (result["status"], result["steps"], result["seed"]) == ("failed", 2, 4)
    assert http(f"{episode}/finish", method="POST")[1] == result
    assert result in lines(folder / "results.jsonl")


def test_the_portals_listener_does_not_serve_the_api(server):
    opened = http(f"{server}/api/episodes", {"task": "lumbar-mri", "browser": "external"})[1]
    episode = f"{server}/api/episodes/{opened['id']}"
    assert http(opened["url"])[0] == 200
    assert opened["id"] not in opened["url"]
    assert http(urljoin(opened["url"], "/api/episodes"), {"task": "lumbar-mri"})[0] == 404
    assert "external browser" in http(f"{episode}/screenshot")[1]["error"]
    assert http(episode, method="DELETE")[0] == 204
    assert http(opened["url"])[0] == http(episode)[0] == 404


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"task": "lumbar_mri"}, "did you mean 'lumbar-mri'?"),
        ({"task": "mine.yaml"}, "unknown task"),
        ({"task": "lumbar-mri", "seed": "x"}, "a seed is a whole number"),
        ({"task": "lumbar-mri", "sed": 1}, "did you mean 'seed'?"),
        ({"task": 5}, "must be a string"),
        ({}, "give a task"),
        ([], "JSON object"),
        (b"{oops", "not JSON"),
    ],
)
def test_a_bad_request_is_a_400_that_names_its_cause(server, body, cause):
    status, reply = http(f"{server}/api/episodes", body)
    assert status == 400
    assert cause in reply["error"]


def test_another_sites_page_cannot_drive_the_api(server):
    assert http(f"{server}/api/episodes", {"task": "lumbar-mri"}, Origin="http://elsewhere.example")[0] == 403
    assert http(f"{server}/", Host="elsewhere.example", Authorization="")[0] == 401


def test_a_port_in_use_gets_one_line(server, inline_cli):
    done = inline_cli("serve", "--port", server.rpartition(":")[2])
    assert done.returncode == 2
    assert done.stderr.startswith("portalsim: cannot listen on 127.0.0.1 port")
