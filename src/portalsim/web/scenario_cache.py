"""The scenarios that a server offers: the built-in ones, and an author's files, which are read again when saved."""

import threading
from pathlib import Path
from typing import Any

from portalsim.tasks import catalog
from portalsim.tasks.catalog import Task
from portalsim.tasks.format.loader import YamlScenario
from portalsim.tasks.instance import validate_scenario
from portalsim.tasks.patterns import SCENARIO_FILE, matches
from portalsim.tasks.spec import Scenario
from portalsim.world.errors import PortalsimError, unknown_name_message


def _attached_names(scenario: Scenario) -> list[str]:
    """List the files that a scenario's records name with `file:`, whether or not they exist yet."""
    if not isinstance(scenario, YamlScenario):
        return []
    cases: list[Any] = [scenario.written.case, *(variant.case for variant in scenario.written.variants.values())]
    names = ((fields or {}).get("file") for case in cases for fields in case.values())
    return [name.replace("\\", "/") for name in names if isinstance(name, str)]


def _file_state(path: Path) -> str:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return "absent"
    return f"{found.st_mtime_ns}.{found.st_size}"


class ScenarioCache:
    """The scenario files that were given to `portalsim serve`, as they were when last saved."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._attached: dict[Path, list[Path]] = {path: [] for path in files}
        self._cached: tuple[str, dict[Path, Scenario], list[str]] = "", {}, []
        self._lock = threading.Lock()

    @property
    def stamp(self) -> str:
        """A text that changes whenever a scenario file does, or a file that one attaches. Pages poll it."""
        self.read()
        return self._cached[0]

    def _current_stamp(self) -> str:
        return "-".join(_file_state(each) for path, attached in self._attached.items() for each in (path, *attached))

    def read(self) -> tuple[dict[Path, Scenario], list[str]]:
        """Return the scenarios of the valid files, and a line for each error in the other files."""
        with self._lock:
            while (stamp := self._current_stamp()) != self._cached[
                0
            ]:  # Reading a file may show that it attaches others.
                valid, errors = {}, []
                for path in self.files:
                    try:
                        scenario = catalog.load_file(path)
                        self._attached[path] = [path.parent / name for name in _attached_names(scenario)]
                        validate_scenario(scenario)
                        valid[path] = scenario
                    except PortalsimError as error:
                        errors += str(error).splitlines()
                self._cached = stamp, valid, errors
            return self._cached[1:]

    def pick(self, name: str, seed: int) -> Task:
        """Pick a task by its own or its scenario's name, from the served files or else the built-in scenarios.

        A name is never taken as a path, so no request can make the server read a file.
        """
        id, slash, variant = name.partition("/")
        for path, scenario in self.read()[0].items():
            if scenario.id == id or catalog.alias(scenario) == name:
                return catalog.pick(f"{path}{slash}{variant}", seed)
        return catalog.pick(name, seed, allow_files=False)

    def select(self, patterns: list[str]) -> list[Task]:
        """List the tasks that patterns select, or with no pattern every task. A pattern is never taken as a path."""
        own = {scenario.id: scenario for scenario in reversed(self.read()[0].values())}
        offered = [task for scenario in own.values() for task in catalog.tasks_of(scenario)]
        chosen = [] if patterns else [*offered, *(task for task in catalog.every_task() if task.scenario.id not in own)]
        for pattern in patterns:
            found = [
                task
                for task in offered
                if pattern in (task.id, task.scenario.id) or matches(pattern, task.id, task.scenario.workflow)
            ]
            try:
                if SCENARIO_FILE.fullmatch(pattern):
                    raise PortalsimError(unknown_name_message("task", pattern, own))
                found += [task for task in catalog.select([pattern]) if task.scenario.id not in own]
            except PortalsimError:
                if not found:
                    raise
            chosen += found
        return list({task.id: task for task in chosen}.values())
