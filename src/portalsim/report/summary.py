"""Computing a row's figures and the plots' figures, and the cautions that a reader needs before comparing rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import fsum, prod
from statistics import fmean
from typing import Any

from portalsim.agent_driver.contract import Result

from .prose import ProseCounts, judge_of, passed_soundly
from .rows import Row, counted, scenario_of
from .statistics import Estimate, pass_all, pass_any, rate

_AGES = ((18, "under 18"), (45, "18 to 44"), (65, "45 to 64"))
_ORDER = ["easy", "medium", "hard", *(name for _, name in _AGES), "65 and over"]
_GUARDS = "guards kept"


def _age_band(result: Result) -> str | None:
    age = result.patient.get("age")
    return next((name for limit, name in _AGES if age < limit), "65 and over") if isinstance(age, int) else None


_SPLITS: dict[str, Callable[[Result], object]] = {
    "workflow": lambda result: result.workflow,
    "difficulty": lambda result: result.difficulty,
    "sex": lambda result: result.patient.get("sex"),
    "age": _age_band,
    "language": lambda result: result.patient.get("language"),
}


def _rate(results: Iterable[Result], value: Callable[[Result], float]) -> Estimate | None:
    return rate((scenario_of(result.task), value(result)) for result in results)


def passed(result: Result) -> bool:
    return result.status == "passed"


def _mean(values: Iterable[float | None]) -> dict[str, float] | None:
    """Return the mean, total and count of the values that are known, or None if none is."""
    known = [value for value in values if value is not None]
    return {"mean": fmean(known), "total": fsum(known), "n": len(known)} if known else None


def group_trials(results: Iterable[Result], by_seed: bool = True) -> dict[tuple[str, int | None], list[Result]]:
    """Group results by task and seed. Without `by_seed`, group them by task alone, with None for the seed."""
    found = defaultdict(list)
    for result in results:
        found[result.task, result.seed if by_seed else None].append(result)
    return dict(found)


def known_twins(rows: Sequence[Row]) -> dict[str, set[str]]:
    """Return each scenario's tasks, as far as any row knows them. It serves for a folder that lists no twins."""
    known = defaultdict(set)
    for row in rows:
        for task in {result.task for result in row.results}.union(*row.twins.values()):
            known[scenario_of(task)].add(task)
    return known


def common_judge(rows: Iterable[Row]) -> str | None:
    """Name the one judge under which these rows' prose is compared: the one that read the most."""
    return ProseCounts(result for row in rows for result in row.graded).commonest_judge()


def _prose_figures(graded: list[Result], judge: str | None) -> dict[str, Any]:
    """Return a row's figures on prose.

    The rate of success is only a floor if a pass is unread, and is None if the judge has read none of the row's text.
    """
    counts = ProseCounts(graded).under(judge)
    known = counts["read"] or not counts["unread"]
    return {
        "success": _rate(graded, lambda result: passed_soundly(result, judge)) if known else None,
        "floor": counts["unread passes"] > 0,
        "unread": counts["unread"],
        "faulty": counts["faulty"],
        "cost": _mean(result.judge_cost for result in graded),
    }


def figures(row: Row, known: dict[str, set[str]], judge: str | None = None) -> dict[str, Any]:
    """Return the page's JSON for one row of the leaderboard. `known` is from `known_twins`."""
    graded = row.graded
    tallies = {key: (len(trials), sum(map(passed, trials))) for key, trials in group_trials(graded).items()}
    most = max((trials for trials, _ in tallies.values()), default=0)
    repeated = {
        k: [
            rate((scenario_of(task), estimator(*tally, k)) for (task, _), tally in tallies.items() if tally[0] >= k)
            for estimator in (pass_any, pass_all)
        ]
        for k in sorted({*range(1, 11), 20, 50, 100, most})
        if 0 < k <= most
    }
    twins = []
    for scenario, seed in {(scenario_of(task), seed) for task, seed in tallies}:
        keys = [(task, seed) for task in sorted(row.twins.get(scenario) or known[scenario])]
        if len(keys) > 1 and all(key in tallies for key in keys):
            twins.append((scenario, prod(tallies[key][1] / tallies[key][0] for key in keys)))
    return {
        "name": row.name,
        "folder": row.root.resolve().name,
        "people": row.people,
        "participants": len({result.participant for result in row.results} - {None}),
        "privileged": any(result.privileged for result in row.results),
        "settings": row.settings,
        "tasks": len({result.task for result in graded}),
        "seeds": len({result.seed for result in graded}),
        "graded": len(graded),
        "passed": sum(map(passed, graded)),
        "errors": len(row.results) - len(graded),
        "missing": row.missing,
        "listed": len(row.missing_episodes),
        "success": _rate(graded, passed),
        "prose": _prose_figures(graded, judge),
        "score": _rate(graded, lambda result: result.score),
        "repeated": repeated,
        "twins": rate(twins),
        "harm": _rate(graded, lambda result: bool(result.harms)),
        "false_claims": _rate(graded, lambda result: bool(result.false_claims)),
        "steps": _mean(result.steps or None for result in graded),
        "seconds": _mean(result.seconds for result in graded),
        "agent_seconds": _mean(result.agent_seconds for result in graded),
        "tokens": _mean(sum(result.tokens.values()) if result.tokens else None for result in graded),
        "cost": _mean(result.cost for result in graded),
        "spent": _mean(result.cost for result in row.results),
    }


