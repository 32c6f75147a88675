"""Storing attempts that are worked in an outside browser, so that they outlive the server.

Each attempt is a world file and a metadata file in the run folder's `open/`. A command is in the world file before its
page is sent, so whatever a person saw confirmed survives a crash.
"""

import re
import secrets
import threading
import time
from dataclasses import replace
from pathlib import Path

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import SCREEN
from portalsim.fixtures.background import background
from portalsim.portals.site import Site
from portalsim.runs.folder import RunFolder, set_aside, write_atomically
from portalsim.runs.lines import DAMAGE_ERRORS
from portalsim.runs.shown_answers import ShownAnswers
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import Instance, build
from portalsim.world.backlog import desk_of
from portalsim.world.commands.registry import execute
from portalsim.world.commands.working_day import OpenDay
from portalsim.world.errors import NotFound, PortalsimError
from portalsim.world.looks import LookName
from portalsim.world.store import World

from .attempt_metadata import FinishedAttempt, OpenAttempt, read_finished, read_metadata, write_metadata
from .backlogs import item_details, variant_name
from .damage import check_write_ahead_log, open_world, warn
from .uptime import Uptime

FREE_PLAY = Instance(
    task="free-play",
    seed=0,
    workflow="",
    difficulty="",
    max_steps=0,
    patients=[],
    items=[],
    checks=[],
    changes=[],
    goal="Free play. Every queue and control works, and nothing is graded.",
)


def is_graded(instance: Instance) -> bool:
    """Whether an instance has a grade, as all but free play have."""
    return bool(instance.checks or instance.backlog)


def screen_condition(screen: tuple[int, int] | None) -> dict[str, list[int]]:
    """Return the condition that sets a result apart, if its screen is not the usual one."""
    return {"screen": list(screen)} if screen and screen != SCREEN else {}


def _title_of(task: Task) -> str:
    """Return a task's title. Only a backlog's names its variant, which is a size and gives no outcome away."""
    return task.scenario.title + (f" ({variant_name(task.variant)})" if task.is_backlog else "")


_PERSON = {"agent": "person"}
"""The `about` of a walkthrough, which is an attempt that a person works outside a study."""


