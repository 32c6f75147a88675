"""Estimates whose intervals treat a cluster of values as the unit that was sampled: a scenario, or a backlog's seed.

docs/report.md gives the formulas.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from math import comb, cos, exp, fsum, pi, sin, sqrt, tan
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)
Sample = Iterable[tuple[str, float]]
"""Values, each with the name of its cluster."""


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, from `n` values in `clusters` clusters."""

    mean: float
    low: float
    high: float
    n: int
    clusters: int
    se: float | None
    """The cluster-robust standard error (CR1). None if there is only one cluster."""


def _moments(sample: Sample) -> tuple[float, int, int, float | None] | None:
    """Return a sample's mean, its size, its number of clusters and its standard error, or None if it is empty."""
    clusters: dict[str, list[float]] = defaultdict(list)
    for name, value in sample:
        clusters[name].append(value)
    if not clusters:
        return None
    sums, count = [(fsum(values), len(values)) for values in clusters.values()], len(clusters)
    n = sum(size for _, size in sums)
    mean = fsum(total for total, _ in sums) / n
    spread = fsum((total - mean * size) ** 2 for total, size in sums)
    return mean, n, count, sqrt(count / (count - 1) * spread) / n if count > 1 else None


def rate(sample: Sample) -> Estimate | None:
    """Estimate the mean of values from 0 to 1, with Wilson's interval on the effective sample size.

    That size is the variance over the squared error. Both vanish at 0% and 100%, so each has a floor, at which each
    cluster counts as one value.
    """
    if (moments := _moments(sample)) is None:
        return None
    mean, n, clusters, se = moments
    error = 0 if se is None else se * student(clusters - 1) / Z
    size = max(1, min(n, max(mean * (1 - mean), 1 / (4 * clusters)) / max(error, 1 / (2 * clusters)) ** 2))
    centre, half_width = mean + Z**2 / (2 * size), Z * sqrt(mean * (1 - mean) / size + (Z / (2 * size)) ** 2)
    low, high = ((centre + side * half_width) / (1 + Z**2 / size) for side in (-1, 1))
    return Estimate(mean, low if mean > 0 else 0.0, high if mean < 1 else 1.0, n, clusters, se)


def difference(sample: Sample) -> Estimate | None:
    """Estimate the mean of paired differences from -1 to 1, with Student's interval.

    The error is at least that of one cluster changing wholly, since a few that agree do not show that all would.
    """
    if (moments := _moments(sample)) is None:
        return None
    mean, n, clusters, se = moments
    half_width = 2.0 if se is None else student(clusters - 1) * max(se, 1 / clusters)
    return Estimate(mean, max(-1.0, mean - half_width), min(1.0, mean + half_width), n, clusters, se)


def bounded_mean(sample: Sample, least_error: float, lowest: float, highest: float) -> Estimate | None:
    """Estimate the mean of values within bounds, with Student's interval on an error of at least `least_error`."""
    if (moments := _moments(sample)) is None:
        return None
    mean, n, clusters, se = moments
    half_width = highest - lowest if se is None else student(clusters - 1) * max(se, least_error)
    return Estimate(mean, max(lowest, mean - half_width), min(highest, mean + half_width), n, clusters, se)


@dataclass(frozen=True)
class Frequency:
    """How often something happened for each item: `count` times in `n` items, which lie in `clusters` clusters."""

    count: int
    n: int
    clusters: int
    interval: tuple[float, float] | None = None
    """The 95% interval of `count / n`. None if the count is 0, or there is only one cluster."""
    unseen: float | None = None
    """If the count is 0, the upper end of the 95% interval for the share of clusters in which it happens."""


def frequency(sample: Iterable[tuple[str, int, int]]) -> Frequency | None:
    """Estimate a frequency from counts, each between its cluster's name and its number of items.

    The interval is on the logarithm, since a rare count is skewed. It is at least as wide as a Poisson count's.
    """
    sums: dict[str, tuple[int, int]] = {}
    for name, found, items in sample:
        before = sums.get(name, (0, 0))
        sums[name] = before[0] + found, before[1] + items
    count, n, clusters = sum(each for each, _ in sums.values()), sum(each for _, each in sums.values()), len(sums)
    if not n:
        return None
    if not count or clusters == 1:
        return Frequency(count, n, clusters, unseen=None if count else 1 - 0.025 ** (1 / clusters))
    mean = count / n
    spread = fsum((found - mean * items) ** 2 for found, items in sums.values())
    factor = exp(max(student(clusters - 1) * sqrt(clusters / (clusters - 1) * spread) / count, Z / sqrt(count)))
    return Frequency(count, n, clusters, (mean / factor, mean * factor))


@cache
def student(degrees: int) -> float:
    """Return the 97.5th percentile of Student's t, by bisection on the finite series for whole degrees of freedom."""
    odd, low, high = degrees % 2, 0.0, pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        total, term = 0.0, cos(angle) ** odd
        for power in range(odd, degrees - 1, 2):
            total += term
            term *= cos(angle) ** 2 * (power + 1) / (power + 2)
        within = (angle + sin(angle) * total) * 2 / pi if odd else sin(angle) * total
        low, high = (angle, high) if within < 0.95 else (low, angle)
    return sqrt(degrees) * tan(low)


def pass_any(trials: int, passed: int, k: int) -> float:
    """Return pass@k: the chance that at least one of `k` trials, drawn without replacement, passed."""
    return 1 - comb(trials - passed, k) / comb(trials, k)


def pass_all(trials: int, passed: int, k: int) -> float:
    """Return pass^k: the chance that all of `k` trials, drawn without replacement, passed."""
    return comb(passed, k) / comb(trials, k)
