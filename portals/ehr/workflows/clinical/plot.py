"""The geometry of a trend plot, in SVG coordinates. Every value is drawn in its concept's usual unit."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil, floor, log10
from typing import NamedTuple

from portalsim.world.schema import Result
from portalsim.world.values import show_date, show_moment
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept

WIDTH, HEIGHT = 1080, 160
LEFT, RIGHT, TOP, BOTTOM = 56, WIDTH - 24, 10, HEIGHT - 22


class Point(NamedTuple):
    """One plotted result."""

    x: float
    y: float
    flagged: bool
    converted: bool
    """Whether it was reported in another unit."""


class Plot(NamedTuple):
    """Everything that the trend template draws."""

    lines: dict[str, list[Point]]
    band: tuple[float, float] | None
    """The top and bottom of the normal range."""
    y_ticks: list[tuple[float, str]]
    """The position and label of each tick on the value axis. `x_ticks` are those of the time axis."""
    x_ticks: list[tuple[float, str]]


def plotted_values(concept: Concept, result: Result) -> tuple[float, ...]:
    """Return the numbers to plot for a result: one, or two for a blood pressure.

    There are none for an entry in error, for a value in words, or for a unit that cannot be converted.
    """
    if result.status == "entered-in-error":
        return ()
    if concept.id == terminology.BLOOD_PRESSURE:
        match = re.fullmatch(r"([0-9]+)/([0-9]+)", result.value)
        return (float(match[1]), float(match[2])) if match else ()
    known = result.unit in terminology.conversions(concept)
    usual = terminology.in_usual_unit(concept, result.value, result.unit) if known else None
    return () if usual is None else (usual,)


def collected_at(result: Result) -> datetime:
    return datetime.fromisoformat(f"{result.date}T{result.time or '00:00'}")


def _round_ticks(values: Sequence[float]) -> list[float]:
    """Return evenly spaced round numbers that enclose the values."""
    low, high = min(values), max(values)
    margin = (high - low or abs(high) or 1) * 0.08
    low, high = max(low - margin, 0) if low >= 0 else low - margin, high + margin
    power = 10.0 ** floor(log10((high - low) / 5))
    step = next(power * each for each in (1, 2, 5, 10) if power * each * 5 >= high - low or each == 10)
    return [step * n for n in range(floor(low / step), ceil(high / step) + 1)]


def draw(concept: Concept, results: Sequence[Result]) -> Plot | None:
    """Lay out a plot of these results, or return None if none of them can be plotted."""
    drawn = [(each, values) for each in sorted(results, key=collected_at) if (values := plotted_values(concept, each))]
    if not drawn:
        return None
    limits = [end for end in (concept.low, concept.high) if end is not None]
    y_ticks = _round_ticks([value for _, values in drawn for value in values] + limits)
    first, last = collected_at(drawn[0][0]), collected_at(drawn[-1][0])

    def x(at: datetime) -> float:
        return round(LEFT + 12 + (RIGHT - LEFT - 24) * ((at - first) / (last - first) if last > first else 0.5), 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]), 1)

    names = ("Systolic", "Diastolic") if concept.id == terminology.BLOOD_PRESSURE else (concept.name,)
    lines = {
        name: [Point(x(collected_at(r)), y(values[n]), bool(r.flag), r.unit != concept.unit) for r, values in drawn]
        for n, name in enumerate(names)
    }
    band = TOP if concept.high is None else y(concept.high), BOTTOM if concept.low is None else y(concept.low)
    label = show_moment if timedelta(0) < last - first < timedelta(6) else lambda at: show_date(at.date())
    x_ticks = dict.fromkeys(first + (last - first) * n / 5 for n in range(6))
    return Plot(
        lines,
        band if limits else None,
        [(y(level), terminology.format_number(level)) for level in y_ticks],
        [(x(at), label(at)) for at in x_ticks],
    )
