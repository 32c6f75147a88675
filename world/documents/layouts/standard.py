"""The standard layout: a logo beside the sender's name, a shaded strip for the patient, and tables in a light grid."""

from base64 import b64decode
from io import BytesIO
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib import colors
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, KeepInFrame, Paragraph, Spacer, Table

from ...schema import Block, PageSpec
from .. import characters, fonts
from .ticks import Ticks

WIDTH, HEIGHT = LETTER
LOGO = 34
MARGIN, FOOT = 54, 56
BODY, RIGHT = WIDTH - 2 * MARGIN, WIDTH - MARGIN
GREY, RULE, SHADE = (colors.HexColor(shade) for shade in ("#555555", "#b5b5b5", "#efefef"))
ALL, HEAD = ((0, 0), (-1, -1)), ((0, 0), (-1, 0))
"""Ranges of a table's cells."""
Rows = list[list[str]]
Style = tuple[Any, ...]
"""One command of a table's style, such as `("GRID", *ALL, 0.5, RULE)`."""
# The typeface and the accent colour of each kind of letterhead.
_LOOKS = {
    "clinic": ("sans", "#1f5c57"),
    "facility": ("serif", "#5a2330"),
    "payer": ("sans", "#23408e"),
}


def footer(recipe: PageSpec) -> tuple[str, str]:
    """Return the left and right ends of a page's footer. No two pages of a world have the same."""
    return f"{recipe.serial}   SYNTHETIC: no real person or record", f"Page {recipe.number} of {recipe.count}"


def text_width(text: str, face: str, size: float) -> float:
    return sum(stringWidth(run, fonts.font(each), size) for each, run in characters.font_runs(text, face))


