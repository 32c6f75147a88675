"""Sharing a backlog's log out among its items. A change belongs to the item whose patient its row is about."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from portalsim.world.backlog import changes_of
from portalsim.world.schema import Arrival, Assignment, Change, Event
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.rows import Account, Claim, Posting
from portalsim.world.workflows.remittance.rows import Batch

MORNING = "open_day"
"""The command whose changes are the payers' and the colleagues', and not the user's."""
_READING = ("open_page", "read_page", "open_chart")


def owner_of(change: Change) -> str | None:
    """Return the id of the patient whom a changed row is about, if any. A payment's batch is its own owner."""
    return change.id if change.table == Batch.table else (change.after or change.before or {}).get("patient_id")


def own_events(final: Store) -> list[Event]:
    """List the user's commands in order, but for mere reading."""
    skipped = (MORNING, *_READING[:2])
    return final.select(Event, f"WHERE command NOT IN ({', '.join('?' * len(skipped))}) ORDER BY rowid", skipped)


def what_arrived(final: Store, by_day: int | None = None) -> Iterator[Change]:
    """Yield the changes that bring every item, with its news, into the first day's world.

    The accounts that were opened for missed authorizations follow. The payers' answers are left out. With `by_day`,
    so is all that arrives after the day of that number.
    """
    for arrival in final.find(Arrival):
        yield from changes_of(arrival) if by_day is None or arrival.day <= by_day else ()
    missed = {
        each.id for each in final.find(Account) if each.referral_id and final.count(Assignment, id=each.referral_id)
    }
    for event in final.select(Event, "WHERE command = ? ORDER BY rowid", [MORNING]) if missed else ():
        for change in (each for each in event.changes if each.table in (Account.table, Claim.table, Posting.table)):
            if (change.after or {}).get("account_id", change.id) in missed:
                yield change


class SharedLog:
    """The user's commands, from which each item's view of them is made."""

    def __init__(self, events: list[Event]) -> None:
        self._events = [each for each in events if each.command not in _READING]
        self._bare = [each.model_copy(update={"changes": []}) for each in self._events]
        self._numbers = defaultdict[str | None, set[int]](set)
        for number, event in enumerate(self._events):
            for change in event.changes:
                self._numbers[owner_of(change)].add(number)

    def about(self, owners: Collection[str]) -> list[Event]:
        """List every command, each with only those of its changes that have one of these owners."""
        numbers = {number for owner in owners for number in self._numbers[owner]}
        return self._keeping(numbers, lambda change: owner_of(change) in owners)

    def about_none_of(self, owners: Collection[str]) -> list[Event]:
        """List every command, each with only those of its changes that have none of these owners."""
        return self._keeping(range(len(self._events)), lambda change: owner_of(change) not in owners)

    def _keeping(self, numbers: Collection[int], keeps: Callable[[Change], bool]) -> list[Event]:
        events = list(self._bare)
        for number in numbers:
            event = self._events[number]
            events[number] = event.model_copy(update={"changes": list(filter(keeps, event.changes))})
        return events
