"""The proof of a backlog's milestone rewards."""

from collections.abc import Collection, Sequence
from contextlib import closing

from portalsim.agent_driver.progress import Progress
from portalsim.agent_driver.rewards import Rewards
from portalsim.fixtures.background import background
from portalsim.tasks.backlog.clerks import REFERENCE
from portalsim.tasks.instance import BuiltInstance, Instance
from portalsim.verifiers.progress.backlog import BEGUN
from portalsim.world.schema import Desk, Event

from ..backlog import plays
from ..backlog.mutants import mutants_of
from ..backlog.prove import REPLAYS
from ..backlog.replay import replay, without_resends
from ..reference_run import Call
from .audit import ROUNDING, Audit, RewardFindings
from .cycles import prove_loop, prove_undo
from .prove import Sample, drawn

_NO_WORK = ("open_page", "read_page", "open_chart", "check_status", "close_day", "open_day")


def _follow(
    instance: Instance, name: str, events: Sequence[Event], found: RewardFindings, cycled: Collection[int] = ()
) -> float:
    """Replay a whole backlog's log, with a loop and an undo at each event of `cycled`. Return the rewards' sum."""
    with closing(plays.unhurried(instance)) as world:
        fresh = Progress(instance, background())
        play = Audit(f"{instance.task}, seed {instance.seed}, {name}", world, Rewards(fresh), found)
        for number, event in enumerate(events):
            if number in cycled:
                prove_loop(play, Call(event.command, event.arguments))
                prove_undo(play, Call(event.command, event.arguments))
            play.follow(event)
            if event.command == "close_day" and abs(fresh.of(world).value - play.earned) > ROUNDING:
                play.fault(f"on {event.at.date()}, the rewards' sum is not the progress that the records show")
        verdict, total = plays.grade(instance, world), sum(item.value for item in instance.backlog) / 100
        shares = [(1 if item["status"] == "right" else BEGUN) * item["value"] / total for item in verdict.items]
        if not verdict.score - ROUNDING <= play.earned <= (0 if verdict.harms else sum(shares) + ROUNDING):
            play.fault(f"before settling, the rewards sum to {play.earned:.4f}, and the score is {verdict.score:.4f}")
        play.check_ending(verdict.score, "after the last day")
        return play.earned


def prove_backlog_rewards(built: BuiltInstance, found: RewardFindings, sample: Sample) -> None:
    """Play the reference with loops and undos, and then again with a mutant for every other item.

    The `sample` is for each item. If it names no number of mutants, there are `REPLAYS` plays with them.
    """
    instance, clerk = built.instance, plays.RecordingClerk(**vars(REFERENCE))
    with closing(plays.unhurried(instance)) as final:
        plays.play(built, final, clerk)
        events, draws, days = final.events(), final.draws("rewards"), final.get(Desk, "desk").days
        commands = {item.id: without_resends(clerk.commands.get(item.id, [])) for item in instance.backlog}
        mutants = {
            item.id: list(mutants_of(item, commands[item.id], final, instance.patients, days))
            for item in instance.backlog
        }
    acts = [number for number, event in enumerate(events) if event.command not in _NO_WORK]
    cycled = drawn(draws, "cycles", acts, sample.cycles and sample.cycles * len(instance.backlog))
    if (earned := _follow(instance, "the reference", events, found, cycled)) != 1:
        found.faults.append(f"{instance.task}, seed {instance.seed}: the reference's rewards sum to {earned}.")
    found.counts["references"] += 1
    for turn in range(REPLAYS if sample.mutants is None else 2 * sample.mutants):
        own = [(id, every) for place, (id, every) in enumerate(mutants.items()) if every and (place + turn) % 2]
        chosen = {id: draws.pick(f"{id}/{turn}", every).commands for id, every in own}
        with closing(plays.unhurried(instance)) as world:
            replay(world, commands | chosen)
            _follow(instance, f"mutants {turn}", world.events(), found)
        found.counts["mutants"] += len(chosen)
