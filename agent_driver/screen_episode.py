"""An episode in our browser."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from . import actions
from .actions import BadAction
from .attempt import Attempt
from .browser import DEADLINE, BrowserError
from .browser.input import Input
from .browser.loop import run_on
from .browser.screen import Screen
from .browser.screens import Screens
from .browser.tree import Tree
from .conditions import USUAL, Conditions
from .contract import ActionResult
from .episode import Episode
from .guides import guide_for

_SECONDS_A_PRESS = 0.5
"""Added to the deadline, since each key of an action may load a page."""


def _outage(error: Exception) -> str:
    hung = isinstance(error, TimeoutError)
    return f"the browser did not answer in {DEADLINE} s" if hung else f"the browser failed: {error}".splitlines()[0]


class ScreenEpisode(Episode):
    """Each step's screenshot goes into `folder` too."""

    def __init__(
        self, attempt: Attempt, screens: Screens, screen: Screen, folder: Path, conditions: Conditions
    ) -> None:
        super().__init__(attempt, folder, conditions)
        self.screen, self._seen = screen, replace(self._seen, screen=screen.size)
        self._tree = Tree(screen, attempt.world) if conditions.has_tree else None
        self._screens, self._input = screens, Input(screen, self._tree)
        self._png = b""
        self.captures = True
        """A proof looks at the page itself, and turns screenshots off."""

    @classmethod
    async def open(
        cls,
        attempt: Attempt,
        screens: Screens,
        size: tuple[int, int],
        folder: Path,
        conditions: Conditions = USUAL,
        guide: str | None = None,
    ) -> Self:
        if guide is None:
            guide = await asyncio.to_thread(guide_for, conditions.prompt, attempt.built)
        episode = None
        try:
            screen, png = await screens.open(attempt, size)
            episode = cls(attempt, screens, screen, folder, conditions)
            episode._png = png
            if episode._tree:
                await asyncio.wait_for(episode._tree.read(), DEADLINE)
        except Exception as error:
            if episode:
                await screens.release(episode.screen, healthy=False)
            elif isinstance(error, BrowserError):
                raise
            raise BrowserError(_outage(error)) from error
        try:
            episode._begin(guide)
        except OSError:
            await episode._release()
            raise
        return episode

    def _begin(self, guide: str) -> None:
        super()._begin(guide)
        self._store(0, self._png)

    async def _look(self) -> None:
        if self._tree:
            self._png, _ = await asyncio.gather(self.screen.capture(), self._tree.read())
        elif self.captures:
            self._png = await self.screen.capture()
        else:
            await self.screen.frames.draw()

    def _show(self, png: bytes | None = None, **more: Any) -> None:
        self._input.pause()
        if self._tree:
            self._tree.hand_over()
            more["tree"] = self._tree.text
        super()._show((png or self._png) if self.conditions.has_pictures else None, **more)

    def _store(self, number: int, png: bytes) -> None:
        (self.folder / f"{number:04}.png").write_bytes(png)
        if self._tree:
            (self.folder / f"{number:04}.txt").write_text(self._tree.text, "utf-8", errors="replace")

    def _record(self, number: int, result: ActionResult) -> dict[str, Any]:
        self._store(number, result.image or self._png)
        aimed, self._input.aimed = self._input.aimed, None
        return {"screenshot": f"{number:04}.png"} | ({"point": [round(each) for each in aimed]} if aimed else {})

    def _parse(self, raw: object) -> actions.Act:
        return actions.parse(raw, self.screen.size)

    def _cause(self, error: Exception) -> str:
        return _outage(error)

    async def _perform(self, act: actions.Act) -> ActionResult:
        async with asyncio.timeout(DEADLINE + act.presses * _SECONDS_A_PRESS):
            return await run_on(self.screen.loop, self._in_browser(act))

    async def _in_browser(self, act: actions.Act) -> ActionResult:
        if isinstance(act, actions.Zoom):
            if self.conditions.observe == "tree":
                raise BadAction("zoom: only the accessibility tree is observed, so there is no picture to magnify")
            return ActionResult(ran=True, image=await self.screen.capture(act.region))
        try:
            output, before = await self._input.perform(act), self._png
        except BadAction:
            if self._tree or act.presses:  # Looking for an element may have scrolled the page, or some keys acted.
                await self.screen.patiently(self.screen.settle())
                await self._look()
            raise
        await self._look()
        if act.presses and not output and self.captures and self._png == before:
            output = "That changed nothing on the screen."
        self._scrolls += isinstance(act, actions.Scroll)
        self._repeats += act == self._last and self._png == before
        self._last = act
        return ActionResult(ran=True, error=self.screen.refusal, output=output)

    async def _release(self) -> None:
        if not self._released:
            await super()._release()
            await self._screens.release(self.screen, healthy=not self._fault)
