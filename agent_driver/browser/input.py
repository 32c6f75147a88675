"""Carrying out one action."""

import json
import re
from typing import Literal
from urllib.parse import urlsplit

from portalsim.world.errors import unknown

from .. import actions
from ..actions import BadAction
from . import shortcuts
from .keyboard import Keyboard
from .screen import Screen
from .tree import Tree

_ON_LINK = """((x, y) => {
  const frame = desktop.front();
  return Boolean(frame.contentDocument.elementFromPoint(x, y - frame.offsetTop)?.closest("a[href]"));
})"""


def _place_of(option: str, options: list[str]) -> int:
    """Case and spacing matter only between options that differ in nothing else."""
    loose = [" ".join(each.split()).casefold() for each in (option, *options)]
    if option not in options and loose[0] not in loose[1:]:
        raise BadAction(f"select: {unknown('option', option[:200], options)}")
    return options.index(option) if option in options else loose[1:].index(loose[0])


class Input:
    def __init__(self, screen: Screen, tree: Tree | None = None) -> None:
        self._tree = tree
        self._screen, self._mouse = screen, screen.page.mouse
        self._keyboard = Keyboard(screen)
        self._pointer = (0.0, 0.0)
        self.aimed: tuple[float, float] | None = None
        """Where an element was last found."""

    async def perform(self, act: actions.Act) -> str | None:
        """Do it, wait until the page has drawn all that follows from it, and return any output."""
        self._screen.refusal, self._screen.notes = None, []
        try:
            output = await self._screen.patiently(self._perform(act))
        except BadAction as error:
            if not (held := self._keyboard.held.copy()):
                raise
            await self._keyboard.release(tuple(held))  # The rest of the batch, with its key_up, is not run.
            raise BadAction(f"{error} ({shortcuts.written(held)} is no longer held)") from None
        return output or " ".join(self._screen.notes) or None

    def pause(self) -> None:
        """Between turns. However long they really take, the page finds that the same time has passed."""
        self._keyboard.pause()

    async def _perform(self, act: actions.Act) -> str | None:
        if isinstance(act, actions.Key | actions.KeyDown):
            self._keyboard.check(act.keys, holding=isinstance(act, actions.KeyDown))
        elif isinstance(act, actions.Scroll) and "Control" in {*act.modifiers, *self._keyboard.held}:
            raise BadAction(f"scrolling with Control held does nothing here: {shortcuts.NO_ZOOM}")
        elif isinstance(act, actions.AtPoint | actions.Select | actions.Navigate | actions.Back | actions.Forward):
            self._keyboard.pause()  # It ends a search in a list.
        if (number := actions.element_of(act)) is not None:
            await self._aim(act, number)
        if isinstance(act, actions.AtPoint) and act.points():
            self._pointer = act.points()[0]
        match act:
            case actions.Click(button="middle" | "wheel"):
                raise BadAction("the middle button does nothing here; use the left one")
            case actions.Back() | actions.Click(button="back"):
                await self._traverse(-1)
            case actions.Forward() | actions.Click(button="forward"):
                await self._traverse(1)
            case actions.Click():
                button: Literal["left", "right"] = "right" if act.button == "right" else "left"
                async with self._keyboard.holding(act.modifiers):
                    await self._explain(button)
                    await self._mouse.click(*self._pointer, button=button, click_count=act.count)
            case actions.Move():
                await self._move(self._pointer)
            case actions.MouseDown() | actions.MouseUp():
                await self._move(self._pointer)
                await self._explain(act.button)
                await (self._mouse.down if isinstance(act, actions.MouseDown) else self._mouse.up)(button=act.button)
            case actions.Drag():
                await self._drag(act)
            case actions.Scroll():
                await self._scroll(act)
            case actions.Select():
                await self._mouse.click(*self._pointer)
            case actions.Type():
                if act.clear:
                    await self._keyboard.clear()
                await self._keyboard.type(act.text)
                if act.enter:
                    self._keyboard.check([("Enter",)])
                    await self._keyboard.press(("Enter",))
            case actions.Key():
                for chord in act.keys * act.repeat:
                    await self._keyboard.press(chord)
            case actions.KeyDown() | actions.KeyUp():
                for chord in act.keys:
                    await (self._keyboard.hold if isinstance(act, actions.KeyDown) else self._keyboard.release)(chord)
            case actions.Navigate():
                await self._navigate(act.url)
            case actions.CursorPosition():
                return f"X={self._pointer[0]:g},Y={self._pointer[1]:g}"
            case actions.Wait():
                self.pause()  # Nothing else on these pages changes with time.
                return None
            case _:
                return None
        await self._screen.settle()
        return None

    async def _aim(self, act: actions.Act, number: int) -> None:
        """Bring the pointer to an element: into a field that is to be typed in, or onto a list's option."""
        if self._tree is None:
            raise BadAction(f"{act.type}: an element needs the accessibility tree, and only the screen is observed")
        element = await self._tree.find(number)
        if isinstance(act, actions.Type) and element.role != "textbox":
            raise BadAction(f"type: element {number} is a {element.role}, and only a textbox takes text")
        if isinstance(act, actions.Select) and element.role != "combobox":
            raise BadAction(f"select: element {number} is a {element.role}, and only a combobox has options")
        option = _place_of(act.option, element.options) if isinstance(act, actions.Select) else None
        self._pointer = self.aimed = await self._tree.reach(number)
        if isinstance(act, actions.Type):
            await self._mouse.click(*self._pointer)
            await self._keyboard.to_end()
        elif option is not None:
            if not element.open:
                await self._mouse.click(*self._pointer)
                await self._screen.next_frame()
            self._pointer = await self._tree.reach(number, option)

    async def _explain(self, button: str) -> None:
        """Say so if a click does less than in an ordinary browser."""
        if button == "right":
            self._screen.tell(f"A right click opens nothing: {shortcuts.NO_MENU}.")
        elif self._keyboard.held and await self._screen.evaluate(f"{_ON_LINK}(...{json.dumps(self._pointer)})"):
            self._screen.tell("No new tab or window can be opened here, so a link opens in its own tab.")

    async def _move(self, point: tuple[float, float], steps: int = 1) -> None:
        await self._screen.frames.during(self._mouse.move(*point, steps=steps))  # A page hears of it at a frame.

    async def _traverse(self, steps: int) -> None:
        if not await self._screen.evaluate(f"desktop.traverse({steps})"):
            raise BadAction(f"this tab has no page to go {'back' if steps < 0 else 'forward'} to")

    async def _drag(self, act: actions.Drag) -> None:
        async with self._keyboard.holding(act.modifiers):
            await self._move(act.path[0])
            await self._mouse.down()
            for self._pointer in act.path[1:]:
                await self._move(self._pointer, steps=2)
            await self._mouse.up()
        await self._screen.next_frame()

    async def _scroll(self, act: actions.Scroll) -> None:
        if not act.points() and self._pointer == (0, 0):
            self._pointer = self._screen.size[0] / 2, self._screen.size[1] / 2
        sideways = "Shift" in {*act.modifiers, *self._keyboard.held} and not act.dx
        await self._move(self._pointer)
        await self._screen.frames.during(self._mouse.wheel(*((act.dy, 0) if sideways else (act.dx, act.dy))))
        await self._screen.next_frame()

    async def _navigate(self, url: str) -> None:
        """Only to a tab by its name, or to a page within one, such as `ehr/handbook`."""
        tabs: list[str] = await self._screen.evaluate("desktop.tabs()")
        desktop = urlsplit(self._screen.page.url)
        root = desktop.path.removesuffix("desktop/")
        path = url.strip().removeprefix(f"{desktop.scheme}://{desktop.netloc}").removeprefix(root).lstrip("/")
        tab, _, rest = path.partition("/")
        if tab not in tabs or not re.fullmatch(r"[\w/-]*(\?[\w=&%+.-]*)?", rest, re.A):
            raise BadAction(f"this browser reaches only its own portals: {', '.join(tabs)}")
        target = f"{root}{tab}/{rest}" if rest and tab != "downloads" else None
        await self._screen.evaluate(f"desktop.show({json.dumps(tab)}, {json.dumps(target)})")
