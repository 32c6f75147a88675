"""The files that both formats write: a new folder, filled templates, users' scenarios and portalsim's own source."""

import json
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from portalsim.tasks import catalog
from portalsim.tasks.patterns import SCENARIO_FILE
from portalsim.world.errors import PortalsimError

ROOMS = ("agent_driver", "fixtures", "portals", "rules", "tasks", "verifiers", "world")
"""The packages that, in a checkout, are outside the folder of the package `portalsim`."""
EXTRA_REQUIREMENTS = {"mcp": "mcp>=2.4", "openenv": "openenv>=0.10"}
"""What each format's server needs. An editable install's metadata may be older than an extra."""


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `out` only if the block succeeds. `out` must be absent or empty."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise PortalsimError(f"{out} already holds files, and an export replaces none; name a new folder as --out")
    out = out.resolve()
    partial = out.with_name(f".partial-{secrets.token_hex(8)}")
    partial.mkdir(parents=True)
    try:
        yield partial
        if out.exists():  # It is kept, since it may be a shell's working folder.
            for entry in list(partial.iterdir()):
                entry.rename(out / entry.name)
        else:
            partial.rename(out)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write(path: Path, content: str | bytes) -> None:
    """Write a new file that a container's user can read whatever the umask, and can run if it is a shell script."""
    for folder in reversed([each for each in path.parents if not each.exists()]):
        folder.mkdir()
        folder.chmod(0o755)
    with path.open("xb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
    path.chmod(0o755 if path.suffix == ".sh" else 0o644)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    # TOML and YAML both read JSON's strings and lists.
    templates.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    return templates


def render(template: str, **values: Any) -> str:
    """Fill one of the templates."""
    return _templates().get_template(f"{template}.jinja").render(values)


def scenario_files(patterns: Iterable[str]) -> dict[str, Path]:
    """Return the scenario files that the patterns name, by their scenarios' ids."""
    paths = (Path(match[1]) for match in map(SCENARIO_FILE.fullmatch, patterns) if match)
    return {catalog.load_file(path).id: path for path in paths}


def carry_task(task: catalog.Task, own_files: dict[str, Path], folder: Path) -> str:
    """Return the pattern by which a server in `folder` finds a task. A user's own scenario is first copied there."""
    id = task.scenario.id
    if id not in own_files:
        return task.id
    name = f"scenarios/{id}/{id}.yaml"
    if not (copy := folder / name).exists():
        write(copy, own_files[id].read_bytes())
        for document, content in task.spec().files.items():
            path = (copy.parent / document.replace("\\", "/")).resolve()
            if not path.is_relative_to(copy.parent.resolve()):
                raise PortalsimError(
                    f"{own_files[id]}: {document} would not be found in a copy of the scenario; "
                    "write its path from the scenario's folder"
                )
            if not path.exists():
                write(path, content)
        if catalog.load_file(copy).digest != task.scenario.digest:
            raise PortalsimError(f"{own_files[id]} does not read the same in a copy; check the paths of its documents")
    return f"{name}/{task.variant}"


def _copy_package(source: Traversable, target: Path, skip: Iterable[str] = ()) -> None:
    for entry in source.iterdir():
        if entry.name not in ("__pycache__", *skip) and not entry.name.startswith("."):
            if entry.is_dir():
                _copy_package(entry, target / entry.name)
            else:
                write(target / entry.name, entry.read_bytes())


def write_project(folder: Path, extra: str) -> None:
    """Write the running portalsim as a project that pip can install, with a Dockerfile, since no index has it."""
    package = folder / "src/portalsim"
    _copy_package(files("portalsim"), package, skip=ROOMS)
    for room in ROOMS:
        _copy_package(files(f"portalsim.{room}"), package / room)
    installed = distribution("portalsim")
    requirements = [each for each in installed.requires or () if not re.search(r"\bextra ==", each)]
    values = {"extra": extra, "version": installed.version, "python": installed.metadata["Requires-Python"]}
    values["summary"] = installed.metadata["Summary"]
    write(
        folder / "pyproject.toml",
        render("pyproject.toml", requirements=[*requirements, EXTRA_REQUIREMENTS[extra]], **values),
    )
    write(folder / "Dockerfile", render("Dockerfile", extra=extra))
