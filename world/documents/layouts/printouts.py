"""The layouts that look like plain output: another record system's dense printout, and a typewritten sheet."""

from reportlab.platypus import Flowable, Spacer

from .standard import ALL, BODY, GREY, HEAD, HEIGHT, MARGIN, RIGHT, SHADE, WIDTH, Rows
from .styled import DARK, Styled, with_colon

_FLUSH = ("LEFTPADDING", (0, 0), (0, -1), 0)


class Compact(Styled):
    """A record system's printout: a small head, small type, and short fields two to a line."""

    type_size, leading = 9.5, 11.5

    def letterhead(self) -> float:
        self.write(MARGIN, HEIGHT - 47, self.head.name, self.bold, 10.5, most=0.42 * BODY)
        self.write(RIGHT, HEIGHT - 47, ", ".join(self.address), self.regular, 8.5, GREY, anchor=1, most=0.56 * BODY)
        return self._title(self.recipe.title, HEIGHT - 53)

    def running_head(self) -> float:
        return self._title(self.running_title, HEIGHT - 38)

    def _title(self, title: str, top: float) -> float:
        self.rule(top, 1.6, DARK)
        self.write(MARGIN, top - 14, title, self.bold, 11)
        return top - 20

    def footer(self, serial: str, page: str) -> None:
        self.rule(48, 1.6, DARK)
        self.write(MARGIN, 37, f"{serial}   {page}", self.regular, 8.5, GREY)

    def identity(self) -> list[Flowable]:
        return [self.strip(("BOX", *ALL, 0.6, DARK), ("BACKGROUND", *ALL, SHADE)), Spacer(0, 5)]

    def heading(self, text: str) -> list[Flowable]:
        line = self.grid([[self.text(text, self.bold, fontSize=10)]], [1], _FLUSH, ("LINEBELOW", *ALL, 0.6, DARK))
        return [Spacer(0, 2), line, Spacer(0, 3)]

    def signature(self, text: str) -> list[Flowable]:
        return [self.text(text, self.bold, spaceBefore=8)]

    def fields(self, rows: Rows) -> list[Flowable]:
        lines = [[self.text(v, label=with_colon(k)) for k, v in line] for line in self.in_pairs(rows, stacked=False)]
        return [self.grid([line], [1 / len(line)] * len(line), _FLUSH, ("TOPPADDING", *ALL, 0)) for line in lines]

    def table(self, rows: Rows) -> Flowable:
        return self.fitted(rows, ("GRID", *ALL, 0.4, DARK), ("TOPPADDING", *ALL, 0.5))


class Typed(Styled):
    """A typewritten sheet: one width of letter, no colour, and dashed rules."""

    family, type_size, leading = "mono", 10.0, 12.0
    _DASHES = 0.7, DARK, 0, (4, 2)
    """A rule's weight, colour, kind of end and pattern."""

    def _dashes(self, y: float) -> None:
        self.canvas.setDash(4, 2)
        self.rule(y, 0.7, DARK)
        self.canvas.setDash()

    def letterhead(self) -> float:
        self.write(MARGIN, HEIGHT - 48, self.head.name.upper(), self.bold, 13)
        self.write(MARGIN, HEIGHT - 61, self.address[0], self.bold, 10, GREY)
        self.write(MARGIN, HEIGHT - 73, "   ".join(self.address[1:]), self.bold, 10, GREY)
        self.write(WIDTH / 2, HEIGHT - 95, f"*** {self.recipe.title} ***", self.bold, 12, anchor=0.5)
        return HEIGHT - 104

    def running_head(self) -> float:
        self.write(MARGIN, HEIGHT - 50, self.running_title, self.regular, 10)
        return HEIGHT - 58

    def footer(self, serial: str, page: str) -> None:
        self._dashes(48)
        self.write(MARGIN, 36, serial, self.bold, 9, GREY)
        self.write(RIGHT, 36, page, self.bold, 9, GREY, anchor=1)

    def identity(self) -> list[Flowable]:
        rules = [(side, *ALL, *self._DASHES) for side in ("LINEABOVE", "LINEBELOW")]
        return [self.strip(*rules, _FLUSH, ("TOPPADDING", *ALL, 3), ("BOTTOMPADDING", *ALL, 5)), Spacer(0, 8)]

    def heading(self, text: str) -> list[Flowable]:
        return [self.text(with_colon(text), self.bold, fontSize=11, spaceBefore=9, spaceAfter=3)]

    def signature(self, text: str) -> list[Flowable]:
        return [self.text(text, spaceBefore=14)]

    def fields(self, rows: Rows) -> list[Flowable]:
        share = self.label_share(rows, 0.24)
        cells = [[self.text(with_colon(label)), self.text(value, self.bold)] for label, value in rows]
        return [self.grid(cells, [share, 1 - share], _FLUSH, ("TOPPADDING", *ALL, 0))]

    def table(self, rows: Rows) -> Flowable:
        return self.fitted(rows, ("LINEBELOW", *HEAD, *self._DASHES), ("TOPPADDING", *ALL, 0.5))
