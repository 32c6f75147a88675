"""The pipe to the headless shell, and batches whose inner steps get no screenshot."""

import asyncio
import json
import struct
from dataclasses import replace

import pytest

from portalsim import PortalsimError
from portalsim.agent_driver.browser import cbor
from portalsim.agent_driver.browser.connection import CommandFailed, Connection
from portalsim.agent_driver.browser.find import shell_beside
from portalsim.agent_driver.browser.shell import Shell
from portalsim.report.detail import _steps

from support import lines
from support.provider import in_thread

TASK = "lumbar-mri/criteria-met"
TAB, ZOOM = {"type": "key", "keys": "Tab"}, {"type": "zoom", "region": [0, 0, 200, 100]}
FIELD = {"type": "click", "x": 1050, "y": 53}


def test_cbor_keeps_every_json_value():
    value = {
        "a": [0, 23, 24, -1, -25, 2**31, 1.5, True, False, None, [], {}],
        "\u00e9": "\U0001f600" * 40,
        "": "x" * 70_000,
    }
    message = cbor.encode(value)
    assert json.dumps(cbor.decode(message)) == json.dumps(value)
    assert cbor.size_of(message) == len(message)


class _Transport(list):
    write = list.append


def test_replies_may_come_in_pieces_and_a_lost_browser_fails_the_rest():
    inside = b"\xbf\x62id\x01\x66result\xd8\x18\x5a\0\0\0\x0b\xbf\x63png\xd6\x43\xff\0\xff\xff\xff"
    reply = b"\xd8\x18\x5a" + struct.pack(">I", len(inside)) + inside

    async def main():
        connection = Connection()
        connection.connection_made(_Transport())
        first, second = (asyncio.ensure_future(connection.browser.send(name)) for name in "ab")
        await asyncio.sleep(0)
        for byte in reply:
            connection.data_received(bytes([byte]))
        assert await first == {"png": b"\xff\0\xff"}
        connection.connection_lost(None)
        for waiting in (second, connection.browser.send("c")):
            with pytest.raises(CommandFailed, match="the browser has been closed"):
                await waiting
        with pytest.raises(CommandFailed):
            await Shell.start("/bin/false", [])

    in_thread(main())


@pytest.mark.parametrize("name", ["chrome-linux/headless_shell", "chrome-headless-shell-linux64/chrome-headless-shell"])
def test_playwrights_own_shell_is_found_beside_its_chromium(tmp_path, name):
    chromium, shell = (
        str(tmp_path / "chromium-1200/chrome-linux/chrome"),
        tmp_path / "chromium_headless_shell-1200" / name,
    )
    assert shell_beside(chromium) is None
    shell.parent.mkdir(parents=True)
    shell.touch()
    assert shell_beside(chromium) == str(shell)


def test_a_batch_does_the_same_without_its_inner_screenshots(sim, tmp_path):
    turns = [
        [FIELD, {"type": "type", "text": "Hu"}, TAB, ZOOM, TAB, {"type": "click", "x": 5, "y": 9000}, TAB],
        [FIELD, FIELD, {"type": "key", "keys": "Right"}, {"type": "type", "text": "a"}, {"type": "screenshot"}],
    ]
    seen, results = {}, {}
    for keep in ("all", "turns"):
        with sim.episode(TASK, keep=keep) as episode:
            seen[keep] = [episode.step(turn) for turn in turns]
            results[keep] = episode.save(tmp_path / keep)
    assert seen["all"] == seen["turns"]
    assert replace(results["all"], seconds=0) == replace(results["turns"], seconds=0)
    assert results["turns"].waste["repeated_actions"] == 1
    assert seen["turns"][1].results[2].output == "That changed nothing on the screen."

    whole, sparse = (tmp_path / keep / result.path for keep, result in results.items())
    kept, logged = sorted(each.name for each in sparse.glob("*.png")), lines(sparse / "steps.jsonl")
    assert len(list(whole.glob("*.png"))) == 12
    assert kept == ["0000.png", "0004.png", "0006.png", "0011.png"]
    assert [line["screenshot"] for line in logged if "screenshot" in line] == kept[1:]
    assert all((sparse / name).read_bytes() == (whole / name).read_bytes() for name in kept)
    assert _steps(logged, set(kept))[1] == {"png": "0011.png"}
    with sim.replay(sparse) as again:
        assert again.observe().screenshot == seen["turns"][1].screenshot
    with pytest.raises(PortalsimError, match="keep"):
        sim.episode(TASK, keep="none")


def test_a_click_that_needs_a_disk_is_refused_in_its_own_step(sim):
    controls = '<a href=x download style="display: block; height: 50px">Save</a><input type=file>'
    with sim.episode(TASK) as episode:
        script = f"desktop.front().contentDocument.body.innerHTML = {json.dumps(controls)}"
        sim._wait(episode._episode.screen.evaluate(script))
        errors = [episode.step({"type": "click", "x": 20, "y": y}).error for y in (50, 95, 400)]
    assert errors == [
        "this computer has no other disk; the file is in Downloads",
        "this computer has no other files; choose from Downloads",
        None,
    ]
