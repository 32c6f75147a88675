"""The async Python API. It runs on the caller's event loop, and builds, grades and saves on other threads."""

import asyncio
import os
import shutil
import tempfile
import threading
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from portalsim.agent_driver import fork as forks
from portalsim.agent_driver import replay as replays
from portalsim.agent_driver.attempt import Attempt as DriverAttempt
from portalsim.agent_driver.conditions import Conditions, Keep, Observe, Prompt, Reward, check_keep
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.agent_driver.driver import SCREEN, Driver
from portalsim.agent_driver.reference_length import ReferenceLengths
from portalsim.agent_driver.rewards import Rewards
from portalsim.runs import recordings
from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName

if TYPE_CHECKING:
    from portalsim.agent_driver.browser.snapshot import Snapshot
    from portalsim.agent_driver.episode import Episode as DriverEpisode

T = TypeVar("T")
OpenTaskT = TypeVar("OpenTaskT", bound="_OpenTask")
PathLike = str | os.PathLike[str]
_PICK_LOCK = threading.Lock()


def _pick(task: PathLike, seed: int) -> catalog.Task:
    with _PICK_LOCK:  # Or many first calls at once would each parse the same scenario.
        return catalog.pick(str(task), seed)


class _OpenTask:
    """The base of an attempt and an episode: a task that a simulator has opened, and that can be saved and closed."""

    def __init__(self, simulator: "AsyncSimulator", attempt: DriverAttempt, steps_folder: Path | None) -> None:
        self._simulator, self._attempt, self._steps_folder = simulator, attempt, steps_folder
        self._saved: dict[Path, Result] = {}
        self._call_lock = asyncio.Lock()
        simulator._open.add(self)

    @property
    def goal(self) -> str:
        """What the agent is asked to do."""
        return self._attempt.instance.goal

    async def _run_call(self, work: Callable[[], Awaitable[T]]) -> T:
        """Run a call after any earlier ones. A cancelled call still runs to its end, so nothing is left half done."""

        async def run_locked() -> T:
            async with self._call_lock:
                return await work()

        return await asyncio.shield(self._simulator._spawn(run_locked()))

    async def _finish(self) -> Result:
        raise NotImplementedError

    async def save(self, folder: PathLike, agent: str = "external") -> Result:
        """Finish, add the result to a run folder, and return it as saved. The folder is made if need be."""
        return await self._save_marking_privileged(folder, agent, answer_shown=False)

    async def _save_marking_privileged(self, folder: PathLike, agent: str, answer_shown: bool) -> Result:
        """Save as `save` does. The result is marked privileged if the agent had been shown the answer."""

        async def finish_and_save() -> Result:
            result = await self._finish()
            result = replace(result, agent=agent, privileged=result.privileged or answer_shown)
            return await asyncio.to_thread(self._save, result, folder)

        return await self._run_call(finish_and_save)

    def _save(self, result: Result, folder: PathLike) -> Result:
        """Add the result to a run folder, unless it is there already, and return it as saved."""
        root = Path(folder).resolve()
        if root not in self._saved:
            self._attempt.require_open()
            run = RunFolder(root)
            is_partial = result.conditions.keys() & {"after", forks.FORKED_AT}
            if is_partial and run.header.get("settings", {}).get("agent") == result.agent:
                raise PortalsimError(f"{folder} holds whole episodes of {result.agent}; name another folder or agent")
            self._saved[root] = run.add(result, self._attempt, self._steps_folder)
        return self._saved[root]

    async def close(self) -> None:
        """Release the world and any browser. Closing again does nothing."""
        if self._simulator._closing:
            await self._simulator.close()
        elif self in self._simulator._open:
            await self._run_call(self._close)

    async def _close(self) -> None:
        self._attempt.close()
        self._simulator._open.discard(self)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class AsyncAttempt(_OpenTask):
    """A task with its own live world, for an agent or a person who brings their own browser."""

    @property
    def url(self) -> str:
        """The address of the desktop. It stops answering once the attempt is finished."""
        return f"http://127.0.0.1:{self._simulator._driver.server.port}{self._attempt.mount.path}"

    @property
    def fhir_url(self) -> str | None:
        """The base address of the FHIR API, or None if the task has none. It stops answering when `url` does."""
        path = self._attempt.fhir_path
        return path and f"http://127.0.0.1:{self._simulator._driver.server.port}{path}"

    @property
    def day(self) -> int | None:
        """In a backlog, the number of the working day, from 1."""
        return self._attempt.day

    async def end_day(self) -> int | None:
        """End a backlog's working day, and return the next one's number, or None after the last. Reopen `url` then."""
        return await self._run_call(lambda: asyncio.to_thread(self._attempt.end_day))

    async def finish(self, message: str = "") -> Result:
        """End the attempt and grade it. `message` is the agent's final message."""
        return await self._run_call(lambda: self._finish(message))

    async def _finish(self, message: str = "") -> Result:
        return await asyncio.to_thread(self._attempt.finish, message)


