"""Fitting each cell of a copy to the original's by least squares.

A cell may be a little displaced, darker, bolder or softer, as renderers and scanners leave it. The difference that this
does not explain is the residual.
"""

import numpy as np

from .aligning import Array
from .cells import ACROSS, DOWN, Cells, patches, resample

_SMOOTHING = 1.0
"""How much both pictures are blurred, in pixels, which evens out dithering and grain."""
_REACH = 3.5  # The farthest that a cell may be displaced.
_MODEL, _PAPER, _SLOPE_X, _SLOPE_Y, _CURVE_X, _CURVE_Y, _OUTLINE = range(7)


def _terms(model: Array, masks: Array) -> Array:
    slope_y, slope_x = np.gradient(model, axis=(1, 2))
    curves = np.gradient(slope_x, axis=2), np.gradient(slope_y, axis=1)
    terms = [model, np.ones_like(model), slope_x, slope_y, *curves, np.sqrt(slope_x**2 + slope_y**2)]
    return (np.stack(terms, 1) * masks[:, None]).reshape(len(model), len(terms), -1)


def _solver(terms: Array, damping: list[float]) -> Array:
    return np.linalg.inv(terms @ terms.swapaxes(1, 2) + np.diag(np.array(damping, np.float32))) @ terms


class Fit:
    """The best fit of a copy's `ink` to an original's cells, and measures of how well each cell fits."""

    def __init__(self, cells: Cells, ink: Array, contrast: float | None = None) -> None:
        self._cells, self._copy = cells, patches(ink, cells.corners)
        self._source, self._moves = cells.tones[0], np.zeros_like(cells.shifts)
        self._variance = np.zeros(2)
        self.contrast, self._given = contrast or 1.0, contrast is not None
        """How dark the copy's print is beside the original's. It is measured unless it is given."""
        self._match(1.7, rounds=2, restraint=10)
        self._estimate_blur()
        self._match(_SMOOTHING, rounds=1)
        self._estimate_blur()
        if len(cells.tones) > 1:
            self._estimate_tone()
            self._match(_SMOOTHING, rounds=1)
            self._estimate_blur()
        self._match(_SMOOTHING, rounds=2)
        self.residual = self._unexplained(self._seen / self.contrast - self._terms[:, _MODEL])

    def _match(self, smoothing: float, rounds: int, restraint: float = 0.02) -> None:
        """Move each cell to where it fits. `restraint` holds back a change of sharpness or boldness."""
        cells = self._cells
        self._width = np.sqrt(smoothing**2 + self._variance)
        self._terms = _terms(resample(self._source, cells.shifts, self._width), cells.masks)
        self._solver = _solver(self._terms, [0.05, 3, 0.02, 0.02, restraint, restraint, restraint])
        for _ in range(rounds):
            seen = resample(self._copy, cells.shifts + self._moves, np.full(2, smoothing))
            self._seen = (seen * cells.masks).reshape(len(seen), -1)
            fit = (self._solver @ (self._seen / self.contrast - self._terms[:, _MODEL])[..., None])[..., 0]
            step = fit[:, [_SLOPE_X, _SLOPE_Y]] / np.maximum(1 + fit[:, [_MODEL]], 0.5)
            self._moves = np.clip(self._moves - np.clip(step, -1.5, 1.5), -_REACH, _REACH)

    def _estimate_blur(self) -> None:
        """Estimate the blur and the contrast of the whole copy from its typical cell, of those not painted over."""
        terms = self._terms[:, [_MODEL, _PAPER, _CURVE_X, _CURVE_Y]]
        fit = (_solver(terms, [1e-3] * 4) @ self._seen[..., None])[..., 0]
        shown = fit[:, 0] >= min(0.15, fit[:, 0].max())
        fit, seen, model = fit[shown], self._seen[shown], terms[shown, 0]
        self._variance = np.clip(self._variance + 2 * np.median(fit[:, 2:] / np.maximum(fit[:, :1], 0.05), 0), -0.3, 6)
        if not self._given:
            shares = (seen * model).sum(1) / (np.square(model).sum(1) + 1e-3)
            self.contrast = max(float(np.median(shares)), 0.05)

    def _estimate_tone(self) -> None:
        """Use as the original the mixture of its tones that is most like the copy."""
        cells = self._cells
        tones = np.array([(resample(each, cells.shifts, self._width) * cells.masks).ravel() for each in cells.tones])
        shares = _solver(tones[None], [1e-3] * len(tones))[0] @ self._seen.ravel()
        self._source = np.tensordot(shares / self.contrast, cells.tones, 1)

    def _unexplained(self, values: Array) -> Array:
        return values - ((self._solver @ values[..., None]).swapaxes(1, 2) @ self._terms)[:, 0]

    @property
    def blur(self) -> float:
        """How much softer the copy is, as a standard deviation in pixels."""
        return float(np.sqrt(max(self._variance.max(), 0)))

    def strength(self) -> Array:
        """Measure how much of each cell's pattern is there: near 1, or near 0 if it is erased, painted or smeared."""
        own = self._cells.masks.reshape(len(self._seen), -1) == 1
        model = self._terms[:, _MODEL] * own
        pattern = (model - model.sum(1, keepdims=True) / (own.sum(1, keepdims=True) + 1e-3)) * own
        slight = 0.05  # A cell with next to no pattern has none to lose.
        return ((self._seen * pattern).sum(1) / self.contrast + slight) / (np.square(pattern).sum(1) + slight)  # type: ignore[no-any-return]

    def darkness(self) -> Array:
        """Return the most ink that each cell should have."""
        return self._terms[:, _MODEL].max(1)  # type: ignore[no-any-return]

    def peaks(self) -> Array:
        """Return the largest difference in each cell."""
        return np.abs(self.residual).max(1)  # type: ignore[no-any-return]

    def blots(self) -> Array:
        """Return the largest root mean square difference over any stroke-sized part of each cell.

        A renderer that scales a picture by dropping or repeating rows and columns displaces each by its own amount, all
        along the page. That is taken out first.
        """
        x, y = np.broadcast_arrays(*(self._cells.corners.T[..., None, None] + np.mgrid[:DOWN, :ACROSS][::-1, None]))
        lines, residual = {_SLOPE_X: x, _CURVE_X: x, _SLOPE_Y: y, _CURVE_Y: y}, self.residual
        for _ in range(2):
            for term, line in lines.items():
                line, slope = (line - line.min()).reshape(residual.shape), self._terms[:, term]
                sums = [np.bincount(line.ravel(), (slope * each).ravel()) for each in (residual, slope)]
                residual = residual - (sums[0] / (sums[1] + 0.05)).astype(np.float32)[line] * slope
            residual = self._unexplained(residual)
        down, across = (np.exp(-np.square(np.subtract.outer(*[np.arange(n)] * 2)) / 8) / 5.01 for n in (DOWN, ACROSS))
        return np.sqrt((down @ np.square(residual).reshape(-1, DOWN, ACROSS) @ across).max((1, 2)))  # type: ignore[no-any-return]

    def drift_to_other_characters(self, which: list[int], true: list[int], alphabet: Array, least: float) -> Array:
        """Measure how far these cells have gone from their `true` characters toward any other of an alphabet.

        The result is near 0 or 1. A character whose squared difference is under `least` counts for that much less.
        """
        drawn = resample(alphabet, np.zeros((len(alphabet), 2)), self._width).reshape(len(alphabet), -1)
        masks, terms = self._cells.masks[which].reshape(len(which), -1), self._terms[which]
        own = drawn[true] * masks
        darkness = (own * self._seen[which]).sum(1) / self.contrast / (np.square(own).sum(1) + 1e-6)
        changes = (drawn - drawn[true, None]) * masks[:, None]
        changes -= changes @ self._solver[which].swapaxes(1, 2) @ terms
        shares = (changes @ self.residual[which, :, None])[..., 0] / np.maximum(np.square(changes).sum(2), least)
        return shares.max(1) / np.maximum(darkness, 0.2)  # type: ignore[no-any-return]
