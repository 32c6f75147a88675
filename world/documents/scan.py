"""A page as a fax machine or a scanner leaves it: black and white, a little askew, with specks and a header line."""

from PIL import Image, ImageDraw, ImageFont

from ..draws import Draws
from ..schema import Recipe
from . import content

_WIDTH = 1360  # 160 dots an inch.
_INK = 165  # Grey levels darker than this turn black.


def angle(recipe: Recipe) -> float:
    """How far the page lies turned in its picture, anticlockwise in degrees."""
    if recipe.scan is None:
        return 0
    draws = Draws("scan", recipe.serial, recipe.number)
    return draws.between("skew", 3, 9) / 10 * draws.pick("way", (-1, 1)) - recipe.scan.turn


def picture(recipe: Recipe, clean_pdf: bytes) -> Image.Image:
    """It has two levels, in a greyscale image because PDF writers store those most compactly."""
    assert recipe.scan is not None
    draws = Draws("scan", recipe.serial, recipe.number)
    page = content.page_picture(clean_pdf, 0, _WIDTH).convert("L")
    page = page.rotate(angle(recipe), Image.Resampling.BILINEAR, fillcolor=255)
    pen = ImageDraw.Draw(page)
    pen.text((40, 14), recipe.scan.header, 0, ImageFont.load_default(22))
    for speck in range(60):
        x, y = draws.between(f"x{speck}", 0, page.width), draws.between(f"y{speck}", 0, page.height)
        pen.rectangle((x, y, x + speck % 2, y + speck % 3 // 2), 0)
    return page.point([0] * _INK + [255] * (256 - _INK))