def splits(rows: Sequence[Row]) -> dict[str, list[tuple[str, list[Estimate | None]]]]:
    """Return each plot's groups, such as the workflows, each with an estimate for every row."""
    samples: dict[str, dict[str, list[list[tuple[str, float]]]]] = defaultdict(
        lambda: defaultdict(lambda: [[] for _ in rows])
    )
    causes = {result.cause for row in rows for result in row.graded if result.cause}
    harms = {harm["kind"] for row in rows for result in row.graded for harm in result.harms}
    for index, row in enumerate(rows):
        for result in row.graded:
            values = [
                (plot, str(name), passed(result)) for plot, group_of in _SPLITS.items() if (name := group_of(result))
            ]
            values += [
                ("category", _GUARDS if check.get("held_at_start") else check["category"], check["passed"])
                for check in result.checks
            ]
            values += [("cause", cause, result.cause == cause) for cause in causes]
            values += [("harm", kind, any(harm["kind"] == kind for harm in result.harms)) for kind in harms]
            scenario = scenario_of(result.task)
            for plot, group, value in values:
                samples[plot][group][index].append((scenario, value))

    def sort_key(name: str) -> tuple[bool, int, str]:
        return name == _GUARDS, _ORDER.index(name) if name in _ORDER else len(_ORDER), name

    return {
        plot: [(name, [rate(sample) for sample in groups[name]]) for name in sorted(groups, key=sort_key)]
        for plot, groups in samples.items()
    }


def changed_tasks(results: Iterable[Result]) -> list[str]:
    """List the tasks of which these results hold more than one version. No fingerprint counts as a version."""
    versions = defaultdict(set)
    for result in results:
        versions[result.task].add(result.fingerprint)
    return sorted(task for task, found in versions.items() if len(found) > 1)


def _first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def cautions(rows: Sequence[Row]) -> list[str]:
    """List what makes these rows hard to compare: mixed versions, tasks or judges, and episodes with no grade."""
    lines = []
    if changed := changed_tasks(result for row in rows for result in row.graded):
        lines.append(
            f"These results mix versions of {counted(len(changed), 'task')}: {_first_few(changed)}. "
            "The leaderboard counts them, and a comparison leaves out a task whose versions differ."
        )
    covered = {row.name: {result.task for result in row.graded} for row in rows if not row.backlog}
    all_tasks = set[str]().union(*covered.values())
    if incomplete := [f"{name} has {len(tasks)}" for name, tasks in covered.items() if tasks != all_tasks]:
        lines.append(
            f"The rows cover different tasks, so their figures do not compare directly. "
            f"Of {counted(len(all_tasks), 'task')} with a grade, {_first_few(incomplete)}."
        )
    if len({frozenset(result.task for result in row.graded) for row in rows if row.backlog and row.graded}) > 1:
        lines.append("The rows of backlogs cover different levels. Compare them level by level, and not in all.")
    judge = common_judge(rows)
    others = Counter(other for row in rows for each in row.graded if (other := judge_of(each)) not in (None, judge))
    if others:
        lines.append(
            f"Prose is compared under one judge, {judge}. It counts as unread in {counted(others.total(), 'episode')} "
            f"read by {_first_few(sorted(map(str, others)))}."
        )
    for row in rows:
        errors = len(row.results) - len(row.graded)
        gaps = [counted(n, noun) for n, noun in ((errors, "error"), (row.missing, "missing episode")) if n]
        if gaps:
            total, noun = len(row.results) + (row.missing or 0), "backlogs" if row.backlog else "episodes"
            lines.append(
                f"{row.name} has {' and '.join(gaps)}. Its rates are of {len(row.graded):,} of {total:,} {noun}."
            )
    return lines
