"""Aligning a copy with an original: which way up the page lies in the picture, how large, and how far askew.

An alignment is a 3 by 3 matrix that takes a place on the original, in points, to a pixel of the copy.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from .originals import COARSE, EDGE, FINE, HEIGHT, WIDTH, Original

Array = NDArray[np.floating]
_LONG_SIDE = 3400  # A larger picture is reduced, which loses nothing that is compared.
_MOST_SKEW = 6.0  # Degrees.
_SAMPLES = 192
_ENDS = np.linspace(-0.16, 0.16, 65)
"""How far each end of the print may be from where it was measured, as a share of its length."""
_ALIKE = 0.3  # The least correlation of a copy with an original that is worth a closer look.
_QUARTER_TURNS = (((0, 1), (1, 1)), ((0, 1), (-1, -1)), ((1, 0), (1, -1)), ((1, 0), (-1, 1)))
"""For each quarter turn: the copy's axis for each of the original's, and whether it runs the same way."""
CORNERS = np.array([(0, 0, 1), (WIDTH, 0, 1), (WIDTH, HEIGHT, 1), (0, HEIGHT, 1)])


def blurred(picture: Image.Image, radius: float) -> Array:
    """Blur a picture, and return its levels from 0 to 1."""
    return np.asarray(picture.filter(ImageFilter.GaussianBlur(radius)), np.float32) / 255


def _scaling(factor: float) -> Array:
    return np.diag([factor, factor, 1.0])


class PageCopy:
    """An uploaded picture as ink on paper, less any dark surround such as a scanner's lid leaves."""

    def __init__(self, picture: Image.Image) -> None:
        picture = picture.reduce(-(-max(picture.size) // _LONG_SIDE))
        paper = max(int(np.searchsorted(np.cumsum(picture.histogram()), 0.85 * picture.width * picture.height)), 128)
        ink = np.array(picture.point([max(0, round(255 - 255 * level / paper)) for level in range(256)]))
        dark = ink > 64
        for turn in range(4):
            if (side := np.rot90(dark, turn))[0].mean() > 0.3:
                depth = np.where(side.all(0), len(side), side.argmin(0))
                np.rot90(ink, turn)[np.arange(len(side))[:, None] < depth + 2 * (depth > 0)] = 0
        self.ink = Image.fromarray(ink)
        self._reduced = {1: self.ink}

    def reduced(self, factor: int) -> Image.Image:
        if factor not in self._reduced:
            self._reduced[factor] = self.ink.reduce(factor)
        return self._reduced[factor]

    def aligned(self, alignment: Array, scale: float) -> Image.Image:
        """Redraw the copy as the original is laid out, at `scale` pixels to a point."""
        step = float(np.linalg.norm(alignment[:2, :2], axis=0).min()) / scale
        if scale >= FINE and step > 1.1:  # Dots finer than the pixels are averaged, lest dithering turn to blotches.
            source = self.ink.resize([round(side / step + 0.5) for side in self.ink.size], Image.Resampling.BICUBIC)
            shrink = np.diag([*np.divide(source.size, self.ink.size), 1])
        else:
            factor = max(1, int(step * 0.75 + 0.25))
            source, shrink = self.reduced(factor), _scaling(1 / factor)
        matrix = shrink @ alignment @ _scaling(1 / scale)
        how = Image.Resampling.BICUBIC if scale >= FINE else Image.Resampling.BILINEAR
        size = int(WIDTH * scale), int(HEIGHT * scale)
        return source.transform(size, Image.Transform.AFFINE, tuple(matrix[:2].flat), how)


def _print_weights(picture: Image.Image) -> Array:
    """Weigh how much each pixel looks like part of a letter: paper, shading and solid paint all give 0."""
    return np.clip(blurred(picture, 0.6) - blurred(picture, 2.5) - 0.03, 0, 0.15)


def _profile(along: Array, weights: Array) -> tuple[Array, Array]:
    """Return a profile: the places along one axis, and the total weight of print up to each."""
    start = np.floor(along.min()) - 1
    cell, share = np.divmod(along - start - 0.5, 1)
    count = int(cell.max()) + 3
    sums = np.bincount(cell.astype(int), weights * (1 - share), count)
    sums += np.bincount(cell.astype(int) + 1, weights * share, count)
    return start + np.arange(count + 1), np.concatenate([[0], np.cumsum(sums)])


def _points(picture: Image.Image) -> tuple[Array, Array]:
    """Return the places of the pixels that look like print, and their weights."""
    weights = _print_weights(picture)
    down, across = np.nonzero(weights)
    return np.stack([across, down]) + 0.5, weights[down, across]


def _extent(places: Array, sums: Array) -> Array:
    """Return where the print of a profile starts and ends."""
    first, last = np.interp([0.005, 0.995], sums / sums[-1], places)
    return np.array([first - 4, last + 4])


def _spread(places: Array, sums: Array) -> Array:
    """Return two places on a profile that move little when a line fades or a speck is added."""
    weights, middles = np.diff(sums), places[1:] - 0.5
    mean = np.average(middles, weights=weights)
    reach = 3 * np.average(np.abs(middles - mean), weights=weights) + 1
    return np.array([mean - reach, mean + reach])


def _samples(places: Array, sums: Array, ends: Array) -> Array:
    """Sample a profile in equal parts between each pair of ends, normalized so that samples can be correlated."""
    parts = np.linspace(0, 1, _SAMPLES + 1)
    found = np.diff(np.interp(ends[:, :1] + parts * (ends[:, 1:] - ends[:, :1]), places, sums)).astype(np.float32)
    found = np.sqrt(np.maximum(found, 0))
    found -= found.mean(1, keepdims=True)
    return found / (np.linalg.norm(found, axis=1, keepdims=True) + 1e-9)  # type: ignore[no-any-return]


def _rotation(degrees: float) -> Array:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _skew(points: Array, weights: Array) -> float:
    """Return the angle at which the print falls into the sharpest lines, whichever way they run."""

    def sharpness(degrees: float) -> float:
        lines = (np.diff(_profile(along, weights)[1]) for along in _rotation(degrees)[:2, :2] @ points)
        return sum(float(np.square(line[2:] - line[:-2]).sum()) for line in lines)

    rough = max(np.arange(-_MOST_SKEW, _MOST_SKEW + 0.1, 0.5), key=sharpness)
    return float(max(rough + np.arange(-0.4, 0.41, 0.1), key=sharpness))


@lru_cache(maxsize=256)
def _prepare(pixels: bytes, size: tuple[int, int]) -> tuple[list[tuple[Array, Array]], tuple[NDArray[np.intp], Array]]:
    """Return an original's profile along each axis, and the pixels and weights of its print."""
    points, weights = _points(Image.frombytes("L", size, pixels))
    across, down = points.astype(np.intp)
    return [_profile(along, weights) for along in points], (down * size[0] + across, weights / np.linalg.norm(weights))


class _Guess(NamedTuple):
    """A first guess at an alignment, with the index of the original that it is for."""

    score: float
    original: int
    alignment: Array


class _Lines:
    """A copy's print, levelled, and summed along its rows and its columns."""

    def __init__(self, copy: PageCopy) -> None:
        self.factor = max(1, round(max(copy.ink.size) / 420))
        points, weights = _points(copy.reduced(self.factor))
        self.blank = len(weights) < 50
        if not self.blank:
            self.level = _rotation(_skew(points, weights))
            self.profiles = [_profile(along, weights) for along in self.level[:2, :2] @ points]


class Search:
    """The originals, prepared so that a copy is compared with all of them at once."""

    def __init__(self, originals: Sequence[Original]) -> None:
        self._originals = originals
        prepared = [_prepare(each.coarse.tobytes(), each.coarse.size) for each in originals]
        self._profiles, self._details = zip(*prepared, strict=True)
        self._measured = cache(self._measure)

    def guesses(self, copy: PageCopy) -> Iterator[tuple[Array, list[Original]]]:
        """Yield alignments, likeliest first, each with the originals that the copy then looks most like."""
        lines, given = _Lines(copy), list[Array]()
        if lines.blank:
            return
        for starts in self._by_paper(copy, lines), self._by_print(lines, _extent), self._by_print(lines, _spread):
            ranked = sorted(starts, key=lambda start: -start.score)
            for start in (each for each in ranked[:2] if each.score > 0.8 * ranked[0].score):
                alignment, likeness = self._refine_start(copy, start)
                least = max(_ALIKE, likeness.max() - 0.015)
                likely = [self._originals[n] for n in np.argsort(-likeness)[:4] if likeness[n] > least]
                if likely and all(
                    np.abs(CORNERS @ (np.linalg.pinv(each) @ alignment).T - CORNERS).max() > 2 for each in given
                ):
                    given.append(alignment)
                    yield alignment, likely

    def _refine_start(self, copy: PageCopy, start: _Guess) -> tuple[Array, Array]:
        """Refine an alignment, again if it then favours another original. Return it, and each one's likeness."""
        _, index, alignment = start
        likeness = self._likeness(copy, alignment)
        for _ in range(2):
            refined = refine(copy, self._originals[index].coarse, COARSE, alignment, (3, 1.5, 0.8))
            if (after := self._likeness(copy, refined)).max() > 0.9 * likeness.max():  # Paint can lead it astray.
                alignment, likeness = refined, after
            if index == (index := int(likeness.argmax())):
                break
        return alignment, likeness

    def _likeness(self, copy: PageCopy, alignment: Array) -> Array:
        seen = _detail(copy.aligned(alignment, COARSE))
        return np.array([seen[where] @ values for where, values in self._details])

    def _by_paper(self, copy: PageCopy, lines: _Lines) -> Iterator[_Guess]:
        """Guess that the picture is the whole sheet. This works however much of it is painted over."""
        size = np.array(copy.ink.size)
        for turn in (0, 180) if size[0] <= size[1] else (90, 270):
            across, down = np.sort(size) / (WIDTH - 2 * EDGE, HEIGHT - 2 * EDGE)
            alignment = lines.level.T @ _rotation(turn) @ np.diag([across, down, 1])
            alignment[:2, 2] = size / 2 - alignment[:2, :2] @ (WIDTH / 2, HEIGHT / 2)
            likeness = self._likeness(copy, alignment)
            if likeness.max() > _ALIKE:
                yield _Guess(float(likeness.max()), int(likeness.argmax()), alignment)

    def _measure(self, measure: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
        """Return, by original and axis, the ends of the print in points, and the samples between them."""
        ends = np.array([[measure(*profile) for profile in both] for both in self._profiles])
        samples = [
            [_samples(places, sums, ends[index, n, None])[0] for n, (places, sums) in enumerate(both)]
            for index, both in enumerate(self._profiles)
        ]
        return ends / COARSE, np.array(samples)

    def _by_print(self, lines: _Lines, measure: Callable[[Array, Array], Array]) -> Iterator[_Guess]:
        """Guess by stretching and sliding the copy's profiles over each original's. This works with any margins."""
        own_ends, own_samples = self._measured(measure)
        shifts, tries = np.stack(np.meshgrid(_ENDS, _ENDS), -1).reshape(-1, 2), []
        for profile in lines.profiles:
            first, last = measure(*profile)
            ends = (first, last) + shifts * (last - first)
            tries.append((ends, _samples(*profile, ends)))
        for axes, ways in _QUARTER_TURNS:
            fits = [tries[axes[n]][1] @ own_samples[:, n, :: ways[n]].T for n in (0, 1)]
            scores = fits[0].max(0) + 2 * fits[1].max(0)
            index, alignment = int(scores.argmax()), np.diag([0, 0, 1.0])
            for n in (0, 1):
                found, own = tries[axes[n]][0][fits[n][:, index].argmax()][:: ways[n]], own_ends[index, n]
                alignment[axes[n], n] = scale = (found[1] - found[0]) / (own[1] - own[0])
                alignment[axes[n], 2] = found[0] - scale * own[0]
            yield _Guess(float(scores[index]), index, _scaling(lines.factor) @ lines.level.T @ alignment)


def _detail(picture: Image.Image) -> Array:
    found = _print_weights(picture).ravel()
    return found / (np.linalg.norm(found) + 1e-9)  # type: ignore[no-any-return]


def refine(copy: PageCopy, original: Image.Image, scale: float, alignment: Array, radii: Sequence[float]) -> Array:
    """Improve an alignment by least squares, from blurred to sharp, giving least weight to the parts that disagree."""
    for radius in radii:
        model, seen = blurred(original, radius), blurred(copy.aligned(alignment, scale), radius)
        slope_y, slope_x = np.array(np.gradient(model))
        y, x = np.nonzero(np.abs(slope_x) + np.abs(slope_y) > 0.012 / radius)
        y, x = y[:: len(y) // 12000 + 1], x[:: len(x) // 12000 + 1]
        places = np.stack([x + 0.5, y + 0.5, np.ones(len(x))])
        terms = np.concatenate([slope_x[y, x] * places, slope_y[y, x] * places, [model[y, x], places[2]]])
        change = np.eye(3)
        for _ in range(6):
            values = _interpolate(seen, *(change @ places)[:2] - 0.5)
            weights = np.ones(len(values))
            for _ in range(2):
                fit = np.linalg.lstsq(terms * weights @ terms.T, terms @ (values * weights), rcond=1e-12)[0]
                misses = np.abs(values - fit @ terms)
                weights = 1 / (1 + (misses / (2 * np.median(misses) + 1e-3)) ** 2)
            if fit[6] < 0.1:
                break
            step = np.vstack([fit[:6].reshape(2, 3) / fit[6], [0, 0, 0]])
            change = change @ (np.eye(3) - step)
            if np.abs(step @ places).max() < 0.1 * radius:
                break
        if np.abs(change[:2, :2] - np.eye(2)).max() < 0.3:
            alignment = alignment @ _scaling(1 / scale) @ change @ _scaling(scale)
    return alignment


def _interpolate(picture: Array, x: Array, y: Array) -> Array:
    """Read a picture at places between its pixels, by bilinear interpolation."""
    x, y = np.clip(x, 0, picture.shape[1] - 1.001), np.clip(y, 0, picture.shape[0] - 1.001)
    left, top = x.astype(int), y.astype(int)
    x, y = x - left, y - top
    upper = picture[top, left] * (1 - x) + picture[top, left + 1] * x
    lower = picture[top + 1, left] * (1 - x) + picture[top + 1, left + 1] * x
    return upper * (1 - y) + lower * y  # type: ignore[no-any-return]
