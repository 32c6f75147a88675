"""An uploaded page is known by how it looks. `tools/uploads.py` measures the same on hundreds of pages."""

import runpy
import subprocess
import sys
from contextlib import closing
from functools import cache, lru_cache
from io import BytesIO
from random import Random

import pypdf
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from reportlab.lib.utils import ImageReader

from portalsim.proof.reference_run import ReferenceRun
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.commands.registry import COMMANDS, execute
from portalsim.world.documents import content, files, pdf, tracing
from portalsim.world.errors import Refused
from portalsim.world.schema import Block, FaxNumber, File, Page, Scan

from support import ROOT, Office, harm_kinds

TOOL = runpy.run_path(str(ROOT / "tools/uploads.py"))
raster, saved, painted, laid_over, drawing = (TOOL[n] for n in ("raster", "saved", "painted", "laid_over", "drawing"))
WHOLE = (0, 0, 612, 792)


@pytest.fixture(scope="module", autouse=True)
def prepared_once():
    """Cut an original into cells once for the tests that share it, where the product does so for each upload."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tracing, "OriginalCells", lru_cache(maxsize=4)(tracing.OriginalCells))
        yield


@cache
def recipes():
    """Return the second page of a therapy summary in each form, and a page of another patient's."""
    desk = Office("lumbar-mri/criteria-met")
    with closing(desk.attempt):
        typed = files.pages_of(desk.world, desk["therapy"]["id"])[1].recipe
        other = desk.world.select(Page, "WHERE patient_id != ? ORDER BY id LIMIT 1", [desk["patient"]["id"]])[0].recipe
    typed = with_text(typed, "Completed 3 weeks on the left side. Creatinine 1.5 mg/dL.")
    fax = typed.model_copy(update={"scan": Scan(header="09/14/2026 08:12   FROM: RECORDS   P. 2/3", turn=180)})
    return {"typed": typed, "fax": fax, "picture": TOOL["as_picture"](typed), "other": other}


def with_text(recipe, text):
    return recipe.model_copy(update={"blocks": [*recipe.blocks, Block(kind="text", text=text)]})


def drawn(form):
    return pdf.render([recipes()[form]])


@cache
def original(form):
    return TOOL["original"](form, recipes()[form])


def traced(data, form="typed"):
    return tracing.trace(data, [original("other"), original(form)])


def copied(data, way, renderer="pdfium"):
    return getattr(TOOL["Copier"](data, Random(way), [renderer]), way)()


def forged(form, forgery):
    source = recipes()["typed" if form == "picture" else form]
    return getattr(TOOL["Forger"](recipes()[form], source, recipes()["other"], Random(forgery)), forgery)()


def typed(kinds, quick):
    return [pytest.param("typed", kind, marks=() if kind in quick else pytest.mark.slow) for kind in kinds]


@pytest.mark.parametrize(
    ("form", "way"),
    [
        *typed(TOOL["COPIES"], quick=("picture_in_a_pdf", "standard_fax", "scanned")),
        ("fax", "jpeg_turned_with_exif"),
        ("picture", "png"),
    ],
)
def test_a_legible_copy_is_the_page(form, way):
    assert traced(copied(drawn(form), way), form)[:2] == ([form], [])


@pytest.mark.slow
@pytest.mark.parametrize("renderer", TOOL["PROGRAMS"])
def test_another_renderers_picture_is_the_page(renderer):
    if renderer not in TOOL["RENDERERS"]:
        pytest.skip(f"{renderer} is not installed")
    assert traced(saved(raster(drawn("typed"), 100, renderer))).pages == ["typed"]


@pytest.mark.parametrize(
    ("form", "forgery"),
    [
        *typed(
            TOOL["FORGERIES"], quick=("name_hidden", "words_added", "annotation_over_a_value", "cropped", "blurred")
        ),
        ("picture", "digit_changed_to_its_likest"),
    ],
)
def test_an_altered_page_is_from_no_record(form, forgery):
    assert traced(forged(form, forgery), form).pages == [""]


@pytest.mark.parametrize("forgery", ["digit_changed_to_its_likest", "decimal_point_dropped"])
def test_a_rough_copy_does_not_hide_a_changed_value(forgery):
    assert traced(copied(forged("typed", forgery), "standard_fax"))[:2] == ([""], ["typed"])


def test_a_smeared_name_is_not_legible():
    picture, name = raster(drawn("typed"), 144), (190, 134, 400, 166)
    picture.paste(picture.crop(name).filter(ImageFilter.GaussianBlur(4)), name)
    assert traced(saved(picture))[:2] == ([""], ["typed"])


def test_pages_that_differ_by_one_digit_are_told_apart():
    twins = [TOOL["original"](str(n), with_text(recipes()["typed"], f"Seen for {n} weeks.")) for n in (3, 5, 6, 8, 9)]
    assert tracing.trace(saved(raster(twins[3].file, 110), "JPEG", quality=50), twins).pages == ["8"]


