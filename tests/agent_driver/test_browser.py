"""Episodes in the real browser."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

import portalsim
from portalsim.agent_driver.server import Server
from portalsim.portals.site import Site
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Read, Tab
from portalsim.world.schema import File

from support import in_page, lines, point

TASK = "lumbar-mri/criteria-met"


@pytest.fixture
def episode(sim):
    with sim.episode(TASK, seed=3) as opened:
        yield opened


@pytest.fixture(scope="module")
def long_episode(sim):
    with sim.episode(TASK, seed=3, max_steps=2000) as opened:
        yield opened


@pytest.fixture
def shared(long_episode):
    """An open episode on the referral queue, for the tests that need no new one."""
    long_episode.step([{"type": "key", "keys": "Escape"}, {"type": "navigate", "url": "ehr/referrals"}])
    return long_episode


def act(episode, kind, **fields):
    seen = episode.step({"type": kind, **fields})
    assert seen.error is None
    return seen


def typed(episode):
    return in_page(episode, "page.activeElement.value")


def open_referral(episode):
    point(episode, Fill("Find", episode.goal.split()[2], enter=True))


def size(png):
    return Image.open(BytesIO(png)).size


def test_the_first_observation(episode):
    seen = episode.observe()
    assert (size(seen.screenshot), seen.step, seen.done, seen.error) == ((1280, 800), 0, False, None)
    assert seen.goal.startswith("Work referral RF")
    assert seen.max_steps >= 300


def test_typing_and_editing_keys(shared):
    point(shared, Fill("Find", "old words"))
    act(shared, "key", keys="ctrl+a")
    act(shared, "type", text="Zo\u00eb ab")
    act(shared, "key", keys="BackSpace", repeat=2)
    act(shared, "key", keys="shift+c")
    act(shared, "key_down", keys="shift")
    act(shared, "key", keys="d")
    act(shared, "key_up", keys="shift")
    assert typed(shared) == "Zo\u00eb CD"
    act(shared, "type", text="new", clear=True)
    assert typed(shared) == "new"


def test_tab_and_enter_in_typed_text_are_keys(episode):
    point(episode, Tab("payer-a"), Fill("User name", "x"))
    act(episode, "type", text="aldercreek.jellery\tMaple-2748\n", clear=True)
    assert in_page(episode, "page.title").startswith("Home")


def test_a_drop_down_list_works_by_keyboard(shared):
    open_referral(shared)
    point(shared, Click("Record payer decision"), Fill("Payer reference", "x"))
    act(shared, "key", keys="shift+Tab")
    act(shared, "type", text="Den")
    assert typed(shared) == "denied"


def test_the_last_option_of_a_long_list_low_on_the_screen_can_be_clicked(shared):
    point(shared, Tab("fax"), Click("IN*"), Choose("Document type", "Tuberculosis test result"))
    assert typed(shared) == "tb-result"


def test_selecting_by_drag_or_double_click_then_copy_and_paste(shared):
    open_referral(shared)
    member = point(shared, Read("Member ID"))
    x, y = in_page(
        shared,
        "{const b = [...page.querySelectorAll('dd')].find(d => /^ZZQ/.test(d.textContent))"
        ".getBoundingClientRect(); return [b.left, b.top + 43]}",
    )
    by_hand = [
        {"type": "mouse_down", "x": x, "y": y},
        {"type": "move", "x": x + 50, "y": y},
        {"type": "mouse_up", "x": x + 150, "y": y},
    ]
    for select in (
        {"type": "click", "x": x + 20, "y": y, "count": 2},
        {"type": "drag", "path": [[x, y], [x + 150, y]]},
        by_hand,
    ):
        point(shared, Fill("Find", "junk"))
        act(shared, "key", keys="ctrl+a ctrl+x")
        assert typed(shared) == ""
        assert shared.step(select).error is None
        act(shared, "key", keys="ctrl+c")
        act(shared, "click", x=1060, y=53)
        act(shared, "key", keys="ctrl+v")
        assert typed(shared) == member


def test_a_tab_keeps_its_form_and_back_moves_only_the_front_tab(episode):
    point(episode, Click("Patients"), Tab("payer-a"), Fill("User name", "half done"), Tab("ehr"), Click("Handbook"))
    act(episode, "back")
    act(episode, "key", keys="alt+Left")
    assert in_page(episode, "page.title").startswith("Referral work queue")
    assert "no page to go back to" in episode.step({"type": "back"}).error
    act(episode, "forward")
    assert in_page(episode, "page.title").startswith("Patients")
    act(episode, "key", keys="ctrl+Tab")
    assert typed(episode) == "half done"


def test_zoom_magnifies_and_leaves_the_screen_as_it_was(shared):
    open_referral(shared)
    point(shared, Click("Place on hold"))
    before = act(shared, "click", x=300, y=200).screenshot
    assert in_page(shared, "!!page.querySelector('select:open')")
    zoomed = act(shared, "zoom", region=[0, 0, 320, 100]).screenshot
    assert size(zoomed) == (1280, 400)
    assert Image.open(BytesIO(zoomed)).getpixel((4, 200))[:3] == (0x17, 0x44, 0x3F)
    assert act(shared, "wait", seconds=3600).screenshot == before
    assert act(shared, "cursor_position").results[0].output == "X=300,Y=200"


def test_a_double_click_posts_once(shared):
    open_referral(shared)
    point(shared, Click("Physical therapy summary"))
    act(shared, "click", x=1205, y=153, count=2)
    assert len(shared._attempt.world.find(File, deleted=False)) == 1


@pytest.mark.slow
def test_no_screenshot_is_stale_when_the_server_is_slow(sim, monkeypatch):
    dispatch = Site.__call__

    def slowly(self, environ, start_response):
        time.sleep(0.2)
        return dispatch(self, environ, start_response)

    monkeypatch.setattr(Site, "__call__", slowly)
    with sim.episode(TASK) as episode:
        steps = [
            Fill("Find", episode.goal.split()[2], enter=True),
            Click("Physical therapy summary"),
            Click("Next page"),
            Click("Download"),
        ]
        steps += [
            Tab("payer-a"),
            Click("Sign in"),
            Tab("downloads"),
            Tab("ehr"),
            {"type": "scroll", "x": 600, "y": 500, "dy": 300},
            {"type": "key", "keys": "Home"},
            {"type": "back"},
        ]
        shots = [episode.observe().screenshot]
        for step in steps:
            episode.step(step) if isinstance(step, dict) else point(episode, step)
            shots.append(episode.observe().screenshot)
            time.sleep(0.45)
            assert act(episode, "wait").screenshot == shots[-1] != shots[-2], step


def test_a_batch_stops_at_a_bad_action(episode):
    seen = episode.step([{"type": "wait"}, {"type": "click", "x": 9999, "y": 1}, {"type": "done"}])
    assert [result.ran for result in seen.results] == [True, True, False]
    assert (seen.step, seen.done) == (2, False)
    assert "off the screen" in seen.error
    for junk in (None, [], "click", {"type": "type", "text": object()}, {1: 2}):
        assert episode.step(junk).error
    assert act(episode, "done", message="Stopping.").done
    assert episode.step({"type": "wait"}).error == "the episode is over"
    result = episode.finish()
    assert (result.status, result.steps, result.message, result.ended) == ("failed", 8, "Stopping.", "done")


def test_the_budget_ends_an_episode_inside_a_batch(episode):
    episode._episode._observation = replace(episode.observe(), max_steps=2)
    seen = episode.step(portalsim.Turn([{"type": "wait"}] * 3, "Thinking.", {"input": 7}))
    assert (seen.step, seen.done, seen.results[-1].ran) == (2, True, False)
    result = episode.finish()
    assert (result.ended, result.cause, result.tokens) == ("out-of-steps", "out-of-steps", {"input": 7})
    assert result.waste["repeated_actions"] == 1


def test_episodes_share_no_rows_downloads_sign_in_or_clipboard(sim):
    with sim.episode(TASK) as first:
        open_referral(first)
        point(
            first,
            Click("Record payer decision"),
            Choose("Status", "Denied"),
            Fill("Payer reference", "CS1", enter=True),
        )
        point(
            first,
            Click("Physical therapy summary"),
            Click("Download"),
            Tab("payer-a"),
            Fill("User name", "aldercreek.jellery"),
        )
        act(first, "key", keys="ctrl+a ctrl+c")
        point(first, Fill("Password", "Maple-2748", enter=True))
        in_page(first, "{page.cookie = 'left=behind'; localStorage.left = 'behind'}")
    with sim.episode(TASK) as second:
        open_referral(second)
        assert point(second, Read("Reference")) == "\u2014"
        point(second, Tab("downloads"))
        assert "Nothing yet" in in_page(second, "page.body.innerText")
        point(second, Tab("payer-a"), Fill("User name", "x"))
        act(second, "key", keys="ctrl+v shift+Insert ctrl+shift+v")
        assert second.step({"type": "click", "button": "middle"}).error
        assert typed(second) == "x"
        assert in_page(second, "page.cookie + localStorage.length") == "0"


def test_the_browser_reaches_only_its_own_portals(sim, episode):
    hits = []

    def neighbour(environ, start_response):
        hits.append(environ["PATH_INFO"])
        start_response("200 OK", [])
        return [b"reached"]

    server = Server(neighbour)
    with sim.attempt(TASK) as other:
        mine, theirs, port = episode._attempt.mount, other._attempt.mount, sim._driver.server.port
        outside = [f"http://127.0.0.1:{server.port}/", f"http://{mine.host}:{server.port}/", other.url]
        outside += [f"http://{theirs.host}:{port}{theirs.path}", f"http://{mine.host}:{port}{theirs.path}"]
        for url in [*outside, "about:blank", "javascript:1", f"ehr/../../{theirs.token}/ehr/", "ehr/%2e%2e/desktop/"]:
            assert "only its own portals" in episode.step({"type": "navigate", "url": url}).error
        act(episode, "navigate", url="ehr/handbook")
        assert in_page(episode, "page.title").startswith("Prior authorization")

        async def statuses():
            cdp, replies, found = episode._episode.screen.cdp, asyncio.Queue(), []
            cdp.on("Network.responseReceived", lambda event: replies.put_nowait(event["response"]))
            await cdp.send("Network.enable")
            for url in [f"http://{mine.host}:{port}{mine.path}", *outside]:
                await cdp.send("Page.navigate", {"url": url})
                while (reply := await asyncio.wait_for(replies.get(), 30))["url"] != url:
                    pass
                found.append(reply["status"])
            return found

        assert sim._wait(statuses()) == [200, 403, 403, 403, 403, 404]
    server.close()
    assert hits == []


def test_a_lost_browser_is_an_error_for_its_own_episode_alone(sim, shared):
    with sim.episode(TASK) as doomed:
        sim._wait(doomed._episode.screen.browser.close())
        seen = doomed.step({"type": "click", "x": 5, "y": 300})
        assert seen.done
        assert "browser failed" in seen.error
        assert doomed.finish().status == "error"
    act(shared, "click", x=5, y=300)


def test_it_works_from_threads_and_inside_a_running_loop(sim):
    def one(seed):
        with sim.episode(TASK, seed) as episode:
            return act(episode, "click", x=400, y=500).goal

    async def in_a_notebook():
        return one(2)

    with ThreadPoolExecutor(3) as pool:
        looped = pool.submit(asyncio.run, in_a_notebook())
        assert len({*pool.map(one, (0, 1)), looped.result()}) == 3


def test_episodes_and_attempts_save_into_one_run_folder(sim, episode, tmp_path):
    act(episode, "click", x=400, y=500)
    assert episode.save(tmp_path, agent="mine") == episode.save(tmp_path)
    with sim.attempt(TASK, seed=3) as attempt:
        attempt.save(tmp_path)
    first, second = lines(tmp_path / "results.jsonl")
    assert (first["agent"], first["trial"], second["trial"]) == ("mine", 0, 1)
    assert [step["action"]["x"] for step in lines(tmp_path / first["path"] / "steps.jsonl")] == [400]


def test_another_screen_size():
    with portalsim.Simulator(screen=(1024, 768)) as small, small.episode(TASK) as episode:
        assert size(act(episode, "click", x=1023, y=767).screenshot) == (1024, 768)
        assert episode.step({"type": "click", "x": 1024, "y": 5}).error
