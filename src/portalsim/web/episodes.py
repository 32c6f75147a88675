"""A server's episodes in portalsim's own browser. Only so many hold one, and an idle episode gives its own up."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.simulator import Episode, Simulator
from portalsim.tasks.catalog import Task
from portalsim.world.errors import NotFound, PortalsimError

from .desks import Desks

MAX_EPISODES = 64
IDLE = 600


class Full(PortalsimError):
    """Every place is taken. Nothing was changed, so the request can be sent again."""


@dataclass(frozen=True)
class Limits:
    browsers: int = MAX_EPISODES
    idle: float = IDLE
    """Seconds without a step. 0 is never."""
    resting: int = 500
    """Episodes with no browser, each of which still has its world in memory."""
    results: int = 1000
    """Finished episodes whose result can be asked for again."""
    clock: Callable[[], float] = time.monotonic


@dataclass
class _Held:
    episode: Episode
    agent: str
    used: float
    awake: bool = True
    lock: threading.Lock = field(default_factory=threading.Lock)


class Episodes:
    def __init__(self, desks: Desks, limits: Limits) -> None:
        self._desks, self._limits = desks, limits
        self._simulator = Simulator()  # Its portals are on loopback, wherever those for people are.
        self._browsers = threading.BoundedSemaphore(limits.browsers)
        self._open: dict[str, _Held] = {}
        self._results: dict[str, Result] = {}

    def _take_place(self) -> None:
        if not self._browsers.acquire(blocking=False):
            raise Full(
                f"all {self._limits.browsers} places for running episodes are taken; finish or delete an episode and "
                "try again, or raise --max-episodes"
            )

    def _leave_place(self, held: _Held) -> None:
        if held.awake:
            held.awake = False
            self._browsers.release()

    def start(self, task: Task, seed: int, agent: str, conditions: Conditions, after: int) -> str:
        self._take_place()
        try:
            episode = self._simulator._episode(task, seed, conditions, after)
        except BaseException:
            self._browsers.release()
            raise
        id = secrets.token_hex(8)
        self._open[id] = _Held(episode, agent, self._limits.clock())
        return id

    def _find(self, id: str) -> _Held:
        if held := self._open.get(id):
            return held
        raise (
            PortalsimError("this episode is finished")
            if id in self._results
            else NotFound(f"there is no episode {id!r}")
        )

    @contextmanager
    def _alone(self, id: str) -> Iterator[_Held]:
        with self._find(id).lock:
            yield self._find(id)  # It may have been finished during the wait.

    def get(self, id: str) -> Episode:
        return self._find(id).episode

    def step(self, id: str, action: Reply) -> Observation:
        with self._alone(id) as held:
            if held.episode._episode.resting:
                self._take_place()
                held.awake = True
            try:
                return held.episode.step(action)
            finally:
                held.used = self._limits.clock()
                if held.episode.observe().done or held.episode._episode.resting:
                    self._rest(held)

    def _rest(self, held: _Held) -> None:
        held.episode._rest()
        self._leave_place(held)

    def rest_idle(self) -> None:
        """Call it now and then. With too many at rest, those that were left longest are stored as errors."""
        for id, held in self._open.copy().items():
            if held.awake and held.lock.acquire(blocking=False):
                try:
                    if id in self._open and 0 < self._limits.idle <= self._limits.clock() - held.used:
                        self._rest(held)
                finally:
                    held.lock.release()
        resting = sorted((held.used, id) for id, held in self._open.copy().items() if not held.awake)
        for used, id in resting[: max(0, len(resting) - self._limits.resting)]:
            with suppress(PortalsimError, OSError), self._alone(id) as held:
                if held.used == used:
                    if not held.episode.observe().done:
                        held.episode._episode.fail("the episode was left idle, and the server needed its room")
                    self._store(id, held)

    def finish(self, id: str) -> Result:
        """Grade it, store it, and free its browser. If it cannot be stored, it stays for another try."""
        try:
            with self._alone(id) as held:
                return self._store(id, held)
        except PortalsimError:
            if result := self._results.get(id):
                return result
            raise

    def _store(self, id: str, held: _Held) -> Result:
        graded = held.episode.finish()
        self._leave_place(held)
        with self._desks.lock:
            shown = self._desks.shown.has(graded.task, graded.seed, held.agent)
            result = self._results[id] = held.episode._store(self._desks.folder.root, held.agent, shown)
            if len(self._results) > self._limits.results:
                del self._results[next(iter(self._results))]
        self._open.pop(id).episode.close()
        return result

    def discard(self, id: str) -> None:
        with self._alone(id) as held:
            self._open.pop(id).episode.close()
            self._leave_place(held)

    def close(self) -> None:
        self._simulator.close()
