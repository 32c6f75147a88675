"""Exporting stored episodes as chat samples, by playing each back through a `Chat`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from portalsim.agent_driver.actions import BadAction
from portalsim.agent_driver.agents.models import fhir_tools
from portalsim.agent_driver.agents.models.chat import Chat
from portalsim.agent_driver.agents.models.chat_format import Format, Message
from portalsim.agent_driver.agents.models.conventions.base import Unwritable
from portalsim.agent_driver.contract import ActionResult, Observation, Result, Turn
from portalsim.runs.folder import RunFolder
from portalsim.runs.settings import BY_TASK
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Desk

Step = dict[str, Any]
Sample = dict[str, Any]


class Skipped(PortalsimError):
    """An episode cannot be exported. The message is the same for all that share the cause."""


class _Picture(bytes):
    """A stored screenshot, which knows its file."""

    path: str


def _picture(folder: Path, step: int) -> _Picture:
    path = folder / f"{step:04}.png"
    picture = _Picture(path.read_bytes())
    picture.path = str(path)
    return picture


def _path_of(picture: Any) -> str:
    return str(picture.path)


def _with_screen(folder: Path, seen: Observation) -> Observation:
    """Add the stored screenshot or tree of its step to an observation."""
    tree = (folder / f"{seen.step:04}.txt").read_text("utf-8") if seen.observe in ("tree", "both") else None
    return replace(seen, screenshot=b"" if seen.observe in ("tree", "fhir") else _picture(folder, seen.step), tree=tree)


def _play(
    chat: Chat, folder: Path, seen: Observation, stored: Iterable[list[Step]], inline: bool
) -> Iterator[tuple[int, list[Message]]]:
    """Yield each turn's first step and the chat up to its reply, for the turns in which nothing was refused."""
    for steps in stored:
        if steps[0].get("day") != seen.day:
            seen = replace(seen, day=steps[0].get("day"), day_start=seen.step)
        chat.show(_with_screen(folder, seen))
        turn = chat.add_turn(Turn([step["action"] for step in steps], str(steps[0].get("text", ""))))
        if not any(step["error"] or (seen.observe == "fhir" and _got_4xx(step)) for step in steps):
            yield seen.step + 1, chat.messages("url" if inline else _path_of)
        results = [
            ActionResult(True, step["error"], step["output"], _picture(folder, step["step"]) if _zoomed(step) else None)
            for step in steps
        ]
        results += [ActionResult(ran=False)] * (len(turn.actions) - len(results))
        seen = replace(seen, step=steps[-1]["step"], error=steps[-1]["error"], results=tuple(results))


def _got_4xx(step: Step) -> bool:
    return str(step["output"]).startswith("4")


def _zoomed(step: Step) -> bool:
    return not step["error"] and step["action"]["type"] == "zoom"


def _turns(folder: Path) -> list[list[Step]]:
    """Read an episode's steps, grouped into turns. A turn is the steps that came from one reply."""
    turns: list[list[Step]] = []
    for step in map(json.loads, (folder / "steps.jsonl").read_bytes().splitlines()):
        if not (turns and step.get("batched")):
            turns.append([])
        turns[-1].append(step)
    return turns


def _turn_messages(run_folder: RunFolder, result: Result, options: Format, inline: bool) -> list[tuple[int, list[Any]]]:
    root, settings = run_folder.root.resolve(), run_folder.header.get("settings") or result.conditions
    folder = (root / (result.path or "")).resolve()
    if root not in folder.parents or not (folder / "evidence.json").is_file():
        raise Skipped("its evidence is missing")
    instance = json.loads((folder / "evidence.json").read_bytes())["instance"]
    observe = settings.get("observe", "screenshot")
    if observe in (BY_TASK, "fhir") or _by_api(result):
        observe = result.conditions.get("observe", "screenshot")
    chat = Chat(memory=bool(settings.get("memory") or result.conditions.get("memory")), **options.model_dump())
    try:
        options.check(observe)
    except PortalsimError:
        raise Skipped(f"{options.convention} cannot observe the accessibility tree") from None
    if not (folder / "steps.jsonl").stat().st_size:
        raise Skipped("no steps were recorded")
    guide = (folder / "guide.txt").read_text("utf-8") if (folder / "guide.txt").exists() else ""
    budget = settings.get("max_steps") or instance["max_steps"]
    seen = Observation(instance["goal"], b"", 0, budget, False, guide=guide, observe=observe, workflow=result.workflow)
    if not _by_api(result):
        if not (screen := settings.get("screen")):
            with Image.open(folder / "0000.png") as first:
                screen = first.size
        seen = replace(seen, screen=(screen[0], screen[1]), days=_count_days(instance))
    return list(_play(chat, folder, seen, _turns(folder), inline))


def _count_days(instance: dict[str, Any]) -> int | None:
    """Count the working days of a stored instance, if it is a backlog."""
    return next((len(each["after"]["days"]) for each in instance["changes"] if each["table"] == Desk.table), None)


def _by_api(result: Result) -> bool:
    return result.conditions.get("observe") == "fhir"


def samples(run_folder: RunFolder, result: Result, options: Format, inline: bool = False) -> Iterator[Sample]:
    """Return a sample for each turn: the request that `compatible/` would send, and then the reply.

    If the episode cannot be exported, raise `Skipped` before giving any sample.
    """
    try:
        turns = _turn_messages(run_folder, result, options, inline)
    except Unwritable as error:
        raise Skipped(str(error)) from None
    except FileNotFoundError as error:
        lost = {".png": "screenshots", ".txt": "trees"}.get(Path(error.filename).suffix, "steps")
        raise Skipped(f"its {lost} were not kept") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, BadAction):
        raise Skipped("its files are damaged") from None
    if not turns:
        raise Skipped("every turn was refused")
    metadata = {name: getattr(result, name) for name in ("task", "seed", "trial", "agent", "status", "prose", "judge")}
    metadata |= {"privileged": result.privileged or result.agent == "reference", "convention": options.convention}
    if _by_api(result):
        metadata |= {"convention": "tools", "tools": fhir_tools.for_chat()}
    return (
        {**metadata, "run": run_folder.root.resolve().name, "step": step, "messages": messages}
        for step, messages in turns
    )
