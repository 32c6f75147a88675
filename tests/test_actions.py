import pytest
from hypothesis import given
from hypothesis import strategies as st

from portalsim.agent_driver import actions
from portalsim.agent_driver.agents import split_spec
from portalsim.agent_driver.keys import parse_chords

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
    ],
)
def test_key_spellings(keys, chords):
    assert parse_chords(keys) == chords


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
