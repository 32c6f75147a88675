"""Key names, in any provider's spelling, as Playwright's."""

import re

from portalsim.world.errors import unknown

Chord = tuple[str, ...]
MODIFIERS = ("Control", "Shift", "Alt")
# The command key counts as Control, so that an agent's shortcuts do the same on every system.
_SPELLINGS = {
    "Control": "ctrl control controll controlr ctl cmd command meta metal super superl superr win windows",
    "Shift": "shift shiftl shiftr",
    "Alt": "alt altl altr option",
    "Enter": "enter return kpenter",
    "Escape": "escape esc",
    "Backspace": "backspace",
    "Delete": "delete del",
    "Insert": "insert ins",
    "Tab": "tab",
    "Space": "space spacebar",
    "Home": "home",
    "End": "end",
    "PageUp": "pageup prior pgup",
    "PageDown": "pagedown next pgdn",
    "CapsLock": "capslock",
    **{f"Arrow{way}": f"{way} arrow{way} {way}arrow".lower() for way in ("Up", "Down", "Left", "Right")},
    **{f"F{n}": f"f{n}" for n in range(1, 13)},
    **{str(n): f"kp{n} digit{n}" for n in range(10)},
    "-": "minus kpsubtract",
    "+": "plus kpadd",
    "=": "equal equals",
    "/": "slash divide",
    "\\": "backslash",
    ",": "comma",
    ".": "period",
    ";": "semicolon",
    "'": "apostrophe quote",
    "`": "grave backquote",
    "[": "bracketleft",
    "]": "bracketright",
}
_NAMES = {spelling: key for key, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_NAMES |= {" ": "Space", "\n": "Enter", "\t": "Tab"}


def key_name(name: object) -> str:
    if isinstance(name, str) and len(name) == 1 and "!" <= name <= "~":
        return name
    text = str(name)
    if key := _NAMES.get(text) or _NAMES.get(re.sub(r"[\s_-]", "", text).lower()):
        return key
    raise ValueError(unknown("key", text[:40], [spelling for spelling in _NAMES if spelling.strip()]))


def _chord(names: list[object]) -> Chord:
    keys = list(dict.fromkeys(map(key_name, names)))
    if "Control" in keys or "Alt" in keys:
        keys = [key.lower() if len(key) == 1 else key for key in keys]
    return tuple(sorted(keys, key=lambda key: key not in MODIFIERS))


def parse_chords(keys: object) -> list[Chord]:
    """`"ctrl+a"` or `["CTRL", "A"]` is one chord, and `"Tab Tab Enter"` is three."""
    if isinstance(keys, list | tuple) and keys:
        return parse_chords(keys[0]) if len(keys) == 1 and isinstance(keys[0], str) else [_chord(list(keys))]
    if not isinstance(keys, str) or not keys:
        raise ValueError('must be text such as "ctrl+a", or a list of key names')
    whole = len(keys) == 1 or re.sub(r"\s", "", keys).lower() in _NAMES
    words = [keys] if whole else re.sub(r"(?<=\w) *\+ *(?=\S)", "+", keys).split() or [" "]
    return [_chord(list(re.split(r"(?<=[^+])\+", word))) for word in words]
