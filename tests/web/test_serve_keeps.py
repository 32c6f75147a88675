"""`serve` loses nothing when it stops, and a damaged file costs that file alone."""

import json
import shutil
import socket
import time
from contextlib import closing, contextmanager

import pytest

from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog
from portalsim.web import MAX_BODY, Listener, create_study_app
from portalsim.web.access import make_token
from portalsim.web.study import Study

from support import TOKEN, lines
from support.served import served

CLINICAL = "replace-potassium"
DAMAGES = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "garbage": lambda content: b"\xff\x00" * 300,
    "other-json": lambda content: b'{"result": 5}',
}


def damage(path, how):
    path.write_bytes(content := DAMAGES[how](path.read_bytes()))
    return content


@contextmanager
def serve_study(folder, *names, people=1):
    with served(folder) as server:
        server.study = Study.open(RunFolder(folder), catalog.select(names), people)
        client = create_study_app(server.sessions, server.study).test_client()
        link = f"/study/{server.study.participants[0]['token']}"
        server.see = lambda: client.get(link).text
        server.press = lambda **form: client.post(link, data=form, follow_redirects=True).text
        yield server


def test_a_clean_stop_stores_what_was_done_and_names_what_was_under_way(tmp_path, caplog):
    with served(tmp_path) as server:
        done, working, dropped = (server.start(task=CLINICAL, seed=seed).json["id"] for seed in range(3))
        server.post(done, "step", body={"type": "done", "message": "All set."})
        server.post(working, "step", body={"type": "fhir", "method": "GET", "path": "Task"})
        server.client.delete(f"/api/episodes/{dropped}")
    graded, cut = lines(tmp_path / "results.jsonl")
    assert (graded["status"], graded["ended"], graded["message"]) == ("failed", "done", "All set.")
    assert (cut["status"], cut["ended"], cut["steps"], cut["cause"]) == ("error", "outage", 1, None)
    assert "server was stopped" in cut["error"]
    assert len(lines(tmp_path / cut["path"] / "steps.jsonl")) == 1
    assert done in caplog.text
    assert working in caplog.text
    assert dropped not in caplog.text
    with served(tmp_path) as server:
        assert [server.post(id, "finish").json for id in (done, working)] == [graded, cut]
    assert lines(tmp_path / "results.jsonl") == [graded, cut]


def test_the_episode_of_a_killed_server_becomes_an_error_once(tmp_path, caplog):
    with served(tmp_path / "live") as server:
        id = server.start(task=CLINICAL, agent="mine").json["id"]
        left = shutil.copytree(tmp_path / "live", tmp_path / "killed")
    (left / "open/0123456789abcdef.running").write_bytes(b"")
    for _ in range(2):
        with served(left) as server:
            assert "killed" in server.post(id, "finish").json["error"]
    (result,) = lines(left / "results.jsonl")
    assert (result["status"], result["agent"], result["conditions"]) == ("error", "mine", {"observe": "fhir"})
    assert "0123456789abcdef.running is damaged" in caplog.text


@pytest.fixture(scope="module")
def two_attempts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("open")
    with served(folder) as server:
        return folder, [server.start(browser="external", agent="person").json["id"] for _ in range(2)]


@pytest.mark.parametrize("how", DAMAGES)
@pytest.mark.parametrize("suffix", ["json", "sqlite"])
def test_a_damaged_metadata_file_or_world_costs_one_attempt_and_is_named_and_kept(
    two_attempts, tmp_path, caplog, suffix, how
):
    folder, (bad, good) = shutil.copytree(two_attempts[0], tmp_path / "run"), two_attempts[1]
    content = damage(path := folder / f"open/{bad}.{suffix}", how)
    with served(folder) as server:
        assert server.post(good, "finish").json["status"] == "failed"
        assert str(path) in caplog.text
        assert path.name in server.client.get("/").text
        assert path.name in server.post(bad, "finish").json["error"]
        assert server.client.delete(f"/api/episodes/{bad}").status_code == 400
    assert path.read_bytes() == content
    assert all(path.with_suffix(each).exists() for each in (".json", ".sqlite"))


def test_an_attempt_whose_latest_saves_are_damaged_is_not_graded_without_them(two_attempts, tmp_path, caplog):
    folder, (bad, _) = shutil.copytree(two_attempts[0], tmp_path / "run"), two_attempts[1]
    (log := folder / f"open/{bad}.sqlite-wal").write_bytes(content := b"\xff" * 5000)
    with served(folder) as server:
        assert server.post(bad, "finish").status_code == 400
        assert str(log) in caplog.text
    assert log.read_bytes() == content


