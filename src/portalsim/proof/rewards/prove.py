"""The proof of a task's milestone rewards, and where in its reference solution they come."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import takewhile
from operator import is_
from typing import NamedTuple, TypeVar

from portalsim.agent_driver.executors import api_solution
from portalsim.agent_driver.executors.api import FhirExecutor
from portalsim.agent_driver.progress import Progress
from portalsim.agent_driver.rewards import Rewards
from portalsim.fixtures.background import background
from portalsim.portals.site import Site
from portalsim.tasks.instance import BuiltInstance
from portalsim.world.draws import Draws
from portalsim.world.schema import Event
from portalsim.world.store import World

from ..mutants import Mutant, Mutator
from ..reference_run import ReferenceRun
from ..stretches import Stretch
from .audit import Audit, RewardFindings
from .cycles import prove_loop, prove_undo, undo_of

T = TypeVar("T")


class Sample(NamedTuple):
    """How many plays of each kind to draw for an instance. None is all of them."""

    mutants: int | None = None
    cycles: int | None = None
    """How many commands are looped, and how many are undone and redone."""


class Timing(NamedTuple):
    """The steps of a reference solution that earn something. Steps leave out scrolling, and count the last `done`."""

    steps: int
    rewarded: list[int]
    """The numbers of the steps whose reward is positive."""
    scored: list[int]
    """Those at which the score itself rises."""
    taken_back: list[int]
    """Those whose reward is negative."""


def drawn(draws: Draws, kind: str, every: Sequence[T], sample: int | None) -> list[T]:
    """Return all of the plays of a kind, or a seeded sample of them."""
    return list(every) if sample is None else draws.sample(kind, list(every), min(sample, len(every)))


def _audit(run: ReferenceRun, name: str, world: World, found: RewardFindings) -> Audit:
    instance = run.built.instance
    rewards = Rewards(Progress(instance, background()))
    return Audit(f"{instance.task}, seed {instance.seed}, {name}", world, rewards, found, run.grade)


def _timing(play: Audit, totals: dict[int, tuple[float, float]], steps: int) -> Timing:
    """Check that a solution has earned 1. `totals` has the rewards' sum and the score, by the step's number."""
    if play.earned != 1:
        play.fault(f"its rewards sum to {play.earned}")
    play.found.counts["references"] += 1
    timing, before = Timing(steps + 1, [], [], []), (0.0, 0.0)
    for step, now in totals.items():
        timing.rewarded.extend([step] * (now[0] > before[0]))
        timing.taken_back.extend([step] * (now[0] < before[0]))
        timing.scored.extend([step] * (now[1] > before[1]))
        before = now
    return timing


def _prove_mutant(before: Audit, mutant: Mutant, shared: int) -> None:
    with before.branch(mutant.description) as play:
        for call in mutant.calls[shared:]:
            play.run(call)
        play.found.counts["mutants"] += 1
        own = play.rewards.steps[len(before.rewards.steps) :]
        play.found.counts["mutants with a negative reward"] += min(own, default=0) < 0


def prove_rewards(built: BuiltInstance, found: RewardFindings, sample: Sample) -> Timing:
    """Play an instance's solution on screen, with a sample of its mutants, loops and undos."""
    run, instance = ReferenceRun(built), built.instance
    with closing(run.play(log_screens=False)) as final:
        events, draws, mutants = final.events(), final.draws("rewards"), defaultdict[int, list[Mutant]](list)
        every = list(Mutator(run, final).mutants(Stretch(0, len(events), frozenset(instance.patients))))
    for mutant in drawn(draws, "mutants", every, sample.mutants):
        mutants[sum(takewhile(bool, map(is_, mutant.calls, run.calls)))].append(mutant)
    acts = [number for number, event in enumerate(events) if event.command not in ("open_chart", "check_status")]
    loops = drawn(draws, "loops", acts, sample.cycles)
    undos = drawn(draws, "undos", [number for number in acts if undo_of(events[number])], sample.cycles)
    with closing(run.copy()) as world:
        play, totals = _audit(run, "on screen", world, found), {}
        for number in range(len(events) + 1):
            for mutant in mutants[number]:
                _prove_mutant(play, mutant, number)
            if number in loops:
                prove_loop(play, run.calls[number])
            if number in undos:
                prove_undo(play, run.calls[number])
            if number < len(events):
                play.follow(events[number])
                totals[run.action_numbers[number]] = play.earned, play.score
        return _timing(play, totals, run.actions)


def prove_rewards_over_fhir(built: BuiltInstance, found: RewardFindings) -> Timing:
    """Play an instance's solution over FHIR. Its commands are those of the screen, so it has no mutants of its own."""
    run, site, logged = ReferenceRun(built), Site(), list[int]()
    with closing(run.copy()) as final, closing(run.copy()) as world:
        executor, calls = FhirExecutor(site, site.mount(final)), api_solution(replace(built, world=final))
        with suppress(StopIteration):
            call = next(calls)
            while True:
                resource = executor.do(call)
                logged.append(final.count(Event))
                call = calls.send(resource)
        play, totals = _audit(run, "over FHIR", world, found), {}
        for number, event in enumerate(final.events()):
            play.follow(event)
            totals[1 + sum(count <= number for count in logged)] = play.earned, play.score
        return _timing(play, totals, len(logged))
