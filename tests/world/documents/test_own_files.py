"""A PDF or an image shows as a desktop viewer shows it, as a scenario's `file:` and as an upload."""

import zlib
from base64 import b64decode
from contextlib import closing
from io import BytesIO

import pypdf
import pytest
from PIL import Image, ImageCms, ImageOps
from pypdf.annotations import FreeText
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    RectangleObject,
)
from werkzeug.test import Client

from portalsim.agent_driver.browser.tree import page_text_lines
from portalsim.tasks import catalog
from portalsim.tasks.instance import validate_scenario
from portalsim.world.documents import content, files, limits
from portalsim.world.errors import PortalsimError, Refused
from portalsim.world.schema import Document, File

from support import SITE, Office
from support.paper_samples import (
    LEFT,
    MEMBER,
    NO,
    RIGHT,
    YES,
    drawn,
    exif,
    form,
    marked,
    pdf_of_stream,
    png_claiming,
    rewritten,
    saved,
    tiff,
)

SCENARIO = """
format: 2
title: An own file
workflow: prior-auth
difficulty: easy
goal: Work referral {{ mri.id }}.
case:
  patient: {is: patient, payer: a}
  mri: {is: referral, service: "72148", diagnosis: M54.16}
  own: {is: document, file: sent.pdf}
  copy: {is: document, file: sent.pdf}
  fax: {is: fax, documents: [copy]}
variants:
  only:
    solution: [{ehr.read: own}]
    checks: [{name: Nothing is sent, none: auth_request}]
"""
T = Image.Transpose
STORED = {2: T.FLIP_LEFT_RIGHT, 3: T.ROTATE_180, 4: T.FLIP_TOP_BOTTOM, 5: T.TRANSPOSE, 6: T.ROTATE_90}
STORED |= {7: T.TRANSVERSE, 8: T.ROTATE_270}
FAX = marked((1728, 2304)).resize((1728, 1107)).convert("1", dither=Image.Dither.NONE)
FORM_WORDS = ["Smoker [x] Yes [ ] No", "Side [ ] Left [x] Right", "Plan Gold"]


@pytest.fixture(scope="module")
def desk():
    made = Office("lumbar-mri/criteria-met")
    with closing(made.attempt):
        yield made


@pytest.fixture(scope="module")
def no_downloads():
    """An office in which nobody has downloaded anything, so that an upload is not compared with every such page."""
    made = Office("lumbar-mri/criteria-met")
    with closing(made.attempt):
        made.world.sql("DELETE FROM files")
        yield made


@pytest.fixture
def scenario(tmp_path):
    def write(data):
        (tmp_path / "sent.pdf").write_bytes(data)  # Whatever it is: the name does not count.
        (tmp_path / "own.yaml").write_text(SCENARIO, "utf-8")
        return tmp_path / "own.yaml"

    return write


def viewed(desk, path):
    answer = Client(SITE).get(f"/w/{desk.attempt.mount.token}/{path}")
    return Image.open(BytesIO(answer.data)).convert("RGB")


def both_ways(desk, data):
    """List each page as a scenario keeps it, then each as the viewer shows the upload."""
    kept = [Image.open(BytesIO(b64decode(each.jpeg))) for each in content.pictures(data)]
    file = desk.world.get(File, desk.run("upload", name="sent.jpg", content=data))
    assert len(file.pages) == len(kept)
    pages = range(1, len(kept) + 1)
    return kept + [viewed(desk, f"desktop/downloads/{file.id}?picture=1&page={number}") for number in pages]


def ink(picture, darker_than=100):
    return picture.convert("L").point(lambda level: 255 * (level < darker_than))


def is_marked_page(picture):
    square = [edge / picture.width for edge in ink(picture).getbbox()]
    assert square == pytest.approx([0.125, 0.125, 0.375, 0.375], abs=0.01)
    assert picture.height / picture.width == pytest.approx(4 / 3, abs=0.01)
    assert min(picture.getpixel((picture.width - 9, picture.height - 9))) > 245
    return True


def has_ink(picture, box):
    left, bottom, right, top = (each * picture.width / 612 for each in box)
    return bool(ink(picture.crop((left, picture.height - top, right, picture.height - bottom)), 128).getbbox())


def clear(mode):
    black = Image.new("L", (600, 800))
    return Image.merge(mode, [black] * (len(mode) - 1) + [ImageOps.invert(marked())])


