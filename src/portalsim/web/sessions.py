"""All that a server has open: attempts, which are on disk, and episodes, which end with their browser."""

import secrets
from pathlib import Path
from urllib.parse import urlsplit

from flask import request

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.conditions import USUAL, Conditions
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import Driver
from portalsim.simulator import Episode, Simulator
from portalsim.world.errors import PortalsimError

from .desks import Desks
from .shelf import Shelf


class Sessions:
    def __init__(self, driver: Driver, out: Path, shelf: Shelf) -> None:
        self.shelf = shelf
        self._port = driver.server.port
        self.desks = Desks(driver.site, out)
        self._simulator = Simulator._around(driver)
        self._episodes: dict[str, tuple[Episode, str]] = {}
        self._results: dict[str, Result] = {}

    def url_of(self, attempt: Attempt) -> str:
        """The portals, on the host by which this request reached the server."""
        host = urlsplit(request.host_url).hostname or "127.0.0.1"
        return f"http://{f'[{host}]' if ':' in host else host}:{self._port}{attempt.mount.path}"

    def start(self, name: str, seed: int, browser: bool, agent: str, conditions: Conditions = USUAL) -> str:
        task = self.shelf.pick(name, seed)
        if not browser:
            if conditions != USUAL:
                raise PortalsimError("prompt, observe and max_steps do not apply to an external browser")
            return self.desks.start(task, seed, agent=agent)
        id = secrets.token_hex(8)
        self._episodes[id] = self._simulator._episode(task, seed, conditions), agent
        return id

    def get(self, id: str) -> Attempt | Episode:
        if id in self._results:
            raise PortalsimError("this episode is finished")
        return opened[0] if (opened := self._episodes.get(id)) else self.desks.get(id)

    def finish(self, id: str, message: str = "") -> Result:
        """Grade it, store it, and free its browser. If it cannot be stored, it stays for another try."""
        if opened := self._episodes.get(id):
            episode, agent = opened
            episode.finish()
            with self.desks.lock:
                if id in self._episodes:
                    self._results[id] = episode.save(self.desks.folder.root, agent)
                    self._episodes.pop(id)[0].close()
        return self._results.get(id) or self.desks.finish(id, message)

    def discard(self, id: str) -> None:
        if opened := self._episodes.pop(id, None):
            opened[0].close()
        else:
            self.desks.discard(id)

    def close(self) -> None:
        self.desks.close()
        self._simulator.close()
