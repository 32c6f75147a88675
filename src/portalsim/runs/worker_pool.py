"""The pool of workers: handing out jobs, and replacing a worker that dies or hangs."""

import math
import multiprocessing
import pickle
import time
from collections import Counter
from collections.abc import Collection, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Protocol, TypeVar

from portalsim.agent_driver.contract import Result
from portalsim.world.errors import PortalsimError

from . import processes, worker_start
from .folder import EpisodeKey
from .jobs import Jobs
from .settings import Settings
from .spending import Spending
from .worker import Job, ReplyCost, ReplyRequest, WorkerIdle

_GRACE = 3
"""Seconds past an agent's deadline, after which its worker is taken to be frozen with it."""


@dataclass(frozen=True)
class WorkerLost:
    """What `receive` returns for a worker that has died or hung."""

    cause: str
    frozen: bool = False
    """Whether the agent froze it. The episode is then not retried, as that would give the agent a second chance."""


class Worker:
    """A handle on a worker process on this machine."""

    def __init__(self, root: Path, settings: Settings) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, child_end = context.Pipe()
        self.process = context.Process(target=worker_start.main, args=(child_end, root, pickle.dumps(settings)))
        with processes.defer_interrupt():
            self.process.start()
        child_end.close()
        self.deadline, self._timeout = math.inf, settings.timeout

    def send(self, message: Job | bool) -> None:
        """Send a job, or whether the agent may be asked for a reply. The latter starts that reply's deadline."""
        if isinstance(message, bool):
            self.deadline = time.monotonic() + self._timeout + _GRACE
        with suppress(OSError):  # If the worker has died, the next `receive` says so.
            self.pipe.send(message)

    def receive(self) -> Any:
        """Return the worker's message, or `WorkerLost`. Call it only for a worker that `ready` has yielded."""
        try:
            if self.pipe.poll():
                self.deadline = math.inf
                return self.pipe.recv()
            if self.process.is_alive():
                return WorkerLost("the agent froze its worker process", frozen=True)
        except (EOFError, OSError):
            self.process.join(1)
        return WorkerLost(f"its worker process died (exit code {self.process.exitcode})")

    def stop(self, grace: float) -> None:
        """Give the worker `grace` seconds to exit, and then end it and all that it started."""
        family = processes.descendants(self.process)
        self.pipe.close()
        processes.end_process(self.process, family, grace)


class WorkerHandle(Protocol):
    """What the pool needs of a worker, whether on this machine or on a cluster."""

    def send(self, message: Job | bool) -> None: ...
    def receive(self) -> Any: ...
    def stop(self, grace: float) -> None: ...


Handle = TypeVar("Handle", bound=WorkerHandle)


class Launcher(Protocol[Handle]):
    """What starts workers and waits for their messages: this machine, or a Ray cluster."""

    tries: int
    """How many workers an episode may be lost with, or may fail to start one after another."""

    def launch(self) -> Handle:
        """Start a worker."""

    def ready(self, workers: Collection[Handle]) -> Iterator[Handle]:
        """Yield the workers that have a message or are lost. Wait up to a second for one."""


@dataclass
class LocalLauncher:
    """Starts workers as processes on this machine."""

    root: Path
    settings: Settings
    tries: int = 1

    def launch(self) -> Worker:
        return Worker(self.root, self.settings)

    def ready(self, workers: Collection[Worker]) -> Iterator[Worker]:
        seconds_left = min(each.deadline for each in workers) - time.monotonic()
        ready: list[Any] = wait([each.pipe for each in workers], min(max(seconds_left, 0), 1))
        for each in list(workers):
            # A child of a dead worker may hold its pipe open.
            if each.pipe in ready or time.monotonic() >= each.deadline or not each.process.is_alive():
                yield each


def run_jobs(
    jobs: Jobs, launcher: Launcher[Handle], size: int, agent: str, spending: Spending
) -> Generator[Result, None, None]:
    """Run the jobs on up to `size` workers, and yield each result. Stop early once the cost cap is reached.

    A worker that dies or hangs loses only the episode that it was running.
    """
    workers: dict[Handle, int] = {}  # For each worker, how many before it in a row had failed to start.
    running: dict[Handle, Job] = {}
    losses = Counter[EpisodeKey]()

    def has_more() -> bool:
        return bool(jobs.waiting) and not spending.capped

    def replace(each: Handle, grace: float, failures: int = 0) -> None:
        each.stop(grace)
        del workers[each]
        if has_more():
            workers[launcher.launch()] = failures

    try:
        for _ in range(min(size, jobs.waiting) if has_more() else 0):
            workers[launcher.launch()] = 0
        while running or has_more():
            for each in launcher.ready(workers):
                match each.receive():
                    case ReplyRequest():
                        each.send(not spending.capped)
                    case ReplyCost(cost):
                        spending.add(cost)
                    case WorkerIdle(result, healthy):
                        running.pop(each, None)
                        if healthy and has_more():
                            running[each] = jobs.take()
                            each.send(running[each])
                        if result:
                            yield result
                        if each not in running:
                            replace(each, 15 if healthy else 2)
                    case WorkerLost(cause, frozen) if each in running:
                        job = running.pop(each)
                        losses[job.key] += 1
                        if frozen or losses[job.key] >= launcher.tries:
                            yield job.error_result(agent, cause)
                        else:
                            jobs.put_back(job)
                        replace(each, 0)
                    case WorkerLost() if workers[each] + 1 < launcher.tries:
                        replace(each, 0, workers[each] + 1)
                    case WorkerLost(cause):
                        raise PortalsimError(f"a worker could not start: {cause}")
                    case error:
                        raise error
    finally:
        for each in workers:
            each.stop(0)
