"""Hands jobs to workers, and is the only writer of a run's results."""

import multiprocessing
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from portalsim.agent_driver import agents
from portalsim.agent_driver.contract import Result
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import verify
from portalsim.world.errors import PortalsimError

from . import worker
from .folder import Key, RunFolder
from .worker import Job, Setup


def _key(result: Result) -> Key:
    return result.task, result.seed, result.trial


@dataclass
class Run:
    """Making one checks all that can be checked before the first episode."""

    tasks: list[Task]
    agent: str
    seeds: list[int]
    trials: int
    screen: tuple[int, int]

    def __post_init__(self) -> None:
        self.kind = agents.load(self.agent)
        for scenario in {task.scenario.id: task.scenario for task in self.tasks}.values():
            verify(scenario, self.seeds[0])
        self.jobs = [Job(t, seed, trial) for trial in range(self.trials) for seed in self.seeds for t in self.tasks]
        self._settings = {"agent": self.kind.name, "screen": list(self.screen)}
        self._scenarios = {t.scenario.id: t.scenario.digest for t in self.tasks}
        self._plan = sha256(
            repr(([job.key for job in self.jobs], self._settings, self._scenarios)).encode()
        ).hexdigest()[:16]

    def default_folder(self, parent: Path) -> Path:
        """The folder of this same run if it was stopped, or else a new one."""
        stem = re.sub(r"\W+", "-", self.kind.name.rpartition(":")[2]).lower()
        for root in (parent / f"{stem}-{number}" for number in count(1)):
            if not root.exists():
                return root
            if (root / "run.json").exists() and RunFolder(root).header.get("unfinished") == self._plan:
                return root
        raise AssertionError

    def open(self, root: Path) -> list[Result]:
        """Make or resume the folder, and return this run's results that it already holds. Errors are tried again."""
        self._folder = folder = RunFolder(root)
        for name, value in self._settings.items():
            if (before := folder.header.get("settings", {}).get(name, value)) != value:
                raise PortalsimError(f"{root} holds a run with {name} {before}, not {value}; name another --out")
        known = folder.header.get("scenarios", {})
        for id, digest in self._scenarios.items():
            if known.get(id, digest) != digest:
                raise PortalsimError(f"the scenario {id} has changed since it was run into {root}; name another --out")
        wanted, stored = {job.key for job in self.jobs}, folder.results()
        if other := next((r.agent for r in stored if _key(r) in wanted and r.agent != self.kind.name), None):
            raise PortalsimError(f"{root} holds episodes of the agent {other}; name another --out")
        folder.note(settings=self._settings, scenarios=known | self._scenarios, unfinished=self._plan)
        kept = [result for result in stored if result.status != "error" or _key(result) not in wanted]
        folder.keep_only(kept)
        done = {_key(result) for result in kept}
        self._waiting = deque(job for job in self.jobs if job.key not in done)
        return [result for result in kept if _key(result) in wanted]

    def execute(self, workers: int, report: Callable[[Result], None]) -> None:
        graded = True
        setup = Setup(self._folder.root.resolve(), self.agent, self.screen)
        for result in _work(self._waiting, setup, workers, self.kind.name):
            self._folder.append(result)
            graded &= result.status != "error"
            report(result)
        if graded:
            self._folder.note(unfinished=None)


class _Worker:
    def __init__(self, setup: Setup) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=worker.main, args=(theirs, setup))
        self.process.start()
        theirs.close()
        self.job: Job | None = None

    def stop(self) -> None:
        self.pipe.close()
        self.process.join(0 if self.job else 15)
        self.process.kill()
        self.process.join()


def _work(waiting: deque[Job], setup: Setup, size: int, agent: str) -> Iterator[Result]:
    """A worker that dies costs only the episode that it held, and is replaced."""
    crew = [_Worker(setup) for _ in range(min(size, len(waiting)))]
    try:
        while crew:
            ready: list[Any] = wait([each.pipe for each in crew])
            for each in [each for each in crew if each.pipe in ready]:
                try:
                    reply = each.pipe.recv()
                except (EOFError, OSError):
                    crew.remove(each)
                    each.process.join(5)
                    each.stop()
                    if each.job is None:
                        raise PortalsimError(f"a worker could not start (exit code {each.process.exitcode})") from None
                    yield each.job.lost(agent, f"its worker process died (exit code {each.process.exitcode})")
                    crew += [_Worker(setup)] if waiting else []
                    continue
                if isinstance(reply, PortalsimError):
                    raise reply
                each.job = waiting.popleft() if waiting else None
                if each.job:
                    each.pipe.send(each.job)
                if reply is not None:
                    yield reply
                if each.job is None:
                    crew.remove(each)
                    each.stop()
    finally:
        for each in crew:
            each.stop()
