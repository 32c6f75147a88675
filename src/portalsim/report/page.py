"""The report: one HTML file, and beside it a script for each episode, which the page loads when that is opened."""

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

from portalsim.runs.folder import write_whole

from .detail import detail, link
from .pairs import compare
from .prose import prose_under
from .rows import Row
from .spreadsheet import spreadsheet
from .summary import figures, judge_for, passed, splits, variants

_SCRIPTS = ("kit.js", "board.js", "plots.js", "compare.js", "episodes.js", "viewer.js", "main.js")
_COLUMNS = (
    *("id", "row", "task", "seed", "trial", "participant", "status", "score", "cause", "harms", "claims"),
    *("steps", "seconds", "cost", "workflow", "difficulty", "prose"),
)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _json(value: object) -> str:
    """With no `<`, so that no text can end the script element that holds it."""
    return json.dumps(value, default=vars, separators=(",", ":")).replace("<", "\\u003c")


def _id(*key: object) -> str:
    """It is the same when the report is made again, so that a link to an episode lasts."""
    return sha256(ascii(key).encode()).hexdigest()[:16]


def ranked(rows: Sequence[Row]) -> list[Row]:
    """By task success. Rows with no grade come after those, and privileged ones last."""

    def place(row: Row) -> tuple[bool, bool, float, float]:
        count = len(row.graded) or 1
        totals = sum(map(passed, row.graded)), sum(result.score for result in row.graded)
        return any(r.privileged for r in row.results), not row.graded, -totals[0] / count, -totals[1] / count

    return sorted(rows, key=place)


def write(given: Sequence[Row], warnings: Sequence[str], out: Path) -> None:
    """The page offers the spreadsheet, which goes among the episodes' files."""
    out, rows = out.resolve(), ranked(given)
    side = out.with_name(f"{out.stem}-episodes")
    side.mkdir(parents=True, exist_ok=True)
    stale = {entry.name for entry in os.scandir(side) if re.fullmatch(r"[0-9a-f]{16}\.js", entry.name)}
    episodes: list[list[Any]] = []
    judge = judge_for(rows)
    for index, row in enumerate(rows):
        root = row.root.resolve()
        place = link(root, out.parent)
        for r in sorted(row.results, key=lambda r: (r.task, r.seed, r.trial)):
            id = _id(place, r.agent, r.participant, r.task, r.seed, r.trial)
            # As a string, since an object literal would read a key named __proto__ as code.
            script = f"portalsimEpisode({_json(id)},{_json(_json(detail(root, r, out.parent)))})\n"
            write_whole(side / f"{id}.js", script.encode())
            stale.discard(f"{id}.js")
            which = [id, index, r.task, str(r.seed), r.trial, r.participant]
            grade = [r.status, r.score, r.cause, sorted({harm["kind"] for harm in r.harms}), len(r.false_claims)]
            prose = None if r.status == "error" else prose_under(r, judge)
            episodes.append([*which, *grade, r.steps, r.seconds, r.cost, r.workflow, r.difficulty, prose])
        for (task, seed, trial), participant in row.absent:
            episodes.append([None, index, task, str(seed), trial, participant, "missing", None, None, [], 0])
    write_whole(side / "episodes.csv", spreadsheet(given))
    known = variants(rows)
    data = {
        "version": version("portalsim"),
        "side": link(side, out.parent) + "/",
        "warnings": warnings,
        "given": [next(n for n, each in enumerate(rows) if each is row) for row in given],
        "judge": judge,
        "rows": [figures(row, known, judge) for row in rows],
        "splits": splits(rows),
        "pairs": {f"{a}-{b}": compare(rows[a], rows[b]) for a, b in combinations(range(len(rows)), 2)},
        "columns": _COLUMNS,
        "episodes": episodes,
    }
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    parts = {"style": _asset("report.css"), "data": _json(data), "script": script, "digest": digest}
    write_whole(out, Template(_asset("report.html")).substitute(parts).encode())
    for name in stale:
        (side / name).unlink(missing_ok=True)
