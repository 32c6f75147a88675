"""An attempt with our browser and a step budget."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from playwright.async_api import Browser

from . import actions
from .actions import BadAction
from .attempt import Attempt
from .browser import BrowserError
from .browser.input import Input
from .browser.launch import Pool
from .browser.screen import Screen
from .conditions import USUAL, Conditions
from .contract import ActionResult, Ending, Observation, Result, Turn
from .yardstick import reference_steps

DEADLINE = 60
"""Seconds that the browser may take over one action before it counts as hung."""


def _plain(value: object) -> Any:
    """Whatever an agent sent, as strict JSON."""
    try:
        return json.loads(json.dumps(value, default=repr), parse_constant=str)
    except (TypeError, ValueError, RecursionError):
        return f"{value!r:.500}"


def _counts(tokens: object) -> dict[str, int]:
    return {str(k): v for k, v in tokens.items() if isinstance(v, int)} if isinstance(tokens, Mapping) else {}


def _outage(error: Exception) -> str:
    hung = isinstance(error, TimeoutError)
    return f"the browser did not answer in {DEADLINE} s" if hung else f"the browser failed: {error}".splitlines()[0]


class Episode:
    """Each step's action and screenshot go into `folder` as they happen."""

    def __init__(
        self,
        attempt: Attempt,
        pool: Pool,
        browser: Browser,
        screen: Screen,
        folder: Path,
        first: bytes,
        conditions: Conditions,
    ) -> None:
        self.conditions = conditions
        self.attempt, self.screen, self.folder = attempt, screen, folder
        self._pool, self._input = pool, Input(screen)
        self._browser: Browser | None = browser
        self._busy = asyncio.Lock()
        self._ended: Ending | None = None
        self._message = ""
        self._fault: str | None = None
        self._tokens = Counter[str]()
        self._png = first
        self._last: actions.Act | None = None
        self._scrolls = self._repeats = 0
        instance = attempt.instance
        self._seen = Observation(
            instance.goal, first, 0, conditions.max_steps or instance.max_steps, False, screen=screen.size
        )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "0000.png").write_bytes(first)
        (folder / "steps.jsonl").write_bytes(b"")

    @classmethod
    async def open(
        cls,
        attempt: Attempt,
        pool: Pool,
        port: int,
        size: tuple[int, int],
        folder: Path,
        conditions: Conditions = USUAL,
    ) -> Self:
        browser = await pool.take()
        try:
            async with asyncio.timeout(DEADLINE):
                screen = await Screen.open(
                    browser, pool.proxy, f"{attempt.mount.host}:{port}", attempt.mount.path, size
                )
                first = await screen.capture()
        except Exception as error:
            await pool.give_back(browser, healthy=False)
            raise BrowserError(_outage(error)) from error
        try:
            return cls(attempt, pool, browser, screen, folder, first, conditions)
        except OSError:
            await pool.give_back(browser, healthy=await screen.close())
            raise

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
        async with self._busy:
            if self._ended:
                return replace(self._seen, error=self._fault or "the episode is over", results=())
            words = {"text": turn.text, "tokens": _counts(turn.tokens)}
            self.count(turn.tokens)
            results: list[ActionResult] = []
            for raw in batch:
                stopped = self._ended or (results and (results[-1].error or not results[-1].ran))
                more = {"batched": True} if results else words
                results.append(ActionResult(ran=False) if stopped else await self._one(raw, more))
            last = next(result for result in reversed(results) if result.ran)
            shown = {"screenshot": last.image or self._png, "error": last.error, "results": tuple(results)}
            self._seen = replace(self._seen, done=self._ended is not None, **shown)  # type: ignore[arg-type]
            return self._seen

    async def _one(self, raw: object, words: dict[str, Any]) -> ActionResult:
        began, number = time.perf_counter(), self._seen.step + 1
        self._seen = replace(self._seen, step=number)
        try:
            act = actions.parse(raw, self.screen.size)
            async with asyncio.timeout(DEADLINE):
                result = await self._perform(act)
        except BadAction as error:
            result = ActionResult(ran=True, error=str(error))
        except Exception as error:
            self._ended, self._fault = "outage", _outage(error)
            result = ActionResult(ran=True, error=self._fault)
        if number >= self._seen.max_steps:
            self._ended = self._ended or "out-of-steps"
        line = {
            "step": number,
            "action": raw,
            "error": result.error,
            "output": result.output,
            "screenshot": f"{number:04}.png",
        }
        line |= {"seconds": round(time.perf_counter() - began, 4), "tick": self.attempt.world.tick}
        line["events"] = self.attempt.world.sql("SELECT count(*) AS n FROM events")[0]["n"]
        (self.folder / f"{number:04}.png").write_bytes(result.image or self._png)
        with (self.folder / "steps.jsonl").open("a", encoding="utf-8") as log:
            log.write(
                json.dumps(
                    {key: _plain(value) for key, value in (line | {k: v for k, v in words.items() if v}).items()}
                )
                + "\n"
            )
        return result

    async def _perform(self, act: actions.Act) -> ActionResult:
        if isinstance(act, actions.Done):
            self._ended, self._message = "done", act.message
            return ActionResult(ran=True)
        if isinstance(act, actions.Zoom):
            return ActionResult(ran=True, image=await self.screen.capture(act.region))
        output, before = await self._input.perform(act), self._png
        self._png = await self.screen.capture()
        self._scrolls += isinstance(act, actions.Scroll)
        self._repeats += act == self._last and self._png == before
        self._last = act
        return ActionResult(ran=True, error=self.screen.refusal, output=output)

    async def finish(self, ended: Ending | None = None, error: str | None = None, **more: Any) -> Result:
        """Give up the browser and grade. `ended` and `error` say why, if the agent was stopped."""
        async with self._busy:
            self._ended = self._ended if self._fault else ended or self._ended or "finished"
            self._seen = replace(self._seen, done=True)
            await self._release()
            built = self.attempt.built
            reference = await asyncio.to_thread(reference_steps, built.task) if built else None
            extra = None if reference is None else max(0, self._seen.step - self._scrolls - reference)
            more["waste"] = {"reference_steps": reference, "extra_steps": extra, "repeated_actions": self._repeats}
            more |= {"steps": self._seen.step, "tokens": dict(self._tokens)}
            return self.attempt.finish(self._message, self._ended or "outage", self._fault or error, **more)

    async def _release(self) -> None:
        if browser := self._browser:
            self._browser = None
            await self._pool.give_back(browser, healthy=not self._fault and await self.screen.close())

    async def close(self) -> None:
        self._ended = self._ended or "finished"
        await self._release()
        self.attempt.close()
