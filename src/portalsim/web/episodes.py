"""A server's episodes in portalsim's own browser. Only so many hold one, and an idle episode gives its own up."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.runs.folder import set_aside
from portalsim.runs.lines import DAMAGE
from portalsim.simulator import Episode, Simulator
from portalsim.tasks.catalog import Task
from portalsim.world.errors import NotFound, PortalsimError

from .attempt_store import AttemptStore
from .cards import Finished, read_finished, write_card
from .damage import say

MAX_EPISODES = 64
IDLE = 600
_STOPPED = "the server was stopped while the episode was under way"
_KILLED = "the server was killed, or crashed, before the episode was finished"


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
    def __init__(self, attempts: AttemptStore, limits: Limits) -> None:
        self._desks, self._limits = attempts, limits
        self._simulator = Simulator()  # Its portals are on loopback, wherever those for people are.
        self._browsers = threading.BoundedSemaphore(limits.browsers)
        self._open: dict[str, _Held] = {}
        self._results: dict[str, Result] = {}
        for path in sorted(self._marker("*").parent.glob("*.running")):
            self._record_loss(path)

    def _marker(self, id: str) -> Path:
        """It exists until the episode is stored, and holds the result that it gets if this server is killed."""
        return self._desks.folder.root / "open" / f"{id}.running"

    def _record_loss(self, marker: Path) -> None:
        try:
            result = read_finished(marker).result
        except DAMAGE:
            say(f"{marker} is damaged, and is kept as {set_aside(marker)}. Its episode was lost with the last server.")
            return
        trial, path = self._desks.folder.claim(result.task, result.seed)
        self._desks.folder.append(result := replace(result, trial=trial, path=path))
        self._keep(marker.stem, result)
        marker.unlink()

    def _keep(self, id: str, result: Result) -> None:
        """Tell what became of an episode that its client never finished, and keep the answer for that client."""
        self._desks.keep_result(id, result)
        how = (
            f"as an error, which is not the agent's failure: {result.error}"
            if result.status == "error"
            else "with its grade"
        )
        say(f"episode {id} of {result.task}, seed {result.seed}, is stored {how}.")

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
        id, scenario = secrets.token_hex(8), task.scenario
        lost = Result(task.id, seed, "error", agent=agent, ended="outage", error=_KILLED, fingerprint=task.fingerprint)
        lost = replace(lost, workflow=scenario.workflow, difficulty=scenario.difficulty, conditions=conditions.unusual)
        if after:
            lost = replace(lost, conditions=lost.conditions | {"after": after})
        self._take_place()
        try:
            write_card(self._marker(id), Finished(lost))
            episode = self._simulator._episode(task, seed, conditions, after)
        except BaseException:
            self._browsers.release()
            self._marker(id).unlink(missing_ok=True)
            raise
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
                    self._cut_short(id, held, "the episode was left idle, and the server needed its room")

    def _cut_short(self, id: str, held: _Held, why: str) -> Result:
        """Store it with its grade if it was over, and otherwise as an error."""
        if not held.episode.observe().done:
            held.episode._episode.fail(why)
        return self._store(id, held)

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
            self._marker(id).unlink(missing_ok=True)
            if len(self._results) > self._limits.results:
                del self._results[next(iter(self._results))]
        self._open.pop(id).episode.close()
        return result

    def discard(self, id: str) -> None:
        with self._alone(id) as held:
            self._open.pop(id).episode.close()
            self._leave_place(held)
            self._marker(id).unlink(missing_ok=True)

    def close(self) -> None:
        """Store every episode that is still open. One that cannot be stored costs no other."""
        try:
            for id in list(self._open):
                try:
                    with self._alone(id) as held:
                        self._keep(id, self._cut_short(id, held, _STOPPED))
                except (PortalsimError, OSError) as error:
                    if id in self._open:
                        say(f"episode {id} could not be stored: {error}")
        finally:
            self._simulator.close()
