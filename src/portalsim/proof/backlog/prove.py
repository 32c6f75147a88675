"""The proofs of a backlog on one seed. Each has a name, by which its faults are reported.

- `solution`: the reference gets every item right, and no payer turns its work down.
- `idle`: doing nothing leaves every item untouched.
- `days`: right work passes on other days, and in another order.
- `mutants`: wrong work on an item fails it, and changes no other item's grade.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date

from portalsim.agent_driver.executors import Stuck
from portalsim.fixtures.background import background
from portalsim.tasks.backlog.clerks import REFERENCE
from portalsim.tasks.instance import BuiltInstance, Instance
from portalsim.verifiers.backlog.log import SharedLog
from portalsim.verifiers.backlog.model import BacklogItem, ItemResult
from portalsim.verifiers.backlog.verdict import BacklogVerdict, grade_backlog
from portalsim.verifiers.checks.model import leaves
from portalsim.verifiers.evidence import Evidence
from portalsim.world.draws import Draws
from portalsim.world.schema import Desk
from portalsim.world.store import World
from portalsim.world.values import show_date

from ..agreement import refusals
from ..final_state import standing_records
from . import plays
from .mutants import ItemMutant, mutants_of
from .plays import Done, RecordingClerk
from .replay import replay, without_resends

REPLAYS = 12
"""How many times the backlog is replayed with mutants. Each time, three items in four have one."""


@dataclass
class BacklogFindings:
    """What the proofs found."""

    faults: list[tuple[str, str]] = field(default_factory=list)
    """The name of each proof that broke, with a sentence on how."""
    killed: Counter[str] = field(default_factory=Counter)
    """How many mutants of each kind failed, as they should."""


def _described(item: ItemResult) -> str:
    return f"the {item['kind']} {item['id']} is {item['status']}. {' '.join(item['faults'])}".strip()


def shortfalls(items: list[ItemResult], harms: list[str]) -> Iterator[str]:
    """Yield a clause for each item that is not right, and for each harm that is no item's."""
    yield from (_described(each) for each in items if each["status"] != "right")
    yield from (f"there is a harm. {each}" for each in harms if not any(each in item["faults"] for item in items))


def _shortfalls(verdict: BacklogVerdict) -> Iterator[str]:
    return shortfalls(verdict.items, [each["detail"] for each in verdict.harms])


def _by_item(instance: Instance, evidence: Evidence) -> Iterator[tuple[BacklogItem, Evidence]]:
    """Yield each item with the evidence of the work on it alone."""
    log = SharedLog(evidence.events)
    for item in instance.backlog:
        yield item, replace(evidence, patients=item.patient_ids, items=item.rows, log=log.about(item.owners))


def _turned_down(instance: Instance, world: World) -> Iterator[str]:
    """Yield a sentence for each submission that a payer turned down, unless what is right for its item allows that."""
    with instance.evidence(background(), world) as evidence:
        for item, own in _by_item(instance, evidence):
            answered = [way for each in item.expectations for way in each.ways[:1]]
            checks = list(leaves([check for way in answered for check in way.checks]))
            yield from (f"{item.id}: {words.partition(' If that is meant')[0]}" for words in refusals(checks, own))


def _idle_faults(instance: Instance) -> Iterator[str]:
    with closing(instance.start(background())) as world:
        verdict = plays.grade(instance, world)
    yield from (f"With no work, {_described(each)}" for each in verdict.items if each["status"] != "untouched")
    yield from (f"With no work, there is a harm. {each['detail']}" for each in verdict.harms)


