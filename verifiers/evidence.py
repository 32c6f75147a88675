"""`Evidence`: all that a grade is computed from."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from portalsim.world.schema import Event, Row, WorkItem
from portalsim.world.store import Store
from portalsim.world.work_items import find_item

R = TypeVar("R", bound=Row)


@dataclass(frozen=True)
class Evidence:
    """The world before and after an episode, and the part of it that the task is about.

    What is read is cached, so make a new `Evidence` after either world changes.
    """

    start: Store
    final: Store
    patients: Collection[str]
    """The ids of the patients whom the task is about."""
    items: Collection[str]
    """The ids of the work items that the task is about."""
    log: list[Event] | None = field(default=None, kw_only=True)
    """The commands to go by, if not all of the final world's. A backlog's item is graded on its own part of them."""
    _written: dict[type[Row], list[Any]] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def at_start(self) -> "Evidence":
        """The evidence as it would be had nothing been done."""
        return Evidence(self.start, self.start, self.patients, self.items)

    @cached_property
    def events(self) -> list[Event]:
        """Every command in order, with the rows that it changed. One that was refused has `problems` and no changes."""
        return self.final.events() if self.log is None else self.log

    @cached_property
    def _first_writes(self) -> dict[str, dict[str, int]]:
        """For each table, the ids of the rows that events changed, each with the index of the first such event."""
        tables: dict[str, dict[str, int]] = {}
        for number, event in enumerate(self.events):
            for change in event.changes:
                tables.setdefault(change.table, {}).setdefault(change.id, number)
        return tables

    def work_items(self) -> list[WorkItem]:
        """List the task's work items as they are at the end, in the order of their ids."""
        return [item for id in sorted(self.items) if (item := find_item(self.final, id))]

    def written(self, kind: type[R]) -> list[R]:
        """List a table's rows that are new or differ from the start, in the order in which they were first written.

        A row that was changed and then put back is left out.
        """
        if kind not in self._written:
            rows = (self.final.get_or_none(kind, id) for id in self._first_writes.get(kind.table, ()))
            self._written[kind] = [row for row in rows if row and row != self.start.get_or_none(kind, row.id)]
        return list(self._written[kind])

    def is_new(self, row: Row) -> bool:
        """Whether the row did not exist at the start."""
        return self.start.get_or_none(type(row), row.id) is None

    def first_written(self, row: Row) -> int:
        """Return the index in `events` of the event that made the row, or that first changed it."""
        return self._first_writes[row.table][row.id]
