"""The handbook is the rules' own words."""

import re
from contextlib import closing

import pytest

from portalsim.fixtures.background import background
from portalsim.rules import Ruling
from portalsim.rules.base import RULES
from portalsim.rules.handbook import citation, pages
from portalsim.rules.holds import HOLDS
from portalsim.tasks.instance import build
from portalsim.world.schema import HandbookPage
from portalsim.world.store import World

from support.backlogs import AtDesk, small_backlog
from support.scenario_text import one_variant, tasks_in

REFERRAL = 'patient: {is: patient}\nitem: {is: referral, service: "70553", signed: no}'


def words_of(world, id):
    blocks = world.get(HandbookPage, id).blocks
    return " ".join(" ".join([each.text, *(" ".join(row) for row in each.rows)]) for each in blocks)


def plain(text):
    return " ".join(text.replace(":", "").replace(".", "").split())


def test_each_rule_is_printed_on_its_page():
    pages()
    worded = [each for each in RULES.values() if each.section != HOLDS]
    assert len(worded) > 50
    with closing(World.load(background())) as usual, closing(AtDesk(small_backlog(days=1, load=10)).world) as backlog:
        for each in worded:
            world = usual if usual.get_or_none(HandbookPage, each.page) else backlog
            words, title = citation(world, Ruling("", rule=each))
            assert all(plain(part) in plain(words_of(world, each.page)) for part in words.split(". ")), each.id
            assert title == world.get(HandbookPage, each.page).title


@pytest.fixture
def handbook():
    """A function that gives the words of a page, in an office with these further records."""

    def page(id, records):
        built = build(tasks_in(one_variant("prior-auth", f"{REFERRAL}\n{records}", "{expect: hold}"))[0], 0)
        with closing(built.world):
            return words_of(built.world, id), built.world.get(HandbookPage, id).blocks

    return page


def test_the_offices_settings_are_in_the_rules_words(handbook):
    words, _ = handbook("denials", "office: {is: office, write_off_limit: 750, follow_up_days: [5, 9]}")
    assert "up to $750.00 on one account" in words
    assert "for 5 to 9 days from today" in words
    assert "Office rules" not in words


def test_an_offices_own_rule_is_worded_from_its_conditions_and_the_other_pages_point_to_it(handbook):
    rule = "own: {is: rule, items: denial, reasons: CO-50, payer: b, over: 10, under: 300, then: write-off bundled}"
    _, blocks = handbook("office-rules", rule)
    assert blocks[-1].rows[1] == [
        "A denial with reason CO-50, whose first coverage is with Granite Ridge Senior Health, with an insurance "
        "balance over $10.00 and under $300.00",
        "Write off: Bundled service",
    ]
    assert 'Read "Office rules" first' in handbook("denials", rule)[0]


def test_an_authors_words_stay_in_their_cell(handbook):
    says = "\"Far | {{ '{{ 1 }}' }}\""
    rule = f"own: {{is: rule, items: denial, fact: far, document: other, says: {says}, then: bill-patient}}"
    ((when, then),) = handbook("office-rules", rule)[1][-1].rows[1:]
    assert "Far | {{ 1 }}" in when
    assert then == "Move the balance to the patient"


def test_the_page_on_denials_points_to_each_reason_whose_route_is_on_the_page_on_other_insurance(handbook):
    (pointer,) = (
        row[0] for block in handbook("denials", "")[1] for row in block.rows if "Other insurance and" in row[-1]
    )
    cells = " ".join(each.cells[0] for each in RULES.values() if each.section == "other-insurance/routes")
    assert set(re.findall(r"CO-\d+", cells)) == set(re.findall(r"CO-\d+", pointer))
