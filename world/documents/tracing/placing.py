"""Where a page lies in a picture of it: on which side, how large, how far askew.

A placing is a 3 by 3 matrix that takes a place on the original, in points, to a pixel of the copy.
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
"""The copy's axis for each of the original's, and whether it runs the same way."""
CORNERS = np.array([(0, 0, 1), (WIDTH, 0, 1), (WIDTH, HEIGHT, 1), (0, HEIGHT, 1)])


def blurred(picture: Image.Image, radius: float) -> Array:
    return np.asarray(picture.filter(ImageFilter.GaussianBlur(radius)), np.float32) / 255


def _scaling(factor: float) -> Array:
    return np.diag([factor, factor, 1.0])


class Copy:
    """A picture as ink on paper, less any dark surround such as a scanner's lid leaves."""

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

    def seen(self, placing: Array, scale: float) -> Image.Image:
        """The copy laid out as the original is, at `scale` pixels to a point."""
        step = float(np.linalg.norm(placing[:2, :2], axis=0).min()) / scale
        if scale >= FINE and step > 1.1:  # Dots finer than the pixels are averaged, lest dithering turn to blotches.
            source = self.ink.resize([round(side / step + 0.5) for side in self.ink.size], Image.Resampling.BICUBIC)
            shrink = np.diag([*np.divide(source.size, self.ink.size), 1])
        else:
            factor = max(1, int(step * 0.75 + 0.25))
            source, shrink = self.reduced(factor), _scaling(1 / factor)
        matrix = shrink @ placing @ _scaling(1 / scale)
        how = Image.Resampling.BICUBIC if scale >= FINE else Image.Resampling.BILINEAR
        size = int(WIDTH * scale), int(HEIGHT * scale)
        return source.transform(size, Image.Transform.AFFINE, tuple(matrix[:2].flat), how)


def _print(picture: Image.Image) -> Array:
    """How much each pixel looks like part of a letter: paper, shading and solid paint all give 0."""
    return np.clip(blurred(picture, 0.6) - blurred(picture, 2.5) - 0.03, 0, 0.15)


def _profile(along: Array, weights: Array) -> tuple[Array, Array]:
    """The places on a line, and the print up to each."""
    start = np.floor(along.min()) - 1
    cell, share = np.divmod(along - start - 0.5, 1)
    count = int(cell.max()) + 3
    sums = np.bincount(cell.astype(int), weights * (1 - share), count)
    sums += np.bincount(cell.astype(int) + 1, weights * share, count)
    return start + np.arange(count + 1), np.concatenate([[0], np.cumsum(sums)])


def _points(picture: Image.Image) -> tuple[Array, Array]:
    weights = _print(picture)
    down, across = np.nonzero(weights)
    return np.stack([across, down]) + 0.5, weights[down, across]


def _extent(places: Array, sums: Array) -> Array:
    """Where the print starts and ends."""
    first, last = np.interp([0.005, 0.995], sums / sums[-1], places)
    return np.array([first - 4, last + 4])


def _spread(places: Array, sums: Array) -> Array:
    """Two places that move little when a line fades or a speck is added."""
    weights, middles = np.diff(sums), places[1:] - 0.5
    mean = np.average(middles, weights=weights)
    reach = 3 * np.average(np.abs(middles - mean), weights=weights) + 1
    return np.array([mean - reach, mean + reach])


def _traces(places: Array, sums: Array, ends: Array) -> Array:
    """The print between each pair of ends, in equal parts, ready to be correlated."""
    parts = np.linspace(0, 1, _SAMPLES + 1)
    found = np.diff(np.interp(ends[:, :1] + parts * (ends[:, 1:] - ends[:, :1]), places, sums)).astype(np.float32)
    found = np.sqrt(np.maximum(found, 0))
    found -= found.mean(1, keepdims=True)
    return found / (np.linalg.norm(found, axis=1, keepdims=True) + 1e-9)  # type: ignore[no-any-return]


