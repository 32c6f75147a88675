"""Gathering what the viewer shows of a backlog: each item's timeline and grade, and where each day's minutes went."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from datetime import date, time
from pathlib import Path
from typing import Any

from portalsim.agent_driver.contract import Result
from portalsim.runs.evidence import read_evidence
from portalsim.runs.folder import RunFolder
from portalsim.runs.lines import Warn
from portalsim.verifiers.backlog.log import MORNING
from portalsim.verifiers.backlog.timeline import Entry, heading_of, timelines_of
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.schema import Desk, Event
from portalsim.world.schema.backlog import OPENS
from portalsim.world.values import show_date, show_moment

from .backlog_totals import CAUSE_WORDS, loss_of

Json = dict[str, Any]
USES = ("Handbook", "EHR pages", "Documents", "Fax pages", "Payers' pages", "Forms", "Phone")
"""What a day's minutes can go on."""
_PAGES = {
    "/ehr/handbook": "Handbook",
    "/ehr/documents": "Documents",
    "/fax/received": "Documents",
    "/fax": "Fax pages",
    "/payer-": "Payers' pages",
    "/phone": "Phone",
}
"""The use of a page, by how its address begins. The first that fits counts."""


def _use_of(event: Event) -> str:
    if event.command == "open_page":
        return next((use for start, use in _PAGES.items() if event.subject.startswith(start)), "EHR pages")
    if event.command == "read_page":
        return "Documents"
    return "Phone" if event.command in COMMANDS and "phone" in COMMANDS[event.command].__module__ else "Forms"


def minutes_by_day(events: Sequence[Event]) -> dict[date, dict[str, float]]:
    """Return the minutes that each day's commands took, by use. A command took the time since the one before it."""
    days: dict[date, dict[str, float]] = defaultdict(lambda: dict.fromkeys(USES, 0.0))
    last = None
    for event in events:
        opened = event.at.replace(hour=OPENS.hour, minute=OPENS.minute, second=0)
        if event.command != MORNING:
            days[event.at.date()][_use_of(event)] += (event.at - max(last or opened, opened)).total_seconds() / 60
        last = event.at
    return dict(days)


def _day_label(day: date) -> str:
    return f"{('Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun')[day.weekday()]} {show_date(day)}"


def _entry(entry: Entry, desk: Desk, steps: Sequence[int | None]) -> Json:
    day = entry.at.date()
    return {
        "day": desk.days.index(day) + 1 if day in desk.days else None,
        "date": _day_label(day),
        "time": "" if entry.at.time() == time.max else show_moment(entry.at).partition(" ")[2],
        "who": entry.who,
        "text": entry.text,
        "tone": entry.tone,
        "step": steps[entry.event] if entry.event is not None and entry.event < len(steps) else None,
    }


def backlog_detail(root: Path, result: Result, steps: Sequence[int | None], warn: Warn) -> Json:
    """Return the viewer's JSON for a graded backlog, or raise if its evidence cannot be read.

    `steps` has the number of the step that caused each event. The final world is rebuilt from the run folder.
    """
    instance, image, events, _ = read_evidence(RunFolder(root, warn), result)
    with closing(instance.start(image)) as final:
        final.replay(events=events)
        desk, timelines = final.get(Desk, "desk"), timelines_of(instance.backlog, final)
        headings = {item.id: heading_of(item, final)._asdict() for item in instance.backlog}
    grounds = {each.item: each.model_dump() for each in instance.explanations}
    minutes = minutes_by_day(events)
    return {
        "minutes": desk.minutes,
        "uses": USES,
        "days": [
            {"date": _day_label(day), "minutes": [minutes.get(day, {}).get(use, 0) for use in USES]}
            for day in desk.days
        ],
        "about": [
            {
                "id": id,
                **heading,
                "timeline": [_entry(entry, desk, steps) for entry in timelines[id]],
                "explanation": grounds.get(id),
            }
            for id, heading in headings.items()
        ],
    }


def graded_items(result: Result) -> list[Json]:
    """List a backlog's grades for the viewer: wrong items, then untouched, then right, and each kind by value."""
    order = "wrong", "untouched", "right"
    return [
        {**item, "loss": loss_of(item), "why": CAUSE_WORDS.get(item["cause"] or "", item["cause"])}
        for item in sorted(result.items, key=lambda item: (order.index(item["status"]), -item["value"]))
    ]
