"""The episodes that a server runs in portalsim's own browser.

A running episode holds one of a limited number of slots. An idle one is suspended: it gives up its slot and its browser
until its next step.
"""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation, Reply, Result
from portalsim.agent_driver.fork import FORKED_AT
from portalsim.runs.folder import set_aside
from portalsim.runs.lines import DAMAGE_ERRORS
from portalsim.simulator import Episode, Simulator
from portalsim.tasks.catalog import Task
from portalsim.world.errors import NotFound, PortalsimError

from .attempt_metadata import FinishedAttempt, read_finished, write_metadata
from .attempt_store import AttemptStore, screen_condition
from .damage import warn

MAX_EPISODES = 64
IDLE_SECONDS = 600
_STOPPED = "the server was stopped while the episode was under way"
_KILLED = "the server was killed, or crashed, before the episode was finished"


class TooManyEpisodes(PortalsimError):
    """Every slot is taken. Nothing was changed, so the request can be sent again."""


@dataclass(frozen=True)
class Limits:
    """How many episodes a server keeps, and for how long."""

    browsers: int = MAX_EPISODES
    """The number of slots, and so of episodes that may run at once."""
    idle: float = IDLE_SECONDS
    """The seconds without a step after which an episode is suspended. 0 is never."""
    suspended: int = 500
    """The most suspended episodes, each of which still has its world in memory."""
    results: int = 1000
    """The most finished episodes whose result can be asked for again."""
    clock: Callable[[], float] = time.monotonic


@dataclass
class _OpenEpisode:
    episode: Episode
    lost: Result
    """The result that it gets if the server is killed."""
    last_used: float
    has_slot: bool = True
    lock: threading.Lock = field(default_factory=threading.Lock)


def earnings(episode: Episode) -> dict[str, float | None]:
    """Return what an episode has `earned` so far, or nothing if it has no milestone rewards."""
    return {"earned": episode.earned} if episode.conditions.reward == "milestones" else {}


