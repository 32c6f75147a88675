"""Whether anything in the office's lists, other than the deciding fact, tells twins apart.

Nothing here is the author's to declare. A list may show a key only where twins that differ in that key alone show that
it decides, and may lack a document only where the checks treat that document as required.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from portalsim.fixtures.background import background
from portalsim.fixtures.expressions import Ends
from portalsim.fixtures.records.base import record_kinds
from portalsim.tasks.instance import Built, start_case
from portalsim.verifiers.checks.model import leaves
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Document
from portalsim.world.store import World

from .lists import LISTS, Entry, entries

_Written = dict[str, dict[str, Any]]
_EVEN = {
    "documents": "Keep the document in both, and change what it says. If it is required, and one variant lacks it, put "
    "an `is: unrelated` record in the case, and give it `more: 1` in that variant.",
    "received_faxes": "Put the fax in both, with other pages of the same number from the same sender.",
    "coverages": "Put the coverage in both, and end it with `ends`, which only the payer knows.",
    "claims": "An `is: earlier_claim` is known only to the payer.",
    "postings": "A payment stays off the ledger with an `is: earlier_claim`, or with `posted: no` on a dispute.",
}
_EVEN_ANY = "Put the record in both, and change what it says."
_MATCH = (
    "Make it the same in both. A list may differ only by a required document that a variant lacks, or by a date, "
    "status, amount or code that is the only thing in which two variants differ."
)


class Fact(NamedTuple):
    record: str
    keys: tuple[str, ...]

    def value(self, case: _Written) -> str:
        return repr([case.get(self.record, {}).get(key) for key in self.keys])

    def taken_from(self, source: _Written, case: _Written) -> _Written:
        """The case, with this fact as the source has it."""
        kept = {key: value for key, value in case[self.record].items() if key not in self.keys}
        taken = {key: value for key, value in source.get(self.record, {}).items() if key in self.keys}
        return case | {self.record: kept | taken}


def _facts(case: _Written) -> list[Fact]:
    return [
        Fact(name, tuple(keys.split()))
        for name, each in case.items()
        for keys in record_kinds()[each["is"]].shown_in_lists
    ]


def _decides(built: Built, fact: Fact, first: str, second: str) -> bool:
    """Whether twins that differ in this fact alone lead from its first value to its second."""
    scenario = built.task.scenario
    every = (scenario.spec(name, built.instance.seed).case for name in scenario.variants)
    cases = [case for case in every if fact.record in case]
    steps = [{fact.value(a), fact.value(b)} for a, b in combinations(cases, 2) if fact.taken_from(b, a) == b]
    reached = {first}
    for _ in steps:
        reached = reached.union(*(step for step in steps if step & reached))
    return second in reached


def _without_deciding_facts(mine: Built, other: Built) -> tuple[_Written, _Written]:
    """Both cases, made to agree on each deciding fact that a list rightly shows."""
    ours, theirs = mine.spec.case, other.spec.case
    for fact in dict.fromkeys(_facts(ours) + _facts(theirs)):
        if fact.value(ours) != fact.value(theirs) and _decides(mine, fact, fact.value(ours), fact.value(theirs)):
            if fact.record in theirs:
                theirs = fact.taken_from(ours, theirs)
            else:
                ours = fact.taken_from(theirs, ours)
    return ours, theirs


def _listed(built: Built) -> list[Entry]:
    return list(entries(built.world, built.records, built.instance.changes))


def _listed_as(built: Built, written: _Written, ends: Ends) -> list[Entry]:
    """The lists, had the task's case been written so. If that cannot be built, they are the task's own."""
    if written == built.spec.case:
        return _listed(built)
    try:
        with closing(World.load(background())) as world, world.transaction() as tx:
            tx.change(tx.clinic, seed=built.world.clinic.seed)
            case = start_case(tx, built.task.scenario.id, replace(built.spec, case=written), ends)
            return list(entries(tx, case.build(), tx.changes))
    except PortalsimError:
        return _listed(built)


def _required_and_lacking(has: Built, lacks: Built) -> set[str]:
    """Documents in one chart and not in the twin's, where the twin must file them from a fax or hold for them."""
    checks, charted = leaves(lacks.instance.checks), {entry.id for entry in _listed(lacks)}
    filed = {id for check in checks if check.subject == "filing" for id in check.files or ()}
    missing = {kind for check in checks if "missing" in check.where for kind in check.where["missing"].any_of or ()}
    return {
        name
        for name, record in has.records.items()
        if record.kind == "document"
        and isinstance(record.row, Document)
        and record.id not in charted
        and (record.id in filed or record.row.kind in missing)
    }


def _unmatched(ours: list[Entry], theirs: list[Entry]) -> list[Entry]:
    """Our rows that have no lookalike among theirs."""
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


def _uneven(ours: list[Entry], theirs: list[Entry], twin: str) -> Iterator[tuple[str, str]]:
    """Each list that is longer in one twin, and the words that say so."""
    for table, place in dict.fromkeys((entry.table, entry.place) for entry in ours + theirs):
        here, there = ([entry for entry in side if entry.place == place] for side in (ours, theirs))
        if LISTS[table].counted and len(here) != len(there):
            shorter, longer = sorted((here, there), key=len)
            ids, side = {entry.id for entry in shorter}, "here" if longer is here else "there"
            extra = ", ".join(dict.fromkeys(_name(entry) for entry in longer if entry.id not in ids))
            words = f"A count tells it from {twin}: the case has {len(here)} in {place} here, and {len(there)} there"
            yield place, f"{words} (only {side}: {extra}). {_EVEN.get(table, _EVEN_ANY)}"


def _contrast(here: Entry, there: Entry) -> str:
    def said(value: Any) -> str:
        return "blank" if value in (None, "") else str(value)

    columns = [column for column, value in here.shown.items() if value != there.shown[column]]
    return "; ".join(
        f"other `{column}`"
        if isinstance(here.shown[column], list)
        else f"`{column}` {said(here.shown[column])} here, and {said(there.shown[column])} there"
        for column in columns[:3]
    )


def _unlike(ours: list[Entry], theirs: list[Entry], twin: str) -> Iterator[str]:
    """For each record that makes a row look otherwise, the first such row."""
    here, there = ({(e.place, e.id): e for e in _unmatched(*sides)} for sides in ((ours, theirs), (theirs, ours)))
    told: set[str] = set()
    for key, entry in sorted((there | here).items(), key=lambda pair: list(LISTS).index(pair[1].table)):
        if entry.record not in told:
            told.add(entry.record)
            both = key in here and key in there
            how = f"has {_contrast(here[key], there[key])}" if both else f"is only {'here' if key in here else 'there'}"
            yield f"A list tells it from {twin}: in {entry.place}, {_name(entry)} {how}. {_MATCH}"


def leaks(mine: Built, other: Built, ends: Ends = None) -> list[str]:
    """A sentence for each thing in the lists that tells these twins apart and is not their deciding fact."""
    twin, uneven = other.task.variant, dict(_uneven(_listed(mine), _listed(other), other.task.variant))
    excused = _required_and_lacking(mine, other) | _required_and_lacking(other, mine)
    if excused:
        shared = mine.records.keys() & other.records.keys()
        excused |= {name for name in shared if mine.records[name].kind == other.records[name].kind == "unrelated"}
    ours, theirs = (
        [
            entry
            for entry in _listed_as(built, written, ends)
            if entry.record not in excused and entry.place not in uneven
        ]
        for built, written in zip((mine, other), _without_deciding_facts(mine, other), strict=True)
    )
    return [*uneven.values(), *_unlike(ours, theirs, twin)]
