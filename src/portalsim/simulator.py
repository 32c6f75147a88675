"""The sync API: the async one, run on a background thread."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self, TypeVar

from portalsim.agent_driver.conditions import USUAL, Conditions, Observe, Prompt
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.agent_driver.driver import SCREEN
from portalsim.async_simulator import AsyncAttempt, AsyncEpisode, AsyncSimulator, PathLike
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

if TYPE_CHECKING:
    from portalsim.agent_driver import attempt as core
    from portalsim.agent_driver import episode as browsing

T = TypeVar("T")


class _Closed(PortalsimError):
    """The simulator is closed, and with it all that it opened."""


class _Opened:
    """What attempts and episodes share."""

    def __init__(self, simulator: "Simulator", inner: AsyncAttempt | AsyncEpisode) -> None:
        self._simulator, self._inner = simulator, inner

    @property
    def _attempt(self) -> "core.Attempt":
        return self._inner._attempt

    @property
    def goal(self) -> str:
        return self._inner.goal

    def save(self, folder: PathLike, agent: str = "external") -> Result:
        """Finish, and add it to a run folder, which is made if need be. Returns its line of the results."""
        return self._simulator._wait(self._inner.save(folder, agent))

    def _store(self, folder: PathLike, agent: str, answer_shown: bool) -> Result:
        return self._simulator._wait(self._inner._store(folder, agent, answer_shown))

    def close(self) -> None:
        with suppress(_Closed):
            self._simulator._wait(self._inner.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Attempt(_Opened):
    """A task opened for an agent or a person who brings their own browser."""

    _inner: AsyncAttempt

    @property
    def url(self) -> str:
        """The desktop's address. It stops answering once the attempt is finished."""
        return self._inner.url

    @property
    def fhir_url(self) -> str | None:
        """The FHIR API's base, if the task grants it. It stops answering with `url`."""
        return self._inner.fhir_url

    def finish(self, message: str = "") -> Result:
        """Grade it. `message` is the agent's last words."""
        return self._attempt.finish(message)


class Episode(_Opened):
    """A task opened in portalsim's own browser, or for FHIR calls, with a step budget."""

    _inner: AsyncEpisode

    @property
    def _episode(self) -> "browsing.Episode":
        return self._inner._episode

    def _rest(self) -> None:
        self._simulator._wait(self._inner._rest())

    @property
    def conditions(self) -> Conditions:
        return self._inner.conditions

    def observe(self) -> Observation:
        """The latest observation. It costs no step."""
        return self._inner.observe()

    def step(self, action: Reply) -> Observation:
        """Run an action, a list of them, or a turn. A bad action comes back in `.error`."""
        return self._simulator._wait(self._inner.step(action))

    def finish(self) -> Result:
        """Grade it."""
        return self._simulator._wait(self._inner.finish())


class Simulator:
    """Serves the portals on loopback, and opens attempts and episodes. It may be shared between threads."""

    def __init__(self, *, screen: tuple[int, int] = SCREEN) -> None:
        self._inner = AsyncSimulator(screen=screen)
        self._driver = self._inner._driver
        self._closed = False
        self._calls: set[Future[Any]] = set()
        self._calling, self._closing = threading.Lock(), threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="portalsim-driver", daemon=True)
        self._thread.start()

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        with self._calling:
            if self._closed:
                work.close()
                raise _Closed("this simulator is closed")
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
            self._calls.add(future)
        future.add_done_callback(self._calls.discard)
        try:
            return future.result()
        except KeyboardInterrupt:
            future.cancel()
            raise

    def attempt(self, task: PathLike, seed: int = 0) -> Attempt:
        """`task` is `scenario/variant` or a scenario file. With no variant, the seed draws a hidden one."""
        return Attempt(self, self._wait(self._inner.attempt(task, seed)))

    def episode(
        self,
        task: PathLike,
        seed: int = 0,
        *,
        prompt: Prompt = "goal",
        observe: Observe | None = None,
        max_steps: int | None = None,
        after: int = 0,
    ) -> Episode:
        """Like `attempt`, in a headless browser of its own or by FHIR calls. docs/agents.md describes the conditions.

        It begins `after` that many steps of the reference solution.
        """
        opening = self._inner.episode(task, seed, prompt=prompt, observe=observe, max_steps=max_steps, after=after)
        return Episode(self, self._wait(opening))

    def _episode(self, chosen: catalog.Task, seed: int, conditions: Conditions = USUAL, after: int = 0) -> Episode:
        return Episode(self, self._wait(self._inner._episode(chosen, seed, conditions, after)))

    def replay(self, folder: PathLike, steps: int | None = None) -> Episode:
        """Open a stored episode under its own conditions, and play its first `steps`, or all of them."""
        return Episode(self, self._wait(self._inner.replay(folder, steps)))

    def close(self) -> None:
        """Close whatever is still open, and stop the server and the browsers."""
        with self._closing:
            if self._loop.is_closed():
                return
            if not self._closed:
                self._wait(self._inner.close())
            with self._calling:
                self._closed = True
            wait(self._calls.copy())  # Or another thread's call would wait for ever on a loop that has stopped.
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
