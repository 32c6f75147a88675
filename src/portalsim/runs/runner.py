"""A run: the episodes that one command asks for, resuming its folder, and storing each result as it arrives."""

import os
import re
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from portalsim.agent_driver.contract import Result
from portalsim.tasks.catalog import Task, with_current_grader, world_version
from portalsim.tasks.instance import validate_scenario
from portalsim.tasks.patterns import BACKLOG
from portalsim.world.errors import PortalsimError

from . import worker_pool
from .agent_code import code_digest
from .folder import EpisodeKey, RunFolder, episode_path
from .jobs import Jobs
from .saved_days import count_saved_days, delete_saved_days, episodes_with_saved_days
from .settings import BY_TASK, Settings
from .spending import Spending, cost_of_result

WORKERS = min(os.cpu_count() or 1, 8)


def _seed_ranges(seeds: list[int]) -> list[list[int]]:
    """Group seeds into ranges of first and last, as [0, 1, 2, 5] into [[0, 2], [5, 5]]."""
    ranges: list[list[int]] = []
    for seed in sorted(seeds):
        if ranges and ranges[-1][1] == seed - 1:
            ranges[-1][1] = seed
        else:
            ranges.append([seed, seed])
    return ranges


@dataclass
class _StoredResults:
    """What a run needs to know of the results that its folder already holds."""

    count: int = 0
    cost: float = 0
    errors: dict[int, int] = field(default_factory=dict)
    """This run's episodes that ended in an error, as each one's line number and its index among the jobs."""
    other_agent: str | None = None
    """Another agent that has a result for one of this run's episodes."""
    other_grader: bool = False
    """Whether any result was graded by another version of the verifiers."""


