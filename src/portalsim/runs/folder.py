"""The run folder: its header `run.json`, its `results.jsonl`, each episode's files, and the backgrounds that they use.

A folder is complete in itself: grading it again needs no scenario file and regenerates no world. Any number of
processes may add episodes to one folder, since its shared files change only under its write lock. Reading takes no
lock. A damaged file is named in a warning and skipped, and the rest can still be read.
"""

import errno
import gzip
import json
import logging
import secrets
import shutil
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from importlib.metadata import version
from itertools import count, starmap
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.contract import Result
from portalsim.fixtures.background import background
from portalsim.world.errors import PortalsimError

from .lines import DAMAGE_ERRORS, Warn, append_line, as_line, numbered_lines, read_lines
from .stored_result import parse_result

FORMAT = 1
EpisodeKey = tuple[str, int, int]
"""What identifies an episode in a folder: its task, seed and trial."""
_LOG = logging.getLogger("portalsim")
_HEADER_TYPES = {"format": int, "settings": dict, "scenarios": dict, "twins": dict, "planned": list, "portal_port": int}


@lru_cache(maxsize=4)
def _background_name(image: bytes) -> str:
    return f"backgrounds/{sha256(image).hexdigest()[:16]}.sqlite.gz"


@lru_cache(maxsize=2)
def _zip(image: bytes) -> bytes:
    return gzip.compress(image, 3, mtime=0)


@lru_cache(maxsize=2)
def _unzip(stored: bytes) -> bytes:
    """Unzip a stored background. The cache spares each `save`, which opens its folder anew, from doing so again."""
    return gzip.decompress(stored)


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Write a file atomically: a reader finds the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def is_disk_full(error: BaseException) -> bool:
    """Whether an error means that the disk, or the user's quota, is full."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def episode_path(key: EpisodeKey) -> str:
    """Return an episode's folder, relative to the run folder."""
    return f"episodes/{key[0]}/seed-{key[1]}-trial-{key[2]}"


def unused_path(folder: Path, pattern: str) -> Path:
    """Return the first path of a numbered pattern, such as `results.before-{}.jsonl`, that does not exist."""
    return next(path for number in count(1) if not (path := folder / pattern.format(number)).exists())


def set_aside(path: Path) -> str:
    """Rename a damaged file to make room for a good one, as `token` to `token.damaged-1`. Return the new name."""
    return path.rename(unused_path(path.parent, path.name + ".damaged-{}")).name


