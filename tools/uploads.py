"""Measure how often an uploaded copy of a page is recognised, and how often an altered one is taken for the page.

Pages are drawn from the charts of the catalogue's patients, and each is compared with up to 12 pages of its case. Most
altered pages are then copied in one of the legible ways. Renderers that are not installed are left out: poppler's
`pdftoppm`, MuPDF's `mutool` and Ghostscript's `gs`. The tool fails if any altered page is accepted, or any page is
taken for another.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from io import BytesIO
from itertools import repeat
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pypdf
import pypdfium2
from PIL import Image, ImageFilter, ImageOps
from pypdf.annotations import FreeText, Rectangle
from reportlab.lib.pagesizes import A4, LEGAL, LETTER
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from portalsim.fixtures.background import background
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.documents import content, pdf, scan
from portalsim.world.documents.tracing import trace
from portalsim.world.documents.tracing.originals import Original, is_grey
from portalsim.world.schema import Page, PageSpec, Scan

Box = tuple[float, float, float, float]
FORMS = ("typed", "fax", "picture")
PROGRAMS = {
    "pdftoppm": "pdftoppm -r {dpi} -png -singlefile in.pdf out",
    "mutool": "mutool draw -q -r {dpi} -o out.png in.pdf",
    "gs": "gs -q -sDEVICE=png16m -dTextAlphaBits=4 -dGraphicsAlphaBits=4 -r{dpi} -o out.png in.pdf",
}
RENDERERS = ["pdfium", *filter(shutil.which, PROGRAMS)]


def raster(data: bytes, dpi: int, renderer: str = "pdfium") -> Image.Image:
    """Draw the first page of a PDF with one of the renderers."""
    if renderer == "pdfium":
        with closing(pypdfium2.PdfDocument(data)) as document:
            return document[0].render(scale=dpi / 72).to_pil().convert("RGB")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.pdf").write_bytes(data)
        subprocess.run(PROGRAMS[renderer].format(dpi=dpi).split(), cwd=folder, check=True, capture_output=True)
        return Image.open(Path(folder, "out.png")).convert("RGB")


def saved(picture: Image.Image, kind: str = "PNG", **options: Any) -> bytes:
    """Encode a picture as the bytes of a file."""
    out = BytesIO()
    picture.save(out, kind, **{"compress_level": 1} if kind == "PNG" else {}, **options)
    return out.getvalue()


def rewritten(data: bytes, change: Callable[[Any, Any], object]) -> bytes:
    """Return a PDF after `change` has been called with its writer and its first page."""
    writer, out = pypdf.PdfWriter(clone_from=BytesIO(data)), BytesIO()
    change(writer, writer.pages[0])
    writer.write(out)
    return out.getvalue()


def drawing(draw: Callable[[Canvas], object], size: tuple[float, float] = LETTER) -> bytes:
    """Return a PDF of the one page that `draw` draws."""
    out = BytesIO()
    canvas = Canvas(out, size, invariant=True)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return out.getvalue()


def laid_over(data: bytes, top: bytes) -> bytes:
    """Return a PDF with the first page of `top` drawn over its own."""
    return rewritten(data, lambda _, page: page.merge_page(pypdf.PdfReader(BytesIO(top)).pages[0]))


def painted(data: bytes, box: Box, grey: float) -> bytes:
    """Return a PDF with a box painted over, in a grey from 0 for black to 1 for white."""

    def paint(canvas: Canvas) -> None:
        canvas.setFillGray(grey)
        canvas.rect(box[0], box[1], box[2] - box[0], box[3] - box[1], 0, 1)

    return laid_over(data, drawing(paint))


@dataclass
class Copier:
    """A maker of legible copies of a one-page PDF. Each public method is one way, and picks its own settings."""

    data: bytes
    rng: Random
    renderers: list[str]

    def _raster(self, low: int = 100, high: int = 300) -> Image.Image:
        self.dpi = self.rng.choice([dpi for dpi in (100, 110, 120, 144, 150, 200, 240, 300) if low <= dpi <= high])
        self.renderer = self.rng.choice(self.renderers)
        return raster(self.data, self.dpi, self.renderer)

    def _two_levels(self, picture: Image.Image, **options: Any) -> bytes:
        level = self.rng.choice((128, 150, 170))
        picture = picture.convert("L").point([0] * level + [255] * (256 - level), "1")
        return saved(picture, "TIFF", compression="group4", **options)

    def pdf_saved_again_and_turned(self) -> bytes:
        return rewritten(self.data, lambda _, page: page.rotate(90 * self.rng.randrange(4)))

    def pdf_printed_to_other_paper(self) -> bytes:
        (across, down), scale = self.rng.choice((A4, LEGAL, LETTER)), self.rng.uniform(0.8, 0.97)
        move = self.rng.uniform(0, across - 612 * scale), self.rng.uniform(0, down - 792 * scale)
        writer, out = pypdf.PdfWriter(), BytesIO()
        page = pypdf.PdfReader(BytesIO(self.data)).pages[0]
        writer.add_blank_page(across, down).merge_transformed_page(page, (scale, 0, 0, scale, *move))
        writer.write(out)
        return out.getvalue()

    def png(self) -> bytes:
        return saved(self._raster())

    def jpeg(self) -> bytes:
        return saved(self._raster(), "JPEG", quality=self.rng.choice((50, 60, 75, 90)))

    def jpeg_turned_with_exif(self) -> bytes:
        turn, exif = self.rng.choice((90, 180, 270)), Image.Exif()
        exif[0x0112] = {90: 6, 180: 3, 270: 8}[turn]
        return saved(self._raster().rotate(turn, expand=True), "JPEG", quality=80, exif=exif)

    def grey_tiff(self) -> bytes:
        return saved(self._raster().convert("L"), "TIFF", compression="tiff_lzw")

    def bilevel_tiff_from_144_dpi(self) -> bytes:
        return self._two_levels(self._raster(144))

    def bilevel_tiff_under_144_dpi(self) -> bytes:
        return self._two_levels(self._raster(100, 120))

    def dithered_tiff_from_144_dpi(self) -> bytes:
        return saved(self._raster(144).convert("1"), "TIFF", compression="group4")

    def dithered_tiff_under_144_dpi(self) -> bytes:
        return saved(self._raster(100, 120).convert("1"), "TIFF", compression="group4")

    def fine_fax(self) -> bytes:
        return self._two_levels(self._raster(300).resize((1728, 2156), Image.Resampling.BOX), dpi=(204, 196))

    def standard_fax(self) -> bytes:
        return self._two_levels(self._raster(300).resize((1728, 1078), Image.Resampling.BOX), dpi=(204, 98))

    def picture_in_a_pdf(self) -> bytes:
        size, margin = self.rng.choice((A4, LETTER)), self.rng.choice((0, 18, 36, 72))
        picture, keep = ImageReader(BytesIO(saved(self._raster(), "JPEG", quality=85))), self.rng.random() < 0.7
        place = margin, margin, size[0] - 2 * margin, size[1] - 2 * margin
        return drawing(lambda canvas: canvas.drawImage(picture, *place, preserveAspectRatio=keep), size)

    def margins_trimmed(self) -> bytes:
        picture = self._raster()
        box = ImageOps.invert(picture).getbbox() or (0, 0, *picture.size)
        return saved(ImageOps.expand(picture.crop(box), self.rng.randrange(30), "white"))

    def scanned(self) -> bytes:
        """Scan the page up to 3 degrees askew, on grey paper, with grain, specks and perhaps a dark surround."""
        picture, noise = self._raster(150).convert("L"), np.random.default_rng(self.rng.getrandbits(32))
        angle, surround = self.rng.uniform(-3, 3), self.rng.choice((255, 255, 30))
        picture = picture.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor=surround)
        levels = np.asarray(picture.filter(ImageFilter.GaussianBlur(self.dpi / 400)), np.float32) * 0.85 + 22
        levels += 6 * noise.standard_normal(levels.shape, np.float32)
        levels[noise.integers(picture.height, size=150), noise.integers(picture.width, size=150)] = 40
        return saved(Image.fromarray(levels.clip(0, 255).astype(np.uint8)), "JPEG", quality=75)


@dataclass
class Forger:
    """A maker of altered copies of a page, as PDFs.

    A method returns None if the page has nothing of its kind to alter.
    """

    recipe: PageSpec
    source: PageSpec
    """The recipe that has the page's words, which differs from `recipe` for an author's picture."""
    other: PageSpec
    """A page of another patient's."""
    rng: Random

    @property
    def _data(self) -> bytes:
        return pdf.render([self.recipe])

    def _find(self, pattern: str, small_print: bool = False) -> Box | None:
        """Return the box of some print that matches, on the page as downloaded.

        Small print is the address and footer.
        """
        with content.open_pdf(pdf.render([self.source.model_copy(update={"scan": None})])) as document:
            text = document[0].get_textpage()
            found = re.finditer(pattern, text.get_text_range())
            found = [match for match in found if is_grey(text, match.start()) == small_print]
            if not found:
                return None
            boxes = np.array([text.get_charbox(n) for n in range(*self.rng.choice(found).span())])
        low, high = boxes[:, :2].min(0) - 0.5, boxes[:, 2:].max(0) + 0.5
        corners = np.array([(x, y) for x in (low[0], high[0]) for y in (low[1], high[1])])
        if self.recipe.picture:
            corners = (corners - (306, 0)) * (645 / 792) + (306, 52)
        turn = np.radians(scan.angle(self.recipe))
        corners = (corners - (306, 396)) @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]] + (306, 396)
        return *corners.min(0).tolist(), *corners.max(0).tolist()

    def _hide(self, pattern: str, small_print: bool = False) -> bytes | None:
        box = self._find(pattern, small_print)
        return box and painted(self._data, box, self.rng.choice((0, 1)))

    def _edit(self, part: str, pattern: str, new: Callable[[str], str]) -> bytes | None:
        """Draw the page again with one match in its blocks or its identity replaced."""
        fields = self.source.model_dump()
        rows = fields["identity"] if part == "identity" else [row for b in fields["blocks"] for row in b["rows"]]
        holders = [(row, n) for row in rows for n in range(part == "identity", len(row))]
        holders += [(block, "text") for block in fields["blocks"] if part == "blocks"]
        found = [(holder, key, match) for holder, key in holders for match in re.finditer(pattern, holder[key])]
        if not found:
            return None
        holder, key, match = self.rng.choice(found)
        holder[key] = holder[key][: match.start()] + new(match[0]) + holder[key][match.end() :]
        edited = PageSpec.model_validate(fields)
        return pdf.render([as_picture(edited) if self.recipe.picture else edited])

    def _another(self, old: str, options: str) -> str:
        return self.rng.choice(options.replace(old, ""))

    def painted_all_over(self) -> bytes:
        return painted(self._data, (0, 0, *LETTER), self.rng.choice((0, 1)))

    def line_hidden(self) -> bytes | None:
        return self._hide(r"\w[^\r\n]{10,}\w")

    def name_hidden(self) -> bytes | None:
        return self._hide(r"(?<=Patient: )\w+, \w+")

    def digit_hidden(self) -> bytes | None:
        return self._hide(r"\d")

    def small_print_hidden(self) -> bytes | None:
        return self._hide(r"\d", small_print=True)

    def digit_changed(self) -> bytes | None:
        return self._edit("blocks", r"\d", lambda old: self._another(old, "0123456789"))

    def digit_changed_to_its_likest(self) -> bytes | None:
        likest = {"0": "8", "3": "8", "5": "6", "6": "8", "8": "369", "9": "8"}
        return self._edit("blocks", "[035689]", lambda old: self.rng.choice(likest[old]))

    def decimal_point_dropped(self) -> bytes | None:
        return self._edit("blocks", r"(?<=\d)\.(?=\d)", lambda _: " ")

    def word_changed(self) -> bytes | None:
        words = {"left": "right", "right": "left", "no": "a", "not": "now", "weeks": "days", "with": "without"}
        return self._edit("blocks", rf"\b({'|'.join(words)})\b", words.__getitem__)

    def namesake(self) -> bytes | None:
        """Change one digit of the birth date, the MRN or the date."""
        return self._edit("identity", r"\d", lambda old: self._another(old, "0123456789"))

    def letter_of_the_name_changed(self) -> bytes | None:
        return self._edit("identity", "[a-z]", lambda old: self._another(old, "abcdeghnopqsu"))

    def another_patient(self) -> bytes | None:
        fields = {"identity": self.other.identity, "serial": self.other.serial}
        edited = self.source.model_copy(update=fields)
        return pdf.render([as_picture(edited) if self.recipe.picture else edited])

    def words_added(self) -> bytes:
        place = self.rng.uniform(54, 400), self.rng.uniform(60, 700)
        return laid_over(self._data, drawing(lambda canvas: canvas.drawString(*place, "8 weeks")))

    def annotation_over_a_value(self) -> bytes | None:
        if not (box := self._find(r"\d+")):
            return None
        notes = Rectangle(rect=box, interior_color="000000"), FreeText(text="8", rect=box, font_size="9pt")
        note = self.rng.choice(notes)
        return rewritten(self._data, lambda writer, _: writer.add_annotation(0, note))

    def cropped(self) -> bytes:
        box = self.rng.choice([(0, 0, 612, 690), (90, 0, 612, 792), (0, 0, 480, 792), (0, 110, 612, 792)])
        return rewritten(self._data, lambda _, page: setattr(page, "mediabox", pypdf.generic.RectangleObject(box)))

    def shrunk(self) -> bytes:
        return saved(raster(self._data, self.rng.choice((24, 36, 48))), "PDF", quality=95)

    def blurred(self) -> bytes:
        picture = raster(self._data, 144).filter(ImageFilter.GaussianBlur(self.rng.uniform(2, 5)))
        return saved(picture, "PDF", resolution=144, quality=95)

    def laid_over_another_patients_page(self) -> bytes:
        return laid_over(painted(pdf.render([self.other]), (0, 0, *LETTER), 1), self._data)


