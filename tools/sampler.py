"""Measure how closely `LevelSampler` keeps simulated learners to a pass rate. It opens no episode.

A learner passes a level with the chance 1 / (1 + e^(gap * (level - skill))): half, at the level of its skill.
"""

import argparse
import heapq
import math
import random
import statistics
from dataclasses import dataclass

from portalsim import LevelSampler

STRETCH = 200
"""The draws over which one pass rate is taken."""


@dataclass(frozen=True)
class Learner:
    """A simulated policy, and how its episodes are run."""

    first_skill: float
    last_skill: float
    gap: float = 1.5
    in_flight: int = 1
    """How many episodes run at once. A failure takes three times as long as a pass, so outcomes come out of order."""
    group: int = 1
    """How many episodes each draw gets. A case is then easier or harder than its level, for all of its group."""
    outages: float = 0.0

    def chance(self, level: int, progress: float, luck: float = 0) -> float:
        skill = self.first_skill + (self.last_skill - self.first_skill) * progress
        return 1 / (1 + math.exp(self.gap * (level - skill) - luck))


LEARNERS = {
    "steady": Learner(3.2, 3.2),
    "steady, with levels far apart": Learner(3.2, 3.2, gap=4),
    "improving": Learner(2, 4.2),
    "worsening": Learner(4.2, 2),
    "improving, 64 at once, 10% outages": Learner(2, 4.2, in_flight=64, outages=0.1),
    "improving, 256 at once in groups of 8": Learner(2, 4.2, in_flight=256, group=8),
}


def expected_passes(learner: Learner, target: float, seed: int, draws: int) -> list[float]:
    """Train a learner on one family, and return its chance of passing each task that was drawn."""
    sampler, dice = LevelSampler("generated-dme", pass_rate=target, seed=seed), random.Random(seed)
    running: list[tuple[float, str, float]] = []
    now, chances = 0.0, []
    for number in range(draws):
        task, _ = sampler.draw()
        chances.append(learner.chance(int(task[-1]), number / draws, dice.gauss() * (learner.group > 1)))
        for _ in range(learner.group):
            passed = dice.random() < chances[-1]
            outcome = math.nan if dice.random() < learner.outages else passed
            heapq.heappush(running, (now + dice.expovariate(3 if passed else 1), task, outcome))
        while len(running) >= learner.in_flight:
            now, task, outcome = heapq.heappop(running)
            sampler.record(task, outcome)
    return chances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--draws", type=int, default=2000)
    given, targets = parser.parse_args(), (0.3, 0.5, 0.7)
    print("| Learner |", *(f"Target {target:.0%} |" for target in targets))
    for name, learner in LEARNERS.items():
        cells = []
        for target in targets:
            runs = [expected_passes(learner, target, seed, given.draws) for seed in range(given.seeds)]
            starts = range(STRETCH, given.draws, STRETCH)
            rates = [statistics.fmean(run[start : start + STRETCH]) for run in runs for start in starts]
            miss = statistics.quantiles((abs(rate - target) for rate in rates), n=20)[-1]
            cells.append(f"{statistics.fmean(rates):.1%} (±{100 * miss:.0f}) |")
        print(f"| {name} |", *cells)


if __name__ == "__main__":
    main()