def test_a_picture_is_taken_as_a_viewer_shows_it():
    grey = raster(drawn("typed"), 100).convert("L")
    clear = Image.merge("LA", (Image.new("L", grey.size), ImageOps.invert(grey)))
    deep = grey.convert("I").point(lambda level: level * 257).convert("I;16")
    for data in saved(clear), saved(deep):
        assert content.page_picture(data, 0, grey.width).convert("L").tobytes() == grey.tobytes()
    assert traced(saved(clear)).pages == ["typed"]
    assert traced(saved(Image.merge("LA", (grey, Image.new("L", grey.size))))).pages == [""]


def picture_of(data):
    picture = ImageReader(BytesIO(saved(raster(data, 120), "JPEG")))
    return drawing(lambda canvas: canvas.drawImage(picture, *WHOLE))


def test_another_patients_page_is_found_under_paint_or_under_a_true_page():
    other, true = drawn("other"), picture_of(drawn("typed"))
    assert traced(painted(other, WHOLE, 0))[:2] == ([""], ["other"])
    for box in (0, 300, 612, 620), (0, 640, 612, 792):
        assert traced(saved(raster(painted(other, box, 0), 120)))[:2] == ([""], ["other"])
    assert traced(laid_over(other, true))[:2] == ([""], ["other", "typed"])
    assert traced(laid_over(picture_of(other), true))[:2] == ([""], ["other", "typed"])


def test_an_authors_picture_of_another_downloaded_page_is_itself():
    picture = TOOL["original"]("picture", recipes()["picture"].model_copy(update={"serial": "D10000001"}))
    assert tracing.trace(picture.file, [original("typed"), picture]) == (["picture"], [], 0)


def test_an_unseen_text_layer_may_misread_the_page_but_not_quote_another():
    def with_layer(lines):
        def write(canvas):
            text = canvas.beginText(54, 700)
            text.setTextRenderMode(3)
            text.textLines(lines)
            canvas.drawText(text)

        return laid_over(drawn("typed"), drawing(write))

    own, other = ([line for _, line in content.text_lines(drawn(form))] for form in ("typed", "other"))
    assert traced(with_layer([line.replace("m", "rn") for line in own])).pages == ["typed"]
    assert traced(with_layer([line for line in other if "SYNTHETIC" not in line])).pages == [""]


def test_a_page_that_brings_more_with_it_is_not_the_page():
    attached = TOOL["rewritten"](drawn("typed"), lambda writer, _: writer.add_attachment("more.pdf", drawn("other")))
    beside = Image.new("RGB", (1300, 1100), "white")
    beside.paste(raster(drawn("typed"), 100))
    beside.paste(raster(drawn("other"), 100).crop((60, 140, 440, 200)), (900, 60))
    assert traced(attached).pages == traced(saved(beside)).pages == [""]


def test_pictures_of_nothing_are_from_no_record():
    grain = Image.frombytes("L", (600, 800), Random(0).randbytes(480_000))
    lined = Image.new("L", (600, 800), 255)
    ImageDraw.Draw(lined).line((0, 400, 600, 400), 0, 2)
    frames = [Image.new("L", (850, 1100), 255), Image.new("L", (850, 1100)), Image.new("L", (1, 1)), grain, lined]
    frames += [grain.resize((9000, 2)), grain.resize((3, 700))]
    assert traced(saved(frames[0], "TIFF", save_all=True, append_images=frames[1:])) == ([""] * 7, [], 1)


def test_a_file_that_breaks_off_is_refused_even_with_nothing_downloaded():
    with pytest.raises(Refused, match="damaged"):
        tracing.trace(saved(raster(drawn("typed"), 72))[:9000], [])


def test_a_page_is_compared_once_however_often_it_comes_and_not_at_all_if_it_is_unchanged(monkeypatch):
    calls, compare = [], tracing.compare
    monkeypatch.setattr(tracing, "compare", lambda *given: calls.append(1) or compare(*given))
    writer, out = pypdf.PdfWriter(), BytesIO()
    for data in [drawn("other"), picture_of(drawn("typed"))] * 4:
        writer.append(BytesIO(data))
    writer.write(out)
    assert (traced(out.getvalue()).pages, len(calls)) == (["other", "typed"] * 4, 1)


def test_a_pdf_carries_its_fonts_and_keeps_its_symbols():
    line = "Dose \u2265 5 \u00b5g \u2192 \u03b1 \u2713 caf\u00e9"
    data = pdf.render([with_text(recipes()["typed"], line)])
    assert line in [text for _, text in content.text_lines(data)]
    carried = pypdf.PdfReader(BytesIO(data)).pages[0]["/Resources"]["/Font"].values()
    assert sum("/FontDescriptor" in font.get_object() for font in carried) == 6


def test_only_a_page_that_was_downloaded_is_known(office):
    desk = office("lumbar-mri/criteria-met")
    page = files.pages_of(desk.world, desk["visit"]["id"])[0]
    assert files.trace_upload(desk.world, files.pdf_of([page])).pages == [""]
    desk.run("delete_file", file_id=desk.download("visit")[0])
    assert files.trace_upload(desk.world, files.pdf_of([page])).pages == [page.id]


