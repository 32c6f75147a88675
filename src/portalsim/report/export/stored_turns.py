"""Reading a stored episode as turns, each with the observation that came before it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image

from portalsim.agent_driver.contract import ActionResult, Observation, Result, Turn
from portalsim.agent_driver.replay import Line, read_lines
from portalsim.runs.folder import RunFolder
from portalsim.runs.settings import BY_TASK
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Desk


class Skipped(PortalsimError):
    """An episode cannot be exported. The message is the same for all that share the cause."""


class Picture(bytes):
    """A stored screenshot, which knows its file."""

    path: Path
    step: int | None
    """The step whose whole screen it shows, or None if it is a magnified region."""


@dataclass(frozen=True)
class StoredTurn:
    """The steps that came from one reply, and what the agent was shown before it."""

    seen: Observation
    steps: list[Line]

    @property
    def turn(self) -> Turn:
        first = self.steps[0]
        return Turn([step["action"] for step in self.steps], str(first.get("text", "")), slip=bool(first.get("slip")))

    @property
    def is_example(self) -> bool:
        """Whether a model should learn the turn: it is no slip, and nothing in it was refused."""
        got_4xx = self.seen.observe == "fhir" and any(str(step["output"]).startswith("4") for step in self.steps)
        return not (self.turn.slip or got_4xx or any(step["error"] for step in self.steps))


def _zoomed(step: Line) -> bool:
    return not step["error"] and step["action"]["type"] == "zoom"


def _picture(folder: Path, step: int, zoomed: bool) -> Picture:
    path = folder / f"{step:04}.png"
    picture = Picture(path.read_bytes())
    picture.path, picture.step = path, None if zoomed else step
    return picture


def _with_screen(folder: Path, seen: Observation, zoomed: bool) -> Observation:
    """Add the stored screenshot or tree of its step to an observation."""
    tree = (folder / f"{seen.step:04}.txt").read_text("utf-8") if seen.observe in ("tree", "both") else None
    screenshot = b"" if seen.observe in ("tree", "fhir") else _picture(folder, seen.step, zoomed)
    return replace(seen, screenshot=screenshot, tree=tree)


def _batches(folder: Path) -> list[list[Line]]:
    batches: list[list[Line]] = []
    for step in read_lines(folder):
        if not (batches and step.get("batched")):
            batches.append([])
        batches[-1].append(step)
    return batches


def stored_turns(folder: Path, first: Observation) -> Iterator[StoredTurn]:
    """Yield the turns of the episode in a folder, given its first observation without a screen."""
    seen, zoomed = first, False
    for steps in _batches(folder):
        if steps[0].get("day") != seen.day:
            seen = replace(seen, day=steps[0].get("day"), day_start=seen.step)
        yield StoredTurn(_with_screen(folder, seen, zoomed), steps)
        results = tuple(
            ActionResult(
                True, step["error"], step["output"], _picture(folder, step["step"], True) if _zoomed(step) else None
            )
            for step in steps
        )
        seen, zoomed = (
            replace(seen, step=steps[-1]["step"], error=steps[-1]["error"], results=results),
            _zoomed(steps[-1]),
        )


def folder_of(run: RunFolder, result: Result) -> Path:
    """Return an episode's folder, or raise `Skipped` if it is outside the run folder, or has no evidence or steps."""
    root = run.root.resolve()
    folder = (root / (result.path or "")).resolve()
    if root not in folder.parents or not (folder / "evidence.json").is_file():
        raise Skipped("its evidence is missing")
    if not (folder / "steps.jsonl").stat().st_size:
        raise Skipped("no steps were recorded")
    return folder


def first_observation(folder: Path, result: Result, settings: dict[str, Any]) -> Observation:
    """Rebuild an episode's first observation, without its screen. `settings` are its run's."""
    instance = json.loads((folder / "evidence.json").read_bytes())["instance"]
    observe = settings.get("observe", "screenshot")
    if observe in (BY_TASK, "fhir") or result.conditions.get("observe") == "fhir":
        observe = result.conditions.get("observe", "screenshot")
    guide = (folder / "guide.txt").read_text("utf-8") if (folder / "guide.txt").exists() else ""
    budget = settings.get("max_steps") or instance["max_steps"]
    seen = Observation(instance["goal"], b"", 0, budget, False, guide=guide, observe=observe, workflow=result.workflow)
    if observe == "fhir":
        return seen
    if not (screen := settings.get("screen")):
        with Image.open(folder / "0000.png") as first:
            screen = first.size
    days = next((len(each["after"]["days"]) for each in instance["changes"] if each["table"] == Desk.table), None)
    return replace(seen, screen=(screen[0], screen[1]), days=days)
