"""Counting prose under one judge. What another judge read counts as unread, and what is unread is never sound."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from portalsim.agent_driver.contract import Result
from portalsim.verifiers.prose.reading import Prose


def label(judge: str, version: str | None) -> str:
    return f"{judge} (questions {version})"


def judge_of(result: Result) -> str | None:
    """Name who read it. None if nobody did, or if it needed no model."""
    return label(result.judge, result.judge_version) if result.judge else None


def prose_under(result: Result, judge: str | None) -> Prose:
    return result.prose if judge_of(result) in (None, judge) else "unread"


def passed_soundly(result: Result, judge: str | None) -> bool:
    return result.status == "passed" and prose_under(result, judge) in ("sound", "none")


class ProseCounts:
    """Sums over graded results, from which the figures under any judge follow."""

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self._tasks = defaultdict[str | None, Counter[tuple[str | None, Prose, bool]]](Counter)
        """Under None, all tasks together."""
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        for task in (result.task, None) if result.status != "error" else ():
            self._tasks[task][judge_of(result), result.prose, result.status == "passed"] += 1

    def commonest_judge(self) -> str | None:
        judges = Counter[str]()
        for (judge, _, _), count in self._tasks[None].items():
            judges.update({judge: count} if judge else {})
        return max(sorted(judges), key=judges.__getitem__, default=None)

    def under(self, judge: str | None, task: str | None = None) -> Counter[str]:
        """Count each kind of prose, the `passes` of each kind, and those that the judge `read`."""
        counts = Counter[str]()
        for (by, own, passed), count in self._tasks[task].items():
            prose = own if by in (None, judge) else "unread"
            counts.update({prose: count, f"{prose} passes": count * passed, "read": count * bool(by and by == judge)})
        return counts

    def summary(self, judge: str | None, task: str | None, total: int) -> str:
        """Say how many of `total` passed with sound prose or none, and how many are unread."""
        counts = self.under(judge, task)
        sound, unread = f"{counts['sound passes'] + counts['none passes']}/{total}", f"{counts['unread']} unread"
        return sound if not counts["unread"] else f"{sound}, {unread}" if counts["read"] else unread
