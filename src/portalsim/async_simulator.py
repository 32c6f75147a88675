"""The async API. It runs on the caller's loop, and builds, grades and saves on threads."""

import asyncio
import os
import shutil
import tempfile
import threading
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from portalsim.agent_driver import attempt as core
from portalsim.agent_driver import replay as again
from portalsim.agent_driver.conditions import Conditions, Observe, Prompt
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.agent_driver.driver import SCREEN, Driver
from portalsim.runs import recordings
from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

if TYPE_CHECKING:
    from portalsim.agent_driver import episode as browsing

T = TypeVar("T")
Opened = TypeVar("Opened", bound="_Opened")
PathLike = str | os.PathLike[str]
_PICKING = threading.Lock()


def _pick(task: PathLike, seed: int) -> catalog.Task:
    with _PICKING:  # Or each of many first calls would read the whole catalogue.
        return catalog.pick(str(task), seed)


class _Opened:
    """What attempts and episodes share."""

    def __init__(self, simulator: "AsyncSimulator", attempt: core.Attempt, steps: Path | None) -> None:
        self._simulator, self._attempt, self._steps = simulator, attempt, steps
        self._saved: dict[Path, Result] = {}
        self._turn = asyncio.Lock()
        simulator._open.add(self)

    @property
    def goal(self) -> str:
        return self._attempt.instance.goal

    async def _do(self, work: Callable[[], Awaitable[T]]) -> T:
        """Calls take turns. One that is cancelled still runs to its end, so nothing is left half done."""

        async def in_turn() -> T:
            async with self._turn:
                return await work()

        return await asyncio.shield(self._simulator._spawn(in_turn()))

    async def _finish(self) -> Result:
        raise NotImplementedError

    async def save(self, folder: PathLike, agent: str = "external") -> Result:
        """Finish, and add it to a run folder, which is made if need be. Returns its line of the results."""
        return await self._store(folder, agent, answer_shown=False)

    async def _store(self, folder: PathLike, agent: str, answer_shown: bool) -> Result:
        async def both() -> Result:
            result = await self._finish()
            result = replace(result, agent=agent, privileged=result.privileged or answer_shown)
            return await asyncio.to_thread(self._save, result, folder)

        return await self._do(both)

    def _save(self, result: Result, folder: PathLike) -> Result:
        root = Path(folder).resolve()
        if root not in self._saved:
            self._attempt.require_open()
            run = RunFolder(root)
            if "after" in result.conditions and run.header.get("settings", {}).get("agent") == result.agent:
                raise PortalsimError(f"{folder} holds whole episodes of {result.agent}; name another folder or agent")
            self._saved[root] = run.add(result, self._attempt, self._steps)
        return self._saved[root]

    async def close(self) -> None:
        if self._simulator._closing:
            await self._simulator.close()
        elif self in self._simulator._open:
            await self._do(self._close)

    async def _close(self) -> None:
        self._attempt.close()
        self._simulator._open.discard(self)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class AsyncAttempt(_Opened):
    """A task opened for an agent or a person who brings their own browser."""

    @property
    def url(self) -> str:
        """The desktop's address. It stops answering once the attempt is finished."""
        return f"http://127.0.0.1:{self._simulator._driver.server.port}{self._attempt.mount.path}"

    @property
    def fhir_url(self) -> str | None:
        """The FHIR API's base, if the task grants it. It stops answering with `url`."""
        path = self._attempt.fhir_path
        return path and f"http://127.0.0.1:{self._simulator._driver.server.port}{path}"

    async def finish(self, message: str = "") -> Result:
        """Grade it. `message` is the agent's last words."""
        return await self._do(lambda: self._finish(message))

    async def _finish(self, message: str = "") -> Result:
        return await asyncio.to_thread(self._attempt.finish, message)


class AsyncEpisode(_Opened):
    """A task opened in portalsim's own browser, or for FHIR calls, with a step budget."""

    def __init__(self, simulator: "AsyncSimulator", episode: "browsing.Episode") -> None:
        super().__init__(simulator, episode.attempt, episode.folder)
        self._episode = episode

    @property
    def conditions(self) -> Conditions:
        return self._episode.conditions

    def observe(self) -> Observation:
        """The latest observation. It costs no step."""
        return self._episode.observe()

    async def step(self, action: Reply) -> Observation:
        """Run an action, a list of them, or a turn. A bad action comes back in `.error`."""
        return await self._do(lambda: self._step(action))

    async def _step(self, action: Reply) -> Observation:
        if self._episode.resting:
            self._episode = await again.restore(self._simulator._driver, self._episode)
            self._attempt = self._episode.attempt
        return await self._episode.step(action)

    async def _rest(self) -> None:
        """Give up the browser until the next step."""
        await self._do(lambda: self._episode.rest())

    async def finish(self) -> Result:
        """Grade it."""
        return await self._do(self._finish)

    async def _finish(self) -> Result:
        return await self._episode.finish()

    async def _close(self) -> None:
        try:
            await self._episode.close()
        finally:
            shutil.rmtree(self._episode.folder, ignore_errors=True)
            await super()._close()