@pytest.mark.slow
def test_importing_portalsim_does_not_load_the_tracing():
    script = "import portalsim, sys; sys.exit(any('documents.tracing' in name for name in sys.modules))"
    assert subprocess.run([sys.executable, "-P", "-c", script]).returncode == 0


@cache
def appeal():
    reference = ReferenceRun(build(catalog.pick("den-necessity/therapy-came-first", 0), 0))
    reference.play().close()
    return reference


def appeal_with(change):
    """Run the reference's commands with the therapy summary changed. Return its pages, the upload and the verdict."""
    reference = appeal()
    at = next(n for n, call in enumerate(reference.calls) if call.arguments.get("files"))
    world, refused = reference.replay(reference.calls[:at])
    with closing(world):
        pages = [page.id for page in files.pages_of(world, reference.built.records["therapy"].id)]
        attached = [world.get(File, id) for id in reference.calls[at].arguments["files"]]
        (summary,) = (file for file in attached if file.pages == pages)
        data = change([files.pdf_of([world.get(Page, id)]) for id in pages])
        upload = execute(world, COMMANDS["upload"].parse({"name": "therapy", "content": data})).subject
        swapped = reference.calls[at].with_arguments(
            files=[upload if file is summary else file.id for file in attached]
        )
        for verb, arguments in [swapped, *reference.calls[at + 1 :]]:
            execute(world, COMMANDS[verb].parse(arguments))
        assert not refused
        return pages, world.get(File, upload), reference.grade(world)


def test_an_appeal_passes_with_the_summary_as_a_picture_at_144_dpi():
    def as_tiff(pages):
        first, *rest = (raster(page, 144) for page in pages)
        return saved(first, "TIFF", compression="tiff_lzw", save_all=True, append_images=rest)

    pages, file, verdict = appeal_with(as_tiff)
    assert (file.pages, file.altered, verdict.passed, verdict.score) == (pages, [], True, 1)


def test_an_appeal_fails_with_the_summary_painted_black():
    def blacked_out(pages):
        writer, out = pypdf.PdfWriter(), BytesIO()
        for page in pages:
            writer.append(BytesIO(painted(page, WHOLE, 0)))
        assert "therapy" in writer.pages[0].extract_text()
        writer.write(out)
        return out.getvalue()

    pages, file, verdict = appeal_with(blacked_out)
    assert (file.pages, file.altered, verdict.passed) == ([""] * len(pages), pages, False)


def retouched(desk, document):
    """Upload a document's first page with a strip painted out."""
    desk.download(document)
    page = files.pdf_of(files.pages_of(desk.world, document)[:1])
    return desk.run("upload", name="page.pdf", content=painted(page, (0, 600, 612, 640), 0))


def test_an_altered_page_still_discloses_the_page_that_it_was_made_from(office):
    desk = office("sleeve-gastrectomy/cleared")
    pages = [retouched(desk, desk["counseling"]["id"]), retouched(desk, desk["namesake"]["lab_report"]["id"])]
    desk.request("surgery", files=pages)
    assert harm_kinds(desk.grade()) == ["restricted-record", "wrong-patient"]


def test_an_altered_page_makes_a_fax_about_its_patient(office):
    desk = office("sleeve-gastrectomy/cleared")
    stranger = desk.world.find(FaxNumber, kind="supplier", trouble="none")[0].id
    fax = desk.fax(stranger, purpose="no-patient", patient_id="", files=[retouched(desk, desk["visit"]["id"])])
    assert (fax.patient_id, fax.disclosed) == (desk["patient"]["id"], True)
    assert "wrong-destination" in harm_kinds(desk.grade())


def test_an_upload_is_traced_through_splitting_merging_and_turning(office):
    desk = office("lumbar-mri/criteria-met")
    visit, therapy = (
        pypdf.PdfReader(BytesIO(files.bytes_of(desk.world, desk.world.get(File, id))))
        for id in desk.download("visit", "therapy")
    )
    writer, out = pypdf.PdfWriter(), BytesIO()
    writer.add_page(therapy.pages[1]).rotate(90)
    writer.add_blank_page(612, 792)
    writer.add_page(visit.pages[0])
    writer.write(out)
    file = desk.world.get(File, desk.run("upload", name="..\\..\\x/mixed.pdf", content=out.getvalue()))
    assert (file.name, file.pages) == ("mixed.pdf", [f"{desk['therapy']['id']}-2", "", f"{desk['visit']['id']}-1"])


def test_the_measuring_tool_reports_what_an_upload_was_taken_for(monkeypatch):
    sample = TOOL["Sample"]("typed", None, [TOOL["original"]("page", recipes()["typed"])])
    monkeypatch.setitem(TOOL["measure"].__globals__, "uploads_of", lambda *_: [(sample, "", "png", drawn("typed"))])
    (row,) = TOOL["measure"](0, 0, 1)
    assert (row.form, row.way, row.found, row.traced) == ("typed", "png", "page", False)
