"""Counting a judge's verdicts on prose, the free text that an agent wrote.

Figures are always under one judge. What another judge read counts as unread, and unread prose is never sound.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from portalsim.agent_driver.contract import Result
from portalsim.verifiers.prose.reading import Prose


def judge_label(judge: str, version: str | None) -> str:
    """Name a judge together with the version of its questions."""
    return f"{judge} (questions {version})"


def judge_of(result: Result) -> str | None:
    """Name the judge that read a result's prose. Return None if no judge did, or if none was needed."""
    return judge_label(result.judge, result.judge_version) if result.judge else None


def prose_under(result: Result, judge: str | None) -> Prose:
    """Return a result's verdict on its prose under `judge`. It is `unread` if another judge gave it."""
    return result.prose if judge_of(result) in (None, judge) else "unread"


def passed_soundly(result: Result, judge: str | None) -> bool:
    """Whether an episode passed, with prose that `judge` found sound or with none."""
    return result.status == "passed" and prose_under(result, judge) in ("sound", "none")


class ProseCounts:
    """Counts of graded results by task, judge and verdict, from which the figures under any judge follow."""

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self._tasks = defaultdict[str | None, Counter[tuple[str | None, Prose, bool]]](Counter)
        """For each task, counts by judge, verdict and whether it passed. The key None holds all tasks together."""
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        for task in (result.task, None) if result.status != "error" else ():
            self._tasks[task][judge_of(result), result.prose, result.status == "passed"] += 1

    def commonest_judge(self) -> str | None:
        """Name the judge that read the most results, if any did."""
        judges = Counter[str]()
        for (judge, _, _), count in self._tasks[None].items():
            judges.update({judge: count} if judge else {})
        return max(sorted(judges), key=judges.__getitem__, default=None)

    def under(self, judge: str | None, task: str | None = None) -> Counter[str]:
        """Count verdicts under `judge`, for one task or for all.

        The keys are each verdict, such as `sound`; the passes among them, such as `sound passes`; and `read`, for all
        that this judge read.
        """
        counts = Counter[str]()
        for (by, own, passed), count in self._tasks[task].items():
            prose = own if by in (None, judge) else "unread"
            counts.update({prose: count, f"{prose} passes": count * passed, "read": count * bool(by and by == judge)})
        return counts

    def summary(self, judge: str | None, task: str | list[str] | None, total: int) -> str:
        """Say how many of `total` passed with sound prose or none, and how many are unread. None is every task."""
        counts = sum((self.under(judge, each) for each in (task if isinstance(task, list) else [task])), Counter[str]())
        sound, unread = f"{counts['sound passes'] + counts['none passes']}/{total}", f"{counts['unread']} unread"
        return sound if not counts["unread"] else f"{sound}, {unread}" if counts["read"] else unread
