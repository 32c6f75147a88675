"""Moving the mouse, and pressing its buttons."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from .devtools import Session

_BUTTON_BITS = {"left": 1, "right": 2}


class Mouse:
    """The mouse of one page. `modifiers` gives the bits of the keys that are held down."""

    def __init__(self, cdp: Session, modifiers: Callable[[], int]) -> None:
        self._cdp, self._modifiers = cdp, modifiers
        self._x = self._y = 0.0
        self._buttons: list[str] = []
        """The buttons that are down, in the order in which they were pressed."""

    def _send(self, type: str, **fields: Any) -> Awaitable[object]:
        """Make an event of the mouse as it is now, to be sent when it is awaited."""
        buttons = sum(_BUTTON_BITS[each] for each in self._buttons)
        event = {"type": type, "x": self._x, "y": self._y, "modifiers": self._modifiers(), "buttons": buttons}
        return self._cdp.send("Input.dispatchMouseEvent", event | {"force": 0.5 if buttons else 0} | fields)

    def _move_to(self, x: float, y: float) -> Awaitable[object]:
        self._x, self._y = x, y
        return self._send("mouseMoved", button=self._buttons[-1] if self._buttons else "none")

    async def move(self, x: float, y: float, steps: int = 1) -> None:
        """Move to a point, in equal steps."""
        from_x, from_y = self._x, self._y
        for step in range(1, steps + 1):
            await self._move_to(from_x + (x - from_x) * step / steps, from_y + (y - from_y) * step / steps)

    def down(self, button: str = "left", count: int = 1) -> Awaitable[object]:
        self._buttons = [*(each for each in self._buttons if each != button), button]
        return self._send("mousePressed", button=button, clickCount=count)

    def up(self, button: str = "left", count: int = 1) -> Awaitable[object]:
        self._buttons = [each for each in self._buttons if each != button]
        return self._send("mouseReleased", button=button, clickCount=count)

    async def click(self, x: float, y: float, button: str = "left", count: int = 1) -> None:
        """Move to a point and click. The events are sent together, since a move alone would wait for a frame."""
        events = [self._move_to(x, y)]
        for number in range(1, count + 1):
            events += [self.down(button, number), self.up(button, number)]
        await asyncio.gather(*events)

    async def wheel(self, dx: float, dy: float) -> None:
        await self._send("mouseWheel", deltaX=dx, deltaY=dy)
