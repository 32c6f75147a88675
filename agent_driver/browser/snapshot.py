"""A snapshot of a screen: its tabs' pages and all that input has left in them, which another screen can then show."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

from portalsim.portals.kit.app import Mount

from . import BrowserError
from .input import Input, InputState
from .screen import Screen

_KEY_CODES = {"Escape": 27, "F19": 130}
"""The keys that snapshot.js asks for. F19 does nothing, but a page counts it as use of the keyboard."""


@cache
def _script() -> str:
    return (files(__package__) / "snapshot.js").read_text("utf-8")


def _secrets(mount: Mount) -> tuple[str, ...]:
    """List the values that tie a page to its attempt."""
    return mount.token, mount.csrf, mount.draft_key


@dataclass(frozen=True)
class Snapshot:
    """The state of one screen between two steps. It holds no browser and no world."""

    pages: str
    """What snapshot.js read, as JSON."""
    secrets: tuple[str, ...]
    input: InputState
    obstacle: str | None
    """Why another screen cannot be put into this state, if it cannot."""
    unreadable: frozenset[str]
    """The kinds of key, `undo` or `scrolling`, that act on something which the browser lets no script read."""

    @classmethod
    async def of(cls, screen: Screen, input: Input, mount: Mount) -> Self:
        """Read a screen, which this leaves as it is."""
        found = await screen.evaluate(f"{_script()}snapshot.read()")
        return cls(found["state"], _secrets(mount), input.state, found["obstacle"], frozenset(found["unreadable"]))

    async def show(self, screen: Screen, input: Input, mount: Mount) -> None:
        """Put this state into a screen that has had no input, and that shows `mount`. Await it on the screen's loop."""
        pages = self.pages
        for old, new in zip(self.secrets, _secrets(mount), strict=True):
            pages = pages.replace(old, new)
        await input.restore(self.input)
        reply = await _run(screen, f"{_script()}snapshot.write({json.dumps(pages)})")
        while not reply["done"]:
            await screen.with_slow_frames(_provide(screen, reply["value"]))
            reply = await _run(screen, "snapshot.write()")
        if pointer := reply["value"]:
            move = {"type": "mouseMoved", "x": pointer["x"], "y": pointer["y"]}
            await screen.frames.during(screen.cdp.send("Input.dispatchMouseEvent", move))


async def _provide(screen: Screen, wanted: dict[str, Any]) -> None:
    """Give the page what snapshot.js has asked for, and cannot do by script: a click, a key press or a frame."""
    if point := wanted.get("click"):
        click = {"x": point[0], "y": point[1], "button": "left", "clickCount": 1}
        for kind in ("mousePressed", "mouseReleased"):
            await screen.cdp.send("Input.dispatchMouseEvent", click | {"type": kind})
    elif key := wanted.get("key"):
        press = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
        for kind in ("rawKeyDown", "keyUp"):
            await screen.cdp.send("Input.dispatchKeyEvent", press | {"type": kind})
    else:
        await screen.next_frame()


async def _run(screen: Screen, expression: str) -> Any:
    """Evaluate JavaScript as if after a click, without which a list does not open, nor Escape cancel a dialog."""
    options = {"expression": expression, "awaitPromise": True, "returnByValue": True, "userGesture": True}
    reply = await screen.with_slow_frames(screen.cdp.send("Runtime.evaluate", options))
    if "exceptionDetails" in reply:
        raise BrowserError(f"a script failed in the page: {reply['result'].get('description')}")
    return reply["result"]["value"]
