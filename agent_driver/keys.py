"""Reading key names in any provider's spelling: xdotool's keysyms, Playwright's keys and codes, and OpenAI's names.

A key is turned into the name that a page sees, such as `ArrowLeft` or `a`. A chord is keys that are pressed together.
"""

import re
import string
import unicodedata
from contextlib import suppress

from portalsim.world.errors import unknown_name_message

Chord = tuple[str, ...]
MODIFIERS = ("Control", "Shift", "Alt")
MAX_LENGTH = 2000
"""The most characters in an action's `keys`."""

# The command key counts as Control, so that an agent's shortcuts do the same on every system.
_CONTROL_SPELLINGS = "ctrl control ctl cmd command meta super hyper win windows os"


def _on_either_side(names: str) -> str:
    """Add the spellings for the left and right keys, such as `shiftl` and `shiftright`, to a list of names."""
    return " ".join(name + side for name in names.split() for side in ("", "l", "r", "left", "right"))


# Spellings are compared in lower case, with no spaces, hyphens or underscores.
_SPELLINGS = {
    "Control": _on_either_side(_CONTROL_SPELLINGS) + " controlormeta commandorcontrol cmdorctrl",
    "Shift": _on_either_side("shift"),
    "Alt": _on_either_side("alt option opt"),
    "Enter": "enter return linefeed isoenter",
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
    **{f"Arrow{way}": f"{way} arrow{way} {way}arrow".lower() for way in ("Up", "Down", "Left", "Right")},
    **{f"F{n}": f"f{n}" for n in range(1, 36)},
    **{str(n): f"kp{n} digit{n} numpad{n} num{n}" for n in range(10)},
    **{letter: f"key{letter}" for letter in string.ascii_lowercase},
    # Keys that stand for a chord.
    "Shift+Tab": "isolefttab backtab",
    "Alt+ArrowLeft": "browserback xf86back",
    "Alt+ArrowRight": "browserforward xf86forward",
    "Alt+Home": "browserhome xf86homepage",
    "Control+r": "browserrefresh xf86refresh xf86reload",
    "Control+f": "find",
    "Control+z": "undo",
    "Control+y": "redo",
    "Control+c": "copy xf86copy",
    "Control+x": "cut xf86cut",
    "Control+v": "paste xf86paste",
    "Control++": "zoomin xf86zoomin",
    "Control+-": "zoomout xf86zoomout",
    # Keys that are known, so that the keyboard can say why they do nothing here.
    "CapsLock": "capslock shiftlock",
    "NumLock": "numlock",
    "ScrollLock": "scrolllock",
    "PrintScreen": "printscreen print prtsc prtscr prntscrn sysreq",
    "ContextMenu": "contextmenu menu apps",
    "AltGraph": "altgraph altgr isolevel3shift modeswitch",
    "Compose": "compose multikey",
    "Pause": "pause break",
    "Clear": "clear begin",
    **{name: name.lower() for name in ("Fn", "Help", "Select", "Execute", "Cancel", "Power", "Sleep", "Eject")},
}
_CHARACTERS = """
    ! exclam  " quotedbl  # numbersign  $ dollar  % percent  & ampersand  ' apostrophe quote quoteright  ( parenleft
    ) parenright  * asterisk multiply  + plus add  , comma separator  - minus subtract hyphen  . period decimal
    / slash divide  : colon  ; semicolon  < less  = equal equals  > greater  ? question  @ at  [ bracketleft
    \\ backslash  ] bracketright  ^ asciicircum  _ underscore  ` grave backquote quoteleft  { braceleft  | bar
    } braceright  ~ asciitilde  ¡ exclamdown  ¢ cent  £ sterling  ¤ currency  ¥ yen  ¦ brokenbar  § section
    ¨ diaeresis  © copyright  ª ordfeminine  « guillemotleft guillemetleft  ¬ notsign  ® registered  ¯ macron
    ° degree  ± plusminus  ² twosuperior  ³ threesuperior  \u00b4 acute  ¶ paragraph  · periodcentered
    \u00b8 cedilla  ¹ onesuperior  º masculine ordmasculine  » guillemotright guillemetright  ¼ onequarter  ½ onehalf
    ¾ threequarters  ¿ questiondown  ß ssharp  ÷ division  € eurosign  \u2013 endash  \u2014 emdash  … ellipsis
    \u2018 leftsinglequotemark  \u2019 rightsinglequotemark  “ leftdoublequotemark  ” rightdoublequotemark
    ™ trademark  ≤ lessthanequal  ≥ greaterthanequal  ≠ notequal  \u00b5 mu
"""
_SPELLINGS |= {entry[0]: entry[2:] for entry in re.split(r"\s{2,}", _CHARACTERS.strip())}
_NAMES = {spelling: key for key, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_NAMES |= {" ": "Space", "\n": "Enter", "\r": "Enter", "\t": "Tab", "nobreakspace": "\u00a0"}
_ACCENTS = {
    **{name: name for name in ("acute", "grave", "circumflex", "tilde", "diaeresis", "cedilla", "caron", "macron")},
    **{"breve": "breve", "ogonek": "ogonek", "ring": "ring above", "abovedot": "dot above", "belowdot": "dot below"},
    **{"doubleacute": "double acute", "stroke": "stroke", "slash": "stroke", "oblique": "stroke"},
}
_DEVICE = re.compile(r"(xf86|audio|media|volume|browser|launch|brightness|dead)[a-z0-9]+|playpause|(next|prev)track")
"""Dead keys, and the families of keys that work a device or a program, such as `XF86AudioMute`."""


def _character(name: str) -> str | None:
    """Return the character that a keysym spells out, as `Eacute`, `Greek_alpha`, `U20AC` and `0x10020ac` do."""
    case = "capital" if name.rpartition("_")[2][:1].isupper() else "small"
    name = name.lower()
    with suppress(KeyError, ValueError):
        if code := re.fullmatch(r"(?:u|0x10)([0-9a-f]{4,6})|0x0*([0-9a-f]{2})", name):
            return chr(int(code[1] or code[2], 16))
        if name[1:] in _ACCENTS:
            return unicodedata.lookup(f"latin {case} letter {name[0]} with {_ACCENTS[name[1:]]}")
        if name in ("ae", "eth", "thorn", "oe"):
            return unicodedata.lookup(f"latin {case} {'ligature' if name == 'oe' else 'letter'} {name}")
        if name.startswith(("greek_", "cyrillic_")):
            return unicodedata.lookup(name.replace("_", f" {case} letter "))
    return None


def _look_up(name: str) -> str | None:
    """Look a name up in the table of spellings."""
    plain = re.sub(r"[\s_-]", "", name).lower()
    return _NAMES.get(name) or _NAMES.get(plain) or _NAMES.get(re.sub(r"^(kp|numpad)", "", plain))


def key_name(name: object) -> str:
    """Return a key's standard name, or raise `ValueError`. Some stand for a chord: `ISO_Left_Tab` is `Shift+Tab`."""
    text = str(name)
    if key := _look_up(text):
        return key
    if (letter := text if len(text) == 1 else _character(text)) and letter.isprintable():
        return _NAMES.get(letter, letter)
    if len(text) <= 40 and text.isprintable() and _DEVICE.fullmatch(text.replace("_", "").lower()):
        return text
    spellings = [spelling for spelling in _NAMES if spelling.strip()]
    raise ValueError(f"{unknown_name_message('key', text[:40], spellings)} (the type action enters any text)")


def _split(chord: str) -> list[str]:
    return re.split(r"(?<=[^+])\+", chord)


def _chord(names: list[object]) -> Chord:
    """Make a chord from key names, with its modifiers first."""
    keys = list(dict.fromkeys(key for name in names for key in _split(key_name(name))))
    if "Control" in keys or "Alt" in keys:
        keys = [key.lower() if key in string.ascii_uppercase else key for key in keys]
    return tuple(sorted(keys, key=lambda key: key not in MODIFIERS))


def parse_chords(keys: object) -> list[Chord]:
    """Read an action's `keys`: `"ctrl+a"` or `["CTRL", "A"]` is one chord, and `"Tab Tab Enter"` is three."""
    if len(keys if isinstance(keys, str) else str(keys)) > MAX_LENGTH:
        raise ValueError(f"must have at most {MAX_LENGTH:,} characters")
    if isinstance(keys, list | tuple) and keys:
        return parse_chords(keys[0]) if len(keys) == 1 and isinstance(keys[0], str) else [_chord(list(keys))]
    if not isinstance(keys, str) or not keys:
        raise ValueError('must be text such as "ctrl+a", or a list of key names')
    # "page down" is one key, but "a t" is not the key that is named "at".
    is_one_key = len(keys) == 1 or (re.fullmatch(r"\s*\w\w[\w\s]*", keys) and _look_up(keys))
    words = [keys] if is_one_key else re.sub(r"(?<=\w) *\+ *(?=\S)", "+", keys).split() or [" "]
    return [_chord(list(_split(word))) for word in words]
