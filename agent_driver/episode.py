"""An episode: an attempt that an agent works step by step, with a budget and a log, on the screen or by FHIR calls."""

import asyncio
import json
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import Any, SupportsFloat

from portalsim.world.backlog import desk_of, is_day_over
from portalsim.world.commands.registry import end_day
from portalsim.world.schema import Desk

from . import actions
from .actions import BadAction
from .attempt import Attempt
from .checkpoint import Checkpoint
from .conditions import Conditions, HeadStart, Keep
from .contract import ActionResult, Ending, Observation, Result, Turn
from .reference_steps import reference_steps

_MAX_ITEMS = 200_000
"""How many items are read from any iterable in an action. An endless iterator is cut off there, and refused."""


def _to_json_value(value: Any) -> Any:
    """Convert a value that JSON lacks but an action may hold, such as an array or one of its numbers."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes | bytearray):
        return value.decode()
    if isinstance(value, Enum):
        return value.value
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, SupportsFloat):
        return float(value)
    if isinstance(value, Iterable):
        return list(islice(value, _MAX_ITEMS))
    raise TypeError(f"it holds {value!r:.80}")


def _as_json(action: object) -> Any:
    """Return an action in the form in which it is logged. It is also run in that form, so a replay does the same."""
    try:
        return json.loads(json.dumps(action, default=_to_json_value, allow_nan=False))
    except Exception as error:  # The agent's own objects may raise anything.
        return {"type": actions.INVALID, "why": f"the action is not JSON: {error}", "sent": _loggable(action)}


def _loggable(value: object) -> Any:
    """Return whatever an agent sent as strict JSON, describing in text what cannot be converted."""
    try:
        return json.loads(json.dumps(value, default=repr), parse_constant=str)
    except (TypeError, ValueError, RecursionError):
        with suppress(ValueError, RecursionError):  # It may be too deep, or hold too long a number, even to print.
            return f"{value!r:.500}"
        return f"an unreadable {type(value).__name__}"


def _token_counts(tokens: object) -> dict[str, int]:
    return {str(k): v for k, v in tokens.items() if isinstance(v, int)} if isinstance(tokens, Mapping) else {}


class Episode(ABC):
    """The step loop and the log that both kinds of episode share. Each step is written to `folder` as it happens."""

    def __init__(self, attempt: Attempt, folder: Path, conditions: Conditions) -> None:
        self.attempt, self.folder, self.conditions = attempt, folder, conditions
        self._released = False
        self._lock = asyncio.Lock()
        self._ended: Ending | None = None
        self._message = ""
        self._fault: str | None = None
        self._tokens = Counter[str]()
        self._last_action: actions.ParsedAction | None = None
        self._scrolls = self._repeats = 0
        self._in_batch = False
        """Whether the turn under way has several actions."""
        self.keep: Keep = "all"
        """Whose screenshots and trees are taken and stored: every step's, or only those that end a turn."""
        self.head_start = HeadStart()
        self.agent_seconds = 0.0
        self.checkpoint: Checkpoint | None = None
        """In a backlog, how the episode stood when the latest day ended."""
        instance, observe = attempt.instance, str(conditions.observe)
        budget = conditions.max_steps or instance.max_steps
        desk = desk_of(attempt.world)
        self._day = desk.day if desk else None
        first = Observation(instance.goal, b"", 0, budget, False, observe=observe, workflow=instance.workflow)
        self._observation = replace(first, day=desk.day, days=len(desk.days)) if desk else first

    @abstractmethod
    def _parse(self, raw: object) -> actions.ParsedAction:
        """Check what the agent sent, and return it as an action or raise `BadAction`."""

    @abstractmethod
    async def _perform(self, action: actions.ParsedAction) -> ActionResult:
        """Carry out any action but `done`. `BadAction` is the agent's mistake; any other exception is an outage."""

    @abstractmethod
    def _describe_outage(self, error: Exception) -> str:
        """Describe an outage in one line."""

    def _record(self, number: int, result: ActionResult) -> dict[str, Any]:
        """Store whatever else a step leaves, such as a screenshot, and return the fields to add to its log line."""
        return {}

    async def _look(self, ends_turn: bool) -> None:  # noqa: B027
        """After a step, bring up to date what is stored of it and, if it ends a turn, what the agent will observe."""

    async def _begin_day(self) -> None:  # noqa: B027
        """Leave nothing of a backlog's last day on what the agent observes."""

    def _begin(self, guide: str) -> None:
        """Make the first observation, and start the log."""
        self._update_observation(guide=guide)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "steps.jsonl").write_bytes(b"")
        if guide:
            (self.folder / "guide.txt").write_text(guide, "utf-8", errors="replace")

    def resume(self, checkpoint: Checkpoint, folder: Path) -> None:
        """Go on from a day's end. The world must be as it was then, and `folder` must hold the steps up to then."""
        self.folder, self.checkpoint = folder, checkpoint
        self._ended, self._message, self._tokens = checkpoint.ended, checkpoint.message, Counter(checkpoint.tokens)
        self._scrolls, self._repeats = checkpoint.scrolls, checkpoint.repeats
        self.agent_seconds, self.attempt.began = checkpoint.agent_seconds, time.time() - checkpoint.seconds
        step = checkpoint.step
        self._observation = replace(self._observation, step=step, day_start=step, done=checkpoint.ended is not None)

    def _update_observation(self, png: bytes | None = None, **more: Any) -> None:
        """Make the agent's next observation."""
        self._observation = replace(self._observation, screenshot=png or b"", **more)

    def observe(self) -> Observation:
        return self._observation

    def count(self, tokens: Mapping[str, int]) -> None:
        """Add tokens that were spent outside any turn."""
        self._tokens.update(_token_counts(tokens))

    async def step(self, reply: object) -> Observation:
        """Run an action, a batch or a turn. Nothing that an agent can send makes this raise, but a full disk does."""
        turn = reply if isinstance(reply, Turn) else Turn(reply)  # type: ignore[arg-type]
        batch: list[object] = (
            list(turn.actions) if isinstance(turn.actions, list | tuple) and turn.actions else [turn.actions]
        )
        if len(batch) > actions.MAX_BATCH:
            why = f"a batch can have {actions.MAX_BATCH:,} actions, and this has {len(batch):,}; none was run"
            batch = [{"type": actions.INVALID, "why": why}]
        async with self._lock:
            if self._ended:
                return replace(self._observation, done=True, error=self._fault or "the episode is over", results=())
            turn_fields = {"text": turn.text, "tokens": _token_counts(turn.tokens), "slip": bool(turn.slip)}
            self.count(turn.tokens)
            results: list[ActionResult] = []
            number, day = self._observation.step, self._day
            self._in_batch = len(batch) > 1
            try:
                for place, raw in enumerate(batch, 1):
                    if self._ended or self._day != day or (results and (results[-1].error or not results[-1].ran)):
                        results.append(ActionResult(ran=False))
                    else:
                        number += 1
                        fields = {"batched": True} if results else turn_fields
                        results.append(await self._run_action(number, _as_json(raw), fields, place == len(batch)))
            except BaseException:
                self._observation = replace(self._observation, step=number)
                raise
            last = next(result for result in reversed(results) if result.ran)
            self._update_observation(
                last.image,
                step=number,
                done=self._ended is not None,
                error=last.error,
                results=tuple(results),
                day=self._day,
                day_start=self._observation.day_start if self._day == day else number,
            )
            return self._observation

    async def _run_action(self, number: int, raw: object, turn_fields: dict[str, Any], is_last: bool) -> ActionResult:
        """Run and log one action. `turn_fields` are what its turn adds to its log line; `is_last` is of its batch."""
        began, day, events_at_close = time.perf_counter(), self._day, None
        try:
            result = await self._carry_out(raw)
            if day and (events_at_close := await self._turn_the_day(number)):
                result = ActionResult(ran=True, error=result.error, output=f"Day {day} has ended.")
            stops = self._ended or result.error or events_at_close or number >= self._observation.max_steps
            await self._look(ends_turn=is_last or bool(stops))
        except Exception as error:
            self._ended, self._fault = "outage", self._describe_outage(error)
            result = ActionResult(ran=True, error=self._fault)
        if number >= self._observation.max_steps:
            self._ended = self._ended or "out-of-steps"
        line = {"step": number, "action": raw, "error": result.error, "output": result.output}
        line |= {"seconds": round(time.perf_counter() - began, 4), "tick": self.attempt.world.tick}
        line["events"] = self._count_events()
        line |= {"day": day} if day else {}
        line |= self._record(number, result)
        line |= {key: value for key, value in turn_fields.items() if value}
        with (self.folder / "steps.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps({key: _loggable(value) for key, value in line.items()}) + "\n")
        if day and events_at_close:
            self.checkpoint = self._checkpoint_at(day, number, events_at_close)
        return result

    def _count_events(self) -> int:
        return int(self.attempt.world.sql("SELECT coalesce(max(rowid), 0) AS n FROM events")[0]["n"])

    def _checkpoint_at(self, day: int, step: int, events: int) -> Checkpoint:
        return Checkpoint(
            day=day,
            step=step,
            events=events,
            ended=self._ended,
            message=self._message,
            tokens=dict(self._tokens),
            scrolls=self._scrolls,
            repeats=self._repeats,
            seconds=time.time() - self.attempt.began,
            agent_seconds=self.agent_seconds,
        )

    async def _carry_out(self, raw: object) -> ActionResult:
        """Carry out what the agent sent. In a backlog, `done` ends only the day."""
        try:
            action = self._parse(raw)
            if not isinstance(action, actions.Done | actions.EndDay):
                return await self._perform(action)
            if self._day is None and isinstance(action, actions.EndDay):
                raise BadAction("end_day: this task is no backlog, and has no days; to finish, send done")
        except BadAction as error:
            return ActionResult(ran=True, error=str(error))
        self._message = action.message if isinstance(action, actions.Done) else self._message
        if self._day is None:
            self._ended = "done"
        else:
            await asyncio.to_thread(end_day, self.attempt.world)
        return ActionResult(ran=True)

    async def _turn_the_day(self, number: int) -> int | None:
        """After a step of a backlog, end a day that has no time or steps left, and begin any next one.

        If the day has ended, return the length of the world's log before the next one's first page.
        Each day may take an equal share of the step budget, and whatever the days before it have left of theirs.
        """
        world = self.attempt.world
        desk = world.get(Desk, "desk")
        has_time, has_steps = not is_day_over(world), number * len(desk.days) < self._observation.max_steps * desk.day
        if desk.day == self._day and not desk.closed:
            if has_time and has_steps:
                return None
            await asyncio.to_thread(end_day, world)
            desk = world.get(Desk, "desk")
        events = self._count_events()
        if desk.closed:
            self._ended = "out-of-steps" if has_time else "done"
        else:
            self._day = desk.day
            await self._begin_day()
        return events

    async def finish(self, ended: Ending | None = None, error: str | None = None, **more: Any) -> Result:
        """Release the browser and grade the work. `ended` and `error` say why the agent was stopped, if it was."""
        async with self._lock:
            head_start = self.head_start
            if head_start.ended and not ended and self._observation.step == head_start.steps:
                ended, error = head_start.ended, head_start.error
            self._ended = self._ended if self._fault else ended or self._ended or "finished"
            self._observation = replace(self._observation, done=True)
            await self._release()
            reference = head_start.reference_steps
            if (built := self.attempt.built) and not built.task.is_backlog:
                by_api = self.conditions.observe == "fhir"
                reference = await asyncio.to_thread(reference_steps, built.task, by_api, built.instance.seed)
            extra = None if reference is None else max(0, self._observation.step - self._scrolls - reference)
            more["waste"] = {"reference_steps": reference, "extra_steps": extra, "repeated_actions": self._repeats}
            more |= {
                "steps": self._observation.step,
                "tokens": dict(self._tokens),
                "conditions": self.conditions.non_default,
            }
            if head_start.steps:
                more["conditions"] |= {"after": head_start.steps}
            if self.conditions.is_privileged or head_start.privileged:
                more["privileged"] = True
            ending = self._message, self._ended or "outage", self._fault or error
            return await asyncio.to_thread(self.attempt.finish, *ending, **more)

    @property
    def fault(self) -> str | None:
        """The cause of the outage that ended the episode, if one did."""
        return self._fault

    def fail(self, cause: str) -> None:
        """End the episode in an outage."""
        self._ended, self._fault = "outage", cause
        self._observation = replace(self._observation, done=True, error=cause)

    @property
    def resting(self) -> bool:
        """Whether the episode has released its browser, and needs `replay.restore` before another step."""
        return self._released and not self._ended

    async def rest(self) -> None:
        """Release the browser. The episode can still be observed and finished."""
        async with self._lock:
            await self._release()

    def take_over(self, old: "Episode") -> None:
        """Continue in place of a resting episode, whose steps this one has played again."""
        self.folder, self.head_start, self._tokens, self.keep = old.folder, old.head_start, old._tokens, old.keep
        self._observation, self._repeats, self.attempt.began = old._observation, old._repeats, old.attempt.began
        self.attempt.memory_across_days = old.attempt.memory_across_days
        self.attempt.built = old.attempt.built and replace(old.attempt.built, world=self.attempt.world)

    async def _release(self) -> None:
        self._released = True

    async def close(self) -> None:
        """Release the browser and free the world."""
        self._ended = self._ended or "finished"
        await self._release()
        self.attempt.close()
