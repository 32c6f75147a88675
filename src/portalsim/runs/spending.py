"""Counting the dollars that a run folder has spent, in its `spend.jsonl`, against a cap."""

import math
from typing import Any

from portalsim.agent_driver.contract import Result

from .folder import RunFolder
from .lines import append_line, read_lines


def _parse_cost(line: dict[str, Any]) -> float:
    if not 0 <= line["cost"] < math.inf:
        raise ValueError
    return float(line["cost"])


def cost_of_result(result: Result) -> float:
    """Return what an episode's agent and its judge cost together."""
    return (result.cost or 0) + (result.judge_cost or 0)


class Spending:
    """What a folder's replies have cost, including the judge's and those of episodes that were dropped or retried."""

    def __init__(self, folder: RunFolder, cap: float | None, results_cost: float | None = None) -> None:
        """Read the total. A caller that has summed `cost_of_result` over the folder passes that, to save a reading."""
        self._folder, self._path, self._cap = folder, folder.root / "spend.jsonl", cap
        warnings = len(folder.damage)
        self.total = sum((cost for _, cost in read_lines(self._path, _parse_cost, "a cost", folder.warn)), 0.0)
        if len(folder.damage) > warnings or not self.total:  # What the results cost was spent, whatever this file says.
            if results_cost is None:
                results_cost = sum(cost_of_result(result) for _, result in folder.numbered_results())
            self.add(max(0, round(results_cost - self.total, 8)))

    @property
    def capped(self) -> bool:
        """Whether the cap has been reached."""
        return self._cap is not None and round(self.total, 8) >= self._cap

    def add(self, cost: float | None) -> None:
        if cost:
            self.total += cost
            with self._folder.writing:
                append_line(self._path, {"cost": cost})
