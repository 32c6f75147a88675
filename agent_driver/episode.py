"""An attempt with a step budget and a log, whether it is worked on the screen or by FHIR calls."""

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

from . import actions
from .actions import BadAction
from .attempt import Attempt
from .conditions import Conditions, HeadStart
from .contract import ActionResult, Ending, Observation, Result, Turn
from .reference_steps import reference_steps

_TOO_MANY = 200_000
"""Items, for any field of an action. An endless iterator is cut off there, and refused."""


def _unpacked(value: Any) -> Any:
    """What JSON lacks but an action may hold, such as an array or its numbers."""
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
        return list(islice(value, _TOO_MANY))
    raise TypeError(f"it holds {value!r:.80}")


def _as_json(action: object) -> Any:
    """An action is run in the form in which it is logged, so that a replay does the same."""
    try:
        return json.loads(json.dumps(action, default=_unpacked, allow_nan=False))
    except Exception as error:  # The agent's own objects may raise anything.
        return {"type": actions.INVALID, "why": f"the action is not JSON: {error}", "sent": _plain(action)}


def _plain(value: object) -> Any:
    """Whatever an agent sent, as strict JSON."""
    try:
        return json.loads(json.dumps(value, default=repr), parse_constant=str)
    except (TypeError, ValueError, RecursionError):
        with suppress(ValueError, RecursionError):  # It may be too deep, or hold too long a number, even to print.
            return f"{value!r:.500}"
        return f"an unreadable {type(value).__name__}"


def _counts(tokens: object) -> dict[str, int]:
    return {str(k): v for k, v in tokens.items() if isinstance(v, int)} if isinstance(tokens, Mapping) else {}


