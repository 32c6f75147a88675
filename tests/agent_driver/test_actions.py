"""Reading key names, and checking actions."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portalsim.agent_driver import actions
from portalsim.agent_driver.agents import split_spec
from portalsim.agent_driver.keys import key_name, parse_chords

SCREEN = (1280, 800)


@pytest.mark.parametrize(
    ("keys", "chords"),
    [
        ("ctrl+a", [("Control", "a")]),
        (["CTRL", "A"], [("Control", "a")]),
        ("cmd + A", [("Control", "a")]),
        ("Return", [("Enter",)]),
        ("Page_Down", [("PageDown",)]),
        ("page down", [("PageDown",)]),
        ("ctrl++", [("Control", "+")]),
        ("+", [("+",)]),
        ("Tab shift+Tab", [("Tab",), ("Shift", "Tab")]),
        ("ARROWUP", [("ArrowUp",)]),
        ("ControlOrMeta+a", [("Control", "a")]),
        ("Control+KeyA", [("Control", "a")]),
        ("ISO_Left_Tab", [("Shift", "Tab")]),
        (["shift", "ISO_Left_Tab"], [("Shift", "Tab")]),
        ("ShiftLeft+Digit1 MetaRight+KeyZ", [("Shift", "1"), ("Control", "z")]),
        ("Super_L+KP_Page_Up NumpadEnter", [("Control", "PageUp"), ("Enter",)]),
        ("KP_Multiply NumpadDecimal Numpad7 at", [("*",), (".",), ("7",), ("@",)]),
        ("eacute Ntilde U20AC Lstroke \u00e9", [("\u00e9",), ("\u00d1",), ("\u20ac",), ("\u0141",), ("\u00e9",)]),
        ("XF86Back XF86ZoomIn", [("Alt", "ArrowLeft"), ("Control", "+")]),
        ("a t", [("a",), ("t",)]),
    ],
)
def test_key_spellings(keys, chords):
    assert parse_chords(keys) == chords


def test_every_key_of_each_family_has_a_name():
    symbols = """exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk plus comma
        minus period slash colon semicolon less equal greater question at bracketleft backslash bracketright
        asciicircum underscore grave braceleft bar braceright asciitilde"""
    assert "".join(map(key_name, symbols.split())) == string.punctuation
    codes = "Backquote Minus Equal Backslash BracketLeft BracketRight Semicolon Quote Comma Period Slash NumpadDivide"
    assert "".join(map(key_name, f"{codes} NumpadSubtract NumpadAdd".split())) == "`-=\\[];',.//-+"
    assert "".join(key_name(f"Key{letter}") for letter in string.ascii_uppercase) == string.ascii_lowercase
    same = """F1 F12 CapsLock NumLock ScrollLock AltGraph ContextMenu PrintScreen Pause Insert AudioVolumeMute
        MediaTrackNext MediaPlayPause XF86AudioPlay dead_acute"""
    assert list(map(key_name, same.split())) == same.split()
    openai = "ENTER ESC SPACE BACKSPACE DEL PAGEUP LEFT CTRL OPTION META WIN"
    expected = "Enter Escape Space Backspace Delete PageUp ArrowLeft Control Alt Control Control"
    assert list(map(key_name, openai.split())) == expected.split()


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (None, 'an object with a "type"'),
        ({"type": "clik"}, "did you mean 'click'?"),
        ({"type": "click", "x": 5}, "both x and y"),
        ({"type": "click", "x": 1280, "y": 5}, "off the screen"),
        ({"type": "click", "x": -1, "y": 5}, "off the screen"),
        ({"type": "click", "x": float("nan"), "y": 5}, "x: "),
        ({"type": "click", "x": True, "y": 5}, "must be a number"),
        ({"type": "type", "txt": "a"}, "did you mean 'text'?"),
        ({"type": "key", "keys": "Entr"}, "did you mean 'enter'?"),
        ({"type": "drag", "path": [[1, 1], {"x": 5, "y": 900}]}, "off the screen"),
        ({"type": "type", "text": "a" * 10_001}, "at most 10000 characters"),
        ({"type": "type", "text": "a\t\r\n" * 501}, "1,000 tabs and newlines, and this has 1,002"),
        ({"type": "key", "keys": "a", "repeat": 201}, "less than or equal to 200"),
        ({"type": "key", "keys": "a b c d e f", "repeat": 200}, "1,000 key presses, and this has 1,200"),
        ({"type": "key", "keys": "a " * 101}, "at most 100 items"),
        ({"type": "key_down", "keys": "a+" * 2000}, "at most 2,000 characters"),
        ({"type": "wait", "seconds": 100_001}, "less than or equal to 100000"),
        ({"type": "zoom", "region": [50, 50, 10, 10]}, "must have an area"),
    ],
)
def test_a_bad_action_names_its_cause(raw, cause):
    with pytest.raises(actions.BadAction) as caught:
        actions.parse(raw, SCREEN)
    assert cause in str(caught.value)


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=6,
)
FIELDS = sorted({name for kind in actions.KINDS.values() for name in kind.model_fields})


@given(st.sampled_from(list(actions.KINDS)), st.dictionaries(st.sampled_from(FIELDS), JUNK, max_size=3))
def test_any_action_is_on_the_screen_or_is_refused_in_one_line(kind, fields):
    try:
        act = actions.parse({"type": kind, **fields}, SCREEN)
    except actions.BadAction as error:
        assert "\n" not in str(error)
    else:
        assert all(0 <= x < 1280 and 0 <= y < 800 for x, y in act.points())


def test_an_agents_path_may_hold_a_drive_letter():
    assert split_spec(r"C:\my agents\agent.py:Class") == (r"C:\my agents\agent.py", "Class")
    assert split_spec(r"C:\agent.py") == (r"C:\agent.py", "")
    assert split_spec("reference") is None
