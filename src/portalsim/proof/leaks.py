"""Finding leaks: things in the office's lists, other than the deciding fact, that tell twins apart.

Twins are variants of one scenario, and the deciding fact is the difference that changes what is right to do.

An author declares nothing here. A list may differ in a key only where twins that differ in that key alone show that it
decides, and may lack a document only where the checks treat that document as required.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from portalsim.fixtures.background import background
from portalsim.fixtures.expressions import RangeEnd
from portalsim.fixtures.records.base import record_kinds
from portalsim.tasks.instance import BuiltInstance, start_case
from portalsim.verifiers.checks.model import leaves
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Document
from portalsim.world.store import World

from .lists import LISTS, Entry, entries

_WrittenCase = dict[str, dict[str, Any]]
"""A case as its scenario writes it: each record's keys and values, by the record's name."""
_COUNT_ADVICE = {
    "documents": "Keep the document in both, and change what it says. If it is required, and one variant lacks it, put "
    "an `is: unrelated` record in the case, and give it `more: 1` in that variant.",
    "received_faxes": "Put the fax in both, with other pages of the same number from the same sender.",
    "coverages": "Put the coverage in both, and end it with `ends`, which only the payer knows.",
    "claims": "An `is: earlier_claim` is known only to the payer.",
    "postings": "A payment stays off the ledger with an `is: earlier_claim`, or with `posted: no` on a dispute.",
}
_USUAL_COUNT_ADVICE = "Put the record in both, and change what it says."
_ROW_ADVICE = (
    "Make it the same in both. A list may differ only by a required document that a variant lacks, or by a date, "
    "status, amount or code that is the only thing in which two variants differ."
)


class Fact(NamedTuple):
    """Some keys of one record of a case, whose values a list shows."""

    record: str
    keys: tuple[str, ...]

    def value(self, case: _WrittenCase) -> str:
        """Return what the case gives for this fact, in a form that can be compared."""
        return repr([case.get(self.record, {}).get(key) for key in self.keys])

    def taken_from(self, source: _WrittenCase, case: _WrittenCase) -> _WrittenCase:
        """Return `case` with this fact as `source` has it."""
        kept = {key: value for key, value in case[self.record].items() if key not in self.keys}
        taken = {key: value for key, value in source.get(self.record, {}).items() if key in self.keys}
        return case | {self.record: kept | taken}


def _facts(case: _WrittenCase) -> list[Fact]:
    return [
        Fact(name, tuple(keys.split()))
        for name, each in case.items()
        for keys in record_kinds()[each["is"]].shown_in_lists
    ]


def _decides(built: BuiltInstance, fact: Fact, first: str, second: str) -> bool:
    """Whether twins that differ in this fact alone lead from its first value to its second."""
    scenario = built.task.scenario
    every = (scenario.spec(name, built.instance.seed).case for name in scenario.variants)
    cases = [case for case in every if fact.record in case]
    steps = [{fact.value(a), fact.value(b)} for a, b in combinations(cases, 2) if fact.taken_from(b, a) == b]
    reached = {first}
    for _ in steps:
        reached = reached.union(*(step for step in steps if step & reached))
    return second in reached


def _without_deciding_facts(mine: BuiltInstance, other: BuiltInstance) -> tuple[_WrittenCase, _WrittenCase]:
    """Return both twins' cases, made to agree on each deciding fact that a list rightly shows."""
    ours, theirs = mine.spec.case, other.spec.case
    for fact in dict.fromkeys(_facts(ours) + _facts(theirs)):
        if fact.value(ours) != fact.value(theirs) and _decides(mine, fact, fact.value(ours), fact.value(theirs)):
            if fact.record in theirs:
                theirs = fact.taken_from(ours, theirs)
            else:
                ours = fact.taken_from(theirs, ours)
    return ours, theirs


def _list_entries(built: BuiltInstance) -> list[Entry]:
    return list(entries(built.world, built.records, built.instance.changes))


def _list_entries_if(built: BuiltInstance, written: _WrittenCase, ends: RangeEnd) -> list[Entry]:
    """Return the lists' entries had the case been `written` so, or the task's own if that cannot be built."""
    if written == built.spec.case:
        return _list_entries(built)
    try:
        with closing(World.load(background())) as world, world.transaction() as tx:
            tx.change(tx.clinic, seed=built.world.clinic.seed)
            case = start_case(tx, built.task.scenario.id, replace(built.spec, case=written), ends)
            return list(entries(tx, case.build(), tx.changes))
    except PortalsimError:
        return _list_entries(built)


