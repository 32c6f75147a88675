"""The layouts that look like stationery: a banner across the top, a centred head, and a column down the margin."""

from reportlab.lib import colors
from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.platypus import Flowable, Spacer

from .standard import ALL, BODY, FOOT, GREY, HEAD, HEIGHT, MARGIN, RIGHT, WIDTH, Rows
from .styled import DARK, Styled, with_colon


class Banner(Styled):
    """The sender's name in white on a band of colour, with headings on tinted bars and striped tables."""

    type_size, leading = 10.5, 13.5

    def letterhead(self) -> float:
        self.canvas.setFillColor(self.accent)
        self.canvas.rect(MARGIN, HEIGHT - 72, BODY, 36, 0, 1)
        self.write(MARGIN + 12, HEIGHT - 61, self.head.name, self.bold, 19, colors.white, most=BODY - 24)
        self.write(RIGHT, HEIGHT - 84, "   \u2022   ".join(self.address), self.regular, 9, GREY, anchor=1)
        self.write(MARGIN, HEIGHT - 107, self.recipe.title, self.regular, 17, self.accent)
        return HEIGHT - 116

    def running_head(self) -> float:
        self.rule(HEIGHT - 38, 3, self.accent)
        self.write(MARGIN, HEIGHT - 54, self.running_title, self.regular, 11, self.accent)
        return HEIGHT - 64

    def footer(self, serial: str, page: str) -> None:
        self.write(MARGIN, 41, serial, self.regular, 8.5, GREY)
        self.write(RIGHT, 41, page, self.bold, 8.5, self.accent, anchor=1)
        self.rule(34, 3, self.accent)

    def identity(self) -> list[Flowable]:
        rules = [(side, *ALL, 0.8, self.accent) for side in ("LINEABOVE", "LINEBELOW")]
        return [self.strip(*rules, ("TOPPADDING", *ALL, 3), ("BOTTOMPADDING", *ALL, 4)), Spacer(0, 6)]

    def heading(self, text: str) -> list[Flowable]:
        style = ("BACKGROUND", *ALL, self.tint), ("LINEBEFORE", *ALL, 3, self.accent)
        bar = self.grid([[self.text(text, self.bold, textColor=self.accent)]], [1], *style)
        return [Spacer(0, 5), bar, Spacer(0, 4)]

    def fields(self, rows: Rows) -> list[Flowable]:
        share = self.label_share(rows, 0.26)
        cells = [[self.text(label, textColor=self.accent), self.text(value, self.bold)] for label, value in rows]
        return [self.grid(cells, [share, 1 - share], ("LINEBELOW", *ALL, 0.6, self.tint))]

    def table(self, rows: Rows) -> Flowable:
        stripes = ("ROWBACKGROUNDS", *ALL, [None, self.tint])
        return self.fitted(rows, stripes, ("LINEBELOW", *HEAD, 1.5, self.accent), ("LINEBELOW", *ALL, 0.3, DARK))


