"""Carrying out a reference solution in the real browser, and logging what was inside the viewport."""

import asyncio
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.browser import DEADLINE
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import Driver
from portalsim.agent_driver.executors import Stuck, solution
from portalsim.agent_driver.executors.pointer import PointerExecutor
from portalsim.agent_driver.screen_text import read_screen
from portalsim.tasks.instance import BuiltInstance
from portalsim.tasks.playbooks.intents import Intents

from .visibility import VisibilityLog


class BrowserRun(NamedTuple):
    """The outcome of a reference solution in the browser."""

    result: Result
    visible: VisibilityLog
    """What was in the viewport. It is not kept for a backlog."""
    stuck: str
    """Why the solution could not go on, or "" if it ended."""
    screenshot: bytes


@cache
def _shared_driver() -> tuple[asyncio.AbstractEventLoop, Driver]:
    """Start one browser for as long as the process lives. Playwright closes it when the process ends."""
    return asyncio.new_event_loop(), Driver()


def play(built: BuiltInstance) -> BrowserRun:
    """Carry out an instance's solution in the browser. This works on `built.world` itself, and closes it."""
    loop, driver = _shared_driver()
    folder = Path(tempfile.mkdtemp(prefix="portalsim-"))
    try:
        return loop.run_until_complete(_play(driver, built, folder))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


async def _play(driver: Driver, built: BuiltInstance, folder: Path) -> BrowserRun:
    episode = await driver.open(Attempt.of(built, driver.site), folder)
    episode.captures = False
    episode.attempt.built = None  # Otherwise finishing would play the solution again to count its steps.
    visible, stuck = VisibilityLog(), ""

    async def log_viewport(scrolled: bool = True) -> None:
        shown = await read_screen(episode, always=scrolled)
        visible.add(shown.lines, True)
        visible.pages_read.update(page.id for page in shown.pages)

    async def work(intents: Intents) -> None:
        """Carry out a solution, or one day of a backlog's, and say that it is done."""
        executor, day = PointerExecutor(episode.screen), episode.observe().day
        with suppress(StopIteration):
            intent = next(intents)
            while True:
                if day is None:
                    visible.intend(intent)
                    visible.add([])
                async for action in executor.actions_for(intent):
                    observation = await episode.step(action)
                    if observation.error:
                        raise Stuck(f"an action was refused: {observation.error}")
                    if day is None:
                        await log_viewport(action["type"] == "scroll")
                    elif observation.done or observation.day != day:
                        raise Stuck(f"day {day} ran out of minutes or of steps")
                intent = intents.send(executor.text_read)
        await episode.step({"type": "done"})

    try:
        visible.add([built.instance.goal])
        await log_viewport()
        try:
            while not episode.observe().done:
                await work(solution(built))
        except Stuck as error:
            stuck = str(error)
        screenshot = b""
        with suppress(Exception):  # The result says if the browser has failed.
            screenshot = await asyncio.wait_for(episode.screen.capture(), DEADLINE)
        return BrowserRun(await episode.finish(), visible, stuck, screenshot)
    finally:
        await episode.close()
