"""Keys and text. The clipboard is kept here, because the browser's own outlives an episode."""

import re
import sys
import time

from ..keys import MODIFIERS, Chord
from .screen import Screen

_FOCUS = """(() => {
  const page = document.activeElement?.contentDocument ?? document, field = page.activeElement;
  const typed = field?.matches("textarea, input[type=text], input[type=password]") ?? false;
  const selected = !typed ? String(page.getSelection())
    : field.type === "password" ? "" : field.value.slice(field.selectionStart, field.selectionEnd);
  return {typed, selected, lines: field?.tagName === "TEXTAREA", list: Boolean(field?.closest("select"))};
})()"""
_CLEAR = """(() => {
  const page = desktop.front().contentDocument, field = page.activeElement;
  if (field?.matches("textarea, input[type=text], input[type=password]")) field.select(), page.execCommand("delete");
})()"""
_TO_END = """(() => {
  const field = desktop.front().contentDocument.activeElement;
  field.setSelectionRange?.(field.value.length, field.value.length);
})()"""
# What a browser's own window would do with these keys.
_DESKTOP = {
    "Alt+ArrowLeft": "desktop.traverse(-1)",
    "Alt+ArrowRight": "desktop.traverse(1)",
    "F5": "desktop.traverse(0)",
    "Control+r": "desktop.traverse(0)",
    "Control+Tab": "desktop.cycle(1)",
    "Control+PageDown": "desktop.cycle(1)",
    "Control+Shift+Tab": "desktop.cycle(-1)",
    "Control+PageUp": "desktop.cycle(-1)",
    "Control+j": "desktop.show('downloads')",
    **{f"Control+{n}": f"desktop.show(desktop.tabs()[{n - 1}] ?? desktop.tabs().at(-1))" for n in range(1, 10)},
}
_SCROLLING = ("PageUp", "PageDown", "Home", "End", "Space", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight")


def native(key: str) -> str:
    return "Meta" if key == "Control" and sys.platform == "darwin" else key


class Keyboard:
    def __init__(self, screen: Screen) -> None:
        self._screen, self._keys = screen, screen.page.keyboard
        self.held: set[str] = set()
        self._clipboard = ""
        self._now = time.time()

    def pause(self) -> None:
        """A list finds an option by the letters typed in the last second. That second passes here, and nowhere else."""
        self._now += 2

    async def _type_in_list(self, text: str) -> None:
        for letter in filter(str.isprintable, text):
            event = {"key": letter, "timestamp": self._now}
            if letter == " ":
                event |= {"code": "Space", "windowsVirtualKeyCode": 32}
            await self._screen.cdp.send("Input.dispatchKeyEvent", event | {"type": "keyDown", "text": letter})
            await self._screen.cdp.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})

    async def hold(self, chord: Chord) -> None:
        """Modifiers stay down. Any other key acts once, as it would at the start of a long press."""
        for key in chord:
            if key not in MODIFIERS:
                await self.press((key,))
            elif key not in self.held:
                self.held.add(key)
                await self._keys.down(native(key))

    async def release(self, chord: Chord) -> None:
        for key in self.held.intersection(chord):
            self.held.remove(key)
            await self._keys.up(native(key))

    async def press(self, chord: Chord) -> None:
        pressed = [key for key in MODIFIERS if key in chord and key not in self.held]
        await self.hold(tuple(pressed))
        for key in (key for key in chord if key not in MODIFIERS):
            await self._strike(key)
        await self.release(tuple(pressed))

    async def _strike(self, key: str) -> None:
        control, shift = "Control" in self.held, "Shift" in self.held
        plain = key.lower() if len(key) == 1 else key
        if script := _DESKTOP.get("+".join([*(each for each in MODIFIERS if each in self.held), plain])):
            await self._screen.evaluate(script)
        elif (control and plain == "v") or (shift and key == "Insert"):
            if self._clipboard and (await self._screen.evaluate(_FOCUS))["typed"]:
                await self._keys.insert_text(self._clipboard)
        elif (control and plain in ("c", "x", "Insert")) or (shift and key == "Delete"):
            focus = await self._screen.evaluate(_FOCUS)
            self._clipboard = focus["selected"] or self._clipboard
            if plain in ("x", "Delete") and focus["typed"] and focus["selected"]:
                await self._screen.evaluate("desktop.front().contentDocument.execCommand('delete')")
        else:
            struck = key.upper() if shift and len(key) == 1 else plain if control else key
            letter = " " if key == "Space" else struck
            if len(letter) == 1 and self.held <= {"Shift"} and (await self._screen.evaluate(_FOCUS))["list"]:
                await self._type_in_list(letter)
            else:
                await self._keys.press(struck)
            if key in _SCROLLING:
                await self._screen.next_frame()
        await self._screen.settle()

    async def clear(self) -> None:
        """Empty the text field that has the focus."""
        await self._screen.evaluate(_CLEAR)

    async def to_end(self) -> None:
        """Put the caret after the text of the field that has the focus."""
        await self._screen.evaluate(_TO_END)

    async def type(self, text: str) -> None:
        """Text goes into a text field in one piece. Anywhere else, and for Tab and Enter, it is real keys."""
        text = text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
        for piece in filter(None, re.split(r"([\n\t])", text)):
            focus = await self._screen.evaluate(_FOCUS)
            if piece == "\t" or (piece == "\n" and not focus["lines"]):
                await self.press(("Tab" if piece == "\t" else "Enter",))
            elif focus["typed"]:
                await self._keys.insert_text(piece)
            else:
                await (self._type_in_list if focus["list"] else self._keys.type)(piece[:200])
                await self._screen.next_frame()
                await self._screen.settle()
