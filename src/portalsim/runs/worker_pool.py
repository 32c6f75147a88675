"""The parent's side of the workers: handing out jobs, and replacing a worker that dies or hangs."""

import math
import multiprocessing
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

from . import processes, worker
from .folder import Key
from .jobs import Jobs
from .settings import Settings
from .spending import Spending
from .worker import Answered, Asking, Finished, Job

_GRACE = 3
"""Seconds past an agent's deadline, after which its worker is taken to be frozen with it."""


@dataclass(frozen=True)
class Lost:
    """A worker will say no more."""

    cause: str
    frozen: bool = False
    """Whether the agent did it, so that another try would be a second chance."""


class Worker:
    def __init__(self, root: Path, settings: Settings) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=worker.main, args=(theirs, root, settings))
        with processes.interrupt_deferred():
            self.process.start()
        theirs.close()
        self.deadline, self._timeout = math.inf, settings.timeout

    def tell(self, message: Job | bool) -> None:
        """A job, or whether its agent may be asked."""
        if isinstance(message, bool):
            self.deadline = time.monotonic() + self._timeout + _GRACE
        with suppress(OSError):  # If it has died, its pipe says so next.
            self.pipe.send(message)

    def hear(self) -> Any:
        try:
            if self.pipe.poll():
                self.deadline = math.inf
                return self.pipe.recv()
            if self.process.is_alive():
                return Lost("the agent froze its worker process", frozen=True)
        except (EOFError, OSError):
            self.process.join(1)
        return Lost(f"its worker process died (exit code {self.process.exitcode})")

    def stop(self, grace: float) -> None:
        family = processes.descendants(self.process)
        self.pipe.close()
        processes.end(self.process, family, grace)


class Member(Protocol):
    def tell(self, message: Job | bool) -> None: ...
    def hear(self) -> Any: ...
    def stop(self, grace: float) -> None: ...


M = TypeVar("M", bound=Member)


class Place(Protocol[M]):
    """Where workers run."""

    tries: int
    """How many workers an episode may be lost with, or may fail to start one after another."""

    def hire(self) -> M: ...

    def ready(self, workers: Collection[M]) -> Iterator[M]:
        """Those that can be heard now. It waits up to a second for one."""


@dataclass
class Here:
    root: Path
    settings: Settings
    tries: int = 1

    def hire(self) -> Worker:
        return Worker(self.root, self.settings)

    def ready(self, workers: Collection[Worker]) -> Iterator[Worker]:
        left = min(each.deadline for each in workers) - time.monotonic()
        ready: list[Any] = wait([each.pipe for each in workers], min(max(left, 0), 1))
        for each in list(workers):
            # A child of a dead worker may hold its pipe open.
            if each.pipe in ready or time.monotonic() >= each.deadline or not each.process.is_alive():
                yield each


def work(jobs: Jobs, place: Place[M], size: int, agent: str, spending: Spending) -> Generator[Result, None, None]:
    """A worker that dies or hangs costs only the episode that it held. It ends early once the cap is spent."""
    workers: dict[M, int] = {}  # For each, how many in a row had failed to start before it.
    held: dict[M, Job] = {}
    losses = Counter[Key]()

    def more() -> bool:
        return bool(jobs.waiting) and not spending.capped

    def replace(each: M, grace: float, failures: int = 0) -> None:
        each.stop(grace)
        del workers[each]
        if more():
            workers[place.hire()] = failures

    try:
        for _ in range(min(size, jobs.waiting) if more() else 0):
            workers[place.hire()] = 0
        while held or more():
            for each in place.ready(workers):
                match each.hear():
                    case Asking():
                        each.tell(not spending.capped)
                    case Answered(cost):
                        spending.add(cost)
                    case Finished(result, fit):
                        held.pop(each, None)
                        if fit and more():
                            held[each] = jobs.take()
                            each.tell(held[each])
                        if result:
                            yield result
                        if each not in held:
                            replace(each, 15 if fit else 2)
                    case Lost(cause, frozen) if each in held:
                        job = held.pop(each)
                        losses[job.key] += 1
                        if frozen or losses[job.key] >= place.tries:
                            yield job.lost(agent, cause)
                        else:
                            jobs.put_back(job)
                        replace(each, 0)
                    case Lost() if workers[each] + 1 < place.tries:
                        replace(each, 0, workers[each] + 1)
                    case Lost(cause):
                        raise PortalsimError(f"a worker could not start: {cause}")
                    case error:
                        raise error
    finally:
        for each in workers:
            each.stop(0)
