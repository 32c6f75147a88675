"""The players of a recording: portalsim, the floor and BrowserGym, behind one interface. Times are in seconds."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter

import psutil
from playwright.async_api import Browser, async_playwright

from portalsim import PortalsimError
from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.browser.frames import Frames
from portalsim.agent_driver.browser.launch import FLAGS, flags_for
from portalsim.agent_driver.browser.mouse import Mouse
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Action, Result
from portalsim.agent_driver.driver import SCREEN, Driver
from portalsim.tasks import catalog

from . import machine
from .peer import Peer
from .plan import DIRECT, FLOOR, OURS, PEER, TREE, UNPACED, Plan
from .recording import LARGE_BUDGET, SEED, open_driver

_CLOCK = (1200, 17)
SETTLED = "new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go))).then(() => desktop.settled())"


class Player(ABC):
    """One side's way to play one episode at a time."""

    attempt: Attempt

    def __init__(self, driver: Driver) -> None:
        self.driver = driver

    @abstractmethod
    async def reset(self, task: str) -> float:
        """Open an episode, and return the time from building the world to having the first screenshot."""

    @abstractmethod
    async def step(self, action: Action) -> float:
        """Take an action, and return the time that it took."""

    async def finish(self) -> Result:
        return self.attempt.finish()

    @abstractmethod
    async def close(self) -> None: ...

    def _serve(self, task: str) -> str:
        self.attempt = self.driver.attempt(catalog.pick(task, SEED), SEED)
        return f"http://127.0.0.1:{self.driver.server.port}{self.attempt.mount.path}"


class Portalsim(Player):
    """The player that uses portalsim's own episodes."""

    def __init__(self, driver: Driver, folder: Path, conditions: Conditions = LARGE_BUDGET) -> None:
        super().__init__(driver)
        self._folder, self._conditions = Path(mkdtemp(dir=folder)), conditions

    async def reset(self, task: str, seed: int = SEED) -> float:
        began = perf_counter()
        self.episode = await self.driver.episode(catalog.pick(task, seed), seed, self._folder, self._conditions)
        self.attempt = self.episode.attempt
        return perf_counter() - began

    async def step(self, action: Action | list[Action]) -> float:
        began = perf_counter()
        observation = await self.episode.step(action)
        if observation.error:
            raise PortalsimError(f"portalsim could not take {action}: {observation.error}")
        return perf_counter() - began

    async def finish(self) -> Result:
        return await self.episode.finish()

    async def close(self) -> None:
        await self.episode.close()


class Floor(Player):
    """The least that a step can cost in this browser, through Playwright.

    It takes each action untimed, to reach the same page, and then times a click on the clock and a capture.
    """

    def __init__(self, driver: Driver, browser: Browser) -> None:
        super().__init__(driver)
        self._browser = browser

    async def reset(self, task: str) -> float:
        began, url = perf_counter(), self._serve(task)
        self._page = await self._browser.new_page(viewport={"width": SCREEN[0], "height": SCREEN[1]})
        self._cdp = await self._page.context.new_cdp_session(self._page)
        await self._page.goto(url)
        self._frames = await Frames.of(self._cdp, SCREEN)
        await self._frames.png()
        return perf_counter() - began

    async def step(self, action: Action) -> float:
        await self._frames.during(self._take(action))
        await self._frames.png()  # All that the action changed is drawn before the timing starts.
        return await self.time_bare_step()

    async def _take(self, action: Action) -> None:
        mouse, keyboard = self._page.mouse, self._page.keyboard
        match action["type"]:
            case "click":
                await mouse.click(action["x"], action["y"])
            case "scroll":
                await mouse.move(action["x"], action["y"])
                await mouse.wheel(action.get("dx", 0), action["dy"])
            case "type":
                await keyboard.insert_text(action["text"])
            case _:
                await keyboard.press(action["keys"])
        await self._cdp.send("Runtime.evaluate", {"expression": SETTLED, "awaitPromise": True})
        await mouse.move(*_CLOCK)

    async def time_bare_step(self) -> float:
        """Time a click on the desktop's clock and a capture."""
        began = perf_counter()
        await self._frames.during(self._page.mouse.click(*_CLOCK), 0.1)
        await self._frames.png()
        return perf_counter() - began

    async def close(self) -> None:
        await self._page.context.close()
        self.attempt.close()


class DirectFloor(Portalsim):
    """The floor with no Playwright in between: its click and capture go over portalsim's own pipe to the browser."""

    async def step(self, action: Action | list[Action]) -> float:
        await super().step(action)
        await super().step({"type": "move", "x": _CLOCK[0], "y": _CLOCK[1]})
        return await self.time_bare_step()

    async def time_bare_step(self) -> float:
        """Time a click on the desktop's clock and a capture."""
        screen, began = self.episode.screen, perf_counter()
        await screen.frames.during(Mouse(screen.cdp, lambda: 0).click(*_CLOCK), 0.1)
        await screen.frames.png()
        return perf_counter() - began


class BrowserGym(Player):
    """The player that steps BrowserGym, in its own process, on portalsim's pages."""

    def __init__(self, driver: Driver, peer: Peer) -> None:
        super().__init__(driver)
        self._peer = peer

    async def reset(self, task: str) -> float:
        began, url = perf_counter(), self._serve(task)
        built = perf_counter() - began
        return built + await self._peer.ask("reset", url=url, goal=self.attempt.instance.goal)

    async def step(self, action: Action) -> float:
        return await self._peer.ask("step", action=action, then=SETTLED)

    async def close(self) -> None:
        await self._peer.ask("close")
        self.attempt.close()


@dataclass(frozen=True)
class Chromium:
    path: str
    version: str


async def chromium() -> Chromium:
    """Find the Chromium that portalsim launches."""
    async with open_driver() as (driver, folder):
        player = Portalsim(driver, folder)
        await player.reset(Plan.long_task)
        path = driver.pool.executable
        for process in machine.process_tree():
            with suppress(psutil.Error):
                if not path and any(word.startswith("--remote-debugging-pipe") for word in process.cmdline()):
                    path = process.exe()  # Playwright's own, whose path it does not tell.
        await player.close()
    assert path
    async with async_playwright() as playwright:
        return Chromium(path, (await playwright.chromium.launch(executable_path=path)).version)


@asynccontextmanager
async def side(name: str, plan: Plan, browser: Chromium) -> AsyncIterator[AsyncIterator[Player]]:
    """Yield the players of one side, made as they are asked for. They share one portal server."""
    async with AsyncExitStack() as stack:
        driver, folder = await stack.enter_async_context(open_driver())
        playwright = await stack.enter_async_context(async_playwright()) if name in (FLOOR, UNPACED) else None

        async def players() -> AsyncIterator[Player]:
            while True:
                if name in (OURS, TREE):
                    yield Portalsim(
                        driver, folder, replace(LARGE_BUDGET, observe="both") if name == TREE else LARGE_BUDGET
                    )
                elif name == DIRECT:
                    yield DirectFloor(driver, folder)
                elif playwright:
                    launched = await playwright.chromium.launch(
                        executable_path=browser.path,
                        args=flags_for(browser.path) if name == FLOOR else FLAGS,
                        ignore_default_args=["--hide-scrollbars"],
                    )
                    yield Floor(driver, launched)
                else:
                    peer = await Peer.start(plan.peer_env, browser.path, delays=name == PEER)
                    stack.push_async_callback(peer.stop)
                    yield BrowserGym(driver, peer)

        yield players()
