"""The scenarios that a server offers: the built-in ones, and an author's files, which are read again when saved."""

import threading
from pathlib import Path
from typing import Any

from portalsim.tasks import catalog
from portalsim.tasks.catalog import Task
from portalsim.tasks.format.loader import YamlScenario
from portalsim.tasks.instance import validate_scenario
from portalsim.tasks.spec import Scenario
from portalsim.world.errors import PortalsimError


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
            if scenario.id == id:
                return catalog.pick(f"{path}{slash}{variant}", seed)
        return catalog.pick(name, seed, allow_files=False)
