"""Making a page look faxed or scanned: black and white, a little askew, with specks and a header line."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageMath

from ..draws import Draws
from ..schema import PageSpec
from . import characters, content, fonts

_WIDTH = 1360  # 160 dots an inch.
_INK = 165  # Grey levels darker than this turn black.
_DIMMEST_PAPER = 80
_HEADER_SIZE = 22


def angle(recipe: PageSpec) -> float:
    """Return how far a scanned page is turned in its picture, anticlockwise in degrees."""
    if recipe.scan is None:
        return 0
    draws = Draws("scan", recipe.serial, recipe.number)
    return draws.between("skew", 3, 9) / 10 * draws.pick("way", (-1, 1)) - recipe.scan.turn


def picture(recipe: PageSpec, clean_pdf: bytes) -> Image.Image:
    """Draw the scan of a page. It is black and white, in a grey image, which PDF writers store most compactly."""
    assert recipe.scan is not None
    draws = Draws("scan", recipe.serial, recipe.number)
    page = content.page_picture(clean_pdf, 0, _WIDTH).convert("L")
    page = _whitened(page) if recipe.picture else page
    page = page.rotate(angle(recipe), Image.Resampling.BILINEAR, fillcolor=255)
    pen = ImageDraw.Draw(page)
    _write_header(pen, recipe.scan.header)
    for speck in range(60):
        x, y = draws.between(f"x{speck}", 0, page.width), draws.between(f"y{speck}", 0, page.height)
        pen.rectangle((x, y, x + speck % 2, y + speck % 3 // 2), 0)
    return page.point([0] * _INK + [255] * (256 - _INK))


def _whitened(page: Image.Image) -> Image.Image:
    """Make coloured or dimly lit paper white, as a fax machine does, so that it does not turn black."""
    paper = page.reduce(8).filter(ImageFilter.MaxFilter(7)).filter(ImageFilter.MinFilter(7))
    paper = paper.filter(ImageFilter.MinFilter(3)).point(lambda level: max(level, _DIMMEST_PAPER))
    paper = paper.resize(page.size, Image.Resampling.NEAREST)
    even: Image.Image = ImageMath.lambda_eval(lambda of: of["page"] * 255 / of["paper"], page=page, paper=paper)
    return even.convert("L")


def _write_header(pen: ImageDraw.ImageDraw, header: str) -> None:
    if header.isascii():  # Pillow's own font has no more.
        pen.text((40, 14), header, 0, ImageFont.load_default(_HEADER_SIZE))
        return
    x = 40.0
    for face, run in characters.font_runs(header, "sans"):
        font = ImageFont.truetype(BytesIO(fonts.font_file(face)), _HEADER_SIZE, layout_engine=ImageFont.Layout.BASIC)
        pen.text((x, 36), run, 0, font, "ls")
        x += font.getlength(run)
