"""The limits on a PDF or an image that a person brings, and the words of its refusal."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ..errors import Refused

MAX_MEGABYTES = 25
MAX_PAGES = 200
MAX_SCENARIO_PAGES = 20
"""Of an author's file, whose pages are kept in every world that is built from it."""
MAX_MEGAPIXELS = 70
"""Of one picture. A phone's photo of 8160 by 6144 has 50.1."""
MAX_FILE_MEGAPIXELS = 2000
"""Of all the pages of an image file. 200 letter pages at 300 dots an inch have 1,683."""
MAX_SIDE = 65_535
MAX_UNDRAWN_CHARACTERS = 20_000
"""On a PDF's page, in the fields and typed notes that PDFium leaves for `annotations` to write."""
DRAWING_MEGABYTES = 600
PAGE_SECONDS, FILE_SECONDS = 5, 60
"""To draw a PDF. They are of processor time, so that a busy machine refuses no more than an idle one."""
DAMAGED = "The file is damaged or cut short, and cannot be read."


def past(limit: str) -> Refused:
    return Refused(f"The file has more than {limit}.")


def too_many_pixels() -> Refused:
    return past(f"{MAX_MEGAPIXELS} megapixels on a page")


def check_pixels(sizes: Collection[tuple[int, int]]) -> None:
    pixels = [across * down for across, down in sizes]
    if max(pixels) > MAX_MEGAPIXELS * 10**6:
        raise too_many_pixels()
    if max(map(max, sizes)) > MAX_SIDE:
        raise past(f"{MAX_SIDE:,} pixels on a side")
    if sum(pixels) > MAX_FILE_MEGAPIXELS * 10**6:
        raise past(f"{MAX_FILE_MEGAPIXELS:,} megapixels in all")


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:  # Both decoders raise many kinds of error on damaged input.
        raise Refused(DAMAGED) from error
