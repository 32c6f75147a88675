"""The parent's side of the workers: handing out jobs, and replacing a worker that dies or hangs."""

import math
import multiprocessing
import time
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from portalsim.agent_driver.contract import Result
from portalsim.world.errors import PortalsimError

from . import processes, worker
from .settings import Settings
from .spending import Spending
from .worker import Answered, Asking, Finished, Job

_GRACE = 3
"""Seconds past an agent's deadline, after which its worker is taken to be frozen with it."""


class _Worker:
    def __init__(self, root: Path, settings: Settings) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=worker.main, args=(theirs, root, settings))
        self.process.start()
        theirs.close()
        self.job: Job | None = None
        self.deadline = math.inf

    def tell(self, message: object) -> None:
        with suppress(OSError):  # If it has died, its pipe says so next.
            self.pipe.send(message)

    def hear(self) -> Any:
        """Its next message, or in words why there is none."""
        try:
            if self.pipe.poll():
                self.deadline = math.inf
                return self.pipe.recv()
            return "the agent froze its worker process"
        except (EOFError, OSError):
            self.process.join(1)
            return f"its worker process died (exit code {self.process.exitcode})"

    def stop(self, grace: float) -> None:
        family = processes.descendants(self.process)
        self.pipe.close()
        processes.end(self.process, family, grace)


def work(
    waiting: deque[Job], root: Path, settings: Settings, size: int, agent: str, spending: Spending
) -> Generator[Result, None, None]:
    """A worker that dies or hangs costs only the episode that it held. It ends early once the cap is spent."""
    crew: list[_Worker] = []

    def replace(each: _Worker, grace: float) -> None:
        each.stop(grace)
        crew.remove(each)
        if waiting and not spending.capped:
            crew.append(_Worker(root, settings))

    try:
        crew += (_Worker(root, settings) for _ in range(0 if spending.capped else min(size, len(waiting))))
        while crew:
            left = min(each.deadline for each in crew) - time.monotonic()
            ready: list[Any] = wait([each.pipe for each in crew], min(max(left, 0), 1))
            for each in list(crew):
                # A child of a dead worker may hold its pipe open.
                if each.pipe not in ready and time.monotonic() < each.deadline and each.process.is_alive():
                    continue
                match each.hear():
                    case Asking():
                        each.deadline = time.monotonic() + settings.timeout + _GRACE
                        each.tell(not spending.capped)
                    case Answered(cost):
                        spending.add(cost)
                    case Finished(result, fit):
                        each.job = waiting.popleft() if fit and waiting and not spending.capped else None
                        if each.job:
                            each.tell(each.job)
                        if result:
                            yield result
                        if not each.job:
                            replace(each, 15 if fit else 2)
                    case str(cause) if each.job:
                        yield each.job.lost(agent, cause)
                        replace(each, 0)
                    case str(cause):
                        raise PortalsimError(f"a worker could not start: {cause}")
                    case error:
                        raise error
    finally:
        for each in crew:
            each.stop(0)