class AttemptStore:
    """A run folder's open and finished attempts, by id. Making one reopens those that an earlier server left."""

    def __init__(self, site: Site, root: Path) -> None:
        self._site, self.folder, self.shown = site, RunFolder(root), ShownAnswers(root)
        self._open: dict[str, Attempt] = {}
        self._metadata: dict[str, OpenAttempt] = {}
        """The metadata of the open attempts. That of a finished attempt is read from disk."""
        self._finished_walkthroughs: dict[str, FinishedAttempt] = {}
        """The finished walkthroughs, oldest first."""
        self.damaged: dict[str, str] = {}
        """For each attempt that cannot be opened, a sentence that names the file."""
        self.lock = threading.RLock()
        """Guards this store, the run folder's results, and `shown`."""
        self._uptime = Uptime(root / "open" / "last-seen")
        if (root / "backgrounds").is_dir():
            self.folder.keep_background(background())
        for path in sorted((root / "open").glob("*.json"), key=lambda path: path.lstat().st_mtime):
            self._resume(path.stem)
        self._uptime.start(lambda: self.any_open, self._deduct_time)

    def _path(self, id: str, suffix: str) -> Path:
        return self.folder.root / "open" / f"{id}.{suffix}"

    def _write_metadata(self, id: str, metadata: OpenAttempt | FinishedAttempt) -> None:
        write_metadata(self._path(id, "json"), metadata)

    def _record_damage(self, id: str, path: Path) -> None:
        if id not in self.damaged:
            state = "is damaged or cannot be read" if path.exists() else "is missing"
            self.damaged[id] = f"{path} {state}, so attempt {id} cannot be opened. Its files are left as they are."
            warn(self.damaged[id])

    def _resume(self, id: str) -> None:
        """Reopen an attempt that an earlier server left, or complete the storing of a finished one."""
        current_file = self._path(id, "json")
        try:
            metadata = read_metadata(current_file)
            if isinstance(metadata, OpenAttempt):
                current_file = self.folder.root / metadata.background
                self.folder.background(metadata.background)
                check_write_ahead_log(current_file := self._path(id, "sqlite-wal"))
                current_file = self._path(id, "sqlite")
                saves = (self._path(id, suffix) for suffix in ("sqlite", "sqlite-wal"))
                last_active = self._uptime.last_seen or max(path.stat().st_mtime for path in saves if path.exists())
                self._reopen(id, metadata, open_world(current_file))
        except DAMAGE_ERRORS:
            self._record_damage(id, current_file)
            return
        if isinstance(metadata, OpenAttempt):
            self._deduct_time(max(0, time.time() - max(last_active, metadata.began, metadata.resumed)), id)
        else:
            self._store_result(id, metadata, after_crash=True)

    def _reopen(self, id: str, metadata: OpenAttempt, world: World) -> None:
        desk = desk_of(world)
        if desk and desk.closed and desk.day < len(desk.days):  # The server was killed between a day and the next.
            execute(world, OpenDay())
        self._open[id] = Attempt(
            metadata.instance, world, self._site, self.folder.background(metadata.background), metadata.token
        )
        self._open[id].began, self._metadata[id] = metadata.began, metadata
        self._open[id].conditions |= screen_condition(metadata.screen)

    def _deduct_time(self, seconds: float, *ids: str) -> None:
        """Take `seconds` off the working time of these attempts, or of all that are open."""
        with self.lock:
            for id in ids or self._metadata:
                metadata = self._metadata[id]
                metadata.began, metadata.resumed = metadata.began + seconds, time.time()
                self._open[id].began = metadata.began
                self._write_metadata(id, metadata)

    def start(
        self,
        task: Task | None,
        seed: int,
        id: str | None = None,
        look: LookName | None = None,
        screen: tuple[int, int] | None = None,
        **about: str,
    ) -> str:
        """Start an attempt, or free play if there is no task, and return its id.

        `about` names the `agent` and any `participant`, for the result. If `id` exists, that attempt is left as it is.
        """
        id = id or secrets.token_hex(8)
        with self.lock:
            if id in self:
                return id
            instance, image = FREE_PLAY, background()
            if task:
                built = build(task, seed, look=look)
                instance, image = built.instance, built.world.dump()
                built.world.close()
            for path in (self._path(id, suffix) for suffix in ("sqlite", "sqlite-wal", "sqlite-shm")):
                if path.exists():
                    warn(f"{path} has lost its card, {id}.json. It is kept as {set_aside(path)}.")
            write_atomically(self._path(id, "sqlite"), image)
            metadata = OpenAttempt(
                token=secrets.token_hex(16),
                began=time.time(),
                about=about,
                background=self.folder.keep_background(background()),
                title=_title_of(task) if task else "Free play",
                instance=instance,
                screen=screen,
            )
            self._write_metadata(id, metadata)
            self._reopen(id, metadata, World.open(self._path(id, "sqlite")))
        return id

    def __contains__(self, id: str) -> bool:
        return bool(re.fullmatch(r"[0-9a-f]{16}", id)) and self._path(id, "json").exists()

    def get(self, id: str) -> Attempt:
        """Return an open attempt. Raise if it is unknown, finished or damaged."""
        if attempt := self._open.get(id):
            return attempt
        if id not in self:
            raise NotFound(f"there is no episode {id!r}")
        raise PortalsimError(self.damaged.get(id, "this episode is finished"))

    @property
    def any_open(self) -> bool:
        return bool(self._open)

    def unfinished(self) -> dict[str, OpenAttempt]:
        """Return the walkthroughs that people can go back to, newest first."""
        with self.lock:
            return {id: metadata for id, metadata in reversed(self._metadata.items()) if metadata.about == _PERSON}

    def finished_walkthroughs(self) -> dict[str, FinishedAttempt]:
        """Return the walkthroughs that people have finished, newest first."""
        with self.lock:
            return dict(reversed(self._finished_walkthroughs.items()))

    def finished(self, id: str) -> FinishedAttempt | None:
        """Return a finished attempt's result and title, or None if it is unknown, open or damaged."""
        with self.lock:
            if id not in self or id in self._metadata or id in self.damaged:
                return None
            try:
                return read_finished(self._path(id, "json"))
            except DAMAGE_ERRORS:
                self._record_damage(id, self._path(id, "json"))
                return None

    def finish(self, id: str, message: str = "") -> Result:
        """Grade an attempt and store its result. A second call returns the same result."""
        with self.lock:
            if finished := self.finished(id):
                return finished.result
            attempt, metadata = self.get(id), self._metadata[id]
            if not is_graded(attempt.instance):
                raise PortalsimError("free play has no grade")
            result = attempt.finish(message)
            trial, path = self.folder.claim_trial(result.task, result.seed)
            self.folder.write_evidence(path, attempt)
            agent, participant = metadata.about.get("agent", ""), metadata.about.get("participant")
            result = replace(result, trial=trial, path=path, agent=agent, participant=participant)
            result = replace(result, privileged=self.shown.has(result.task, result.seed, result.agent))
            finished = FinishedAttempt(result, metadata.title, attempt.instance.explanations, item_details(attempt))
            self._write_metadata(id, finished)
            del self._metadata[id]
            self._open.pop(id).close()
            self._store_result(id, finished)
            return result

    def keep_result(self, id: str, result: Result) -> None:
        """Keep the result of an episode that is already stored, so that a later server can give it to the client."""
        self._write_metadata(id, FinishedAttempt(result=result))

    def _store_result(self, id: str, finished: FinishedAttempt, after_crash: bool = False) -> None:
        """Append a finished attempt's result and delete its world. This is safe to repeat after a crash."""
        result = finished.result
        if result.agent == _PERSON["agent"] and not result.participant:
            self._finished_walkthroughs[id] = finished
        if self._path(id, "sqlite").exists():
            if not after_crash or all(each.path != result.path for each in self.folder.results()):
                self.folder.append(result)
            self._remove(id, "sqlite-wal", "sqlite-shm", "sqlite")

    def discard(self, id: str) -> None:
        """Delete an open attempt, with no grade."""
        with self.lock:
            self.get(id).close()
            del self._open[id], self._metadata[id]
            self._remove(id, "json", "sqlite-wal", "sqlite-shm", "sqlite")

    def _remove(self, id: str, *suffixes: str) -> None:
        for suffix in suffixes:
            self._path(id, suffix).unlink(missing_ok=True)

    def close(self) -> None:
        """Close the open attempts. Their files stay, for the next server."""
        self._uptime.close()
        with self.lock:
            while self._open:
                self._open.popitem()[1].close()
