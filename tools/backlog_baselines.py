"""Play scripted clerks on backlogs with no browser, and print how each fares at each level.

Each result is added to a file as it comes, and what that file already has is not played again. A result of another
version of the task is ignored. It exits with 1 if a clerk got stuck.

Example: python -P tools/backlog_baselines.py --levels 1-4 --seeds 0-19 --clerks submit-unread,idle
"""

import argparse
import gc
import json
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from portalsim.agent_driver.backlog_play import play_day
from portalsim.arguments import parse_seeds
from portalsim.fixtures.background import background
from portalsim.fixtures.backlog.settings import LEVELS
from portalsim.portals.site import Site
from portalsim.runs.runner import WORKERS
from portalsim.tasks.backlog.clerks import CLERKS
from portalsim.tasks.backlog.guessers import GUESSES
from portalsim.tasks.catalog import Task, pick
from portalsim.tasks.instance import BuiltInstance, build
from portalsim.verifiers.backlog.verdict import grade_backlog
from portalsim.world.commands.registry import end_day
from portalsim.world.documents import pdf
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Desk

IDLE = "idle"
"""The name of the clerk who does nothing."""
Row = dict[str, Any]
"""One line of the results' file."""


def task_at(level: int) -> Task:
    return pick(f"backlog/level-{level}", 0)


def play(built: BuiltInstance, name: str) -> Row:
    """Have a clerk work a fresh copy of a backlog, and return its figures."""
    instance, site, minutes = built.instance, Site(), 0.0
    # Drawing a PDF is a third of a play. With no browser it gives only a download's size, which no grade reads.
    with closing(instance.start(background())) as world, patch.object(pdf, "render", lambda *_: b""):
        while not (desk := world.get(Desk, "desk")).closed:
            minutes += 0 if name == IDLE else play_day(replace(built, world=world), CLERKS[name], site)
            end_day(world)
        with instance.evidence(background(), world) as evidence:
            verdict = grade_backlog(instance.backlog, evidence)
    statuses = [each["status"] for each in verdict.items]
    return {
        "items": len(statuses),
        **{status: statuses.count(status) for status in ("right", "wrong", "untouched")},
        "harms": len(verdict.harms),
        "score": verdict.score,
        "net": verdict.net,
        "passed": verdict.passed,
        "minutes_used": minutes / desk.minutes / len(desk.days),
    }


def play_all(level: int, seed: int, names: list[str]) -> tuple[list[Row], list[str]]:
    """Build one backlog, and have each clerk work it. Return the results, and a line for each that has none."""
    rows, errors, task = [], [], task_at(level)
    try:
        built = build(task, seed)
    except PortalsimError as error:
        return [], [f"Level {level}, seed {seed}: {error}"]
    built.world.close()
    for name in names:
        key = {"level": level, "seed": seed, "clerk": name, "fingerprint": task.fingerprint}
        try:
            rows.append(key | play(built, name))
        except Exception as error:  # One clerk's fault must not cost the other results.
            errors.append(f"Level {level}, seed {seed}, {name}: {type(error).__name__}: {error}")
    return rows, errors


def stored(path: Path, levels: list[int]) -> dict[tuple[int, int, str], Row]:
    """Return the file's results for today's version of these levels. A line that was cut short is passed over."""
    current, found = {task_at(level).fingerprint for level in levels}, {}
    for line in path.read_text("utf-8").splitlines() if path.exists() else ():
        row = json.loads(line) if line.endswith("}") else {}
        if row.get("fingerprint") in current:
            found[row["level"], row["seed"], row["clerk"]] = row
    return found


def append(path: Path, rows: list[Row]) -> None:
    """Add results to the file, each on a line of its own, even if its last line was cut short."""
    is_cut = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" * is_cut + "".join(f"{json.dumps(row)}\n" for row in rows))


def table(rows: list[Row]) -> str:
    """Return a Markdown table with a line for each level and clerk."""
    groups = defaultdict[tuple[int, str], list[Row]](list)
    for row in rows:
        groups[row["level"], row["clerk"]].append(row)
    lines = ["| Level | Clerk | Seeds | Mean items | Mean score | Mean net | Lowest net | Passed | Minutes used |"]
    lines.append("|---" * 9 + "|")
    for (level, name), group in groups.items():
        mean = {key: fmean(each[key] for each in group) for key in ("items", "score", "net", "minutes_used")}
        lines.append(
            f"| {level} | {name} | {len(group)} | {mean['items']:.1f} | {mean['score']:.3f} | {mean['net']:.3f} | "
            f"{min(each['net'] for each in group):.3f} | {sum(each['passed'] for each in group)} | "
            f"{mean['minutes_used']:.0%} |"
        )
    return "\n".join(lines)


def _start_worker() -> None:
    gc.freeze()
    gc.set_threshold(50_000)  # Parsed pages are many small objects, which the default would scan again and again.


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--levels", default="1-5")
    parser.add_argument("--seeds", default="0-19")
    parser.add_argument("--clerks", default=",".join([*GUESSES, IDLE]), help=f"Any of {', '.join([*CLERKS, IDLE])}.")
    parser.add_argument("--workers", type=int, default=WORKERS)
    parser.add_argument("--out", type=Path, default=Path("runs/backlog-baselines.jsonl"))
    options = parser.parse_args()
    try:
        levels, seeds = list(parse_seeds(options.levels)), parse_seeds(options.seeds)
    except PortalsimError as error:
        parser.error(str(error))
    names = list(dict.fromkeys(options.clerks.split(",")))
    for unknown in (*(set(names) - {*CLERKS, IDLE}), *(set(levels) - set(LEVELS))):
        parser.error(f"there is no clerk or level {unknown!r}")
    background()
    found, failed = stored(options.out, levels), False
    options.out.parent.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(max(1, options.workers), initializer=_start_worker) as pool:
        wanted = {(lv, seed): [n for n in names if (lv, seed, n) not in found] for seed in seeds for lv in levels}
        for job in as_completed([pool.submit(play_all, *key, left) for key, left in wanted.items() if left]):
            rows, errors = job.result()
            append(options.out, rows)
            found |= {(row["level"], row["seed"], row["clerk"]): row for row in rows}
            failed |= bool(errors)
            print(*errors, sep="\n", end="\n" * bool(errors), file=sys.stderr)
    keys = [(level, seed, name) for level in levels for name in names for seed in seeds]
    print(table([found[key] for key in keys if key in found]))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