class RunFolder:
    """An open run folder."""

    def __init__(self, root: Path, warn: Warn = _LOG.warning) -> None:
        """Open the folder, or make it if `root` is absent or empty. `warn` gets one line for each damaged file."""
        self.root, self._results, self._warn = root, root / "results.jsonl", warn
        self._backgrounds: dict[str, bytes] = {}
        self.writing = FileLock(root / ".write-lock", poll_interval=0.005)
        """The write lock, taken for each change to the shared files. A thread that holds it may take it again."""
        self.damage: set[str] = set()
        """The warnings given so far."""
        self.header_is_damaged = False
        try:
            names = [entry.name for entry in root.iterdir()] if root.exists() else []
            if "run.json" not in names:
                if any(not name.startswith(".") for name in names):
                    raise PortalsimError(f"{root} has other files in it and is not a run folder; name a new folder")
                root.mkdir(parents=True, exist_ok=True)
                with self.writing:
                    if not (root / "run.json").exists():
                        self._write_header({"format": FORMAT, "portalsim": version("portalsim")})
            self.header = self._read_header()
        except OSError as error:
            raise PortalsimError(f"cannot use {root} as a run folder: {error.strerror}") from None
        if (found := self.header["format"]) != FORMAT:
            raise PortalsimError(f"{root} has format {found}, and this portalsim reads format {FORMAT}")

    def warn(self, line: str) -> None:
        """Give a warning about a damaged file, unless the same one has been given."""
        if line not in self.damage:
            self.damage.add(line)
            self._warn(line)

    def _read_header(self) -> dict[str, Any]:
        path = self.root / "run.json"
        content = path.read_bytes()  # A file that cannot be opened is an error, and not damage to pass over.
        with suppress(*DAMAGE_ERRORS):
            header: dict[str, Any] = json.loads(content)
            if "format" in header and all(isinstance(header.get(k, kind()), kind) for k, kind in _HEADER_TYPES.items()):
                return header
        if not any((self.root / name).exists() for name in ("results.jsonl", "episodes", "backgrounds")):
            raise PortalsimError(f"{path} is damaged, or was not written by portalsim")
        self.header_is_damaged = True
        self.warn(f"{path} is damaged, so the run's settings are not known. Its episodes can still be read.")
        return {"format": FORMAT}

    def _write_header(self, header: dict[str, Any]) -> None:
        write_atomically(self.root / "run.json", json.dumps(header, indent=2).encode() + b"\n")

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other runs, servers, judges and rescoring out of the folder. Saved episodes may still arrive.

        The operating system releases the lock when the process ends, however it ends.
        """
        try:
            lock = FileLock(self.root / ".lock", thread_local=False).acquire(blocking=False)
        except Timeout:
            raise PortalsimError(f"another portalsim is using {self.root}; stop it, or name another --out") from None
        with lock:
            yield

    def update_header(self, **entries: Any) -> None:
        """Set entries of `run.json`. A damaged `run.json` is left as it is, for its owner to mend."""
        with self.writing:
            self.header = self._read_header() | entries
            if not self.header_is_damaged:
                self._write_header(self.header)

    def results(self, containing: str = "") -> list[Result]:
        """List the stored results. With `containing`, read only the lines that hold that text."""
        return [result for _, result in self.numbered_results(containing)]

    def numbered_results(self, containing: str = "") -> Iterator[tuple[int, Result]]:
        """Yield each result with its line number, one at a time, since a million do not fit in memory.

        With `containing`, read only the lines that hold that text. A line keeps its number while the folder is `held`,
        as other processes only add lines at the end.
        """
        return read_lines(self._results, parse_result, "a result", self.warn, json.dumps(containing)[1:-1].encode())

    def drop_results(self, numbers: Container[int]) -> None:
        """Delete the results with these line numbers."""
        with self.writing:
            write_atomically(self._results, (line for n, line in numbered_lines(self._results) if n not in numbers))

    def amend(self, changes: Mapping[int, Mapping[str, Any]], keep_old: bool = False) -> None:
        """Set fields on the results with these line numbers. With `keep_old`, first copy the file beside itself."""

        def amended(number: int, line: bytes) -> bytes:
            return as_line({**json.loads(line), **changes[number]}) if number in changes else line

        with self.writing:
            if keep_old:
                shutil.copyfile(self._results, unused_path(self.root, "results.before-{}.jsonl"))
            write_atomically(self._results, starmap(amended, numbered_lines(self._results)))

    def append(self, result: Result) -> None:
        with self.writing:
            append_line(self._results, result.to_dict())

    def add(self, result: Result, attempt: Attempt, steps: Path | None) -> Result:
        """Store a finished attempt as a new trial, with the files in `steps`. Return its line of the results."""
        self.keep_background(attempt.image)  # Before the lock is taken, so that no other writer waits for its check.
        with self.writing:
            trial, path = self.claim_trial(result.task, result.seed)
            if steps:
                shutil.copytree(steps, self.root / path, dirs_exist_ok=True)
            self.write_evidence(path, attempt)
            self.append(result := replace(result, trial=trial, path=path))
        return result

    def claim_trial(self, task: str, seed: int) -> tuple[int, str]:
        """Reserve a trial of a task and seed by making its folder. Return the trial and that folder's path.

        It is the first trial that has no folder yet and that no unfinished run needs.
        """
        with self.writing:
            for trial in count(self._planned_trials(task, seed)):
                path = episode_path((task, seed, trial))
                with suppress(FileExistsError):
                    (self.root / path).mkdir(parents=True)
                    return trial, path
        raise AssertionError

    def _planned_trials(self, task: str, seed: int) -> int:
        """Return how many trials of a task and seed an unfinished run in this folder has asked for."""
        header, trials = self._read_header(), 0
        for part in header.get("planned", []) if header.get("unfinished") else []:
            with suppress(*DAMAGE_ERRORS):
                if task in part["tasks"] and any(first <= seed <= last for first, last in part["seeds"]):
                    trials = max(trials, int(part["trials"]))
        return trials

    def episodes_with(self, file: str, task: str = "*/*") -> Iterator[EpisodeKey]:
        """Yield the episodes, of one task or of any, whose folder has a file, whether or not they have a result."""
        for found in self.root.glob(f"episodes/{task}/seed-*-trial-*/{file}"):
            scenario, variant, name = found.parts[-4:-1]
            with suppress(ValueError):
                _, seed, _, trial = name.split("-")
                yield f"{scenario}/{variant}", int(seed), int(trial)

    def set_episode_aside(self, path: str) -> None:
        """Move an episode's folder to `set-aside/`, where nothing replaces it."""
        target = self.root / "set-aside" / path
        target.parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).rename(unused_path(target.parent, target.name + ".{}"))

    def clear_episode(self, path: str) -> None:
        """Leave an episode's folder empty, making it if need be."""
        shutil.rmtree(self.root / path, ignore_errors=True)
        (self.root / path).mkdir(parents=True, exist_ok=True)

    def keep_last_screenshots(self, path: str, last: int) -> None:
        """Delete all but the `last` screenshots of an episode."""
        screenshots = sorted(
            (self.root / path).glob("*.png"), key=lambda each: (len(each.name), each.name), reverse=True
        )
        for screenshot in screenshots[last:]:
            screenshot.unlink()
            screenshot.with_suffix(".json").unlink(missing_ok=True)  # Its text.

    def keep_background(self, image: bytes) -> str:
        """Store a background, unless the folder has it undamaged, and return its name there."""
        name = _background_name(image)
        if not self._has_background(name):
            zipped = _zip(image)
            with self.writing:
                if not self._has_background(name):  # Another process may have stored it meanwhile.
                    if (path := self.root / name).exists():
                        self.warn(f"{path} is damaged. It is kept as {set_aside(path)}, and written again.")
                    write_atomically(path, zipped)
                    self._backgrounds[name] = image
        return name

    def _has_background(self, name: str) -> bool:
        try:
            self._stored_background(name)
        except DAMAGE_ERRORS:
            return False
        return True

    def background(self, name: str) -> bytes:
        """Return a stored background. If its file is damaged, use this portalsim's own when that is identical."""
        try:
            return self._stored_background(name)
        except DAMAGE_ERRORS:
            if name != _background_name(background()):
                raise
            self.warn(f"{self.root / name} is damaged or missing, so portalsim's own copy of it is used.")
            return background()

    def _stored_background(self, name: str) -> bytes:
        if name not in self._backgrounds:
            image = _unzip((self.root / name).read_bytes())
            if _background_name(image) != name:  # An empty file, for one, unzips with no error.
                raise OSError("it is not what was stored")
            self._backgrounds[name] = image
        return self._backgrounds[name]

    def write_evidence(self, path: str, attempt: Attempt) -> None:
        """Write what grading needs of an attempt to its episode's folder, and store its background."""
        (self.root / path / "steps.jsonl").touch()
        attempt.write_evidence(self.root / path, self.keep_background(attempt.image))