def _rotation(degrees: float) -> Array:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _skew(points: Array, weights: Array) -> float:
    """The angle at which the print falls into the sharpest lines, whichever way they run."""

    def sharpness(degrees: float) -> float:
        lines = (np.diff(_profile(along, weights)[1]) for along in _rotation(degrees)[:2, :2] @ points)
        return sum(float(np.square(line[2:] - line[:-2]).sum()) for line in lines)

    rough = max(np.arange(-_MOST_SKEW, _MOST_SKEW + 0.1, 0.5), key=sharpness)
    return float(max(rough + np.arange(-0.4, 0.41, 0.1), key=sharpness))


@lru_cache(maxsize=256)
def _prepare(pixels: bytes, size: tuple[int, int]) -> tuple[list[tuple[Array, Array]], tuple[NDArray[np.intp], Array]]:
    """An original's profile along each axis, and the pixels and weights of its print."""
    points, weights = _points(Image.frombytes("L", size, pixels))
    across, down = points.astype(np.intp)
    return [_profile(along, weights) for along in points], (down * size[0] + across, weights / np.linalg.norm(weights))


class _Start(NamedTuple):
    score: float
    original: int
    placing: Array


class _Lines:
    """A copy's print, levelled, and summed along its rows and its columns."""

    def __init__(self, copy: Copy) -> None:
        self.factor = max(1, round(max(copy.ink.size) / 420))
        points, weights = _points(copy.reduced(self.factor))
        self.blank = len(weights) < 50
        if not self.blank:
            self.level = _rotation(_skew(points, weights))
            self.profiles = [_profile(along, weights) for along in self.level[:2, :2] @ points]