def _required_and_lacking(has: BuiltInstance, lacks: BuiltInstance) -> set[str]:
    """Name the documents that one twin's chart has, and that the other must file from a fax or hold for."""
    checks, charted = leaves(lacks.instance.checks), {entry.id for entry in _list_entries(lacks)}
    filed = {id for check in checks if check.subject == "filing" for id in check.files or ()}
    missing = {kind for check in checks if "missing" in check.where for kind in check.where["missing"].any_of or ()}
    return {
        name
        for name, record in has.records.items()
        if record.kind in ("document", "supplier_answer")
        and isinstance(record.row, Document)
        and record.id not in charted
        and (record.id in filed or record.row.kind in missing)
    }


def _unmatched(ours: list[Entry], theirs: list[Entry]) -> list[Entry]:
    """List our entries that have no look-alike among theirs."""
    left, found = Counter((entry.place, repr(entry.shown)) for entry in theirs), []
    same = {(entry.id, entry.place, repr(entry.shown)) for entry in theirs}
    for entry in sorted(ours, key=lambda entry: (entry.id, entry.place, repr(entry.shown)) not in same):
        left[entry.place, repr(entry.shown)] -= 1
        if left[entry.place, repr(entry.shown)] < 0:
            found.append(entry)
    return found


def _name(entry: Entry) -> str:
    title = entry.shown.get("title") or entry.shown.get("subject") or entry.shown.get("name")
    return f'"{title}" of `{entry.record}`' if title else f"a row of `{entry.record}`"


def _count_leaks(ours: list[Entry], theirs: list[Entry], twin: str) -> Iterator[tuple[str, str]]:
    """Yield the name of each list that is longer in one twin, with a sentence that says so."""
    for table, place in dict.fromkeys((entry.table, entry.place) for entry in ours + theirs):
        here, there = ([entry for entry in side if entry.place == place] for side in (ours, theirs))
        if LISTS[table].counted and len(here) != len(there):
            shorter, longer = sorted((here, there), key=len)
            ids, side = {entry.id for entry in shorter}, "here" if longer is here else "there"
            extra = ", ".join(dict.fromkeys(_name(entry) for entry in longer if entry.id not in ids))
            words = f"A count tells it from {twin}: the case has {len(here)} in {place} here, and {len(there)} there"
            yield place, f"{words} (only {side}: {extra}). {_COUNT_ADVICE.get(table, _USUAL_COUNT_ADVICE)}"


def _contrast(here: Entry, there: Entry) -> str:
    """Describe the first few columns in which two entries differ."""

    def show(value: Any) -> str:
        return "blank" if value in (None, "") else str(value)

    columns = [column for column, value in here.shown.items() if value != there.shown[column]]
    return "; ".join(
        f"other `{column}`"
        if isinstance(here.shown[column], list)
        else f"`{column}` {show(here.shown[column])} here, and {show(there.shown[column])} there"
        for column in columns[:3]
    )


def _row_leaks(ours: list[Entry], theirs: list[Entry], twin: str) -> Iterator[str]:
    """Yield a sentence for each record that makes a list's row differ between the twins, on the first such row."""
    here, there = (
        {(item.place, item.id): item for item in _unmatched(*sides)} for sides in ((ours, theirs), (theirs, ours))
    )
    reported: set[str] = set()
    for key, entry in sorted((there | here).items(), key=lambda pair: list(LISTS).index(pair[1].table)):
        if entry.record not in reported:
            reported.add(entry.record)
            both = key in here and key in there
            how = f"has {_contrast(here[key], there[key])}" if both else f"is only {'here' if key in here else 'there'}"
            yield f"A list tells it from {twin}: in {entry.place}, {_name(entry)} {how}. {_ROW_ADVICE}"


def leaks(mine: BuiltInstance, other: BuiltInstance, ends: RangeEnd = None) -> list[str]:
    """List a sentence for each thing in the lists that tells two twins apart and is not their deciding fact."""
    twin, uneven = other.task.variant, dict(_count_leaks(_list_entries(mine), _list_entries(other), other.task.variant))
    excused = _required_and_lacking(mine, other) | _required_and_lacking(other, mine)
    if excused:
        shared = mine.records.keys() & other.records.keys()
        excused |= {name for name in shared if mine.records[name].kind == other.records[name].kind == "unrelated"}
    ours, theirs = (
        [
            entry
            for entry in _list_entries_if(built, written, ends)
            if entry.record not in excused and entry.place not in uneven
        ]
        for built, written in zip((mine, other), _without_deciding_facts(mine, other), strict=True)
    )
    return [*uneven.values(), *_row_leaks(ours, theirs, twin)]
