"""Compare every written back-office task with the office's rules, both ways, on many seeds."""

import argparse
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import repeat

from portalsim.fixtures.background import background
from portalsim.proof.by_rules import differences
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import build


def examine(task: catalog.Task, seeds: int) -> list[str]:
    """Return a line for each difference between one task and the rules."""
    found = defaultdict[str, list[int]](list)
    for seed in range(seeds):
        built = build(task, seed)
        with closing(built.world):
            for difference in differences(built):
                found[difference].append(seed)
    return [f"{task.id}: {difference} (seeds {where})" for difference, where in found.items()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["all"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--workers", type=int, default=WORKERS)
    given, began, count = parser.parse_args(), time.monotonic(), 0
    tasks = catalog.select(given.patterns)
    background()
    with ProcessPoolExecutor(given.workers) as pool:
        for lines in pool.map(examine, tasks, repeat(given.seeds)):
            count += len(lines)
            print(*lines, sep="\n", end="\n" * bool(lines), flush=True)
    print(
        f"{count} differences in {len(tasks)} tasks on {given.seeds} seeds each, in {time.monotonic() - began:.0f} s."
    )
    return int(bool(count))


if __name__ == "__main__":
    sys.exit(main())
