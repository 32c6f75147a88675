"""The table of labels, and what a look draws from it."""

import ast
import re
from collections import defaultdict

import pytest

from portalsim.world.looks import Labels, Look, Verbatim
from portalsim.world.looks.table import PORTALS, groups_of
from portalsim.world.schema.fax import PURPOSES
from portalsim.world.schema.messages import NOTICE_TEMPLATES
from portalsim.world.work_items import STATUS_NAMES

from support import ROOT

FOLDERS = {"ehr": "ehr", "modern": "payers/modern", "classic": "payers/classic", "fax": "fax"}
TRAINING = [Look("drawn", f"case:{seed}") for seed in range(40)]
HELD_OUT = [Look("held-out", f"case:{seed}") for seed in range(10)]


def table(portal):
    return {key: others for group in groups_of(portal) for key, others in group.items()}


def source_of(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".html"))
    return "\n".join(path.read_text("utf-8") for path in paths)


def is_in(source, key):
    """Whether a label is in some source as a whole string or element. Its number may be a placeholder there."""
    pattern = re.sub(r"\\#|\b\d+\b", r"(?:%d|\\d+)", re.escape(key))
    return re.search(rf"""[">}}]{pattern}(?: \([^()]*\))?["<{{]""", source)


@pytest.mark.parametrize("portal", PORTALS)
def test_each_label_is_listed_once_with_three_or_more_other_wordings(portal):
    assert len(table(portal)) == sum(map(len, groups_of(portal)))
    for group in groups_of(portal):
        assert len({len(others) for others in group.values()}) == 1, group
        for key, others in group.items():
            assert len(others) >= 3, key
            assert key[0].islower() or len({key, *others}) == 1 + len(others), key
            assert all(words.count("#") == key.count("#") for words in others), key


@pytest.mark.parametrize("portal", PORTALS)
def test_no_wording_names_two_things_in_one_portal(portal):
    groups = defaultdict(set)
    for number, group in enumerate(groups_of(portal)):
        for key, others in group.items():
            for words in (key, *others):
                groups[words.casefold()].add(number)
    assert [words for words, numbers in groups.items() if len(numbers) > 1] == []


@pytest.mark.parametrize("portal", PORTALS)
def test_every_label_in_the_table_is_used(portal):
    source = source_of(f"portals/{FOLDERS[portal]}", "portals/kit", "world/commands", "world/workflows")
    unused = [key for key in table(portal) if not (key in source if key[0].islower() else is_in(source, key))]
    assert unused == []


def labels_named_in(path):
    """Yield each label that a module gives an intent as a literal."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        name = getattr(getattr(node, "func", None), "id", "")
        if name in ("Click", "Fill", "Choose", "Read", "_fill_date") and isinstance(node.args[0], ast.Constant):
            yield node.args[0].value


def test_every_label_that_a_playbook_names_is_on_a_screen():
    screens, not_labels = source_of("portals", "world/workflows", "world/schema"), {"Portal sign-ins", "Yes, send fax"}
    missing, count = [], 0
    for path in (ROOT / "tasks").rglob("*.py"):
        if "clinical" not in path.parts:
            styled = path.parent.name == "portal_styles" and path.stem in FOLDERS
            source = source_of(f"portals/{FOLDERS[path.stem]}", "portals/kit") if styled else screens
            named = set(labels_named_in(path)) - not_labels
            missing += [(path.name, label) for label in named if not is_in(source, label.removesuffix("*"))]
            count += len(named)
    assert count > 100
    assert missing == []
    assert not is_in(screens, "Place on pause")


def test_no_status_notice_or_purpose_is_reworded():
    names = {*STATUS_NAMES.values(), *PURPOSES.values(), *(each.title for each in NOTICE_TEMPLATES.values())}
    assert [key for portal in PORTALS for key in table(portal) if key in names] == []


def test_held_out_wordings_are_shown_by_no_other_look_in_any_portal():
    def shown(looks):
        wordings = (each for look in looks for portal in PORTALS for each in look.labels(portal).wordings.items())
        return {words for key, words in wordings if key[0].isupper()}

    trained = {words for portal in PORTALS for key, others in table(portal).items() for words in (key, *others[:-1])}
    assert len(shown(TRAINING)) > 500
    assert shown(TRAINING) <= trained
    assert {words.casefold() for words in shown(HELD_OUT)} & {words.casefold() for words in trained} == set()


@pytest.mark.parametrize("count", [2, 3, 4, 8])
def test_held_out_orders_are_shown_by_no_other_look(count):
    trained, held = ({tuple(look.order("form", count)) for look in looks} for looks in (TRAINING, HELD_OUT))
    assert all(sorted(order) == list(range(count)) for order in trained | held)
    assert not held & (trained | {tuple(range(count))})
    assert len(trained) >= min(count, 3) - (count == 2)


@pytest.mark.parametrize("look", [Look("fixed", "case:1"), Look("drawn", "case:1", clinician=True)])
def test_the_fixed_look_and_a_clinicians_keep_their_labels_and_orders(look):
    assert look.labels("ehr")("Place on hold") == "Place on hold"
    assert look.order("form", 5) == [0, 1, 2, 3, 4]


def test_a_label_keeps_its_number_and_its_aside_and_data_is_left_alone():
    labels = Labels({"Note": "Remark", "Dx #": "Code #", "member ID": "card no."})
    assert labels("Note (optional)") == "Remark (optional)"
    assert labels("Dx 2 (no decimal)") == "Code 2 (no decimal)"
    assert labels("Note saved") == "Note saved"
    assert labels(Verbatim("Note")) == "Note"
    assert labels.in_sentence("Note the member ID.") == "Note the card no.."


def test_quoted_labels_are_reworded_and_other_quotes_are_not():
    reword = HELD_OUT[0].reword_quotes
    assert reword('Use "Place on hold", or "Reset to New." Place on hold.') == (
        'Use "Start a hold", or "Revert to New." Place on hold.'
    )
    assert reword('Press "Check status".') == 'Press "Get latest status" or "Poll status".'
    assert reword('See "Claims" and "Request denied".', {"Claims"}) == 'See "Claims" and "Request denied".'
