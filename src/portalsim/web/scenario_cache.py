"""The scenarios that a server offers. An author's files are read again whenever they have been saved."""

import threading
from pathlib import Path
from typing import Any

from portalsim.tasks import catalog
from portalsim.tasks.catalog import Task
from portalsim.tasks.format.loader import YamlScenario
from portalsim.tasks.instance import verify
from portalsim.world.errors import PortalsimError


def _attached(scenario: YamlScenario) -> list[str]:
    """The files that its records name with `file:`, whether or not they exist yet."""
    cases: list[Any] = [scenario.written.case, *(variant.case for variant in scenario.written.variants.values())]
    names = ((fields or {}).get("file") for case in cases for fields in case.values())
    return [name.replace("\\", "/") for name in names if isinstance(name, str)]


def _state(path: Path) -> str:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return "absent"
    return f"{found.st_mtime_ns}.{found.st_size}"


class ScenarioCache:
    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._attached: dict[Path, list[Path]] = {path: [] for path in files}
        self._read: tuple[str, dict[Path, YamlScenario], list[str]] = "", {}, []
        self._lock = threading.Lock()

    @property
    def stamp(self) -> str:
        """It changes whenever a scenario file does, or a file that one attaches."""
        self.read()
        return self._read[0]

    def _states(self) -> str:
        return "-".join(_state(each) for path, attached in self._attached.items() for each in (path, *attached))

    def read(self) -> tuple[dict[Path, YamlScenario], list[str]]:
        """The files that are sound, and a line for each error in the rest."""
        with self._lock:
            while (stamp := self._states()) != self._read[0]:  # Reading a file may show that it attaches others.
                sound, errors = {}, []
                for path in self.files:
                    try:
                        scenario = catalog.load_file(path)
                        self._attached[path] = [path.parent / name for name in _attached(scenario)]
                        verify(scenario)
                        sound[path] = scenario
                    except PortalsimError as error:
                        errors += str(error).splitlines()
                self._read = stamp, sound, errors
            return self._read[1:]

    def pick(self, name: str, seed: int) -> Task:
        """A served file's scenario or task, or else a built-in one. No request can name a file."""
        id, slash, variant = name.partition("/")
        for path, scenario in self.read()[0].items():
            if scenario.id == id:
                return catalog.pick(f"{path}{slash}{variant}", seed)
        return catalog.pick(name, seed, allow_files=False)
