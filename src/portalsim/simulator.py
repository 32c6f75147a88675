"""The sync API. The driver is async, and runs on one background thread."""

import asyncio
import os
import shutil
import tempfile
import threading
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from portalsim.agent_driver import attempt as core
from portalsim.agent_driver.conditions import USUAL, Conditions, Observe, Prompt
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.agent_driver.driver import SCREEN, Driver
from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

if TYPE_CHECKING:
    from portalsim.agent_driver import episode as browsing

T = TypeVar("T")
PathLike = str | os.PathLike[str]


class _Opened:
    """What attempts and episodes share."""

    def __init__(self, simulator: "Simulator", attempt: core.Attempt, steps: Path | None) -> None:
        self._simulator, self._attempt, self._steps = simulator, attempt, steps
        self._saved: dict[Path, Result] = {}
        simulator._open.add(self)

    @property
    def goal(self) -> str:
        return self._attempt.instance.goal

    def finish(self) -> Result:
        raise NotImplementedError

    def save(self, folder: PathLike, agent: str = "external") -> Result:
        """Finish, and add it to a run folder, which is made if need be. Returns its line of the results."""
        result, root = self.finish(), Path(folder).resolve()
        if root not in self._saved:
            run = RunFolder(root)
            trial, path = run.claim(result.task, result.seed)
            if self._steps:
                shutil.copytree(self._steps, root / path, dirs_exist_ok=True)
            run.write_evidence(path, self._attempt)
            self._saved[root] = replace(result, agent=agent, trial=trial, path=path)
            run.append(self._saved[root])
        return self._saved[root]

    def close(self) -> None:
        self._simulator._open.discard(self)
        self._attempt.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Attempt(_Opened):
    """A task opened for an agent or a person who brings their own browser."""

    @property
    def url(self) -> str:
        """The desktop's address. It stops answering once the attempt is finished."""
        return f"http://127.0.0.1:{self._simulator._driver.server.port}{self._attempt.mount.path}"

    def finish(self, message: str = "") -> Result:
        """Grade it. `message` is the agent's last words."""
        return self._attempt.finish(message)


class Episode(_Opened):
    """A task opened in portalsim's own browser, with a step budget."""

    def __init__(self, simulator: "Simulator", episode: "browsing.Episode") -> None:
        super().__init__(simulator, episode.attempt, episode.folder)
        self._episode = episode

    @property
    def conditions(self) -> Conditions:
        return self._episode.conditions

    def observe(self) -> Observation:
        """The latest observation. It costs no step."""
        return self._episode.observe()

    def step(self, action: Reply) -> Observation:
        """Run an action, a list of them, or a turn. A bad action comes back in `.error`."""
        return self._simulator._wait(self._episode.step(action))

    def finish(self) -> Result:
        """Grade it."""
        return self._simulator._wait(self._episode.finish())

    def close(self) -> None:
        if self in self._simulator._open:
            self._simulator._wait(self._episode.close())
            shutil.rmtree(self._episode.folder, ignore_errors=True)
            super().close()


class Simulator:
    """Serves the portals on loopback, and opens attempts and episodes. It may be shared between threads."""

    def __init__(self, *, screen: tuple[int, int] = SCREEN) -> None:
        self._start(Driver(screen))

    @classmethod
    def _around(cls, driver: Driver) -> Self:
        """For `serve`, which chooses where the portals listen."""
        simulator = cls.__new__(cls)
        simulator._start(driver)
        return simulator

    def _start(self, driver: Driver) -> None:
        self._driver = driver
        self._open: set[_Opened] = set()
        self._closed = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="portalsim-driver", daemon=True)
        self._thread.start()

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._closed:
            work.close()
            raise PortalsimError("this simulator is closed")
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def attempt(self, task: PathLike, seed: int = 0) -> Attempt:
        """`task` is `scenario/variant` or a scenario file. With no variant, the seed draws a hidden one."""
        if self._closed:
            raise PortalsimError("this simulator is closed")
        return Attempt(self, self._driver.attempt(catalog.pick(str(task), seed), seed), None)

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
        return self._episode(catalog.pick(str(task), seed), seed, Conditions(prompt, observe, max_steps))

    def _episode(self, chosen: catalog.Task, seed: int, conditions: Conditions = USUAL) -> Episode:
        folder = Path(tempfile.mkdtemp(prefix="portalsim-"))
        try:
            return Episode(self, self._wait(self._driver.episode(chosen, seed, folder, conditions)))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def close(self) -> None:
        """Close whatever is still open, and stop the server and the browsers."""
        if self._closed:
            return
        for opened in list(self._open):
            opened.close()
        self._wait(self._driver.close())
        self._closed = True
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
