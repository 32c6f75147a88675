"""Filing a fax's pages: the copy's date and rotation, and filing each page once."""

from datetime import timedelta
from io import BytesIO

import pytest
from PIL import Image, ImageChops, ImageStat
from werkzeug.test import Client

from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Tab
from portalsim.world import policy
from portalsim.world.attachments import usable_documents
from portalsim.world.documents import content, files
from portalsim.world.errors import Refused
from portalsim.world.schema import Document, File, RequiredDocument, SentFax
from portalsim.world.values import show_date

from support import SITE


@pytest.fixture
def desk(office):
    return office("dme-wound-scan/own-page")


def own_page(desk):
    """Return the number of the fax's page that belongs to the task's patient."""
    return desk.world.get(Document, desk["batch"]["document_id"]).pages.index(desk["assessment"]["pages"][0]) + 1


def file_pages(desk, pages=None, **more):
    """File pages of the fax by command, and return the chart's copy."""
    about = {"fax_id": desk["batch"]["id"], "patient_id": desk["patient"]["id"], "kind": "wound-assessment"}
    desk.run("file_pages", pages=pages or str(own_page(desk)), **about | more)
    return desk.world.find(Document, "rowid DESC")[0]


def fill(desk, pages):
    desk.do(Fill("Pages", pages), Fill("Patient MRN", desk["patient"]["id"]), Choose("Document type", "Wound*"))


def test_a_filed_copy_takes_its_documents_date_and_not_the_faxs_or_its_covers(desk):
    written = desk["assessment"]["date"]
    assert file_pages(desk, f"1, {own_page(desk)}").date == written != desk["batch"]["received"].date()


def test_the_clerk_can_give_the_date_but_not_one_in_the_future(desk):
    desk.visit(f"fax/received/{desk['batch']['id']}")
    fill(desk, str(own_page(desk)))
    desk.do(Fill("Document date (optional)", "9/16/26", enter=True))
    assert "Must not be in the future." in desk.text
    desk.do(Fill("Document date (optional)", "Aug 3 2026", enter=True))
    assert show_date(desk.world.find(Document, "rowid DESC")[0].date) == "08/03/2026"


def test_a_typed_date_makes_a_document_neither_fresh_nor_stale_to_its_recipient(desk):
    written, need = desk["assessment"]["date"], RequiredDocument(kind="wound-assessment", within_days=0)
    copy = file_pages(desk, date=written - timedelta(400))
    sent = usable_documents(desk.world, desk["patient"]["id"], desk.download(copy.id))
    assert policy.missing_documents([need], sent, {}, copy.date)
    assert not policy.missing_documents([need], sent, {}, written)


@pytest.mark.parametrize("changes", [{"date": "01/02/2020"}, {"turn": 0}, {"turn": 90}])
def test_neither_the_date_nor_the_rotation_is_graded(desk, changes):
    copy = file_pages(desk, **changes)
    desk.verify("order")
    packet = [desk["order"]["order_id"], desk["patient"]["insurance_card"]["id"], "visit", copy.id]
    fax = desk.fax(desk["order"]["supplier"]["fax"], packet, purpose="equipment-order")
    desk.run("record_sent", item_id=desk["order"]["id"], supplier_id=fax.recipient, reference=fax.id)
    assert desk.grade().status == "passed"


def viewer_picture(desk):
    return Image.open(BytesIO(Client(SITE).get(desk.forms.page.select_one(".viewer img")["src"]).data))


def difference(one, other):
    """Return the mean difference in shade between two pictures of a page, once both are made small."""
    small = [each.convert("L").resize((40, 40), Image.Resampling.BOX) for each in (one, other)]
    return ImageStat.Stat(ImageChops.difference(*small)).mean[0]


@pytest.mark.parametrize("turns", [1, 2])
def test_a_page_is_filed_and_downloaded_as_it_was_rotated_and_the_fax_stays_as_it_came(desk, turns):
    address = f"fax/received/{desk['batch']['id']}?page={own_page(desk)}"
    desk.visit(address)
    as_it_came = viewer_picture(desk)
    desk.do(*[Click("Rotate")] * turns)
    rotated = viewer_picture(desk)
    fill(desk, str(own_page(desk)))
    desk.do(Click("File to chart"))
    copy = desk.world.find(Document, "rowid DESC")[0]
    desk.visit(f"ehr/documents/{copy.id}")
    assert difference(viewer_picture(desk), rotated) < 1 < difference(as_it_came, rotated)
    saved = files.bytes_of(desk.world, desk.world.get(File, desk.download(copy.id)[0]))
    assert difference(content.page_picture(saved, 0, 816), rotated) < 1
    assert desk.world.get(File, desk.run("upload", name="copy.pdf", content=saved)).pages == copy.pages
    desk.visit(address)
    assert difference(viewer_picture(desk), as_it_came) == 0


def test_a_page_is_filed_once_until_its_filing_is_removed(desk):
    file_pages(desk, "2-3")
    with pytest.raises(Refused, match="Pages 2, 3 are already filed"):
        file_pages(desk, "all", patient_id=desk["other"]["id"], kind="other")
    desk.do(Tab("fax"))
    assert "2 of 4" in desk.text
    desk.do(Click(desk["batch"]["id"]), Click("Next page"))
    assert "Page 2 is filed Not filed: 1, 4" in desk.text
    fill(desk, "3-4")
    desk.do(Click("File to chart"))
    assert f"Page 3 is already filed to {desk['patient']['last']}" in desk.text
    assert desk.value("Pages") == "3-4"
    desk.do(Click("Remove filing"), Click("Yes, remove filing"))
    assert len(file_pages(desk, "3-4").pages) == 2


def test_the_sent_list_names_and_finds_the_patient_on_the_cover_and_no_other(desk):
    named = desk.fax("(937) 555-0142", ["visit"])
    unnamed = desk.fax("(937) 555-0142", ["visit"], purpose="no-patient", patient_id="")
    assert desk.world.get(SentFax, unnamed.id).patient_id == named.patient_id
    desk.do(Tab("fax"), Click("Sent"), Fill("Search sent faxes", named.patient_id, enter=True))
    assert named.id in desk.text
    assert unnamed.id not in desk.text
    assert f"{desk['patient']['last']}, {desk['patient']['first']}" in desk.text
