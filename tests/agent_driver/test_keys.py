"""Find in page, lists, editing keys, and the keys that do nothing here."""

import re
from io import BytesIO
from types import SimpleNamespace

import pytest
from PIL import Image

from portalsim.agent_driver.actions import MAX_BATCH
from portalsim.agent_driver.browser import find, keyboard, shortcuts
from portalsim.agent_driver.keys import MODIFIERS, parse_chords
from portalsim.portals.desktop import find_in_page
from portalsim.tasks.playbooks.intents import Click, Fill
from portalsim.world.schema import Document, Page, Picture, ReceivedFax
from portalsim.world.shared_fields import PLACES

from support import in_page, point

TASK = "lumbar-mri/criteria-met"
CURRENT, OTHER = (255, 150, 50), (255, 239, 92)
OPTIONS = ["Select", *(f"{code} {name}" for code, name in PLACES.items()), "Denied in part", "Denied", "Aaron", "Abe"]
FORM = f"<select>{''.join(f'<option>{each}' for each in OPTIONS)}</select><textarea></textarea><button>Go</button>"


@pytest.fixture(scope="module")
def shared(sim):
    with sim.episode(TASK, seed=3, observe="both", max_steps=2000) as opened:
        yield opened


@pytest.fixture
def episode(shared):
    shared.step([key("Escape Escape"), {"type": "navigate", "url": "ehr/referrals"}])
    return shared


def key(keys, **more):
    return {"type": "key", "keys": keys, **more}


def text(words, **more):
    return {"type": "type", "text": words, **more}


def do(episode, *batch):
    seen = episode.step(list(batch))
    assert seen.error is None
    return seen


def search(episode, words):
    return count(do(episode, key("ctrl+f"), text(words)))


def count(seen):
    """Read the find bar's count of matches."""
    return re.search(r'search "Find in page".*?status "(.*?)"', seen.tree, re.S)[1]


def painted(seen, colour):
    """Count the screenshot's pixels that have this colour."""
    picture = Image.open(BytesIO(seen.screenshot)).convert("RGB")
    return {each: number for number, each in picture.getcolors(1 << 20)}.get(colour, 0)


def show(episode, html, then=""):
    """Replace the page's body, and then run a script."""
    in_page(episode, f"{{page.body.innerHTML = {html!r}; {then}}}")


def test_ctrl_f_finds_text_and_leaves_the_field_and_the_screen_as_they_were(episode):
    point(episode, Fill("Find", "half"))
    before, total = (
        episode.observe(),
        in_page(episode, "page.querySelector('table').innerText.match(/granite ridge/gi).length"),
    )
    assert total > 3
    assert "Find in page" not in before.tree
    assert search(episode, "granite  RIDGE") == f"1/{total}"
    assert painted(episode.observe(), OTHER) > painted(episode.observe(), CURRENT) > 100
    keys = ["Enter", "F3", "cmd+g", "shift+Enter", "shift+F3 ctrl+shift+g shift+F3", "Enter"]
    assert [count(do(episode, key(each))) for each in keys] == [f"{n}/{total}" for n in (2, 3, 4, 3, total, 1)]
    assert count(do(episode, text("no such words", clear=True))) == "0/0"
    after = do(episode, key("Escape"))
    assert (after.screenshot, after.tree) == (before.screenshot, before.tree)
    assert 'textbox "Find" value="half done"' in do(episode, text(" done")).tree


def test_the_bar_follows_the_front_tab_and_its_buttons_work(episode):
    assert search(episode, "user name") == "0/0"
    seen = do(episode, key("ctrl+2"))
    assert count(seen).startswith("0/")
    assert painted(seen, OTHER)

    def press(name):
        number = re.search(rf'\[(\d+)\] button "{name}"', episode.observe().tree)[1]
        return do(episode, {"type": "click", "element": int(number)})

    assert count(press("Next match")).startswith("1/")
    assert not painted(press("Close find bar"), CURRENT)


def test_find_gives_nothing_that_is_hidden(episode):
    hidden = """<p hidden>kumquat</p><p style="visibility: hidden">kumquat</p><input type=hidden value=kumquat>
        <input type=password value=kumquat><select><option>fig<option>kumquat</select>
        <a href=kumquat title=kumquat>a</a><p>kum</p><p>quat</p>"""
    show(episode, hidden + "<p>K<b>úm</b>quat</p><input type=text value=kumquats>")
    assert search(episode, "kumquat") == "1/2"