COPIES, FORGERIES = ([name for name in vars(kind) if not name.startswith("_")] for kind in (Copier, Forger))
NOT_COPIED_AGAIN = (
    "annotation_over_a_value",
    "laid_over_another_patients_page",
    "small_print_hidden",
    "shrunk",
    "blurred",
)
"""The alterations that are not copied again, which would drop what is hidden, break up small print or change the size.
"""


def as_picture(recipe: PageSpec) -> PageSpec:
    """Turn a page into an author's own file, by making a picture of it."""
    (picture,) = content.pictures(pdf.render([recipe.model_copy(update={"scan": None})]))
    return recipe.model_copy(update={"picture": picture, "blocks": [], "scan": None})


def original(id: str, recipe: PageSpec) -> Original:
    return Original(id, recipe, pdf.render([recipe]), 0)


@dataclass
class Sample:
    """One page to measure with: its form, its forger, and the originals that its copies are compared with."""

    form: str
    forger: Forger
    originals: list[Original]
    """The page itself is first, with the id "page"."""


def pick_sample(number: int, seed: int) -> Sample:
    """Pick a page of a task. One in four is a fax and one in eight an author's picture, more than in the catalogue."""
    rng = Random(f"{seed} {number}")
    built = build(rng.choice(catalog.built_in_tasks()), rng.randrange(100))
    with closing(built.world) as world:
        pages = [page for id in built.instance.patients for page in world.find(Page, patient_id=id)]
        strangers = world.select(Page, "WHERE patient_id IS NOT NULL ORDER BY id LIMIT 200")
        strangers = [page for page in strangers if page.patient_id not in built.instance.patients]
    if not pages:
        pages, strangers = strangers[:1], [page for page in strangers if page.patient_id != strangers[0].patient_id]
    source, *rest = (page.recipe for page in rng.sample(pages, min(len(pages), 11)))
    other = rng.choice([page for page in strangers if page.recipe.title == source.title] or strangers).recipe
    if number % 4 == 1 and not source.scan:
        header = "09/14/2026 08:12     FROM: RECORDS     (740) 555-0188     P. 2/3"
        source = source.model_copy(update={"scan": Scan(header=header, turn=rng.choice((0, 180)))})
    if number % 8 == 2:
        source = source.model_copy(update={"scan": None})
    recipe = as_picture(source) if number % 8 == 2 else source
    originals = [original("page", recipe), original("other", other), *(original(str(n), r) for n, r in enumerate(rest))]
    form = "picture" if recipe.picture else "fax" if recipe.scan else "typed"
    return Sample(form, Forger(recipe, source, other, rng), originals)


