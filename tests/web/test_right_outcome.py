"""The result page and the report say why the right outcome was right, and nothing says so earlier."""

import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from portalsim.cli.report import report
from portalsim.report.detail import episode_detail
from portalsim.runs.folder import RunFolder
from portalsim.tasks.derived.explanations import Explanation, Ground
from portalsim.web import attempt_store

from support.served import TASK, served

MARKUP = '<img src=x onerror="window.hit=1">'
GROUND = Ground(finding=f"Weeks of therapy: 2 {MARKUP}", rule="Send no request that misses a criterion.", page="Holds")
WHY = Explanation(item="RF1", outcome="Hold it: Payer criteria not met", grounds=[GROUND])


@pytest.fixture(autouse=True)
def explained(monkeypatch):
    build = attempt_store.build

    def with_explanations(*arguments, **options):
        built = build(*arguments, **options)
        return replace(built, instance=built.instance.model_copy(update={"explanations": [WHY]}))

    monkeypatch.setattr(attempt_store, "build", with_explanations)


def finish_one(folder):
    with served(folder) as server:
        address = server.client.post("/walk", data={"scenario": TASK}).location
        assert WHY.outcome not in server.client.get(address).text
        server.client.post(address)
    return address


def shown(folder, address):
    with served(folder) as server:
        reply = server.client.get(address)
    assert "What went wrong" in reply.text
    return BeautifulSoup(reply.text, "html.parser").select(".why")


def test_a_later_server_shows_it_as_text_and_opens_a_folder_that_lacks_it(tmp_path):
    address = finish_one(tmp_path)
    (card,) = shown(tmp_path, address)
    for words in (WHY.outcome, GROUND.finding, GROUND.rule, "Handbook: Holds"):
        assert words in card.text
    assert not card.find("img")

    (metadata,), (evidence,) = (tmp_path / "open").glob("*.json"), tmp_path.rglob("evidence.json")
    for path in (metadata, evidence):
        stored = json.loads(path.read_bytes())
        del stored.get("instance", stored)["explanations"]
        path.write_text(json.dumps(stored), "utf-8")
    assert shown(tmp_path, address) == []
    (result,) = RunFolder(tmp_path).results()
    detail = episode_detail(tmp_path.resolve(), result, tmp_path.resolve())
    assert (detail["explanations"], detail["notes"]) == ([], [])


def test_the_reports_episode_view_shows_it_as_text(tmp_path, page):
    finish_one(tmp_path)
    report.main([str(tmp_path)], standalone_mode=False)
    page.goto((tmp_path / "report.html").as_uri() + "#episodes")
    page.locator("a[href^='#episode?']").first.click()
    for words in (WHY.outcome, GROUND.finding, GROUND.rule, "Handbook: Holds"):
        expect(page.locator("#explanations")).to_contain_text(words)
    assert page.evaluate("window.hit") is None
