"""Comparing two rows of the leaderboard on the work that both did."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

from portalsim.agent_driver.contract import Result

from .prose import ProseCounts, passed_soundly
from .rows import Row, scenario_of
from .statistics import difference
from .summary import changed_tasks, group_trials, passed

_MEASURES: dict[str, Callable[[Result], float]] = {
    "success": passed,
    "score": lambda result: result.score,
    "harm": lambda result: bool(result.harms),
}


def compare(first: Row, second: Row) -> dict[str, Any]:
    """Return the page's JSON for a comparison. Each difference is `second` minus `first`.

    Episodes are paired by task and seed, or by task alone if the rows share no seed or either is of people.
    """
    changed = changed_tasks([*first.graded, *second.graded])
    sides = [[result for result in row.graded if result.task not in changed] for row in (first, second)]
    before, after = map(group_trials, sides)
    by_seed = not (first.people or second.people) and bool(before.keys() & after.keys())
    if not by_seed:
        before, after = (group_trials(side, by_seed=False) for side in sides)
    shared = sorted(before.keys() & after.keys())
    prose = ProseCounts(result for side in (before, after) for key in shared for result in side[key])
    judge, measures = prose.commonest_judge(), dict(_MEASURES)
    if not (unread := prose.under(judge)["unread passes"]):
        measures["prose"] = lambda result: passed_soundly(result, judge)
    means = {
        name: [[fmean([value(result) for result in side[key]]) for side in (before, after)] for key in shared]
        for name, value in measures.items()
    }
    moved = defaultdict(list)
    for (task, seed), (old, new) in zip(shared, means["success"], strict=True):
        if old != new:
            tallies = [(sum(map(passed, side[task, seed])), len(side[task, seed])) for side in (before, after)]
            moved[task].append(("" if seed is None else str(seed), *tallies[0], *tallies[1]))
    return {
        "by_seed": by_seed,
        "pairs": len(shared),
        "changed": changed,
        "unpaired": [sum(len(side[key]) for key in side.keys() - set(shared)) for side in (before, after)],
        "judge": judge,
        "unread": unread,
        "moved": moved,
        "measures": {
            name: {
                "means": [fmean(side) for side in zip(*values, strict=True)],
                "difference": difference(
                    (scenario_of(task), new - old) for (task, _), (old, new) in zip(shared, values, strict=True)
                ),
            }
            for name, values in means.items()
            if shared
        },
    }
