"""Documents are laid out in pages and drawn as real PDFs."""

from io import BytesIO

import pypdf
from PIL import Image

from portalsim.world.documents import compose, content, files
from portalsim.world.schema import Block, Document

TASK = "lumbar-mri/criteria-met"


def test_the_deciding_fact_is_in_the_body_of_a_real_pdf(office):
    desk = office("lumbar-mri/therapy-too-short")
    pages = pypdf.PdfReader(BytesIO(files.pdf_of(files.pages_of(desk.world, desk["therapy"]["id"])))).pages
    first, second = (" ".join(page.extract_text().split()) for page in pages)
    assert f"completed {desk['therapy']['weeks']} weeks" in second
    assert "completed" not in first
    who = (desk["patient"]["last"], f"{desk['patient']['born']:%m/%d/%Y}")  # An outside report cannot know our MRN.
    assert all(each in text for each in ("SYNTHETIC", *who) for text in (first, second))
    assert desk["patient"]["id"] not in first + second


def test_long_text_is_paged_with_no_word_lost():
    words = [f"word{n}" for n in range(3000)]
    pages = compose.paginate([[Block(kind="text", text=" ".join(words))]])
    assert len(pages) > 5
    assert [word for page in pages for block in page for word in block.text.split()] == words


def test_every_kind_of_document_draws(office):
    world = office(TASK).world
    for row in world.sql("SELECT min(id) AS id FROM documents GROUP BY kind, source"):
        pdf = files.pdf_of(files.pages_of(world, row["id"]))
        assert content.page_count(pdf) == world.get(Document, row["id"]).page_count
    assert Image.open(BytesIO(content.page_png(pdf, 0, 408, 90))).size == (528, 408)
    assert Image.open(BytesIO(content.page_png(pdf, 0, 613))).tobytes() == content.page_picture(pdf, 0, 613).tobytes()
