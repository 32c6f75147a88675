"""Walkthroughs in a person's own browser, studies, and attempts that outlive the server."""

import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from portalsim.agent_driver.executors import solution
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.tasks.playbooks import intents
from portalsim.world.store import World

from support import TOKEN, http, lines, serving

NO_BROWSER = {**os.environ, "PORTALSIM_BROWSER": "no-such-browser"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    with serving(folder, env=NO_BROWSER) as (url, _):
        assert url.startswith("http://127.0.0.1:")
        yield f"{url}/?token={TOKEN}", folder / "runs/served"


def finish(page):
    page.get_by_role("button", name="Finish").click()
    page.get_by_role("button", name="Yes, finish").click()


def named(words):
    return re.compile(
        rf"^\s*{re.escape(words.removesuffix('*'))}".replace("/", r"\/") + ("" if words.endswith("*") else r"\s*$")
    )


def work(desktop, play):
    """Carry out a solution as a person would: by what things are called, with their own mouse and keyboard."""
    frame, read = desktop.frame_locator("[name=ehr]"), None
    while True:
        try:
            intent = play.send(read)
        except StopIteration:
            return
        match intent:
            case intents.Tab(id):
                desktop.locator(f"[role=tab][data-tab={id}]").click()
                frame = desktop.frame_locator(f"[name={id}]")
            case intents.Click(name, row):
                scope = frame.get_by_role("row").filter(has_text=row) if row else frame
                found = scope.get_by_role("link", name=named(name)).or_(scope.get_by_role("button", name=named(name)))
                if isinstance(intent, intents.ClickIfThere) and not found.count():
                    read = ""
                else:
                    read = found.first.inner_text()
                    found.first.click()
            case intents.Fill(label, text, enter):
                frame.get_by_role("textbox", name=named(label)).fill(text)
                if enter:
                    frame.get_by_role("textbox", name=named(label)).press("Enter")
            case intents.Choose(label, option):
                (choices := frame.get_by_role("combobox", name=named(label))).click()
                choices.get_by_role("option", name=named(option)).click()
            case intents.Tick(label, group):
                (frame.get_by_role("group", name=group) if group else frame).get_by_label(named(label)).check()
            case intents.Read(label):
                read = frame.locator(f"dt:text-is('{label}') + dd").first.inner_text()
        frame.locator("html:not([aria-busy]) body[data-now]").wait_for()


@pytest.mark.parametrize(
    "task", ["brain-mri-eligibility/covered", "den-necessity/therapy-came-first", "dme-cpap/qualifies"]
)
@pytest.mark.slow
def test_a_person_works_each_workflow_and_sees_each_check(served, page, task):
    (url, out), scenario = served, task.partition("/")[0]
    seed = next(seed for seed in count() if catalog.pick(scenario, seed).id == task)
    page.goto(url)
    page.get_by_label("Seed").fill(str(seed))
    page.get_by_role("button", name=f"Start {scenario}").click()
    built = build(catalog.pick(task, seed), seed)
    expect(page.locator("#goal")).to_have_text(built.instance.goal)
    world = World.open(out / "open" / f"{page.url.rpartition('/')[2]}.sqlite")
    work(page.frame_locator("iframe"), solution(replace(built, world=world)))
    world.close()
    finish(page)
    expect(page.get_by_role("heading", name="Passed")).to_be_visible()
    for check in built.instance.checks:
        expect(page.get_by_role("row", name=check.name).get_by_role("rowheader")).to_have_text("Passed")
    stored = lines(out / "results.jsonl")[-1]
    assert (stored["task"], stored["agent"], stored["status"]) == (task, "person", "passed")
    assert (out / stored["path"] / "evidence.json").exists()


def test_free_play_and_a_failed_check(served, page):
    page.goto(served[0])
    page.get_by_role("button", name="Free play").click()
    expect(page.frame_locator("iframe").frame_locator("[name=ehr]").get_by_role("heading")).to_have_text(
        "Referral work queue"
    )
    page.get_by_role("link", name="Leave").click()
    page.get_by_role("button", name="Start dme-cgm-order").click()
    finish(page)
    expect(page.get_by_role("cell", name="Status: New")).to_be_visible()


def test_the_start_page_filters_starts_once_and_is_never_stale(served, page):
    url, out = served
    before, starts = set(out.glob("open/*.json")), page.get_by_role("button", name="Start dme-")
    page.goto(url)
    page.get_by_label("Filter").fill("WHEELCHAIR  weight")
    expect(starts).to_have_count(1)
    expect(page.get_by_role("heading", name="Denials")).to_be_hidden()
    page.get_by_label("Seed").fill("7")
    page.get_by_label("Seed").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Now press Start beside a case.")
    starts.dblclick()
    expect(page.locator("#briefing")).to_contain_text("The rules are in the Handbook")
    (metadata,) = set(out.glob("open/*.json")) - before
    page.go_back()
    row = page.locator("#unfinished tr", has_text="Lightweight wheelchair")
    row.get_by_role("button", name="Discard").click()
    page.get_by_role("button", name="Keep it").click()
    row.get_by_role("button", name="Discard").click()
    assert metadata.exists()
    page.get_by_role("button", name="Yes, discard").click()
    expect(row).to_have_count(0)
    assert not metadata.exists()


def test_finish_asks_first_names_unsaved_forms_and_leaves_the_desktop_alone(served, page):
    page.goto(served[0])
    page.get_by_role("button", name="Start dme-enteral-order").click()
    ehr, question = page.frame_locator("iframe").frame_locator("[name=ehr]"), page.get_by_role("dialog")
    (box := ehr.get_by_role("textbox", name="Find")).fill("half typed")
    tell = "(_, titles) => top.postMessage({portalsim: 'drafts', titles}, '*')"
    box.evaluate(tell, ["<b>New note</b>"])
    page.locator("#goal").evaluate(tell, ["From another origin"])
    page.get_by_role("button", name="Finish").dblclick()
    expect(question).to_contain_text("not yet saved or sent, is not")
    expect(question.get_by_role("listitem")).to_have_text(["<b>New note</b>"])
    box.evaluate(tell, [])
    expect(page.locator("#drafts")).to_be_hidden()
    page.get_by_role("button", name="Keep working").click()
    expect(question).to_be_hidden()
    expect(box).to_have_value("half typed")
    box.fill(item := re.search(r"EQ\d+", page.locator("#goal").inner_text())[0])
    box.press("Enter")
    ehr.get_by_role("link", name="Add note").click()
    ehr.get_by_role("textbox", name="Note").fill("half written")
    page.get_by_role("button", name="Finish").click()
    expect(question.get_by_role("listitem")).to_have_text([f"Add note to {item}"])


@pytest.mark.slow
def test_thirty_attempts_survive_a_killed_server_with_every_acknowledged_write(tmp_path):
    acknowledged, enough = {}, threading.Barrier(31, timeout=120)

    def write_notes(opened):
        ehr = opened["url"].replace("desktop/", "ehr/")
        item = http(f"{ehr}referrals/{opened['goal'].split()[2]}")[1].decode()
        address = ehr + re.search(r'ehr/(patients/\d+/new-note[^"]*)', item)[1]
        token = re.search(r'name="_csrf" value="(\w+)"', http(address)[1].decode())[1]
        for number in range(500):
            try:
                assert http(address, urlencode({"_csrf": token, "text": f"Note {number}."}).encode())[0] == 200
            except Exception as error:
                assert not isinstance(error, AssertionError)
                return
            acknowledged[opened["id"]] = number + 1
            if number == 0:
                enough.wait()

    with serving(tmp_path) as (url, process), ThreadPoolExecutor(30) as pool:
        attempts = [
            http(f"{url}/api/episodes", {"task": "lumbar-mri", "seed": n, "browser": "external"})[1] for n in range(30)
        ]
        writers = [pool.submit(write_notes, each) for each in attempts]
        enough.wait()
        while sum(acknowledged.values()) < 100 and not any(writer.done() for writer in writers):
            threading.Event().wait(0.05)
        process.kill()
        for writer in writers:
            writer.result()
    with serving(tmp_path) as (url, _):
        for each in attempts:
            page = http(each["url"].replace("desktop/", f"ehr/referrals/{each['goal'].split()[2]}"))[1].decode()
            assert all(f"Note {number}." in page for number in range(acknowledged[each["id"]]))
        assert http(f"{url}/api/episodes/{attempts[0]['id']}/finish", method="POST")[1]["status"] == "failed"
    assert len(lines(tmp_path / "runs/served/results.jsonl")) == 1


@pytest.mark.slow
def test_a_study_is_blind_timed_and_one_try_and_outlives_the_server(tmp_path):
    arguments, pages = ("--study", "lumbar-mri,dme-cgm-order", "--participants", "3"), []

    def visit(address):
        _, body = http(address, None, Host="office-pc.example:8400")
        pages.append(body.decode())
        return pages[-1]

    def post(address, **form):
        pages.append(http(address, urlencode(form).encode())[1].decode())
        return pages[-1]

    with serving(tmp_path, *arguments) as (url, process):
        paths = [process.stdout.readline().split(url)[1].strip() for _ in range(3)]
        assert http(f"{url}/api/episodes", {"task": "lumbar-mri"})[0] == http(f"{url}/study/guess")[0] == 404
        first = post(url + paths[0], case=0, start="")
        assert post(url + paths[0], case=0, start="") == first
        assert 'src="http://office-pc.example:' in visit(url + paths[0])
    with serving(tmp_path, *arguments) as (url, _):
        assert post(url + paths[0], case=5) == first
        for path in paths:
            for number in (0, 1):
                post(url + path, case=number, start="")
                post(url + path, case=number)
                post(url + path, case=number)
            assert "Thank you" in post(url + path, case=0, start="")
    assert not [page for page in pages if re.search(r"lumbar|dme-|criteria|Score|Failed", page)]
    results = lines(tmp_path / "runs/study/results.jsonl")
    assert sorted(result["participant"] for result in results) == ["p01", "p01", "p02", "p02", "p03", "p03"]
    assert len({result["task"] for result in results}) == 5
    assert all(result["seconds"] > 0 for result in results)


def test_a_folder_has_one_server(served, inline_cli, browser_name):
    # With `browser_name`, pytest runs this beside the tests above, and does not start their server a second time.
    assert "another portalsim is using" in inline_cli("serve", "--port", "0", "--out", served[1]).stderr
