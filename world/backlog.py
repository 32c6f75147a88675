"""Reading a backlog's desk, and packing and unpacking what arrives each morning."""

import zlib
from base64 import b85decode, b85encode
from collections.abc import Sequence

from pydantic import TypeAdapter

from .schema import TABLES, Arrival, Change, Desk
from .store import Store, Transaction

_CHANGES = TypeAdapter(list[Change])


def desk_of(store: Store) -> Desk | None:
    """Return the desk, if the world is a backlog."""
    return store.get_or_none(Desk, "desk")


def is_day_over(store: Store) -> bool:
    """Whether the world is a backlog whose day has been ended, or has no time left."""
    desk = desk_of(store)
    return desk is not None and desk.minutes_left(store.now) <= 0


def arrival_of(number: int, day: int, changes: Sequence[Change]) -> Arrival:
    """Pack row changes that are to be made on a day. Arrivals are unpacked in the order of their numbers."""
    ids = " ".join(["", *(each.id for each in changes if each.before is None), ""])
    packed = b85encode(zlib.compress(_CHANGES.dump_json(list(changes)))).decode()
    return Arrival(id=f"{number:05}", day=day, ids=ids, changes=packed)


def changes_of(arrival: Arrival) -> list[Change]:
    return _CHANGES.validate_json(zlib.decompress(b85decode(arrival.changes)))


def bring(tx: Transaction, changes: Sequence[Change]) -> None:
    """Make changes that were recorded in advance.

    In a row that is already there, only the fields that differ are set, so whatever the user has recorded on it stays.
    """
    for change in changes:
        if change.before is None or change.after is None:
            tx.apply(change)
        else:
            differing = {name: value for name, value in change.after.items() if change.before.get(name) != value}
            tx.change(tx.get(TABLES[change.table], change.id), **differing)