def test_a_match_is_scrolled_to_in_the_page_and_in_a_dialogs_list(episode):
    far = '<p style="height: 3000px"></p>kumquat'
    show(episode, far)
    assert search(episode, "kumquat") == "1/1"
    assert painted(episode.observe(), CURRENT) > 100
    show(episode, f"kumquat<dialog><div class=list>{far}</div></dialog>", "page.querySelector('dialog').showModal()")
    assert search(episode, "kumqua") == "1/1"
    assert painted(episode.observe(), CURRENT) > 100
    assert 'search "Find in page"' not in do(episode, key("Escape")).tree
    assert in_page(episode, "page.querySelector('dialog').open")


def test_find_marks_the_shown_page_of_a_born_digital_document_and_nothing_on_a_scan(episode):
    point(episode, Fill("Find", episode.goal.split()[2], enter=True), Click("Physical therapy summary"))
    assert search(episode, "not a real phrase") == "0/0"
    assert search(episode, "no real person") == "1/1"  # In the footer, which is below the screen.
    assert painted(episode.observe(), CURRENT) > 100
    assert "Only this page" in episode.observe().tree

    world = episode._attempt.world
    fax = world.find(ReceivedFax)[0]
    recipe = world.get(Page, world.get(Document, fax.document_id).pages[0]).recipe
    do(episode, {"type": "navigate", "url": f"fax/received/{fax.id}"})
    assert search(episode, recipe.serial) == "0/0"
    assert "cannot be searched" in episode.observe().tree
    assert len(find_in_page.match_boxes(recipe.model_copy(update={"scan": None}), recipe.serial)) == 1
    own = recipe.model_copy(update={"scan": None, "picture": Picture(jpeg="", words=["Signed by", "Dr. Roe"])})
    assert (find_in_page.match_boxes(own, "BY dr."), find_in_page.match_boxes(own, recipe.serial)) == ([[]], [])


@pytest.mark.parametrize("opened", [False, True])
def test_typing_in_a_list_picks_what_a_person_means(episode, opened):
    show(episode, FORM, "page.querySelector('select').focus()")
    do(episode, key("Space") if opened else {"type": "wait"})
    assert in_page(episode, "page.querySelector('select').matches(':open')") == opened
    cases = [
        (text("11"), "11 Office"),
        (text("11"), "11 Office"),
        (text("22"), "22 Hospital outpatient"),
        (key("1 1"), "11 Office"),
        (key("2 2 Space h"), "22 Hospital outpatient"),
        (key("2"), "23 Emergency room"),
        (text("denied"), "Denied"),
        (key("a a a"), "Abe"),
        (text("home"), "12 Home"),
        (text("21 - Inpatient"), "21 Inpatient hospital"),
    ]
    for action, expected in cases:
        assert f'combobox "" value="{expected}"' in do(episode, action).tree, action
    assert "no option of the list matches '19'; its options are 'Select', '11 Office'" in episode.step(text("19")).error
    do(episode, key("Enter") if opened else key("Tab"))
    assert in_page(episode, "page.querySelector('select:not(:open)').value") == "21 Inpatient hospital"


