"""Check that a batch does the same whether or not its inner steps get screenshots, in the real browser.

Two episodes, with `keep="all"` and `keep="turns"`, take the same batches of random actions, starting partway through a
reference solution. After each batch they must have the same observation and world, and at the end the same result.
"""

import argparse
import asyncio
import random
import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))  # `python -P` leaves it out.

from forks import TASKS, difference, random_action

from portalsim import AsyncSimulator
from portalsim.arguments import parse_seeds


async def check_seed(sim: AsyncSimulator, seed: int, batches: int) -> tuple[int, str | None]:
    """Play one pair of episodes. Return how many steps were compared, and how the two came to differ, if they did."""
    draw, task = random.Random(seed), TASKS[seed % len(TASKS)]
    options = {"after": draw.randint(0, 30), "observe": draw.choice(["screenshot", "both"]), "max_steps": 1000}
    async with (
        await sim.episode(task, seed, keep="all", **options) as whole,
        await sim.episode(task, seed, keep="turns", **options) as sparse,
    ):
        for _ in range(batches):
            batch = [await random_action(whole, draw) for _ in range(draw.randint(2, 7))]
            batch += [batch[-1]] * (draw.random() < 0.2) + [{"type": "wait"}] * (draw.random() < 0.2)
            seen = await whole.step(batch)
            await sparse.step(batch)
            if why := await difference(whole, sparse, None):
                return seen.step - options["after"], f"{task}, seed {seed}, step {seen.step}: {why} after {batch}"
        one, other = [replace(await each.finish(), seconds=0) for each in (whole, sparse)]
        return seen.step - options["after"], None if one == other else f"{task}, seed {seed}: the results differ"


async def check(seeds: list[int], batches: int) -> int:
    """Check each seed, print the faults, and return the exit code."""
    async with AsyncSimulator() as sim:
        found = [await check_seed(sim, seed, batches) for seed in seeds]
    faults = [fault for _, fault in found if fault]
    print(*faults, f"{sum(steps for steps, _ in found):,} steps compared, {len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", default="0-13", help="such as 3, or 0-13")
    parser.add_argument("--batches", type=int, default=25, help="how many batches each pair takes")
    given = parser.parse_args()
    sys.exit(asyncio.run(check(list(parse_seeds(given.seeds)), given.batches)))
