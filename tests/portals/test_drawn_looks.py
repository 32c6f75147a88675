"""The portals in a drawn look."""

import re
from contextlib import closing

import pytest
from PIL import ImageColor

from portalsim.agent_driver.executors.form_page import text_of
from portalsim.agent_driver.guides import guide_for
from portalsim.portals.kit import themes
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Read, Tab, Tick
from portalsim.tasks.playbooks.rewording import reworded
from portalsim.world.looks import Look, Verbatim, look_of
from portalsim.world.looks.table import PORTALS, groups_of
from portalsim.world.schema import HandbookPage, HoldReason

from support import Office
from support.looks import HELD_OUT, TABS, InLook, pages_of

TASK = "lumbar-mri/criteria-met"
LABELS = "//a | //button | //label[@for] | //legend | //th | //dt | //h1 | //h2"


@pytest.fixture(scope="module")
def held_out():
    return InLook(TASK, HELD_OUT)


@pytest.fixture(scope="module")
def walks(held_out):
    """For each portal, each kind of page of one world: in the fixed look, and in a held-out one."""
    found = []
    for look in ("fixed", "held-out"):
        desk = Office(held_out)
        with closing(desk.attempt):
            desk.world.sql("UPDATE clinic SET look = ?", [look])
            desk.sign_in("a")
            desk.sign_in("b")
            if found:
                found.append({portal: [reopened(desk, each) for each in found[0][portal]] for portal in PORTALS})
            else:
                found.append({portal: list(pages_of(desk, TABS[portal])) for portal in PORTALS})
    return {portal: list(zip(found[0][portal], found[1][portal], strict=True)) for portal in PORTALS}


def reopened(desk, page):
    desk.visit(page.url.split("/", 5)[5])
    assert desk.forms.status == 200, page.url
    return desk.forms.front


def texts(page, xpath=LABELS):
    return [text_of(each) for each in page.root.xpath(xpath) if not each.xpath("ancestor::article | ancestor::td")]


@pytest.mark.parametrize("portal", PORTALS)
def test_no_page_keeps_a_labels_fixed_wording(walks, portal):
    keys = {key for group in groups_of(portal) for key in group}
    assert len({text for fixed, _ in walks[portal] for text in texts(fixed)} & keys) > 20
    assert {
        (text, drawn.url.split("/", 5)[5]) for _, drawn in walks[portal] for text in texts(drawn) if text in keys
    } == set()


@pytest.mark.parametrize("portal", PORTALS)
def test_no_look_can_give_two_things_on_a_page_one_label(walks, portal):
    group_of = {key: group for group in groups_of(portal) for key in group}
    clashes = set()
    for fixed, _ in walks[portal]:
        shown = {*texts(fixed), *fixed.root.xpath("(//input | //select)/@aria-label")}
        controls = set(texts(fixed, "//a | //button | //label[@for]"))
        for key in shown & group_of.keys():
            wordings = group_of[key][key]
            clashes |= {(key, other) for other in shown if other.casefold() in map(str.casefold, wordings)}
            together = (other for other in controls & group_of[key].keys() if key in controls and other != key)
            clashes |= {(key, other) for other in together if set(wordings) & set(group_of[key][other])}
    assert clashes == set()


@pytest.mark.parametrize("portal", PORTALS)
def test_columns_move_with_their_cells_and_forms_keep_their_fields(walks, portal):
    labels, moved = Look("held-out", "").labels(portal), 0

    def columns(table):
        rows = [row.xpath("th | td") for row in table.xpath("tr")]
        rows = [row for row in rows if len(row) == len(rows[0])]
        return [[text_of(cell) for cell in column] for column in zip(*rows, strict=True)]

    for fixed, drawn in walks[portal]:
        tables = [page.root.xpath("//table[not(ancestor::article)]") for page in (fixed, drawn)]
        for before, after in zip(*(map(columns, each) for each in tables), strict=True):
            expected = [list(map(labels, column)) for column in before]
            found = [list(map(labels, column)) for column in after]
            if before[-1][0] != "Bulletin":  # The classic portal's bulletins name labels within sentences.
                assert sorted(found) == sorted(expected), drawn.url
                assert found[0] == expected[0]
                moved += found != expected
        names = [page.root.xpath("//form//@name") for page in (fixed, drawn)]
        assert sorted(names[0]) == sorted(names[1])
        moved += names[0] != names[1]
    assert moved >= 4


