"""PDFs and images as scanners, phones and form fillers make them."""

import struct
import zlib
from io import BytesIO

import pypdf
from PIL import Image, ImageDraw
from pypdf.generic import BooleanObject, NameObject, TextStringObject
from reportlab.pdfgen.canvas import Canvas


def saved(picture, kind="PNG", **options):
    """Encode a picture as the bytes of a file."""
    picture.save(out := BytesIO(), kind, **options)
    return out.getvalue()


def marked(size=(600, 800), paper=255):
    """Draw a page with a black square, a quarter of its width across, near its top left corner."""
    page, side = Image.new("L", size, paper), size[0] // 4
    ImageDraw.Draw(page).rectangle((side // 2, side // 2, side // 2 + side - 1, side // 2 + side - 1), 0)
    return page


def exif(orientation):
    found = Image.Exif()
    found[0x0112] = orientation
    return found


def tiff(*frames):
    """Build a TIFF from pairs of a picture and its own options."""
    from PIL.TiffImagePlugin import AppendingTiffWriter

    with AppendingTiffWriter(out := BytesIO()) as writer:
        for picture, options in frames:
            picture.save(writer, "TIFF", **options)
            writer.newFrame()
    return out.getvalue()


def png_claiming(across, down):
    """Return a few bytes that claim to be a PNG of this size."""
    small = saved(Image.new("1", (8, 8)))
    head = b"IHDR" + struct.pack(">II", across, down) + small[24:29]
    return small[:12] + head + struct.pack(">I", zlib.crc32(head)) + small[33:]


def drawn(draw, size=(612, 792)):
    """Return a PDF of the one page that `draw` draws."""
    canvas = Canvas(out := BytesIO(), size, invariant=True)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return out.getvalue()


def rewritten(data, change):
    """Return a PDF after `change` has been called with its writer."""
    writer = pypdf.PdfWriter(clone_from=BytesIO(data))
    change(writer)
    writer.write(out := BytesIO())
    return out.getvalue()


def pdf_of_stream(stream, box="0 0 612 792", resources="", *objects):
    """Build a one-page PDF with exactly this compressed content. Further objects are numbered from 5."""
    packed = b"<< /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream" % (len(stream), stream)
    page = f"<< /Type /Page /Parent 2 0 R /MediaBox [{box}] /Contents 4 0 R /Resources << {resources} >> >>"
    bodies = [b"<< /Type /Catalog /Pages 2 0 R >>", b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>", page.encode(), packed]
    parts = [b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate([*bodies, *objects], 1)]
    return b"%PDF-1.7\n" + b"".join(parts) + b"trailer\n<< /Root 1 0 R >>\n%%EOF\n"


MEMBER, YES, NO, LEFT, RIGHT = (
    (162, 694, 358, 714),
    (163, 658, 173, 668),
    (243, 658, 253, 668),
    (165, 620, 168, 623),
    (245, 620, 248, 623),
)
"""Where the form's values show: left, bottom, right and top, in points."""


def _form(canvas):
    form = canvas.acroForm
    for x, y, label in (60, 700, "Member"), (60, 660, "Smoker"), (182, 660, "Yes"), (262, 660, "No"):
        canvas.drawString(x, y, label)
    for x, y, label in (60, 620, "Side"), (182, 620, "Left"), (262, 620, "Right"), (60, 580, "Plan"):
        canvas.drawString(x, y, label)
    form.textfield(name="member", value="ZK7730415", x=160, y=692, width=200, height=24)
    form.checkbox(name="yes", checked=True, x=160, y=655, size=16)
    form.checkbox(name="no", checked=False, x=240, y=655, size=16)
    form.radio(name="side", value="left", selected=False, x=160, y=615, size=16)
    form.radio(name="side", value="right", selected=True, x=240, y=615, size=16)
    form.choice(name="plan", value="g", options=[("Gold", "g"), ("Silver", "s")], x=160, y=572, width=200, height=24)
    form.textfield(name="hidden", value="UNSEEN", x=160, y=412, width=200, height=24, annotationFlags="hidden")


def form(without=(), member=None, need_appearances=False, declared=True):
    """Build a filled form. `without` are the PDF keys to remove from its fields."""

    def change(writer):
        for field in (each.get_object() for each in writer.pages[0]["/Annots"]):
            for key in without:
                field.pop(key, None)
            if member and field.get("/T") == "member":
                field[NameObject("/V")] = TextStringObject(member)
        writer.root_object["/AcroForm"][NameObject("/NeedAppearances")] = BooleanObject(need_appearances)
        if not declared:
            del writer.root_object["/AcroForm"]

    return rewritten(drawn(_form), change)
