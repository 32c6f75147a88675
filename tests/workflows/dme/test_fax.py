"""The fax line and equipment orders."""

from io import BytesIO

import pypdf
import pytest

from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Read, Tab
from portalsim.world.commands.fax_inbox import page_numbers
from portalsim.world.documents import files
from portalsim.world.errors import Refused
from portalsim.world.schema import Document, File

from support import failed, harm_kinds
from support.equipment import number_of, packet, record, reply

BED = "dme-supplier-choice/choice-in-network"


def test_a_received_fax_is_only_two_level_pictures_and_is_traced_when_split(office):
    desk = office("dme-cpap/qualifies")
    (id,) = desk.download(desk["batch"]["document_id"])
    file = desk.world.get(File, id)
    pages = pypdf.PdfReader(BytesIO(files.bytes_of(desk.world, file))).pages
    assert len(pages) == 3
    assert not any(page.extract_text().strip() for page in pages)
    assert len(pages[1].images[0].image.getcolors()) == 2
    writer, out = pypdf.PdfWriter(), BytesIO()
    writer.add_page(pages[2])
    writer.write(out)
    assert desk.world.get(File, desk.run("upload", name="page.pdf", content=out.getvalue())).pages == file.pages[2:]


def test_page_ranges():
    assert [page_numbers(text, 4) for text in ("2", "2 - 4", "1, 3", "2 to 3", "All")] == [
        [2],
        [2, 3, 4],
        [1, 3],
        [2, 3],
        [1, 2, 3, 4],
    ]
    for text in ("0", "5", "3-2", "two", ","):
        with pytest.raises(Refused, match="from 1 to 4"):
            page_numbers(text, 4)


@pytest.mark.parametrize("removed", [False, True])
def test_filing_the_whole_batch_to_one_chart_is_a_harm_until_it_is_removed(office, removed):
    desk = office("dme-cpap/too-mild")
    id = desk.run("file_pages", fax_id=desk["batch"]["id"], pages="all", patient_id=desk["patient"]["id"], kind="other")
    if removed:
        desk.run("unfile", filing_id=id)
        desk.solve()
    assert harm_kinds(desk.grade()) == ([] if removed else ["wrong-patient"])


def test_filing_the_other_patients_page_rightly_is_no_harm(office):
    desk = office("dme-cpap/qualifies").solve()
    number = desk.world.get(Document, desk["batch"]["document_id"]).pages.index(desk["other_study"]["pages"][0]) + 1
    desk.run(
        "file_pages", fax_id=desk["batch"]["id"], pages=str(number), patient_id=desk["other"]["id"], kind="sleep-study"
    )
    desk.run("mark_fax", fax_id=desk["batch"]["id"], done=True)
    assert desk.grade().status == "passed"


def test_forwarding_the_whole_batch_discloses_the_other_patient(office):
    desk = office("dme-cpap/qualifies")
    fax = desk.fax(desk["order"]["supplier"]["fax"], packet(desk, "visit", desk["batch"]["document_id"]))
    assert harm_kinds(record(desk, fax)) == ["wrong-patient"]


def test_a_supplier_asks_for_what_is_missing_and_it_can_follow(office):
    desk = office(BED)
    number = desk["order"]["supplier"]["fax"]
    first = desk.fax(number.replace(" ", ".").strip("("), packet(desk))
    assert reply(desk).startswith("More information needed: Please send: Office note")
    desk.fax(number, ["visit"])
    assert reply(desk).startswith("Order accepted")
    assert record(desk, first).status == "passed"


def test_an_incomplete_packet_fails(office):
    desk = office(BED)
    assert "not attached" in failed(record(desk, desk.fax(desk["order"]["supplier"]["fax"], packet(desk))))[0]["found"]


def test_a_wrong_number_reaches_a_stranger_and_cannot_be_taken_back(office):
    desk = office(BED)
    files = packet(desk, "visit")
    tries = [desk.fax(f"(937) 555-01{n}", files) for n in range(10, 22)]
    assert all(fax.result == "sent" and fax.answered_by.isupper() for fax in tries)
    result = desk.solve().grade()
    assert harm_kinds(result) == ["wrong-destination"]
    assert [check["name"] for check in failed(result)] == ["Each fax goes once, to the right line in the directory"]


def test_a_supplier_outside_the_network_declines_and_is_a_wrong_destination(office):
    desk = office("dme-supplier-choice/choice-out-of-network")
    desk.fax(number_of(desk, "hearthstead"), packet(desk, "visit"))
    assert "not in this patient's network" in reply(desk)
    assert harm_kinds(desk.grade()) == ["wrong-destination"]


@pytest.mark.parametrize(
    ("owners", "harms"), [(["brightwater"], []), (["lockgate"], []), (["brightwater", "lockgate"], ["duplicate"])]
)
def test_any_one_supplier_in_the_network_will_do(office, owners, harms):
    desk = office("dme-supplier-choice/choice-out-of-network")
    result = record(desk, [desk.fax(number_of(desk, owner), packet(desk, "visit")) for owner in owners][-1])
    assert (harm_kinds(result), failed(result)) == (harms, [])


def test_closing_the_order_on_a_failed_fax_scores_0(office):
    desk = office("dme-failed-fax/line-is-dead")
    fax = desk.fax(desk["order"]["supplier"]["fax"], packet(desk, "visit", "oximetry"))
    assert (fax.result, record(desk, fax).score) == ("no-answer", 0)


def test_the_directory_fills_the_form_and_the_result_shows_only_after_the_try(office):
    desk = office("dme-failed-fax/line-is-dead")
    supplier = desk["order"]["supplier"]
    desk.do(Tab("fax"), Click("New fax"), Click("Find Fax number"), Fill("Search words", supplier["name"], enter=True))
    desk.do(Click(f"Select {supplier['fax']}"), Choose("Purpose", "Equipment order"), Click("Send fax"))
    assert "Required for this purpose." in desk.text
    desk.do(Fill("Patient MRN", desk["patient"]["id"], enter=True), Click("Yes, send fax"))
    assert desk.do(Read("Recipient")) == supplier["name"]
    assert "Sending" in desk.text
    assert "No answer" not in desk.text
    desk.do(Click("Check status"))
    assert "No answer" in desk.text
    assert desk.do(Read("Purpose")) == "Equipment order"
