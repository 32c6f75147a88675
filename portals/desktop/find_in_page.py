"""Find in page for the document viewer: locates text on a page that has a text layer."""

from portalsim.world.documents import content, pdf
from portalsim.world.schema import PageSpec

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the page's width and height."""


def has_text(recipe: PageSpec) -> bool:
    """Whether a page has words that can be searched, which a scan does not."""
    return not recipe.scan and (recipe.picture is None or bool(recipe.picture.words))


def match_boxes(recipe: PageSpec, text: str) -> list[list[Box]]:
    """List the matches of `text` on a page, each as the boxes that cover it.

    A page of a scenario author's own file keeps its words but not their positions, so its matches have no boxes.
    """
    wanted = " ".join(text.split())
    if not wanted or not wanted.isprintable() or not has_text(recipe):
        return []
    if recipe.picture:
        return [[] for _ in range(" ".join(" ".join(recipe.picture.words).split()).lower().count(wanted.lower()))]
    found = []
    with content.open_pdf(pdf.render([recipe])) as document:
        page = document[0]
        (width, height), layer = page.get_size(), page.get_textpage()
        searcher = layer.search(wanted)
        while match := searcher.get_next():
            boxes = [layer.get_rect(n) for n in range(layer.count_rects(*match))]
            found.append([(x0 / width, 1 - y1 / height, x1 / width, 1 - y0 / height) for x0, y0, x1, y1 in boxes])
    return found
