"""Measure what each kind of step takes in a backlog, for the table in `tasks/backlog/minutes.py`.

Run it after a change to a portal or a playbook: `python -P tools/backlog_efforts.py --seeds 3`.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, pstdev

from portalsim.agent_driver.backlog_play import play_backlog
from portalsim.tasks.backlog import minutes
from portalsim.tasks.backlog.clerks import CAREFUL, Clerk
from portalsim.tasks.backlog.minutes import Effort
from portalsim.tasks.catalog import pick
from portalsim.tasks.derived.names import Work
from portalsim.tasks.derived.steps import Written
from portalsim.tasks.instance import build
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Intents
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.schema import Event, Prices

EFFORTS = defaultdict[str, list[Effort]](list)
PRICES = ("page", "form", "reading", "call", "question")
"""The prices, in the order of `Effort`."""


def counts(events: list[Event]) -> Iterator[float]:
    """Yield how many times the events paid each price."""
    commands = [COMMANDS[each.command].model_construct(**each.arguments) for each in events if not each.problems]
    for name in PRICES:
        only = Prices(**{each: int(each == name) for each in PRICES})
        yield sum(command.seconds_at_desk(only) for command in commands)


@dataclass(frozen=True)
class MeasuredClerk(Clerk):
    """A clerk who notes what each step took, less what its documents are thought to take."""

    def play(self, work: Work, steps: list[Written], context: SolutionContext) -> Intents:
        world, done = context.world, minutes.read_today(context.world)
        for step in steps:
            first, documents = world.count(Event), minutes.documents_effort(work, step, done)
            yield from super().play(work, [step], context)
            took = counts(world.events(first))
            EFFORTS[minutes.kind_of(work, step)].append(Effort(*(a - b for a, b in zip(took, documents, strict=True))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    for seed in range(parser.parse_args().seeds):
        result, spent = play_backlog(build(pick("backlog/level-4", seed), seed), MeasuredClerk(CAREFUL.first_steps))
        print(f"# Seed {seed}: {len(result.items)} items, net {result.net:.2f}, minutes {spent}")
    for kind, efforts in sorted(EFFORTS.items()):
        means = [f"{round(fmean(each), 1):g}" for each in zip(*efforts, strict=True)]
        spread = pstdev(each.minutes(Prices()) for each in efforts)
        print(
            f'"{kind}": Effort({", ".join(means).removesuffix(", 0, 0")}),  # {len(efforts)} times, sd {spread:.1f} min'
        )


if __name__ == "__main__":
    main()
