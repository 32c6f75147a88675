"""A cluster node's side of a run: an ordinary worker with a scratch folder, whose episodes go back as data."""

import os
import pickle
import re
import shutil
import socket
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from portalsim.agent_driver.redact import redact
from portalsim.fixtures.background import digest_of
from portalsim.tasks.catalog import world_version
from portalsim.world.errors import PortalsimError

from .folder import Key, RunFolder, episode_path, write_whole
from .worker import Answered, Asking, Job
from .worker_pool import Here, Worker

_EPISODE_FILE = re.compile(r"(files/)?\w[\w-]*\.\w+", re.A)
_BACKGROUND = re.compile(r"[0-9a-f]{16}\.sqlite\.gz")


def edition() -> str:
    """Two machines with the same one run and grade alike."""
    code = digest_of("portalsim.agent_driver", "portalsim.runs", "portalsim.tasks", "portalsim.verifiers")
    return f"portalsim {version('portalsim')} (world {world_version()}, code {code[:8]})"


@dataclass(frozen=True)
class EpisodeOutput:
    """A worker's last word on an episode, with the episode's folder."""

    message: Any
    files: dict[str, bytes] = field(repr=False)
    backgrounds: dict[str, bytes] = field(repr=False)
    """Only one that the parent lacks."""

    def unpack(self, folder: RunFolder, key: Key) -> None:
        """On the parent, which takes no path from a node."""
        for names, pattern in ((self.files, _EPISODE_FILE), (self.backgrounds, _BACKGROUND)):
            for name in names:
                if not pattern.fullmatch(name):
                    raise PortalsimError(f"a node sent the file {name!r}, which is no part of an episode")
        for name, content in self.backgrounds.items():
            if not (path := folder.root / "backgrounds" / name).exists():
                write_whole(path, content)
        folder.clear(episode_path(key))
        for name, content in self.files.items():
            path = folder.root / episode_path(key) / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)


class Host:
    """A Ray actor. The worker is its child, so it outlives an agent that freezes, and ends what that started."""

    def __init__(self) -> None:
        self._scratch: Path | None = None
        self._worker: Worker | None = None
        self._job: Job | None = None
        self._stopped, self._busy = threading.Event(), threading.Lock()

    def start(self, wanted: str, packed: bytes, files: dict[str, bytes], backgrounds: set[str]) -> Any:
        """The settings stay packed until it is known that this portalsim can read them."""
        if edition() != wanted:
            return self._fault(f"it has {edition()}, and this machine has {wanted}; install the same on every node")
        settings, variables = pickle.loads(packed)
        with self._busy:
            if self._stopped.is_set():
                return None
            for name, value in variables.items():
                os.environ.pop(name, None)
                os.environ.update({} if value is None else {name: value})
            self._scratch, self._known = Path(tempfile.mkdtemp(prefix="portalsim-")), set(backgrounds)
            (home := self._scratch / "agent").mkdir()
            for name, content in files.items():
                write_whole(home / name, content)
            os.chdir(home)
            vars(sys.modules["__main__"]).pop("__file__", None)  # Or the worker would import all of Ray.
            self._here = Here(RunFolder(self._scratch / "run").root, settings)
            self._worker = self._here.hire()
        return self.exchange(None)

    def exchange(self, told: Job | bool | None) -> Any:
        """Pass a message on, and return the next that the parent needs. With no prices, that is one an episode."""
        with self._busy:
            assert self._worker is not None
            self._job = told if isinstance(told, Job) else self._job
            if told is not None:
                self._worker.tell(told)
            while not self._stopped.is_set():
                for worker in self._here.ready([self._worker]):
                    match message := worker.hear():
                        case Asking() if not self._here.settings.prices:
                            worker.tell(True)
                        case Answered(cost) if not cost:
                            pass
                        case Asking() | Answered():
                            return message
                        case Exception():
                            return self._fault(str(message))
                        case _:
                            return self._parcel(message, self._job) if self._job else message
            return None

    def stop(self, grace: float) -> None:
        """Ray calls it on a second thread."""
        self._stopped.set()
        with self._busy:
            if self._worker:
                self._worker.stop(grace)
            if self._scratch:
                os.chdir(self._scratch.parent)
                shutil.rmtree(self._scratch, ignore_errors=True)

    def _parcel(self, message: object, job: Job) -> EpisodeOutput:
        folder = self._here.root / episode_path(job.key)
        names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        files = {name: (folder / name).read_bytes() for name in names if _EPISODE_FILE.fullmatch(name)}
        shutil.rmtree(folder, ignore_errors=True)
        made = self._here.root.glob("backgrounds/*.gz")
        backgrounds = {path.name: path.read_bytes() for path in made if path.name not in self._known}
        self._known |= backgrounds.keys()
        return EpisodeOutput(message, files, backgrounds)

    def _fault(self, cause: str) -> PortalsimError:
        return PortalsimError(redact(f"on the node {socket.gethostname()}: {cause}"))
