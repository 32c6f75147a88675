"""Attempts that outlive the server. Each is a world file and a card in the run folder's `open/`.

A command is in the world file before its page is sent, so whatever a person saw confirmed survives a crash.
"""

import json
import re
import secrets
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.contract import Result
from portalsim.fixtures.background import background
from portalsim.portals.site import Site
from portalsim.runs.folder import RunFolder, write_whole
from portalsim.runs.shown import Shown
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import Instance, build
from portalsim.world.errors import NotFound, PortalsimError
from portalsim.world.store import World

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


class Desks:
    def __init__(self, site: Site, root: Path) -> None:
        self._site, self.folder, self.shown = site, RunFolder(root), Shown(root)
        self._open: dict[str, Attempt] = {}
        self._cards: dict[str, dict[str, Any]] = {}
        """Of the open ones. A finished one's is read from disk."""
        self.lock = threading.RLock()
        """Also guards the run folder's results, and `shown`."""
        for path in sorted(self._path("*", "json").parent.glob("*.json")):
            card = json.loads(path.read_bytes())
            if "result" in card:
                self._settle(path.stem, after_crash=True)
            else:
                self._reopen(path.stem, card)

    def _path(self, id: str, suffix: str) -> Path:
        return self.folder.root / "open" / f"{id}.{suffix}"

    def _write_card(self, id: str, card: dict[str, Any]) -> None:
        write_whole(self._path(id, "json"), json.dumps(card).encode())

    def _reopen(self, id: str, card: dict[str, Any]) -> None:
        self._cards[id] = card
        world, image = World.open(self._path(id, "sqlite")), self.folder.background(card["background"])
        self._open[id] = Attempt(Instance.model_validate(card["instance"]), world, self._site, image, card["token"])
        self._open[id].began = card["began"]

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
            write_whole(self._path(id, "sqlite"), image)
            card = {"token": secrets.token_hex(16), "began": time.time(), "about": about}
            card |= {
                "background": self.folder.keep_background(background()),
                "instance": instance.model_dump(mode="json"),
            }
            self._write_card(id, card)
            self._reopen(id, card)
        return id

    def __contains__(self, id: str) -> bool:
        return bool(re.fullmatch(r"[0-9a-f]{16}", id)) and self._path(id, "json").exists()

    def get(self, id: str) -> Attempt:
        if attempt := self._open.get(id):
            return attempt
        raise (PortalsimError("this episode is finished") if id in self else NotFound(f"there is no episode {id!r}"))

    @property
    def any_open(self) -> bool:
        return bool(self._open)

    def unfinished(self) -> dict[str, Attempt]:
        """What people, outside a study, can go back to."""
        with self.lock:
            return {id: each for id, each in self._open.items() if self._cards[id]["about"] == {"agent": "person"}}

    def result(self, id: str) -> Result | None:
        with self.lock:
            finished = id in self and id not in self._cards
            stored = json.loads(self._path(id, "json").read_bytes()).get("result") if finished else None
        return Result(**stored) if stored else None

    def finish(self, id: str, message: str = "") -> Result:
        with self.lock:
            if result := self.result(id):
                return result
            attempt = self.get(id)
            if not attempt.instance.checks:
                raise PortalsimError("free play has no grade")
            result = attempt.finish(message)
            trial, path = self.folder.claim(result.task, result.seed)
            self.folder.write_evidence(path, attempt)
            result = replace(result, trial=trial, path=path, **self._cards[id]["about"])
            result = replace(result, privileged=self.shown.has(result.task, result.seed, result.agent))
            self._write_card(id, {"result": result.to_dict()})
            del self._cards[id]
            self._open.pop(id).close()
            self._settle(id)
            return result

    def _settle(self, id: str, after_crash: bool = False) -> None:
        """The last steps of finishing, which are safe to repeat after a crash."""
        result = self.result(id)
        if result and self._path(id, "sqlite").exists():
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
        with self.lock:
            while self._open:
                self._open.popitem()[1].close()
