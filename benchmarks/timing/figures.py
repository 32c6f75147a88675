"""Statistics, targets and Markdown tables for the benchmark's report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median, quantiles
from typing import Any

Raw = dict[str, Any]
"""A section's figures, as they are stored in speed.json."""
NONE = "-"


def p95(values: Sequence[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1] if len(values) > 1 else values[0]


def spread(seconds: Sequence[float]) -> list[str]:
    """Return the cells under `SPREAD`: the count, and the median and 95th percentile in milliseconds."""
    if not seconds:
        return ["0", NONE, NONE]
    return [f"{len(seconds):,}", f"{median(seconds) * 1000:,.1f}", f"{p95(seconds) * 1000:,.1f}"]


SPREAD = ("Count", "Median (ms)", "95th percentile (ms)")


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(heads), *lines[1:]])


@dataclass(frozen=True)
class Target:
    """A figure and the bound that it should meet: at most `bound`, or with `at_least`, no less."""

    measure: str
    value: float | None
    """The figure, or None if it was not measured."""
    bound: float
    unit: str = "x"
    at_least: bool = False

    def row(self) -> list[str]:
        wanted = f"{self.bound:g}{self.unit}" + (" or more" if self.at_least else " or less" if self.bound else "")
        if self.value is None:
            return [self.measure, NONE, wanted, "not measured"]
        met = self.value >= self.bound if self.at_least else self.value <= self.bound
        places = 0 if isinstance(self.value, int) else 2 if self.unit == "x" else 1
        return [self.measure, f"{self.value:,.{places}f}{self.unit}", wanted, "met" if met else "missed"]


@dataclass(frozen=True)
class Report:
    """One section's targets, and its paragraphs and tables of Markdown."""

    title: str
    targets: list[Target]
    details: list[str] = field(default_factory=list)


def markdown(preface: str, reports: Sequence[Report]) -> str:
    """Write the whole report: the preface, a table of all targets, then each section."""
    targets = [target.row() for report in reports for target in report.targets]
    parts = ["# Speed", preface, table(("Measure", "Measured", "Target", "Result"), targets)]
    for report in reports:
        parts += [f"## {report.title}", *report.details]
    return "\n\n".join(parts) + "\n"
