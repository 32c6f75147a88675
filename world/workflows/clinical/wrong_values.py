"""Wrong values for a clinician's fields: another drug or test, and a finding or a plan row that is misquoted."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from portalsim.world.store import Store
from portalsim.world.wrong_values import RightValue, WrongValues, add_days

from .rows import Concept
from .terminology import find_concept


def unnamed_concepts(store: Store, kind: str, named: Collection[str]) -> list[Concept]:
    """List the concepts of a kind that are not among those `named`, leaving out panels."""
    return [each for each in store.find(Concept, kind=kind, panel=False) if each.id not in named]


def other_concept(kinds: tuple[str, ...], same_unit: bool = True) -> WrongValues:
    """Make a concept of the right one's kind that no check of the task names."""

    def make(right: RightValue) -> list[str]:
        concept = find_concept(right.store, right.value, kinds)
        others = unnamed_concepts(right.store, concept.kind, right.named_concepts)
        return [each.id for each in others if each.unit == concept.unit or not same_unit][:1]

    return make


def other_rows(right: RightValue) -> Iterator[list[dict[str, Any]]]:
    """Make findings or plan rows with one at a time misquoted, or left out if no order stands behind it."""
    rows = right.value
    for number, row in enumerate(rows):
        if row.get("action", "continue") == "continue":
            yield rows[:number] + rows[number + 1 :]
        if changes := _misquoted(row):
            yield [*rows[:number], row | changes, *rows[number + 1 :]]


def _misquoted(row: dict[str, Any]) -> dict[str, Any]:
    if row.get("dose") and row["action"] != "stop":
        return {"dose": row["dose"] * 3}
    if re.fullmatch(r"\d+(\.\d+)?", row.get("value", "")):
        return {"value": f"{float(row['value']) * 1.5 + 1:g}"}
    if row["date"] and row.get("action") != "stop":
        return {"date": add_days(row["date"], -3)}
    return {}
