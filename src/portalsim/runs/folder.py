"""A run folder. It is whole in itself: grading it again needs no scenario file and regenerates no world."""

import errno
import gzip
import json
import os
import secrets
import shutil
import sqlite3
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import fields
from functools import lru_cache
from hashlib import sha256
from importlib.metadata import version
from itertools import count, starmap
from pathlib import Path
from typing import Any

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.contract import Result
from portalsim.world.errors import PortalsimError

FORMAT = 1
Key = tuple[str, int, int]
"""A task, a seed and a trial."""


@lru_cache(maxsize=4)
def _background_name(image: bytes) -> str:
    return f"backgrounds/{sha256(image).hexdigest()[:16]}.sqlite.gz"


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """A reader finds the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def whole_lines(path: Path) -> Iterator[bytes]:
    """A last line that a crash cut short is passed over."""
    if path.exists():
        with path.open("rb") as file:
            yield from (line for line in file if line.endswith(b"\n"))


def append_line(path: Path, line: bytes) -> None:
    """It takes the place of a last line that was cut short."""
    with path.open("a+b", buffering=0) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        if file.read(1) not in (b"", b"\n"):
            file.truncate(sum(map(len, whole_lines(path))))
        while line:  # A disk that is nearly full takes a part, and says so only at the next write.
            line = line[file.write(line) :]


def is_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def episode_path(key: Key) -> str:
    return f"episodes/{key[0]}/seed-{key[1]}-trial-{key[2]}"


class RunFolder:
    def __init__(self, root: Path) -> None:
        """Open it, or make it if `root` is absent or empty."""
        self.root, self._results = root, root / "results.jsonl"
        self._backgrounds: dict[str, bytes] = {}
        try:
            names = [entry.name for entry in root.iterdir()] if root.exists() else []
            if "run.json" not in names:
                if any(not name.startswith(".") for name in names):
                    raise PortalsimError(f"{root} has other files in it and is not a run folder; name a new folder")
                self._write_header({"format": FORMAT, "portalsim": version("portalsim")})
            self.header: dict[str, Any] = json.loads((root / "run.json").read_bytes())
            found = self.header["format"]
        except OSError as error:
            raise PortalsimError(f"cannot use {root} as a run folder: {error.strerror}") from None
        except (ValueError, KeyError, TypeError):
            raise PortalsimError(f"{root / 'run.json'} is damaged, or was not written by portalsim") from None
        if found != FORMAT:
            raise PortalsimError(f"{root} has format {found}, and this portalsim reads format {FORMAT}")

    def _write_header(self, header: dict[str, Any]) -> None:
        write_whole(self.root / "run.json", json.dumps(header, indent=2).encode() + b"\n")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs and servers out of the folder. The system lets go when the process ends, however it ends."""
        with closing(sqlite3.connect(self.root / ".lock", timeout=0, isolation_level=None)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname == "SQLITE_FULL":
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.root)) from None
                raise PortalsimError(
                    f"another portalsim is using {self.root}; stop it, or name another --out"
                ) from None
            yield

    def note(self, **entries: Any) -> None:
        self.header |= entries
        self._write_header(self.header)

    def results(self, containing: str = "") -> list[Result]:
        return [result for _, result in self.numbered_results(containing)]

    def numbered_results(self, containing: str = "") -> Iterator[tuple[int, Result]]:
        """One at a time, since a million do not fit in memory. `containing` spares reading lines that lack it."""
        wanted = json.dumps(containing)[1:-1].encode()
        known = {field.name for field in fields(Result)}
        for number, line in enumerate(whole_lines(self._results), 1):
            try:
                if line.strip() and wanted in line:
                    yield number, Result(**{key: value for key, value in json.loads(line).items() if key in known})
            except (ValueError, TypeError, AttributeError):
                raise PortalsimError(f"{self._results}:{number}: this line is not a result") from None

    def drop_results(self, numbers: Container[int]) -> None:
        write_whole(self._results, (line for n, line in enumerate(whole_lines(self._results), 1) if n not in numbers))

    def amend(self, changes: Mapping[int, Mapping[str, Any]]) -> None:
        """Set fields on the results with these numbers. All else in the file stays as it is."""

        def amended(number: int, line: bytes) -> bytes:
            return json.dumps({**json.loads(line), **changes[number]}).encode() + b"\n" if number in changes else line

        write_whole(self._results, starmap(amended, enumerate(whole_lines(self._results), 1)))

    def keep_only(self, results: list[Result]) -> None:
        write_whole(self._results, map(_line, results))

    def append(self, result: Result) -> None:
        append_line(self._results, _line(result))

    def claim(self, task: str, seed: int) -> tuple[int, str]:
        """The first trial that has no folder yet, and that folder, now made."""
        for trial in count():
            path = episode_path((task, seed, trial))
            try:
                (self.root / path).mkdir(parents=True)
            except FileExistsError:
                continue
            return trial, path
        raise AssertionError

    def clear(self, path: str) -> None:
        shutil.rmtree(self.root / path, ignore_errors=True)
        (self.root / path).mkdir(parents=True, exist_ok=True)

    def thin(self, path: str, last: int) -> None:
        """Delete all but an episode's last screenshots."""
        shots = sorted((self.root / path).glob("*.png"), key=lambda shot: (len(shot.name), shot.name), reverse=True)
        for shot in shots[last:]:
            shot.unlink()

    def keep_background(self, image: bytes) -> str:
        name = _background_name(image)
        if not (self.root / name).exists():
            write_whole(self.root / name, gzip.compress(image, 3, mtime=0))
        return name

    def background(self, name: str) -> bytes:
        if name not in self._backgrounds:
            self._backgrounds[name] = gzip.decompress((self.root / name).read_bytes())
        return self._backgrounds[name]

    def write_evidence(self, path: str, attempt: Attempt) -> None:
        (self.root / path / "steps.jsonl").touch()
        attempt.write_evidence(self.root / path, self.keep_background(attempt.image))


def _line(result: Result) -> bytes:
    return json.dumps(result.to_dict()).encode() + b"\n"