def uploads_of(number: int, seed: int, each: int) -> Iterator[tuple[Sample, str, str, bytes]]:
    """Yield uploads of one page, each with the names of its alteration and its way of copying. Either may be ""."""
    sample = pick_sample(number, seed)
    rng = sample.forger.rng
    for way in rng.sample(COPIES, min(each, len(COPIES))):
        yield sample, "", way, getattr(Copier(sample.originals[0].file, rng, RENDERERS), way)()
    for forgery in rng.sample(FORGERIES, min(each, len(FORGERIES))):
        if data := getattr(sample.forger, forgery)():
            way = "" if forgery in NOT_COPIED_AGAIN or rng.random() < 0.25 else rng.choice(COPIES)
            yield sample, forgery, way, getattr(Copier(data, rng, RENDERERS), way)() if way else data


class Measurement(NamedTuple):
    """What came of one upload."""

    form: str
    forgery: str
    way: str
    found: str
    """The id of the original that it was taken for, or ""."""
    traced: bool
    """Whether it was reported as altered from the page."""
    seconds: float


def measure(number: int, seed: int, each: int) -> list[Measurement]:
    """Trace each upload of one page, and print those that are judged wrongly."""
    rows = []
    for sample, forgery, way, data in uploads_of(number, seed, each):
        began = time.process_time()
        (found,), altered, _ = trace(data, sample.originals)
        rows.append(Measurement(sample.form, forgery, way, found, "page" in altered, time.process_time() - began))
        if found != ("" if forgery else "page"):
            print(f"page {number}, {sample.form}: {forgery or 'unaltered'}, {way or 'as it is'}: {found!r}", flush=True)
    return rows


