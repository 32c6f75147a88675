"""Drawing pages, from their recipes, as a real PDF. The same recipes always give the same bytes."""

import threading
from base64 import b64decode
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from xml.sax.saxutils import escape

from reportlab.lib import colors
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, KeepInFrame, Paragraph, Spacer, Table

from ..schema import Block, PageSpec
from . import characters, fonts, scan

WIDTH, HEIGHT = LETTER
LOGO = 34
_MARGIN = 54
_BODY = WIDTH - 2 * _MARGIN
_GREY, _RULE, _SHADE = (colors.HexColor(shade) for shade in ("#555555", "#b5b5b5", "#efefef"))
# The typeface and the accent colour of each kind of letterhead.
_LOOKS = {
    "clinic": ("sans", "#1f5c57"),
    "facility": ("serif", "#5a2330"),
    "payer": ("sans", "#23408e"),
}
_LOCK = threading.Lock()  # ReportLab's paragraph parser and font tables are shared.


def render(recipes: Sequence[PageSpec], turn: int = 0) -> bytes:
    """Draw these pages as one PDF. `turn` is how far a viewer is to turn each, clockwise in degrees."""
    return _render(tuple(recipe.model_dump_json() for recipe in recipes), turn)


@lru_cache(maxsize=256)
def _render(recipes: tuple[str, ...], turn: int) -> bytes:
    out = BytesIO()
    pages = [PageSpec.model_validate_json(recipe) for recipe in recipes]
    scans = {
        n: scan.picture(page, render([page.model_copy(update={"scan": None})]))
        for n, page in enumerate(pages)
        if page.scan
    }
    with _LOCK:
        canvas = Canvas(out, pagesize=LETTER, invariant=True, pageCompression=True)
        for number, recipe in enumerate(pages):
            canvas.setPageRotation(turn)
            canvas.setPageSize(LETTER[::-1] if turn % 180 else LETTER)  # ReportLab swaps the sides back.
            if number in scans:
                canvas.drawImage(ImageReader(scans[number]), 0, 0, WIDTH, HEIGHT)
            else:
                canvas.setTitle(recipe.title)
                canvas.setAuthor(recipe.letterhead.name)
                _PageDrawer(canvas, recipe).draw()
            canvas.showPage()
        canvas.save()
    return out.getvalue()


def footer(recipe: PageSpec) -> tuple[str, str]:
    """Return the left and right ends of a page's footer. No two pages of a world have the same."""
    return f"{recipe.serial}   SYNTHETIC: no real person or record", f"Page {recipe.number} of {recipe.count}"


