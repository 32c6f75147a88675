"""Fonts that are embedded in each PDF, so that every viewer and printer draws the same letters.

A PDF that only names Helvetica is drawn in whichever lookalike a machine has, and those differ by more than a 5 does
from a 6. These fonts have the standard faces' widths and characters. Each text face also has an extended face, a
Liberation font, for the rest of Latin, Greek and Cyrillic. It is read only when a text needs it.
"""

import zlib
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import Any

from reportlab.pdfbase import pdfdoc, pdfmetrics

_STANDARD = {
    "sans": "Helvetica",
    "sans-bold": "Helvetica-Bold",
    "sans-italic": "Helvetica-Oblique",
    "serif": "Times-Roman",
    "serif-bold": "Times-Bold",
    "serif-italic": "Times-Italic",
    "mono": "Courier",
    "mono-bold": "Courier-Bold",
    "mono-italic": "Courier-Oblique",
    "symbol": "Symbol",
    "dingbats": "ZapfDingbats",
}
SYMBOLS = ("symbol", "dingbats")


def extended(face: str) -> str:
    """Return the extended face of a text face: `LiberationSans-Bold` for `sans-bold`, and for `mono-bold` too."""
    family, _, style = face.partition("-")
    return f"Liberation{'Serif' if family == 'serif' else 'Sans'}-{style.title() or 'Regular'}"


def font_file(name: str) -> bytes:
    """Return the font file of a face, or of a name that `font` returned."""
    face = name.removeprefix("portalsim-")
    return (files(__package__) / "typefaces" / f"{face}.{'cff' if face in _STANDARD else 'ttf'}").read_bytes()


def has_glyph(face: str, character: str) -> bool:
    if face not in _STANDARD:
        return ord(character) in _true_type(face).face.charToGlyph
    return bool(character.encode(pdfmetrics.getFont(_STANDARD[face]).encName, "ignore"))


def is_text_font(name: str) -> bool:
    """Whether this is one of the standard faces for text, and neither a symbol font nor an extended face."""
    return name.removeprefix("portalsim-") in _STANDARD.keys() - SYMBOLS


class _Face(pdfmetrics.TypeFace):
    """A standard typeface that ReportLab embeds in the PDF, where it would otherwise only name it."""

    def __init__(self, name: str, standard: Any) -> None:
        vars(self).update(vars(standard), name=name, builtIn=0)
        self._packed = zlib.compress(font_file(name))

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
def _true_type(face: str) -> Any:
    """Load an extended face. A PDF embeds only the letters of it that it uses."""
    from reportlab.pdfbase.ttfonts import TTFont

    return TTFont(f"portalsim-{face}", BytesIO(font_file(face)), asciiReadable=False)


@cache
def font(face: str) -> str:
    """Register a face with ReportLab, and return its name there."""
    name = f"portalsim-{face}"
    if face not in _STANDARD:
        pdfmetrics.registerFont(_true_type(face))
        return name
    standard: Any = pdfmetrics.getFont(_STANDARD[face])
    pdfmetrics.registerTypeFace(_Face(name, standard.face))
    made = pdfmetrics.Font(name, name, standard.encName)
    if face in SYMBOLS:  # Their files have no encoding of their own, so the PDF spells it out.
        made.encoding = pdfmetrics.Encoding(name, "WinAnsiEncoding")
        made.encoding.vector = [glyph or ".notdef" for glyph in standard.encoding.vector]
    pdfmetrics.registerFont(made)
    pdfmetrics.registerFontFamily(name)  # A paragraph's markup names a font by its family.
    return name
