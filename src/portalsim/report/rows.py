"""Reading run folders as the rows of a leaderboard. Reading takes no lock, so a run may be in progress."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from portalsim.agent_driver.contract import Result
from portalsim.runs.folder import EpisodeKey, RunFolder
from portalsim.runs.lines import DAMAGE_ERRORS
from portalsim.runs.settings import BY_TASK
from portalsim.tasks.patterns import BACKLOG
from portalsim.world.errors import PortalsimError

MOST_MISSING = 5000
"""How many of a row's missing episodes are listed one by one. All are counted."""
_REMEMBERS = "memory_across_days"


@dataclass
class Row:
    """A row of the leaderboard: one agent's episodes in one folder, or those of all of a study's participants.

    A row has only backlogs, or only single tasks.
    """

    name: str
    agent: str
    root: Path
    people: bool = False
    backlog: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    twins: dict[str, list[str]] = field(default_factory=dict)
    """The ids of each scenario's tasks, if the folder lists them."""
    results: list[Result] = field(default_factory=list)
    missing: int | None = None
    """How many episodes were asked for and have no result. None if the folder does not say what was asked for."""
    missing_episodes: list[tuple[EpisodeKey, str | None]] = field(default_factory=list)
    """The first `MOST_MISSING` of the missing episodes, each with its participant if it has one."""

    @cached_property
    def graded(self) -> list[Result]:
        return [result for result in self.results if result.status != "error"]


def scenario_of(task: str) -> str:
    return task.rpartition("/")[0] or task


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, such as `1 task` or `1,200 tasks`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def read(roots: Sequence[Path]) -> tuple[list[Row], list[str]]:
    """Return the rows of these run folders, and a warning for each thing that could not be read."""
    rows: list[Row] = []
    warnings: list[str] = []
    for root in {root.resolve(): root for root in roots}.values():
        rows += _rows_in(root, warnings)
    if not rows:
        raise PortalsimError(
            warnings[0] if len(warnings) > len(roots) else f"there are no episodes in {', '.join(map(str, roots))} yet"
        )
    for backlog in (False, True):
        alike = [row for row in rows if row.backlog == backlog]
        _name_by_setting(alike, "observe", "screenshot")
        _name_by_setting(alike, "look", _usual_look(backlog))
        for label in (lambda root: root.resolve().name, str):
            names = Counter(row.name for row in alike)
            for row in alike:
                if names[row.name] > 1:
                    row.name = f"{row.agent} ({label(row.root)})"
    return rows, list(dict.fromkeys(warnings))


def _usual_look(backlog: bool) -> str:
    """Return the look that a row's name does not mention."""
    return "drawn" if backlog else "fixed"


def _name_by_setting(rows: list[Row], setting: str, default: str) -> None:
    """Add a setting to the names of an agent's rows, if that alone tells them apart."""
    for name in {row.name for row in rows}:
        same_name = [(row, str(row.settings.get(setting, default))) for row in rows if row.name == name]
        if 1 < len(same_name) == len({value for _, value in same_name}):
            for row, value in same_name:
                row.name = f"{name} [{setting} {value}]"


def _rows_in(root: Path, warnings: list[str]) -> list[Row]:
    """Return one folder's rows: those of its single tasks, and then those of its backlogs."""
    if not (root / "run.json").is_file():
        inner = next(iter(sorted(root.glob("*/run.json"))), None)
        why = "it has no run.json" if root.exists() else "it does not exist"
        raise PortalsimError(
            f"{root} is not a run folder: {why}" + (f"; did you mean {inner.parent}?" if inner else "")
        )
    folder = RunFolder(root, warnings.append)
    results = _latest_results(folder, warnings)
    # An episode that failed to open, or is missing, is known for a backlog only by its task.
    scenarios = {scenario_of(result.task) for result in results if result.workflow == BACKLOG}

    def is_backlog(task: str) -> bool:
        return scenario_of(task) in scenarios or bool(re.fullmatch(rf"{BACKLOG}/level-\d", task))

    singles = _rows_of_kind(folder, results, False, lambda task: not is_backlog(task), warnings)
    backlogs = [row for row in _rows_of_kind(folder, results, True, is_backlog, warnings) if row.results or row.missing]
    if not singles and not backlogs:
        warnings.append(f"{root} has no episodes yet.")
    return [row for row in singles if row.results or row.missing or not backlogs] + backlogs


def _own_conditions(result: Result, header: dict[str, Any], backlog: bool) -> dict[str, Any]:
    """Return the conditions that set a result apart from its folder's run, and so name its row."""
    # Episodes saved one by one may differ in their conditions, which a run's never do.
    is_whole = result.conditions.keys().isdisjoint(("after", "forked_at"))
    conditions = {} if header.get("settings") and is_whole else dict(result.conditions)
    run_look = _look_of_run(header, backlog)
    # An episode that failed to open records no conditions.
    look = result.conditions.get("look", run_look if result.status == "error" else "fixed")
    if backlog:
        conditions.pop("look", None)
    if look != run_look:
        conditions["look"] = look
    conditions.pop(_REMEMBERS, None)
    return conditions | ({_REMEMBERS: True} if backlog and result.conditions.get(_REMEMBERS) else {})