class AsyncSimulator:
    """Serves the portals on loopback, and opens attempts and episodes. It belongs to one event loop."""

    def __init__(self, *, screen: tuple[int, int] = SCREEN) -> None:
        self._driver = Driver(screen)
        self._open: set[_Opened] = set()
        self._running: set[asyncio.Task[Any]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closing: asyncio.Task[None] | None = None

    def _spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """A task that `close` waits for."""
        self._loop = self._loop or asyncio.get_running_loop()
        if self._closing or self._loop is not asyncio.get_running_loop():
            work.close()
            raise PortalsimError(f"this simulator {'is closed' if self._closing else 'belongs to another event loop'}")
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def _opening(self, work: Coroutine[Any, Any, Opened]) -> Opened:
        """If the caller is cancelled, what was being opened is closed as soon as it is there."""
        task = self._spawn(work)

        async def undo() -> None:
            await asyncio.wait([task])
            if not task.cancelled() and not task.exception():
                await task.result()._close()

        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            if not self._closing:
                self._spawn(undo())
            raise

    async def attempt(self, task: PathLike, seed: int = 0) -> AsyncAttempt:
        """`task` is `scenario/variant` or a scenario file. With no variant, the seed draws a hidden one."""

        async def open() -> AsyncAttempt:
            chosen = await asyncio.to_thread(_pick, task, seed)
            return AsyncAttempt(self, await asyncio.to_thread(self._driver.attempt, chosen, seed), None)

        return await self._opening(open())

    async def episode(
        self,
        task: PathLike,
        seed: int = 0,
        *,
        prompt: Prompt = "goal",
        observe: Observe | None = None,
        max_steps: int | None = None,
        after: int = 0,
    ) -> AsyncEpisode:
        """Like `attempt`, in a headless browser of its own or by FHIR calls. docs/agents.md describes the conditions.

        It begins `after` that many steps of the reference solution.
        """
        conditions = Conditions(prompt, observe, max_steps)
        return await self._episode(await asyncio.to_thread(_pick, task, seed), seed, conditions, after)

    async def _episode(self, chosen: catalog.Task, seed: int, conditions: Conditions, after: int = 0) -> AsyncEpisode:
        count = again.check_count("after", after)

        async def open(folder: Path) -> "browsing.Episode":
            episode = await self._driver.episode(chosen, seed, folder, conditions)
            if count:
                await again.follow_reference(episode, count)
            return episode

        return await self._opening(self._in_folder(open))

    async def replay(self, folder: PathLike, steps: int | None = None) -> AsyncEpisode:
        """Open a stored episode under its own conditions, and play its first `steps`, or all of them."""
        recording = await asyncio.to_thread(recordings.at, Path(folder))
        count = len(recording.lines) if steps is None else again.check_count("steps", steps)
        if count > len(recording.lines):
            raise PortalsimError(f"{folder} has {len(recording.lines)} steps, so {count} cannot be played")
        episode = await self._play_again(recording, count)
        try:
            found = await episode._do(
                lambda: asyncio.to_thread(list, again.differences(recording, episode._episode, count))
            )
            if first := next((each for each in found if not each.seen_only), None):
                raise PortalsimError(f"{folder} does not replay: {first}")
        except BaseException:
            await episode.close()
            raise
        return episode

    async def _play_again(self, recording: again.Recording, count: int) -> AsyncEpisode:
        return await self._opening(self._in_folder(lambda to: again.play_again(self._driver, recording, count, to)))

    async def _in_folder(self, open: Callable[[Path], Awaitable["browsing.Episode"]]) -> AsyncEpisode:
        folder = Path(tempfile.mkdtemp(prefix="portalsim-"))
        try:
            return AsyncEpisode(self, await open(folder))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    async def close(self) -> None:
        """Wait for the calls under way, close whatever is still open, and stop the server and the browsers."""
        self._closing = self._closing or asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        try:
            await asyncio.gather(*self._running, return_exceptions=True)
            await asyncio.gather(*(opened._close() for opened in list(self._open)))
        finally:
            await self._driver.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
