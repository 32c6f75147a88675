"""Writing the report: one HTML file, and beside it a script for each episode, which is loaded when that is opened."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from itertools import combinations
from pathlib import Path
from string import Template
from typing import Any

from portalsim.runs.folder import write_atomically

from .backlog_figures import FEWEST_SEEDS, backlog_figures, levels_of, ranked_backlogs
from .backlog_totals import CAUSE_WORDS
from .detail import episode_detail, relative_link
from .pairs import compare
from .prose import prose_under
from .rows import Row
from .spreadsheet import items_spreadsheet, spreadsheet
from .summary import common_judge, figures, known_twins, passed, splits

_SCRIPTS = (
    *("common.js", "board.js", "plots.js", "compare.js", "backlog.js"),
    *("episodes.js", "timeline.js", "viewer.js", "main.js"),
)
_COLUMNS = (
    *("id", "row", "task", "seed", "trial", "participant", "status", "score", "cause", "harms", "claims"),
    *("steps", "seconds", "cost", "workflow", "difficulty", "prose", "net"),
)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _json(value: object) -> str:
    """Write compact JSON with `<` escaped, so that no text can end the script element that holds it."""
    return json.dumps(value, default=vars, separators=(",", ":")).replace("<", "\\u003c")


def _id(*key: object) -> str:
    """Return an episode's id in the report. It is the same when the report is made again, so that links last."""
    return sha256(ascii(key).encode()).hexdigest()[:16]


def ranked(rows: Sequence[Row]) -> list[Row]:
    """Sort rows by task success, then by score. Rows with no grade come after the others, and privileged rows last."""

    def sort_key(row: Row) -> tuple[bool, bool, float, float]:
        count = len(row.graded) or 1
        totals = sum(map(passed, row.graded)), sum(result.score for result in row.graded)
        return any(result.privileged for result in row.results), not row.graded, -totals[0] / count, -totals[1] / count

    return sorted(rows, key=sort_key)


def write(given: Sequence[Row], warnings: Sequence[str], out: Path) -> None:
    """Write the page to `out`, and the episodes' scripts and the spreadsheet to a folder beside it."""
    singles = ranked([row for row in given if not row.backlog])
    backlogs = ranked_backlogs([row for row in given if row.backlog])
    out, rows = out.resolve(), singles + backlogs
    episodes_folder = out.with_name(f"{out.stem}-episodes")
    episodes_folder.mkdir(parents=True, exist_ok=True)
    stale = {entry.name for entry in os.scandir(episodes_folder) if re.fullmatch(r"[0-9a-f]{16}\.js", entry.name)}
    episodes: list[list[Any]] = []
    judge = common_judge(rows)
    for index, row in enumerate(rows):
        root = row.root.resolve()
        folder_link = relative_link(root, out.parent)
        for result in sorted(row.results, key=lambda result: (result.task, result.seed, result.trial)):
            id = _id(folder_link, result.agent, result.participant, result.task, result.seed, result.trial)
            # The detail goes as a string, since an object literal would treat a key named __proto__ specially.
            script = f"portalsimEpisode({_json(id)},{_json(_json(episode_detail(root, result, out.parent)))})\n"
            write_atomically(episodes_folder / f"{id}.js", script.encode())
            stale.discard(f"{id}.js")
            identity = [id, index, result.task, str(result.seed), result.trial, result.participant]
            grade = [
                result.status,
                result.score,
                result.cause,
                sorted({harm["kind"] for harm in result.harms}),
                len(result.false_claims),
            ]
            prose = None if result.status == "error" else prose_under(result, judge)
            episodes.append(
                [
                    *identity,
                    *grade,
                    result.steps,
                    result.seconds,
                    result.cost,
                    result.workflow,
                    result.difficulty,
                    prose,
                    result.net,
                ]
            )
        for (task, seed, trial), participant in row.missing_episodes:
            episodes.append([None, index, task, str(seed), trial, participant, "missing", None, None, [], 0])
    write_atomically(episodes_folder / "episodes.csv", spreadsheet(given))
    if backlogs:
        write_atomically(episodes_folder / "items.csv", items_spreadsheet(given))
    else:
        stale.add("items.csv")
    known = known_twins(rows)
    data = {
        "version": version("portalsim"),
        "episodes_folder": relative_link(episodes_folder, out.parent) + "/",
        "warnings": warnings,
        "given": [next(n for n, each in enumerate(rows) if each is row) for row in given if not row.backlog],
        "judge": judge,
        "rows": [
            figures(row, known, judge) | {"backlog": backlog_figures(row, backlogs) if row.backlog else None}
            for row in rows
        ],
        "backlog": {"levels": levels_of(backlogs), "fewest_seeds": FEWEST_SEEDS, "causes": list(CAUSE_WORDS.values())},
        "splits": splits(singles),
        "pairs": {f"{a}-{b}": compare(rows[a], rows[b]) for a, b in combinations(range(len(singles)), 2)},
        "columns": _COLUMNS,
        "episodes": episodes,
    }
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    parts = {"style": _asset("report.css"), "data": _json(data), "script": script, "digest": digest}
    write_atomically(out, Template(_asset("report.html")).substitute(parts).encode())
    for name in stale:
        (episodes_folder / name).unlink(missing_ok=True)
