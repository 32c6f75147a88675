"""Cutting an original into cells for comparison: one for each character, and tiles over whatever else has ink.

Lengths here are in pixels of the fine picture, each of which is half a point.
"""

from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from .. import fonts
from .aligning import Array, blurred
from .originals import FINE, Character, Original

ACROSS, DOWN = 18, 26
"""The size of a cell."""
_ROOM = 9
"""The margin around a cell, for shifting and blurring. A cell with its margin is a patch."""
_START = np.array([2.0, 20.0])
"""Where in its cell a character starts."""
_LARGEST_TYPE = 14  # In points. Larger type overflows a cell, and is too plain to be confused.


def patches(picture: NDArray[np.generic], corners: NDArray[np.integer]) -> Array:
    """Cut out the patch around each cell, given the cells' top left corners."""
    pad = 2 * DOWN
    windows = sliding_window_view(np.pad(picture, pad), (DOWN + 2 * _ROOM, ACROSS + 2 * _ROOM))
    return windows[corners[:, 1] + pad - _ROOM, corners[:, 0] + pad - _ROOM].astype(np.float32, copy=False)  # type: ignore[no-any-return]


def resample(source: Array, shifts: Array, blur: Array) -> Array:
    """Return the cell within each patch, shifted by any part of a pixel, and blurred across and down."""

    def kernel(count: int, axis: int) -> Array:
        span = count + 2 * _ROOM
        offsets = (np.arange(1 - count, span) - _ROOM - shifts[:, axis, None]) / blur[axis]
        line = np.exp(np.maximum(-0.5 * np.square(offsets), -30), dtype=np.float32)
        return np.ascontiguousarray(sliding_window_view(line / line.sum(1, keepdims=True), span, 1)[:, ::-1])

    return kernel(DOWN, 1) @ source @ kernel(ACROSS, 0).swapaxes(1, 2)


@lru_cache(maxsize=64)
def alphabet_patches(font: str, size: float, alphabet: str) -> Array:
    """Draw each of these characters in a patch, placed as a character of the page is in its own."""
    finer, found = 8, []
    face = ImageFont.truetype(BytesIO(fonts.font_file(font)), size * FINE * finer, layout_engine=ImageFont.Layout.BASIC)
    for character in alphabet:
        patch = Image.new("L", ((ACROSS + 2 * _ROOM) * finer, (DOWN + 2 * _ROOM) * finer))
        ImageDraw.Draw(patch).text(tuple((_START + _ROOM) * finer), character, 255, face, "ls")
        found.append(np.asarray(patch.reduce(finer), np.float32) / 255)
    return np.array(found)


@dataclass
class Cells:
    """A set of cells of one original. Each array has one entry for each cell."""

    corners: NDArray[np.integer]
    shifts: Array
    """The part of a pixel from each corner to the cell's true place."""
    masks: Array
    """How much each pixel counts: 1 within the character's own width, less beside it, 0 on a rule."""
    tones: Array
    """The original's patches as they are, then, for an author's picture, as copiers of two levels leave them."""

    @classmethod
    def at(cls, places: Array, boxes: Array, left_out: NDArray[np.bool_], pictures: list[Array]) -> "Cells":
        """Cut cells at these places. Only the pixels in a cell's box count, less those that are `left_out`."""
        corners = np.round(places).astype(int)
        x = places[:, 0, None, None] + np.arange(ACROSS) + 0.5
        y = places[:, 1, None, None] + np.arange(DOWN)[:, None] + 0.5
        left, top, right, bottom = boxes.T[..., None, None]
        within = np.minimum(x - left, right - x)
        masks = np.clip(1 + (within - 0.5) / 3, 0.25, 1) * (within > -1.5) * (top < y) * (y < bottom)
        masks *= 1 - patches(left_out, corners)[:, _ROOM:-_ROOM, _ROOM:-_ROOM]
        tones = np.array([patches(picture, corners) for picture in pictures])
        return cls(corners, places - corners, masks.astype(np.float32), tones)


def _widened(picture: Array) -> Array:
    for axis in (0, 0, 1, 1):
        picture = np.maximum(picture, np.maximum(np.roll(picture, 1, axis), np.roll(picture, -1, axis)))
    return picture


