"""Drawing tick boxes, so that both the picture and the text layer say which are ticked."""

from typing import Final

from reportlab.lib import colors
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable, Paragraph

from .. import fonts

_SIDE, _BELOW = 12, 2
"""A box's side, and how far it reaches below its label's baseline."""
_INDENT, _GAP, _PITCH = 17, 26, 16
"""The room from a box to its label, from a label to the next box, and from one line of boxes to the next."""
_CROSS = 15
_INVISIBLE: Final = 3  # A PDF's mode for text that can be selected and is not drawn.


class Ticks(Flowable):
    """A run of boxes, each given as whether it is ticked and its label. A short run shares one line.

    A box is four rules, and its cross is the letter x, which tracing compares like any other letter. Unseen brackets
    lie on either side, so that the text layer reads "[x] Yes [ ] No".
    """

    def __init__(self, boxes: list[tuple[bool, Paragraph]]) -> None:
        super().__init__()
        self._boxes, self.spaceAfter = boxes, 6
        self._places: list[tuple[float, float]] = []

    def wrap(self, aW: float, aH: float) -> tuple[float, float]:
        """Place each box by its left and its top, and return the size of the whole. ReportLab calls this."""
        labels = [label for _, label in self._boxes]
        heights = [max(_PITCH, label.wrap(aW - _INDENT, aH)[1] + 3) for label in labels]
        widths = [_INDENT + max(label.getActualLineWidths0(), default=0) + _GAP for label in labels]
        if sum(widths) - _GAP < aW and max(heights) < 2 * _PITCH - 8:
            self._places, self.height = [(sum(widths[:n]), 0) for n in range(len(labels))], max(heights)
        else:
            self._places, self.height = [(0, sum(heights[:n])) for n in range(len(labels))], sum(heights)
        self.width = aW
        return self.width, self.height

    def draw(self) -> None:
        for (ticked, label), (x, down) in zip(self._boxes, self._places, strict=True):
            top = self.height - down - 1
            self._box(x, top - label.style.fontSize, ticked)
            label.drawOn(self.canv, x + _INDENT, top - label.height)

    def _box(self, x: float, baseline: float, ticked: bool) -> None:
        canvas, font = self.canv, fonts.font("sans-bold")
        canvas.saveState()
        canvas.setStrokeColor(colors.black)
        canvas.setFillColor(colors.black)
        canvas.setLineWidth(0.9)
        canvas.setLineCap(2)
        low, high = baseline - _BELOW, baseline - _BELOW + _SIDE
        corners = [(x, low), (x + _SIDE, low), (x + _SIDE, high), (x, high)]
        for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
            canvas.line(*start, *end)
        text = canvas.beginText(x + _SIDE / 2 - stringWidth("[x]", font, _CROSS) / 2 + 3, baseline)
        for letter, size in (("[", 6), ("x" if ticked else " ", _CROSS), ("] ", 6)):
            text.setFont(font, size)
            text.setTextRenderMode(0 if letter == "x" else _INVISIBLE)
            text.textOut(letter)
        canvas.drawText(text)
        canvas.restoreState()
