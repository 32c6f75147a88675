"""Spare screens, paced frames and the direct pipe, which save time and must not show in a screenshot."""

import re

from portalsim.agent_driver.browser import launch
from portalsim.agent_driver.browser.playwright_browser import PlaywrightBrowser
from portalsim.agent_driver.browser.shell import Shell
from portalsim.agent_driver.driver import Driver
from portalsim.tasks import catalog

from support.provider import in_thread

TASK = catalog.pick("lumbar-mri/criteria-met", 0)
ACTIONS = [
    {"type": "back"},
    {"type": "move", "x": 60, "y": 300},
    {"type": "scroll", "x": 600, "y": 500, "dy": 200},
    {"type": "zoom", "region": [0, 0, 400, 250]},
    {"type": "key", "keys": "ctrl+2"},
    {"type": "key", "keys": "Tab"},
    {"type": "navigate", "url": "ehr/handbook"},
    {"type": "drag", "path": [[400, 200], [700, 300]]},
    {"type": "back"},
]


async def seen_in(driver, seed, folder):
    episode = await driver.episode(TASK, seed, folder)
    seen = [episode.observe(), *[await episode.step(action) for action in ACTIONS]]
    await episode.close()
    assert [bool(each.error) for each in seen] == [False, True] + [False] * (len(ACTIONS) - 1)
    return episode.screen, [each.screenshot for each in seen]


def test_a_spare_screen_and_paced_frames_change_no_pixel(tmp_path, monkeypatch):
    async def main():
        fast, plain = Driver(), Driver()
        await (await fast.episode(TASK, 1, tmp_path)).close()
        spare, _ = await fast._screens._spares[0]
        screen, shots = await seen_in(fast, 2, tmp_path)
        assert screen is spare
        assert screen.frames.paced == (launch.flags_for(fast.pool.executable) != launch.FLAGS)
        await fast.close()
        assert isinstance(screen.browser, Shell) == screen.frames.paced
        monkeypatch.setattr(launch, "_is_linux_shell", lambda executable: False)
        screen, expected = await seen_in(plain, 2, tmp_path)
        await plain.close()
        assert isinstance(screen.browser, PlaywrightBrowser)
        assert not screen.frames.paced
        assert len(set(expected)) > 6
        assert [number for number, shot in enumerate(shots) if shot != expected[number]] == []

    in_thread(main())


def test_spares_are_kept_for_as_many_episodes_as_end_together(tmp_path):
    async def main():
        driver = Driver()
        for together in (1, 1, 2):
            for episode in [await driver.episode(TASK, 1, tmp_path) for _ in range(together)]:
                await episode.close()
            assert len(driver._screens._spares) == together
        await driver.close()

    in_thread(main())


def test_a_spare_screen_that_died_costs_no_episode(tmp_path):
    async def main():
        driver = Driver()
        await (await driver.episode(TASK, 1, tmp_path)).close()
        spare, _ = await driver._screens._spares[0]
        await spare.browser.close()
        episode = await driver.episode(TASK, 2, tmp_path)
        assert not (await episode.step({"type": "navigate", "url": "ehr/handbook"})).error
        await episode.close()
        await driver.close()

    in_thread(main())


def test_a_zoom_leaves_no_trace_on_the_screen(sim):
    with sim.episode(TASK.id, 1) as episode:
        before = episode.observe().screenshot
        for region in ([980, 600, 1280, 800], [5, 5, 6, 6]):
            assert episode.step({"type": "zoom", "region": region}).screenshot != before
            assert episode.step({"type": "wait"}).screenshot == before


def test_letters_typed_in_a_list_join_within_a_turn_however_fast_the_turns_come(sim):
    def keys(*names):
        return [{"type": "key", "keys": name} for name in names]

    def priority(turn):
        return re.search(r'combobox "Priority" value="(\w+)', episode.step(turn).tree)[1]

    with sim.episode(TASK.id, 1, observe="tree") as episode:
        number = int(re.search(r'\[(\d+)\] combobox "Priority"', episode.observe().tree)[1])
        episode.step([{"type": "click", "element": number}, *keys("Escape")])
        assert [priority({"type": "type", "text": text}) for text in ("ST", "Ro")] == ["STAT", "Routine"]
        assert priority(keys("a", "s")) == "ASAP"
        assert priority([*keys("r"), {"type": "wait"}, *keys("s")]) == "STAT"
        assert priority(keys("Space", "Up", "Space")) == "ASAP"
