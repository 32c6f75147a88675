"""What a grade is worked out from."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from portalsim.world.schema import Event, Row, WorkItem
from portalsim.world.store import Store
from portalsim.world.work_items import find_item

R = TypeVar("R", bound=Row)


@dataclass(frozen=True)
class Evidence:
    start: Store
    final: Store
    patients: Collection[str]
    """The patients whom the task is about."""
    items: Collection[str]
    """The work items that the task is about."""

    @property
    def untouched(self) -> "Evidence":
        """The evidence as it would be had nothing been done."""
        return Evidence(self.start, self.start, self.patients, self.items)

    @cached_property
    def events(self) -> list[Event]:
        return self.final.events()

    def work_items(self) -> list[WorkItem]:
        """The task's work items as they end, by id."""
        return [item for id in sorted(self.items) if (item := find_item(self.final, id))]

    def touched(self, kind: type[R]) -> list[R]:
        """Rows that are new or differ from the start, in the order first written. One put back is not among them."""
        ids = dict.fromkeys(c.id for event in self.events for c in event.changes if c.table == kind.table)
        return [row for id in ids if (row := self.final.maybe(kind, id)) and row != self.start.maybe(kind, id)]

    def is_new(self, row: Row) -> bool:
        return self.start.maybe(type(row), row.id) is None

    def first_written(self, row: Row) -> int:
        """The number of the event that made the row, or that first changed it."""
        key = row.table, row.id
        return next(n for n, event in enumerate(self.events) if any((c.table, c.id) == key for c in event.changes))