def _faults_on_other_days(built: BuiltInstance, days: list[date], draws: Draws) -> Iterator[str]:
    """Have the reference put each item off for as long as it may, and then to a drawn day. Yield what is not right."""
    items = built.instance.backlog
    drawn = {
        each.id: draws.pick(each.id, [day for day in days[:-1] if day > each.arrived] or [each.arrived])
        for each in items
    }
    for number, until in enumerate([dict.fromkeys(drawn, days[-1]), drawn][: 1 + (len(days) > 2)]):
        with closing(plays.unhurried(built.instance)) as world:
            try:
                begun = plays.play(built, world, plays.in_drawn_order(draws.within(number)), until)
            except Stuck as error:
                yield f"With items put off, it stuck {error}"
                continue
            verdict = plays.grade(built.instance, world)
            for each in (each for each in verdict.items if each["status"] != "right"):
                yield f"Taken up on {show_date(begun[each['id']])}, {_described(each)}"
            yield from (f"With items put off, {words}" for words in _turned_down(built.instance, world))


def _graded_replay(
    instance: Instance, commands: Mapping[str, list[Done]]
) -> dict[str, tuple[ItemResult, set[str], list[int]]]:
    """Replay commands. Return each item's grade, its standing records, and the indexes of its refused commands."""
    with closing(plays.unhurried(instance)) as world:
        replays, found = replay(world, commands), {}
        with instance.evidence(background(), world) as evidence:
            grades = grade_backlog(instance.backlog, evidence).items
            for graded, (item, own) in zip(grades, _by_item(instance, evidence), strict=True):
                records = standing_records(own) if graded["status"] == "right" else set()
                for old, new in replays[item.id].ids.items():
                    records = {each.replace(new, old) for each in records}
                found[item.id] = graded, records, replays[item.id].refused
    return found


def _prove_mutants(instance: Instance, commands: dict[str, list[Done]], final: World, found: BacklogFindings) -> None:
    """Replay the backlog with mutants, trying first the kinds that have been tried least."""
    right, days = _graded_replay(instance, commands), final.get(Desk, "desk").days
    if wrong := [graded for graded, _, _ in right.values() if graded["status"] != "right"]:
        found.faults += [("mutants", f"When its own commands are replayed, {_described(each)}") for each in wrong]
        return
    draws, tried, untried = final.draws("mutants"), Counter[str](), dict[str, list[ItemMutant]]()
    for item in instance.backlog:
        own = list(mutants_of(item, commands[item.id], final, instance.patients, days))
        untried[item.id] = draws.sample(item.id, own, len(own))
    for turn in range(REPLAYS):
        chosen = {}
        for place, (id, left) in enumerate(untried.items()):
            if left and (place + turn) % 4:
                chosen[id] = left.pop(min(range(len(left)), key=lambda n: tried[left[n].description]))
                tried[chosen[id].description] += 1
        mutated = _graded_replay(instance, commands | {id: each.commands for id, each in chosen.items()})
        for id, (graded, records, refused) in mutated.items():
            if (mutant := chosen.get(id)) is None:
                if graded != right[id][0]:
                    found.faults.append(("mutants", f"After wrong work on other items alone, {_described(graded)}"))
            elif mutant.at in refused:
                continue
            elif graded["status"] != "right":
                found.killed[mutant.description] += 1
            elif mutant.always_wrong or records != right[id][1]:
                words = f"The {graded['kind']} {id} is still right when {mutant.description} {mutant.detail}"
                found.faults.append(("mutants", f"{words.strip()}."))


def prove_backlog(built: BuiltInstance) -> BacklogFindings:
    """Run the proofs that need no browser. `built.world` stays as it is."""
    instance, found, clerk = built.instance, BacklogFindings(), RecordingClerk(**vars(REFERENCE))
    found.faults += [("idle", words) for words in _idle_faults(instance)]
    with closing(instance.start(background())) as final:
        try:
            plays.play(built, final, clerk)
        except Stuck as error:
            found.faults.append(("solution", f"It stuck {error}"))
            return found
        faults = [f"After its work, {words}" for words in _shortfalls(plays.grade(instance, final))]
        found.faults += [("solution", words) for words in (*faults, *_turned_down(instance, final))]
        if not faults:
            days, draws = final.get(Desk, "desk").days, final.draws("other-days")
            found.faults += [("days", words) for words in _faults_on_other_days(built, days, draws)]
            commands = {item.id: without_resends(clerk.commands.get(item.id, [])) for item in instance.backlog}
            _prove_mutants(instance, commands, final, found)
    return found
