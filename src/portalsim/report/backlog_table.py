"""The table of backlogs that `portalsim run` prints at its end."""

from collections import Counter
from typing import Any

from rich.table import Table
from rich.text import Text

from portalsim.agent_driver.contract import Result

from .backlog_totals import totals_of

_COUNTS = {
    "Right": "items_right",
    "Wrong": "items_wrong",
    "Untouched": "items_untouched",
    "Harms": "harm_count",
}


class BacklogTally:
    """Running totals for each of a run's tasks that is a backlog."""

    def __init__(self, tasks: list[str]) -> None:
        self.rows = {task: Counter[str]() for task in tasks}
        self._all = Counter[str]()

    def add(self, result: Result) -> None:
        totals: dict[str, Any] = {"done": 1}
        if result.status != "error":
            totals |= {"graded": 1, "net": result.net or 0, "score": result.score, **totals_of(result)}
        self.rows[result.task].update(totals)
        self._all.update(totals)

    def table(self) -> Table:
        """Return the table. `net` and the score are means over the graded backlogs, and the rest are sums."""
        table = Table(box=None, pad_edge=False, collapse_padding=True)
        table.add_column("Backlog", overflow="fold")
        for heading in ("Graded", "Net", "Score", *_COUNTS, "Secured", "At stake"):
            table.add_column(heading, justify="right", no_wrap=True)
        for name, row in (self.rows | ({"All": self._all} if len(self.rows) > 1 else {})).items():
            cells = [f"{row['graded']}/{row['done']}"]
            if graded := row["graded"]:
                cells += [f"{row[key] / graded:.2f}" for key in ("net", "score")]
                cells += [f"{row[key]:,}" for key in _COUNTS.values()]
                cells += [f"${row[key]:,.0f}" for key in ("dollars_secured", "dollars_at_stake")]
            cells += ["-"] * (len(table.columns) - 1 - len(cells))
            table.add_row(Text(name), *cells, style="bold" if row is self._all else "")
        return table