@dataclass
class Run:
    """Every task on every seed, for some trials. Making a run checks all that can be checked before an episode."""

    tasks: list[Task]
    seeds: list[int]
    trials: int
    settings: Settings

    def __post_init__(self) -> None:
        self._by_task = self.settings.conditions.observe is None
        self.settings = replace(self.settings, conditions=self.settings.conditions.for_tasks(self.tasks))
        self.kind = self.settings.load_agent()
        self.kind.check_tasks(self.tasks)
        self.settings = replace(self.settings, code=code_digest(self.settings.agent))
        self._scenarios = {task.scenario.id: task.scenario for task in self.tasks}
        for scenario in self._scenarios.values():
            if scenario.workflow != BACKLOG or scenario.problems:  # A backlog has no written case to check.
                validate_scenario(scenario, self.seeds[0])
        self.jobs = Jobs(self.tasks, self.seeds, self.trials)
        self._recorded = self.settings.recorded(self.kind.name)
        self._digests = {id: scenario.digest for id, scenario in self._scenarios.items()}
        self._plan_hash = self._hash_plan()

    def _hash_plan(self) -> str:
        """Hash all that this run asks for. A stopped run's folder holds the hash, and the same command finds it so.

        Settings at their defaults are left out, so that adding a setting to portalsim changes no stored hash.
        """
        defaults = Settings().recorded("") | {"look": "fixed"}
        chosen = {name: value for name, value in self._recorded.items() if name == "screen" or value != defaults[name]}
        digest = sha256(b"([")  # It hashes repr((keys, chosen, digests)), a key at a time, as there may be millions.
        for index in range(len(self.jobs)):
            digest.update(f"{', ' if index else ''}{self.jobs.key(index)!r}".encode())
        digest.update(f"], {chosen!r}, {self._digests!r})".encode())
        digest.update((self.settings.code or "").encode())
        return digest.hexdigest()[:16]

    def default_folder(self, parent: Path) -> Path:
        """Return the folder under `parent` in which this same run was stopped, or else a new one."""
        name = self.kind.name if self.kind.is_model else self.kind.name.rpartition(":")[2]
        stem = re.sub(r"\W+", "-", name).lower()[-100:]
        for root in (parent / f"{stem}-{number}" for number in count(1)):
            if not root.exists():
                return root
            with suppress(PortalsimError):  # Another run's folder, which cannot be read, is not in this one's way.
                if (root / "run.json").exists() and RunFolder(root).header.get("unfinished") == self._plan_hash:
                    return root
        raise AssertionError

    def open(self, root: Path, cap: float | None, found: Callable[[Result], None]) -> None:
        """Make or resume the run folder, with `cap` as the most dollars that it may spend.

        `found` gets each of this run's results that the folder already holds. Episodes that ended in an error are
        queued again.
        """
        self.folder = RunFolder(root)
        if self.folder.header_is_damaged:
            raise PortalsimError(f"{root} cannot be resumed without its settings; mend run.json, or name another --out")
        with self.folder.writing:
            self._open(cap, found)

    def _open(self, cap: float | None, found: Callable[[Result], None]) -> None:
        stored = self._read_results(found)
        self.spending = Spending(self.folder, cap, stored.cost)
        # A run that got nowhere, as with a model's name mistyped, leaves nothing to mix with.
        got_somewhere = stored.count or self.spending.total or any(episodes_with_saved_days(self.folder))
        header = self.folder.header if got_somewhere else {}
        earlier = header.get("settings", {})
        if self._by_task and header.get("by_task") and earlier.get("observe") != self._recorded["observe"]:
            # No command named an observation, so tasks of either kind may join the folder.
            self._recorded["observe"], header = BY_TASK, header | {"settings": earlier | {"observe": BY_TASK}}
        self._check_compatible(header, stored)
        asked = {"tasks": [task.id for task in self.tasks], "seeds": _seed_ranges(self.seeds), "trials": self.trials}
        twins = {id: list(scenario.variants) for id, scenario in self._scenarios.items()}
        self.folder.update_header(
            settings=self._recorded,
            agent_code=self.settings.code,
            by_task=self._by_task and header.get("by_task", "settings" not in header),
            scenarios=header.get("scenarios", {}) | self._digests,
            world=world_version(),
            unfinished=self._plan_hash,
            planned=[*(each for each in header.get("planned", []) if each != asked), asked],
            twins=header.get("twins", {}) | twins,
        )
        self._set_aside_unlisted(set(stored.errors.values()))
        if stored.errors or not stored.count:
            self.folder.drop_results(stored.errors)

    def _read_results(self, found: Callable[[Result], None]) -> _StoredResults:
        """Read the folder's results once. Take each graded episode of this run off the jobs, and pass it to `found`."""
        stored = _StoredResults()
        for number, result in self.folder.numbered_results():
            stored.count += 1
            stored.cost += cost_of_result(result)
            if result.status != "error" and result.fingerprint not in ("", with_current_grader(result.fingerprint)):
                stored.other_grader = True
            index = self.jobs.index((result.task, result.seed, result.trial))
            if index is None:
                continue
            if result.agent != self.kind.name:
                stored.other_agent = stored.other_agent or result.agent
            if result.status == "error":
                stored.errors[number] = index
            elif self.jobs.remove(index):
                found(result)
        return stored

    def _check_compatible(self, header: dict[str, Any], stored: _StoredResults) -> None:
        """Raise if this run's results would not compare with those that the folder holds."""
        root = self.folder.root
        for name, value in self._recorded.items() if "settings" in header else ():
            if (before := ({"look": "fixed"} | header["settings"]).get(name)) != value:
                raise PortalsimError(f"{root} holds a run with {name} {before}, not {value}; name another --out")
        if header.get("agent_code", self.settings.code) != self.settings.code:
            raise PortalsimError(f"the code of {self.kind.name} has changed since it ran in {root}; name another --out")
        if header.get("world", world_version()) != world_version():
            raise PortalsimError(f"{root} was run on another version of portalsim's world; name another --out")
        if stored.other_grader:
            raise PortalsimError(f"{root} was graded by other verifiers; run `portalsim rescore` on it first")
        for id, digest in self._digests.items():
            if header.get("scenarios", {}).get(id, digest) != digest:
                raise PortalsimError(f"the scenario {id} has changed since it was run into {root}; name another --out")
        if stored.other_agent:
            raise PortalsimError(f"{root} holds episodes of the agent {stored.other_agent}; name another --out")

    def _set_aside_unlisted(self, errors: set[int]) -> None:
        """Move aside the files of finished episodes that have lost their line in the results, as they run again."""
        finished = (key for key in self.folder.episodes_with("evidence.json") if not count_saved_days(self.folder, key))
        indexed = ((key, self.jobs.index(key)) for key in finished)
        lost = [
            key for key, index in indexed if index is not None and index not in errors and self.jobs.is_waiting(index)
        ]
        for key in lost:
            self.folder.set_episode_aside(episode_path(key))
        if lost:
            self.folder.warn(
                f"Episodes with no line in the results are run again ({len(lost):,}). "
                f"Their files are now in {self.folder.root / 'set-aside'}."
            )

    def saved_days(self) -> dict[EpisodeKey, int]:
        """Return the waiting episodes of backlogs that have finished days, with the number of those days."""
        keys = (key for task in self.tasks if task.is_backlog for key in episodes_with_saved_days(self.folder, task.id))
        waiting = (key for key in keys if (index := self.jobs.index(key)) is not None and self.jobs.is_waiting(index))
        return {key: count_saved_days(self.folder, key) for key in sorted(waiting)}

    def execute(
        self, workers: int, report: Callable[[Result], None], launcher: worker_pool.Launcher[Any] | None = None
    ) -> None:
        """Run the waiting episodes, store each result, and pass it to `report`. By default the workers are local."""
        launcher = launcher or worker_pool.LocalLauncher(self.folder.root.resolve(), self.settings)
        with closing(worker_pool.run_jobs(self.jobs, launcher, workers, self.kind.name, self.spending)) as results:
            for result in results:
                self.folder.append(result)
                if result.items:
                    delete_saved_days(self.folder, (result.task, result.seed, result.trial))
                report(result)

    def holds(self, result: Result) -> bool:
        """Whether a result is of an episode that this run asked for."""
        return self.jobs.index((result.task, result.seed, result.trial)) is not None

    def finish(self) -> None:
        """Mark the folder as done, so that the same command next starts a new one."""
        self.folder.update_header(unfinished=None)
