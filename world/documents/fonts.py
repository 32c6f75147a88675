"""Fonts that travel inside each PDF, so that every viewer and printer draws the same letters.

A PDF that only names Helvetica is drawn in whichever lookalike a machine has, and those differ by more than a 5 does
from a 6. These have the standard faces' widths and characters.
"""

import zlib
from functools import cache
from importlib.resources import files
from typing import Any

from reportlab.pdfbase import pdfdoc, pdfmetrics

_STANDARD = {
    "sans": "Helvetica",
    "sans-bold": "Helvetica-Bold",
    "sans-italic": "Helvetica-Oblique",
    "serif": "Times-Roman",
    "serif-bold": "Times-Bold",
    "serif-italic": "Times-Italic",
    "symbol": "Symbol",
    "dingbats": "ZapfDingbats",
}
_FALLBACKS = ("symbol", "dingbats")


def outlines(name: str) -> bytes:
    """The font file of a face that `font` has named."""
    return (files(__package__) / "typefaces" / f"{name.removeprefix('portalsim-')}.cff").read_bytes()


def is_text_font(name: str) -> bool:
    return name.removeprefix("portalsim-") in _STANDARD.keys() - _FALLBACKS


class _Face(pdfmetrics.TypeFace):
    def __init__(self, name: str, standard: Any) -> None:
        vars(self).update(vars(standard), name=name, builtIn=0)
        self._packed = zlib.compress(outlines(name))

    def addObjects(self, document: Any) -> Any:
        """Add the font file to a PDF, and return its descriptor. ReportLab calls this."""
        kind = pdfdoc.PDFDictionary({"Subtype": "/Type1C", "Filter": "/FlateDecode"})
        descriptor = {
            "Type": "/FontDescriptor",
            "FontName": f"/{self.name}",
            "Flags": 32,
            "FontBBox": pdfdoc.PDFArray([-200, -300, 1100, 1000]),
            "ItalicAngle": 0,
            "Ascent": self.ascent,
            "Descent": self.descent,
            "CapHeight": 700,
            "StemV": 80,
            "FontFile3": document.Reference(pdfdoc.PDFStream(kind, self._packed)),
        }
        return document.Reference(pdfdoc.PDFDictionary(descriptor))


@cache
def font(face: str) -> str:
    """Register a face with ReportLab, and return its name there."""
    standard: Any = pdfmetrics.getFont(_STANDARD[face])
    name = f"portalsim-{face}"
    pdfmetrics.registerTypeFace(_Face(name, standard.face))
    made = pdfmetrics.Font(name, name, standard.encName)
    if face in _FALLBACKS:  # Their files have no encoding of their own, so the PDF spells it out.
        made.encoding = pdfmetrics.Encoding(name, "WinAnsiEncoding")
        made.encoding.vector = [glyph or ".notdef" for glyph in standard.encoding.vector]
    else:
        made.substitutionFonts = [pdfmetrics.getFont(font(other)) for other in _FALLBACKS]
    pdfmetrics.registerFont(made)
    return name
