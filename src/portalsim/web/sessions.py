"""The attempts and episodes that a server has open, by id."""

import secrets
import threading
from pathlib import Path

from portalsim.agent_driver.contract import Result
from portalsim.simulator import Attempt, Episode, Simulator
from portalsim.tasks import catalog
from portalsim.world.errors import NotFound, PortalsimError


class Sessions:
    def __init__(self, simulator: Simulator, out: Path) -> None:
        self._simulator, self._out = simulator, out
        self._open: dict[str, tuple[Attempt | Episode, str]] = {}
        self._results: dict[str, Result] = {}
        self._finishing = threading.Lock()

    def start(self, name: str, seed: int, browser: bool, agent: str) -> str:
        task = catalog.pick(name, seed, allow_files=False).id
        id = secrets.token_hex(8)
        self._open[id] = (self._simulator.episode if browser else self._simulator.attempt)(task, seed), agent
        return id

    def get(self, id: str) -> Attempt | Episode:
        if id in self._results:
            raise PortalsimError("this episode is finished")
        if id not in self._open:
            raise NotFound(f"there is no episode {id!r}")
        return self._open[id][0]

    def result(self, id: str) -> Result | None:
        return self._results.get(id)

    def finish(self, id: str, message: str = "") -> Result:
        """Grade it, store it, and free its browser. If it cannot be stored, it stays open for another try."""
        with self._finishing:
            if id not in self._results:
                opened = self.get(id)
                if isinstance(opened, Attempt):
                    opened.finish(message)
                self._results[id] = opened.save(self._out, self._open[id][1])
                del self._open[id]
                opened.close()
            return self._results[id]

    def discard(self, id: str) -> None:
        with self._finishing:
            self.get(id).close()
            del self._open[id]