class Episodes:
    """A server's open episodes, by id. Making one stores an error for each episode that a killed server left."""

    def __init__(self, attempts: AttemptStore, limits: Limits) -> None:
        self._attempts, self._limits = attempts, limits
        self._simulator = Simulator()  # Its portals stay on loopback, whichever host serves those for people.
        self._slots = threading.BoundedSemaphore(limits.browsers)
        self._open: dict[str, _OpenEpisode] = {}
        self._results: dict[str, Result] = {}
        for path in sorted(self._marker("*").parent.glob("*.running")):
            self._record_lost_episode(path)

    def _marker(self, id: str) -> Path:
        """Return the path of the file that holds the result which an episode gets if this server is killed.

        The file exists until the episode is stored.
        """
        return self._attempts.folder.root / "open" / f"{id}.running"

    def _record_lost_episode(self, marker: Path) -> None:
        try:
            result = read_finished(marker).result
        except DAMAGE_ERRORS:
            warn(f"{marker} is damaged, and is kept as {set_aside(marker)}. Its episode was lost with the last server.")
            return
        trial, path = self._attempts.folder.claim_trial(result.task, result.seed)
        self._attempts.folder.append(result := replace(result, trial=trial, path=path))
        self._keep_unclaimed(marker.stem, result)
        marker.unlink()

    def _keep_unclaimed(self, id: str, result: Result) -> None:
        """Keep the result of an episode that its client never finished, for that client, and log what it is."""
        self._attempts.keep_result(id, result)
        outcome = (
            f"as an error, which is not the agent's failure: {result.error}"
            if result.status == "error"
            else "with its grade"
        )
        warn(f"episode {id} of {result.task}, seed {result.seed}, is stored {outcome}.")

    def _take_slot(self) -> None:
        if not self._slots.acquire(blocking=False):
            raise TooManyEpisodes(
                f"all {self._limits.browsers} places for running episodes are taken; finish or delete an episode and "
                "try again, or raise --max-episodes"
            )

    def _free_slot(self, entry: _OpenEpisode) -> None:
        if entry.has_slot:
            entry.has_slot = False
            self._slots.release()

    def start(
        self, task: Task, seed: int, agent: str, conditions: Conditions, after: int, screen: tuple[int, int] | None
    ) -> str:
        """Start an episode, with the reference solution played as far as `after` says, and return its id."""
        lost = Result(task.id, seed, "error", agent=agent, ended="outage", error=_KILLED, fingerprint=task.fingerprint)
        lost = replace(lost, workflow=task.scenario.workflow, difficulty=task.difficulty)
        more = screen_condition(screen) | ({"after": after} if after else {})
        lost = replace(lost, conditions=conditions.of_client(task) | more)

        def open() -> Episode:
            episode = self._simulator._episode(task, seed, conditions, after, screen)
            episode._attempt.conditions |= screen_condition(screen)
            return episode

        return self._add(lost, open)

    def fork(self, id: str) -> str:
        """Start a copy of an open episode, which takes a slot of its own, and return its id."""
        with self._locked(id) as parent:
            seen, lost = parent.episode.observe(), parent.lost
            if seen.done:
                raise PortalsimError("this episode is over, so a fork of it could take no step")
            if seen.step > parent.episode._episode.head_start.steps:
                lost = replace(lost, conditions=lost.conditions | {FORKED_AT: seen.step})
            # A grade counts as shown only once a client asks for it, and the server keeps its own record of that.
            return self._add(lost, lambda: parent.episode._fork(shares_grades=False))

    def _add(self, lost: Result, open: Callable[[], Episode]) -> str:
        """Open an episode in a free slot, and return its id. If that fails, nothing is left of it."""
        id = secrets.token_hex(8)
        self._take_slot()
        try:
            write_metadata(self._marker(id), FinishedAttempt(lost))
            episode = open()
        except BaseException:
            self._slots.release()
            self._marker(id).unlink(missing_ok=True)
            raise
        self._open[id] = _OpenEpisode(episode, lost, self._limits.clock())
        return id

    def _find(self, id: str) -> _OpenEpisode:
        if entry := self._open.get(id):
            return entry
        raise (
            PortalsimError("this episode is finished")
            if id in self._results
            else NotFound(f"there is no episode {id!r}")
        )

    @contextmanager
    def _locked(self, id: str) -> Iterator[_OpenEpisode]:
        """Hold an open episode's lock, so that no other request works on it."""
        with self._find(id).lock:
            yield self._find(id)  # It may have been finished during the wait.

    def get(self, id: str) -> Episode:
        return self._find(id).episode

    def step(self, id: str, action: Reply) -> tuple[Observation, dict[str, float | None]]:
        """Take a step, and return the observation, with the `reward` and all that is `earned` if it has milestones.

        A suspended episode needs a free slot for the step, and a finished one gives its slot up.
        """
        with self._locked(id) as entry:
            if entry.episode._episode.resting:
                self._take_slot()
                entry.has_slot = True
            try:
                before, seen = earnings(entry.episode).get("earned"), entry.episode.step(action)
                if paid := earnings(entry.episode):
                    paid["reward"] = None if before is None or paid["earned"] is None else paid["earned"] - before
                return seen, paid
            finally:
                entry.last_used = self._limits.clock()
                if entry.episode.observe().done or entry.episode._episode.resting:
                    self._suspend(entry)

    def _suspend(self, entry: _OpenEpisode) -> None:
        entry.episode._release_browser()
        self._free_slot(entry)

    def suspend_idle(self) -> None:
        """Suspend the episodes that are idle. The server calls this every so often.

        If too many are then suspended, those that were left longest are ended and stored.
        """
        for id, entry in self._open.copy().items():
            if entry.has_slot and entry.lock.acquire(blocking=False):
                try:
                    if id in self._open and 0 < self._limits.idle <= self._limits.clock() - entry.last_used:
                        self._suspend(entry)
                finally:
                    entry.lock.release()
        suspended = sorted((entry.last_used, id) for id, entry in self._open.copy().items() if not entry.has_slot)
        for last_used, id in suspended[: max(0, len(suspended) - self._limits.suspended)]:
            with suppress(PortalsimError, OSError), self._locked(id) as entry:
                if entry.last_used == last_used:
                    self._cut_short(id, entry, "the episode was left idle, and the server needed its room")

    def _cut_short(self, id: str, entry: _OpenEpisode, why: str) -> Result:
        """Store an episode now: with its grade if it was over, and otherwise as an error."""
        if not entry.episode.observe().done:
            entry.episode._episode.fail(why)
        return self._store(id, entry)

    def finish(self, id: str) -> Result:
        """Grade an episode, store it, and free its browser. If it cannot be stored, it stays for another try."""
        try:
            with self._locked(id) as entry:
                return self._store(id, entry)
        except PortalsimError:
            if result := self._results.get(id):
                return result
            raise

    def _store(self, id: str, entry: _OpenEpisode) -> Result:
        graded = entry.episode.finish()
        self._free_slot(entry)
        with self._attempts.lock:
            shown = self._attempts.shown.has(graded.task, graded.seed, entry.lost.agent)
            result = self._results[id] = entry.episode._save_marking_privileged(
                self._attempts.folder.root, entry.lost.agent, shown
            )
            self._marker(id).unlink(missing_ok=True)
            if len(self._results) > self._limits.results:
                del self._results[next(iter(self._results))]
        self._open.pop(id).episode.close()
        return result

    def discard(self, id: str) -> None:
        """Close an episode, and store nothing of it."""
        with self._locked(id) as entry:
            self._open.pop(id).episode.close()
            self._free_slot(entry)
            self._marker(id).unlink(missing_ok=True)

    def close(self) -> None:
        """Store every episode that is still open. A failure to store one does not stop the others."""
        try:
            for id in list(self._open):
                try:
                    with self._locked(id) as entry:
                        self._keep_unclaimed(id, self._cut_short(id, entry, _STOPPED))
                except (PortalsimError, OSError) as error:
                    if id in self._open:
                        warn(f"episode {id} could not be stored: {error}")
        finally:
            self._simulator.close()
