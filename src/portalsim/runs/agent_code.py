"""Finding the files that make up an agent, and hashing them so that an edit between two runs is noticed."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.machinery import PathFinder
from pathlib import Path

from portalsim.agent_driver.agents import split_spec
from portalsim.agent_driver.agents.models import PROVIDERS
from portalsim.fixtures.background import digest_of

_ADAPTERS = ("agents/models", "guide.txt", "guide_clinical.txt", "guide_fhir.txt")


def code_digest(spec: str) -> str | None:
    """Return a hash of an agent's code, or None for the built-in baselines and the reference.

    For `FILE.py:CLASS` it covers that file and the Python files beside it that it imports, without comments and layout.
    For `PROVIDER/MODEL` it covers portalsim's adapters and prompts.
    """
    if parts := split_spec(spec):
        digest = sha256()
        for name, path in sorted(agent_files(Path(parts[0]).expanduser())):
            if path.suffix.lower() == ".py":
                digest.update(repr((name, _without_comments(path.read_bytes()))).encode())
        return digest.hexdigest()[:16]
    if spec.partition("/")[0] in PROVIDERS:
        return digest_of(*(f"portalsim.agent_driver/{path}" for path in _ADAPTERS))
    return None


def _without_comments(source: bytes) -> str | bytes:
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.unparse(ast.parse(source))
    return source


def agent_files(agent: Path, extra: Iterable[Path] = ()) -> Iterator[tuple[str, Path]]:
    """Yield the name and path of the agent's file, the `extra` files, and the files beside it that they import.

    Names are relative to the agent's folder.
    """
    folder = agent.resolve().parent
    todo = [(agent.name, agent), *(found for path in extra for found in _files_under(path, folder))]
    names, modules = set[str](), {"portalsim"}
    while todo:
        name, path = todo.pop()
        if name in names:
            continue
        names.add(name)
        yield name, path
        for module in set(_imported_modules(path.read_bytes()) if path.suffix == ".py" else ()) - modules:
            modules.add(module)
            if spec := PathFinder.find_spec(module, [str(folder), *sys.path]):
                for found in map(Path, spec.submodule_search_locations or [spec.origin or ""]):
                    todo += _files_under(found, folder) if found.parent == folder else ()


def _files_under(path: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield the files at or under `path`, with their names relative to `folder`. Hidden entries are skipped."""
    if path.is_file():
        yield path.relative_to(folder).as_posix(), path
    for entry in path.iterdir() if path.is_dir() else ():
        if not entry.name.startswith(".") and entry.name != "__pycache__":
            yield from _files_under(entry, folder)


def _imported_modules(source: bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
