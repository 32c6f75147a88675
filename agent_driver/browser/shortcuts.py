"""What each chord does on an episode's desktop, or why it does nothing there.

A chord is written with its modifiers in order, as `Control+Shift+Tab`. The tables are the same on every system.
"""

import re
from collections.abc import Collection

from ..keys import MODIFIERS

# The script for each chord that a browser's own window would handle.
DESKTOP = {
    **dict.fromkeys(("Alt+ArrowLeft", "Control+["), "desktop.traverse(-1)"),
    **dict.fromkeys(("Alt+ArrowRight", "Control+]"), "desktop.traverse(1)"),
    **dict.fromkeys(("F5", "Shift+F5", "Control+F5", "Control+r", "Control+Shift+r"), "desktop.traverse(0)"),
    **dict.fromkeys(("Control+Tab", "Control+PageDown"), "desktop.cycle(1)"),
    **dict.fromkeys(("Control+Shift+Tab", "Control+PageUp"), "desktop.cycle(-1)"),
    "Alt+Home": "desktop.show(desktop.front().dataset.tab, desktop.front().dataset.home)",
    "Control+j": "desktop.show('downloads')",
    **{f"Control+{n}": f"desktop.show(desktop.tabs()[{n - 1}] ?? desktop.tabs().at(-1))" for n in range(1, 10)},
}
COPY = ("Control+c", "Control+Insert")
CUT = ("Control+x", "Shift+Delete")
PASTE = ("Control+v", "Control+Shift+v", "Shift+Insert")

_MOVES = {
    "ArrowLeft": "moveLeft",
    "ArrowRight": "moveRight",
    "ArrowUp": "moveUp",
    "ArrowDown": "moveDown",
    "Home": "moveToBeginningOfLine",
    "End": "moveToEndOfLine",
    "PageUp": "movePageUp",
    "PageDown": "movePageDown",
    "Control+ArrowLeft": "moveWordLeft",
    "Control+ArrowRight": "moveWordRight",
    "Control+ArrowUp": "moveParagraphBackward",
    "Control+ArrowDown": "moveParagraphForward",
    "Control+Home": "moveToBeginningOfDocument",
    "Control+End": "moveToEndOfDocument",
}
# Chromium's editing command for each chord in a text field. It is sent with the key, since macOS binds other ones.
EDITING = {
    **_MOVES,
    **{re.sub(r"(\w+)$", r"Shift+\1", chord): f"{move}AndModifySelection" for chord, move in _MOVES.items()},
    "Backspace": "deleteBackward",
    "Shift+Backspace": "deleteBackward",
    "Delete": "deleteForward",
    "Control+Backspace": "deleteWordBackward",
    "Control+Delete": "deleteWordForward",
    "Control+Shift+Backspace": "deleteToBeginningOfLine",
    "Control+Shift+Delete": "deleteToEndOfLine",
    "Control+a": "selectAll",
    "Control+z": "undo",
    "Control+y": "redo",
    "Control+Shift+z": "redo",
}
_FIND = ("Control+f", "Control+g", "Control+Shift+g", "F3", "Shift+F3", "Control+Enter")
_OPEN_LIST = ("Alt+ArrowDown", "Alt+ArrowUp")
_PLAIN = [shift + key for key in ("Tab", "Enter", "Escape", "Space") for shift in ("", "Shift+")]
_SUPPORTED = {*DESKTOP, *COPY, *CUT, *PASTE, *EDITING, *_FIND, *_OPEN_LIST, *_PLAIN}

NO_ZOOM = "pages cannot be zoomed; the zoom action magnifies a region, and a document has Zoom in and Zoom out buttons"
NO_MENU = "there are no menus; copy with ctrl+c, paste with ctrl+v, and use the page's own buttons"
_ONLY_PROGRAM = "this browser is the only program, and its window is fixed; change tabs with ctrl+Tab, or click one"
_REASONS = {
    NO_ZOOM: "Control++ Control+= Control+- Control+0 Control+Shift++ Control+Shift+= Control+Shift+- Control+_",
    NO_MENU: "ContextMenu F10 Shift+F10 Alt Alt+f Alt+e Alt+Space",
    _ONLY_PROGRAM: "Alt+Tab Shift+Alt+Tab Alt+F4 Alt+F2 Alt+Escape Control+q Control+m Control+Space Control+Escape "
    "Control+Shift+Escape Control+Alt+t Control+Alt+Delete F11",
    "tabs cannot be opened or closed; every portal has one at the top of the screen, and ctrl+Tab changes them": (
        "Control+t Control+n Control+w Control+F4 Control+Shift+t Control+Shift+n Control+Shift+w"
    ),
    "there is no address bar; click a tab at the top of the screen, or follow the page's links": (
        "Control+l Control+k Control+e Alt+d F6 Shift+F6"
    ),
    "pages cannot be printed or saved; to keep a document, open it and press its Download button": (
        "Control+p Control+Shift+p Control+s Control+Shift+s"
    ),
    "there are no bookmarks and no list of history; alt+Left goes back a page": (
        "Control+d Control+Shift+d Control+h Control+Shift+b Control+Shift+o"
    ),
    "this computer's only files are in the Downloads tab, which ctrl+j shows": "Control+o",
    "there are no developer tools and no page source; read the screen, or search it with ctrl+f": (
        "F12 Control+u Control+Shift+i Control+Shift+j Control+Shift+c"
    ),
    "there is no screen capture program; the screenshot action shows the screen": (
        "PrintScreen Alt+PrintScreen Shift+PrintScreen Control+PrintScreen"
    ),
    "this keyboard has no locks, dead keys or other layouts; the type action enters any character as it is given": (
        "CapsLock NumLock ScrollLock Insert AltGraph Compose"
    ),
    "a modifier does nothing alone, and there is no system menu; join it to a key, as in ctrl+f, or use key_down": (
        "Control Shift Control+Shift Control+Alt Shift+Alt"
    ),
}
_REASON_BY_CHORD = {chord: reason for reason, chords in _REASONS.items() for chord in chords.split()}
_DEFAULT_REASON = (
    "use the page's own controls; the shortcuts are those for editing text, ctrl+f to find, "
    "ctrl+Tab to change tabs, alt+Left to go back and F5 to reload"
)


def chord_name(held: Collection[str], key: str = "") -> str:
    """Write the held modifiers and the key, if any, as a chord of the tables."""
    key = key.lower() if len(key) == 1 else key
    return "+".join([*(each for each in MODIFIERS if each in held), *filter(None, [key])])


def refusal(held: Collection[str], key: str = "") -> str | None:
    """Say why a chord cannot be pressed and what to do instead, or return None if it can be."""
    chord = chord_name(held, key)
    if chord in _SUPPORTED or (len(key) == 1 and set(held) <= {"Shift"}):
        return None
    return f"{chord} does nothing here: {_REASON_BY_CHORD.get(chord, _DEFAULT_REASON)}"