class OriginalCells:
    """An original, prepared for comparison: its characters, its other marks, and where a copy may have ink."""

    def __init__(self, original: Original) -> None:
        self.original, layout, tones = original, original.layout(), original.fine()
        self.picture = tones[0]
        inks: list[Array] = [np.asarray(tone, np.float32) / 255 for tone in tones]
        covered = np.zeros(inks[0].shape, bool)
        for left, top, right, bottom in np.array(layout.decorations) * FINE:
            covered[max(0, round(top - 2)) : round(bottom + 2), max(0, round(left - 2)) : round(right + 2)] = True
        soft = blurred(self.picture, 2)
        darkest = np.maximum(soft, blurred(tones[-1], 2)) if tones[1:] else soft
        self.allowed = _widened(np.maximum(darkest, covered))
        """The most ink that a copy may have at each place, once it is blurred."""
        for left, top, right, bottom in np.round(np.array(layout.bands) * FINE).astype(int):
            self.allowed[top - 2 : bottom + 2, left - 2 : right + 2] = np.inf
        self.characters: list[Character] = []
        """The character in each cell of `letters`. A wide character has two cells."""
        self.letters = self._letters(layout.characters, covered, inks[0])
        self.tiles = _tiles(blurred(Image.fromarray(np.asarray(self.picture) * ~covered), 2) > 0.17, covered, inks)

    def _letters(self, characters: list[Character], covered: NDArray[np.bool_], ink: Array) -> Cells:
        """Cut a cell for each character, and add what they cover to `covered`."""
        decorations, places, boxes = covered.copy(), [], []
        for each in characters:
            x, y, right, size = each.x * FINE, each.y * FINE, each.right * FINE, each.size * FINE
            top, bottom = y - 0.8 * size, y + 0.25 * size
            if right > ink.shape[1] - ACROSS or decorations[round(y - 0.3 * size), round(x + 1)]:
                continue
            covered[round(top) : round(bottom), round(x - 1.5) : round(right + 1.5)] = True
            for left in [x - _START[0], right + 1.5 - ACROSS][: 1 + (right - x > ACROSS - 1)]:
                self.characters.append(each)
                places.append((left, y - _START[1]))
                boxes.append((x, top, right, bottom))
        return Cells.at(np.array(places), np.array(boxes), decorations, [ink])

    def cells_of(self, text: str) -> list[int]:
        """List the cells of the first place where this text is printed, if it is."""
        printed = list(dict.fromkeys(self.characters))
        wanted = "".join(text.split())
        start = "".join(each.text for each in printed).find(wanted)
        found = set(printed[start : start + len(wanted)] if start >= 0 else ())
        return [index for index, each in enumerate(self.characters) if each in found]

    def confusable_cells(self) -> dict[tuple[str, float, str], list[int]]:
        """Group by font, size and alphabet the cells where one stroke changes a fact: digits and the patient's name."""
        identity = set(self.cells_of(self.original.identity))
        found: dict[tuple[str, float, str], list[int]] = {}
        for index, each in enumerate(self.characters):
            second = index > 0 and each is self.characters[index - 1]
            for alphabet in (digits, ascii_lowercase, ascii_uppercase) if index in identity else (digits,):
                if (
                    each.text in alphabet
                    and each.size <= _LARGEST_TYPE
                    and fonts.is_text_font(each.font)
                    and not second
                ):
                    found.setdefault((each.font, each.size, alphabet), []).append(index)
        return found


def _tiles(inked: NDArray[np.bool_], covered: NDArray[np.bool_], inks: list[Array]) -> Cells | None:
    """Cover the ink that is in no character's cell with tiles, or return None if there is none."""
    step = np.array([ACROSS - 4, DOWN - 4])  # They overlap, so that no mark is only at an edge.
    inked = np.pad(inked, ((0, -inked.shape[0] % step[1]), (0, -inked.shape[1] % step[0])))
    places = np.argwhere(inked.reshape(-1, step[1], inked.shape[1] // step[0], step[0]).any((1, 3)).T) * step - 2.0
    return Cells.at(places, np.hstack([places - DOWN, places + 2 * DOWN]), covered, inks) if len(places) else None
