"""The sync API: the async one, run on a background thread."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, Self, TypeVar

from portalsim.agent_driver.conditions import USUAL, Conditions, Observe, Prompt
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.agent_driver.driver import SCREEN, Driver
from portalsim.async_simulator import AsyncAttempt, AsyncEpisode, AsyncSimulator, PathLike
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

T = TypeVar("T")


class _Opened:
    """What attempts and episodes share."""

    def __init__(self, simulator: "Simulator", inner: AsyncAttempt | AsyncEpisode) -> None:
        self._simulator, self._inner, self._attempt = simulator, inner, inner._attempt

    @property
    def goal(self) -> str:
        return self._inner.goal

    def save(self, folder: PathLike, agent: str = "external") -> Result:
        """Finish, and add it to a run folder, which is made if need be. Returns its line of the results."""
        return self._simulator._wait(self._inner.save(folder, agent))

    def close(self) -> None:
        if not self._simulator._closed:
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

    def finish(self, message: str = "") -> Result:
        """Grade it. `message` is the agent's last words."""
        return self._attempt.finish(message)


class Episode(_Opened):
    """A task opened in portalsim's own browser, with a step budget."""

    _inner: AsyncEpisode

    def __init__(self, simulator: "Simulator", inner: AsyncEpisode) -> None:
        super().__init__(simulator, inner)
        self._episode = inner._episode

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
        self._start(AsyncSimulator(screen=screen))

    @classmethod
    def _around(cls, driver: Driver) -> Self:
        """For `serve`, which chooses where the portals listen."""
        simulator = cls.__new__(cls)
        simulator._start(AsyncSimulator._around(driver))
        return simulator

    def _start(self, inner: AsyncSimulator) -> None:
        self._inner, self._driver = inner, inner._driver
        self._closed = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="portalsim-driver", daemon=True)
        self._thread.start()

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._closed:
            work.close()
            raise PortalsimError("this simulator is closed")
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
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
        observe: Observe = "screenshot",
        max_steps: int | None = None,
    ) -> Episode:
        """Like `attempt`, in a headless browser of its own. docs/agents.md describes the conditions."""
        opening = self._inner.episode(task, seed, prompt=prompt, observe=observe, max_steps=max_steps)
        return Episode(self, self._wait(opening))

    def _episode(self, chosen: catalog.Task, seed: int, conditions: Conditions = USUAL) -> Episode:
        return Episode(self, self._wait(self._inner._episode(chosen, seed, conditions)))

    def close(self) -> None:
        """Close whatever is still open, and stop the server and the browsers."""
        if self._closed:
            return
        self._wait(self._inner.close())
        self._closed = True
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
