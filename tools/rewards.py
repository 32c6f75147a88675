"""Prove that no mutant, loop or undo earns milestone reward beyond its final score, and measure when rewards come."""

import argparse
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from statistics import mean, median

from portalsim.fixtures.background import background
from portalsim.proof.rewards.audit import RewardFindings
from portalsim.proof.rewards.backlog import prove_backlog_rewards
from portalsim.proof.rewards.prove import Sample, Timing, prove_rewards, prove_rewards_over_fhir
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import build


def examine(task: catalog.Task, seed: int, sample: Sample) -> tuple[RewardFindings, dict[str, Timing]]:
    """Prove one instance. Return the findings, and the timing of each way of working it, by its row in the table."""
    built, found = build(task, seed), RewardFindings()
    with closing(built.world):
        if task.is_backlog:
            prove_backlog_rewards(built, found, sample)
            return found, {}
        row = "generated" if task.scenario.generated else built.instance.workflow
        timings = {row: prove_rewards(built, found, sample)}
        return found, timings | ({f"{row}, over FHIR": prove_rewards_over_fhir(built, found)} if task.by_api else {})


def table_row(name: str, timings: list[Timing]) -> str:
    """Summarize some solutions. Each pair of figures is for the score alone, and then for milestones."""
    cells = [name, str(len(timings)), f"{median(each.steps for each in timings):.0f}"]
    kinds = [[(each.scored, each.steps) for each in timings], [(each.rewarded, each.steps) for each in timings]]
    cells += [" → ".join(f"{median(paid[0] for paid, _ in kind):.0f}" for kind in kinds)]
    cells += [" → ".join(f"{median(paid[0] / steps for paid, steps in kind):.0%}" for kind in kinds)]
    cells += [" → ".join(f"{mean(len(paid) for paid, _ in kind):.1f}" for kind in kinds)]
    return f"| {' | '.join(cells)} | {sum(bool(each.taken_back) for each in timings)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["all", "clinical"])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--mutants", type=int, help="how many mutants to draw for each task; by default all")
    parser.add_argument("--cycles", type=int, help="how many loops, and how many undos; by default all")
    parser.add_argument("--workers", type=int, default=WORKERS)
    given, began = parser.parse_args(), time.monotonic()
    plays = [(task, seed) for task in catalog.select(given.patterns) for seed in range(given.seeds)]
    total, rows = RewardFindings(), defaultdict[str, list[Timing]](list)
    prove = partial(examine, sample=Sample(given.mutants, given.cycles))
    background()
    with ProcessPoolExecutor(given.workers) as pool:
        for found, timings in pool.map(prove, *zip(*plays, strict=True)):
            print(*found.faults, sep="\n", end="\n" * bool(found.faults), flush=True)
            total.faults += found.faults
            total.counts += found.counts
            for name, timing in timings.items():
                rows[name] += [timing] * bool(timing.rewarded and timing.scored)
    print("| Tasks | Plays | Steps | First reward's step | Share of the steps | Rewarded steps | With a take-back |")
    print(*(table_row(name, timings) for name, timings in rows.items() if timings), sep="\n")
    print(*(f"{count:8} {name}" for name, count in sorted(total.counts.items())), sep="\n")
    print(f"{len(total.faults)} faults in {len(plays)} instances, in {time.monotonic() - began:.0f} s.")
    return int(bool(total.faults))


if __name__ == "__main__":
    sys.exit(main())
