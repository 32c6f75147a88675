"""Write generated remittances as X12 835s, have pyx12 validate each, and check that every amount in it balances.

The balances are worked out from the segments as pyx12's reader parses them, with no code of the writer's.
"""

import argparse
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal
from io import StringIO
from itertools import repeat
from logging.handlers import BufferingHandler
from typing import Any

from pyx12.params import params
from pyx12.x12file import X12Reader
from pyx12.x12n_document import x12n_document

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.executors import solution
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.fixtures.background import background
from portalsim.portals.site import Site
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.store import World
from portalsim.world.workflows.appeal.payments import Payment
from portalsim.world.workflows.appeal.x12 import write_835

_BATCH = 25
"""How many seeds a worker takes at a time. pyx12 reads its map once for all of their files."""


@dataclass
class Billed:
    """A claim or one of its lines, as an 835 states it."""

    name: str
    charge: Decimal
    paid: Decimal
    adjusted: Counter[str] = field(default_factory=Counter)
    """The adjustments in cents, by group. A claim's include those of its lines."""
    lines: list["Billed"] = field(default_factory=list)
    patient_owes: Decimal | None = None


def _amounts(segment: Any, positions: range) -> Decimal:
    """Add up the elements of a segment that are at these positions."""
    return sum((Decimal(segment.get_value(f"{each:02}") or 0) for each in positions), Decimal(0))


def _amount(segment: Any, position: int) -> Decimal:
    return _amounts(segment, range(position, position + 1))


def imbalances(text: str) -> Iterator[str]:
    """Yield a sentence for each line, claim or payment of one 835 whose amounts do not add up."""
    total, claims, provider_adjustments = None, list[Billed](), Decimal(0)
    for segment in X12Reader(StringIO(text)):
        match segment.get_seg_id():
            case "BPR":
                total = _amount(segment, 2)
            case "CLP":
                owes = None if segment.get_value("02") == "22" else _amount(segment, 5)  # A reversal states none.
                name = f"claim {segment.get_value('07')}"
                claims.append(Billed(name, _amount(segment, 3), _amount(segment, 4), patient_owes=owes))
            case "SVC":
                name = f"line {len(claims[-1].lines) + 1} of {claims[-1].name}"
                claims[-1].lines.append(Billed(name, _amount(segment, 2), _amount(segment, 3)))
            case "CAS":
                for each in (claims[-1], *claims[-1].lines[-1:]):
                    each.adjusted[segment.get_value("01")] += int(100 * _amounts(segment, range(3, 19, 3)))
            case "PLB":
                provider_adjustments += _amounts(segment, range(4, 15, 2))
    for claim in claims:
        for each in (*claim.lines, claim):
            if 100 * (each.charge - each.paid) != each.adjusted.total():
                yield f"{each.name}: the charge less the adjustments is not the payment"
        if (claim.charge, claim.paid) != (sum(x.charge for x in claim.lines), sum(x.paid for x in claim.lines)):
            yield f"{claim.name}: its lines do not add up to it"
        if claim.patient_owes is not None and 100 * claim.patient_owes != claim.adjusted["PR"]:
            yield f"{claim.name}: the patient's share is not the sum of the PR adjustments"
    if total != sum(each.paid for each in claims) - provider_adjustments:
        yield "the claims less the provider adjustments are not the payment's total"


def objections(text: str) -> list[str]:
    """List what pyx12's validator has against a file of one or more 835s."""
    log, logger = BufferingHandler(sys.maxsize), logging.getLogger("pyx12")
    log.setLevel(logging.ERROR)
    logger.addHandler(log)
    try:
        valid = x12n_document(params(), StringIO(text), None, None)
    finally:
        logger.removeHandler(log)
    return [each.getMessage() for each in log.buffer] or ([] if valid else ["pyx12 does not accept it"])


def faults(files: dict[str, str]) -> list[str]:
    """List what is wrong with these 835s, each fault under its file's name."""
    suspects = files if files and objections("".join(dict.fromkeys(files.values()))) else {}
    found = [f"{name}: {each}" for name, text in suspects.items() for each in objections(text)]
    return found + [f"{name}: {each}" for name, text in files.items() for each in imbalances(text)]


def _tally(files: dict[str, str]) -> Counter[str]:
    """Count what the files hold, so that a run shows what it has covered."""
    starts = {"payments": "ST*", "claims": "CLP*", "lines": "SVC*", "with provider adjustments": "PLB*"}
    segments = [line for text in files.values() for line in text.splitlines()]
    counts = Counter({name: sum(each.startswith(start) for each in segments) for name, start in starts.items()})
    counts["checks"] = sum(each.startswith("BPR*") and "*CHK*" in each for each in segments)
    statuses = Counter(each.split("*")[2] for each in segments if each.startswith("CLP*"))
    counts.update({"reversals": statuses["22"], "secondary claims": statuses["2"], "denied claims": statuses["4"]})
    return counts


def examine(task: str, seeds: range, solved: bool = False) -> tuple[Counter[str], list[str]]:
    """Check the payments that a task's case adds on these seeds. With no task, check the background's.

    With `solved`, the reference solution is played first, which adds the payers' answers to it.
    """
    with closing(World.load(background())) as world:
        known = {each.id: each for each in world.find(Payment)}
        files = {} if task else {f"background, {id}": write_835(world, each) for id, each in known.items()}
    site = Site()
    for seed in seeds:
        with closing(Attempt.of(build(catalog.pick(task, seed), seed), site)) as attempt:
            world = attempt.world
            if solved:
                FormExecutor(site, attempt.mount).play(solution(attempt.built))
            added = (each for each in world.find(Payment) if each.id not in known)
            files |= {f"seed {seed}, {each.id}": write_835(world, each) for each in added}
    return _tally(files), faults(files)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="generated-remittance", help="a scenario, or one of its variants")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--solved", action="store_true", help="play the reference solution first")
    parser.add_argument("--workers", type=int, default=WORKERS)
    options, started = parser.parse_args(arguments), time.monotonic()
    batches = [range(first, min(first + _BATCH, options.seeds)) for first in range(0, options.seeds, _BATCH)]
    counts, found = Counter[str](), examine("", range(0))[1]
    with ProcessPoolExecutor(options.workers) as pool:
        for counted, more in pool.map(examine, repeat(options.task), batches, repeat(options.solved)):
            counts.update(counted)
            found += more
    found += [] if counts["payments"] else [f"{options.task} has no payment on these seeds"]
    print(*found, f"{options.seeds} seeds: " + ", ".join(f"{n} {name}" for name, n in counts.items()), sep="\n")
    print(f"{len(found)} faults, there and in the background, in {time.monotonic() - started:.0f} s")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
