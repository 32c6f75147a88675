"""Running a worker on a Ray node. It stores each episode in a scratch folder, whose files go back to the parent.

The parent is the `portalsim run` process. Its side is in `cluster.py`.
"""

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

from .folder import EpisodeKey, RunFolder, episode_path, write_atomically
from .worker import Job, ReplyCost, ReplyRequest
from .worker_pool import LocalLauncher, Worker

_EPISODE_FILE = re.compile(r"(files/)?\w[\w-]*\.\w+", re.A)
_BACKGROUND = re.compile(r"[0-9a-f]{16}\.sqlite\.gz")


def build_id() -> str:
    """Describe this portalsim's version and code. Two machines with the same description run and grade alike."""
    code = digest_of("portalsim.agent_driver", "portalsim.runs", "portalsim.tasks", "portalsim.verifiers")
    return f"portalsim {version('portalsim')} (world {world_version()}, code {code[:8]})"


@dataclass(frozen=True)
class EpisodeOutput:
    """A worker's last message about an episode, with the files of the episode's folder."""

    message: Any
    files: dict[str, bytes] = field(repr=False)
    backgrounds: dict[str, bytes] = field(repr=False)
    """The stored backgrounds that the parent lacks."""

    def unpack(self, folder: RunFolder, key: EpisodeKey) -> None:
        """Write the files to the parent's run folder. Raise for a name that no episode has, such as `../x`."""
        for names, pattern in ((self.files, _EPISODE_FILE), (self.backgrounds, _BACKGROUND)):
            for name in names:
                if not pattern.fullmatch(name):
                    raise PortalsimError(f"a node sent the file {name!r}, which is no part of an episode")
        for name, content in self.backgrounds.items():
            if not (path := folder.root / "backgrounds" / name).exists():
                write_atomically(path, content)
        folder.clear_episode(episode_path(key))
        for name, content in self.files.items():
            path = folder.root / episode_path(key) / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)


class NodeActor:
    """A Ray actor that runs one worker as a child process, and relays its messages.

    As a separate process it outlives an agent that freezes, and can end whatever that agent started.
    """

    def __init__(self) -> None:
        self._scratch: Path | None = None
        self._worker: Worker | None = None
        self._job: Job | None = None
        self._stopped, self._busy = threading.Event(), threading.Lock()

    def start(self, parent_build: str, pickled: bytes, files: dict[str, bytes], backgrounds: set[str]) -> Any:
        """Unpack the agent, start the worker, and return its first message.

        `pickled` holds the settings and the variables. It is loaded only once this node's build is known to be the
        parent's. `backgrounds` names those that the parent has.
        """
        if build_id() != parent_build:
            return self._error(
                f"it has {build_id()}, and this machine has {parent_build}; install the same on every node"
            )
        settings, variables = pickle.loads(pickled)
        with self._busy:
            if self._stopped.is_set():
                return None
            for name, value in variables.items():
                os.environ.pop(name, None)
                os.environ.update({} if value is None else {name: value})
            self._scratch, self._known_backgrounds = Path(tempfile.mkdtemp(prefix="portalsim-")), set(backgrounds)
            (agent_folder := self._scratch / "agent").mkdir()
            for name, content in files.items():
                write_atomically(agent_folder / name, content)
            os.chdir(agent_folder)
            vars(sys.modules["__main__"]).pop("__file__", None)  # Or the worker would import all of Ray.
            self._launcher = LocalLauncher(RunFolder(self._scratch / "run").root, settings)
            self._worker = self._launcher.launch()
        return self.exchange(None)

    def exchange(self, outgoing: Job | bool | None) -> Any:
        """Pass a message to the worker, and return the next one that the parent needs.

        In a run with no prices, that is one message an episode.
        """
        with self._busy:
            assert self._worker is not None
            self._job = outgoing if isinstance(outgoing, Job) else self._job
            if outgoing is not None:
                self._worker.send(outgoing)
            while not self._stopped.is_set():
                for worker in self._launcher.ready([self._worker]):
                    match message := worker.receive():
                        case ReplyRequest() if not self._launcher.settings.prices:
                            worker.send(True)
                        case ReplyCost(cost) if not cost:
                            pass
                        case ReplyRequest() | ReplyCost():
                            return message
                        case Exception():
                            return self._error(str(message))
                        case _:
                            return self._output(message, self._job) if self._job else message
            return None

    def stop(self, grace: float) -> None:
        """Stop the worker and delete the scratch folder. Ray calls this on a second thread."""
        self._stopped.set()
        with self._busy:
            if self._worker:
                self._worker.stop(grace)
            if self._scratch:
                os.chdir(self._scratch.parent)
                shutil.rmtree(self._scratch, ignore_errors=True)

    def _output(self, message: object, job: Job) -> EpisodeOutput:
        """Move a finished episode's files from the scratch folder into an `EpisodeOutput`."""
        folder = self._launcher.root / episode_path(job.key)
        names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        files = {name: (folder / name).read_bytes() for name in names if _EPISODE_FILE.fullmatch(name)}
        shutil.rmtree(folder, ignore_errors=True)
        stored = self._launcher.root.glob("backgrounds/*.gz")
        backgrounds = {path.name: path.read_bytes() for path in stored if path.name not in self._known_backgrounds}
        self._known_backgrounds |= backgrounds.keys()
        return EpisodeOutput(message, files, backgrounds)

    def _error(self, cause: str) -> PortalsimError:
        return PortalsimError(redact(f"on the node {socket.gethostname()}: {cause}"))
