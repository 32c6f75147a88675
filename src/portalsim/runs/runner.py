"""A run: what it asks for, what its folder already holds, and writing its results."""

import os
import re
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

from portalsim.agent_driver.contract import Result
from portalsim.tasks.catalog import Task, world_version
from portalsim.tasks.instance import verify
from portalsim.world.errors import PortalsimError

from . import crew
from .folder import Key, RunFolder
from .settings import IMPLIED, Settings
from .spending import Spending
from .worker import Job

WORKERS = min(os.cpu_count() or 1, 8)


def _key(result: Result) -> Key:
    return result.task, result.seed, result.trial


def _spans(seeds: list[int]) -> list[list[int]]:
    spans: list[list[int]] = []
    for seed in sorted(seeds):
        if spans and spans[-1][1] == seed - 1:
            spans[-1][1] = seed
        else:
            spans.append([seed, seed])
    return spans


@dataclass
class Run:
    """Making one checks all that can be checked before the first episode."""

    tasks: list[Task]
    seeds: list[int]
    trials: int
    settings: Settings

    def __post_init__(self) -> None:
        self.kind = self.settings.load_agent()
        self._scenarios = {task.scenario.id: task.scenario for task in self.tasks}
        for scenario in self._scenarios.values():
            verify(scenario, self.seeds[0])
        self.jobs = [Job(t, seed, trial) for trial in range(self.trials) for seed in self.seeds for t in self.tasks]
        self._recorded = self.settings.recorded(self.kind.name)
        self._digests = {id: scenario.digest for id, scenario in self._scenarios.items()}
        unusual = {name: value for name, value in self._recorded.items() if (name, value) not in IMPLIED.items()}
        self._plan = sha256(repr(([job.key for job in self.jobs], unusual, self._digests)).encode()).hexdigest()[:16]

    def default_folder(self, parent: Path) -> Path:
        """The folder of this same run if it was stopped, or else a new one."""
        name = self.kind.name if self.kind.adapted else self.kind.name.rpartition(":")[2]
        stem = re.sub(r"\W+", "-", name).lower()[-100:]
        for root in (parent / f"{stem}-{number}" for number in count(1)):
            if not root.exists():
                return root
            if (root / "run.json").exists() and RunFolder(root).header.get("unfinished") == self._plan:
                return root
        raise AssertionError

    def open(self, root: Path, cap: float | None = None) -> list[Result]:
        """Make or resume the folder, and return this run's results that it already holds. Errors are tried again."""
        self._folder = folder = RunFolder(root)
        wanted, stored = {job.key for job in self.jobs}, folder.results()
        self.spending = Spending(root, cap)
        # A run that got nowhere, as with a model's name mistyped, leaves nothing to mix with.
        header = folder.header if stored or self.spending.total else {}
        for name, value in self._recorded.items() if "settings" in header else ():
            if (before := (IMPLIED | header["settings"]).get(name, value)) != value:
                raise PortalsimError(f"{root} holds a run with {name} {before}, not {value}; name another --out")
        if header.get("world", world_version()) != world_version():
            raise PortalsimError(f"{root} was run on another version of portalsim's world; name another --out")
        known = header.get("scenarios", {})
        for id, digest in self._digests.items():
            if known.get(id, digest) != digest:
                raise PortalsimError(f"the scenario {id} has changed since it was run into {root}; name another --out")
        if other := next((r.agent for r in stored if _key(r) in wanted and r.agent != self.kind.name), None):
            raise PortalsimError(f"{root} holds episodes of the agent {other}; name another --out")
        asked = {"tasks": [task.id for task in self.tasks], "seeds": _spans(self.seeds), "trials": self.trials}
        twins = {id: list(scenario.written.variants) for id, scenario in self._scenarios.items()}
        folder.note(
            settings=self._recorded,
            scenarios=known | self._digests,
            world=world_version(),
            unfinished=self._plan,
            planned=[*(each for each in header.get("planned", []) if each != asked), asked],
            twins=header.get("twins", {}) | twins,
        )
        kept = [result for result in stored if result.status != "error" or _key(result) not in wanted]
        if len(kept) < len(stored) or not stored:
            folder.keep_only(kept)
        done = {_key(result) for result in kept}
        self._waiting = deque(job for job in self.jobs if job.key not in done)
        return [result for result in kept if _key(result) in wanted]

    def execute(self, workers: int, report: Callable[[Result], None]) -> None:
        ungraded, root = len(self._waiting), self._folder.root.resolve()
        with closing(crew.work(self._waiting, root, self.settings, workers, self.kind.name, self.spending)) as results:
            for result in results:
                self._folder.append(result)
                ungraded -= result.status != "error"
                report(result)
        if not ungraded:
            self._folder.note(unfinished=None)
