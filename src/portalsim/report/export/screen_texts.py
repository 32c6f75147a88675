"""The text of a stored episode's screenshots: as its run stored it, or else as a replay finds it."""

import asyncio
import json
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import Driver
from portalsim.agent_driver.replay import Recording, play_again
from portalsim.agent_driver.screen_text import read_screen, text_file
from portalsim.runs import recordings
from portalsim.runs.folder import RunFolder
from portalsim.world.errors import PortalsimError

from .stored_turns import StoredTurn

if TYPE_CHECKING:
    from portalsim.agent_driver.screen_episode import ScreenEpisode

ScreenTexts = dict[int, list[str]]
"""The passages of each screenshot whose text is known, by its step."""


def stored_texts(folder: Path, turns: list[StoredTurn]) -> ScreenTexts:
    """Read the text that was stored with the screenshot before each turn."""
    files = {each.seen.step: text_file(folder, each.seen.step) for each in turns if each.seen.screenshot}
    return {step: list(map(str, json.loads(file.read_bytes()))) for step, file in files.items() if file.exists()}


def replayed_texts(run: RunFolder, result: Result, turns: list[StoredTurn]) -> ScreenTexts:
    """Play an episode again, and read each screen that comes out just as it was stored."""
    texts: ScreenTexts = {}
    with suppress(PortalsimError), tempfile.TemporaryDirectory(prefix="portalsim-") as scratch:
        asyncio.run(_replay(recordings.read(run, result), turns, Path(scratch), texts))
    return texts


async def _replay(recording: Recording, turns: list[StoredTurn], scratch: Path, texts: ScreenTexts) -> None:
    driver = Driver()
    try:
        episode = cast("ScreenEpisode", await play_again(driver, recording, turns[0].seen.step, scratch))
        try:
            for each in turns:
                if episode.observe().done:
                    break
                if episode.observe().screenshot == each.seen.screenshot:
                    texts[each.seen.step] = (await read_screen(episode)).passages
                await episode.step(each.turn)
        finally:
            await episode.close()
    finally:
        await driver.close()
