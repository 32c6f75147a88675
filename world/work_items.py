"""Finding a work item of any workflow, and saying in words what is recorded on it."""

from datetime import date

from .fields import declared_fields
from .schema import TABLES, WorkItem
from .store import Store
from .values import show_date
from .workflows import WORK_ITEMS

STATUS_NAMES = {
    status: name for kind in WORK_ITEMS.values() for status, name in declared_fields(kind)["status"].options.items()
}
"""The words that the EHR shows for each status of a work item."""


def find_item(store: Store, id: str) -> WorkItem | None:
    """Return the work item with this id, whichever workflow it is of, or None."""
    return next((item for kind in WORK_ITEMS.values() if (item := store.get_or_none(kind, id))), None)


def kind_of(item: WorkItem) -> str:
    """Return what a scenario file and a check call this kind of work item, such as `denial` for an account."""
    return next(name for name, kind in WORK_ITEMS.items() if isinstance(item, kind))


def recorded_values(store: Store, item: WorkItem) -> dict[str, str]:
    """Return what a clerk has recorded on a work item, in words, such as `{"follow-up": "10/06/2026"}`."""
    declared, shown = declared_fields(type(item)), {}
    for name, words in item.recorded.items():
        if value := getattr(item, name):
            if table := declared[name].table:
                value = getattr(store.get(TABLES[table], value), "name", value)
            if isinstance(value, list):
                value = " and ".join(map(str, value))
            shown[words] = show_date(value) if isinstance(value, date) else str(value)
    return shown