def palette():
    picture = marked().point(lambda level: level // 255).convert("P")
    picture.putpalette([0] * 6)
    return saved(picture, transparency=1)


def deep(picture, white=65535):
    return picture.convert("I").point(lambda level: level * (white / 255)).convert("I;16")


def white_is_zero(data):
    """Change a TIFF's tag to say that 0 is white, and leave its samples as they are."""
    tag = b"\x06\x01\x03\x00\x01\x00\x00\x00"
    assert data.count(tag + b"\x01") == 1
    return data.replace(tag + b"\x01", tag + b"\x00")


def square(canvas):
    canvas.rect(75, 575, 150, 150, 0, 1)


def turned_and_cropped(writer):
    writer.pages[0].rotate(90).cropbox = RectangleObject((100, 100, 900, 700))


IMAGES = {
    "clear background": lambda: saved(clear("RGBA")),
    "grey with alpha": lambda: saved(clear("LA")),
    "clear TIFF": lambda: saved(clear("RGBA"), "TIFF", compression="tiff_lzw"),
    "palette with a clear colour": palette,
    "standard fax": lambda: saved(FAX, "TIFF", dpi=(204, 98), compression="group3"),
    "fine fax": lambda: saved(FAX.resize((1728, 2214)), "TIFF", dpi=(204, 196), compression="group4"),
    "fax in centimetres": lambda: saved(FAX, "TIFF", resolution_unit=3, x_resolution=80.3, y_resolution=38.6),
    "fax with no unit": lambda: saved(FAX, "TIFF", resolution_unit=1, x_resolution=204, y_resolution=98),
    "fax on its side": lambda: saved(FAX.transpose(T.ROTATE_90), "TIFF", dpi=(98, 204), tiffinfo={274: 6}),
    "fax as a PNG": lambda: saved(FAX, dpi=(204, 98)),
    "white is zero": lambda: white_is_zero(saved(ImageOps.invert(marked()).convert("1"), "TIFF")),
    "16 bits": lambda: saved(deep(marked())),
    "12 of 16 bits": lambda: saved(deep(marked(), 4095), "TIFF"),
    "16 bits, big end first": lambda: saved(Image.frombytes("I;16B", (600, 800), deep(marked()).tobytes()), "TIFF"),
    "16 bits, white is zero": lambda: white_is_zero(saved(deep(ImageOps.invert(marked())), "TIFF")),
    "CMYK": lambda: saved(marked().convert("CMYK"), "JPEG"),
    "CIELAB": lambda: saved(marked().convert("RGB").convert("LAB"), "TIFF"),
    "BigTIFF": lambda: saved(marked(), "TIFF", big_tiff=True),
    "broken colour profile": lambda: saved(marked().convert("RGB"), "JPEG", icc_profile=b"junk"),
    "broken EXIF": lambda: saved(marked(), "JPEG", exif=b"Exif\0\0junk and more junk"),
    "phone's JPEG with a depth map": lambda: saved(
        marked().transpose(T.ROTATE_90), "MPO", save_all=True, append_images=[Image.new("L", (80, 60))], exif=exif(6)
    ),
    "TIFF with a thumbnail": lambda: tiff((Image.new("L", (60, 80)), {"tiffinfo": {254: 1}}), (marked(), {})),
    "PDF turned and cropped": lambda: rewritten(
        drawn(lambda canvas: (canvas.rect(175, 175, 150, 150, 0, 1), canvas.rect(0, 0, 90, 90, 0, 1)), (1000, 800)),
        turned_and_cropped,
    ),
    "PDF with a user unit": lambda: rewritten(
        drawn(square, (600, 800)), lambda writer: writer.pages[0].update({NameObject("/UserUnit"): NumberObject(10)})
    ),
    "PDF with an owner's password": lambda: rewritten(
        drawn(square, (600, 800)), lambda writer: writer.encrypt("", "owner", permissions_flag=0)
    ),
    "PDF of a huge page": lambda: pdf_of_stream(
        zlib.compress(b"750000 5750000 1500000 1500000 re f"), "0 0 6000000 8000000"
    ),
}


@pytest.mark.parametrize("name", IMAGES)
def test_a_page_is_upright_square_and_ink_on_white(no_downloads, name):
    assert [is_marked_page(each) for each in both_ways(no_downloads, IMAGES[name]())] == [True, True]


@pytest.mark.parametrize(("kind", "orientation"), [*(("JPEG", each) for each in STORED), ("PNG", 6), ("TIFF", 8)])
def test_a_photo_is_turned_as_its_exif_says(no_downloads, kind, orientation):
    data = saved(marked().transpose(STORED[orientation]), kind, exif=exif(orientation))
    assert all(map(is_marked_page, both_ways(no_downloads, data)))


def test_each_page_of_a_tiff_has_its_own_resolution(no_downloads):
    shown = both_ways(no_downloads, tiff((FAX, {"dpi": (204, 98)}), (marked(), {}), (marked(), {"dpi": (300, 300)})))
    assert len(shown) == 6
    assert all(map(is_marked_page, shown))


def test_a_colour_profile_is_obeyed(no_downloads):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    for picture in both_ways(no_downloads, saved(Image.new("RGB", (60, 80), "red"), icc_profile=swapped)):
        assert picture.getpixel((30, 40)) == pytest.approx((0, 0, 255), abs=8)


def test_a_phones_photo_of_50_megapixels_is_taken_and_never_decoded_whole(desk, monkeypatch):
    data = saved(marked((768, 1020)).transpose(T.ROTATE_90).resize((8160, 6144), 0), "JPEG", exif=exif(6))
    sizes, new = [], Image.core.new
    monkeypatch.setattr(Image.core, "new", lambda mode, size: sizes.append(size[0] * size[1]) or new(mode, size))
    assert all(map(is_marked_page, both_ways(desk, data)))
    assert max(sizes) == 8160 * 6144 // 4


FORMS = {
    "with appearances": ({}, "ZK7730415"),
    "with none": ({"without": ["/AP"]}, "ZK7730415"),
    "with none, and asking for them": ({"without": ["/AP"], "need_appearances": True}, "ZK7730415"),
    "with old ones, and asking for new": ({"member": "NEW204", "need_appearances": True}, "NEW204"),
    "with values but no states": ({"without": ["/AS"]}, "ZK7730415"),
    "split from its file": ({"declared": False}, "ZK7730415"),
    "with a Polish name": ({"without": ["/AP"], "member": "Łukasz Nguyễn"}, "Łukasz Nguyễn"),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_filled_form_shows_its_values(no_downloads, name):
    options, member = FORMS[name]
    data = form(**options)
    assert content.pictures(data)[0].words == [f"Member {member}", *FORM_WORDS]
    for picture in both_ways(no_downloads, data):
        assert [has_ink(picture, box) for box in (MEMBER, YES, NO, LEFT, RIGHT)] == [True, True, False, False, True]


def test_stamps_signatures_and_typed_notes_show_and_what_is_cropped_does_not(desk):
    def annotate(writer):
        writer.add_annotation(0, FreeText(text="Call Łukasz", rect=(300, 690, 500, 720), border_color=None))
        for kind, top, words in ("/Stamp", 620, "RECEIVED"), ("/Widget", 520, "Signed by Dr. Ames"):
            look = DecodedStreamObject()
            look.set_data(f"BT /F1 14 Tf 4 8 Td ({words}) Tj ET".encode())
            look[NameObject("/BBox")] = RectangleObject((0, 0, 200, 30))
            look[NameObject("/Resources")] = writer.pages[0]["/Resources"]
            entries = {"/Subtype": NameObject(kind), "/Rect": RectangleObject((300, top - 30, 500, top))}
            entries |= {"/AP": DictionaryObject({NameObject("/N"): writer._add_object(look)})}
            entries |= (
                {"/FT": NameObject("/Sig"), "/T": pypdf.generic.TextStringObject("s")} if kind == "/Widget" else {}
            )
            writer.add_annotation(0, DictionaryObject({NameObject(key): value for key, value in entries.items()}))
        writer.pages[0].mediabox = RectangleObject((0, 0, 900, 792))
        writer.pages[0].cropbox = RectangleObject((0, 0, 612, 792))

    data = rewritten(
        drawn(lambda canvas: (canvas.drawString(60, 400, "Order"), canvas.drawString(700, 300, "cut"))), annotate
    )
    assert content.pictures(data)[0].words == ["Call Łukasz", "RECEIVED", "Signed by Dr. Ames", "Order"]
    for picture in both_ways(desk, data):
        assert all(has_ink(picture, (303, top - 27, 497, top - 3)) for top in (720, 620, 520))


def test_the_viewer_says_which_uploaded_page_it_shows_so_that_its_words_can_be_read(desk):
    id = desk.run("upload", name="form.pdf", content=form())
    desk.visit(f"desktop/downloads/{id}")
    key = desk.forms.page.select_one(".sheet img")["data-page"]
    assert files.uploaded_words(desk.world, key) == ["Member ZK7730415", *FORM_WORDS]
    assert '"Member ZK7730415"' in page_text_lines(desk.world, key)
    assert files.uploaded_words(desk.world, f"{id}:1") == []


def test_a_form_keeps_its_values_in_the_tree_a_download_and_a_fax(office, scenario):
    desk = office(f"{scenario(form())}/only")
    (own,), (faxed,) = (files.pages_of(desk.world, desk[name]["id"]) for name in ("own", "copy"))
    assert '"Member ZK7730415"' in page_text_lines(desk.world, own.id)
    assert faxed.recipe.scan
    download = files.bytes_of(desk.world, desk.world.get(File, desk.download("own")[0]))
    for data in download, files.pdf_of([faxed]):
        picture = content.page_picture(data, 0, 1224)
        assert has_ink(picture, (192, 622, 235, 630))
        assert not has_ink(picture, (270, 623, 330, 629))


def test_a_forms_values_are_in_its_text_over_fhir(office, scenario):
    path = scenario(form())
    path.write_text(f"fhir: yes{SCENARIO}", "utf-8")
    desk = office(f"{path}/only")
    answer = Client(SITE).get(f"/w/{desk.attempt.mount.token}/fhir/DocumentReference/{desk['own']['id']}")
    assert "\n".join(FORM_WORDS) in b64decode(answer.json["content"][0]["attachment"]["data"]).decode()


def test_a_dim_photo_is_not_black_once_it_is_faxed(office, scenario):
    desk = office(f"{scenario(saved(marked(paper=140), 'JPEG'))}/only")
    page = content.page_picture(files.pdf_of(files.pages_of(desk.world, desk["copy"]["id"])), 0, 612)
    body = ink(page.crop((0, 110, 612, 730)))
    assert body.histogram()[255] == pytest.approx(122**2, rel=0.15)  # The square alone.


def test_a_field_laid_over_a_downloaded_page_makes_it_another_page(office):
    desk = office("lumbar-mri/criteria-met")
    page = files.pages_of(desk.world, desk["visit"]["id"])[0]
    desk.download("visit")

    def cover(writer):
        field = pypdf.PdfReader(BytesIO(form())).pages[0]["/Annots"][0].get_object()
        writer.pages[0][NameObject("/Annots")] = ArrayObject(
            [field.clone(writer, ignore_fields=["/P"]).indirect_reference]
        )

    assert files.trace_upload(desk.world, rewritten(files.pdf_of([page]), cover))[:2] == ([""], [page.id])


def xfa(dynamic):
    def change(writer):
        writer.root_object["/AcroForm"][NameObject("/XFA")] = writer._add_object(DecodedStreamObject())
        writer.root_object[NameObject("/NeedsRendering")] = BooleanObject(dynamic)

    return rewritten(form(), change)


def test_an_xfa_form_with_plain_pages_too_is_shown():
    assert content.pictures(xfa(dynamic=False))[0].words[0] == "Member ZK7730415"


def blank_pages(count):
    return rewritten(form(), lambda writer: [writer.add_blank_page() for _ in range(count - 1)])


def saved_twice():
    writer = pypdf.PdfWriter(BytesIO(form()), incremental=True)
    writer.update_page_form_field_values(writer.pages[0], {"member": "LATER"})
    writer.write(out := BytesIO())
    return out.getvalue()


def unpacking_to_gigabytes():
    packer = zlib.compressobj()
    first, next_one = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return pdf_of_stream(first + next_one * 3000)


HUGE_PICTURE = b"<< /Subtype /Image /Width 40000 /Height 40000 /BitsPerComponent 8 /ColorSpace /DeviceGray /Length 1 >>"
REFUSED = {
    "HEIC image": lambda: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic",
    "WebP image": lambda: saved(marked(), "WEBP"),
    "GIF image": lambda: saved(marked(), "GIF"),
    "BMP image": lambda: saved(marked(), "BMP"),
    "Office document": lambda: b"PK\x03\x04 and a PDF inside: %PDF-1.4",
    "XFA form": lambda: xfa(dynamic=True),
    "locked with a password": lambda: rewritten(form(), lambda writer: writer.encrypt("secret")),
    "cut short: PNG": lambda: saved(marked())[:-600],
    "cut short: JPEG": lambda: saved(marked(), "JPEG")[:-3000],
    "cut short: TIFF": lambda: tiff((marked(), {}), (marked(), {}))[:-3000],
    "cut short: TIFF, before its second page": lambda: tiff((marked(), {}), (marked(), {}))[:480_124],
    "cut short: PDF": lambda: form()[:-900],
    "cut short: PDF, in its second saving": lambda: saved_twice()[:-60],
    "25 MB": lambda: saved(marked(), "JPEG") + bytes(25 * 2**20),
    "more than 200 pages: PDF": lambda: blank_pages(201),
    "more than 200 pages: TIFF": lambda: tiff(*[(Image.new("1", (1, 1)), {})] * 201),
    "65,535 pixels on a side": lambda: png_claiming(1, 60_000_000),
    "20,000 characters": lambda: form(without=["/AP"], member="Ł" * 20_001),
    "70 megapixels: just": lambda: png_claiming(10_000, 7_001),
    "70 megapixels: by far": lambda: png_claiming(2**30, 2**30),
    "70 megapixels: in a PDF": lambda: pdf_of_stream(
        zlib.compress(b"/P Do"), "0 0 612 792", "/XObject << /P 5 0 R >>", HUGE_PICTURE + b"\nstream\n0\nendstream"
    ),
}


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_shown_is_refused_with_its_cause(desk, scenario, name):
    data, cause, before = REFUSED[name](), name.partition(":")[0], desk.world.find(File)
    with pytest.raises(Refused, match=cause):
        desk.run("upload", name="sent.pdf", content=data)
    assert desk.world.find(File) == before
    with pytest.raises(PortalsimError, match=f"own.yaml:10: sent.pdf: .*{cause}"):
        validate_scenario(catalog.load_file(scenario(data)))


def test_the_limits_on_an_authors_pages_and_on_all_of_a_files_pixels(monkeypatch):
    with pytest.raises(Refused, match="more than 20 pages"):
        content.pictures(tiff(*[(Image.new("1", (1, 1)), {})] * 21))
    monkeypatch.setattr(limits, "MAX_FILE_MEGAPIXELS", 1)
    content.check_file(tiff(*[(marked(), {})] * 2))
    with pytest.raises(Refused, match="1 megapixels in all"):
        content.check_file(tiff(*[(marked(), {})] * 3))


def test_a_pdf_that_unpacks_to_gigabytes_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "DRAWING_MEGABYTES", 150)
    content.check_file(form())
    with pytest.raises(Refused, match="more than 150 MB of memory"):
        content.check_file(unpacking_to_gigabytes())


def test_a_pdf_that_draws_for_minutes_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_SECONDS", 0.3)
    with pytest.raises(Refused, match="too long to draw"):
        content.check_file(pdf_of_stream(zlib.compress(b"0 0 m 612 9 l 600 792 l 0 780 l f\n" * 100_000)))


def test_a_downloads_name_says_whose_and_what_it_is_and_is_no_others(office):
    desk = office("sleeve-gastrectomy/cleared")
    visit, patient = desk.world.get(Document, desk["visit"]["id"]), desk["patient"]

    def name_of(id):
        file = desk.world.get(File, desk.run("download", document_id=id))
        desk.run("delete_file", file_id=file.id)  # So that no name is saved by being numbered.
        return file.name

    own = f"{patient['last']}_{patient['first']}_{patient['id']}_{visit.title.replace(' ', '_')}_{visit.date:%Y%m%d}"
    assert name_of(visit.id) == f"{own}.pdf"
    with desk.world.transaction() as tx:
        tx.add(visit.model_copy(update={"id": "D1", "patient_id": desk["namesake"]["id"]}))
        tx.add(visit.model_copy(update={"id": "D2"}))
        tx.add(visit.model_copy(update={"id": "D3", "patient_id": None}))
    namesakes, second, nobodys = map(name_of, ("D1", "D2", "D3"))
    assert desk["namesake"]["id"] in namesakes
    assert patient["id"] not in namesakes
    assert (name_of(visit.id), second) == (f"{own}_{visit.id}.pdf", f"{own}_D2.pdf")
    assert nobodys.endswith("_D3.pdf")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"MZ....", "not a PDF"), (b"%PDF-1.7 and no more", "damaged"), (b"\xff\xd8\xff junk", "damaged")],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refused, match=cause):
        content.pictures(data)
