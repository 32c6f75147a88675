"""Measure how long it takes to build an instance of each generated task: its case, world, solution and checks."""

import argparse
import time
from statistics import median, quantiles

from portalsim.tasks import catalog
from portalsim.tasks.instance import build


def milliseconds(task: catalog.Task, seed: int) -> float:
    began = time.perf_counter()
    build(task, seed).world.close()
    return 1000 * (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["generated-*/level-5"])
    parser.add_argument("--seeds", type=int, default=200)
    given = parser.parse_args()
    for task in catalog.select(given.patterns):
        first = milliseconds(task, given.seeds)  # It reads the library and compiles templates.
        times = [milliseconds(task, seed) for seed in range(given.seeds)]
        spread = (
            f"median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f}, most {max(times):.0f}"
        )
        print(f"{task.id}: {spread}; the first took {first:.0f}")


if __name__ == "__main__":
    main()