class Centered(Styled):
    """Formal stationery in a serif face, with the head, the headings and the footer centred."""

    family, type_size, leading = "serif", 11.5, 13.5

    def _centre(self, y: float, text: str, face: str, size: float, color: colors.Color = colors.black) -> None:
        self.write(WIDTH / 2, y, text, face, size, color, anchor=0.5)

    def letterhead(self) -> float:
        self._centre(HEIGHT - 52, self.head.name.upper(), self.regular, 18)
        self._centre(HEIGHT - 67, "  \u2022  ".join(self.address), self.italic, 10, GREY)
        self.rule(HEIGHT - 75, 1.4, DARK)
        self.rule(HEIGHT - 78.5, 0.5, DARK)
        self._centre(HEIGHT - 99, self.recipe.title, self.bold, 15)
        return HEIGHT - 106

    def running_head(self) -> float:
        self._centre(HEIGHT - 50, self.running_title, self.italic, 11)
        return HEIGHT - 58

    def footer(self, serial: str, page: str) -> None:
        self._centre(43, serial, self.regular, 9, GREY)
        self._centre(32, page, self.regular, 9, GREY)

    def identity(self) -> list[Flowable]:
        line = ("\u00a0" * 5 + " ").join(f"{label}:\u00a0{value}" for label, value in self.recipe.identity)
        cell = self.text(line, self.bold, fontSize=11, alignment=TA_CENTER)
        return [self.grid([[cell]], [1], ("LINEBELOW", *ALL, 0.5, DARK), ("BOTTOMPADDING", *ALL, 6)), Spacer(0, 9)]

    def heading(self, text: str) -> list[Flowable]:
        return [self.text(text, self.bold, fontSize=12.5, alignment=TA_CENTER, spaceBefore=9, spaceAfter=4)]

    def signature(self, text: str) -> list[Flowable]:
        return [self.text(text, self.italic, alignment=TA_RIGHT, spaceBefore=14)]

    def fields(self, rows: Rows) -> list[Flowable]:
        share = self.label_share(rows, 0.32)
        cells = [[self.text(with_colon(k), self.italic, alignment=TA_RIGHT), self.text(value)] for k, value in rows]
        return [self.grid(cells, [share, 1 - share])]

    def table(self, rows: Rows) -> Flowable:
        ends = ("LINEABOVE", *HEAD, 1.2, DARK), ("LINEBELOW", (0, -1), (-1, -1), 1.2, DARK)
        return self.fitted(rows, ("LINEBELOW", *HEAD, 0.6, DARK), *ends)


class Margin(Styled):
    """A column down the left of every page has the sender and the patient. The text runs beside it from the top."""

    family, type_size, leading = "serif", 11.0, 13.0
    left, width = 178, 398
    _COLUMN = 36, 122
    """Where the column starts, and how wide it is."""

    def letterhead(self) -> float:
        x, width = self._COLUMN
        self.logo(x, HEIGHT - 76, 0)
        sender = [self.text(self.head.name, "sans-bold", fontSize=13, leading=15, textColor=self.accent, spaceAfter=6)]
        sender += [self.text(part, "sans", fontSize=9, leading=12.5, textColor=GREY) for part in self.address]
        about = [
            self.text(f"{label}:\n{value}", "sans-bold", fontSize=10, leading=12.5, spaceAfter=7)
            for label, value in self.recipe.identity
        ]
        self.place([*sender, Spacer(0, 22), *about], x, width, HEIGHT - 84)
        self.canvas.setStrokeColor(self.accent)
        self.canvas.setLineWidth(1.2)
        self.canvas.line(self.left - 12, HEIGHT - 42, self.left - 12, FOOT - 22)
        return HEIGHT - 40

    running_head = letterhead

    def footer(self, serial: str, page: str) -> None:
        self.write(self.left, 36, serial, "sans", 8.5, GREY)
        self.write(self.left + self.width, 36, page, "sans", 8.5, GREY, anchor=1)

    def identity(self) -> list[Flowable]:
        """Return the title, since the column has the patient."""
        title = self.recipe.title + " (continued)" * (self.recipe.number > 1)
        size = 16 if self.recipe.number == 1 else 12
        return [self.text(title, "sans-bold", fontSize=size, leading=size + 3, spaceAfter=9)]

    def heading(self, text: str) -> list[Flowable]:
        return [self.text(text, "sans-bold", fontSize=10.5, textColor=self.accent, spaceBefore=9, spaceAfter=3)]

    def fields(self, rows: Rows) -> list[Flowable]:
        hanging = {"leftIndent": 16, "firstLineIndent": -16, "spaceAfter": 3}
        return [self.text(value, "", None, with_colon(label), **hanging) for label, value in rows]

    def table(self, rows: Rows) -> Flowable:
        rules = ("LINEBELOW", *ALL, 0.4, DARK), ("LINEAFTER", (0, 0), (0, -1), 0.9, self.accent)
        return self.fitted(rows, ("BACKGROUND", *HEAD, self.tint), *rules)
