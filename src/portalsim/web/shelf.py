"""The scenarios that a server offers. An author's files are read again whenever they have been saved."""

from pathlib import Path

from portalsim.tasks import catalog
from portalsim.tasks.catalog import Task
from portalsim.tasks.format.scenario import Scenario
from portalsim.tasks.instance import verify
from portalsim.world.errors import PortalsimError


class Shelf:
    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._read: tuple[str, dict[Path, Scenario], list[str]] = "", {}, []

    @property
    def stamp(self) -> str:
        """It changes whenever a file does."""
        states = (path.stat() if path.is_file() else None for path in self.files)
        return "-".join(f"{each.st_mtime_ns}.{each.st_size}" if each else "absent" for each in states)

    def read(self) -> tuple[dict[Path, Scenario], list[str]]:
        """The files that are sound, and a line for each error in the rest."""
        if (stamp := self.stamp) != self._read[0]:
            sound, errors = {}, []
            for path in self.files:
                try:
                    verify(scenario := catalog.load_file(path))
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
