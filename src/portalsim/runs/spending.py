"""What a run folder's replies have cost: the judge's too, and those of episodes that were dropped or tried again."""

import json
from pathlib import Path

from portalsim.world.errors import PortalsimError

from .folder import append_line, whole_lines


class Spending:
    def __init__(self, root: Path, cap: float | None) -> None:
        self._path, self._cap = root / "spend.jsonl", cap
        try:
            self.total: float = sum(json.loads(line)["cost"] for line in whole_lines(self._path))
        except (ValueError, KeyError, TypeError):
            raise PortalsimError(f"{self._path} is damaged, so what this run has spent is not known") from None

    @property
    def capped(self) -> bool:
        return self._cap is not None and round(self.total, 8) >= self._cap

    def add(self, cost: float | None) -> None:
        if cost:
            self.total += cost
            append_line(self._path, json.dumps({"cost": cost}).encode() + b"\n")
