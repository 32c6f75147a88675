"""An episode that is worked on the screen of our browser."""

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
from .browser.screens import Fill, Screens
from .browser.snapshot import Snapshot
from .browser.tree import Tree
from .checkpoint import Checkpoint
from .conditions import DEFAULT_CONDITIONS, Conditions
from .contract import ActionResult
from .episode import Episode
from .guides import guide_for

_SECONDS_PER_PRESS = 0.5
"""The seconds added to an action's deadline for each key that it presses, since each may load a page."""
_WITHOUT_INPUT = actions.Screenshot | actions.CursorPosition
"""The actions after which the last screenshot is given again. Only input changes a page, but `wait` looks anyway."""


def _fills_form(action: actions.ParsedAction | None) -> bool:
    """Whether an action types text or moves to another field."""
    is_tab = isinstance(action, actions.Key) and all(set(chord) <= {"Shift", "Tab"} for chord in action.keys)
    return is_tab or isinstance(action, actions.Type)


def _works_without_frame(action: actions.ParsedAction | None) -> bool:
    """Whether an action is a click or fills a form. Between two such, only a new page or a pop-up needs a frame."""
    return isinstance(action, actions.Click) or _fills_form(action)


def _describe_browser_failure(error: Exception) -> str:
    """Describe a failure of the browser in one line."""
    hung = isinstance(error, TimeoutError)
    return f"the browser did not answer in {DEADLINE} s" if hung else f"the browser failed: {error}".splitlines()[0]


async def _open_screen(
    screens: Screens, attempt: Attempt, size: tuple[int, int], fill: Fill | None = None
) -> tuple[Screen, bytes]:
    """Show an attempt on a new screen. A backlog's screen reaches only today, so "End day" loads nothing after it."""
    if day := attempt.day:
        attempt.move(day=day)
    return await screens.open(attempt, size, fill)