class Episode(ABC):
    """Each step goes into `folder` as it happens."""

    def __init__(self, attempt: Attempt, folder: Path, conditions: Conditions) -> None:
        self.attempt, self.folder, self.conditions = attempt, folder, conditions
        self._released = False
        self._busy = asyncio.Lock()
        self._ended: Ending | None = None
        self._message = ""
        self._fault: str | None = None
        self._tokens = Counter[str]()
        self._last: actions.Act | None = None
        self._scrolls = self._repeats = 0
        self.head_start = HeadStart()
        instance, observe = attempt.instance, str(conditions.observe)
        budget = conditions.max_steps or instance.max_steps
        self._seen = Observation(instance.goal, b"", 0, budget, False, observe=observe, workflow=instance.workflow)

    @abstractmethod
    def _parse(self, raw: object) -> actions.Act: ...

    @abstractmethod
    async def _perform(self, act: actions.Act) -> ActionResult:
        """Any action but `done`. `BadAction` is the agent's mistake, and any other exception is an outage."""

    @abstractmethod
    def _cause(self, error: Exception) -> str:
        """Of an outage, in one line."""

    def _record(self, number: int, result: ActionResult) -> dict[str, Any]:
        """Store what else a step leaves, and return what its line says of that."""
        return {}

    def _begin(self, guide: str) -> None:
        self._show(guide=guide)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "steps.jsonl").write_bytes(b"")
        if guide:
            (self.folder / "guide.txt").write_text(guide, "utf-8", errors="replace")

    def _show(self, png: bytes | None = None, **more: Any) -> None:
        """Make the agent's next observation."""
        self._seen = replace(self._seen, screenshot=png or b"", **more)

    def observe(self) -> Observation:
        return self._seen

    def count(self, tokens: Mapping[str, int]) -> None:
        """Add tokens that were spent outside any turn."""
        self._tokens.update(_counts(tokens))

    async def step(self, reply: object) -> Observation:
        """Run an action, a batch or a turn. Nothing that an agent can send makes this raise, but a full disk does."""
        turn = reply if isinstance(reply, Turn) else Turn(reply)  # type: ignore[arg-type]
        batch: list[object] = (
            list(turn.actions) if isinstance(turn.actions, list | tuple) and turn.actions else [turn.actions]
        )
        if len(batch) > actions.MAX_BATCH:
            why = f"a batch can have {actions.MAX_BATCH:,} actions, and this has {len(batch):,}; none was run"
            batch = [{"type": actions.INVALID, "why": why}]
        async with self._busy:
            if self._ended:
                return replace(self._seen, done=True, error=self._fault or "the episode is over", results=())
            words = {"text": turn.text, "tokens": _counts(turn.tokens)}
            self.count(turn.tokens)
            results: list[ActionResult] = []
            number = self._seen.step
            try:
                for raw in batch:
                    if self._ended or (results and (results[-1].error or not results[-1].ran)):
                        results.append(ActionResult(ran=False))
                    else:
                        number += 1
                        results.append(await self._one(number, _as_json(raw), {"batched": True} if results else words))
            except BaseException:
                self._seen = replace(self._seen, step=number)
                raise
            last = next(result for result in reversed(results) if result.ran)
            self._show(last.image, step=number, done=self._ended is not None, error=last.error, results=tuple(results))
            return self._seen

    async def _one(self, number: int, raw: object, words: dict[str, Any]) -> ActionResult:
        began = time.perf_counter()
        try:
            act = self._parse(raw)
            if isinstance(act, actions.Done):
                self._ended, self._message, result = "done", act.message, ActionResult(ran=True)
            else:
                result = await self._perform(act)
        except BadAction as error:
            result = ActionResult(ran=True, error=str(error))
        except Exception as error:
            self._ended, self._fault = "outage", self._cause(error)
            result = ActionResult(ran=True, error=self._fault)
        if number >= self._seen.max_steps:
            self._ended = self._ended or "out-of-steps"
        line = {"step": number, "action": raw, "error": result.error, "output": result.output}
        line |= {"seconds": round(time.perf_counter() - began, 4), "tick": self.attempt.world.tick}
        line["events"] = self.attempt.world.sql("SELECT count(*) AS n FROM events")[0]["n"]
        line |= self._record(number, result)
        with (self.folder / "steps.jsonl").open("a", encoding="utf-8") as log:
            log.write(
                json.dumps(
                    {key: _plain(value) for key, value in (line | {k: v for k, v in words.items() if v}).items()}
                )
                + "\n"
            )
        return result

    async def finish(self, ended: Ending | None = None, error: str | None = None, **more: Any) -> Result:
        """Give up the browser and grade. `ended` and `error` say why, if the agent was stopped."""
        async with self._busy:
            start = self.head_start
            if start.ended and not ended and self._seen.step == start.steps:
                ended, error = start.ended, start.error
            self._ended = self._ended if self._fault else ended or self._ended or "finished"
            self._seen = replace(self._seen, done=True)
            await self._release()
            reference = start.reference_steps
            if built := self.attempt.built:
                reference = await asyncio.to_thread(reference_steps, built.task, self.conditions.observe == "fhir")
            extra = None if reference is None else max(0, self._seen.step - self._scrolls - reference)
            more["waste"] = {"reference_steps": reference, "extra_steps": extra, "repeated_actions": self._repeats}
            more |= {"steps": self._seen.step, "tokens": dict(self._tokens), "conditions": self.conditions.unusual}
            if start.steps:
                more["conditions"] |= {"after": start.steps}
            if self.conditions.gives_solution or start.privileged:
                more["privileged"] = True
            ending = self._message, self._ended or "outage", self._fault or error
            return await asyncio.to_thread(self.attempt.finish, *ending, **more)

    @property
    def fault(self) -> str | None:
        return self._fault

    def fail(self, cause: str) -> None:
        self._ended, self._fault, self._seen = "outage", cause, replace(self._seen, done=True, error=cause)

    @property
    def resting(self) -> bool:
        """Whether it needs `replay.restore` before another step."""
        return self._released and not self._ended

    async def rest(self) -> None:
        """Give up the browser. It can still be observed and finished."""
        async with self._busy:
            await self._release()

    def take_over(self, old: "Episode") -> None:
        """Carry on for a resting episode, whose steps this one has played again."""
        self.folder, self.head_start, self._tokens = old.folder, old.head_start, old._tokens
        self._seen, self._repeats, self.attempt.began = old._seen, old._repeats, old.attempt.began
        self.attempt.built = old.attempt.built and replace(old.attempt.built, world=self.attempt.world)

    async def _release(self) -> None:
        self._released = True

    async def close(self) -> None:
        self._ended = self._ended or "finished"
        await self._release()
        self.attempt.close()
