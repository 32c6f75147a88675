"""Running a run's workers on a Ray cluster. This is the side of the `portalsim run` process; `node.py` is the other."""

import logging
import math
import os
import pickle
import re
import socket
import sys
import threading
import time
from collections.abc import Collection, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from portalsim.agent_driver.install import install_command
from portalsim.agent_driver.redact import redact
from portalsim.fixtures.background import background
from portalsim.world.errors import PortalsimError

from .agent_bundle import AgentBundle
from .folder import RunFolder
from .node import EpisodeOutput, NodeActor, build_id
from .worker import Job, ReplyCost
from .worker_pool import WorkerLost

try:
    import ray
    from ray.exceptions import RayError, RayTaskError
except ImportError as error:
    raise PortalsimError(f"--ray needs an extra ({error}): {install_command('ray')}") from None

_MOST_WORKERS_PER_CPU = 4
_WAIT_SECONDS = 30
"""How long to wait to join the cluster, for workers to stop, and before saying that no worker has started."""


def _last_line(error: BaseException) -> str:
    return redact(str(error).strip() or type(error).__name__).splitlines()[-1]


class _RemoteWorker:
    """A handle on a `NodeActor`. It has one call open at a time, so an episode's result can arrive only once."""

    def __init__(self, cluster: "Cluster", actor: Any, call: Any) -> None:
        self._cluster, self._actor, self.call = cluster, actor, call
        self.job: Job | None = None

    def send(self, message: Job | bool | None) -> None:
        self.job = message if isinstance(message, Job) else self.job
        self.call = self._actor.exchange.remote(message)

    def receive(self) -> Any:
        """Return the open call's answer. An episode's files are written to the run folder on the way."""
        try:
            message = ray.get(self.call)
        except RayError as error:
            if getattr(error, "actor_init_failed", False):
                return PortalsimError(f"a node cannot load {build_id()}; install it there ({_last_line(error)})")
            if isinstance(error, RayTaskError):
                return PortalsimError(f"a node failed: {_last_line(error)}")
            return WorkerLost(f"its Ray worker or node was lost ({type(error).__name__})")
        if isinstance(message, ReplyCost):
            self.send(None)
        if isinstance(message, EpisodeOutput) and self.job:
            message.unpack(self._cluster.folder, self.job.key)
            return message.message
        return message

    def stop(self, grace: float) -> None:
        """Ask the actor to stop, and return at once. Ray ends an actor that has no handle and no call left."""
        self._cluster.track_stop(self._actor.stop.remote(grace), had_job=self.job is not None)
        self._actor = self.call = None


class Cluster:
    """A Ray cluster that has been joined. It launches workers as actors on its nodes."""

    tries = 3

    def __init__(self, workers: int | None, bundle: AgentBundle, root: Path) -> None:
        cpus = int(ray.cluster_resources().get("CPU", 0))
        self.size = workers or cpus
        if not self.size:
            raise PortalsimError("the Ray cluster has no CPUs; add a node, or name --workers if it scales up by itself")
        per_cpu = min(math.ceil(self.size / cpus), _MOST_WORKERS_PER_CPU) if cpus else 1
        options: Any = {"num_cpus": 1 / per_cpu, "max_concurrency": 2, "scheduling_strategy": "SPREAD"}
        self._actor_class: Any = ray.remote(NodeActor).options(**options)
        self._bundle, self._root = bundle, root
        self._stopping: list[Any] = []
        self._idle_since = time.monotonic()

    @cached_property
    def folder(self) -> RunFolder:
        return RunFolder(self._root)

    @cached_property
    def _arguments(self) -> tuple[Any, ...]:
        """The arguments of `NodeActor.start`.

        Keys go in the call itself, since Ray may write its object store to disk, and logs a runtime environment.
        """
        known = {Path(self.folder.keep_background(background())).name}
        bundle = self._bundle
        return build_id(), pickle.dumps((bundle.settings, bundle.variables)), ray.put(bundle.files), known

    def launch(self) -> _RemoteWorker:
        actor = self._actor_class.remote()
        return _RemoteWorker(self, actor, actor.start.remote(*self._arguments))

    def ready(self, workers: Collection[_RemoteWorker]) -> Iterator[_RemoteWorker]:
        """Yield the workers whose call has been answered. Wait up to a second for one."""
        if any(each.job for each in workers):
            self._idle_since = time.monotonic()
        elif time.monotonic() > self._idle_since + _WAIT_SECONDS:
            self._idle_since = math.inf
            print("No worker has started yet. `ray status` shows whether the cluster has a free CPU.", file=sys.stderr)
        calls = {each.call: each for each in workers}
        if ray.wait(list(calls), timeout=1)[0]:
            yield from (calls[call] for call in ray.wait(list(calls), num_returns=len(calls), timeout=0)[0])

    def track_stop(self, call: Any, had_job: bool) -> None:
        """Remember an actor's `stop` call, for `close` to wait on."""
        self._stopping = [(each, had_job) for each, had_job in self._stopping if not each.done()]
        self._stopping.append((call.future(), had_job))

    def close(self) -> None:
        """Wait for the workers to stop. One that never had a job gets little time, as it may still lack a CPU."""
        wait([each for each, had_job in self._stopping if had_job], _WAIT_SECONDS)
        wait([each for each, _ in self._stopping], 3)


def _join(address: str) -> None:
    if address != "auto":
        match = re.fullmatch(r"(?:\[([0-9a-fA-F:]+)\]|([\w.-]+)):([0-9]{1,5})", address)
        if match is None or not 0 < int(match[3]) < 2**16:
            raise PortalsimError(f"--ray takes auto, or the HOST:PORT of the head node, and {address!r} is neither")
        try:
            socket.create_connection((match[1] or match[2], int(match[3])), timeout=5).close()
        except (OSError, UnicodeError) as error:
            raise PortalsimError(f"no Ray cluster answers at {address}: {error}") from None
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    outcome = Future[object]()

    def join() -> None:  # It runs on a thread, since Ray would go on trying for minutes.
        try:
            outcome.set_result(ray.init(address, log_to_driver=False, logging_level=logging.ERROR))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=join, daemon=True).start()
    try:
        outcome.result(_WAIT_SECONDS)
    except Exception as error:
        cause = _last_line(error) if outcome.done() else f"no answer in {_WAIT_SECONDS} s"
        raise PortalsimError(
            f"cannot join the Ray cluster at {address} ({cause}). Run this on one of its nodes"
        ) from None


@contextmanager
def join_cluster(address: str, workers: int | None, bundle: AgentBundle, root: Path) -> Iterator[Cluster]:
    """Join the Ray cluster at `address` for the length of a `with` block. This never starts a cluster."""
    _join(address)
    try:
        with closing(Cluster(workers, bundle, root)) as cluster:
            yield cluster
    finally:
        ray.shutdown()
