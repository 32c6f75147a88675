"""Pressing keys and typing text. The clipboard is kept here, because the browser's own would outlive an episode."""

import json
import re
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from ..actions import BadAction
from ..keys import MODIFIERS, Chord
from . import shortcuts
from .screen import Screen

# The focus is in a tab's page, or in the desktop's find bar.
_FIND_FIELD = """const page = document.activeElement?.contentDocument ?? document, field = page.activeElement;
  const typed = field?.matches("textarea, input[type=text], input[type=password]") ?? false;"""
_DESCRIBE_FOCUS = """const selected = !typed ? String(page.getSelection())
    : field.type === "password" ? "" : field.value.slice(field.selectionStart, field.selectionEnd);
  return {typed, selected, lines: field?.tagName === "TEXTAREA", list: Boolean(field?.closest("select"))};"""
_SCROLLING_KEYS = ("PageUp", "PageDown", "Home", "End", "Space", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight")
_KEY_CODES = {
    **{"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "PageUp": 33, "PageDown": 34, "End": 35},
    **{"Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46, "F3": 114},
}
_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_MODIFIER_CODES = {"Shift": 16, "Control": 17, "Alt": 18, "Meta": 91}
_SHIFTED = str.maketrans("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?')
_OPTIONS_IN_ERROR = 12
"""How many of a list's options an error names."""
_NO_FIELD = "no text field has the focus; click one first"


def native_modifier(key: str) -> str:
    """Return the key to hold down for a modifier. On macOS, Control would turn a click into a right click."""
    return "Meta" if key == "Control" and sys.platform == "darwin" else key


class Keyboard:
    """The keyboard of one screen, with its held modifiers and its clipboard."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.held: set[str] = set()
        self.clipboard = ""
        self._searching = False
        """Whether a letter that is typed in a list joins the letters before it."""

    def pause(self) -> None:
        """End a list's type-ahead search, as a second's pause does in an ordinary browser. Real time never ends it."""
        self._searching = False

    def check(self, chords: Iterable[Chord], holding: bool = False) -> None:
        """Raise, before any chord is pressed, if one does nothing here. With `holding`, modifiers stay down."""
        held = set(self.held)
        for chord in chords:
            down = held | {key for key in chord if key in MODIFIERS}
            for key in [key for key in chord if key not in MODIFIERS] or ([] if holding else [""]):
                if why := shortcuts.refusal(down, key):
                    raise BadAction(why)
            held = down if holding else held

    async def hold(self, chord: Chord) -> None:
        """Hold a chord's modifiers down. Any other key acts once, as it would at the start of a long press."""
        for key in chord:
            if key not in MODIFIERS:
                await self._press_key(key)
            elif key not in self.held:
                self.held.add(key)
                await self._send_modifier(key, "rawKeyDown")

    async def release(self, chord: Chord) -> None:
        for key in self.held.intersection(chord):
            self.held.remove(key)
            await self._send_modifier(key, "keyUp")

    def native_modifiers(self) -> int:
        """Return the bits of the modifiers that are held, as a click carries them on this system."""
        return sum(_MODIFIER_BITS[native_modifier(each)] for each in self.held)

    async def _send_modifier(self, key: str, type: str) -> None:
        key = native_modifier(key)
        event = {"type": type, "key": key, "code": f"{key}Left", "windowsVirtualKeyCode": _MODIFIER_CODES[key]}
        await self._screen.cdp.send("Input.dispatchKeyEvent", event | {"modifiers": self.native_modifiers()})

    async def _insert(self, text: str) -> None:
        await self._screen.cdp.send("Input.insertText", {"text": text})

    @asynccontextmanager
    async def holding(self, keys: Iterable[str]) -> AsyncIterator[None]:
        """Hold the modifiers among `keys` down during a block."""
        pressed = tuple(key for key in keys if key in MODIFIERS and key not in self.held)
        await self.hold(pressed)
        try:
            yield
        except BadAction:
            await self.release(pressed)
            raise
        await self.release(pressed)

    async def press(self, chord: Chord) -> None:
        async with self.holding(chord):
            await self.hold(chord)

    async def _at_focus(self, script: str) -> Any:
        """Run a script in which `field` is the focused element, and `typed` is whether that is a text field."""
        return await self._screen.evaluate(f"(() => {{{_FIND_FIELD} {script}}})()")

    async def _press_key(self, key: str) -> None:
        """Press one key that is not a modifier, with the modifiers that are held."""
        chord = shortcuts.chord_name(self.held, key)
        letter = " " if key == "Space" else key
        if "Shift" in self.held and len(letter) == 1 and len(letter.upper()) == 1:
            letter = letter.translate(_SHIFTED).upper()
        searching, self._searching = self._searching, False
        if script := shortcuts.DESKTOP.get(chord):
            if await self._screen.evaluate(script) is False:
                self._screen.add_note(f"{chord} did nothing: this tab has no page to go to.")
        elif chord in shortcuts.PASTE:
            await self._paste()
        elif chord in (*shortcuts.COPY, *shortcuts.CUT):
            await self._copy(cut=chord in shortcuts.CUT)
        elif len(letter) == 1 and self.held <= {"Shift"} and (key != "Space" or searching):
            await self._type_character(letter, searching)
        else:
            editing = chord in shortcuts.EDITING and (chord == "Control+a" or await self._at_focus("return typed;"))
            await self._send(letter, [shortcuts.EDITING[chord]] if editing else [])
            if key in _SCROLLING_KEYS:
                await self._screen.next_frame()
        await self._screen.settle()

    async def _send(self, key: str, commands: list[str]) -> None:
        """Send a real key press, with the editing commands that it stands for."""
        code = ord(key.upper()) if re.fullmatch("[a-zA-Z0-9]", key) else _KEY_CODES.get(key, 0)
        event = {
            "key": key,
            "windowsVirtualKeyCode": code,
            "modifiers": sum(_MODIFIER_BITS[each] for each in self.held),
        }
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        down = {"type": "keyDown", "text": text} if text and self.held <= {"Shift"} else {"type": "rawKeyDown"}
        await self._screen.cdp.send("Input.dispatchKeyEvent", event | down | {"commands": commands})
        await self._screen.cdp.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})

    async def _type_character(self, letter: str, searching: bool) -> None:
        """Type the character of one key into the text field or the list that has the focus."""
        focus = await self._at_focus(_DESCRIBE_FOCUS)
        if focus["list"]:
            await self._choose(letter, searching, whole=False)
        elif focus["typed"]:
            await self._send(letter, [])
        else:
            self._screen.add_note(f"Nothing was typed: {_NO_FIELD}.")

    async def _choose(self, text: str, searching: bool, whole: bool) -> None:
        """Choose the option of the focused list that typed text matches."""
        missed = await self._at_focus(f"return desktop.choose(field, ...{json.dumps([text, searching, whole])})")
        if missed:
            options = ", ".join(map(repr, missed["options"][:_OPTIONS_IN_ERROR])) + ", ..." * (
                len(missed["options"]) > _OPTIONS_IN_ERROR
            )
            raise BadAction(f"no option of the list matches {missed['text'][:80]!r}; its options are {options}")
        self._searching = True

    async def _copy(self, cut: bool) -> None:
        focus = await self._at_focus(_DESCRIBE_FOCUS)
        if not focus["selected"]:
            self._screen.add_note("Nothing was copied: no text is selected, or it is a password.")
            return
        self.clipboard = focus["selected"]
        if cut and focus["typed"]:
            await self._at_focus("page.execCommand('delete')")
        else:
            self._screen.add_note(f"Copied {len(self.clipboard):,} character{'s' * (len(self.clipboard) > 1)}.")

    async def _paste(self) -> None:
        if self.clipboard and (await self._at_focus(_DESCRIBE_FOCUS))["typed"]:
            await self._insert(self.clipboard)
        else:
            self._screen.add_note(f"Nothing was pasted: {_NO_FIELD if self.clipboard else 'nothing has been copied'}.")

    async def clear(self) -> None:
        """Empty the text field that has the focus."""
        self._searching = False
        await self._at_focus("if (typed) field.select(), page.execCommand('delete');")

    async def to_end(self) -> None:
        """Put the caret after the text of the field that has the focus."""
        await self._at_focus("field.setSelectionRange?.(field.value.length, field.value.length);")

    async def type(self, text: str) -> None:
        """Type text, in one piece into a text field or a list. Tab and Enter are real keys, as are spaces elsewhere."""
        text = text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
        if not self.held <= {"Shift"}:
            chords = [({"\n": "Enter", "\t": "Tab", " ": "Space"}.get(letter, letter),) for letter in text]
            if len(chords) > 1:
                raise BadAction(f"text cannot be typed while {shortcuts.chord_name(self.held)} is held")
            self.check(chords)
            await self.hold(sum(chords, ()))
            return
        for piece in filter(None, re.split(r"([\n\t])", text)):
            focus = await self._at_focus(_DESCRIBE_FOCUS)
            if piece == "\t" or (piece == "\n" and not focus["lines"]):
                await self._press_key("Tab" if piece == "\t" else "Enter")
            elif focus["typed"]:
                await self._insert(piece)
            elif piece == " ":
                await self._press_key("Space")
            elif focus["list"]:
                await self._choose(piece, self._searching, whole=True)
            else:  # As real keys, its spaces would press whichever button has the focus.
                self._screen.add_note(f"{json.dumps(piece[:40], ensure_ascii=False)} was not typed: {_NO_FIELD}.")
