"""Every layout prints all of a page, legibly, and says which boxes are ticked."""

import re
import runpy
from collections import Counter
from itertools import combinations
from random import Random
from typing import get_args

import pytest
from PIL import ImageChops, ImageStat

from portalsim.portals.fhir.views.documents import _block_text
from portalsim.verifiers.prose.describe import flatten_blocks
from portalsim.world.documents import compose, content, pdf, tracing
from portalsim.world.documents.text import lines_of
from portalsim.world.documents.tracing.originals import EDGE, Original
from portalsim.world.schema import Scan
from portalsim.world.schema.documents import Layout

from support import ROOT
from support.layout_samples import FORM, pages

LAYOUTS = get_args(Layout)
FULL_PAGES = {
    "prose": "Walked for twenty minutes without a rest, and slept well. " * 110,
    "fields": "\n".join(f"Finding {n}:: {'normal on both sides, ' * 2}and as before at {n}" for n in range(29)),
    "headings": "\n".join(f"# Part {n}\nResult:: {n}\n" for n in range(10)),
    "table": "| Collected | Test | Value | Units | Range | Flag | Lab |\n"
    + "| 08/14/2026 | Creatinine | 1.52 | mg/dL | 0.6-1.2 | High | RS4820917 |\n" * 28,
    "questions": "Was it done?\n\n[ ] Yes\n[x] No\n[ ] Not known\n[ ] Does not apply\n\n" * 12,
    "ticks": "\n".join(f"[x] Item {n} was reviewed with the patient, who agreed to it in writing" for n in range(29)),
}


def printed(recipe):
    return " ".join(line for _, line in content.text_lines(pdf.render([recipe])))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_text_layer_says_whom_the_page_is_about_and_which_boxes_are_ticked(layout):
    for recipe in pages(layout):
        assert Original("", recipe, b"", 0).identity in printed(recipe)
        assert "".join("".join(pdf.footer(recipe)).split()) in "".join(printed(recipe).split())
    text = printed(pages(layout)[0])
    assert "6 weeks? [ ] Yes [x] No" in text
    assert "[x] Physical therapy, supervised, twice a week [ ] Epidural steroid injection [x] Anti-" in text


@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_a_full_page_loses_no_word_and_stays_legible_within_the_margins(layout):
    for name, markup in FULL_PAGES.items():
        recipe = pages(layout, markup)[0]
        words = re.findall(r"[\w/.-]+", " ".join(line for block in recipe.blocks for line in lines_of(block)))
        assert not Counter(words) - Counter(re.findall(r"[\w/.-]+", printed(recipe))), name
        with content.open_pdf(pdf.render([recipe])) as document:
            letters = [each for each in tracing.originals._characters(document[0].get_textpage()) if not each.pale]
        assert min(each.size for each in letters) >= 8.4, name
        assert max(each.right for each in letters) - EDGE < pdf.WIDTH - 34, name
        assert max(each.y for each in letters if not each.font.endswith("bold")) - EDGE < pdf.HEIGHT - 54, name


def test_no_two_layouts_look_alike():
    looks = [content.page_picture(pdf.render(pages(each)[:1]), 0, 200).convert("L") for each in LAYOUTS]
    assert min(ImageStat.Stat(ImageChops.difference(*pair)).mean[0] for pair in combinations(looks, 2)) > 5


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_long_name_and_title_stay_on_the_paper_and_markup_in_them_is_text(layout):
    name, title = "Ψυχή <b> & " + "Regional " * 11, "Follow-up <i>visit " * 6
    recipe = pages(layout, "A <b>label:: <br/> &amp;\n\n[x] <font>", name, title, restricted=True)[0]
    assert all(
        each in printed(recipe) for each in ("<i>visit", "A <b>label", "<br/> &amp;", "[x] <font>", "RESTRICTED")
    )
    with content.open_pdf(pdf.render([recipe])) as document:
        letters = tracing.originals._characters(document[0].get_textpage())
    assert all(each.x - EDGE > 0 and each.right - EDGE < pdf.WIDTH for each in letters)


def test_a_question_stays_with_its_boxes_and_the_ticks_do_not_move_a_page_break():
    questions = "".join(f"# Part {n}\nWas item {n} done?\n\n[{{0}}] Yes\n[{{1}}] No\n\n" for n in range(16))
    for lead in range(8):
        markup = "Seen today.\n\n" * lead + questions
        yes, no = (compose.paginate(compose.parse(markup.format(*marks))) for marks in ("x ", " x"))
        assert list(map(len, yes)) == list(map(len, no))
        assert [page[-1].kind for page in yes] == ["ticks"] * len(yes) != ["ticks"]


def test_every_reader_of_blocks_is_told_which_box_is_ticked():
    ((block,),) = compose.parse("[ ] Yes\n[X] No")
    assert lines_of(block) == ["[ ] Yes", "[x] No"]
    assert flatten_blocks([block]) == "[ ] Yes; [x] No;"
    assert _block_text(block) == "[ ] Yes\n[x] No"


@pytest.fixture(scope="module")
def tool():
    return runpy.run_path(str(ROOT / "tools/uploads.py"))


@pytest.mark.parametrize("layout", [pytest.param(n, marks=() if n == "banner" else pytest.mark.slow) for n in LAYOUTS])
def test_a_rough_copy_is_the_page(tool, layout):
    recipe = pages(layout)[0]
    copy = tool["Copier"](pdf.render([recipe]), Random("standard_fax"), ["pdfium"]).standard_fax()
    assert tracing.trace(copy, [tool["original"]("page", recipe)]).pages == ["page"]


@pytest.mark.parametrize(
    ("change", "scan", "traced"),
    [
        (("[ ] Yes", "[x] Yes"), None, ([""], ["page"])),
        pytest.param(("[x] No", "[ ] No"), None, ([""], ["page"]), marks=pytest.mark.slow),
        pytest.param(("[x] No", "[x] No"), Scan(header="P. 2/3"), (["page"], []), marks=pytest.mark.slow),
    ],
)
def test_a_copy_is_the_page_only_with_the_same_ticks(tool, change, scan, traced):
    copy = tool["saved"](tool["raster"](pdf.render(pages("boxed", FORM.replace(*change), scan=scan)[:1]), 130))
    assert tracing.trace(copy, [tool["original"]("page", pages("boxed", scan=scan)[0])])[:2] == traced
