"""Expected values were worked out apart from this code, with statsmodels and scipy, or by hand.

A standard error is from `OLS(y, ones).fit(cov_type="cluster", cov_kwds={"groups": g}, use_t=True)`, and a difference's
interval is that fit's `conf_int()`. A rate's interval is `proportion_confint(p * n, n, method="wilson")`, with
`n = p * (1 - p) / (se * t.ppf(0.975, G - 1) / norm.ppf(0.975)) ** 2` unless the test gives `n`.
"""

import random
from itertools import combinations
from statistics import fmean

import pytest
from pytest import approx

from portalsim.report.statistics import difference, pass_all, pass_any, rate, student


def sample(clusters):
    return [(str(name), value) for name, values in enumerate(clusters) for value in values]


@pytest.mark.parametrize(
    ("clusters", "expected"),
    [
        (
            [[1, 1, 1, 1], [1, 1, 0], [0, 0, 0, 0, 0], [1, 0], [1, 1, 1, 0, 1, 1], [0, 0, 1], [1, 1], [0, 0, 0, 1]],
            (0.55172414, 0.14973803, 0.24536275, 0.82328704),
        ),
        (
            [[1, 0.5, 0.75], [0, 0.25], [1, 1, 1, 0.5], [0, 0, 0], [0.5, 1], [0.25, 0, 0.5]],
            (0.48529412, 0.16400618, 0.16909918, 0.81371675),
        ),
        ([[1, 1, 1, 0, 0, 0], [1, 1, 0], [0, 0]], (0.45454545, 0.12722979, 0.11023354, 0.84860669)),
        ([[0] * 50] * 10, (0, 0, 0, 0.27753280)),  # n = 10, the clusters.
        ([[1] * 50] * 10, (1, 0, 0.72246720, 1)),
        ([[1, 0]] * 10, (0.5, 0, 0.29929801, 0.70070199)),  # n = 20: never more than the values.
        ([[1, 0] * 100], (0.5, None, 0.05462076, 0.94537924)),  # n = 1, for one cluster.
        ([[1], [0]], (0.5, 0.5, 0.05462076, 0.94537924)),  # n = 1: two say no less than one.
        ([[0]], (0, None, 0, 0.79345069)),
    ],
)
def test_a_rate(clusters, expected):
    found = rate(sample(clusters))
    assert (found.mean, found.se, found.low, found.high) == approx(expected, abs=1e-7)
    assert (found.n, found.clusters) == (sum(map(len, clusters)), len(clusters))


def test_nothing_has_no_estimate():
    assert rate([]) is None
    assert difference([]) is None


def test_one_success_does_not_narrow_the_interval_of_none():
    none, one = (rate(sample([[first] + [0] * 49] + [[0] * 50] * 17)) for first in (0, 1))
    assert none.high < one.high < none.high + 0.01


@pytest.mark.parametrize(("scenarios", "truth"), [(4, 0.5), (18, 0.05), (18, 0.5)])
def test_intervals_hold_the_truth_when_scenarios_differ_widely(scenarios, truth):
    draws, held = random.Random(1), 0
    for _ in range(600):
        chances = [draws.betavariate(truth, 1 - truth) for _ in range(scenarios)]
        found = rate(sample([[draws.random() < chance for _ in range(10)] for chance in chances]))
        held += found.low <= truth <= found.high
    assert held / 600 >= 0.93


@pytest.mark.parametrize(
    ("clusters", "expected"),
    [
        (
            [[1, 1, 0], [0, 0], [-1, 0, -1], [1] * 4, [0, 1], [1, 0.5], [0, 0, 0], [-0.5, 0], [1, 1], [0, 1, 1]],
            (0.38461538, -0.05592861, 0.82515938),
        ),
        ([[0, 0]] * 10, (0, -0.22621572, 0.22621572)),  # t.ppf(0.975, 9) / 10.
        ([[-1, -1]] * 10, (-1, -1, -0.77378428)),
        ([[1, 1, 1]], (1, -1, 1)),
    ],
)
def test_a_paired_difference(clusters, expected):
    found = difference(sample(clusters))
    assert (found.mean, found.low, found.high) == approx(expected, abs=1e-7)


def test_students_t_is_scipys():
    expected = {1: 12.70620474, 2: 4.30265273, 3: 3.18244631, 4: 2.77644511, 17: 2.10981558, 200: 1.97189622}
    assert {freedom: student(freedom) for freedom in expected} == approx(expected, abs=1e-7)


def test_pass_at_k_and_pass_to_the_k():
    assert (pass_any(5, 2, 2), pass_all(5, 2, 2)) == approx((7 / 10, 1 / 10))  # Of the ten pairs, by hand.
    assert pass_any(200, 13, 10) == approx(0.49755111)  # hypergeom.sf(0, 200, 13, 10)
    assert pass_all(200, 150, 10) == approx(0.05209363)  # hypergeom.pmf(10, 200, 150, 10)
    for passed in range(7):
        for k in range(1, 7):
            subsets = list(combinations([True] * passed + [False] * (6 - passed), k))
            assert pass_any(6, passed, k) == approx(fmean(map(any, subsets)))
            assert pass_all(6, passed, k) == approx(fmean(map(all, subsets)))