class AsyncEpisode(_OpenTask):
    """An attempt that an agent works step by step, within a budget, in portalsim's browser or by FHIR calls."""

    def __init__(self, simulator: "AsyncSimulator", episode: "DriverEpisode") -> None:
        super().__init__(simulator, episode.attempt, episode.folder)
        self._episode = episode
        self._rewards: Rewards | None = None
        self._snapshot: tuple[int, Snapshot | None] | None = None
        """The latest snapshot of the screen, and the step after which it was taken."""
        self._family_graded = asyncio.Event()
        """Set once this episode, or one that is related to it by forks, has given its grade."""

    @property
    def conditions(self) -> Conditions:
        """What the agent is told and shown, and its step budget."""
        return self._episode.conditions

    @property
    def _milestones(self) -> Rewards:
        if self._rewards is None:
            raise PortalsimError('this episode has no rewards for its steps; open it with reward="milestones"')
        return self._rewards

    @property
    def rewards(self) -> tuple[float, ...]:
        """With `reward="milestones"`, the reward of each call of `step`. There are none after an outage."""
        return self._milestones.steps

    @property
    def earned(self) -> float | None:
        """With `reward="milestones"`, all rewards plus any head start's progress. None after an outage."""
        return self._milestones.earned

    def observe(self) -> Observation:
        """Return the latest observation. This costs no step."""
        return self._episode.observe()

    async def step(self, action: Reply) -> Observation:
        """Run an action, a list of actions or a `Turn`, and observe. A bad action is reported in `.error`."""
        return await self._run_call(lambda: self._step(action))

    async def _step(self, action: Reply) -> Observation:
        if self._family_graded.is_set() and not self.observe().done:
            forks.mark_privileged(self._episode)
        action = await forks.prepare_step(self._episode, action)
        if self._episode.resting:
            self._episode = await replays.restore(self._simulator._driver, self._episode)
            self._attempt = self._episode.attempt
        observation = await self._episode.step(action)
        if self._rewards and await self._rewards.after_step(self._episode):
            return replace(observation, done=True, error=self._episode.fault)
        return observation

    async def _release_browser(self) -> None:
        """Release the browser. The next step opens another, and restores the episode in it."""

        async def rest() -> None:
            await self._current_snapshot()  # So that a fork needs no replay.
            await self._episode.rest()

        await self._run_call(rest)

    async def _current_snapshot(self) -> "Snapshot | None":
        """Return a snapshot of the screen as it is now. Many forks at one step share one."""
        step = self.observe().step
        if not self._snapshot or self._snapshot[0] != step:
            self._snapshot = step, await forks.snapshot_of(self._episode)
        return self._snapshot[1]

    async def fork(self) -> "AsyncEpisode":
        """Return an independent live copy of this episode, as it stands now. Close it like any other."""
        return await self._fork()

    async def _fork(self, shares_grades: bool = True) -> "AsyncEpisode":
        """Fork. Without `shares_grades`, the caller itself tracks which grades the agent has been shown."""
        simulator, rewards = self._simulator, None

        async def copy(folder: Path) -> "DriverEpisode":
            nonlocal rewards
            async with self._call_lock:
                self._attempt.require_unfinished()
                snapshot, rewards = await self._current_snapshot(), self._rewards and self._rewards.copy()
                resting = await asyncio.to_thread(forks.resting_copy, simulator._driver, self._episode, folder)
            return await forks.wake(simulator._driver, resting, snapshot)

        async def open() -> AsyncEpisode:
            fork = await simulator._open_in_temp_folder(copy, begins_rewards=False)
            fork._rewards = rewards
            if shares_grades:
                fork._family_graded = self._family_graded
            return fork

        return await simulator._open_or_undo(open())

    async def finish(self) -> Result:
        """End the episode and grade it."""
        return await self._run_call(self._finish)

    async def _finish(self) -> Result:
        result = await self._episode.finish()
        if result.status != "error":
            self._family_graded.set()
        if self._rewards:
            self._rewards.after_finish(result)
        return result

    async def _close(self) -> None:
        try:
            await self._episode.close()
        finally:
            shutil.rmtree(self._episode.folder, ignore_errors=True)
            await super()._close()