def test_the_handbook_quotes_the_drawn_labels_and_changes_nothing_else(walks):
    pages = [pair for pair in walks["ehr"] if "/handbook/" in pair[0].url]
    fixed, drawn = (" ".join(text_of(pair[side].root.find(".//article")) for pair in pages) for side in (0, 1))
    assert '"Place on hold"' in fixed
    assert '"Start a hold"' in drawn
    labels = Look("held-out", "").labels("ehr")
    assert drawn == re.sub(r'"([^"]+)"', lambda quoted: f'"{labels(quoted[1])}"', fixed)


def test_no_label_is_reworded_that_the_handbook_names_without_quotes(office):
    world = office(TASK).world
    blocks = [block for page in world.find(HandbookPage) for block in page.blocks if block.kind != "heading"]
    lines = [line for block in blocks for line in (block.text, *(cell for row in block.rows for cell in row))]
    unquoted = re.sub(r'"[^"]*"', "", "\n".join([*lines, *(reason.name for reason in world.find(HoldReason))]))
    keys = {key for portal in PORTALS for group in groups_of(portal) for key in group}
    assert [
        key for key in keys if key[0].isupper() and " " in key and re.search(rf"\b{re.escape(key)}\b", unquoted)
    ] == []


def test_an_error_names_a_field_by_its_drawn_label(office, held_out):
    desk = office(held_out)
    desk.sign_in("a")
    desk.visit("payer-a/eligibility")
    desk.do(Fill("ID on card", desk["patient"]["member_id"]), Fill("Member's birth date", "01/01/1901", enter=True))
    assert "This birth date does not match the ID on the card." in desk.text


def test_intents_are_reworded_for_the_tab_in_front_and_data_is_not(office, held_out):
    pairs = [
        (Click("All*"), Click("Full list*")),
        (Click("Coverage", row="09/01/2026"),) * 2,
        (Fill("Amount", "Amount"), Fill("Amount in USD", "Amount")),
        (Choose(Verbatim("Diagnosis"), "Grounds"),) * 2,
        (Tick("Note"),) * 2,
        (Tab("payer-a"),) * 2,
        (Read("Member ID"), Read("ID on card")),
        (Tab("fax"),) * 2,
        (Click("Yes, send fax"), Click("Yes, dispatch fax")),
    ]
    assert list(reworded(office(held_out).world, (each for each, _ in pairs))) == [each for _, each in pairs]


@pytest.mark.parametrize(("task", "seed"), [(TASK, HELD_OUT), ("den-timely-filing", 1), ("dme-cgm-order", 3)])
def test_the_reference_solution_passes_in_a_drawn_look(office, task, seed):
    result = office(InLook(task, seed)).solve().grade()
    assert (result.status, result.conditions) == ("passed", {"look": "drawn"})


def test_the_guide_and_its_steps_use_the_drawn_labels(office, held_out):
    guide = guide_for("steps", office(held_out).attempt.built)
    assert '"Start a fax"' in guide
    assert 'Click "Post payer\'s answer".' in guide
    assert '"Check status"' not in guide


def test_twins_share_a_look_and_only_test_seeds_hold_it_out(office, held_out):
    twins = [office(InLook(f"lumbar-mri/{name}", 5)) for name in office(TASK).attempt.built.task.scenario.variants[:2]]
    first, second = (look_of(each.world) for each in twins)
    assert first.labels("ehr").wordings == second.labels("ehr").wordings != {}
    assert themes.stylesheet(first, "ehr", "ehr") == themes.stylesheet(second, "ehr", "ehr") != ""
    assert (first.held_out, look_of(office(held_out).world).held_out) == (False, True)
    assert not look_of(office(TASK).world).drawn


@pytest.mark.parametrize("portal", PORTALS)
def test_held_out_themes_have_a_palette_a_typeface_and_a_layout_of_their_own(portal):
    parts = themes.parts_of(portal)
    marks = [*(each[0] for each in parts["palettes"]), *parts["typefaces"], *filter(None, parts["layouts"].values())]

    def shown(kind):
        sheets = {themes.stylesheet(Look(kind, f"case:{seed}"), portal, portal) for seed in range(60)}
        return {mark for mark in marks if any(mark in sheet for sheet in sheets)}

    assert len(shown("held-out")) == 4
    assert shown("drawn") == set(marks) - shown("held-out")


@pytest.mark.parametrize("portal", PORTALS)
def test_white_text_can_be_read_on_every_brand_and_accent_colour(portal):
    for colour in (each for palette in themes.parts_of(portal)["palettes"] for each in palette[:2]):
        red, green, blue = (((value / 255 + 0.055) / 1.055) ** 2.4 for value in ImageColor.getrgb(colour))
        assert 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) >= 4.5, colour
