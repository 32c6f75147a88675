"""A person works a backlog over several sittings, by themselves or in a study."""

from contextlib import closing
from dataclasses import replace
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from portalsim.agent_driver.backlog_play import play_day
from portalsim.fixtures.background import background
from portalsim.portals.site import Site
from portalsim.tasks import catalog
from portalsim.tasks.backlog.clerks import REFERENCE
from portalsim.web import Listener, attempt_store, create_app, create_study_app
from portalsim.web.study import Study
from portalsim.world.commands.registry import COMMANDS, end_day, execute
from portalsim.world.commands.working_day import CloseDay, OpenPage, ReadPage

from support import TOKEN, lines
from support.backlogs import small_backlog
from support.served import served

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def built(monkeypatch):
    """Whichever level is started, it is this small backlog."""
    small = small_backlog(days=2, load=40)
    monkeypatch.setattr(
        attempt_store, "build", lambda *_, **__: replace(small, world=small.instance.start(background()))
    )
    return small


def read(reply):
    return BeautifulSoup(reply.text, "html.parser")


def test_a_backlog_is_worked_over_two_sittings_and_its_result_gives_the_lost_items_first(tmp_path, built):
    items = built.instance.backlog
    right = next(each for each in items if each.kind == "equipment" and each.expectations[0].secures)
    wrong = next(each for each in items if each is not right)
    with served(tmp_path) as server:
        home = read(server.client.get("/"))
        assert home.select_one("form h2").text == "The backlog"
        assert [each["value"] for each in home.select("#backlogs button")] == [f"backlog/level-{n}" for n in "12345"]
        address = server.client.post("/walk", data={"scenario": "backlog/level-1"}).location
        goal = read(server.client.get(address)).select_one("#goal").text
        assert "“End day”" in goal
        assert "you are done" not in goal
        assert "new mind" not in goal
        world = server.sessions.get(address.rpartition("/")[2]).world
        note = {"patient_id": wrong.patient_id, "about": wrong.id, "text": MARKUP}
        hold = {"item_id": wrong.id, "reason": "missing-document", "missing": "fax-cover", "route": "privacy"}
        execute(world, COMMANDS["add_note"].parse(note))
        execute(world, COMMANDS["hold"].parse(hold))
        assert "Day 1 of 2, 476 min left" in read(server.client.get("/")).select_one("#unfinished").text
        execute(world, CloseDay())  # The server is killed before the next day has begun.

    with served(tmp_path) as server:
        assert "Day 2 of 2, 480 min left" in read(server.client.get("/")).select_one("#unfinished").text
        attempt = server.sessions.get(address.rpartition("/")[2])
        assert attempt.instance == built.instance
        only = built.instance.model_copy(update={"backlog": [right]})
        play_day(replace(built, world=attempt.world, instance=only), REFERENCE, Site())
        server.client.post(address)

    with served(tmp_path) as server:
        page, home = (read(server.client.get(each)) for each in (address, "/"))
    (result,) = lines(tmp_path / "results.jsonl")
    assert (result["agent"], result["conditions"]) == ("person", {"memory_across_days": True})
    net = round(100 * (right.value - wrong.value) / sum(each.value for each in items))
    figures = [f"{net}%", f"${right.value / 100:,.2f}", "1", "1", str(len(items) - 2), "0"]
    assert [each.text for each in page.select(".figures dd")] == figures
    assert f"Net {net}%" in home.select_one("#finished").text
    first, *untouched, last = page.select(".item")
    assert (first["id"], last["id"], len(untouched)) == (wrong.id, right.id, len(items) - 2)
    graded = next(each for each in result["items"] if each["id"] == wrong.id)
    assert [each.text for each in first.select(".faults li")] == graded["faults"] != []
    assert graded["expected"] in first.text
    assert next(each for each in built.instance.explanations if each.item == wrong.id).grounds[0].rule in first.text
    assert MARKUP in first.select_one(".timeline").text
    assert not page.find("img")


