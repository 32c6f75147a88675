"""A thick chart's documents can be filtered, searched and opened."""

from types import SimpleNamespace

import pytest
import yaml

from portalsim.tasks.playbooks.ehr import click_document
from portalsim.tasks.playbooks.intents import Choose, Click, Fill
from portalsim.world.documents.compose import parse
from portalsim.world.schema import Document, HandbookPage

from support import ROOT
from support.office import Snapshot

FILLER = "The patient is doing well, and has no new complaint. " * 8
DOCUMENTS = {
    "lab": {"title": "Screen", "source": "Quillon Labs", "text": f"Seen.\n---\n{FILLER} Cotinine <b>4</b>. {FILLER}"},
    "form": {"title": "Intake form", "text": f"[ ] {FILLER} Uses snuff\n[x] Walks daily\n\nQuit on:: 03/04/2026"},
    "scan": {"title": "Outside letter", "text": "Cotinine was high.", "scanned": True},
    "private": {"title": "Counseling", "text": "Cotinine was discussed.", "restricted": True},
    **{
        f"visit{n}": {"title": "Visit", "text": f"Visit {n}.", "date": f"today - {20 + n // 3}d"}
        | ({"source": "Elm Clinic"} if n % 2 else {})
        for n in range(30)
    },
}


@pytest.fixture(scope="module")
def thick(tmp_path_factory):
    scenario = yaml.safe_load(next(ROOT.glob("tasks/scenarios/*/lumbar-mri.yaml")).read_text("utf-8"))
    item = next(name for name, record in scenario["case"].items() if record["is"] == "referral")
    scenario["case"] |= {name: {"is": "document", "for": item, **keys} for name, keys in DOCUMENTS.items()}
    path = tmp_path_factory.mktemp("chart") / "thick.yaml"
    path.write_text(yaml.safe_dump(scenario, sort_keys=False), "utf-8")
    return Snapshot(f"{path}/criteria-met"), item


@pytest.fixture
def desk(office, thick):
    """An office that has a work item's page open, whose chart has over 40 documents."""
    desk = office(thick[0])
    desk.item = desk[thick[1]]
    desk.visit(f"ehr/patients?q={desk.item['id']}")
    return desk


def search(desk, words):
    desk.do(Fill("Search documents", words, enter=True))
    return titles(desk)


def titles(desk):
    return [link.get_text() for link in desk.forms.page.select("td > a[href*='/documents/']")]


def test_the_solutions_click_opens_each_document_of_a_thick_chart(desk):
    documents = desk.world.find(Document, patient_id=desk.item["patient_id"], holder="ehr")
    assert len(titles(desk)) == len(documents) >= 40
    for document in documents:
        desk.do(click_document(SimpleNamespace(world=desk.world), document))
        assert desk.forms.page.select_one("img[data-page]")["data-page"] == document.pages[0]
        desk.do(Click("Close"))


def test_a_search_reads_born_digital_text_and_names_what_it_could_not_read(desk):
    assert "A scan has no text" in desk.text
    assert search(desk, "COTIN") == ["Screen"]
    (snippet,) = desk.forms.page.select(".snippet")
    assert [each.get_text() for each in snippet.select("b")] == ["Cotin"]
    assert "Cotinine <b>4</b>." in snippet.get_text()
    assert len(snippet.get_text()) < 220
    assert all(each in desk.text.partition("was not searched")[2] for each in ("Outside letter", "Counseling"))
    assert "was high" not in desk.text
    assert "was discussed" not in desk.text
    desk.do(Click("Page 2"))
    assert "Page 2 of 2" in desk.text
    desk.do(Click("Close"))
    assert titles(desk) == ["Screen"]
    assert search(desk, "outside letter") == ["Outside letter"]
    desk.do(Click(f"Back to {desk.item['id']}"))
    assert "Documents in the chart" in desk.text


def test_a_snippet_keeps_its_tick_box(desk):
    assert search(desk, "snuff") == ["Intake form"]
    assert desk.forms.page.select_one(".snippet").get_text().startswith("Page 1: [ ] \u2026")


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("snuff 3/4/26", ["Intake form"]),
        ('"walks daily"', ["Intake form"]),
        ('"daily walks"', []),
        ("snuff cotinine", []),
        ("tinine", []),
        ("(.*  ' OR 1=1 \\", []),
    ],
)
def test_a_search_needs_every_word_as_typed(desk, words, found):
    assert search(desk, words) == found


def test_the_filters_keep_one_type_or_one_source(desk):
    desk.do(Choose("From", "Elm Clinic"), Click("Search"))
    assert len(titles(desk)) == 15
    desk.do(Choose("Type", "Insurance card"), Click("Search"))
    assert "Nothing matches" in desk.text
    desk.do(Click("Clear"), Choose("Type", "Insurance card"), Click("Search"))
    assert titles(desk) == ["Insurance card"]


def test_a_page_of_the_handbook_shows_tick_boxes(desk):
    with desk.world.transaction() as tx:
        page = tx.change(tx.find(HandbookPage)[0], blocks=parse("[ ] Yes\n[x] No")[0])
    desk.visit(f"ehr/handbook/{page.id}")
    assert "[ ] Yes [x] No" in desk.text