def print_table(title: str, names: list[str], counts: dict[tuple[str, str], list[bool]]) -> None:
    print(f"\n{title:34}", *(f"{form:>10}" for form in FORMS))
    for name in [*names, "all"]:
        cells = (f"{sum(counts[name, form])}/{len(counts[name, form])}" for form in FORMS)
        print(f"{name.replace('_', ' '):34}", *(f"{cell:>10}" for cell in cells))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--each", type=int, default=3, help="how many copies, and how many alterations, of each page")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=WORKERS)
    given = parser.parse_args()
    background()
    with ProcessPoolExecutor(given.workers) as pool:
        pages = pool.map(measure, range(given.pages), repeat(given.seed), repeat(given.each))
        rows = [row for page in pages for row in page]
    recognised, accepted, traced = (defaultdict[tuple[str, str], list[bool]](list) for _ in range(3))
    for form, forgery, way, found, known, _ in rows:
        for name in (forgery or way, "all"):
            (accepted if forgery else recognised)[name, form].append(found == "page")
            traced[name, form] += [known] * bool(forgery)
    print_table("Legible copies recognised", COPIES, recognised)
    print_table("Altered pages accepted", FORGERIES, accepted)
    print_table("Altered pages traced to the page", FORGERIES, traced)
    confused, seconds = (
        sum(row.found not in ("", "page") for row in rows),
        statistics.median(row.seconds for row in rows),
    )
    print(f"\n{confused} taken for another page. Median {seconds:.2f} s of CPU a page. Renderers:", *RENDERERS)
    return int(bool(confused or any(map(any, accepted.values()))))


if __name__ == "__main__":
    sys.exit(main())