def _rows_of_kind(
    folder: RunFolder, results: list[Result], backlog: bool, fits: Callable[[str], bool], warnings: list[str]
) -> list[Row]:
    """Return a folder's rows for the tasks that fit, which are its backlogs or else its single tasks.

    An agent's privileged episodes get a row of their own if it has blind ones too.
    """
    root, header, rows = folder.root, folder.header, dict[str | None, Row]()

    def row_of(agent: str | None) -> Row:
        """Return an agent's row, making it if need be. None stands for a study's participants."""
        name = "people" if agent is None else agent or "unnamed"
        return rows.setdefault(agent, Row(name, name, root, people=agent in (None, "person"), backlog=backlog))

    for result in (each for each in results if fits(each.task)):
        conditions = _own_conditions(result, header, backlog)
        labels = ("[memory across days]" if key == _REMEMBERS else f"[{key} {conditions[key]}]" for key in conditions)
        row = row_of(None if result.participant else " ".join([result.agent, *labels]))
        row.results.append(result)
        row.settings |= conditions
    for row in list(rows.values()):
        blind = [result for result in row.results if not result.privileged]
        if len(blind) < len(row.results) and any(result.status != "error" for result in blind):
            privileged_row = row_of(f"{row.name} [answer shown]")
            privileged_row.people, privileged_row.settings = row.people, dict(row.settings)
            privileged_row.results += [result for result in row.results if result.privileged]
            row.results = blind
    try:
        if settings := header.get("settings"):
            row = row_of(str(settings["agent"]))
            row.settings = {name: value for name, value in settings.items() if name != "agent"}
            other_look = rows.get(f"{row.name} [look drawn]") if settings.get("look") == BY_TASK else None
            if other_look:
                row.settings["look"], other_look.settings = "fixed", row.settings | other_look.settings
            elsewhere = other_look.results if other_look else []
            if backlog:
                row.settings["look"] = _look_of_run(header, backlog)
                if remembering := rows.get(f"{row.name} [memory across days]"):
                    remembering.settings, elsewhere = row.settings | remembering.settings, remembering.results
            if "planned" in header:
                planned = [part | {"tasks": list(filter(fits, map(str, part["tasks"])))} for part in header["planned"]]
                _count_missing_from_plan(row, planned, elsewhere)
        for row in rows.values():
            for scenario, variants in header.get("twins", {}).items():
                row.twins[scenario] = [f"{scenario}/{variant}" for variant in variants]
    except DAMAGE_ERRORS:
        warnings.append(f"{root / 'run.json'} is partly damaged, so missing episodes and twins may be miscounted.")
    try:
        if (root / "study.json").exists():
            participants = json.loads((root / "study.json").read_bytes())["participants"]
            _count_missing_from_study(row_of(None), participants, fits)
    except DAMAGE_ERRORS:
        warnings.append(f"{root / 'study.json'} is damaged, so missing episodes cannot be counted.")
    return list(rows.values())


def _look_of_run(header: dict[str, Any], backlog: bool) -> str:
    """Return the look of the row that has a run's own name. Results in the other look get a row of their own."""
    look = header.get("settings", {}).get("look")
    return str(look) if look in ("fixed", "drawn") else _usual_look(backlog)


def _latest_results(folder: RunFolder, warnings: list[str]) -> list[Result]:
    """List a folder's results. Of several lines for one episode, only the last is kept."""
    stored = folder.results()
    latest = {(each.agent, each.participant, each.task, each.seed, each.trial): each for each in stored}
    if repeats := len(stored) - len(latest):
        path = folder.root / "results.jsonl"
        warnings.append(f"{path} has {counted(repeats, 'repeated episode')}. Only the last line of each is counted.")
    return list(latest.values())


def _count_missing_from_plan(row: Row, planned: list[dict[str, Any]], elsewhere: list[Result]) -> None:
    """Find the planned episodes with no result in the row or `elsewhere`. Seeds stay ranges, since they may be many."""
    asked: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    for part in planned:
        for trial in range(part["trials"]):
            for task in part["tasks"]:
                asked[str(task), trial] += [(int(first), int(last)) for first, last in part["seeds"]]
    spans = {key: list(_disjoint(ranges)) for key, ranges in asked.items()}
    done = {(result.task, result.seed, result.trial) for result in (*row.results, *elsewhere)}
    wanted = ((task, seed, trial) for (task, trial), each in spans.items() for span in each for seed in span)
    row.missing_episodes = [(key, None) for key in islice((key for key in wanted if key not in done), MOST_MISSING)]
    present = sum(any(seed in span for span in spans.get((task, trial), ())) for task, seed, trial in done)
    row.missing = sum(len(span) for each in spans.values() for span in each) - present


def _disjoint(ranges: list[tuple[int, int]]) -> Iterator[range]:
    """Turn pairs of first and last seed into ranges that do not overlap."""
    next_seed = 0
    for first, last in sorted(ranges):
        yield range(max(first, next_seed), last + 1)
        next_seed = max(next_seed, last + 1)


def _count_missing_from_study(row: Row, participants: list[dict[str, Any]], fits: Callable[[str], bool]) -> None:
    done = {(result.participant, result.task, result.seed) for result in row.results}
    missing_episodes: list[tuple[EpisodeKey, str | None]] = [
        ((str(task), int(seed), 0), str(person["name"]))
        for person in participants
        for task, seed in person["assignment"]
        if fits(str(task)) and (person["name"], task, seed) not in done
    ]
    row.missing, row.missing_episodes = len(missing_episodes), missing_episodes[:MOST_MISSING]
