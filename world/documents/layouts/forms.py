"""The layouts that look like a printed form: one with boxed cells, and one with lines to write on."""

from reportlab.lib import colors
from reportlab.lib.enums import TA_RIGHT
from reportlab.platypus import Flowable, Spacer

from .standard import ALL, GREY, HEAD, HEIGHT, MARGIN, RIGHT, SHADE, Rows
from .styled import DARK, Styled, with_colon

_BOXES = ("GRID", *ALL, 0.7, DARK)


class Boxed(Styled):
    """A form in black and white, with each field in a box under its label."""

    leading = 12.5

    def _frame(self, top: float, bottom: float, divide: float) -> None:
        """Draw a box across the page, divided in two. It is made of rules, which tracing knows to carry no meaning."""
        for y in (top, bottom):
            self.rule(y, 1.2, DARK)
        for x in (MARGIN, divide, RIGHT):
            self.canvas.line(x, top, x, bottom)

    def letterhead(self) -> float:
        top, bottom, middle = HEIGHT - 38, HEIGHT - 96, MARGIN + 280
        self._frame(top, bottom, middle)
        self.write(MARGIN + 8, top - 20, self.head.name, self.bold, 14, most=264)
        self.write(MARGIN + 8, top - 36, self.address[0], self.regular, 9, GREY, most=264)
        self.write(MARGIN + 8, top - 48, "    ".join(self.address[1:]), self.regular, 9, GREY, most=264)
        title = self.text(self.recipe.title, self.bold, fontSize=12, leading=14, alignment=TA_RIGHT)
        self.place([title], middle + 8, RIGHT - middle - 16, top - 7, bottom + 3)
        return bottom - 6

    def running_head(self) -> float:
        self.write(MARGIN, HEIGHT - 50, self.running_title, self.bold, 10)
        return HEIGHT - 58

    def footer(self, serial: str, page: str) -> None:
        self._frame(49, 32, RIGHT - 80)
        self.write(MARGIN + 6, 38, serial, self.regular, 8.5, GREY)
        self.write(RIGHT - 40, 38, page, self.regular, 8.5, GREY, anchor=0.5)

    def identity(self) -> list[Flowable]:
        return [self.strip(_BOXES, ("TOPPADDING", *ALL, 4), ("BOTTOMPADDING", *ALL, 5)), Spacer(0, 8)]

    def heading(self, text: str) -> list[Flowable]:
        bar = self.grid([[self.text(text, self.bold)]], [1], _BOXES, ("BACKGROUND", *ALL, colors.HexColor("#dddddd")))
        return [Spacer(0, 4), bar, Spacer(0, 3)]

    def signature(self, text: str) -> list[Flowable]:
        return [Spacer(0, 8), self.grid([[self.text(text, self.italic)]], [1], _BOXES, ("TOPPADDING", *ALL, 6))]

    def fields(self, rows: Rows) -> list[Flowable]:
        def cell(label: str, value: str) -> list[Flowable]:
            if self.tight:
                return [self.text(value, label=with_colon(label))]
            return [self.text(label, self.bold, fontSize=8.5, leading=10), self.text(value or "\u00a0", fontSize=10.5)]

        lines = self.in_pairs(rows, stacked=not self.tight)
        return [self.grid([[cell(*each) for each in line]], [1 / len(line)] * len(line), _BOXES) for line in lines]

    def table(self, rows: Rows) -> Flowable:
        return self.fitted(rows, _BOXES, ("BACKGROUND", *HEAD, SHADE))


class Ruled(Styled):
    """A form printed in a serif face, whose answers are filled in on lines in another face."""

    family, type_size, leading = "serif", 11.5, 13.5

    def letterhead(self) -> float:
        self.write(RIGHT, HEIGHT - 52, self.head.name, self.italic, 19, self.accent, anchor=1)
        self.write(RIGHT, HEIGHT - 66, "  \u00b7  ".join(self.address), self.regular, 9.5, GREY, anchor=1)
        self.write(MARGIN, HEIGHT - 94, self.recipe.title, self.bold, 16)
        self.rule(HEIGHT - 102, 2.5, self.accent)
        return HEIGHT - 108

    def running_head(self) -> float:
        self.write(RIGHT, HEIGHT - 50, self.running_title, self.italic, 11, self.accent, anchor=1)
        self.rule(HEIGHT - 57, 2.5, self.accent)
        return HEIGHT - 63

    def footer(self, serial: str, page: str) -> None:
        self.write(RIGHT, 38, f"{serial}   {page}", self.regular, 9.5, GREY, anchor=1)

    def identity(self) -> list[Flowable]:
        return [self.strip(("LINEBELOW", *ALL, 0.7, DARK), ("LEFTPADDING", (0, 0), (0, 0), 0)), Spacer(0, 9)]

    def heading(self, text: str) -> list[Flowable]:
        return [self.text(text, self.bold, fontSize=13, textColor=self.accent, spaceBefore=8, spaceAfter=4)]

    def signature(self, text: str) -> list[Flowable]:
        cells = [["", self.text(text, self.italic)]]
        return [Spacer(0, 12), self.grid(cells, [0.3, 0.7], ("LINEBELOW", (1, 0), (1, 0), 0.7, DARK))]

    def fields(self, rows: Rows) -> list[Flowable]:
        share = self.label_share(rows, 0.24)
        cells = [[self.text(with_colon(label)), self.text(value, "sans", fontSize=10.5)] for label, value in rows]
        lines = ("LINEBELOW", (1, 0), (1, -1), 0.6, DARK), ("TOPPADDING", *ALL, 1.5 if self.tight else 4)
        return [self.grid(cells, [share, 1 - share], ("LEFTPADDING", (0, 0), (0, -1), 0), *lines)]

    def table(self, rows: Rows) -> Flowable:
        return self.fitted(rows, ("LINEBELOW", *ALL, 0.6, DARK), ("LINEBELOW", *HEAD, 1.4, self.accent))