def test_find_and_lists_work_in_a_persons_own_browser(sim, page):
    with sim.attempt(TASK) as attempt:
        page.goto(attempt.url)
        frame = page.frame("ehr")
        frame.evaluate("html => document.body.innerHTML = html", FORM + "<p>fig fig</p>")
        frame.focus("select")
        page.keyboard.type("11")
        assert frame.input_value("select") == "11 Office"
        page.keyboard.press("Meta+f")
        page.keyboard.type("fig\n")
        assert page.inner_text("#find-count") == "2/2"


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_editing_keys_do_not_depend_on_the_systems_own_bindings(episode, monkeypatch, system):
    if system == "darwin":  # Chromium there binds none of these keys as it does here, so their codes are withheld.
        monkeypatch.setattr(keyboard, "sys", SimpleNamespace(platform=system))
        monkeypatch.setattr(keyboard, "_KEY_CODES", dict.fromkeys(keyboard._KEY_CODES, 0))
    show(episode, FORM, "page.querySelector('textarea').focus()")
    cases = {
        "Home x End y": "one two\nxthree foury",
        "ctrl+BackSpace": "one two\nthree ",
        "ctrl+Home ctrl+Delete": " two\nthree four",
        "ctrl+Left shift+1": "one two\nthree !four",
        "shift+Home Delete Up ctrl+shift+Right eacute": "é two\n",
        "ControlOrMeta+KeyA BackSpace ctrl+z": "one two\nthree four",
    }
    for keys, expected in cases.items():
        do(episode, text("one two\nthree four", clear=True), key(keys))
        assert in_page(episode, "page.activeElement.value") == expected, keys


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ("ctrl+plus ctrl+minus ctrl+0 cmd+= ctrl+shift+equal ctrl+KP_Add XF86ZoomIn", "zoom action"),
        ("ctrl+t ctrl+w ctrl+n ctrl+shift+T alt+Tab alt+F4 F11", "ctrl+Tab"),
        ("ctrl+l alt+d F6", "no address bar"),
        ("ctrl+p ctrl+s", "Download"),
        ("ctrl+d ctrl+h", "no bookmarks"),
        ("ctrl+o", "Downloads tab"),
        ("ctrl+u F12", "no developer tools"),
        ("super shift ctrl+shift", "alone"),
        ("Print PrintScreen", "screenshot action"),
        ("Caps_Lock Num_Lock AltGraph", "type action"),
        ("XF86AudioMute MediaPlayPause F1 F24 ctrl+b alt+x ctrl+alt+Left Pause", "the page's own controls"),
    ],
)
def test_a_chord_that_does_nothing_says_what_to_do_instead(keys, advice):
    for chord in parse_chords(keys):
        last = "" if chord[-1] in MODIFIERS else chord[-1]
        assert advice in shortcuts.refusal([each for each in chord if each in MODIFIERS], last), chord


def test_a_refused_chord_presses_nothing_and_leaves_nothing_held(episode):
    point(episode, Fill("Find", "a"))
    down, wheel = {"type": "key_down", "keys": "ctrl"}, {"type": "scroll", "x": 600, "y": 400, "dy": 300}
    for batch in (
        [key("b ctrl+t")],
        [{"type": "key_down", "keys": "ctrl+l"}],
        [down, key("minus")],
        [down, text("p")],
        [wheel | {"modifiers": ["cmd"]}],
        [down, wheel],
    ):
        error = episode.step(batch).error
        assert "does nothing here" in error
        assert ("no longer held" in error) == (len(batch) == 2)
    assert 'textbox "Find" value="ac"' in do(episode, key("c")).tree


def test_input_that_goes_nowhere_is_reported_and_stops_no_batch(episode):
    show(episode, FORM + "<a href=handbook>Book</a>", "page.querySelector('button').focus()")
    in_page(episode, "{page.querySelector('button').onclick = () => page.title = 'pressed'}")
    batch = [text("two words"), key("x"), key("ctrl+c"), key("ctrl+v"), key("BackSpace"), key("alt+Right")]
    outputs = [
        each.output for each in do(episode, *batch, {"type": "click", "x": 900, "y": 500, "button": "right"}).results
    ]
    starts = ['"two words" was not typed', "Nothing was typed", "Nothing was copied", "Nothing was pasted"]
    starts += ["That changed nothing", "Alt+ArrowRight did nothing", "A right click opens nothing"]
    assert [each[: len(start)] for each, start in zip(outputs, starts, strict=True)] == starts
    assert in_page(episode, "page.title") != "pressed"
    link = int(re.search(r'\[(\d+)\] link "Book"', episode.observe().tree)[1])
    assert "No new tab" in do(episode, {"type": "click", "element": link, "modifiers": ["ctrl"]}).results[0].output
    assert do(episode, key("Tab")).results[0].output is None


def test_a_batch_past_the_limit_is_refused_whole_for_one_step(episode):
    before = episode.observe().step
    seen = episode.step([{"type": "wait"}] * (MAX_BATCH + 1))
    assert (seen.step - before, len(seen.results)) == (1, 1)
    assert "10,000 actions" in seen.error


@pytest.mark.parametrize(
    ("playwright", "upgrade"), [("1.44.0", True), ("1.48.0", True), ("1.51.0", True), ("1.52.0", False)]
)
def test_the_install_hint_first_upgrades_a_playwright_whose_chromium_is_too_old(monkeypatch, playwright, upgrade):
    monkeypatch.setattr(find, "version", lambda name: playwright)
    monkeypatch.setattr(find, "sys", SimpleNamespace(executable="/env/python"))
    assert re.findall("`(.*?)`", find.install_hint()) == [
        *["/env/python -m pip install --upgrade playwright"] * upgrade,
        "/env/python -m playwright install --only-shell chromium",
    ]
