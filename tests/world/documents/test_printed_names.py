"""Names print as they are written, and what cannot be printed is refused by name."""

import unicodedata
from typing import Annotated

import pytest
from PIL import ImageChops

from portalsim.tasks import catalog
from portalsim.tasks.instance import validate_scenario
from portalsim.world.commands.base import Input
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.documents import content, files, pdf
from portalsim.world.documents.characters import PRINTED
from portalsim.world.errors import PortalsimError, Refused
from portalsim.world.schema import Block, Letterhead, PageSpec, Scan
from portalsim.world.values import ShortText

SCENARIO = """
format: 2
title: A name
workflow: prior-auth
difficulty: easy
goal: Work referral {{ mri.id }}.
case:
  patient: {is: patient, payer: a, first: Łukasz, last: Nguyễn}
  mri: {is: referral, service: "72148", diagnosis: M54.16}
  visit: {is: document, template: office-note}
  call: {is: note, text: The interpreter writes 王}
variants:
  only:
    solution: [{ehr.read: visit}]
    checks: [{name: Nothing is sent, none: auth_request}]
"""


def recipe(words, style="clinic", **more):
    blocks = [Block(kind=kind, text=words) for kind in ("heading", "text", "signature")]
    blocks += [Block(kind="bullets", rows=[[words]]), Block(kind="fields", rows=[["Name", words]])]
    head = Letterhead(name=words, line=words, style=style)
    fields = {"title": words, "identity": [["Patient", words]], "serial": "D1", "number": 1, "count": 1}
    return PageSpec(letterhead=head, blocks=blocks, **fields, **more)


def printed(*recipes):
    return "\n".join(line for _, line in content.text_lines(pdf.render(recipes)))


@pytest.mark.parametrize("style", ["clinic", "facility"])
@pytest.mark.parametrize("name", ["Łukasz Nguyễn", "İpek Şahin-Dvořák", "Дмитрий Їжак", "Ελένη Ka\u02bbiulani <b>"])
def test_a_name_prints_in_every_part_of_a_page(name, style):
    assert printed(recipe(name, style)).count(name) == 9
    assert printed(recipe(unicodedata.normalize("NFD", name), style)).count(name) == 9


def test_what_is_typed_in_a_rare_way_prints_in_the_usual_one():
    assert "5 mg [x] Yes [ ] No 12 ab" in printed(recipe("5\u202fmg \u2611 Yes\t\u2610 No \uff11\uff12 a\u200bb"))


def test_a_character_in_an_older_world_that_no_font_has_prints_as_its_number():
    assert printed(recipe("Li 王")).count("Li [U+738B]") == 9


def test_a_scans_header_draws_each_letter():
    def header(name):
        scanned = recipe("Note", scan=Scan(header=f"FROM: {name}"))
        return content.page_picture(pdf.render([scanned]), 0, 1360).crop((0, 0, 400, 50))

    for one, other in ("Ł", "Ż"), ("Ễ", "Ệ"):  # A font that lacks both draws the same box.
        assert ImageChops.difference(header(one), header(other)).getbbox()


def test_a_patients_name_is_on_their_papers_and_their_pages_are_still_recognised(office, tmp_path):
    (tmp_path / "name.yaml").write_text(SCENARIO, "utf-8")
    desk = office(f"{tmp_path / 'name.yaml'}/only")
    (page, *_), _ = files.pages_of(desk.world, desk["visit"]["id"]), desk.download("visit")
    assert "Nguyễn, Łukasz" in printed(page.recipe)
    assert files.trace_upload(desk.world, content.page_png(files.pdf_of([page]), 0, 1100)).pages == [page.id]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("Nguyễn", "王", ':8: last: The character "王" (U+738B CJK UNIFIED IDEOGRAPH-738B) cannot be printed.'),
        ("template: office-note", "text: שלום", ':10: text: The character "ש" (U+05E9 HEBREW LETTER SHIN)'),
        ("  only:", "  only:\n    case: {patient: {first: محمد}}", ":14: first: The character"),
    ],
)
def test_a_scenario_with_a_script_that_no_font_draws_is_refused_by_name(tmp_path, old, new, error):
    (tmp_path / "name.yaml").write_text(SCENARIO.replace(old, new), "utf-8")
    with pytest.raises(PortalsimError) as caught:
        validate_scenario(catalog.load_file(tmp_path / "name.yaml"))
    (line,) = str(caught.value).splitlines()
    assert error in line


def test_a_printed_field_refuses_what_cannot_be_printed():
    class Cover(Input):
        name: Annotated[ShortText, PRINTED]

    assert Cover.parse({"name": "Łukasz ≥ 5 ✓"}).name == "Łukasz ≥ 5 ✓"
    with pytest.raises(Refused, match=r"name: The character .* \(U\+1F600 GRINNING FACE\) cannot be printed"):
        Cover.parse({"name": "Thanks 😀"})


@pytest.mark.parametrize(
    ("verb", "fields"), [("send_fax", ["name", "comment"]), ("write_appeal_letter", ["claim_id", "member_id", "text"])]
)
def test_a_cover_sheet_and_a_letter_refuse_what_cannot_be_printed(verb, fields):
    with pytest.raises(Refused) as caught:
        COMMANDS[verb].parse(dict.fromkeys(fields, "王"))
    assert [field for field, why in caught.value.problems.items() if "U+738B" in why] == fields
