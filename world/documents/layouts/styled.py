"""What the layouts other than the standard one share: a colour for each sender, and columns that fit their words."""

from collections.abc import Iterator

from reportlab.lib import colors
from reportlab.platypus import Flowable, Table

from ...draws import Draws
from .standard import ALL, Rows, Standard, Style, text_width

DARK = colors.HexColor("#30343c")
"""The colour of rules that must survive a fax machine."""
_ACCENTS = ("#1d3f72", "#1f5c57", "#5a2330", "#3f2f6b", "#2f5324", "#6b3a12", "#16506b")
_PADDING = 5


def with_colon(label: str) -> str:
    return label if label.endswith(("?", ":")) else f"{label}:"


def _column_widths(least: list[float], whole: list[float], room: float) -> list[float]:
    """Share `room` among columns, given each one's longest word and longest cell. The widest are the ones that wrap."""
    if sum(whole) <= room:
        return [each + (room - sum(whole)) / len(whole) for each in whole]
    widths, spare = list(least), max(0, room - sum(least))
    for done, n in enumerate(sorted(range(len(least)), key=lambda n: whole[n] - least[n])):
        more = min(whole[n] - least[n], spare / (len(least) - done))
        widths[n], spare = widths[n] + more, spare - more
    return [each * room / sum(widths) for each in widths]


class Styled(Standard):
    """The base of the other layouts, each of which sets its type and overrides the parts that it draws its way.

    The sender's address and the footer are grey, and nothing else is: tracing lets grey print break up in a rough copy.
    """

    family, type_size = "sans", 10.0
    tight = False
    """Whether the page is so full that it is set in the layout's closest form."""

    def look(self) -> tuple[str, float, colors.Color]:
        return self.family, self.type_size, colors.HexColor(Draws("accent").pick(self.head.name, _ACCENTS))

    @property
    def tint(self) -> colors.Color:
        """The accent, so pale that a fax machine drops it and leaves the print on it clear."""
        return colors.Color(*(1 - 0.12 * (1 - level) for level in self.accent.rgb()))

    @property
    def address(self) -> list[str]:
        """The parts of the letterhead's line: the address, the phone and perhaps the fax."""
        return [part.strip() for part in self.head.line.split("|")]

    def body(self, room: float) -> list[Flowable]:
        parts = super().body(room)
        if sum(each.wrap(self.width, room)[1] + each.getSpaceBefore() + each.getSpaceAfter() for each in parts) <= room:
            return parts
        self.tight, self.leading = True, min(self.leading, self.size * 1.15)
        return super().body(room)

    def strip(self, *style: Style) -> Table:
        """Return the pairs that say whom the page is about, side by side in this style."""
        return self.fitted([[f"{label}: {value}" for label, value in self.recipe.identity]], *style)

    def fitted(self, rows: Rows, *style: Style) -> Table:
        """Return a table with a bold first row, whose columns are wide enough that no word or number is cut in two."""
        faces = [self.bold, *[self.regular] * (len(rows) - 1)]
        columns = [list(zip(column, faces, strict=True)) for column in zip(*rows, strict=True)]
        least = [
            max((text_width(word, face, self.size) for cell, face in column for word in cell.split()), default=0) + 1
            for column in columns
        ]
        whole = [max(text_width(cell, face, self.size) for cell, face in column) + 1 for column in columns]
        room = max(self.width - 2 * _PADDING * len(columns), self.width / 4)
        scale = max(0.7, min(1, room / sum(least)))
        widths = _column_widths(least, whole, room)
        total = sum(widths) + 2 * _PADDING * len(widths)
        cells = [
            [self.text(cell, face, fontSize=self.size * scale) for cell in row]
            for row, face in zip(rows, faces, strict=True)
        ]
        sides = ("LEFTPADDING", *ALL, _PADDING), ("RIGHTPADDING", *ALL, _PADDING)
        return self.grid(cells, [(each + 2 * _PADDING) / total for each in widths], *sides, *style)

    def label_share(self, rows: Rows, least: float = 0.2) -> float:
        """Return the share of the width for these fields' labels. Most runs get `least`, and so line up."""
        longest = max(text_width(with_colon(label), self.bold, self.size) for label, _ in rows)
        return min(0.5, max(least, (longest + 14) / self.width))

    def in_pairs(self, rows: Rows, stacked: bool) -> Iterator[Rows]:
        """Group fields into lines: two if each fits half of the width, or else one. A `stacked` label is on top."""
        waiting: Rows = []
        for label, value in rows:
            widths = text_width(f"{label}: ", self.bold, self.size), text_width(value, self.regular, self.size)
            short = (max(widths) if stacked else sum(widths)) < self.width / 2 - 14
            if waiting and not short:
                yield waiting
                waiting = []
            waiting.append([label, value])
            if len(waiting) == 2 or not short:
                yield waiting
                waiting = []
        if waiting:
            yield waiting