@pytest.mark.parametrize("how", ["empty", "cut"])
def test_a_damaged_background_is_kept_and_written_again(two_attempts, tmp_path, caplog, how):
    folder, (older, other) = shutil.copytree(two_attempts[0], tmp_path / "run"), two_attempts[1]
    (path,) = folder.glob("backgrounds/*")
    sound, content = path.read_bytes(), damage(path, how)
    shutil.copy(path, folder / (name := "backgrounds/00000000000000aa.sqlite.gz"))
    metadata = folder / f"open/{older}.json"
    metadata.write_text(json.dumps(json.loads(metadata.read_bytes()) | {"background": name}))
    with served(folder) as server:
        assert server.post(other, "finish").json["status"] == "failed"
        assert "00000000000000aa" in server.post(older, "finish").json["error"]
    assert f"{path} is damaged" in caplog.text
    assert path.read_bytes() == sound
    assert path.with_name(f"{path.name}.damaged-1").read_bytes() == content


@pytest.mark.parametrize("how", DAMAGES)
def test_a_damaged_token_is_kept_and_never_used(tmp_path, caplog, how):
    first = make_token(path := tmp_path / "token", keep=True)
    assert make_token(path, keep=True) == first
    assert not caplog.text
    content = damage(path, how)
    assert len(make_token(path, keep=True)) == len(first)
    assert f"{path} is damaged" in caplog.text
    assert (tmp_path / "token.damaged-1").read_bytes() == content


@pytest.mark.parametrize("how", DAMAGES)
def test_a_damaged_study_keeps_its_links(tmp_path, caplog, how):
    folder, tasks = RunFolder(tmp_path), catalog.select([CLINICAL])
    before = Study.open(folder, tasks, 2).participants
    content = damage(tmp_path / "study.json", how)
    assert Study.open(folder, tasks, 2).participants == before
    assert "study.json is damaged" in caplog.text
    assert (tmp_path / "study.json.damaged-1").read_bytes() == content


def test_a_study_goes_on_past_a_damaged_case_and_new_links_take_no_old_name(tmp_path):
    with serve_study(tmp_path, CLINICAL, "lumbar-mri") as server:
        server.press(case=0, start="")
    (metadata,) = tmp_path.glob("open/*.json")
    damage(metadata, "empty")
    with serve_study(tmp_path, CLINICAL, "lumbar-mri") as server:
        assert "Case 2 of 2" in server.see()
        assert "Case 1 could not be opened" in server.see()
        server.press(case=1, start="")
        assert "Thank you" in server.press(case=1)
    for name in ("study.json", "open/study.spare"):
        damage(tmp_path / name, "cut")
    with serve_study(tmp_path, CLINICAL, "lumbar-mri") as server:
        assert [each["name"] for each in server.study.participants] == ["p02"]


@pytest.mark.parametrize("last_seen", ["sound", "damaged"])
def test_a_studys_time_leaves_out_the_servers_downtime(tmp_path, monkeypatch, last_seen):
    now, ahead = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: now() + ahead[0])
    monkeypatch.setattr("portalsim.web.uptime._SLEEP_THRESHOLD", 10**6)
    with serve_study(tmp_path, CLINICAL) as server:
        server.press(case=0, start="")
        ahead[0] += 1000
    if last_seen == "damaged":
        damage(tmp_path / "open/last-seen", "empty")
    for _ in range(2):
        ahead[0] += 50_000
        with serve_study(tmp_path, CLINICAL) as server:
            ahead[0] += 2000
    ahead[0] += 50_000
    with serve_study(tmp_path, CLINICAL) as server:
        server.press(case=0)
    worked = 5000 if last_seen == "sound" else 4000
    assert lines(tmp_path / "results.jsonl")[0]["seconds"] == pytest.approx(worked, abs=400)


@pytest.mark.parametrize(
    ("name", "role", "rules"), [(CLINICAL, "physician", "Guidelines"), ("dme-cpap", "clerk", "Handbook")]
)
def test_a_study_names_the_role_and_never_calls_unsaved_work_saved(tmp_path, name, role, rules):
    with serve_study(tmp_path, name) as server:
        intro, working, thanks = server.see(), server.press(case=0, start=""), server.press(case=0)
    for page in (intro, working):
        assert [each for each in ("physician", "clerk") if each in page] == [role]
        assert rules in page
    assert "not yet saved or sent, is not" in working
    assert "What you saved or sent" in thanks
    assert "work is saved" not in thanks


def test_input_past_a_limit_is_refused_at_once(tmp_path):
    with served(tmp_path) as server:
        reply = server.client.post("/api/episodes", data=b" " * (MAX_BODY + 1))
        assert (reply.status_code, reply.json["error"]) == (413, "a request's body may have up to 1,048,576 bytes")
        for field in ("task", "agent"):
            assert server.start(**{field: "x" * 201}).json["error"] == f"{field} may have up to 200 characters"
        odd = server.start(browser="external", agent="\ud83d" * 200).json["id"]
        assert server.post(odd, "finish").json["agent"] == "\ud83d" * 200
        with (
            closing(Listener(server.client.application, "127.0.0.1", 0)) as listener,
            socket.create_connection(("127.0.0.1", listener.port), timeout=30) as connection,
        ):
            head = f"POST /api/episodes HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {10**8}\r\n\r\n"
            connection.sendall(head.encode())
            assert b" 413 " in connection.recv(100)
