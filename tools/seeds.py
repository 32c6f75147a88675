"""Build every task on many seeds. Each world must be consistent, and on the same side of each threshold as seed 0.

Twins must also have patients of the same sex, age and language, unless a variant sets them, and
the office's lists must tell them apart by nothing but the deciding fact.
"""

import argparse
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from itertools import combinations, repeat

from portalsim.fixtures.background import background
from portalsim.proof.consistency import faults, rule_outcomes
from portalsim.proof.leaks import leaks
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import BuiltInstance, build
from portalsim.world.errors import PortalsimError


def demographics(built: BuiltInstance) -> dict[tuple[str, str], object]:
    """Return the sex, age and language of each patient of a case, leaving out any that a variant sets."""
    variants = built.task.scenario.written.variants.values()
    return {
        (name, key): record.fields[key]
        for name, record in built.records.items()
        for key, set_by in (("sex", {"sex"}), ("age", {"age", "born"}), ("language", {"language"}))
        if record.kind == "patient" and not any(set_by & set(each.case.get(name) or ()) for each in variants)
    }


def examine(tasks: list[catalog.Task], seeds: int) -> list[str]:
    """Build one scenario's tasks on each seed, and return a line for each fault."""
    found, first, drawn = defaultdict[str, list[int]](list), {}, {}
    for seed in range(seeds):
        with ExitStack() as worlds:
            twins = []
            for task in tasks:
                try:
                    twins.append(built := build(task, seed))
                except PortalsimError as error:
                    found[f"{task.id}: {error}"].append(seed)
                    continue
                worlds.enter_context(closing(built.world))
                problems, current = set(faults(built)), rule_outcomes(built)
                for rule, side in first.setdefault(task.id, current).items():
                    problems |= (
                        {f"{rule} is {current.get(rule)}, and on seed 0 {side}"} if current.get(rule) != side else set()
                    )
                for (name, key), value in demographics(built).items():
                    if drawn.setdefault((seed, name, key), value) != value:
                        problems.add(f"the {key} of {name} differs between twins")
                for fault in problems:
                    found[f"{task.id}: {fault}"].append(seed)
            for mine, other in combinations(twins, 2):
                for leak in leaks(mine, other) if not mine.spec.format_1 else ():
                    found[f"{mine.task.id}: {leak}"].append(seed)
    return [f"{fault} (on {len(where)} seeds, first {where[0]})" for fault, where in sorted(found.items())]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--workers", type=int, default=WORKERS)
    given, began, groups = parser.parse_args(), time.monotonic(), defaultdict[str, list[catalog.Task]](list)
    for task in (tasks := catalog.select(given.patterns)):
        groups[task.scenario.id].append(task)
    background()
    count = 0
    with ProcessPoolExecutor(given.workers) as pool:
        for lines in pool.map(examine, groups.values(), repeat(given.seeds)):
            count += len(lines)
            print(*lines, sep="\n", end="\n" * bool(lines), flush=True)
    print(f"{count} faults in {len(tasks)} tasks on {given.seeds} seeds each, in {time.monotonic() - began:.0f} s.")
    return int(bool(count))


if __name__ == "__main__":
    sys.exit(main())
