"""Carrying out an action in the browser, with the mouse and the keyboard."""

import json
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from portalsim.world.errors import unknown_name_message

from .. import actions
from ..actions import BadAction
from . import shortcuts
from .keyboard import Keyboard
from .mouse import Mouse
from .screen import Screen
from .tree import Tree

_ON_LINK = """((x, y) => {
  const frame = desktop.front();
  return Boolean(frame.contentDocument.elementFromPoint(x, y - frame.offsetTop)?.closest("a[href]"));
})"""


def _index_of(option: str, options: list[str]) -> int:
    """Return an option's index in a list. Case and spacing matter only between options that differ in nothing else."""
    loose = [" ".join(each.split()).casefold() for each in (option, *options)]
    if option not in options and loose[0] not in loose[1:]:
        raise BadAction(f"select: {unknown_name_message('option', option[:200], options)}")
    return options.index(option) if option in options else loose[1:].index(loose[0])


class InputState(NamedTuple):
    """What the mouse and the keyboard keep from one turn to the next."""

    pointer: tuple[float, float]
    held: tuple[str, ...]
    clipboard: str


class Input:
    """The mouse and keyboard of one screen. With a tree, an action may name an element in place of a point."""

    def __init__(self, screen: Screen, tree: Tree | None = None) -> None:
        self._tree = tree
        self._screen, self._keyboard = screen, Keyboard(screen)
        self._mouse = Mouse(screen.cdp, self._keyboard.native_modifiers)
        self._pointer = (0.0, 0.0)
        self.element_point: tuple[float, float] | None = None
        """The point at which an action's element was last found."""

    async def perform(self, action: actions.ParsedAction) -> str | None:
        """Carry out an action, wait until the page has drawn all that follows from it, and return any output."""
        self._screen.refusal, self._screen.notes = None, []
        try:
            output = await self._screen.with_slow_frames(self._perform(action))
        except BadAction as error:
            if not (held := self._keyboard.held.copy()):
                raise
            await self._keyboard.release(tuple(held))  # The rest of the batch, with its key_up, is not run.
            raise BadAction(f"{error} ({shortcuts.chord_name(held)} is no longer held)") from None
        return output or " ".join(self._screen.notes) or None

    @property
    def state(self) -> InputState:
        return InputState(self._pointer, tuple(sorted(self._keyboard.held)), self._keyboard.clipboard)

    async def restore(self, state: InputState) -> None:
        """Take up the state of another screen's mouse and keyboard."""
        self._pointer, self._keyboard.clipboard = state.pointer, state.clipboard
        await self._keyboard.hold(state.held)

    def pause(self) -> None:
        """Mark the gap between two turns. However long it really is, the page behaves as if it were always the same."""
        self._keyboard.pause()

    async def _perform(self, action: actions.ParsedAction) -> str | None:
        if isinstance(action, actions.Key | actions.KeyDown):
            self._keyboard.check(action.keys, holding=isinstance(action, actions.KeyDown))
        elif isinstance(action, actions.Scroll) and "Control" in {*action.modifiers, *self._keyboard.held}:
            raise BadAction(f"scrolling with Control held does nothing here: {shortcuts.NO_ZOOM}")
        elif isinstance(action, actions.AtPoint | actions.Select | actions.Navigate | actions.Back | actions.Forward):
            self._keyboard.pause()  # Such an action ends a type-ahead search in a list.
        if (number := actions.element_of(action)) is not None:
            await self._aim(action, number)
        if isinstance(action, actions.AtPoint) and action.points():
            self._pointer = action.points()[0]
        match action:
            case actions.Click(button="middle" | "wheel"):
                raise BadAction("the middle button does nothing here; use the left one")
            case actions.Back() | actions.Click(button="back"):
                await self._traverse(-1)
            case actions.Forward() | actions.Click(button="forward"):
                await self._traverse(1)
            case actions.Click():
                button = "right" if action.button == "right" else "left"
                async with self._keyboard.holding(action.modifiers):
                    await self._note_click_limits(button)
                    await self._mouse.click(*self._pointer, button=button, count=action.count)
            case actions.Move():
                await self._move(self._pointer)
            case actions.MouseDown() | actions.MouseUp():
                await self._move(self._pointer)
                await self._note_click_limits(action.button)
                await (self._mouse.down if isinstance(action, actions.MouseDown) else self._mouse.up)(
                    button=action.button
                )
            case actions.Drag():
                await self._drag(action)
            case actions.Scroll():
                await self._scroll(action)
            case actions.Select():
                await self._mouse.click(*self._pointer)
            case actions.Type():
                if action.clear:
                    await self._keyboard.clear()
                await self._keyboard.type(action.text)
                if action.enter:
                    self._keyboard.check([("Enter",)])
                    await self._keyboard.press(("Enter",))
            case actions.Key():
                for chord in action.keys * action.repeat:
                    await self._keyboard.press(chord)
                return None  # Each press has waited for the page.
            case actions.KeyDown() | actions.KeyUp():
                for chord in action.keys:
                    await (self._keyboard.hold if isinstance(action, actions.KeyDown) else self._keyboard.release)(
                        chord
                    )
            case actions.Navigate():
                await self._navigate(action.url)
            case actions.CursorPosition():
                return f"X={self._pointer[0]:g},Y={self._pointer[1]:g}"
            case actions.Wait():
                self.pause()  # Nothing else on these pages changes with time.
                return None
            case _:
                return None
        await self._screen.settle()
        return None

    async def _aim(self, action: actions.ParsedAction, number: int) -> None:
        """Move the pointer to an element: into a field that is to be typed in, or onto a list's option."""
        if self._tree is None:
            raise BadAction(f"{action.type}: an element needs the accessibility tree, and only the screen is observed")
        element = await self._tree.find(number)
        if isinstance(action, actions.Type) and element.role != "textbox":
            raise BadAction(f"type: element {number} is a {element.role}, and only a textbox takes text")
        if isinstance(action, actions.Select) and element.role != "combobox":
            raise BadAction(f"select: element {number} is a {element.role}, and only a combobox has options")
        option = _index_of(action.option, element.options) if isinstance(action, actions.Select) else None
        self._pointer = self.element_point = await self._tree.scroll_to(number)
        if isinstance(action, actions.Type):
            await self._mouse.click(*self._pointer)
            await self._keyboard.to_end()
        elif option is not None:
            if not element.open:
                await self._mouse.click(*self._pointer)
                await self._screen.next_frame()
            self._pointer = await self._tree.scroll_to(number, option)

    async def _note_click_limits(self, button: str) -> None:
        """Tell the agent if a click does less here than in an ordinary browser."""
        if button == "right":
            self._screen.add_note(f"A right click opens nothing: {shortcuts.NO_MENU}.")
        elif self._keyboard.held and await self._screen.evaluate(f"{_ON_LINK}(...{json.dumps(self._pointer)})"):
            self._screen.add_note("No new tab or window can be opened here, so a link opens in its own tab.")

    async def _move(self, point: tuple[float, float], steps: int = 1) -> None:
        await self._screen.frames.during(self._mouse.move(*point, steps=steps))  # A page gets the move at a frame.

    async def _traverse(self, steps: int) -> None:
        """Go back or forward in the front tab's history."""
        if not await self._screen.evaluate(f"desktop.traverse({steps})"):
            raise BadAction(f"this tab has no page to go {'back' if steps < 0 else 'forward'} to")

    async def _drag(self, action: actions.Drag) -> None:
        async with self._keyboard.holding(action.modifiers):
            await self._move(action.path[0])
            await self._mouse.down()
            for self._pointer in action.path[1:]:
                await self._move(self._pointer, steps=2)
            await self._mouse.up()
        await self._screen.next_frame()

    async def _scroll(self, action: actions.Scroll) -> None:
        if not action.points() and self._pointer == (0, 0):
            self._pointer = self._screen.size[0] / 2, self._screen.size[1] / 2
        sideways = "Shift" in {*action.modifiers, *self._keyboard.held} and not action.dx
        await self._move(self._pointer)
        await self._screen.frames.during(self._mouse.wheel(*((action.dy, 0) if sideways else (action.dx, action.dy))))
        await self._screen.next_frame()

    async def _navigate(self, url: str) -> None:
        """Go to a tab by its name, or to a page within one, such as `ehr/handbook`. Refuse any other address."""
        tabs: list[str] = await self._screen.evaluate("desktop.tabs()")
        desktop = urlsplit(self._screen.url)
        root = desktop.path.removesuffix("desktop/")
        path = url.strip().removeprefix(f"{desktop.scheme}://{desktop.netloc}").removeprefix(root).lstrip("/")
        tab, _, rest = path.partition("/")
        if tab not in tabs or not re.fullmatch(r"[\w/-]*(\?[\w=&%+.-]*)?", rest, re.A):
            raise BadAction(f"this browser reaches only its own portals: {', '.join(tabs)}")
        target = f"{root}{tab}/{rest}" if rest and tab != "downloads" else None
        await self._screen.evaluate(f"desktop.show({json.dumps(tab)}, {json.dumps(target)})")