class ScreenEpisode(Episode):
    """An episode in the browser. Each step's screenshot, and its tree if there is one, goes into `folder` too."""

    def __init__(
        self, attempt: Attempt, screens: Screens, screen: Screen, folder: Path, conditions: Conditions
    ) -> None:
        super().__init__(attempt, folder, conditions)
        self.screen, self._observation = screen, replace(self._observation, screen=screen.size)
        self._tree = Tree(screen, attempt.world) if conditions.has_tree else None
        self._screens, self._input = screens, Input(screen, self._tree)
        self._png = b""
        self._is_outdated = False
        """Whether the page has had input since `_png` was taken and the tree was read."""
        self._is_kept = True
        """Whether the latest step's screenshot is to be stored."""
        self.captures = True
        """Whether screenshots are taken. A proof reads the page itself, and turns them off."""
        self.uncopied = frozenset[str]()
        """In a fork, the kinds of key that act on something which its snapshot could not hold."""

    @classmethod
    async def open(
        cls,
        attempt: Attempt,
        screens: Screens,
        size: tuple[int, int],
        folder: Path,
        conditions: Conditions = DEFAULT_CONDITIONS,
        guide: str | None = None,
    ) -> Self:
        """Show an attempt on a screen, and make the first observation. With no `guide`, the conditions decide it."""
        if guide is None:
            guide = await asyncio.to_thread(guide_for, conditions.prompt, attempt.built)
        episode = None
        try:
            screen, png = await _open_screen(screens, attempt, size)
            episode = cls(attempt, screens, screen, folder, conditions)
            episode._png = png
            if episode._tree:
                await asyncio.wait_for(episode._tree.read(), DEADLINE)
        except Exception as error:
            if episode:
                await screens.release(episode.screen, healthy=False)
            elif isinstance(error, BrowserError):
                raise
            raise BrowserError(_describe_browser_failure(error)) from error
        try:
            episode._begin(guide)
        except OSError:
            await episode._release()
            raise
        return episode

    def _begin(self, guide: str) -> None:
        super()._begin(guide)
        self._store_screen(0, self._png)

    def resume(self, checkpoint: Checkpoint, folder: Path) -> None:
        super().resume(checkpoint, folder)
        if not checkpoint.ended:
            self._store_screen(checkpoint.step, self._png)

    async def _begin_day(self) -> None:
        """Move to a new screen, which has none of the last one's pages, history, drafts or clipboard."""
        self._released = True  # Its browser is given back first, for the new screen to use.
        await self._screens.release(self.screen, healthy=True, spare=False)
        self.screen, self._png = await _open_screen(self._screens, self.attempt, self.screen.size)
        self._released = self._is_outdated = False
        self._tree = Tree(self.screen, self.attempt.world) if self._tree else None
        self._input, self._last_action = Input(self.screen, self._tree), None
        self.uncopied = frozenset()
        if self._tree:
            await asyncio.wait_for(self._tree.read(), DEADLINE)

    async def snapshot(self) -> Snapshot:
        """Read the state of the screen, for a fork."""
        return await Snapshot.of(self.screen, self._input, self.attempt.mount)

    async def wake(self, snapshot: Snapshot) -> bool:
        """End a fork's rest on a new screen that shows a snapshot. Return whether it looks just as the old one did."""
        before = self._png, self._tree and self._tree.text

        async def fill(screen: Screen) -> None:
            self._tree = Tree(screen, self.attempt.world) if self._tree else None
            self._input = Input(screen, self._tree)
            await snapshot.show(screen, self._input, self.attempt.mount)

        self.screen, self._png = await _open_screen(self._screens, self.attempt, self.screen.size, fill)
        self._released, self.uncopied = False, self.uncopied | snapshot.unreadable
        if self._tree:
            await asyncio.wait_for(self._tree.read(), DEADLINE)
            self._tree.use_latest_numbers()
        return (self._png, self._tree and self._tree.text) == before

    async def _capture(self) -> None:
        """Take a new screenshot and read the tree, if the page has had input, and as far as they are wanted."""
        if not self._is_outdated:
            return
        if self._tree:
            self._png, _ = await asyncio.gather(self.screen.capture(), self._tree.read())
        elif self.captures:
            self._png = await self.screen.capture()
        else:
            await self.screen.draw()
        self._is_outdated = False

    async def _look(self, ends_turn: bool) -> None:
        self._is_kept = ends_turn or self.keep == "all"
        if self._is_kept:
            async with asyncio.timeout(DEADLINE):
                await run_on(self.screen.loop, self._capture())

    def _update_observation(self, png: bytes | None = None, **more: Any) -> None:
        self._input.pause()
        if self._tree:
            self._tree.use_latest_numbers()
            more["tree"] = self._tree.text
        super()._update_observation((png or self._png) if self.conditions.has_pictures else None, **more)

    def _store_screen(self, number: int, png: bytes) -> None:
        (self.folder / f"{number:04}.png").write_bytes(png)
        if self._tree:
            (self.folder / f"{number:04}.txt").write_text(self._tree.text, "utf-8", errors="replace")

    def _record(self, number: int, result: ActionResult) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if result.image or self._fault or self._is_kept:
            self._store_screen(number, result.image or self._png)
            fields["screenshot"] = f"{number:04}.png"
        element_point, self._input.element_point = self._input.element_point, None
        return fields | ({"point": [round(each) for each in element_point]} if element_point else {})

    def _parse(self, raw: object) -> actions.ParsedAction:
        return actions.parse(raw, self.screen.size)

    def _describe_outage(self, error: Exception) -> str:
        return _describe_browser_failure(error)

    async def _perform(self, action: actions.ParsedAction) -> ActionResult:
        async with asyncio.timeout(DEADLINE + action.presses * _SECONDS_PER_PRESS):
            return await run_on(self.screen.loop, self._perform_in_browser(action))

    async def _perform_in_browser(self, action: actions.ParsedAction) -> ActionResult:
        if isinstance(action, actions.Zoom):
            if self.conditions.observe == "tree":
                raise BadAction("zoom: only the accessibility tree is observed, so there is no picture to magnify")
            await self._capture()
            return ActionResult(ran=True, image=await self.screen.capture(action.region))
        # Whether a step is compared with the screen before it does not depend on `keep`, and so no result does.
        is_repeat = action == self._last_action
        may_be_idle = bool(action.presses) and self.captures and not (self._in_batch and _fills_form(action))
        if is_repeat or may_be_idle:
            await self._capture()
        elif self._is_outdated and (
            self.screen.needs_frame or not all(map(_works_without_frame, (self._last_action, action)))
        ):
            await self.screen.draw()
        before = self._png
        try:
            output = await self._input.perform(action)
        except BadAction:
            if self._tree or action.presses:  # Looking for an element may have scrolled the page, or some keys acted.
                await self.screen.with_slow_frames(self.screen.settle())
                self._is_outdated = True
            raise
        self._is_outdated |= not isinstance(action, _WITHOUT_INPUT)
        if is_repeat or may_be_idle:
            await self._capture()
        if may_be_idle and not output and self._png == before:
            output = "That changed nothing on the screen."
        self._scrolls += isinstance(action, actions.Scroll)
        self._repeats += is_repeat and self._png == before
        self._last_action = action
        return ActionResult(ran=True, error=self.screen.refusal, output=output)

    async def _release(self) -> None:
        if not self._released:
            await super()._release()
            await self._screens.release(self.screen, healthy=not self._fault, spare=self._day is None)
