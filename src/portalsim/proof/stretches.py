"""Cutting a solution into stretches, so that the proof of a queue takes time in proportion to its length.

A stretch is a run of the solution's commands that holds all of its work on some patients, and after which no job, such
as a payer's review, is waiting. Later commands change nothing of those patients, so they cannot mend a mistake that was
made in the stretch. A mutant is therefore replayed only to the end of its stretch, and graded only on what the stretch
did.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from portalsim.verifiers.checks.model import Check, leaves
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world.schema import Event, ReceivedFax, ScheduledJob
from portalsim.world.store import Store

_GRADED_TABLES = {ReceivedFax.table, *(subject.row.table for subject in SUBJECTS.values())}


class Stretch(NamedTuple):
    """The solution's commands from index `first` up to `end`, and the `owners` of the rows that they change."""

    first: int
    end: int
    owners: frozenset[str]


@dataclass(frozen=True)
class StretchEvidence(Evidence):
    """The evidence of one stretch, whose log leaves out the first `skip` commands."""

    skip: int

    @cached_property
    def events(self) -> list[Event]:
        return self.final.events(self.skip)


def owners(events: Iterable[Event]) -> set[str]:
    """Return the ids of the patients whose rows the events change. A graded row with no patient is its own owner."""
    rows = ((change, row) for event in events for change in event.changes for row in (change.before, change.after))
    return {
        row.get("patient_id") or change.id
        for change, row in rows
        if row and (row.get("patient_id") or change.table in _GRADED_TABLES)
    }


def split(events: list[Event], patients: list[str]) -> list[Stretch]:
    """Cut a solution's log into stretches. A patient of the task on whom no work is done gets an empty one at its end.

    If the work cannot be cut, return one stretch, which has all of the patients.
    """
    touched = [owners([event]) for event in events]
    last = {owner: number for number, each in enumerate(touched) for owner in each}
    stretches, first, reach, waiting, found = list[Stretch](), 0, 0, 0, set[str]()
    for number, event in enumerate(events):
        found |= touched[number]
        reach = max([reach, *(last[owner] for owner in touched[number])])
        jobs = [change for change in event.changes if change.table == ScheduledJob.table]
        waiting += sum((change.before is None) - (change.after is None) for change in jobs)
        if number == len(events) - 1 or (found and reach <= number and waiting <= 0):
            stretches.append(Stretch(first, number + 1, frozenset(found)))
            first, found = number + 1, set()
    stretches += [Stretch(len(events), len(events), frozenset([id])) for id in patients if id not in last]
    if sum(bool(each.owners) for each in stretches) < 2 or len(patients) < 2:
        return [Stretch(0, len(events), frozenset([*last, *patients]))]
    return stretches


def patients_of(check: Check, start: Store) -> set[str] | None:
    """Return the ids of the patients whose rows alone a check looks at, or None if it may look at anyone's."""
    found: set[str] = set()
    for leaf in leaves([check]):
        if leaf.id:
            row = start.get_or_none(SUBJECTS[leaf.subject].row, leaf.id)
            ids = [getattr(row, "patient_id", None)]
        else:
            ids = (leaf.scope["patient_id"].any_of if "patient_id" in leaf.scope else None) or [None]
        if None in ids:
            return None
        found.update(map(str, ids))
    return found
