"""Writing the report's spreadsheets: a line of CSV for each episode, and one for each item of a backlog."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from portalsim.runs.settings import BY_TASK

from .backlog_totals import BETWEEN_DAYS, loss_of, totals_of
from .prose import judge_of, passed_soundly
from .rows import Row, scenario_of

_COLUMNS = (
    *("run", "agent", "participant", "privileged", "task", "scenario", "seed", "trial", "workflow", "difficulty"),
    *("status", "score", "cause", "ended", "checks", "checks_passed", "failed_checks", "harms", "false_claims"),
    *("steps", "seconds", "agent_seconds", "tokens", "cost", "patient_sex", "patient_age", "patient_language"),
    *("prompt", "observe", "max_steps", "memory", "fingerprint", "message", "error", "path"),
    *("prose", "passed_with_sound_prose", "findings", "judge", "judge_version", "judge_cost", "judge_error"),
    "look",
)
_ITEM_COLUMNS = (
    *("run", "agent", "participant", "task", "seed", "trial", "item", "kind", "status", "cause", "lost_between_days"),
    *("value", "secured", "harms", "skipped_safeguards", "expected", "faults"),
)
_LONGEST_CELL = 32_000
"""The most characters kept in a cell. A spreadsheet's own limit is 32,767."""


def _cell(value: object) -> object:
    """Make a value safe for a spreadsheet, by putting an apostrophe before text that begins like a formula.

    Some spreadsheets also begin a cell at a semicolon, a tab or a line break, so text after those is treated alike.
    """
    if value is None or isinstance(value, int | float):
        return value
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "\ufffd", str(value))
    return re.sub(r"(^|[;\t\r\n])(?=[^\S\t\r\n]*\"*[=+\-@\uff1d\uff0b\uff0d\uff20])", r"\1'", text[:_LONGEST_CELL])[
        :_LONGEST_CELL
    ]


def _lines(row: Row) -> Iterator[dict[str, Any]]:
    common = {"run": row.name} | {key: row.settings.get(key) for key in ("prompt", "observe", "max_steps", "memory")}
    for result in row.results:
        line = {key: value for key, value in vars(result).items() if key in _COLUMNS} | common
        if line["observe"] == BY_TASK:
            line["observe"] = result.conditions.get("observe", "screenshot")
        line["look"] = result.conditions.get("look", row.settings.get("look", "fixed"))
        prose_unknown = result.status == "passed" and result.prose == "unread"
        line |= {
            "scenario": scenario_of(result.task),
            "checks": len(result.checks),
            "checks_passed": sum(check["passed"] for check in result.checks),
            "failed_checks": " | ".join(check["name"] for check in result.checks if not check["passed"]),
            "harms": " | ".join(harm["kind"] for harm in result.harms),
            "false_claims": len(result.false_claims),
            "findings": " | ".join(each["question"] for each in result.findings),
            "passed_with_sound_prose": None if prose_unknown else int(passed_soundly(result, judge_of(result))),
            "tokens": sum(result.tokens.values()) if result.tokens else None,
        }
        if result.status == "error":  # It has no grade, and a mean must not take it for 0.
            line |= dict.fromkeys(("score", "checks", "checks_passed", "false_claims", "passed_with_sound_prose"))
        if row.backlog:
            line["memory_across_days"] = int(bool(result.conditions.get("memory_across_days")))
            line |= {} if result.status == "error" else {"net": result.net, **totals_of(result)}
        line |= {f"patient_{key}": result.patient.get(key) for key in ("sex", "age", "language")}
        line |= {f"tokens_{key}": value for key, value in result.tokens.items()}
        yield line | {f"waste_{key}": value for key, value in result.waste.items()}
    for (task, seed, trial), participant in row.missing_episodes:
        identity = {
            "task": task,
            "scenario": scenario_of(task),
            "seed": seed,
            "trial": trial,
            "participant": participant,
        }
        yield common | identity | {"agent": "person" if participant else row.agent, "status": "missing"}


def spreadsheet(rows: Sequence[Row]) -> bytes:
    """Return the CSV file of the episodes."""
    lines = [line for row in rows for line in _lines(row)]
    return _csv([*_COLUMNS, *sorted({key for line in lines for key in line} - set(_COLUMNS))], lines)


def items_spreadsheet(rows: Sequence[Row]) -> bytes:
    """Return the CSV file of the graded backlogs' items."""
    lines = [
        {
            **{key: getattr(result, key) for key in ("agent", "participant", "task", "seed", "trial")},
            **item,
            "run": row.name,
            "item": item["id"],
            "lost_between_days": int(loss_of(item) == BETWEEN_DAYS),
            "harms": " | ".join(harm["kind"] for harm in item["harms"]),
            "faults": " | ".join(item["faults"]),
        }
        for row in rows
        for result in row.graded
        for item in result.items
    ]
    return _csv(_ITEM_COLUMNS, lines)


def _csv(columns: Sequence[str], lines: list[dict[str, Any]]) -> bytes:
    """Write a CSV file, in UTF-8 with the byte order mark by which Excel recognizes that."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(line.get(column)) for column in columns] for line in lines)
    return text.getvalue().encode("utf-8-sig", "replace")