class AsyncSimulator:
    """A server of the portals on loopback, which opens attempts and episodes. It belongs to one event loop."""

    def __init__(self, *, screen: tuple[int, int] = SCREEN) -> None:
        self._driver = Driver(screen)
        self._lengths = ReferenceLengths(self._driver)
        self._open: set[_OpenTask] = set()
        self._running: set[asyncio.Task[Any]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closing: asyncio.Task[None] | None = None

    def _spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """Start `work` as an asyncio task that `close` waits for."""
        self._loop = self._loop or asyncio.get_running_loop()
        if self._closing or self._loop is not asyncio.get_running_loop():
            work.close()
            raise PortalsimError(f"this simulator {'is closed' if self._closing else 'belongs to another event loop'}")
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def _open_or_undo(self, work: Coroutine[Any, Any, OpenTaskT]) -> OpenTaskT:
        """Await the opening of an attempt or episode. If the caller is cancelled, close it as soon as it has opened."""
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

    async def attempt(self, task: PathLike, seed: int = 0, *, look: LookName | None = None) -> AsyncAttempt:
        """Open an attempt at `task`, which is `scenario/variant`, a scenario or a scenario file.

        If no variant is named, the seed draws one, which is hidden from the agent. `look` is `fixed` or `drawn`, and
        by default the task's own.
        """

        async def open() -> AsyncAttempt:
            picked = await asyncio.to_thread(_pick, task, seed)
            return AsyncAttempt(self, await asyncio.to_thread(self._driver.attempt, picked, seed, look), None)

        return await self._open_or_undo(open())

    async def episode(
        self,
        task: PathLike,
        seed: int = 0,
        *,
        prompt: Prompt = "goal",
        observe: Observe | None = None,
        max_steps: int | None = None,
        after: int = 0,
        look: LookName | None = None,
        reward: Reward = "final",
        keep: Keep = "all",
    ) -> AsyncEpisode:
        """Open an episode of `task`, in a headless browser of its own or for FHIR calls.

        `task`, `seed` and `look` are as for `attempt`; docs/agents.md describes `prompt`, `observe` and `max_steps`.
        The episode begins with the first `after` steps of the reference solution already played. A negative
        `after` counts from its end: -5 leaves the last five steps to the agent.
        With `reward="milestones"`, each step has a reward, as docs/rewards.md describes.
        With `keep="turns"`, a batch is faster, since only its last step gets a screenshot.
        """
        conditions = Conditions(prompt, observe, max_steps, look=look, reward=reward)
        return await self._episode(await asyncio.to_thread(_pick, task, seed), seed, conditions, after, keep=keep)

    async def _episode(
        self,
        picked: catalog.Task,
        seed: int,
        conditions: Conditions,
        after: int = 0,
        screen: tuple[int, int] | None = None,
        keep: Keep = "all",
    ) -> AsyncEpisode:
        """Open an episode of a task that has already been picked. `screen` replaces the simulator's own."""
        count = replays.check_after(after)
        check_keep(keep)

        async def open(folder: Path) -> "DriverEpisode":
            episode = await self._driver.episode(picked, seed, folder, conditions, screen)
            episode.keep = keep
            if count:
                await replays.follow_reference(
                    episode, count, lambda: self._lengths.of(picked, seed, conditions, screen)
                )
            return episode

        return await self._open_or_undo(self._open_in_temp_folder(open))

    async def replay(self, folder: PathLike, steps: int | None = None) -> AsyncEpisode:
        """Open a stored episode under its own conditions, and play its first `steps` again, or all of them."""
        recording = await asyncio.to_thread(recordings.read_at, Path(folder))
        count = len(recording.lines) if steps is None else replays.check_count("steps", steps)
        if count > len(recording.lines):
            raise PortalsimError(f"{folder} has {len(recording.lines)} steps, so {count} cannot be played")
        episode = await self._play_again(recording, count)
        try:
            found = await episode._run_call(
                lambda: asyncio.to_thread(list, replays.differences(recording, episode._episode, count))
            )
            if first := next((each for each in found if not each.observation_only), None):
                raise PortalsimError(f"{folder} does not replay: {first}")
        except BaseException:
            await episode.close()
            raise
        return episode

    async def _play_again(self, recording: replays.Recording, count: int) -> AsyncEpisode:
        """Open an episode and play a recording's first `count` steps in it, without comparing the outcome."""
        return await self._open_or_undo(
            self._open_in_temp_folder(lambda folder: replays.play_again(self._driver, recording, count, folder))
        )

    async def _open_in_temp_folder(
        self, open: Callable[[Path], Awaitable["DriverEpisode"]], begins_rewards: bool = True
    ) -> AsyncEpisode:
        """Open an episode that keeps its steps in a temporary folder, which is deleted when the episode closes."""
        folder = Path(tempfile.mkdtemp(prefix="portalsim-"))
        try:
            opened = AsyncEpisode(self, await open(folder))
            opened._rewards = await Rewards.of(opened._episode) if begins_rewards else None
            return opened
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
