"""Replaying many versions of a solution's commands on one world, which is rolled back after each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from operator import is_

from portalsim.world.store import World

from .reference_run import Call, ReferenceRun, run_calls


class Replayer:
    """A world that keeps the solution's first commands between replays, so that only the rest are run.

    Mutants come in the order of the command that they change, so it mostly moves forward. The caller closes it.
    """

    def __init__(self, run: ReferenceRun) -> None:
        self._run, self._world = run, run.copy()
        self._kept = 0
        """How many of the solution's commands the world has had."""
        self._refused: list[int] = []

    @contextmanager
    def after(self, calls: Sequence[Call], keep: int | None = None) -> Iterator[tuple[World, list[int]]]:
        """Yield the world that these commands leave, and the indexes of those refused. At most `keep` are kept."""
        shared = sum(takewhile(bool, map(is_, calls[:keep], self._run.calls)))
        if shared < self._kept:
            self._world.close()
            self._world, self._kept, self._refused = self._run.copy(), 0, []
        self._refused += run_calls(self._world, calls[:shared], self._kept)
        self._kept = shared
        self._world.sql("BEGIN")
        try:
            yield self._world, self._refused + run_calls(self._world, calls, shared)
        finally:
            self._world.sql("ROLLBACK")

    def close(self) -> None:
        self._world.close()
