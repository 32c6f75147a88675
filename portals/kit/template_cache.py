"""Keeping compiled templates on disk. Compiling them takes longer than the rest of a process's first episode."""

import sys
from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable

import jinja2
from jinja2.bccache import Bucket, BytecodeCache

from portalsim.world import disk_cache


def _python_sources(folder: Traversable) -> bytes:
    entries = sorted((each for each in folder.iterdir() if each.name != "__pycache__"), key=lambda each: each.name)
    return b"".join(
        _python_sources(each) if each.is_dir() else each.read_bytes() if each.name.endswith(".py") else b""
        for each in entries
    )


@cache
def _version() -> str:
    """Return a hash of what compiled code depends on, beside its template: Jinja, and the options and the filters.

    Jinja applies a filter to a constant as it compiles, so the filters' code counts.
    """
    code = _python_sources(files("portalsim.portals")) + (files("portalsim.world") / "values.py").read_bytes()
    return sha256(f"{sys.version} {jinja2.__version__}".encode() + code).hexdigest()


class TemplateCache(BytecodeCache):
    """The compiled templates of one portal. Portals share some templates, and give them filters of their own."""

    def __init__(self, package: str) -> None:
        self._package = package

    def _entry(self, bucket: Bucket) -> tuple[str, str]:
        """Return the name and the key of a template's entry."""
        key = sha256(f"{_version()} {bucket.checksum}".encode()).hexdigest()[:16]
        return f"templates/{self._package}.{bucket.key[:16]}", key

    def load_bytecode(self, bucket: Bucket) -> None:
        if stored := disk_cache.read(*self._entry(bucket)):
            bucket.bytecode_from_string(stored)

    def dump_bytecode(self, bucket: Bucket) -> None:
        disk_cache.write(*self._entry(bucket), bucket.bytecode_to_string())
