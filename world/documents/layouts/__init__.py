"""The designs in which a page is printed. `standard` draws the plainest, and each of the others overrides parts of it.

A layout changes how a page looks, and never which blocks are on it: `compose.paginate` has settled that.
"""

from reportlab.pdfgen.canvas import Canvas

from ...schema import PageSpec
from ...schema.documents import Layout
from .forms import Boxed, Ruled
from .letters import Banner, Centered, Margin
from .printouts import Compact, Typed
from .standard import Standard

_DRAWERS: dict[Layout, type[Standard]] = {
    "standard": Standard,
    "banner": Banner,
    "centered": Centered,
    "boxed": Boxed,
    "ruled": Ruled,
    "compact": Compact,
    "typed": Typed,
    "margin": Margin,
}


def draw(canvas: Canvas, recipe: PageSpec) -> None:
    """Draw a page in its letterhead's layout. An author's picture has a design of its own, and gets the plain frame."""
    _DRAWERS["standard" if recipe.picture else recipe.letterhead.layout](canvas, recipe).draw()
