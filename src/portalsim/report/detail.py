"""Gathering all that the report's viewer shows of one episode: its steps, its events and the files that it sent."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import Any
from urllib.parse import quote

from portalsim.agent_driver.contract import Result
from portalsim.runs.lines import DAMAGE_ERRORS
from portalsim.tasks.derived.explanations import Explanation
from portalsim.tasks.patterns import BACKLOG
from portalsim.verifiers.backlog.log import MORNING
from portalsim.verifiers.subjects.registry import SUBJECTS

from .backlog_detail import backlog_detail, graded_items

Json = dict[str, Any]
_SUBMISSION_NOUNS = {subject.row.table: subject.noun for subject in SUBJECTS.values() if subject.outbound}
_POINTER_ACTIONS = ("click", "move", "mouse_down", "mouse_up", "scroll")
_READING = ("open_page", "read_page")
"""The commands by which a backlog charges for reading. The viewer shows their minutes, and does not list them."""


def relative_link(target: Path, start: Path) -> str:
    """Return a URL for `target`, relative to `start` if it can be, so that a report moves with its folders."""
    try:
        return "./" + quote(os.fsencode(Path(os.path.relpath(target, start)).as_posix()))
    except ValueError:  # They are on different drives.
        return target.as_uri()


def episode_detail(root: Path, result: Result, page_folder: Path) -> Json:
    """Return the viewer's JSON for an episode. A file that cannot be read becomes a line of its `notes`.

    `root` is the run folder and `page_folder` is the report's. Both must be resolved paths.
    """
    data: Json = {"result": vars(result) | {"seed": str(result.seed)}, "notes": [], "goal": "", "base": ""}
    data |= {"steps": [], "events": [], "files": [], "last": None, "explanations": []}
    data |= {"items": graded_items(result), "backlog": None}
    folder = (root / (result.path or "").replace("\0", "")).resolve()
    if root not in folder.parents or not os.path.isdir(folder):  # noqa: PTH112  Path.is_dir raises on a long name.
        if result.status != "error":
            data["notes"].append("This episode's files are not in the run folder.")
        return data
    names, lines = {entry.name for entry in os.scandir(folder)}, []
    data["base"] = relative_link(folder, page_folder) + "/"
    try:
        for line in (folder / "steps.jsonl").read_bytes().splitlines() if "steps.jsonl" in names else ():
            lines.append(dict(json.loads(line, parse_constant=str)))
    except DAMAGE_ERRORS:
        data["notes"].append(f"steps.jsonl is damaged at line {len(lines) + 1}.")
    else:
        if len(lines) < result.steps:
            data["notes"].append(f"steps.jsonl holds {len(lines)} of the episode's {result.steps} steps.")
    data["steps"], data["last"] = _steps(lines, names)
    try:
        evidence = json.loads((folder / "evidence.json").read_bytes(), parse_constant=str)
        events = evidence["events"]
        data["goal"] = str(evidence["instance"]["goal"])
        steps = steps_of(events, lines)
        data["events"] = [
            _event(*each) for each in zip(events, steps, strict=True) if each[0]["command"] not in _READING
        ]
        data["files"] = list(_sent_files(folder, evidence))
        explanations = evidence["instance"].get("explanations", []) if result.checks else []
        data["explanations"] = [Explanation.model_validate(each).model_dump() for each in explanations]
    except DAMAGE_ERRORS:
        if "evidence.json" in names or result.status != "error":
            state = "damaged" if "evidence.json" in names else "missing"
            data["notes"].append(f"evidence.json is {state}, so commands and documents cannot be shown.")
        return data
    if result.workflow == BACKLOG and result.status != "error":
        try:
            data["backlog"] = backlog_detail(root, result, steps, data["notes"].append)
        except DAMAGE_ERRORS:
            data["notes"].append("The evidence or its background is damaged, so there are no timelines.")
    return data


def steps_of(events: list[Json], lines: list[Json]) -> list[int | None]:
    """Return the number of the step that caused each event, or None for an event after the last stored step.

    Each line of `steps.jsonl` holds `events`, the count of events once that step was over.
    """
    counts = [line["events"] for line in lines]
    numbers = (bisect_right(counts, index) + 1 for index in range(len(events)))
    return [number if number <= len(lines) else None for number in numbers]


def _coordinates(values: Any) -> list[float]:
    """Return a point's or a region's numbers, or nothing if any of them is not a finite number."""
    try:
        numbers = [float(value) for value in ((values["x"], values["y"]) if isinstance(values, dict) else values)]
    except (TypeError, ValueError, KeyError, OverflowError):
        return []
    return numbers if all(map(isfinite, numbers)) else []


def _steps(lines: list[Json], names: set[str]) -> tuple[list[Json], Json | None]:
    """Return the viewer's JSON for each step, and for the last screen. `names` are the episode's files.

    A zoom's picture does not count as a screen, since coordinates never refer to it.
    """

    def screen(number: int) -> Json:
        return {key: name for key in ("png", "txt") if (name := f"{number:04}.{key}") in names}

    steps, current_screen, pointer = [], screen(0), list[float]()
    for number, line in enumerate(lines, 1):
        raw = line.get("action")
        action = raw if isinstance(raw, dict) and isinstance(raw.get("type"), str) else {"type": ""}
        kind, points, region = action["type"], [], []
        if line.get("point"):
            points = [_coordinates(line["point"])]
        elif kind in _POINTER_ACTIONS:
            points = [
                _coordinates(action) if {"x", "element"} & {k for k, v in action.items() if v is not None} else pointer
            ]
        elif kind == "drag" and isinstance(action.get("path"), list):
            points = [_coordinates(point) for point in action["path"]]
        elif kind == "zoom":
            region = _coordinates(action.get("region"))
        points = [point for point in points if len(point) == 2]
        pointer = points[-1] if points and not line.get("error") else pointer
        rest = ", ".join(f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in action.items() if k != "type")
        step: Json = {"type": kind or "not an action", "fields": rest if kind else json.dumps(raw, ensure_ascii=False)}
        step |= {"points": points, "region": region if len(region) == 4 else None, "batched": line.get("batched")}
        step |= {key: _text(line[key]) for key in ("text", "error", "output") if line.get(key)}
        step["day"] = line["day"] if isinstance(line.get("day"), int) else None
        if kind == "fhir":
            step |= _fhir_call(action, step.get("output", ""))
        step |= {"tokens": _flat_fields(line.get("tokens") or {}), "before": current_screen, "after": screen(number)}
        if kind != "zoom" or line.get("error"):
            current_screen = step["after"]
        steps.append({key: value for key, value in step.items() if value})
    return steps, current_screen or None


def _fhir_call(action: Json, output: str) -> Json:
    """Lay out a FHIR call and its reply for reading."""
    status, _, reply = output.partition("\n")
    with suppress(ValueError, RecursionError):  # A part of a long reply is not JSON.
        reply = _pretty_json(json.loads(reply))
    body = None if action.get("body") is None else _pretty_json(action["body"])
    fields = f"{_text(action.get('method') or 'GET')} {_text(action.get('path', ''))}"
    return {"fields": fields, "body": body, "output": status, "reply": reply, "refused": status.startswith("4")}


def _pretty_json(value: object, indent: str = "") -> str:
    """Format JSON for reading: what is short stays on one line, and a note keeps its own line breaks."""
    flat, inner = json.dumps(value, ensure_ascii=False), f"{indent}  "
    if isinstance(value, str):
        return '"' + value.replace("\n", f"\n{inner}") + '"'
    if len(indent) + len(flat) <= 90 or not isinstance(value, dict | list) or len(indent) > 40:
        return flat
    if isinstance(value, list):
        return "[" + ", ".join(_pretty_json(each, indent) for each in value) + "]"
    lines = (f'{inner}"{key}": {_pretty_json(each, inner)}' for key, each in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _flat_fields(row: object, prefix: str = "") -> dict[str, str]:
    """Return a row's fields that are not empty, as text. A nested field is named `outer.inner`."""
    found: dict[str, str] = {}
    for name, value in row.items() if isinstance(row, dict) else ():
        if isinstance(value, dict):
            found |= _flat_fields(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            found[prefix + name] = _text(value)
    return found


def _event(event: Json, step: int | None) -> Json:
    """Return the viewer's JSON for an event: its command, and each field that it changed.

    A backlog's morning brings thousands of rows, none of which is the user's doing, so they are left out.
    """
    changes = []
    for change in event["changes"] if event["command"] != MORNING else ():
        if change["table"] in ("due", "pages"):  # Scheduled jobs, and the page layout of a document that is listed.
            continue
        before, after = _flat_fields(change["before"]), _flat_fields(change["after"])
        differing = [name for name in before | after if name != "id" and before.get(name) != after.get(name)]
        changes.append(
            {
                "table": str(change["table"]),
                "id": str(change["id"]),
                "how": "added" if change["before"] is None else "removed" if change["after"] is None else "changed",
                "fields": [(name, before.get(name, ""), after.get(name, "")) for name in differing],
            }
        )
    return {
        "step": step,
        "command": str(event["command"]),
        "summary": str(event["summary"] or event["subject"]),
        "problems": [f"{key}: {why}" if key else str(why) for key, why in event["problems"].items()],
        "changes": changes,
    }


def _sent_files(folder: Path, evidence: Json) -> Iterator[Json]:
    """Yield each file that was sent, with the submissions that it went with."""
    changes = [change for event in evidence["events"] for change in event["changes"] if change["after"]]
    rows = {c["id"]: c["after"] for c in [*evidence["instance"]["changes"], *changes] if c["table"] == "files"}
    stored = {
        path.stem: path.name for path in folder.glob("files/*") if re.search(r"\.(pdf|png|jpe?g|tiff?)$", path.name)
    }
    sent: dict[str, dict[str, None]] = {}
    for change in changes:
        if noun := _SUBMISSION_NOUNS.get(change["table"]):
            to = f" to {change['after']['name']}" if change["after"].get("name") else ""
            for id in change["after"].get("files", ()):
                sent.setdefault(id, {})[f"{noun} {change['id']}{to}"] = None
    for id, submissions in sent.items():
        row = rows.get(id) or {}
        yield {
            "name": str(row.get("name", id)),
            "pages": len(row.get("pages", ())),
            "with": list(submissions),
            "file": f"files/{quote(stored[id])}" if id in stored else None,
        }
