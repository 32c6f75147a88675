"""The synchronous Python API. Each class wraps its async counterpart, which runs on a background thread."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self, TypeVar

from portalsim.agent_driver.conditions import DEFAULT_CONDITIONS, Conditions, Keep, Observe, Prompt, Reward
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.agent_driver.driver import SCREEN
from portalsim.async_simulator import AsyncAttempt, AsyncEpisode, AsyncSimulator, PathLike
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName

if TYPE_CHECKING:
    from portalsim.agent_driver.attempt import Attempt as DriverAttempt
    from portalsim.agent_driver.episode import Episode as DriverEpisode

T = TypeVar("T")


class _SimulatorClosed(PortalsimError):
    """Raised by a call to a closed simulator, or to an attempt or episode that it opened."""


class _OpenTask:
    """The base of an attempt and an episode: a task that a simulator has opened, and that can be saved and closed."""

    def __init__(self, simulator: "Simulator", inner: AsyncAttempt | AsyncEpisode) -> None:
        self._simulator, self._inner = simulator, inner

    @property
    def _attempt(self) -> "DriverAttempt":
        return self._inner._attempt

    @property
    def goal(self) -> str:
        """What the agent is asked to do."""
        return self._inner.goal

    def save(self, folder: PathLike, agent: str = "external") -> Result:
        """Finish, add the result to a run folder, and return it as saved. The folder is made if need be."""
        return self._simulator._wait(self._inner.save(folder, agent))

    def _save_marking_privileged(self, folder: PathLike, agent: str, answer_shown: bool) -> Result:
        """Save as `save` does. The result is marked privileged if the agent had been shown the answer."""
        return self._simulator._wait(self._inner._save_marking_privileged(folder, agent, answer_shown))

    def close(self) -> None:
        """Release the world and any browser. Closing again does nothing."""
        with suppress(_SimulatorClosed):
            self._simulator._wait(self._inner.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Attempt(_OpenTask):
    """A task with its own live world, for an agent or a person who brings their own browser."""

    _inner: AsyncAttempt

    @property
    def url(self) -> str:
        """The address of the desktop. It stops answering once the attempt is finished."""
        return self._inner.url

    @property
    def fhir_url(self) -> str | None:
        """The base address of the FHIR API, or None if the task has none. It stops answering when `url` does."""
        return self._inner.fhir_url

    @property
    def day(self) -> int | None:
        """In a backlog, the number of the working day, from 1."""
        return self._inner.day

    def end_day(self) -> int | None:
        """End a backlog's working day, and return the next one's number, or None after the last. Reopen `url` then."""
        return self._attempt.end_day()

    def finish(self, message: str = "") -> Result:
        """End the attempt and grade it. `message` is the agent's final message."""
        return self._attempt.finish(message)


class Episode(_OpenTask):
    """An attempt that an agent works step by step, within a budget, in portalsim's browser or by FHIR calls."""

    _inner: AsyncEpisode

    @property
    def _episode(self) -> "DriverEpisode":
        return self._inner._episode

    def _release_browser(self) -> None:
        """Release the browser. The next step opens another, and restores the episode in it."""
        self._simulator._wait(self._inner._release_browser())

    @property
    def conditions(self) -> Conditions:
        """What the agent is told and shown, and its step budget."""
        return self._inner.conditions

    @property
    def rewards(self) -> tuple[float, ...]:
        """With `reward="milestones"`, the reward of each call of `step`. There are none after an outage."""
        return self._inner.rewards

    @property
    def earned(self) -> float | None:
        """With `reward="milestones"`, all rewards plus any head start's progress. None after an outage."""
        return self._inner.earned

    def observe(self) -> Observation:
        """Return the latest observation. This costs no step."""
        return self._inner.observe()

    def step(self, action: Reply) -> Observation:
        """Run an action, a list of actions or a `Turn`, and observe. A bad action is reported in `.error`."""
        return self._simulator._wait(self._inner.step(action))

    def fork(self) -> "Episode":
        """Return an independent live copy of this episode, as it stands now. Close it like any other."""
        return self._fork()

    def _fork(self, shares_grades: bool = True) -> "Episode":
        """Fork. Without `shares_grades`, the caller itself tracks which grades the agent has been shown."""
        return Episode(self._simulator, self._simulator._wait(self._inner._fork(shares_grades)))

    def finish(self) -> Result:
        """End the episode and grade it."""
        return self._simulator._wait(self._inner.finish())


class Simulator:
    """A server of the portals on loopback, which opens attempts and episodes. Threads may share one."""

    def __init__(self, *, screen: tuple[int, int] = SCREEN) -> None:
        self._inner = AsyncSimulator(screen=screen)
        self._driver = self._inner._driver
        self._closed = False
        self._calls: set[Future[Any]] = set()
        self._call_lock, self._close_lock = threading.Lock(), threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="portalsim-driver", daemon=True)
        self._thread.start()

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the background thread's event loop, and return its result."""
        with self._call_lock:
            if self._closed:
                work.close()
                raise _SimulatorClosed("this simulator is closed")
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
            self._calls.add(future)
        future.add_done_callback(self._calls.discard)
        try:
            return future.result()
        except KeyboardInterrupt:
            future.cancel()
            raise

    def attempt(self, task: PathLike, seed: int = 0, *, look: LookName | None = None) -> Attempt:
        """Open an attempt at `task`, which is `scenario/variant`, a scenario or a scenario file.

        If no variant is named, the seed draws one, which is hidden from the agent. `look` is `fixed` or `drawn`, and
        by default the task's own.
        """
        return Attempt(self, self._wait(self._inner.attempt(task, seed, look=look)))

    def episode(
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
    ) -> Episode:
        """Open an episode of `task`, in a headless browser of its own or for FHIR calls.

        `task`, `seed` and `look` are as for `attempt`; docs/agents.md describes `prompt`, `observe` and `max_steps`.
        The episode begins with the first `after` steps of the reference solution already played. A negative
        `after` counts from its end: -5 leaves the last five steps to the agent.
        With `reward="milestones"`, each step has a reward, as docs/rewards.md describes.
        With `keep="turns"`, a batch is faster, since only its last step gets a screenshot.
        """
        opening = self._inner.episode(
            task,
            seed,
            prompt=prompt,
            observe=observe,
            max_steps=max_steps,
            after=after,
            look=look,
            reward=reward,
            keep=keep,
        )
        return Episode(self, self._wait(opening))

    def _episode(
        self,
        task: catalog.Task,
        seed: int,
        conditions: Conditions = DEFAULT_CONDITIONS,
        after: int = 0,
        screen: tuple[int, int] | None = None,
        keep: Keep = "all",
    ) -> Episode:
        """Open an episode of a task that has already been picked."""
        return Episode(self, self._wait(self._inner._episode(task, seed, conditions, after, screen, keep)))

    def replay(self, folder: PathLike, steps: int | None = None) -> Episode:
        """Open a stored episode under its own conditions, and play its first `steps` again, or all of them."""
        return Episode(self, self._wait(self._inner.replay(folder, steps)))

    def close(self) -> None:
        """Close whatever is still open, and stop the server and the browsers."""
        with self._close_lock:
            if self._loop.is_closed():
                return
            if not self._closed:
                self._wait(self._inner.close())
            with self._call_lock:
                self._closed = True
            wait(self._calls.copy())  # Or another thread's call would wait for ever on a loop that has stopped.
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