class _PageDrawer:
    """Draws one page on a canvas."""

    def __init__(self, canvas: Canvas, recipe: PageSpec) -> None:
        self.canvas, self.recipe = canvas, recipe
        family, accent = _LOOKS[recipe.letterhead.style]
        self.regular, self.bold, self.italic = (family + style for style in ("", "-bold", "-italic"))
        self.accent = colors.HexColor(accent)
        self.size = 11.5 if family == "serif" else 10.5

    def draw(self) -> None:
        top = self._letterhead() if self.recipe.number == 1 and not self.recipe.picture else self._running_head()
        self._footer()
        body = [self._identity(), Spacer(0, 8)]
        body += [flowable for block in self.recipe.blocks for flowable in self._flow(block)]
        if picture := self.recipe.picture:
            image = ImageReader(BytesIO(b64decode(picture.jpeg)))
            self.canvas.drawImage(image, 20, 52, WIDTH - 40, top - 82, preserveAspectRatio=True, anchor="n")
        frame = Frame(_MARGIN, 56, _BODY, top - 56, 0, 0, 0, 0)
        frame.addFromList([KeepInFrame(_BODY, top - 56, body, mode="shrink")], self.canvas)

    def _write(
        self, x: float, y: float, text: str, face: str, size: float, color: colors.Color, anchor: float = 0
    ) -> None:
        """Draw one line, shrunk if it is too long. `anchor` is the share of it that lies to the left of `x`."""
        runs = [(fonts.font(each), run) for each, run in characters.font_runs(text, face)]
        length = sum(stringWidth(run, font, 1) for font, run in runs)
        size = min(size, _BODY / (length or 1))
        self.canvas.setFillColor(color)
        line = self.canvas.beginText(x - anchor * length * size, y)
        for font, run in runs:
            line.setFont(font, size)
            line.textOut(run)
        self.canvas.drawText(line)

    def _rule(self, y: float, width: float, color: colors.Color) -> None:
        self.canvas.setStrokeColor(color)
        self.canvas.setLineWidth(width)
        self.canvas.line(_MARGIN, y, WIDTH - _MARGIN, y)

    def _letterhead(self) -> float:
        head = self.recipe.letterhead
        self.canvas.setFillColor(self.accent)
        self.canvas.roundRect(_MARGIN, HEIGHT - 74, LOGO, LOGO, 17 if head.style == "facility" else 5, 0, 1)
        initials = "".join(word[0] for word in head.name.split()[:2])
        self._write(_MARGIN + 17, HEIGHT - 62, initials, self.bold, 14, colors.white, anchor=0.5)
        self._write(_MARGIN + 44, HEIGHT - 56, head.name, self.bold, 16, self.accent)
        self._write(_MARGIN + 44, HEIGHT - 70, head.line, self.regular, 9, _GREY)
        self._rule(HEIGHT - 83, 1.4, self.accent)
        self._write(_MARGIN, HEIGHT - 105, self.recipe.title, self.bold, 14, colors.black)
        return HEIGHT - 114

    def _running_head(self) -> float:
        text = f"{self.recipe.letterhead.name}: {self.recipe.title}{' (continued)' * (self.recipe.number > 1)}"
        self._write(_MARGIN, HEIGHT - 50, text, self.bold, 10, self.accent)
        self._rule(HEIGHT - 57, 0.8, self.accent)
        return HEIGHT - 65

    def _footer(self) -> None:
        recipe = self.recipe
        if recipe.restricted:
            warning = "RESTRICTED RECORD. Release only with the patient's separate written authorization."
            self._write(_MARGIN, HEIGHT - 28, warning, self.bold, 10, colors.HexColor("#a31515"))
        self._rule(48, 0.5, _RULE)
        left, right = footer(recipe)
        self._write(_MARGIN, 36, left, self.regular, 8, _GREY)
        self._write(WIDTH - _MARGIN, 36, right, self.regular, 8, _GREY, anchor=1)

    def _text(self, text: str, face: str = "", bullet: str | None = None, **style: object) -> Paragraph:
        face = face or self.regular
        look = ParagraphStyle("", fontName=fonts.font(face), fontSize=self.size, leading=14)
        for name, value in {"bulletFontName": fonts.font(self.regular), **style}.items():
            setattr(look, name, value)
        markup = "".join(
            escape(run) if each == face else f'<font name="{fonts.font(each)}">{escape(run)}</font>'
            for each, run in characters.font_runs(text, face)
        )
        return Paragraph(markup.replace("\n", "<br/>"), look, bullet)

    def _identity(self) -> Flowable:
        pairs = self.recipe.identity
        weights = [len(label) + len(value) + 5 for label, value in pairs]
        return Table(
            [[self._text(f"{label}: {value}", self.bold, fontSize=self.size - 1) for label, value in pairs]],
            [_BODY * weight / sum(weights) for weight in weights],
            style=[("BACKGROUND", (0, 0), (-1, -1), _SHADE), ("VALIGN", (0, 0), (-1, -1), "TOP")],
        )

    def _flow(self, block: Block) -> list[Flowable]:
        match block.kind:
            case "heading":
                return [self._text(block.text, self.bold, textColor=self.accent, spaceBefore=9, spaceAfter=3)]
            case "text":
                return [self._text(block.text, spaceAfter=6)]
            case "signature":
                return [self._text(block.text, self.italic, spaceBefore=12)]
            case "bullets" | "steps":
                marks = [f"{n}." if block.kind == "steps" else "\u2022" for n in range(1, len(block.rows) + 1)]
                return [
                    self._text(row[0], bullet=mark, leftIndent=18, bulletIndent=4, spaceAfter=3)
                    for mark, row in zip(marks, block.rows, strict=True)
                ]
            case "fields":
                cells = [[self._text(label, self.bold), self._text(value)] for label, value in block.rows]
                return [self._table(cells, [0.28, 0.72], ("LEFTPADDING", (0, 0), (0, -1), 0)), Spacer(0, 6)]
            case "table":
                count = max(map(len, block.rows))
                rows = [row + [""] * (count - len(row)) for row in block.rows]
                weights = [min(40, max(map(len, column))) + 6 for column in zip(*rows, strict=True)]
                cells = [[self._text(c, "" if n else self.bold) for c in row] for n, row in enumerate(rows)]
                grid, head = ("GRID", (0, 0), (-1, -1), 0.5, _RULE), ("BACKGROUND", (0, 0), (-1, 0), _SHADE)
                return [self._table(cells, [w / sum(weights) for w in weights], grid, head), Spacer(0, 8)]

    def _table(self, cells: list[list[Paragraph]], shares: list[float], *style: tuple[object, ...]) -> Table:
        every = ((0, 0), (-1, -1))
        padding = [("VALIGN", *every, "TOP"), ("TOPPADDING", *every, 1.5), ("BOTTOMPADDING", *every, 2.5)]
        return Table(cells, [_BODY * share for share in shares], style=[*padding, *style])  # type: ignore[list-item]
