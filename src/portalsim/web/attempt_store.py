"""Attempts that outlive the server. Each is a world file and a card in the run folder's `open/`.

A command is in the world file before its page is sent, so whatever a person saw confirmed survives a crash.
"""

import re
import secrets
import threading
import time
from dataclasses import replace
from pathlib import Path

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.contract import Result
from portalsim.fixtures.background import background
from portalsim.portals.site import Site
from portalsim.runs.folder import RunFolder, set_aside, write_whole
from portalsim.runs.lines import DAMAGE
from portalsim.runs.shown import Shown
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import Instance, build
from portalsim.world.errors import NotFound, PortalsimError
from portalsim.world.store import World

from .cards import Card, Finished, read_card, read_finished, write_card
from .damage import check_log, open_world, say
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


_PERSON = {"agent": "person"}
"""What the card of a walkthrough says of who works it."""


class AttemptStore:
    def __init__(self, site: Site, root: Path) -> None:
        self._site, self.folder, self.shown = site, RunFolder(root), Shown(root)
        self._open: dict[str, Attempt] = {}
        self._cards: dict[str, Card] = {}
        """Of the open ones. A finished one's is read from disk."""
        self._walked: dict[str, Finished] = {}
        """The finished walkthroughs, oldest first."""
        self.damaged: dict[str, str] = {}
        """For each attempt that cannot be opened, a sentence that names the file."""
        self.lock = threading.RLock()
        """Also guards the run folder's results, and `shown`."""
        self._uptime = Uptime(root / "open" / "last-seen")
        if (root / "backgrounds").is_dir():
            self.folder.keep_background(background())
        for path in sorted((root / "open").glob("*.json"), key=lambda path: path.lstat().st_mtime):
            self._resume(path.stem)
        self._uptime.start(lambda: self.any_open, self._leave_out)

    def _path(self, id: str, suffix: str) -> Path:
        return self.folder.root / "open" / f"{id}.{suffix}"

    def _write_card(self, id: str, card: Card | Finished) -> None:
        write_card(self._path(id, "json"), card)

    def _note_damage(self, id: str, path: Path) -> None:
        if id not in self.damaged:
            state = "is damaged or cannot be read" if path.exists() else "is missing"
            self.damaged[id] = f"{path} {state}, so attempt {id} cannot be opened. Its files are left as they are."
            say(self.damaged[id])

    def _resume(self, id: str) -> None:
        """Take up what an earlier server left."""
        reading = self._path(id, "json")
        try:
            card = read_card(reading)
            if isinstance(card, Card):
                reading = self.folder.root / card.background
                self.folder.background(card.background)
                check_log(reading := self._path(id, "sqlite-wal"))
                reading = self._path(id, "sqlite")
                saves = (self._path(id, suffix) for suffix in ("sqlite", "sqlite-wal"))
                seen = self._uptime.last_seen or max(path.stat().st_mtime for path in saves if path.exists())
                self._reopen(id, card, open_world(reading))
        except DAMAGE:
            self._note_damage(id, reading)
            return
        if isinstance(card, Card):
            self._leave_out(max(0, time.time() - max(seen, card.began, card.resumed)), id)
        else:
            self._settle(id, card, after_crash=True)

    def _reopen(self, id: str, card: Card, world: World) -> None:
        self._open[id] = Attempt(card.instance, world, self._site, self.folder.background(card.background), card.token)
        self._open[id].began, self._cards[id] = card.began, card

    def _leave_out(self, seconds: float, *ids: str) -> None:
        """Take this long off the time of these attempts, or of all that are open."""
        with self.lock:
            for id in ids or self._cards:
                card = self._cards[id]
                card.began, card.resumed = card.began + seconds, time.time()
                self._open[id].began = card.began
                self._write_card(id, card)

    def start(self, task: Task | None, seed: int, id: str | None = None, **about: str) -> str:
        """With no task it is free play. `about` goes into the result. An `id` that exists is left as it is."""
        id = id or secrets.token_hex(8)
        with self.lock:
            if id in self:
                return id
            instance, image = FREE_PLAY, background()
            if task:
                built = build(task, seed)
                instance, image = built.instance, built.world.dump()
                built.world.close()
            for path in (self._path(id, suffix) for suffix in ("sqlite", "sqlite-wal", "sqlite-shm")):
                if path.exists():
                    say(f"{path} has lost its card, {id}.json. It is kept as {set_aside(path)}.")
            write_whole(self._path(id, "sqlite"), image)
            card = Card(
                token=secrets.token_hex(16),
                began=time.time(),
                about=about,
                background=self.folder.keep_background(background()),
                title=task.scenario.title if task else "Free play",
                instance=instance,
            )
            self._write_card(id, card)
            self._reopen(id, card, World.open(self._path(id, "sqlite")))
        return id

    def __contains__(self, id: str) -> bool:
        return bool(re.fullmatch(r"[0-9a-f]{16}", id)) and self._path(id, "json").exists()

    def get(self, id: str) -> Attempt:
        if attempt := self._open.get(id):
            return attempt
        if id not in self:
            raise NotFound(f"there is no episode {id!r}")
        raise PortalsimError(self.damaged.get(id, "this episode is finished"))

    @property
    def any_open(self) -> bool:
        return bool(self._open)

    def unfinished(self) -> dict[str, Card]:
        """What people, outside a study, can go back to, newest first."""
        with self.lock:
            return {id: card for id, card in reversed(self._cards.items()) if card.about == _PERSON}

    def walked(self) -> dict[str, Finished]:
        """What people, outside a study, have finished, newest first."""
        with self.lock:
            return dict(reversed(self._walked.items()))

    def finished(self, id: str) -> Finished | None:
        with self.lock:
            if id not in self or id in self._cards or id in self.damaged:
                return None
            try:
                return read_finished(self._path(id, "json"))
            except DAMAGE:
                self._note_damage(id, self._path(id, "json"))
                return None

    def finish(self, id: str, message: str = "") -> Result:
        with self.lock:
            if finished := self.finished(id):
                return finished.result
            attempt, card = self.get(id), self._cards[id]
            if not attempt.instance.checks:
                raise PortalsimError("free play has no grade")
            result = attempt.finish(message)
            trial, path = self.folder.claim(result.task, result.seed)
            self.folder.write_evidence(path, attempt)
            agent, participant = card.about.get("agent", ""), card.about.get("participant")
            result = replace(result, trial=trial, path=path, agent=agent, participant=participant)
            result = replace(result, privileged=self.shown.has(result.task, result.seed, result.agent))
            self._write_card(id, finished := Finished(result=result, title=card.title))
            del self._cards[id]
            self._open.pop(id).close()
            self._settle(id, finished)
            return result

    def keep_result(self, id: str, result: Result) -> None:
        """Let a later server answer for an episode that is already stored."""
        self._write_card(id, Finished(result=result))

    def _settle(self, id: str, finished: Finished, after_crash: bool = False) -> None:
        """The last steps of finishing, which are safe to repeat after a crash."""
        result = finished.result
        if result.agent == _PERSON["agent"] and not result.participant:
            self._walked[id] = finished
        if self._path(id, "sqlite").exists():
            if not after_crash or all(each.path != result.path for each in self.folder.results()):
                self.folder.append(result)
            self._remove(id, "sqlite-wal", "sqlite-shm", "sqlite")

    def discard(self, id: str) -> None:
        with self.lock:
            self.get(id).close()
            del self._open[id], self._cards[id]
            self._remove(id, "json", "sqlite-wal", "sqlite-shm", "sqlite")

    def _remove(self, id: str, *suffixes: str) -> None:
        for suffix in suffixes:
            self._path(id, suffix).unlink(missing_ok=True)

    def close(self) -> None:
        self._uptime.close()
        with self.lock:
            while self._open:
                self._open.popitem()[1].close()
