"""What the start, work and result pages say, and the author's preview. These need no browser."""

import re

from bs4 import BeautifulSoup
from PIL import Image

from portalsim.web.scenario_cache import ScenarioCache
from portalsim.world.commands.registry import COMMANDS, execute

from support import ROOT, lines
from support.served import served


def read(reply):
    return BeautifulSoup(reply.text, "html.parser")


def headings(page):
    return [each.text for each in page.select("main h1, main h2:not(dialog h2)")]


def test_a_newcomer_starts_leaves_returns_learns_what_went_wrong_and_tries_again(tmp_path):
    with served(tmp_path) as server:
        client = server.client
        home = read(client.get("/"))
        assert headings(home)[1:] == [
            *("The backlog", "New here? Try this case first", "All cases"),
            *("Prior authorizations", "Denials", "Equipment orders", "Payments", "Clinical requests"),
        ]
        assert "You can leave at any time" in home.text
        form = {"once": home.find(attrs={"name": "once"})["value"], "scenario": "lumbar-mri/therapy-too-short"}
        (address,) = {client.post("/walk", data=form).location for _ in range(2)}
        (link,) = read(client.get("/")).select("#unfinished a")
        assert link["href"] == address

        attempt = server.sessions.get(address.rpartition("/")[2])
        other = attempt.world.sql("SELECT id FROM referrals WHERE status = 'new' ORDER BY rowid")[0]["id"]
        hold = {"item_id": other, "reason": "missing-document", "missing": "office-note", "route": "ashworth"}
        execute(attempt.world, COMMANDS["hold"].parse(hold))
        result = read(client.post(address, follow_redirects=True))
        assert headings(result)[:4] == [
            "Lumbar MRI after conservative therapy",
            "Failed",
            "The right outcome, and why",
            "What went wrong",
        ]
        words = result.main.get_text(" ")
        assert "Harm: Change outside the case" in words
        assert "would have hurt someone" in words
        assert not re.search(r"lumbar-mri|too-short|outside-case|because|ashworth|on-hold|\w_\w", words)
        assert read(client.get("/")).select_one("#finished a")["href"] == address

        again = result.find("button", string="Try again").parent
        form = {each["name"]: each["value"] for each in again.select("[name]")}
        client.post(client.post("/walk", data=form).location)
        for _ in range(2):
            assert client.post("/walk/0123456789abcdef", data={"discard": ""}).location == "/"
    first, second = lines(tmp_path / "results.jsonl")
    assert (second["task"], second["seed"], second["privileged"]) == (first["task"], first["seed"], True)


def test_the_work_page_is_the_same_for_twins(tmp_path):
    with served(tmp_path) as server:
        one, other = (
            server.client.post(
                "/walk", data={"scenario": f"lumbar-mri/{name}", "seed": "4"}, follow_redirects=True
            ).text
            for name in ("criteria-met", "therapy-too-short")
        )
    assert re.sub("[0-9a-f]{32}", "", one) == re.sub("[0-9a-f]{32}", "", other)
    assert "lumbar" not in one.lower()


def test_the_preview_watches_the_files_that_a_scenario_attaches(tmp_path):
    text = (ROOT / "tasks/starters/dme.yaml").read_text("utf-8")
    record = "  scan: {is: document, kind: outside-note, title: Scan, file: scans/page.png}"
    (path := tmp_path / "mine.yaml").write_text(re.sub(r"(?m)^case:.*", rf"\g<0>\n{record}", text), "utf-8")
    scenario_cache, picture = ScenarioCache([path]), tmp_path / "scans/page.png"
    stamps = [scenario_cache.stamp]
    assert any("scans/page.png" in line for line in scenario_cache.read()[1])
    picture.parent.mkdir()
    digests = []
    for size in (200, 300):
        Image.new("L", (size, size), 200).save(picture)
        stamps.append(scenario_cache.stamp)
        assert scenario_cache.read()[1] == []
        digests.append(scenario_cache.read()[0][path].digest)
    assert len(set(stamps)) == 3
    assert len(set(digests)) == 2