def test_a_study_assigns_a_backlog_and_stores_its_result(tmp_path, built):
    with served(tmp_path) as server:
        study = Study.open(server.sessions.attempts.folder, catalog.select(["backlog"]), 5)
        assert len({person["assignment"][0][0] for person in study.participants}) == 5
        client = create_study_app(server.sessions, study).test_client()
        link = f"/study/{study.participants[0]['token']}"
        assert "several sittings" in client.get(link).text
        work = read(client.post(link, data={"case": "0", "start": ""}, follow_redirects=True))
        assert "will pass with nobody at the desk" in work.select_one("#finish").text
        assert "Thank you" in client.post(link, data={"case": "0"}, follow_redirects=True).text
    (result,) = lines(tmp_path / "results.jsonl")
    assert (result["participant"], result["net"], result["conditions"]) == ("p01", 0, {"memory_across_days": True})
    assert [each["status"] for each in result["items"]] == ["untouched"] * len(built.instance.backlog)


@pytest.mark.slow
def test_every_window_shows_the_time_no_click_is_charged_twice_and_the_last_day_leads_to_the_result(tmp_path, page):
    with served(tmp_path) as server, closing(Listener(create_app(server.sessions, TOKEN), "127.0.0.1", 0)) as listener:
        page.goto(f"http://127.0.0.1:{listener.port}/?token={quote(TOKEN)}")
        page.get_by_label("Start backlog/level-1").click()
        desktop, alone = page.frame_locator("iframe"), page.context.new_page()
        desktop.frame_locator("[name=ehr]").get_by_role("heading", name="My worklist").wait_for()
        world = server.sessions.get(page.url.rpartition("/")[2]).world

        def both_show(words):
            for window in (desktop, alone):
                expect(window.get_by_role("timer", include_hidden=True)).to_have_text(words, timeout=15_000)

        def end_the_day():
            desktop.get_by_role("button", name="End day").click()
            desktop.get_by_role("button", name="Yes, end day").click()

        alone.goto(page.locator("iframe").get_attribute("src").replace("desktop/", "ehr/worklist/notes"))
        both_show("Day 1 of 2, 478 min left")
        alone.get_by_role("textbox", name="Note").fill("A draft.")
        alone.reload()
        expect(alone.get_by_role("textbox", name="Note")).to_have_value("A draft.")
        both_show("Day 1 of 2, 477 min left")
        desktop.get_by_role("tab", name="Downloads").dblclick()
        desktop.locator("body").evaluate("() => desktop.settled()")
        both_show("Day 1 of 2, 476 min left")
        execute(world, OpenPage(address="/in/another/browser"))
        both_show("Day 1 of 2, 475 min left")
        page.get_by_role("button", name="Finish early").click()
        expect(page.locator("#finish")).to_contain_text("The rest of day 1, and 1 more working day, will pass")
        page.get_by_role("button", name="Keep working").click()

        page.route("**/end-day", lambda route: route.abort(), times=1)
        end_the_day()
        expect(desktop.get_by_role("alert")).to_contain_text("The server did not answer")
        end_the_day()
        both_show("Day 2 of 2, 480 min left")
        expect(alone.get_by_role("dialog")).to_contain_text("Day 1 has ended")
        desktop.get_by_role("button", name="Begin day 2").click()
        both_show("Day 2 of 2, 479 min left")

        for _ in range(240):
            execute(world, ReadPage(page="any"))
        expect(desktop.get_by_role("alert")).to_have_text('Today\'s time is up. Press "End day".', timeout=15_000)
        end_the_day()
        expect(page.get_by_text("Dollars secured")).to_be_visible(timeout=30_000)


def test_an_attempt_whose_last_day_has_ended_says_so_on_the_start_page(tmp_path):
    with served(tmp_path) as server:
        address = server.client.post("/walk", data={"scenario": "backlog/level-1"}).location
        for _ in range(2):
            end_day(server.sessions.get(address.rpartition("/")[2]).world)
        assert "Continue to see the result" in read(server.client.get("/")).select_one("#unfinished").text