class Standard:
    """Draws one page on a canvas. Lengths are in points, and heights are from the foot of the page."""

    left: float = MARGIN
    width: float = BODY
    """Where the body starts, and how wide it is."""
    leading: float = 14

    def __init__(self, canvas: Canvas, recipe: PageSpec) -> None:
        self.canvas, self.recipe, self.head = canvas, recipe, recipe.letterhead
        family, self.size, self.accent = self.look()
        self.regular, self.bold, self.italic = (family + style for style in ("", "-bold", "-italic"))

    def look(self) -> tuple[str, float, colors.Color]:
        """Return the family of type, its size and the accent colour."""
        family, accent = _LOOKS[self.head.style]
        return family, 11.5 if family == "serif" else 10.5, colors.HexColor(accent)

    def draw(self) -> None:
        top = self.letterhead() if self.recipe.number == 1 and not self.recipe.picture else self.running_head()
        if self.recipe.restricted:
            warning = "RESTRICTED RECORD. Release only with the patient's separate written authorization."
            self.write(MARGIN, HEIGHT - 28, warning, self.bold, 10, colors.HexColor("#a31515"))
        self.footer(*footer(self.recipe))
        body = self.body(top - FOOT)
        if picture := self.recipe.picture:
            image = ImageReader(BytesIO(b64decode(picture.jpeg)))
            self.canvas.drawImage(image, 20, 52, WIDTH - 40, top - 82, preserveAspectRatio=True, anchor="n")
        self.place(body, self.left, self.width, top)

    def body(self, room: float) -> list[Flowable]:
        """Return all that goes between the head and the footer, which are `room` apart."""
        return [*self.identity(), *(flowable for block in self.recipe.blocks for flowable in self._flow(block))]

    def place(self, parts: list[Flowable], left: float, width: float, top: float, bottom: float = FOOT) -> None:
        """Draw these parts one below another, shrunk if they would not fit."""
        frame = Frame(left, bottom, width, top - bottom, 0, 0, 0, 0)
        frame.addFromList([KeepInFrame(width, top - bottom, parts, mode="shrink")], self.canvas)

    def write(
        self,
        x: float,
        y: float,
        text: str,
        face: str,
        size: float,
        color: colors.Color = colors.black,
        anchor: float = 0,
        most: float = BODY,
    ) -> None:
        """Draw one line, shrunk if it is longer than `most`. `anchor` is the share of it that lies left of `x`."""
        runs = [(fonts.font(each), run) for each, run in characters.font_runs(text, face)]
        length = sum(stringWidth(run, font, 1) for font, run in runs)
        size = min(size, most / (length or 1))
        self.canvas.setFillColor(color)
        line = self.canvas.beginText(x - anchor * length * size, y)
        for font, run in runs:
            line.setFont(font, size)
            line.textOut(run)
        self.canvas.drawText(line)

    def rule(self, y: float, weight: float, color: colors.Color, left: float = MARGIN, right: float = RIGHT) -> None:
        self.canvas.setStrokeColor(color)
        self.canvas.setLineWidth(weight)
        self.canvas.line(left, y, right, y)

    def logo(self, x: float, y: float, radius: float) -> None:
        """Draw the sender's initials on a square whose corners have this radius."""
        self.canvas.setFillColor(self.accent)
        self.canvas.roundRect(x, y, LOGO, LOGO, radius, 0, 1)
        initials = "".join(word[0] for word in self.head.name.split()[:2])
        self.write(x + 17, y + 12, initials, self.bold, 14, colors.white, anchor=0.5)

    def letterhead(self) -> float:
        """Draw the head of a first page, and return where the body may start."""
        self.logo(MARGIN, HEIGHT - 74, 17 if self.head.style == "facility" else 5)
        self.write(MARGIN + 44, HEIGHT - 56, self.head.name, self.bold, 16, self.accent)
        self.write(MARGIN + 44, HEIGHT - 70, self.head.line, self.regular, 9, GREY)
        self.rule(HEIGHT - 83, 1.4, self.accent)
        self.write(MARGIN, HEIGHT - 105, self.recipe.title, self.bold, 14)
        return HEIGHT - 114

    @property
    def running_title(self) -> str:
        return f"{self.head.name}: {self.recipe.title}{' (continued)' * (self.recipe.number > 1)}"

    def running_head(self) -> float:
        """Draw the head of a later page, and return where the body may start."""
        self.write(MARGIN, HEIGHT - 50, self.running_title, self.bold, 10, self.accent)
        self.rule(HEIGHT - 57, 0.8, self.accent)
        return HEIGHT - 65

    def footer(self, serial: str, page: str) -> None:
        """Draw the footer. Tracing looks for `serial` and then `page` in the text layer, with nothing between."""
        self.rule(48, 0.5, RULE)
        self.write(MARGIN, 36, serial, self.regular, 8, GREY)
        self.write(RIGHT, 36, page, self.regular, 8, GREY, anchor=1)

    def text(self, text: str, face: str = "", bullet: str | None = None, label: str = "", **style: object) -> Paragraph:
        """Return a paragraph, which starts with `label` in bold if there is one."""
        face = face or self.regular
        look = ParagraphStyle("", fontName=fonts.font(face), fontSize=self.size, leading=self.leading)
        for name, value in {"bulletFontName": fonts.font(self.regular), **style}.items():
            setattr(look, name, value)
        runs = [*(characters.font_runs(f"{label} ", self.bold) if label else ()), *characters.font_runs(text, face)]
        markup = "".join(
            escape(run) if each == face else f'<font name="{fonts.font(each)}">{escape(run)}</font>'
            for each, run in runs
        )
        return Paragraph(markup.replace("\n", "<br/>"), look, bullet)

    def grid(self, cells: list[list[Any]], shares: list[float], *style: Style) -> Table:
        """Return a table whose columns have these shares of the body's width."""
        padding = [("VALIGN", *ALL, "TOP"), ("TOPPADDING", *ALL, 1.5), ("BOTTOMPADDING", *ALL, 2.5)]
        return Table(cells, [self.width * share for share in shares], style=[*padding, *style])

    def identity(self) -> list[Flowable]:
        """Return the strip that says whom the page is about. Tracing needs each pair in bold, as "Label: value"."""
        pairs = self.recipe.identity
        weights = [len(label) + len(value) + 5 for label, value in pairs]
        strip = Table(
            [[self.text(f"{label}: {value}", self.bold, fontSize=self.size - 1) for label, value in pairs]],
            [BODY * weight / sum(weights) for weight in weights],
            style=[("BACKGROUND", *ALL, SHADE), ("VALIGN", *ALL, "TOP")],
        )
        return [strip, Spacer(0, 8)]

    def _flow(self, block: Block) -> list[Flowable]:
        match block.kind:
            case "heading":
                return self.heading(block.text)
            case "text":
                return [self.text(block.text, spaceAfter=6)]
            case "signature":
                return self.signature(block.text)
            case "bullets" | "steps":
                marks = [f"{n}." if block.kind == "steps" else "\u2022" for n in range(1, len(block.rows) + 1)]
                return [
                    self.text(row[0], bullet=mark, leftIndent=18, bulletIndent=4, spaceAfter=3)
                    for mark, row in zip(marks, block.rows, strict=True)
                ]
            case "ticks":
                return [Ticks([(bool(mark), self.text(label)) for mark, label in block.rows])]
            case "fields":
                return [*self.fields(block.rows), Spacer(0, 6)]
            case "table":
                count = max(map(len, block.rows))
                return [self.table([row + [""] * (count - len(row)) for row in block.rows]), Spacer(0, 8)]

    def heading(self, text: str) -> list[Flowable]:
        return [self.text(text, self.bold, textColor=self.accent, spaceBefore=9, spaceAfter=3)]

    def signature(self, text: str) -> list[Flowable]:
        return [self.text(text, self.italic, spaceBefore=12)]

    def fields(self, rows: Rows) -> list[Flowable]:
        cells = [[self.text(label, self.bold), self.text(value)] for label, value in rows]
        return [self.grid(cells, [0.28, 0.72], ("LEFTPADDING", (0, 0), (0, -1), 0))]

    def table(self, rows: Rows) -> Flowable:
        weights = [min(40, max(map(len, column))) + 6 for column in zip(*rows, strict=True)]
        cells = [[self.text(cell, "" if n else self.bold) for cell in row] for n, row in enumerate(rows)]
        shares = [weight / sum(weights) for weight in weights]
        return self.grid(cells, shares, ("GRID", *ALL, 0.5, RULE), ("BACKGROUND", *HEAD, SHADE))
