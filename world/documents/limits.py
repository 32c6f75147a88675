"""The limits on a PDF or an image that a person supplies, and the wording of its refusal."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ..errors import Refused

MAX_MEGABYTES = 25
MAX_PAGES = 200
MAX_SCENARIO_PAGES = 20
"""The most pages in a scenario author's file, which are kept in every world that is built from it."""
MAX_MEGAPIXELS = 70
"""The limit for one picture. A phone's photo of 8160 by 6144 has 50.1."""
MAX_FILE_MEGAPIXELS = 2000
"""The limit for all the pages of an image file. 200 letter pages at 300 dots an inch have 1,683."""
MAX_SIDE = 65_535
MAX_UNDRAWN_CHARACTERS = 20_000
"""The limit for the fields and typed notes on a PDF's page that PDFium leaves for `annotations` to draw."""
DRAWING_MEGABYTES = 600
PAGE_SECONDS, FILE_SECONDS = 5, 60
"""The limits for drawing a PDF, in processor time, so that a busy machine refuses no more than an idle one."""
DAMAGED = "The file is damaged or cut short, and cannot be read."


def over_limit(limit: str) -> Refused:
    """Return the refusal of a file that has more than `limit`, such as "200 pages"."""
    return Refused(f"The file has more than {limit}.")


def too_many_pixels() -> Refused:
    return over_limit(f"{MAX_MEGAPIXELS} megapixels on a page")


def check_pixels(sizes: Collection[tuple[int, int]]) -> None:
    """Refuse an image file whose pages, of these sizes, are past any limit on pixels."""
    pixels = [across * down for across, down in sizes]
    if max(pixels) > MAX_MEGAPIXELS * 10**6:
        raise too_many_pixels()
    if max(map(max, sizes)) > MAX_SIDE:
        raise over_limit(f"{MAX_SIDE:,} pixels on a side")
    if sum(pixels) > MAX_FILE_MEGAPIXELS * 10**6:
        raise over_limit(f"{MAX_FILE_MEGAPIXELS:,} megapixels in all")


@contextmanager
def refuse_if_damaged() -> Iterator[None]:
    """Turn any error of a decoder into the refusal of a damaged file."""
    try:
        yield
    except Refused:
        raise
    except Exception as error:  # Both decoders raise many kinds of error on damaged input.
        raise Refused(DAMAGED) from error