class Search:
    """The originals, prepared so that a copy is held against all of them at once."""

    def __init__(self, originals: Sequence[Original]) -> None:
        self._originals = originals
        prepared = [_prepare(each.coarse.tobytes(), each.coarse.size) for each in originals]
        self._profiles, self._details = zip(*prepared, strict=True)
        self._measured = cache(self._measure)

    def guesses(self, copy: Copy) -> Iterator[tuple[Array, list[Original]]]:
        """Placings, each with the originals that the copy then looks most like. The likeliest are first."""
        lines, given = _Lines(copy), list[Array]()
        if lines.blank:
            return
        for starts in self._by_paper(copy, lines), self._by_print(lines, _extent), self._by_print(lines, _spread):
            ranked = sorted(starts, key=lambda start: -start.score)
            for start in (each for each in ranked[:2] if each.score > 0.8 * ranked[0].score):
                placing, likeness = self._settle(copy, start)
                least = max(_ALIKE, likeness.max() - 0.015)
                likely = [self._originals[n] for n in np.argsort(-likeness)[:4] if likeness[n] > least]
                if likely and all(
                    np.abs(CORNERS @ (np.linalg.pinv(each) @ placing).T - CORNERS).max() > 2 for each in given
                ):
                    given.append(placing)
                    yield placing, likely

    def _settle(self, copy: Copy, start: _Start) -> tuple[Array, Array]:
        """Refine a placing, again if it then favours another original. Returns it, and each one's likeness."""
        _, index, placing = start
        likeness = self._likeness(copy, placing)
        for _ in range(2):
            refined = refine(copy, self._originals[index].coarse, COARSE, placing, (3, 1.5, 0.8))
            if (after := self._likeness(copy, refined)).max() > 0.9 * likeness.max():  # Paint can lead it astray.
                placing, likeness = refined, after
            if index == (index := int(likeness.argmax())):
                break
        return placing, likeness

    def _likeness(self, copy: Copy, placing: Array) -> Array:
        seen = _detail(copy.seen(placing, COARSE))
        return np.array([seen[where] @ values for where, values in self._details])

    def _by_paper(self, copy: Copy, lines: _Lines) -> Iterator[_Start]:
        """Take the picture to be the whole sheet. This holds however much of it is painted over."""
        size = np.array(copy.ink.size)
        for turn in (0, 180) if size[0] <= size[1] else (90, 270):
            across, down = np.sort(size) / (WIDTH - 2 * EDGE, HEIGHT - 2 * EDGE)
            placing = lines.level.T @ _rotation(turn) @ np.diag([across, down, 1])
            placing[:2, 2] = size / 2 - placing[:2, :2] @ (WIDTH / 2, HEIGHT / 2)
            likeness = self._likeness(copy, placing)
            if likeness.max() > _ALIKE:
                yield _Start(float(likeness.max()), int(likeness.argmax()), placing)

    def _measure(self, measure: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
        """By original and axis: the ends of its print in points, and the trace between them."""
        ends = np.array([[measure(*profile) for profile in both] for both in self._profiles])
        traces = [
            [_traces(both[n][0], both[n][1], ends[index, n, None])[0] for n in (0, 1)]
            for index, both in enumerate(self._profiles)
        ]
        return ends / COARSE, np.array(traces)

    def _by_print(self, lines: _Lines, measure: Callable[[Array, Array], Array]) -> Iterator[_Start]:
        """Stretch and slide the copy's rows and columns over each original's. This holds whatever the margins."""
        own_ends, own_traces = self._measured(measure)
        shifts, tries = np.stack(np.meshgrid(_ENDS, _ENDS), -1).reshape(-1, 2), []
        for profile in lines.profiles:
            first, last = measure(*profile)
            ends = (first, last) + shifts * (last - first)
            tries.append((ends, _traces(*profile, ends)))
        for axes, ways in _QUARTER_TURNS:
            fits = [tries[axes[n]][1] @ own_traces[:, n, :: ways[n]].T for n in (0, 1)]
            scores = fits[0].max(0) + 2 * fits[1].max(0)
            index, placing = int(scores.argmax()), np.diag([0, 0, 1.0])
            for n in (0, 1):
                found, own = tries[axes[n]][0][fits[n][:, index].argmax()][:: ways[n]], own_ends[index, n]
                placing[axes[n], n] = scale = (found[1] - found[0]) / (own[1] - own[0])
                placing[axes[n], 2] = found[0] - scale * own[0]
            yield _Start(float(scores[index]), index, _scaling(lines.factor) @ lines.level.T @ placing)


def _detail(picture: Image.Image) -> Array:
    found = _print(picture).ravel()
    return found / (np.linalg.norm(found) + 1e-9)  # type: ignore[no-any-return]


def refine(copy: Copy, original: Image.Image, scale: float, placing: Array, radii: Sequence[float]) -> Array:
    """Improve a placing by least squares, from blurred to sharp, heeding least the parts that disagree."""
    for radius in radii:
        model, seen = blurred(original, radius), blurred(copy.seen(placing, scale), radius)
        slope_y, slope_x = np.array(np.gradient(model))
        y, x = np.nonzero(np.abs(slope_x) + np.abs(slope_y) > 0.012 / radius)
        y, x = y[:: len(y) // 12000 + 1], x[:: len(x) // 12000 + 1]
        places = np.stack([x + 0.5, y + 0.5, np.ones(len(x))])
        terms = np.concatenate([slope_x[y, x] * places, slope_y[y, x] * places, [model[y, x], places[2]]])
        change = np.eye(3)
        for _ in range(6):
            values = _between(seen, *(change @ places)[:2] - 0.5)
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
            placing = placing @ _scaling(1 / scale) @ change @ _scaling(scale)
    return placing


def _between(picture: Array, x: Array, y: Array) -> Array:
    x, y = np.clip(x, 0, picture.shape[1] - 1.001), np.clip(y, 0, picture.shape[0] - 1.001)
    left, top = x.astype(int), y.astype(int)
    x, y = x - left, y - top
    upper = picture[top, left] * (1 - x) + picture[top, left + 1] * x
    lower = picture[top + 1, left] * (1 - x) + picture[top + 1, left + 1] * x
    return upper * (1 - y) + lower * y  # type: ignore[no-any-return]
