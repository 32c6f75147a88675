"""Exporting stored episodes as chat samples, by playing each back through the chat that `compatible/` keeps."""

import asyncio
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from PIL import Image

from portalsim.agent_driver.actions import INVALID, BadAction
from portalsim.agent_driver.agents.models import chat, fhir_tools
from portalsim.agent_driver.agents.models.conventions import CONVENTIONS
from portalsim.agent_driver.agents.models.conventions.base import Convention, Unreadable, Unwritable
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Action, ActionResult, Observation, Result, Turn
from portalsim.runs.folder import RunFolder
from portalsim.runs.settings import BY_TASK
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Desk

from . import call_samples

Step = dict[str, Any]
Sample = dict[str, Any]


class Skipped(PortalsimError):
    """An episode cannot be exported. The message is the same for all that share the cause."""


class _Playback(chat.Chat[chat.Options]):
    """A stand-in for a model, whose replies are an episode's stored turns."""

    def __init__(self, folder: Path, options: chat.Options, conditions: Conditions, inline: bool) -> None:
        super().__init__("", options, conditions)
        self._folder, self._inline = folder, inline
        self._paths: dict[bytes, str] = {}
        self._steps: list[Step] = []

    def address(self, png: bytes) -> str:
        return super().address(png) if self._inline else self._paths[png]

    async def close(self) -> None:
        pass

    async def reply(self, seen: Observation) -> Turn:
        self.show(seen)
        text, batch = str(self._steps[0].get("text", "")), [step["action"] for step in self._steps]
        if isinstance(batch[0], dict) and batch[0].get("type") == INVALID:
            self.add_reply(text, str(batch[0].get("why")))
            return Turn(batch, text)
        convention = self.options.on(seen.screen)
        with suppress(Unreadable):
            _, parsed = convention.read(chat.without_reasoning(text))
            if parsed[: len(batch)] == batch:  # Actions after one that failed are not stored.
                self.add_reply(text)
                return Turn(parsed, text)
        self.add_reply(_rewrite_turn(convention, chat.without_reasoning(text), batch))
        return Turn(batch, text)

    async def play(self, seen: Observation, stored: Iterable[list[Step]]) -> list[tuple[int, list[chat.Message]]]:
        """Return each turn's first step and the chat up to its reply, for the turns in which nothing was refused."""
        turns = []
        for steps in stored:
            self._steps = steps
            turn = await self.act(self._with_screen(seen))
            if not any(step["error"] for step in self._steps):
                turns.append((seen.step + 1, self.messages()))
            results = [
                ActionResult(True, step["error"], step["output"], self._png(step["step"]) if _zoomed(step) else None)
                for step in self._steps
            ]
            results += [ActionResult(ran=False)] * (len(turn.actions) - len(results))
            seen = replace(seen, step=self._steps[-1]["step"], error=self._steps[-1]["error"], results=tuple(results))
        return turns

    def _with_screen(self, seen: Observation) -> Observation:
        """Add the stored screenshot or tree of its step to an observation."""
        observe = self.conditions.observe
        tree = None if observe == "screenshot" else (self._folder / f"{seen.step:04}.txt").read_text("utf-8")
        return replace(seen, screenshot=b"" if observe == "tree" else self._png(seen.step), tree=tree)

    def _png(self, step: int) -> bytes:
        path = self._folder / f"{step:04}.png"
        png = path.read_bytes()
        self._paths[png] = str(path)
        return png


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


def _rewrite_turn(convention: Convention, text: str, batch: Sequence[Action]) -> str:
    """Write another agent's turn in `convention`. Its words are kept, without actions spelled in any convention."""
    for kind in CONVENTIONS.values():
        with suppress(Unreadable):
            text, _ = kind(convention.grid).read(text)
    return convention.write(text, batch)


def _turn_messages(
    run_folder: RunFolder, result: Result, options: chat.Options, inline: bool
) -> list[tuple[int, list[Any]]]:
    root, settings = run_folder.root.resolve(), run_folder.header.get("settings") or result.conditions
    folder = (root / (result.path or "")).resolve()
    if root not in folder.parents or not (folder / "evidence.json").is_file():
        raise Skipped("its evidence is missing")
    instance = json.loads((folder / "evidence.json").read_bytes())["instance"]
    observe = settings.get("observe", "screenshot")
    if observe in (BY_TASK, "fhir") or _by_api(result):
        observe = result.conditions.get("observe", "screenshot")
    conditions = Conditions(observe=observe, memory=bool(settings.get("memory")))
    try:
        chat.Chat.check(options, conditions)
    except PortalsimError:
        raise Skipped(f"{options.convention} cannot observe the accessibility tree") from None
    if not (folder / "steps.jsonl").stat().st_size:
        raise Skipped("no steps were recorded")
    guide = (folder / "guide.txt").read_text("utf-8") if (folder / "guide.txt").exists() else ""
    budget = settings.get("max_steps") or instance["max_steps"]
    seen = Observation(instance["goal"], b"", 0, budget, False, guide=guide, workflow=result.workflow)
    if _by_api(result):
        return list(call_samples.turn_messages(_turns(folder), seen, conditions))
    if not (screen := settings.get("screen")):
        with Image.open(folder / "0000.png") as first:
            screen = first.size
    seen, turns = replace(seen, screen=(screen[0], screen[1]), days=_count_days(instance)), []
    for day, stored in groupby(_turns(folder), lambda steps: steps[0].get("day")):  # Each day has a chat of its own.
        todays = list(stored)
        start = todays[0][0]["step"] - 1
        morning = replace(seen, step=start, day=day, day_start=start)
        turns += asyncio.run(_Playback(folder, options, conditions, inline).play(morning, todays))
    return turns


def _count_days(instance: dict[str, Any]) -> int | None:
    """Count the working days of a stored instance, if it is a backlog."""
    return next((len(each["after"]["days"]) for each in instance["changes"] if each["table"] == Desk.table), None)


def _by_api(result: Result) -> bool:
    return result.conditions.get("observe") == "fhir"


def samples(run_folder: RunFolder, result: Result, options: chat.Options, inline: bool = False) -> Iterator[Sample]:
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
