"""Deciding whether an aligned copy is its original, whole and legible, with nothing added.

The thresholds lie between what true copies and altered ones give in `tools/uploads.py`. Run it after changing any.
"""

from string import digits
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from .aligning import CORNERS, Array, PageCopy, blurred, refine
from .cells import OriginalCells, alphabet_patches
from .fitting import Fit
from .originals import FINE

_MOST_BLUR = 1.1  # In half points. It is that of a picture of about 60 dots an inch.
_LEAST_CONTRAST = 0.25
_LEAST_STRENGTH = 0.45
_ROUGH = 0.08
"""The noise above which a copy is rough: in two levels or coarse dots, so that full stops and small print break up."""
_SPECK, _STAIN = 0.33, 0.13
"""The most ink that may be added at one spot, and over the area of a word."""


class Comparison(NamedTuple):
    """How a copy compares with one original."""

    same: bool
    differing: float
    """The share of the characters that differ, counting those that a rough copy is forgiven."""
    derived: bool
    """Whether the copy shows the original's serial number or whom it is about, and much else of it."""


def compare(copy: PageCopy, printed: OriginalCells, alignment: Array) -> Comparison:
    """Compare a copy with an original, cell by cell, starting from a rough alignment."""
    alignment = refine(copy, printed.picture.reduce(FINE), 1, alignment, [1.0])
    picture = copy.aligned(alignment, FINE)
    soft = blurred(picture, 2)
    paper = np.median(soft[::8, ::8][printed.allowed[::8, ::8] < 0.01])
    ink = np.asarray(picture, np.float32) / 255 - paper
    fit = Fit(printed.letters, ink)
    if fit.blur > _MOST_BLUR or fit.contrast < _LEAST_CONTRAST:
        return Comparison(False, 1, False)
    strength, peaks = fit.strength(), fit.peaks()
    pale = np.array([each.pale for each in printed.characters])
    noise = float(np.quantile(peaks[~pale], 0.75))
    most = np.full(len(peaks), min(0.17 + 1.4 * noise, 0.43))
    identity = printed.cells_of(printed.original.identity)
    most[identity] = np.minimum(most[identity], 0.35)  # It is in bold, which copies well.
    faint = strength < max(_LEAST_STRENGTH, 0.75 - 3 * noise)
    differs = faint | (peaks > most) | _replaced(printed, fit, noise)
    forgiven = np.zeros_like(differs)
    if noise > _ROUGH:
        forgiven = (faint & (peaks <= most) & _punctuation(printed)) | _broken_up(printed, strength, alignment, copy)
    same = (
        not (differs & ~forgiven).any()
        and _tiles_agree(printed, ink, fit.contrast, noise > _ROUGH)
        and not _is_marked((soft - paper) / fit.contrast - printed.allowed)
        and _beyond_the_paper(copy, alignment) < _SPECK * fit.contrast
    )
    return Comparison(same, float(differs.mean()), differs.mean() < 0.7 and _identifies(printed, differs))


def _replaced(printed: OriginalCells, fit: Fit, noise: float) -> NDArray[np.bool_]:
    """Mark the cells whose character looks more like another of its alphabet than like itself."""
    changed = np.zeros(len(printed.characters), bool)
    for (font, size, alphabet), which in printed.confusable_cells().items():
        true = [alphabet.index(printed.characters[index].text) for index in which]
        # Noise can turn i to l or E to F, but no two digits are so alike.
        least, most = (0.3, 0.48) if alphabet == digits else (9 * noise, 0.58)
        changed[which] = (
            fit.drift_to_other_characters(which, true, alphabet_patches(font, size, alphabet), least) > most
        )
    return changed


def _punctuation(printed: OriginalCells) -> NDArray[np.bool_]:
    """Mark the punctuation whose loss changes no number."""
    pairs = zip(printed.characters, [*printed.characters[1:], printed.characters[0]], strict=True)
    return np.array([a.text in ".,:;'-|" and not (b.text in digits and 0 < b.x - a.x < a.size / 2) for a, b in pairs])


def _broken_up(printed: OriginalCells, strength: Array, alignment: Array, copy: PageCopy) -> NDArray[np.bool_]:
    """Mark the grey small print, which is the sender's address and the footer, in each line that is still there."""
    places = np.array([(each.x, each.y, 1) for each in printed.characters])
    lines = np.where([each.pale for each in printed.characters], places[:, 1].round(), 0)
    pixels = (places @ alignment.T)[:, :2]
    inside = ((pixels >= -2) & (pixels <= np.array(copy.ink.size) + 2)).all(1)
    there = [y for y in set(lines) - {0} if strength[lines == y].mean() > 0.15 and inside[lines == y].all()]
    return np.isin(lines, there)


def _tiles_agree(printed: OriginalCells, ink: Array, contrast: float, rough: bool) -> bool:
    """Whether the copy matches the original's tiles.

    An author's picture has no characters to go by, so any difference counts. Other tiles are a fax's header.
    """
    if printed.tiles is None:
        return True
    fit = Fit(printed.tiles, ink, contrast)
    if (fit.strength() < (0.25 if rough else _LEAST_STRENGTH))[fit.darkness() > 0.3 * rough].any():
        return False
    if not printed.original.recipe.picture:
        return bool(fit.peaks().max() < 0.45)
    blots = fit.blots()
    most = min(0.055 + 1.4 * float(np.quantile(blots, 0.75)), 0.125 / (1 + 1.5 * fit.blur**2))
    return bool(fit.blur <= _MOST_BLUR and blots.max() < most)


def _is_marked(added: Array) -> bool:
    """Whether the added ink is more than a speck or a faint stain."""
    squares = np.asarray(Image.fromarray(np.maximum(added, 0)).reduce(8))
    return bool(added.max() > _SPECK or sliding_window_view(squares, (2, 4)).mean((2, 3)).max() > _STAIN)


def _beyond_the_paper(copy: PageCopy, alignment: Array) -> float:
    """Return the darkest spot that the copy has outside the original's sheet."""
    scale = float(np.linalg.norm(alignment[:2, :2], axis=0).max())
    factor = max(1, int(scale))
    picture = copy.reduced(factor).copy()
    corners = CORNERS @ alignment.T
    ImageDraw.Draw(picture).polygon((corners[:, :2] / factor).ravel().tolist(), 0)
    return float(blurred(picture, scale / factor).max())


def _identifies(printed: OriginalCells, differs: NDArray[np.bool_]) -> bool:
    """Whether the original's serial number, or the line that says whom it is about, is intact in the copy."""
    marks = map(printed.cells_of, (printed.original.recipe.serial, printed.original.identity))
    return any(cells and not differs[cells].any() for cells in marks)
